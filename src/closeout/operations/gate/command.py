"""`gate`: may this pull request merge?"""

from datetime import timedelta
from functools import partial

from msgspec import Struct

from closeout.domain.agent.contracts import Finalization
from closeout.domain.agent.validation import Validation
from closeout.domain.forge.pipeline import WakeUp
from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.findings import Finding, broken, from_error
from closeout.domain.gate.policy import DEFAULT_POLICY, ChecksPolicy
from closeout.domain.records import replace
from closeout.domain.result.choosing_state import GradedRun
from closeout.domain.result.data.gate import GateData
from closeout.domain.result.envelope import ExitCode, ProviderName, Result
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.operations.context.agent_output import read_finalizer
from closeout.operations.context.context import Context
from closeout.operations.context.policy import (
    note_policy_edit,
    under_policy_for,
    under_policy_of,
)
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.run import branch_of, find_base
from closeout.operations.gate import change_request, readers, subjects
from closeout.operations.gate.check_results import CheckReader
from closeout.operations.gate.conclusion import conclude
from closeout.operations.gate.judging import (
    Judgement,
    after_checks,
    after_settling,
    judge,
    left_pending,
)
from closeout.operations.gate.posting import Judges, Poster, worst
from closeout.operations.gate.stamping import Origin
from closeout.operations.gate.subjects import Subject
from closeout.operations.gate.waiver import with_waiver
from closeout.rules.engine import facts
from closeout.rules.engine.evaluator import Grader
from closeout.rules.engine.snapshot import Snapshot, Unreadable

_MERGE_PAUSES = (2, 4)


class GateRequest(Struct, frozen=True):
    change_request: str | None = None
    base: str | None = None
    finalizer: str | None = None
    checks_timeout: timedelta | None = None
    no_wait: bool = False
    post_status: bool = False
    no_wait_for_required: bool = False

    @property
    def waits(self) -> bool:
        return not (self.no_wait or self.post_status)


def gate(context: Context, request: GateRequest) -> Result[GateData]:
    request_id = change_request.event_id(context, request.change_request)
    context.repo.require()
    checked = read_finalizer(context, request.finalizer)
    is_azure = context.repo.detection.provider is ProviderName.AZURE_DEVOPS
    if request.no_wait_for_required and not is_azure:
        context.warn("--no-wait-for-required has no effect, as it is for Azure DevOps only.")
    if context.repo.is_manual:
        if request.post_status:
            context.warn("No status was posted, since plain git has none.")
        return _plain_git(context, request, checked)
    agent = readers.of_agent(checked, context.repo.detection.provider)
    judges = Judges(partial(_judge_or_explain, context, request, agent), partial(_unjudged, agent))
    woken = None if request_id else subjects.wake_up_of(context, always=not request.waits)
    try:
        about = woken or subjects.subject_of(context, request_id, request.base)
        if request.post_status:
            return _with_status(context, about, judges)
        found = subjects.on_commit(context, about)[1] if isinstance(about, WakeUp) else [about]
        graded_run = worst([judges.of_subject(subject) for subject in found])
    except (BlockedError, RefusedError) as error:
        graded_run = _unjudged(agent, error)
    return conclude(context, graded_run, [])


def judge_pull_request(context: Context, request: GateRequest, request_id: str | None) -> GradedRun:
    """With no `request_id`, it is the pull request of the branch that is checked out."""
    agent = readers.of_agent(None, context.repo.detection.provider)
    return _judge_or_explain(context, request, agent, subjects.subject_of(context, request_id))


def _with_status(context: Context, about: WakeUp | Subject, judges: Judges) -> Result[GateData]:
    """In CI the status carries the verdict, so the step fails only for want of a status."""
    posting = Poster(context, about, judges).run()
    result = conclude(context, posting.graded_run, [])
    result = result.holding(result.data.model_copy(update={"posted_status": posting.status}))
    in_ci = context.pipeline.host is not None
    return replace(result, gate_exit=ExitCode.OK) if in_ci and posting.is_done else result


def _judge_or_explain(
    context: Context, request: GateRequest, agent: readers.Table, subject: Subject
) -> GradedRun:
    try:
        return _judge(context, request, subject, agent)
    except (BlockedError, RefusedError) as error:
        return _unjudged(agent, error)


def _unjudged(agent: readers.Table, error: BlockedError | RefusedError) -> GradedRun:
    table = readers.of_missing_pull_request(error) | agent
    return GradedRun(
        judge(table, Grader(DEFAULT_POLICY, "gate")).rules, obstacles=[from_error(error)]
    )


