"""What closeout remembers about a checkout, to tell one run's work from what was there before."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from pydantic import Field

from closeout.domain.model import Model, Version
from closeout.domain.work.reflog import Move

MOST_ENDS = 100


class Position(Model):
    """Where a checkout's refs stood at one moment."""

    at: datetime
    run: str | None = None
    """The CI run in which that was. None outside CI."""
    head: str | None = None
    branch: str | None = None
    moves: int = 0
    """How many entries HEAD's reflog had."""
    stashes: list[str] = Field(default_factory=list)

    def index_in(self, moves: Sequence[Move]) -> int:
        """The index of the first move since. The times decide if the reflog was pruned."""
        last = moves[self.moves - 1 : self.moves]
        if not self.moves or (last and last[0].entry.sha == self.head):
            return self.moves
        return next((n for n, move in enumerate(moves) if move.entry.at > self.at), len(moves))


class SetUp(Model):
    """What was uncommitted in one worktree before the run."""

    at: datetime
    head: str | None = None
    files: dict[str, list[str]] = Field(default_factory=dict)
    """Each path's versions on disk and in the index, where they differ from HEAD's."""
    dependencies: list[str] = Field(default_factory=list)
    """Dependency folders and caches, which are too large to hash."""
    ignored: list[str] = Field(default_factory=list)
    """What git ignored, which the run may stop it from ignoring."""


class Record(Model):
    """What `begin` saves. It holds names and hashes, never a file's content."""

    schema_version: Version = 1
    position: Position
    branches: dict[str, str] = Field(default_factory=dict)
    worktrees: dict[str, SetUp] = Field(default_factory=dict)
    """By the name that git gives each in its own folder. The main one's is empty."""
    made_in: str = ""

    def is_for(self, run: str | None) -> bool:
        return None in (run, self.position.run) or run == self.position.run


class RunEnd(Position):
    """Where a checkout stood when `finalize` or `change-request publish` ended."""

    delivered: str | None = None
    """The commit whose work a pull request then held."""


class RunEnds(Model):
    """The latest ends in a worktree, oldest first."""

    schema_version: Version = 1
    ends: list[RunEnd] = Field(default_factory=list)
    untracked: dict[str, str] = Field(default_factory=dict)
    """Files that a commit of closeout's removed or passed over, with the version left on disk."""


def ended_earlier_run(end: RunEnd, run: str | None, branch: str | None, moves: int) -> bool:
    """Whether an end belongs to an earlier run than the present one.

    CI names its runs. Elsewhere a run is over once it has delivered and HEAD has left its branch.
    """
    if run and end.run:
        return run != end.run
    has_left = moves > end.moves and (branch is None or branch != end.branch)
    return end.delivered is not None and has_left


class Outset(Struct, frozen=True):
    """What is known of the moment at which the present run began."""

    position: Position | None = None
    record: Record | None = None
    """Set where `position` is this record's, and not the end of an earlier run."""
    earlier: tuple[str, ...] = ()
    """Commits that were there before, with all that they contain."""


def outset_of(record: Record | None, earlier: Sequence[RunEnd]) -> Outset:
    """Where this run began: at the record or at an `earlier` run's end, whichever is latest."""
    tips = [end.delivered for end in earlier]
    tips += [record.position.head, *record.branches.values()] if record else []
    commits = tuple(dict.fromkeys(filter(None, tips)))
    if record and not (earlier and earlier[-1].at > record.position.at):
        return Outset(record.position, record, commits)
    return Outset(earlier[-1] if earlier else None, None, commits)
