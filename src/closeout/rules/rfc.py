"""The `rfc` rule: every change of status is a legal move, and what is called implemented is."""

from collections.abc import Iterator

from closeout.domain.gate.findings import Annotation, Finding, Kind, holds
from closeout.domain.gate.policy import Level
from closeout.domain.records import replace
from closeout.domain.rfc.document import ENOUGH_PERCENT, Rfc
from closeout.domain.rfc.history import RfcHistory
from closeout.domain.rfc.status import ORDER, Stage
from closeout.domain.text.words import count, listing
from closeout.rules.engine.facts import RFC_HISTORY
from closeout.rules.engine.rule import Rule
from closeout.rules.engine.snapshot import Snapshot

_MOST_SHOWN = 10
_ONE_AT_A_TIME = (
    f"Rewrite the branch so that a commit makes one move at most, in the order {ORDER}. "
    "The `closeout rfc` commands keep to that."
)
_FIVE_ONLY = 'Restore the status that the RFC had, or set the rule `rfc` to "warn".'


def check(facts: Snapshot) -> Finding:
    history = facts[RFC_HISTORY]
    found = [
        *_illegal_moves(history),
        *_unfinished(history),
        *history.unclear,
        *_suspicions(history),
    ]
    problems = [finding for finding in found if finding.kind is Kind.BROKEN]
    if problems:
        details = list(dict.fromkeys(problem.detail for problem in problems))
        more = f" There are {len(details) - _MOST_SHOWN} more." if details[_MOST_SHOWN:] else ""
        return Finding(
            Kind.BROKEN,
            " ".join(details[:_MOST_SHOWN]) + more,
            " ".join(list(dict.fromkeys(problem.fix for problem in problems))[:_MOST_SHOWN]),
            annotations=tuple(dict.fromkeys(a for p in problems for a in p.annotations)),
        )
    if shown := found[:_MOST_SHOWN]:
        marks = tuple(mark for finding in shown for mark in finding.annotations)
        return Finding(Kind.DOUBTFUL, " ".join(each.detail for each in shown), annotations=marks)
    judged = {rfc.path: rfc for rfc in (*(after for _, after in history.net), *history.claimed)}
    states = [f"{path} is {rfc.status_text}" for path, rfc in judged.items() if rfc.field]
    if not states:
        return holds("No RFC is changed, or said to be implemented.")
    return holds(f"{count(len(states), 'RFC')} in order: {listing(states, 3)}.")


def _at(rfc: Rfc | None, detail: str, fix: str) -> Finding:
    marks = (Annotation(rfc.path, rfc.line, detail),) if rfc else ()
    return Finding(Kind.BROKEN, detail, fix, annotations=marks)


def _illegal_moves(history: RfcHistory) -> Iterator[Finding]:
    reported = set()
    for edit in history.edits:
        if not any(is_legal(before, edit.after) for before in edit.before or (None,)):
            was = f"goes from {edit.before[0].status_text} to" if edit.before else "is added as"
            detail = f"{edit.after.path} {was} {edit.after.status_text} in {edit.commit[:7]}."
            reported.add(edit.final)
            known = all(rfc.stage for rfc in (*edit.before, edit.after))
            yield _of_move(
                edit.after, _at(edit.final, detail, _ONE_AT_A_TIME if known else _FIVE_ONLY)
            )
    # A merge that keeps its own side's older status changes nothing against that parent.
    for before, after in history.net:
        if before and before.stage and after not in reported and _is_behind(after, before.stage):
            detail = f"{after.path} goes back from {before.status_text} to {after.status_text}."
            yield _of_move(after, _at(after, detail, "Restore the status that the base has."))


def _of_move(after: Rfc, finding: Finding) -> Finding:
    """A move to a status such as Rejected or Deprecated claims no work, so it is only a warning."""
    return replace(finding, kind=Kind.DOUBTFUL) if after.field and not after.stage else finding


def _is_behind(rfc: Rfc, stage: Stage) -> bool:
    return rfc.stage is None or rfc.stage.rank < stage.rank


def _completed(history: RfcHistory) -> list[tuple[Rfc | None, Rfc]]:
    return [
        (before, after)
        for before, after in history.net
        if after.stage is Stage.IMPLEMENTED and (before is None or before.stage is not after.stage)
    ]


def _suspicions(history: RfcHistory) -> Iterator[Finding]:
    """Warnings about an RFC that was completed without code, or by cutting its plan.

    Neither fails the rule: the work may have merged earlier, and a plan may have been wrong.
    """
    for before, after in _completed(history):
        details = []
        if not history.changes_more:
            details.append(f"{after.path} is set to Implemented, but only RFC files change.")
        if before and 100 * after.done < ENOUGH_PERCENT * len(before.tasks):
            dropped = f"from {count(len(before.tasks), 'task')} to {len(after.tasks)}"
            details.append(f"The plan of {after.path} was cut {dropped}.")
        yield from (replace(_at(after, detail, ""), kind=Kind.DOUBTFUL) for detail in details)


def _unfinished(history: RfcHistory) -> Iterator[Finding]:
    """Findings for each RFC that is claimed as, or set to, Implemented but is not finished."""
    for rfc in () if history.changes_more else history.claimed:
        detail = f"This is said to implement {rfc.path}, but only RFC files change."
        yield _at(rfc, detail, "Push the work that the RFC describes.")
    for rfc in (*history.claimed, *(after for _, after in _completed(history))):
        if rfc.stage is not Stage.IMPLEMENTED:
            detail = f"This is said to implement {rfc.path}, which is {rfc.status_text}."
            fix = f"Follow `closeout rfc status` for {rfc.path} until it is Implemented, and push."
            yield _at(rfc, detail, fix)
        elif not rfc.has_enough_done:
            detail = f"{rfc.path} is Implemented with {rfc.progress}, and needs {ENOUGH_PERCENT}%."
            fix = (
                f"Do and tick the tasks that remain: {rfc.left}." if rfc.tasks else "Add its plan."
            )
            yield _at(rfc, detail, fix)


def is_legal(before: Rfc | None, after: Rfc) -> bool:
    """Whether a change of status is allowed. A new file, or a first status, starts from Draft."""
    if before is None or before.field is None:
        return after.stage not in (Stage.IN_PROGRESS, Stage.IMPLEMENTED)
    if before.stage is None or after.stage is None:
        return before.stage is after.stage and after.field is not None
    return before.stage is after.stage or before.stage.may_become(after.stage)


RULE = Rule(
    id="rfc",
    summary="RFCs move one legal step at a time, once `rfc.folder` is set.",
    gate=Level.FAIL,
    finalize=Level.FAIL,
    needs=(RFC_HISTORY,),
    check=check,
    details="""
        Each commit moves an RFC's status by one legal step at most. An RFC that the change sets to
        Implemented, or says that it implements, is Implemented with enough of its tasks done. A
        move to a status outside the five, such as Rejected or Deprecated, is a warning. The rule is
        skipped until the policy sets `rfc.folder`.
    """,
    example="""
        One commit takes an RFC from Draft straight to Implemented.
    """,
    fix="""
        Rewrite the branch so that each commit makes one move, as the `closeout rfc` commands do.
    """,
)