def _judge(
    context: Context, request: GateRequest, subject: Subject, agent: readers.Table
) -> GradedRun:
    request_id, local_head = subject.request_id, subject.local_head
    pull = subject.facts or change_request.read_facts(context, request_id)
    workspace, base = under_policy_for(context, pull), pull.ref.base_branch
    pull = _settled(workspace, pull)
    judged = subject.head or pull.ref.head_sha or ""
    waiting = _patience(workspace.policy.checks, request)
    commit, leaves = subject.queue_commit or judged, request.no_wait_for_required
    checks = CheckReader(context, waiting, pull, commit, leaves_required=leaves)

    def assess(pull: ChangeRequestFacts, known: Snapshot | None) -> Judgement:
        lacks = next((s for s in (judged, local_head) if s and s != pull.ref.head_sha), None)
        table = readers.of_pull_request(workspace, facts.Found(pull, lacks), checks) | agent
        grader = Grader.of_pull_request(workspace.policy, "gate", pull)
        return with_waiver(context, judge(table, grader, known), pull)

    judgement = assess(pull, None)
    if not request.waits:
        judgement = left_pending(after_settling(judgement, checks))
    elif judgement.is_waiting:
        judgement = after_checks(judgement, checks)
        if not isinstance(judgement.snapshot.entries[facts.CHECKS], Unreadable):
            # A push, a review or an edit may have come in the meantime.
            pull = _settled(workspace, change_request.read_facts(context, request_id))
            judgement = assess(pull, judgement.snapshot.only([facts.CHECKS]))
    note_policy_edit(workspace, pull.files, pull.ref.base_branch)
    stale, failed = _moved(pull, judged) or _retargeted(pull, base), judgement.failed_checks
    return GradedRun(judgement.rules, pull.ref, stale, pull=pull, failed_checks=failed)


def _patience(policy: ChecksPolicy, request: GateRequest) -> ChecksPolicy:
    """The policy with this run's time limits. A gate that does not wait never runs out of time."""
    if request.checks_timeout is not None:
        policy = policy.model_copy(update={"timeout": request.checks_timeout})
    if request.waits:
        return policy
    return policy.model_copy(update={"settle": policy.settling_time, "timeout": timedelta.max})


def _settled(workspace: Workspace, pull: ChangeRequestFacts) -> ChangeRequestFacts:
    """The pull request, once git or the provider has had a moment to try the merge."""
    for pause in (*_MERGE_PAUSES, None):
        pull = change_request.with_trial_merge(workspace, pull)
        if pause is None or pull.conflicts is not None or not pull.ref.is_open:
            break
        workspace.clock.sleep(pause)
        pull = change_request.read_facts(workspace, pull.ref.id)
    return pull


def _moved(pull: ChangeRequestFacts, judged: str) -> Finding | None:
    head = pull.ref.head_sha or ""
    if head == judged:
        return None
    return broken(
        f"This run is about {judged[:7]}, but #{pull.ref.id} has moved on to {head[:7]}.",
        "Use the gate's run on the newest commit.",
    )


def _retargeted(pull: ChangeRequestFacts, base: str) -> Finding | None:
    """The policy and the checks were those of the old base."""
    if pull.ref.base_branch == base:
        return None
    return broken(
        f"The base of #{pull.ref.id} changed from {base} to {pull.ref.base_branch} meanwhile.",
        "Run the gate again, so that it judges by the new base and its policy.",
    )


def _plain_git(
    context: Context, request: GateRequest, checked: Validation[Finalization] | None
) -> Result[GateData]:
    """Judges the branch's own diff, since with no provider there is no pull request."""
    branch, head = branch_of(context), context.repo.checkout.head()
    base = find_base(context, request.base, branch)
    workspace = under_policy_of(context, base)
    change = workspace.changes.net(base.sha, head or base.sha)
    note_policy_edit(workspace, change.paths, base.name)
    table = readers.of_commits(workspace, base.sha, head or base.sha, branch, readers.MANUAL)
    table |= readers.of_agent(checked, context.repo.detection.provider)
    table[facts.WORK] = lambda: facts.BranchWork(change, base.name)
    graded_run = GradedRun(
        judge(table, Grader(workspace.policy, "gate", branch=branch)).rules,
        manual_action=context.repo.manual.review(branch or "HEAD", base.name),
    )
    origin = Origin(branch=branch, commits=(base.sha, head) if head else None)
    return conclude(context, graded_run, [f"git.head={head}", f"git.base={base.sha}"], origin)
