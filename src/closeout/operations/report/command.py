"""`report`: how well does each agent deliver here, and what would the gate have said?"""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from closeout.domain.report.tallies import Gathered, counted, told_apart
from closeout.domain.report.verdict import result_of
from closeout.domain.report.window import Window, window_of
from closeout.domain.result.data.report import ChangeRow, Gap, ReportData, RepositoryRow
from closeout.domain.result.envelope import Result, Status
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.text.moments import stamp_of
from closeout.git.proofs.store import NoProofError
from closeout.operations.cleanup.targets import address_of, name_of, parse_shard, targets
from closeout.operations.context.context import Context
from closeout.operations.context.policy import Policies
from closeout.operations.report.files import read_runs, read_shards
from closeout.operations.report.judging import Bench, levels_of, portable
from closeout.operations.report.of_commits import read_commits
from closeout.operations.report.of_pulls import read_pulls
from closeout.operations.report.source import Reading, prover_for
from closeout.operations.report.workers import judge_all

_MOST_SHARDS = 9999


class ReportRequest(Struct, frozen=True):
    last: int | None = None
    since: str | None = None
    base: str | None = None
    repository: tuple[str, ...] = ()
    owner: str | None = None
    shard: str | None = None
    envelopes: str | None = None
    merge: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """The files that follow the first of `--merge FILE...`."""


def report(context: Context, request: ReportRequest) -> Result[ReportData]:
    _check(context, request)
    now = context.clock.now()
    window = window_of(request.last, request.since, now)
    runs = read_runs(context, request.envelopes, window.since) if request.envelopes else None
    if request.merge:
        found = read_shards(context, [*request.merge, *request.files])
    else:
        run = context.of_objects()
        doubts: list[str] = []
        covered = targets(run, request.repository, request.owner, request.shard, doubts.append)
        is_alone = len(covered) == 1 and not (request.owner or request.shard)
        found = _gather(covered, Policies(run), window, request.base, is_alone=is_alone)
        found.gaps += [Gap(kind="owner", subject=request.owner or "", reason=d) for d in doubts]
    if runs:
        found.runs = [*(found.runs or ()), *runs[0]]
        found.gaps += runs[1]
    shard = request.shard and "/".join(map(str, parse_shard(request.shard)))
    return result_of(counted(found, stamp_of(now), shard))


def _check(context: Context, request: ReportRequest) -> None:
    if request.files and not request.merge:
        raise CloseoutError(
            f"`{request.files[0]}` is neither a flag nor a file after --merge.",
            "See `closeout report --help`.",
        )
    choosing = ("last", "since", "base", "repository", "owner", "shard")
    given = [name for name in choosing if getattr(request, name)]
    if request.merge and (given or context.options.config):
        raise CloseoutError(
            f"--merge reads no repository, so it takes no --{next(iter(given), 'config')}.",
            "Pass that to each shard.",
        )
    if context.options.offline and (request.repository or request.owner):
        raise CloseoutError(
            "--offline reads a checkout, so it takes no --repository or --owner.",
            "Name the checkout with --repo-path, or leave out --offline.",
        )
    if request.shard and parse_shard(request.shard)[1] > _MOST_SHARDS:
        raise CloseoutError(f"--shard takes at most {_MOST_SHARDS} shards.", "Use fewer.")


def _gather(
    covered: Sequence[Context],
    policies: Policies,
    window: Window,
    base: str | None,
    *,
    is_alone: bool,
) -> Gathered:
    """Reads each repository. Of several, one that cannot be read is noted, and stops no other."""
    found = Gathered()
    names = told_apart({address_of(context): name_of(context) for context in covered})
    for context in covered:
        name, levels, branch = names[address_of(context)], {}, None
        problem: CloseoutError | None
        is_plain = context.options.offline or context.repo.is_manual
        try:
            reading = _read(context, name, policies, window, base, found, is_plain=is_plain)
            problem, levels, branch = reading.obstacle, levels_of(reading.policy), reading.base
        except CloseoutError as error:
            if is_alone:
                raise
            problem = error
        status = Status.SUCCEEDED
        if problem:
            status = Status.BLOCKED if isinstance(problem, BlockedError) else Status.FAILED
            found.gaps.append(Gap(kind="repository", subject=name, reason=problem.explanation))
        found.repositories.append(
            RepositoryRow(
                repository=name,
                url=address_of(context),
                status=status,
                source="commits" if is_plain else "pull-requests",
                base=branch,
                levels=levels,
            )
        )
    return found


def _read(
    context: Context,
    name: str,
    policies: Policies,
    window: Window,
    base: str | None,
    found: Gathered,
    *,
    is_plain: bool,
) -> Reading:
    """Adds one repository's changes to `found`."""
    with TemporaryDirectory(prefix="closeout-", ignore_cleanup_errors=True) as folder:
        prover, source = prover_for(context, Path(folder)), read_commits if is_plain else read_pulls
        try:
            reading = source(context, name, prover, policies, window, base)
        except NoProofError as error:
            raise CloseoutError(str(error), "Repair the checkout, or make a fresh one.") from None
        policy = portable(reading.policy)
        bench = Bench(prover.store.bound_git, Path(folder), policy, reading.lacks_files)
        cases = [entry.case for entry in reading.entries if entry.case]
        with closing(judge_all(bench, cases)) as judged:
            verdicts = iter(list(context.counting("Judging", judged, len(cases))))
    found.gaps += [Gap(kind="history", subject=name, reason=gap) for gap in reading.gaps]
    for entry in reading.entries:
        verdict = next(verdicts) if entry.case else ""
        said = {} if isinstance(verdict, str) else dict(verdict)
        found.changes.append(ChangeRow(**dict(entry.past), **said))
        if problem := entry.problem or (verdict if isinstance(verdict, str) else None):
            found.gaps.append(
                Gap(kind="change", subject=f"{name} {entry.past.name}", reason=problem)
            )
    return reading
