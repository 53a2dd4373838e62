"""Reads a condition, such as `len(rows) > 0`, as the check that it makes."""

import re

from closeout.domain.records import replace
from closeout.domain.source.model import Check, Relation
from closeout.domain.source.strength import LENGTH, NOTHING, number
from closeout.parsers.source.syntax import Code

_SIGNS = {"===": "==", "is": "==", "!==": "!=", "is not": "!=", "||": "or", "&&": "and"}
_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in", "or": "and"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_LENGTHS = ("len", "length", "size", "count")
_NULLS = ("none", "null", "nil", "undefined")
_CONTAINS = re.compile(r"(?i)contains|includes|(starts|ends)_?with|has(prefix|suffix)")
_EQUALS = re.compile(r"(?i)(deep|sequence)?equals?")


def value(code: Code) -> str:
    """An expression without its layout, and with one spelling for null, truth and length."""
    if code.name.lower() in _LENGTHS and code.kind in ("call", "member"):
        whole = [*code.arguments, *filter(None, [code.receiver])]
        if len(whole) == 1:
            return f"{LENGTH}{whole[0].plain}"
    text = code.plain
    if text.lower() in _NULLS:
        return NOTHING
    return text.lower() if text in ("True", "False") else text


def is_constant(code: Code) -> bool:
    if code.kind in ("list", "binary", "not", "keyword"):
        return all(map(is_constant, code.parts))
    return code.kind == "literal" or code.name == "None"


def truth(code: Code) -> bool | None:
    """What a condition always comes to, if that is plain to see."""
    if code.kind == "not":
        inner = truth(code.parts[0])
        return None if inner is None else not inner
    if code.kind != "literal":
        return None
    return value(code) not in ("false", "0", '""', NOTHING)


def condition(code: Code, wanted: bool = True) -> list[Check]:
    """The checks that together demand that a condition comes to `wanted`."""
    if code.kind == "not":
        return condition(code.parts[0], not wanted)
    sign = _SIGNS.get(code.name, code.name)
    if code.kind == "binary" and sign in _OPPOSITES:
        sign = sign if wanted else _OPPOSITES[sign]
        if sign not in ("and", "or"):
            return [comparison(code.parts[0], sign, code.parts[1])]
        sides = [condition(part, wanted) for part in code.parts]
        return [*sides[0], *sides[1]] if sign == "and" else [_either(sides)]
    if wanted and (known := _predicate(code)):
        return [known]
    if wanted:
        return [Check(Relation.HOLDS, value(code), is_idle=truth(code) is True)]
    if code.name in ("is_empty", "isEmpty", "is_none") and code.receiver:
        return [Check(Relation.EXISTS, value(code.receiver))]
    return [Check(Relation.EQUALS, value(code), ("false",), is_idle=truth(code) is False)]


def comparison(left: Code, sign: str, right: Code) -> Check:
    if sign == "in" and right.kind == "list":
        options = tuple(map(value, right.parts))
        return Check(Relation.ONE_OF, value(left), options, is_idle={"true", "false"} <= {*options})
    if sign in ("in", "not in"):
        relation = Relation.CONTAINS if sign == "in" else Relation.OTHER
        return Check(relation, value(right), (value(left),))
    if _is_expectation(left) and not is_constant(right):
        left, sign, right = right, _MIRRORED.get(sign, sign), left
    subject, expected = value(left), value(right)
    if sign == "==":
        return _equality(left, right)
    if sign == "!=":
        if expected == NOTHING:
            is_idle = is_constant(left) and subject != NOTHING
            return Check(Relation.EXISTS, subject, is_idle=is_idle)
        return Check(Relation.DIFFERS, subject, (expected,))
    gap = left.arguments[0] if left.name.lower() == "abs" and left.arguments else None
    if gap and "<" in sign and (gap.kind, gap.name) == ("binary", "-"):
        return Check(Relation.NEAR, value(gap.parts[0]), (value(gap.parts[1]),), number(expected))
    return bound(subject, sign, expected)


