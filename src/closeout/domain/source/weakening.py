"""Compares the assertions of one test before and after a change."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from closeout.domain.source.context import Context
from closeout.domain.source.model import Check, Relation, Revision, Source
from closeout.domain.source.pairing import Placed
from closeout.domain.source.strength import NOTHING, is_looser, is_mild, is_vague, topic, without
from closeout.domain.source.words import terms_in
from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.domain.text.words import count

_SOUNDS_LIKE_CHECK = lazy_pattern(
    r"(?i)_?(?:assert|check|verify|expect|ensure|must|require|should)"
)
_EXPECTS_WARNING = lazy_pattern(r"(?:pytest\.)?warns\(")
_NOTES_A_THROW = lazy_pattern(r"(?i)\w*(?:thrown|threw|caught|raised)")
_MOST_CHANGED = 100
"""A test that lost or gained more assertions than this was rewritten, and is not compared."""

Weakening = tuple[str, int, int]
"""What happened, and its line in the new file and in the old."""


class Weakenings:
    def __init__(self, context: Context) -> None:
        self.context = context

    @staticmethod
    def sounds_like_check(name: str) -> bool:
        return bool(_SOUNDS_LIKE_CHECK.match(name))

    def between(self, old: Placed, new: Placed) -> Iterator[Weakening]:
        if not (old.function.body and new.function.body):
            return
        lost = [check for check in without(old.body.checks, new.body.checks) if not check.is_idle]
        gained = without(new.body.checks, old.body.checks)
        if max(len(lost), len(gained)) > _MOST_CHANGED:
            return
        is_same = old.function.name == new.function.name
        found = (
            self._idled(lost, gained, new)
            or self._loosened(lost, gained, new)
            or (self._dropped(lost, gained, old, new) if is_same or not gained else None)
            or _guarded(old, new)
        )
        if found:
            yield found

    def _idled(self, lost: list[Check], gained: list[Check], new: Placed) -> Weakening | None:
        for after in gained:
            if after.is_idle and lost:
                alike = (c for c in lost if topic(c) == topic(after))
                before = next(alike, None) or (lost[0] if _live(gained) < len(lost) else None)
                if before and before.text == after.text:
                    return f"can no longer fail at `{after.text}`", after.line, before.line
                if before:
                    says = f"has `{after.text}`, which cannot fail, for `{before.text}`"
                    return says, after.line, before.line
        return None

    def _loosened(self, lost: list[Check], gained: list[Check], new: Placed) -> Weakening | None:
        for before in lost:
            looser = [after for after in gained if is_looser(after, before)]
            about = topic(before)
            others = [c for c in gained if about in c.subject and c not in looser]
            if not looser or others or before.key in self.context.arrived:
                continue
            if not (is_mild(looser[0], before) and self.context.changes_product):
                says = f"has the looser `{looser[0].text}` for `{before.text}`"
                return says, looser[0].line, before.line
        return None

    def _dropped(
        self, lost: list[Check], gained: list[Check], old: Placed, new: Placed
    ) -> Weakening | None:
        # A call that is new may do the checking, as one that throws on a time-out does.
        if not all(map(is_vague, gained)) or Counter(new.body.calls) - Counter(old.body.calls):
            return None
        expects_news = self.context.came_too(new.body.words - old.body.words)
        if expects_news or self._follows_product(old.revision):
            return None
        lost = [check for check in lost if not (gained and is_vague(check))]
        # The same words may check another moment, unless they stood twice in a row.
        spare = {
            a.key for a, b in pairwise(old.body.checks) if a.key == b.key and b.line - a.line < 2
        }
        if self.context.changes_product:
            spare = {check.key for check in new.body.checks}
        lost = [
            check
            for check in lost
            if check.key not in spare
            and check.key not in self.context.arrived
            and not _is_incidental(check, new)
            and not self._went_with_the_product(check, new)
            and not _is_restated(check, gained)
            and not self.context.code_went_too(old.revision, _words(check), check.subject)
        ]
        if not lost:
            return None
        more = f" and {count(len(lost) - 1, 'other')}" if len(lost) > 1 else ""
        return f"lost the assertion `{lost[0].text}`{more}", new.function.line, lost[0].line

    def _went_with_the_product(self, check: Check, new: Placed) -> bool:
        """Whether it expected a message that has gone, or little, of a product that changed."""
        is_slight = _EXPECTS_WARNING.match(check.text) or (is_vague(check) and new.body.checks)
        if is_slight and self.context.changes_product:
            return True
        return any(map(self.context.phrase_went_too, terms_in(check.text)))

    def _follows_product(self, revision: Revision) -> bool:
        """Whether the tested file lost code, or changed while its tests grew on the whole."""
        context = self.context
        has_grown = self._growth[revision] > 0 and context.changes_product
        return has_grown or context.subject_shrank(revision)

    @cached_property
    def _growth(self) -> dict[Revision, int]:
        """How many more assertions each file has than it had, less the vague ones."""

        def firm(source: Source) -> int:
            bodies = (function.body for function in source.functions if function.body)
            return sum(not (c.is_idle or is_vague(c)) for body in bodies for c in body.checks)

        return {each: firm(each.new) - firm(each.old) for each in self.context.reading.revisions}


def _live(checks: Sequence[Check]) -> int:
    return sum(not check.is_idle for check in checks)


def _words(check: Check) -> list[str]:
    return terms_in(" ".join([check.subject, *check.expected, check.text]))


def _is_restated(check: Check, gained: list[Check]) -> bool:
    """Whether it said in a roundabout way that nothing is thrown, or what type a value has."""
    if check.expected == ("false",) and _NOTES_A_THROW.fullmatch(check.subject):
        return True
    is_of_type = re.search(r"getClass|GetType|__class__|constructor|^type\(", check.subject)
    return bool(is_of_type) and any(other.relation is Relation.HAS_TYPE for other in gained)


def _is_incidental(check: Check, new: Placed) -> bool:
    """Whether it only made sure of a step, or of something that a later check would trip on."""
    if not _live(new.body.checks):
        return False
    if check.subject == "fails" or (check.subject.endswith("err") and NOTHING in check.expected):
        return True
    is_weak = check.relation in (Relation.EXISTS, Relation.HOLDS, Relation.HAS_TYPE)
    return is_weak and any(
        check.subject in other.subject and NOTHING not in other.expected
        for other in new.body.checks
    )


def _guarded(old: Placed, new: Placed) -> Weakening | None:
    """Finds a test whose assertions all came to depend on a condition."""
    before, after = old.body.checks, new.body.checks
    if not after or any(check.is_guarded for check in before):
        return None
    if all(check.is_guarded for check in after) and not without(after, before):
        was = next(check for check in before if check.key == after[0].key)
        return f"now checks `{after[0].text}` only under a condition", after[0].line, was.line
    return None
