"""Closes a pull request that another replaces. If that is only likely, a mark comes first."""

from closeout.domain.cleanup.actions import Action, ActionKind, Decision
from closeout.domain.cleanup.activity import LIFTED, REPLACED, STALE
from closeout.domain.cleanup.evidence import of_successor
from closeout.domain.cleanup.reasons.case import Case
from closeout.domain.records import replace


def judge_proved(case: Case) -> Action | None:
    return None if case.proof.is_hint or not case.proof.base_proof else _closing(case)


def judge_likely(case: Case) -> Decision | None:
    seen, closing = case.seen, _closing(case)
    if case.proof.base_proof is None:
        return None
    if closing and closing.successor and seen.mark_kind != STALE:
        kind = f"{REPLACED}{closing.successor.id}"
        if seen.mark is None or seen.mark_kind != kind:
            return replace(closing, act=ActionKind.MARK, mark_kind=kind)
        return case.in_grace(seen.mark.at) or closing
    if not seen.mark_kind.startswith(REPLACED):
        return None
    named = seen.mark_kind.removeprefix(REPLACED)
    reason = case.proof.succession or f"#{named} does not replace it any more."
    used = (f"former_successor={named}",)
    return Action(case.pull, ActionKind.UNMARK, reason, used, mark_kind=LIFTED)


def _closing(case: Case) -> Action | None:
    if (other := case.proof.successor) is None:
        return None
    used = of_successor(other)
    return Action(case.pull, ActionKind.CLOSE_SUPERSEDED, case.proof.succession, used, other)