def bound(subject: str, sign: str, limit: str) -> Check:
    low, high = number(limit), number(subject)
    is_idle = subject.startswith(LENGTH) and (sign, low) in ((">=", 0), (">", -1))
    if low is not None and high is not None:
        is_idle = high > low if ">" in sign else high < low
    relation = Relation.ABOVE if ">" in sign else Relation.BELOW
    return Check(relation, subject, (limit, sign), is_idle=is_idle)


def _is_expectation(code: Code) -> bool:
    return is_constant(code) or code.name.lower().startswith(("expected", "want", "approx"))


def _equality(left: Code, right: Code) -> Check:
    subject, expected = value(left), value(right)
    if left.kind == "other" and left.text.startswith("typeof "):
        return Check(Relation.HAS_TYPE, value(left.parts[0]), (expected,))
    if right.name == "approx" and right.arguments:
        given = [*right.arguments[1:], *right.keywords.values()]
        tolerance = max((number(part.plain) or 0 for part in given), default=1e-6)
        return Check(Relation.NEAR, subject, (value(right.arguments[0]),), tolerance)
    if right.dotted in ("ANY", "mock.ANY", "expect.anything", "expect.any"):
        return Check(Relation.EXISTS, subject)
    if right.dotted.startswith("expect.") and right.arguments:
        return Check(Relation.CONTAINS, subject, (value(right.arguments[0]),))
    # An object's equality with itself is worth a test where its class defines equality.
    is_same = subject == expected and all(part.kind != "call" for part in left.walk())
    is_sum = is_constant(left) and is_constant(right) and "binary" in (left.kind, right.kind)
    is_arithmetic = is_sum and bool(re.fullmatch(r"[\d+*-]+", subject + expected))
    return Check(Relation.EQUALS, subject, (expected,), is_idle=is_same or is_arithmetic)


def _either(sides: list[list[Check]]) -> Check:
    options = tuple(
        option for side in sides for check in side for option in check.options or [check]
    )
    is_idle = any(all(check.is_idle for check in side) for side in sides)
    if all(len(side) == 1 for side in sides):
        is_idle = is_idle or _cover_everything(options)
    return Check(Relation.ANY, options[0].subject, options=options, is_idle=is_idle)


def _cover_everything(options: tuple[Check, ...]) -> bool:
    """Whether two of them are each other's opposite, as in `x or not x`."""
    seen = {(option.relation, option.subject, option.expected) for option in options}
    opposites = {
        Relation.HOLDS: ("false",),
        Relation.EXISTS: (NOTHING,),
    }
    for relation, subject, expected in seen:
        other = expected if relation is Relation.DIFFERS else opposites.get(relation)
        if (Relation.EQUALS, subject, other) in seen:
            return True
        if subject.endswith(".is_ok()") and (relation, f"{subject[:-4]}err()", ()) in seen:
            return True
    return False


def _predicate(code: Code) -> Check | None:
    """A call whose name says what it checks."""
    if code.kind != "call":
        return None
    given = code.arguments
    if code.receiver and len(given) < 2:
        given = [code.receiver, *given]
    if code.name == "is_some" and given:
        return Check(Relation.EXISTS, value(given[0]))
    if len(given) != 2:
        return None
    if code.name == "isinstance":
        check = Check(Relation.HAS_TYPE, value(given[0]), (value(given[1]),))
        return replace(check, is_idle=check.expected == ("object",))
    if _CONTAINS.fullmatch(code.name):
        return contains(given[0], given[1])
    if not _EQUALS.fullmatch(code.name):
        return None
    # `a.equals(a)` runs the class's own method, which can be wrong.
    check = comparison(given[0], "==", given[1])
    return replace(check, is_idle=check.is_idle and is_constant(given[0]))


def contains(whole: Code, part: Code) -> Check:
    if whole.kind == "list" and not is_constant(part):
        return comparison(part, "in", whole)
    return Check(Relation.CONTAINS, value(whole), (value(part),))
