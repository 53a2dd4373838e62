"""Marks a pull request for a `mark-when` reason, closes it if that lasts, and else unmarks it."""

from closeout.domain.cleanup.actions import Action, ActionKind, Decision, Kept
from closeout.domain.cleanup.activity import EARLY, LIFTED
from closeout.domain.cleanup.evidence import stamp
from closeout.domain.cleanup.reasons.case import Case
from closeout.domain.cleanup.reasons.early.registry import chosen
from closeout.domain.records import replace


def judge(case: Case) -> Decision | None:
    pull, seen = case.pull, case.seen
    if seen.mark and not seen.mark_kind.startswith(EARLY):
        return None
    if seen.mark and case.settings.mark_when and case.proof.outlook is None:
        return Kept(pull, "It is marked, and the facts for that could not all be read.")
    marks = _marks(case)
    if seen.mark is None:
        return next(iter(marks.values()), None)
    if same := marks.get(seen.mark_kind):
        evidence = (*same.evidence, stamp("marked_at", seen.mark.at))
        closing = replace(same, act=ActionKind.CLOSE_STALE, evidence=evidence)
        return case.in_grace(seen.mark.at) or closing
    name = seen.mark_kind.removeprefix(EARLY).partition("/")[0]
    gone = "does not hold any more" if name in case.settings.mark_when else "is turned off"
    reason, used = f"It was marked as {name}, which {gone}.", (f"former_reason={name}",)
    lifting = Action(pull, ActionKind.UNMARK, reason, used, mark_kind=LIFTED)
    return next(iter(marks.values()), lifting)


def _marks(case: Case) -> dict[str, Action]:
    """A mark for each chosen reason that holds, by the kind of its comment."""
    outlook = case.proof.outlook
    if outlook is None or case.seen.vouched_for:
        return {}
    marks = {}
    for reason in chosen(case.settings.mark_when):
        if cause := reason.holds(outlook, case.now):
            kind = EARLY + reason.name + (f"/{cause.successor.id}" if cause.successor else "")
            used = (f"mark_when={reason.name}", *cause.evidence)
            marks[kind] = Action(
                case.pull, ActionKind.MARK, cause.text, used, cause.successor, mark_kind=kind
            )
    return marks
