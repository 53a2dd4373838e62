"""Turns where an RFC stands into a result or a refusal, with the step that comes next."""

from closeout.domain.records import replace
from closeout.domain.result.data.rfc import RfcData
from closeout.domain.result.envelope import Result, Status
from closeout.domain.result.errors import RefusedError
from closeout.domain.result.next_step import NextStep, suggest
from closeout.domain.rfc.lifecycle import Lifecycle, NextMove
from closeout.domain.rfc.status import Stage
from closeout.domain.text.words import shorten
from closeout.operations.context.context import Context
from closeout.operations.rfc.finding import RfcFile


def next_step(context: Context, lifecycle: Lifecycle, file: str) -> NextStep:
    advice, whole = lifecycle.advice, f"Implement {shorten(lifecycle.rfc.title, 80)}"
    hint = advice.hint
    step = {
        NextMove.ACCEPT: suggest("rfc transition", hint, file=file, status=Stage.ACCEPTED.value),
        NextMove.PLAN: suggest("rfc plan", hint, file=file, task=whole),
        NextMove.BEGIN: suggest("rfc worktree", hint, file=file),
        NextMove.COMPLETE: suggest("rfc complete", hint, file=file),
        NextMove.PUBLISH: suggest("change-request publish", hint, rfc=file),
        NextMove.LOOK: suggest("rfc status", hint, file=file),
    }[advice.move]
    return replace(step, flags={**step.flags, "repo_path": context.options.repo_path})


def refusal(context: Context, lifecycle: Lifecycle, file: str, reason: str) -> RefusedError:
    return RefusedError(reason, lifecycle.advice.action, next_step(context, lifecycle, file))


def refused(found: RfcFile, reason: str) -> Result[RfcData]:
    error = refusal(found.context, found.lifecycle, str(found.file), reason)
    data = RfcData(error=reason, rfc=found.row())
    return Result(Status.FAILED, error.explanation, data, error.next_step)


def status_of(
    found: RfcFile, *, has_moved: bool = False, created: bool | None = None
) -> Result[RfcData]:
    lifecycle, data = found.lifecycle, RfcData(rfc=found.row(), created=created)
    if found.rfc.stage is Stage.IMPLEMENTED and not (lifecycle.workplace or has_moved):
        return Result(Status.SUCCEEDED, "Nothing is needed: it is implemented.", data)
    advice = lifecycle.advice
    step = next_step(found.context, lifecycle, str(found.file))
    return Result(
        Status.SUCCEEDED, advice.action, data, None if advice.move is NextMove.LOOK else step
    )
