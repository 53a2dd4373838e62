"""Which checks on a commit count, and whether they have passed."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from closeout.domain.forge.pipeline import OwnJob
from closeout.domain.gate.checks import (
    HARMLESS,
    PENDING,
    SKIPPED,
    SUCCESS,
    Check,
    CommitChecks,
    Run,
)
from closeout.domain.gate.own_checks import is_copy_of_gate, own_checks
from closeout.domain.gate.policy import ChecksPolicy
from closeout.domain.gate.standing import standing
from closeout.domain.records import replace
from closeout.domain.text.name_lists import excludes, exclusions, inclusions

_REVIEW_EVENTS = ("pull_request_review", "pull_request_review_comment")


class Tally(Struct, frozen=True):
    passed: tuple[Check, ...] = ()
    failed: tuple[Check, ...] = ()
    pending: tuple[Check, ...] = ()
    missing: tuple[str, ...] = ()
    skipped: tuple[Check, ...] = ()
    """These are accepted, but are no evidence."""
    filtered_out: tuple[Check, ...] = ()
    copies: tuple[Check, ...] = ()
    """Other jobs that were taken for the gate, and left out."""
    first_appeared_at: datetime | None = None
    left_to_provider: tuple[Check, ...] = ()
    """Unfinished checks that the provider itself holds the merge for."""

    @property
    def waiting_for(self) -> list[str]:
        labels = dict.fromkeys(check.label for check in self.pending)
        return [*labels, *(f"{name} (not started)" for name in self.missing)]

    @property
    def empty(self) -> bool:
        """Whether no check has appeared."""
        unfinished = self.pending or self.left_to_provider
        return not (self.passed or self.failed or unfinished or self.skipped or self.filtered_out)

    def leaving_required(self) -> "Tally":
        """The same tally, for a gate that does not wait for what the provider waits for."""
        return replace(
            self,
            pending=tuple(check for check in self.pending if not check.is_required),
            left_to_provider=tuple(check for check in self.pending if check.is_required),
        )


def tally(found: CommitChecks, job: OwnJob, policy: ChecksPolicy) -> Tally:
    found = _only_ci(found)
    own = own_checks(found, job)
    own_jobs = {check.job for check in own}
    own_workflows = {run.workflow_id for run in found.runs if run.id == job.run_id}

    def is_gate(check: Check) -> bool:
        is_copy = is_copy_of_gate(check, own) and not check.named_by(policy.expected)
        return is_copy or check.job in own_jobs

    def counts(check: Check) -> bool:
        is_wanted = not check.is_advisory or check.named_by(policy.expected)
        return is_wanted and not is_gate(check) and not check.named_by(policy.ignore)

    def fails(check: Check) -> bool:
        tolerated = check.result in policy.accept and not check.named_by(policy.expected)
        return check.result not in (SUCCESS, PENDING) and not tolerated

    runs = tuple(_apart_from_gate(run, found, is_gate, own_workflows) for run in found.runs)
    current = standing(replace(found, runs=runs))
    stand_ins = _runs_without_jobs(current, found, counts, own_workflows)
    counted = [check for check in (*current.checks, *stand_ins) if counts(check)]
    gates = [check for check in current.checks if is_gate(check)]
    visible = counted + [check for check in gates if check.job in own_jobs]
    accepted = [check for check in counted if check.result != PENDING and not fails(check)]
    filtered_out = tuple(filter(counts, found.filtered_out))
    seen = (*filter(counts, found.checks), *counted, *filtered_out)
    return Tally(
        passed=tuple(check for check in accepted if check.result != SKIPPED),
        failed=tuple(filter(fails, counted)),
        pending=tuple(check for check in counted if check.result == PENDING),
        missing=tuple(
            p
            for p in inclusions(policy.expected)
            if not excludes(policy.expected, p)
            and not any(c.named_by([p, *exclusions(policy.expected)]) for c in visible)
        ),
        skipped=tuple(check for check in accepted if check.result == SKIPPED),
        filtered_out=filtered_out,
        copies=tuple(check for check in gates if check.job not in own_jobs),
        first_appeared_at=min((c.appeared_at for c in seen if c.appeared_at), default=None),
    )


def _jobs_of(run: Run, checks: Sequence[Check]) -> list[Check]:
    return [check for check in checks if check.run and check.run.id == run.id]


def _only_ci(found: CommitChecks) -> CommitChecks:
    runs = tuple(run for run in found.runs if is_ci(run, _jobs_of(run, found.checks)))
    others = {run.id for run in found.runs} - {run.id for run in runs}
    checks = tuple(check for check in found.checks if not (check.run and check.run.id in others))
    return replace(found, checks=checks, runs=runs)


def is_ci(run: Run, jobs: Sequence[Check]) -> bool:
    """False for Copilot's own runs, and for a review's run that nobody has approved."""
    if run.event == "dynamic":  # GitHub's own workflows have this event. CodeQL is one too.
        names = (run.workflow, *(job.name for job in jobs))
        return not any("copilot" in name.casefold() for name in names)
    return bool(jobs) or run.event not in _REVIEW_EVENTS or run.result != "action_required"


def _apart_from_gate(
    run: Run, found: CommitChecks, is_gate: Callable[[Check], bool], own_workflows: set[str]
) -> Run:
    """A run cannot end before a gate in it does, so its other jobs give its result."""
    if run.result != PENDING:
        return run
    jobs = _jobs_of(run, found.checks)
    has_gate = any(job.result == PENDING and is_gate(job) for job in jobs)
    results = {job.result for job in jobs if not is_gate(job)} - {SKIPPED}
    if PENDING in results or not (has_gate or run.workflow_id in own_workflows):
        return run
    return replace(run, result=SUCCESS if results else SKIPPED)


def _runs_without_jobs(
    current: CommitChecks,
    found: CommitChecks,
    counts: Callable[[Check], bool],
    own_workflows: set[str],
) -> Iterator[Check]:
    """Stand-ins for runs that are queued, are between jobs, or failed though no job did."""
    for run in current.runs:
        jobs = [c for c in current.checks if c.run and c.run.series == run.series]
        if run.result == PENDING:
            unexplained = not any(check.result == PENDING for check in jobs)
        else:
            blameless = all(check.result in HARMLESS for check in _jobs_of(run, found.checks))
            only_gates = bool(jobs) and not any(map(counts, jobs))
            unexplained = blameless and not only_gates and run.result not in HARMLESS
        if unexplained and run.workflow_id not in own_workflows:
            yield Check(run.id, "", "(workflow)", run.result, 0, run.url, run, run.appeared_at)
