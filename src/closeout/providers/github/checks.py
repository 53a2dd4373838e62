"""Reads a commit's checks, and finds this job among them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from urllib.parse import quote

from closeout.domain.forge.pipeline import OwnJob
from closeout.domain.gate.checks import HARMLESS, PENDING, SUCCESS, Check, CommitChecks
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError
from closeout.providers.github import queries
from closeout.providers.github.check_replies import CheckedCommit, CheckRun, Job, Jobs, Suite
from closeout.providers.github.replies import Page
from closeout.providers.github.transport import Transport

_NEEDS = "checks: read"


def read_checks(api: Transport, commit: str) -> CommitChecks:
    found = api.query(queries.CHECKS, "repository.object", CheckedCommit, _NEEDS, commit=commit)
    if found is None:
        raise BlockedError(
            f"GitHub does not show commit {commit[:7]}, so its checks cannot be read.",
            "Give the token `contents: read`, and run this again on the newest commit.",
        )
    at = "repository.object.checkSuites"
    suites = api.pages(queries.CHECKS, at, Page[Suite], _NEEDS, found.check_suites, commit=commit)
    checks = [status.check() for status in found.status.contexts] if found.status else []
    for suite in suites:
        jobs = api.pages(
            queries.MORE_CHECK_RUNS,
            "node.checkRuns",
            Page[CheckRun],
            _NEEDS,
            suite.check_runs,
            suite=suite.id,
        )
        # With no app to tell it from others, a suite's checks must not replace anyone's.
        app, run = suite.app.slug if suite.app else suite.id, suite.run()
        of_suite = [job.check(app, run) for job in (*jobs, *_before_skips(jobs, suite))]
        checks += _worst_last(of_suite) if run and run.result != SUCCESS else of_suite
    return CommitChecks(tuple(checks), tuple(filter(None, (suite.run() for suite in suites))))


def _before_skips(latest: list[CheckRun], suite: Suite) -> list[CheckRun]:
    """The last real result of each job whose newest attempt was skipped."""
    ran = {job.name for job in latest if job.conclusion != "SKIPPED"}
    skipped = {job.name for job in latest} - ran
    earlier = sorted(suite.ran.nodes, key=lambda job: job.database_id)
    return list({job.name: job for job in earlier if job.name in skipped}.values())


def _worst_last(jobs: list[Check]) -> Iterator[Check]:
    """Orders matrix legs that share a name, worst last, so that none passes for a re-run."""
    severity = dict.fromkeys(HARMLESS, 0) | {SUCCESS: 1, PENDING: 2}
    by_name = defaultdict(list)
    for job in jobs:
        by_name[job.name].append(job)
    for legs in by_name.values():
        ranked = sorted(legs, key=lambda leg: severity.get(leg.result, 3))
        for leg, order in zip(ranked, sorted(leg.order for leg in legs), strict=True):
            yield replace(leg, order=order)


def identify(api: Transport, job: OwnJob) -> OwnJob:
    """Finds closeout's own job: the one of this run that is in progress on this runner."""
    jobs: list[Job] = []
    for number in count(1):
        path = f"/actions/runs/{quote(job.run_id or '', safe='')}/jobs?per_page=100&page={number}"
        page = api.get(path, Jobs, "actions: read")
        jobs += page.jobs
        if not page.jobs or len(jobs) >= page.total_count:
            break
    ours = [j for j in jobs if j.status == "in_progress" and j.runner_name == job.runner]
    return (
        replace(job, check_id=ours[0].check_run_url.rpartition("/")[2]) if len(ours) == 1 else job
    )
