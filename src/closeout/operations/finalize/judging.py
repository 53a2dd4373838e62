"""The second half of `finalize`: get the work to its pull request, and put the rules to it."""

from msgspec import Struct

from closeout.domain.agent.contracts import Finalization
from closeout.domain.agent.validation import Validation
from closeout.domain.forge.publishing import DeclinedError
from closeout.domain.gate.diff import Diff
from closeout.domain.gate.findings import Finding, from_error
from closeout.domain.records import replace
from closeout.domain.result.choosing_state import GradedRun
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.result.next_step import rerun
from closeout.domain.work.evidence import Evidence
from closeout.operations.context.policy import note_policy_edit
from closeout.operations.finalize.collect import Handling, Work
from closeout.operations.finalize.pull_request import publish_work, pull_request_of
from closeout.operations.finalize.shortfalls import obstacles_in
from closeout.operations.gate import readers
from closeout.operations.gate.check_results import CheckReader
from closeout.operations.gate.judging import after_checks, judge
from closeout.operations.gate.waiver import with_waiver
from closeout.operations.inspect.of_run import diff_of_run
from closeout.operations.publish.delivered import Delivered
from closeout.operations.publish.proposal import Delivery, manual_steps, rfc_of
from closeout.rules import change_request
from closeout.rules.engine import facts
from closeout.rules.engine.evaluator import Grader
from closeout.rules.engine.snapshot import NotApplicable


class Judged(Struct, frozen=True):
    """The rules' results for a run, and what was delivered."""

    graded_run: GradedRun
    delivered: str | None = None
    """The commit whose work the pull request holds."""
    published: Delivered | None = None
    declined: DeclinedError | None = None
    """Set if all that keeps the work from being published is that a person has declined it."""


class RunJudge:
    """Publishes a run's work if asked to, and puts the rules to it."""

    def __init__(
        self, work: Work, delivery: Delivery | None, checked: Validation[Finalization] | None
    ) -> None:
        self._work, self._delivery = work, delivery
        self._workspace, self._base = work.run.workspace, work.run.base
        self._branch = delivery.branch if delivery else work.run.branch
        self._paths = work.evidence.paths
        note_policy_edit(self._workspace, self._paths, self._base.name)
        self._own = readers.of_agent(checked, self._workspace.repo.detection.provider)
        self._own[facts.WORK] = lambda: work.evidence
        self._obstacles = obstacles_in(work, has_provider=not self._workspace.repo.is_manual)
        try:
            if delivery:
                rfc_of(self._workspace, delivery)
        except RefusedError as error:
            self._obstacles.append(from_error(error))

    def as_no_op(self) -> Judged:
        permitted = NotApplicable("There is no work, which --allow-no-op permits.")
        graded_run = self._without_pull_request(
            "There is nothing to publish.", {facts.WORK: lambda: permitted}
        )
        return Judged(replace(graded_run, obstacles=(), no_op_granted=True))

    def judge(self, how: Handling) -> Judged:
        workspace, work, delivery = self._workspace, self._work, self._delivery
        if workspace.repo.is_manual:
            steps = (
                manual_steps(workspace, delivery)
                if delivery
                else workspace.repo.manual.review(self._branch or "HEAD", self._base.name)
            )
            return Judged(replace(self._without_pull_request(readers.MANUAL), manual_action=steps))
        if self._obstacles and (work.must_stay or not (delivery or work.evidence.work)):
            return Judged(self._without_pull_request("Not judged, as nothing is published."))
        published = None
        try:
            published = publish_work(work, delivery, how)
            found = pull_request_of(work, delivery, how, published)
        except (BlockedError, RefusedError) as error:
            declined = error if isinstance(error, DeclinedError) and not self._obstacles else None
            self._obstacles.append(from_error(error))
            why_not = readers.of_failed_delivery(error)
            graded_run = self._without_pull_request(readers.NO_PULL_REQUEST, why_not)
            return Judged(graded_run, None, published, declined)
        is_held = delivery and found.pull.ref.is_delivered and not found.lacks
        return Judged(
            self._with_pull_request(found),
            delivery.tip if delivery and is_held else None,
            published,
        )

    def _without_pull_request(self, why: str, more: readers.Table | None = None) -> GradedRun:
        workspace, delivery, paths = self._workspace, self._delivery, self._paths
        table = readers.of_nothing(why)
        if delivery:
            table = readers.of_commits(
                workspace, self._base.sha, delivery.tip, delivery.branch, why
            )
            paths = [*paths, *workspace.changes.net(self._base.sha, delivery.tip).paths]
        table[facts.CHANGED_PATHS] = lambda: facts.ChangedPaths(tuple(paths))
        if self._paths:
            table[facts.DIFF] = lambda: self._diff(self._work.evidence)
        grader = Grader(workspace.policy, "finalize", branch=self._branch)
        rules = judge(table | self._own | (more or {}), grader).rules
        return GradedRun(rules, obstacles=self._obstacles)

    def _with_pull_request(self, found: facts.Found) -> GradedRun:
        workspace, pull, ref = self._workspace, found.pull, found.pull.ref
        obstacles = [*self._obstacles, *([_lacking(found)] if found.lacks else [])]
        checks = CheckReader(workspace, workspace.policy.checks, pull, ref.head_sha or "")
        table = readers.of_pull_request(workspace, found, checks) | self._own
        if self._delivery and (found.lacks or self._work.survey.work):
            table[facts.DIFF] = lambda: self._diff(None)
        grader = Grader.of_pull_request(workspace.policy, "finalize", pull)
        judgement = with_waiver(workspace, judge(table, grader), pull)
        if not obstacles:
            judgement = after_checks(judgement, checks)
        return GradedRun(
            judgement.rules,
            ref,
            obstacles=obstacles,
            pull=pull,
            failed_checks=judgement.failed_checks,
        )

    def _diff(self, own: Evidence | None) -> Diff:
        """The work as the checkout has it, where no pull request holds all of it."""
        run, delivery = self._work.run, self._delivery
        return diff_of_run(run, delivery.tip if delivery else run.head, self._work.survey, own)


def _lacking(found: facts.Found) -> Finding:
    hint = f"#{found.pull.ref.id} lacks the newest commits. This publishes them."
    return replace(change_request.of_found(found), next_step=rerun(hint, publish=True))
