"""Decides whether one assertion lets through all that another does, and more."""

from collections import Counter
from collections.abc import Sequence

from closeout.domain.source.model import Check, Relation
from closeout.domain.text.lazy_pattern import lazy_pattern

LENGTH = "length of "
NOTHING = "null"
"""How a check spells a length, and the null of any language."""

_EMPTY = (NOTHING, "false", "0", '""', "[]", "{}", "()", "None")
_WILDCARD = lazy_pattern(r"expect\.(?:any\w*\(\w*|string\w+\()|(?:mock\.)?\bANY\b")
_ANY_ERROR = ("Exception", "BaseException", "Throwable", "Exception.class", "Throwable.class")


def number(text: str) -> float | None:
    if not text or text[0] not in "-.0123456789":
        return None
    try:
        return float(text.replace("_", "").rstrip("fFdDmMLl"))
    except ValueError:
        return None


def topic(check: Check) -> str:
    """What it is about, taking a thing and its length as one."""
    return check.subject.removeprefix(LENGTH)


def without(checks: Sequence[Check], others: Sequence[Check]) -> list[Check]:
    """The checks that are left once each of `others` has cancelled one that is like it."""
    spare, left = Counter(other.key for other in others), []
    for check in checks:
        spare[check.key] -= 1
        if spare[check.key] < 0:
            left.append(check)
    return left


def is_looser(new: Check, old: Check) -> bool:
    """False unless `old` plainly implies `new`. So another expected value is never looser."""
    if new.key == old.key:
        return False
    if new.relation is Relation.ANY:
        if old.relation is Relation.ANY:
            return {o.key for o in old.options} < {o.key for o in new.options}
        return any(option.key == old.key or is_looser(option, old) for option in new.options)
    if topic(new) != topic(old):
        return False
    if new.relation is old.relation and _wildcards(new) > _wildcards(old):
        return len("".join(_WILDCARD.split("".join(new.expected)))) <= len("".join(old.expected))
    if _asks_only_for_something(new):
        return _implies_something(old)
    if new.subject == f"{LENGTH}{old.subject}" and old.relation is Relation.EQUALS:
        return old.expected[0].startswith("[") and old.expected[0] not in _EMPTY
    judge = _JUDGES.get(new.relation)
    return new.subject == old.subject and judge is not None and judge(new, old)


def is_vague(check: Check) -> bool:
    """Whether it asks only that something is there, or is of some type."""
    is_plain_value = check.relation is not Relation.HOLDS or check.subject.isidentifier()
    return check.relation is Relation.HAS_TYPE or (
        _asks_only_for_something(check) and is_plain_value
    )


def is_mild(new: Check, old: Check) -> bool:
    """Whether a looser check may only follow the product, as a shorter message or a near bound."""
    if new.relation is old.relation is Relation.CONTAINS:
        return True
    if new.relation is not old.relation or new.relation not in (Relation.ABOVE, Relation.BELOW):
        return False
    was, now = number(old.expected[0]), number(new.expected[0])
    return not (was and now is not None) or 0.2 < now / was < 5


def _wildcards(check: Check) -> int:
    return len(_WILDCARD.findall("".join(check.expected)))


def _asks_only_for_something(check: Check) -> bool:
    if check.subject.startswith(LENGTH):
        return check.expected in (("0", ">"), ("1", ">="))
    return check.relation in (Relation.EXISTS, Relation.HOLDS)


def _implies_something(old: Check) -> bool:
    if old.relation in (Relation.EQUALS, Relation.NEAR):
        return old.expected[0] not in (*_EMPTY, "true")
    is_specific = old.relation in (Relation.CONTAINS, Relation.ONE_OF, Relation.ABOVE)
    return is_specific and not _asks_only_for_something(old)


def _wider_bound(new: Check, old: Check) -> bool:
    if old.relation not in (Relation.EQUALS, Relation.NEAR, new.relation):
        return False
    was, now = number(old.expected[0]), number(new.expected[0])
    if old.expected[0] == new.expected[0]:
        # Letting in the limit itself is a small step, unless it lets in nothing at all.
        return "=" in new.expected[1] and (old.relation is not new.relation or now == 0)
    if was is None or now is None:
        return False
    return now < was if new.relation is Relation.ABOVE else now > was


def _more_choices(new: Check, old: Check) -> bool:
    if old.relation is Relation.DIFFERS:
        return old.expected[0] in new.expected
    is_choice = old.relation in (Relation.EQUALS, Relation.ONE_OF)
    return is_choice and set(old.expected) < set(new.expected)


def _wider_tolerance(new: Check, old: Check) -> bool:
    if new.tolerance is None or new.expected != old.expected:
        return False
    if old.relation is Relation.EQUALS:  # A tiny margin only allows for floating point.
        return new.tolerance > 1e-3
    return old.tolerance is not None and new.tolerance > old.tolerance


def _smaller_part(new: Check, old: Check) -> bool:
    if old.relation not in (Relation.EQUALS, Relation.CONTAINS):
        return False
    if new.expected == old.expected:
        return True
    part, whole = (check.expected[0].strip('"/^$[]{}').replace("\\", "") for check in (new, old))
    is_text = new.expected[0][:1] in '"/[{' and old.expected[0][:1] in '"/[{'
    return is_text and part in whole and len(part) < len(whole)


def _only_differs(new: Check, old: Check) -> bool:
    return old.relation is Relation.EQUALS and old.expected != new.expected


def _only_a_type(new: Check, old: Check) -> bool:
    return old.relation is Relation.EQUALS and old.expected[0] != NOTHING


def _any_error(new: Check, old: Check) -> bool:
    if old.relation is not Relation.RAISES or not old.expected:
        return False
    is_any = all(name in (*_ANY_ERROR, "#[should_panic]") for name in new.expected)
    return is_any or set(new.expected) < set(old.expected)


def _any_call(new: Check, old: Check) -> bool:
    return old.relation is Relation.CALLED and len(old.expected) > 1 >= len(new.expected)


_JUDGES = {
    Relation.ABOVE: _wider_bound,
    Relation.BELOW: _wider_bound,
    Relation.ONE_OF: _more_choices,
    Relation.NEAR: _wider_tolerance,
    Relation.CONTAINS: _smaller_part,
    Relation.DIFFERS: _only_differs,
    Relation.HAS_TYPE: _only_a_type,
    Relation.RAISES: _any_error,
    Relation.CALLED: _any_call,
}
