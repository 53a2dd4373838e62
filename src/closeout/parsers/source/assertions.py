"""Reads the assertion calls of every framework, whose names differ little once trimmed."""

import re
from collections.abc import Sequence

from closeout.domain.records import replace
from closeout.domain.source.model import Check, Relation
from closeout.domain.source.strength import LENGTH, NOTHING, number
from closeout.parsers.source.conditions import comparison, condition, contains, is_constant, value
from closeout.parsers.source.syntax import Code

_OPENS_CHAIN = re.compile(r"expect|expectTypeOf|assertThat\w*|then|soft|poll")
_ASSERTS = re.compile(r"(?:debug_|prop_|_)?[aA]ssert(?!ion)\w*")
_LIBRARY = re.compile(
    r"(?:^|\.)(?:assert|require|Require|\w*Assert|Assertions)(?:\.strict)?\.\w+$"
    r"|^(?:pytest\.)?(?:raises|warns)$|^(?:strictEqual|deepStrictEqual|deepEqual)$"
    r"|^(?:t|s|suite)\.(?:is|true|false|truthy|deepEqual|throws|Equal|True|False|NoError|NotNil)$"
)
_FILLER = re.compile(
    r"^(?:debug|prop)?(?:assert|should)?(?:to(?=be|have|[^o]))?(?:be|have|has|is|are)?"
)
_LINKS = frozenset(("to", "be", "been", "is", "that", "and", "have", "deep", "resolves", "And"))
_NAMES = {
    "==": "equal equals eq eql equalto strictequal strictequals deepequal deepstrictequal same"
    " sameas equalvalues exactly dictequal listequal tupleequal setequal arrayequals equivalent"
    " equivalentto multilineequal sequenceequal containsexactly jsoneq text",
    "!=": "notequal notequals ne notequalto notstrictequal notsame not",
    ">": "greater greaterthan above gt",
    ">=": "greaterequal greaterorequal greaterthanorequal greaterthanorequalto least gte",
    "<": "less lessthan below lt",
    "<=": "lessequal lessorequal lessthanorequal lessthanorequalto most lte",
    "in": "in oneof",
    "contains": "contain contains containsstring containtext include includes match matches regex"
    " regexp matchobject startswith startwith endswith endwith stringincludes errorcontains"
    " property",
    "true": "true truthy ok that",
    "false": "false falsy",
    "null": "none null nil undefined noerror",
    "exists": "notnone notnull notnil defined exist exists notempty notzero notnullorempty"
    " notbenull notbeempty notbenullorempty",
    "range": "inrange between",
    "length": "length lengthof len size count",
    "near": "almostequal almostequals closeto indelta inepsilon allclose approximately",
    "type": "instance instanceof type oftype typeof assignablefrom",
    "raises": "raises raisesregex throw throws throwerror throwsasync throwsexactly throwsexception"
    " throwsany throwsanyasync rejects throwasync",
    "called": "called beencalled",
    "called so": "calledonce calledwith calledoncewith beencalledwith beencalledtimes anycall"
    " beencalledonce beenlastcalledwith",
}
_MEANINGS = {name: meaning for meaning, names in _NAMES.items() for name in names.split()}
_SIGNS = ("==", "!=", ">", ">=", "<", "<=", "in")
_NEGATED = {"==": "!=", "null": "exists", "true": "false", "false": "true"}
_TOLERANCES = ("delta", "tolerance", "atol", "rtol", "abs_tol", "rel_tol", "epsilon")


def assertion(code: Code) -> list[Check]:
    """The checks that a call or a chain of members makes. There are none if it is no assertion."""
    return _fluent(code) or (_plain(code) if code.kind == "call" else [])


def _meaning(name: str) -> str:
    trimmed = _FILLER.sub("", name.lower().replace("_", ""), count=1)
    if not trimmed:
        return "true" if name.lower().endswith("assert") else "=="
    return _MEANINGS.get(trimmed, trimmed)


def _fluent(code: Code) -> list[Check]:
    """Such as `expect(x).not.toBe(1)`, `assertThat(x).isTrue()` or `x.Should().Be(1)`."""
    links: list[Code] = []
    link: Code | None = code
    while link and link.kind in ("call", "member"):
        if link.kind == "call" and _OPENS_CHAIN.fullmatch(link.name) and _opens(link):
            return _chain(link.arguments[0], links)
        if link.name in ("Should", "should") and link.receiver and links:
            return [*_fluent(link.receiver), *_chain(link.receiver, links)]
        links.insert(0, link)
        if re.match("Should[A-Z]", link.name) and link.receiver and link.receiver.name != "Should":
            return [*_fluent(link.receiver), *_chain(link.receiver, links)]
        link = link.receiver
    return []


def _opens(call: Code) -> bool:
    """Tells `expect(x)` from Rust's `x.expect("...")` and from a promise's `then`."""
    owner = call.receiver.dotted if call.receiver else ""
    return bool(call.arguments) and owner in ("", "expect", "chai", "Assertions")


def _chain(subject: Code, links: list[Code]) -> list[Check]:
    checks, is_negated = [], False
    for link in links:
        if link.name in ("Subject", "Which"):
            break  # What follows is about the value that was checked.
        if link.name == "not":
            is_negated = True
        elif link.kind == "member" and re.match("to[A-Z]", link.name):
            continue  # A matcher that is never called checks nothing.
        elif link.name not in _LINKS and link.name not in ("as", "describedAs", "rejects"):
            meaning = _meaning(link.name)
            meaning = _NEGATED.get(meaning, f"not {meaning}") if is_negated else meaning
            if meaning == "raises":
                checks.append(_raises(link.arguments))
            else:
                checks += _checks(meaning, [subject, *link.arguments], link)
    return checks


