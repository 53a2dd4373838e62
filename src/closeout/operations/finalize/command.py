"""`finalize`: did the run deliver anything, and where is it?"""

from msgspec import Struct, field

from closeout.domain.agent.contracts import Finalization
from closeout.domain.agent.validation import Validation
from closeout.domain.agent.verdict import Verdict
from closeout.domain.forge.publishing import PublishOptions
from closeout.domain.gate.policy import DEFAULT_POLICY
from closeout.domain.records import replace
from closeout.domain.result.data.finalize import FinalizeData
from closeout.domain.result.envelope import ProviderName, Result
from closeout.domain.result.errors import CloseoutError
from closeout.domain.result.terminal import TerminalState
from closeout.git.history import Base
from closeout.operations.context.agent_output import read_finalizer
from closeout.operations.context.context import Context
from closeout.operations.context.policy import under_policy_of
from closeout.operations.context.workspace import Workspace, workspace_of
from closeout.operations.evidence.records import note_end, read_record
from closeout.operations.evidence.run import branch_of, find_base
from closeout.operations.evidence.scoping import report_left_out, scoped_to_run
from closeout.operations.evidence.sources import WorkRequest, intent_of
from closeout.operations.finalize.collect import Handling, Work, collect
from closeout.operations.finalize.judging import RunJudge
from closeout.operations.finalize.rescue import rescue
from closeout.operations.finalize.settling import settled
from closeout.operations.finalize.shortfalls import caveats_of, warnings_about
from closeout.operations.gate.conclusion import conclude
from closeout.operations.gate.stamping import Origin
from closeout.operations.publish.branching import Naming, checked_branch
from closeout.operations.publish.proposal import Delivery
from closeout.operations.publish.text_options import TextOptions
from closeout.rules import finalizer
from closeout.rules.engine.facts import AgentOutput

_NOTHING_TO_SAVE = (
    TerminalState.FOLLOWUP_CREATED,
    TerminalState.NO_DIFF_SUCCESS,
    TerminalState.HOLLOW_SUCCESS,
)


class FinalizeRequest(Struct, frozen=True):
    """The flags of `finalize`."""

    work: WorkRequest = field(default_factory=WorkRequest)
    text_options: TextOptions = field(default_factory=TextOptions)
    finalizer: str | None = None
    commit: bool = False
    branch: str | None = None
    publish: bool = False
    draft: bool = False
    allow_no_op: bool = False
    options: PublishOptions = field(default_factory=PublishOptions)


def finalize(context: Context, request: FinalizeRequest) -> Result[FinalizeData]:
    _ = context.repo.checkout
    workspace, work, state = workspace_of(context, DEFAULT_POLICY), None, None
    try:
        checked = read_finalizer(context, request.finalizer)
        body, how = request.text_options.text(context), _handling(context, request)
        base = find_base(context, request.work.base, branch_of(context))
        workspace = under_policy_of(context, base)
        work = _collect(workspace, base, request, how)
        result = _conclude(request, work, how, checked, body)
        state = result.data.terminal_state
        return result
    finally:
        _rescue(work.run.workspace if work else workspace, request, work if state else None, state)


def _handling(context: Context, request: FinalizeRequest) -> Handling:
    if context.options.offline and request.publish:
        raise CloseoutError("--publish cannot work --offline.", "Leave one of them out.")
    message, marker = (
        request.text_options.commit_message(context),
        request.text_options.marker(context),
    )
    branch = checked_branch(context, request.branch)
    if not request.publish and (given := request.options.given):
        context.warn(f"Without --publish, these are not used: {', '.join(given)}.")
    naming = Naming(marker, branch, request.options.update and request.publish)
    return Handling(request.commit, request.publish, message, naming)


def _collect(workspace: Workspace, base: Base, request: FinalizeRequest, how: Handling) -> Work:
    if how.naming.branch == base.name:
        raise CloseoutError(f"--branch {base.name} is the base.", "Name another branch.")
    workspace = scoped_to_run(workspace, base, read_record(workspace), request.work.add_paths)
    return collect(workspace, base, request.work, how)


def _conclude(
    request: FinalizeRequest,
    work: Work,
    how: Handling,
    checked: Validation[Finalization] | None,
    body: str | None,
) -> Result[FinalizeData]:
    run, evidence, workspace = work.run, work.evidence, work.run.workspace
    left_out = report_left_out(workspace, work.survey)
    for warning in warnings_about(work):
        workspace.warn(warning)
    doubt = _doubt_of_agent(checked, workspace.repo.detection.provider)
    delivery = work.located and Delivery(
        *(run.base, *work.located, how.naming.marker, request.text_options.title or "", body),
        issue=request.work.issue,
        draft=request.draft,
        is_unfinished=doubt is not None or evidence.uncommitted is not None,
        options=request.options if request.publish else PublishOptions(),
        is_named=work.located[0] == how.naming.branch,
        is_partial=evidence.uncommitted is not None,
        caveats=(*filter(None, [doubt]), *caveats_of(work)),
    )
    judge = RunJudge(work, delivery, checked)
    is_idle = evidence.verdict is Verdict.HOLLOW_SUCCESS and not work.survey.source_with_secrets
    judged = judge.as_no_op() if is_idle and request.allow_no_op and not doubt else judge.judge(how)
    note_end(workspace, judged.delivered)
    graded_run, missing = settled(workspace, delivery, judged, allow_no_op=request.allow_no_op)
    used = [f"verdict={evidence.verdict}", f"git.clean={str(not evidence.uncommitted).lower()}"]
    used += [f"git.head={run.head}", f"git.base={run.base.sha}"]
    named = request.text_options
    commits = (run.base.sha, run.head) if run.head and not is_idle else None
    origin = Origin(named.workflow, named.key, request.branch or branch_of(workspace), commits)
    result = conclude(workspace, graded_run, used, origin)
    data = FinalizeData(
        **dict(result.data),
        verdict=evidence.verdict,
        evidence=evidence.rows(),
        left_out=left_out,
        missing=missing or None,
        intent=intent_of(workspace, request.work.task, evidence),
    )
    return result.holding(data)


def _doubt_of_agent(checked: Validation[Finalization] | None, provider: ProviderName) -> str | None:
    """What the agent's output says, if it is broken or does not report success."""
    if checked is None or (checked.contract and checked.contract.terminal_state.is_success):
        return None
    return finalizer.of_output(AgentOutput(checked, provider)).detail


def _rescue(
    workspace: Workspace, request: FinalizeRequest, work: Work | None, state: TerminalState | None
) -> None:
    """Saves what was not published. `work` and `state` are None after an error."""
    left, is_settled = work.beyond_head if work else None, False
    if work and left and state in _NOTHING_TO_SAVE:
        left, is_settled = replace(left, strays=()), not work.has_only_generated_commits
    # A CI checkout is thrown away, so there a commit that was not pushed is as good as lost.
    at_risk = request.publish or workspace.pipeline.host is not None
    rescue(workspace, request.work, left, with_commits=at_risk and not is_settled)
