"""`change-request ready`: take a workflow's own draft out of draft, once the gate's rules hold."""

from datetime import timedelta
from functools import partial

from msgspec import Struct

from closeout.domain.agent.contracts import Readiness, ReviewReadiness
from closeout.domain.forge.marker import read_marker
from closeout.domain.forge.repository import ChangeRequestState, ChangeRequestSummary
from closeout.domain.records import replace
from closeout.domain.result.choosing_state import GradedRun, decide
from closeout.domain.result.data.publish import ReadyData
from closeout.domain.result.envelope import ProviderName, Result, Status
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.text.words import listing, sentence, shorten
from closeout.operations.context.agent_output import check
from closeout.operations.context.context import Context
from closeout.operations.gate import change_request as pull
from closeout.operations.gate.command import GateRequest, judge_pull_request
from closeout.operations.publish.status import describe, name_of
from closeout.providers.publishing import BuildQueue


class ReadyRequest(Struct, frozen=True):
    change_request: str | None = None
    workflow: str | None = None
    decision: str | None = None
    checks_timeout: timedelta | None = None
    queue_builds: bool = False


def ready(context: Context, request: ReadyRequest) -> Result[ReadyData]:
    named = pull.event_id(context, request.change_request)
    veto = _veto(context, request.decision) if request.decision else None
    if request.queue_builds and context.repo.detection.provider is not ProviderName.AZURE_DEVOPS:
        context.warn("--queue-builds has no effect, as it is for Azure DevOps only.")
    if context.repo.is_manual:
        if veto:
            raise veto
        steps = context.repo.manual.mark_ready(name_of(context, named))
        data = ReadyData(change_request=None, manual_action=steps)
        return Result(Status.MANUAL_REQUIRED, steps, data)
    request_id = named or pull.id_for_branch(context)
    found = context.repo.provider.change_request(request_id)
    if found is None:
        raise pull.no_such(request_id)
    if found.ref.state in (ChangeRequestState.OPEN, ChangeRequestState.MERGED):
        return describe(context, found.ref).holding(ReadyData(change_request=found.ref))
    if refusal := _not_ours(found, request.workflow) or veto:
        return Result(Status.FAILED, refusal.explanation, ReadyData(change_request=found.ref))
    graded_run = _judged(context, request, named, request_id)
    ending, rows = decide(graded_run), [graded.row() for graded in graded_run.rules]
    if not ending.state.is_success:
        action = f"#{found.ref.id} stays a draft. {ending.reason} {ending.next_action}"
        return Result(ending.state.status, action, ReadyData(change_request=found.ref, rules=rows))
    context.repo.provider.mark_ready(request_id)
    after = context.repo.provider.change_request(request_id)
    if after is None or after.ref.state is ChangeRequestState.DRAFT:
        raise BlockedError(
            f"The provider still shows #{found.ref.id} as a draft.", "Run this again in a minute."
        )
    return describe(context, after.ref).holding(ReadyData(change_request=after.ref, rules=rows))


def _judged(
    context: Context, request: ReadyRequest, named: str | None, request_id: str
) -> GradedRun:
    """Judges the draft. Builds are queued only when nothing else keeps it a draft."""
    judge = partial(judge_pull_request, context, GateRequest(checks_timeout=request.checks_timeout))
    graded_run = judge(named)
    builds = graded_run.failed_checks
    if not (request.queue_builds and builds and all(build.queue_id for build in builds)):
        return graded_run
    others = [graded for graded in graded_run.rules if graded.rule != "checks"]
    queue = context.repo.provider.publishing()
    if not isinstance(queue, BuildQueue):
        return graded_run
    if not decide(replace(graded_run, rules=others)).state.is_success:
        return graded_run
    queue.queue_builds(request_id, builds)
    context.environment.progress(f"Queued {listing((build.label for build in builds), 10)}")
    return judge(named)


def _not_ours(found: ChangeRequestSummary, workflow: str | None) -> RefusedError | None:
    marker = None if found.from_fork else read_marker(found.body)
    if marker and workflow in (None, marker.workflow):
        return None
    whose = f"the workflow {workflow}" if workflow else "closeout"
    return RefusedError(
        f"#{found.ref.id} was not published by {whose}.", "Its author should mark it ready."
    )


def _veto(context: Context, name: str) -> RefusedError | None:
    checked = check(context, ReviewReadiness, name)
    if checked.contract is None:
        return RefusedError(
            f"The decision breaks its contract: {checked.summary}.",
            "Give one JSON object that fits `closeout schema review-readiness`.",
        )
    if checked.contract.decision is Readiness.READY:
        return None
    return RefusedError(
        f"The agent says that it is not ready: {sentence(shorten(checked.contract.reason, 200))}",
        sentence(shorten(checked.contract.required_next_action, 300)),
    )
