"""`inspect`: does this change only look finished?"""

from msgspec import Struct

from closeout.domain.gate.findings import Graded, Outcome, judged_data
from closeout.domain.result.data.inspect import InspectData
from closeout.domain.result.envelope import Result, Status
from closeout.domain.result.next_step import rerun
from closeout.operations.context.context import Context
from closeout.operations.inspect.local import judge_change, warn_of
from closeout.operations.inspect.opening import grader_of, open_change


class InspectRequest(Struct, frozen=True):
    base: str | None = None
    head: str | None = None
    body_file: str | None = None


def inspect(context: Context, request: InspectRequest) -> Result[InspectData]:
    context = context.of_objects()
    body = context.read_text(request.body_file) if request.body_file else None
    change = open_change(context, request.base, request.head)
    rules = judge_change(lambda: change.diff, grader_of(change, request.head), body)
    warn_of(context, rules)
    data = InspectData(
        **dict(judged_data(rules)),
        base=change.fork,
        head=None if change.edits else change.head,
        changed_files=len(change.diff.files),
    )
    return _result(rules, data)


def _result(rules: list[Graded], data: InspectData) -> Result[InspectData]:
    def fixes(outcome: Outcome) -> str:
        return " ".join(dict.fromkeys(g.finding.fix for g in rules if g.outcome is outcome)).strip()

    if any(graded.outcome is Outcome.FAIL for graded in rules):
        step = rerun("Correct what was found, then inspect the change again.")
        return Result(Status.FAILED, fixes(Outcome.FAIL), data, step)
    unread = "Look at the unread files yourself." if data.unread else ""
    return Result(Status.SUCCEEDED, fixes(Outcome.WARN) or unread or "Nothing is needed.", data)