def _plain(call: Code) -> list[Check]:
    """Such as `assertEqual(x, 1)`, `Assert.True(x)` or `mock.assert_called()`."""
    is_mock = call.name in ("verify", "Verify") and call.file.path.endswith((".java", ".cs"))
    if not (is_mock or _ASSERTS.fullmatch(call.name) or _LIBRARY.search(call.dotted)):
        return []
    meaning, given = _meaning(call.name), call.arguments
    if (
        given
        and call.file.path.endswith(".go")
        and re.fullmatch(r"t|b|tb|\w+\.T\(\)", given[0].plain)
    ):
        given = given[1:]
    if meaning.startswith("called") and call.receiver:
        given = [call.receiver, *given]
    if meaning == "raises":
        kind = re.match(r"[\w.]+<([\w.]+)>", call.plain)
        check = _raises(given, *call.keywords.values())
        return [replace(check, expected=(kind[1], *check.expected)) if kind else check]
    if call.name in ("That", "assertThat") and len(given) > 1 and given[1].kind != "literal":
        matcher = given[1]
        meaning = _meaning(matcher.name.removesuffix("Value"))
        meaning = _NEGATED.get(meaning, f"not {meaning}") if ".Not." in matcher.dotted else meaning
        return _checks(meaning, [given[0], *matcher.arguments], matcher)
    return _checks(meaning, _subject_first(meaning, given, call), call)


def _subject_first(meaning: str, given: list[Code], call: Code) -> list[Code]:
    """JUnit, testify and the frameworks of .NET put the expected value first."""
    if len(given) < 2 or not call.file.path.endswith((".java", ".cs", ".go")):
        return given
    if call.file.path.endswith(".java") and given[0].plain.startswith('"'):
        has_message = meaning in ("true", "false", "null", "exists") or (
            len(given) == 3 and not given[2].plain.startswith('"')
        )
        given = given[has_message:]
    is_reversed = meaning in ("==", "!=", "near", "type") or (
        meaning == "contains" and call.dotted.startswith("Assert.")
    )
    return [given[1], given[0], *given[2:]] if is_reversed and len(given) > 1 else given


def _raises(given: Sequence[Code], *keywords: Code) -> Check:
    """Its expected values say which error, and so leave out the code that is to raise it."""
    kinds = ("name", "member", "literal", "template", "other")
    named = [*(part for part in given if part.kind in kinds), *keywords]
    return Check(Relation.RAISES, "", tuple(map(value, named)))


def _checks(meaning: str, given: list[Code], call: Code) -> list[Check]:
    if not given:
        return [Check(Relation.OTHER, call.plain)]
    first, subject, rest = given[0], value(given[0]), tuple(map(value, given[1:]))
    if meaning in ("true", "false"):
        return condition(first, meaning == "true")
    if meaning == "==" and rest in (("true",), ("false",)) and first.kind in ("binary", "literal"):
        return condition(first, rest == ("true",))
    if rest and (check := _of_two(meaning, given, call)):
        return [check]
    simple = {
        "null": Check(Relation.EQUALS, subject, (NOTHING,), is_idle=subject == NOTHING),
        "exists": Check(Relation.EXISTS, subject, is_idle=is_constant(first)),
        "called": Check(Relation.CALLED, subject),
        "called so": Check(Relation.CALLED, subject, (call.name, *rest, *_named(call))),
    }
    return [simple.get(meaning) or Check(Relation.OTHER, subject, (meaning, *rest))]


def _named(call: Code) -> list[str]:
    return [f"{name}={value(code)}" for name, code in call.keywords.items()]


def _of_two(meaning: str, given: list[Code], call: Code) -> Check | None:
    first, second = given[:2]
    has_margin = len(given) > 2 and number(given[2].plain) is not None
    if meaning == "near" or (meaning == "==" and has_margin):
        return Check(Relation.NEAR, value(first), (value(second),), _tolerance(given, call))
    if meaning in _SIGNS:
        return comparison(first, meaning, second)
    if meaning == "range":
        return comparison(first, ">=", second)
    if meaning == "length":
        return Check(Relation.EQUALS, f"{LENGTH}{first.plain}", (value(second),))
    if meaning == "type":
        return Check(Relation.HAS_TYPE, value(first), (value(second),))
    return contains(first, second) if meaning == "contains" else None


def _tolerance(given: list[Code], call: Code) -> float | None:
    """How far a value may be off. Some frameworks take a count of decimal places."""
    named = call.keywords
    if margins := [number(named[name].plain) or 0 for name in _TOLERANCES if name in named]:
        return max(margins)
    usual = {"toBeCloseTo": 2, "assertAlmostEqual": 7, "Equal": 15}.get(call.name)
    stated = next(
        iter([*given[2:], *(named[n] for n in ("places", "precision") if n in named)]), None
    )
    amount = number(re.sub(r"^[\w.]+\((.*)\)$", r"\1", stated.plain)) if stated else usual
    if usual and amount is not None and amount == int(amount) and abs(amount) < 99:
        return float(10**-amount)
    return amount
