"""Where a run stands in its checkout: its branch, its base, when it began and what it made."""

from functools import cached_property

from msgspec import Struct

from closeout.domain.forge.pipeline import Pipeline
from closeout.domain.forge.remote import parse_remote
from closeout.domain.forge.repository import ChangeRequestSummary, own_change_request
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.work import reflog
from closeout.domain.work.reflog import Effort
from closeout.git.history import Base
from closeout.operations.context.context import Context
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.timeline import Timeline


def pipeline_of(context: Context) -> Pipeline:
    """What CI says, unless it is about another repository than the one checked out."""
    pipeline = context.pipeline
    if not pipeline.host:
        return pipeline
    ours, theirs = (
        "/".join(parse_remote(url or "").segments[-2:]).removesuffix(".git").casefold()
        for url in (context.repo.detection.repository.remote_url, pipeline.repository_url)
    )
    if ours == theirs or (pipeline.head_sha and context.repo.checkout.commit(pipeline.head_sha)):
        return pipeline
    return Pipeline()


def branch_of(context: Context) -> str | None:
    """The branch that HEAD stands for. CI names it where the checkout is detached."""
    pipeline = pipeline_of(context)
    return context.repo.checkout.branch() or (None if pipeline.from_fork else pipeline.branch)


def find_base(context: Context, name: str | None, branch: str | None) -> Base:
    pipeline = pipeline_of(context)
    name, unknown = name or pipeline.base, None
    try:
        name = name or _base_of_open_change_request(context, branch)
    except BlockedError as error:
        unknown = error
    base = replace(
        context.repo.history.base(name, pipeline.default_branch), guessed_because=unknown
    )
    if base.unconfirmed and pipeline.host and base.sha != pipeline.head_sha:
        context.warn(f"This checkout's {base.name} may be out of date: {base.unconfirmed}.")
    return base


def _base_of_open_change_request(context: Context, branch: str | None) -> str | None:
    if context.repo.is_manual or context.options.offline or branch is None:
        return None
    found = context.repo.provider.find_change_requests(branch)
    bases = {s.ref.base_branch for s in found if s.ref.is_open and not s.from_fork}
    return bases.pop() if len(bases) == 1 else None


def candidates(context: Context, branch: str, base: str | None) -> list[ChangeRequestSummary]:
    found = context.repo.provider.find_change_requests(branch)
    return [s for s in found if not s.from_fork and base in (None, s.ref.base_branch)]


def find_own(
    context: Context, branch: str, base: str | None, head: str | None
) -> ChangeRequestSummary | None:
    found = candidates(context, branch, base)
    at_head = [s for s in found if s.ref.head_sha == head]
    # A branch name that is used again leaves old pull requests behind, each at another commit.
    return own_change_request(found if any(s.ref.is_open for s in found) else at_head or found)


class Run(Struct, dict=True):
    """One run's branch, base, start and commits.

    Properties that need history raise MissingHistoryError when it cannot be had.
    """

    workspace: Workspace
    base: Base
    start_option: str | None = None

    def __post_init__(self) -> None:
        checkout = self.workspace.repo.checkout
        self.head = checkout.head()
        self.local_branch = checkout.branch()
        self.branch = branch_of(self.workspace)
        pipeline = pipeline_of(self.workspace)
        self.timeline = Timeline(self.workspace, pipeline, self.base, self.start_option)

    @property
    def on_base(self) -> bool:
        return self.branch == self.base.name

    @cached_property
    def _named_start(self) -> str | None:
        name = self.timeline.start_name
        if not name:
            return None
        found = self.workspace.repo.history.obtain(name)
        if found is None:
            raise CloseoutError(
                f"The start commit `{name}` is not in this repository.",
                "Pass --start-commit with the commit that the run began at, or with `none`.",
            )
        return found

    @cached_property
    def start(self) -> str | None:
        """The commit whose work was there before the run, on the branch that the run ended on."""
        start, began_at = self._named_start, self.timeline.began_at
        if self.start_option:
            return start
        stood_at = reflog.arrivals(self.timeline.moves, self.local_branch)
        if known := self._known_before(stood_at or list(filter(None, [self.head]))):
            return known[-1]
        arrivals = [sha for sha in stood_at if sha != start]
        if start is None or not arrivals or began_at is None:
            return start
        history, checkout = self.workspace.repo.history, self.workspace.repo.checkout
        is_on_base = history.fork_point(self.base.sha, start) == start
        if not is_on_base and history.fork_point(stood_at[0], start) == start:
            return start
        # A comment or a schedule starts CI on the base, and the job then checks out or pulls a
        # branch with earlier work on it. That work is not this run's.
        earlier = [
            sha
            for sha in arrivals
            if (sha == stood_at[0] or checkout.committed_at(sha) <= began_at)
            and sha not in self.made_in_repository
            and history.fork_point(self.base.sha, sha) != sha
        ]
        return earlier[-1] if earlier else start

    def _known_before(self, commits: list[str]) -> list[str]:
        """The commits beyond the base that `begin` found, or that an earlier run delivered."""
        checkout, earlier = self.workspace.repo.checkout, self.timeline.outset.earlier
        if not earlier:
            return []
        new = checkout.outside(commits, *checkout.present(earlier))
        return checkout.outside([sha for sha in commits if sha not in new], self.base.sha)

    @cached_property
    def made_in_repository(self) -> set[str]:
        """The commits that this run, or any of the repository's worktrees, made or pushed."""
        checkout = self.workspace.repo.checkout
        made = [entry for entry in checkout.reflog("--branches") if entry.makes_commit]
        pushed = [entry for entry in checkout.reflog("--remotes") if entry.is_push]
        # A child worktree's reflogs go when it is removed, but the record of its push stays.
        authors = checkout.authorship([entry.sha for entry in pushed])
        me = checkout.own_email()
        made += [entry for entry in pushed if authors[entry.sha][0] == me]
        since = self.timeline.began_at if self._named_start else None
        return self.timeline.made_here | {
            entry.sha for entry in made if not since or entry.at >= since
        }

    @cached_property
    def efforts(self) -> list[Effort]:
        found = []
        for effort in reflog.efforts(self.timeline.moves):
            fresh = tuple(self.workspace.repo.checkout.outside(effort.commits, self.start))
            if fresh == effort.commits:
                found.append(effort)
            elif fresh:
                found.append(replace(effort, commits=fresh, before=self.start))
        return found

    @cached_property
    def inherited(self) -> str | None:
        """Where the branch stood when it came from the remote. None if it was started here."""
        checkout, name = self.workspace.repo.checkout, self.local_branch
        log = checkout.reflog(f"refs/heads/{name}") if name else []
        if not log:
            return next(iter(reflog.arrivals(self.timeline.moves, name)), self.head)
        origin = log[0].message
        if origin.startswith(("clone", "fetch")) or origin.endswith((f"/{name}", "FETCH_HEAD")):
            return log[0].sha
        pushes = checkout.reflog(f"refs/remotes/{checkout.remote}/{name}")
        pushed_from_here = any(entry.is_push for entry in pushes)
        tracked = name in checkout.tracking_branches()
        return log[0].sha if tracked and not pushed_from_here else None
