"""Which results stand, where a check ran more than once or on more than one event."""

from collections.abc import Iterable

from closeout.domain.gate.checks import (
    CANCELLED,
    PENDING,
    SKIPPED,
    SUCCESS,
    Check,
    CommitChecks,
    Run,
)
from closeout.domain.records import replace


def newest(checks: Iterable[Check]) -> list[Check]:
    """The last result of each check. A skip says nothing, so it undoes no earlier result."""
    last: dict[tuple[str, ...], Check] = {}
    for check in sorted(checks, key=lambda check: check.order):
        earlier = last.get(check.key)
        # Outside a workflow, a pending result is only an announcement of the one that follows.
        may_be_replaced = earlier is None or (earlier.result == PENDING and earlier.run is None)
        if check.result != SKIPPED or may_be_replaced:
            last[check.key] = check
    return list(last.values())


def standing(found: CommitChecks) -> CommitChecks:
    """One result for each check, and one run for each workflow and event."""
    found = _without_needless_cancellations(found)
    latest, kept = _latest_runs(found.runs), []
    for check in newest(found.checks):
        later = check.run and latest.get(check.run.series)
        if not later or not check.run or later.order <= check.run.order:
            kept.append(check)
        elif later.result == PENDING:
            kept.append(replace(check, result=PENDING))
        # A job cancelled before its matrix expanded has a name that no later job shares.
        elif check.result != CANCELLED or later.result != SUCCESS:
            kept.append(check)
    runs = tuple(latest.values())
    return replace(found, checks=_without_needless_skips(kept, runs), runs=runs)


def _latest_runs(runs: Iterable[Run]) -> dict[tuple[str, str], Run]:
    ranked = sorted(runs, key=lambda run: (run.result != SKIPPED, run.order))
    return {run.series: run for run in ranked}


def _on_other_events(run: Run | None, runs: Iterable[Run]) -> set[str]:
    """The results of the same workflow's runs on other events."""
    return {
        r.result for r in runs if run and r.workflow_id == run.workflow_id and r.event != run.event
    }


def _without_needless_cancellations(found: CommitChecks) -> CommitChecks:
    """A concurrency group often cancels a workflow's run on one event for its run on another.

    A job that failed before its run was cancelled still counts.
    """
    latest = _latest_runs(found.runs).values()
    relieved = {
        run.id
        for run in found.runs
        if run.result in (CANCELLED, PENDING)
        and _on_other_events(run, latest) - {CANCELLED, SKIPPED}
    }
    # If the other run is unfinished, it is waited for, and this is decided again at its end.
    checks = (
        c for c in found.checks if not (c.result == CANCELLED and c.run and c.run.id in relieved)
    )
    runs = (run for run in found.runs if not (run.result == CANCELLED and run.id in relieved))
    return replace(found, checks=tuple(checks), runs=tuple(runs))


def _without_needless_skips(checks: list[Check], runs: tuple[Run, ...]) -> tuple[Check, ...]:
    """A workflow that runs on two events often skips a job on one, and runs it on the other."""
    ran = {check.job for check in checks if check.result != SKIPPED}
    return tuple(
        check
        for check in checks
        if check.result != SKIPPED
        or (check.job not in ran and PENDING not in _on_other_events(check.run, runs))
    )
