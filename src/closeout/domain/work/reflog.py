"""Reads from a worktree's reflog which commits were made there, on which branch, and since when."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from closeout.domain.text.lazy_pattern import lazy_pattern

_CHECKOUT = lazy_pattern(r"checkout: moving from (\S+) to ")
_MAKES_COMMIT = lazy_pattern(
    r"(commit( \(\w+\))?|revert|am|cherry-pick|(rebase|pull)[^:]*"
    r"\((pick|reword|edit|squash|fixup|continue|merge)\)): (?!fast-forward$)"
    r"|(merge|pull).*: Merge made by"
)
_STARTS_REBASE = lazy_pattern(r"(rebase|pull)[^:]*\(start\): ")
_ENDS_REBASE = lazy_pattern(r"(rebase|pull)[^:]*\(finish\): ")
_CREATED_FOR = "branch: Created by closeout, for the work on "


class Entry(Struct, frozen=True):
    """One line of a reflog."""

    sha: str
    at: datetime
    message: str

    @property
    def is_push(self) -> bool:
        return self.message == "update by push"

    @property
    def makes_commit(self) -> bool:
        return _MAKES_COMMIT.match(self.message) is not None


class Move(Struct, frozen=True):
    """One move of HEAD, with the branch that it was on."""

    entry: Entry
    branch: str | None
    """Where HEAD was after the move. A detached HEAD gives a commit's name or None."""
    previous: str | None


class Effort(Struct, frozen=True):
    """The commits that a run made on one branch, oldest first."""

    branch: str | None
    before: str | None
    commits: tuple[str, ...]
    last_pick: datetime | None


def created_for(origin: str) -> str:
    """The reflog's message for a branch that closeout makes at a run's end."""
    return f"{_CREATED_FOR}{origin}"


def worked_on_before(first: Entry) -> str | None:
    """Where the work was done, if a branch's first entry says that closeout made the branch."""
    made_by_us = first.message.startswith(_CREATED_FOR)
    return first.message.removeprefix(_CREATED_FOR) if made_by_us else None


def moves_of(entries: Sequence[Entry], current: str | None) -> list[Move]:
    # Walking backwards gives a branch that was renamed its final name throughout.
    moves, branch = [], current
    for index in reversed(range(len(entries))):
        moves.append(Move(entries[index], branch, entries[index - 1].sha if index else None))
        if left := _CHECKOUT.match(entries[index].message):
            branch = left[1]
        elif branch is None and _STARTS_REBASE.match(entries[index].message):
            branch = _last_checked_out(entries[:index])  # A paused rebase has detached HEAD.
    return moves[::-1]


def _last_checked_out(entries: Sequence[Entry]) -> str | None:
    checkouts = (entry.message for entry in reversed(entries) if _CHECKOUT.match(entry.message))
    name = next(checkouts, "").rpartition(" to ")[2]
    return name if name and not name.startswith("refs/") else None


def since_creation(moves: Sequence[Move], branch: str, created: datetime) -> int:
    """The index of the first move after a branch was made. Times have whole seconds only."""
    return next(
        (
            index
            for index, move in enumerate(moves)
            if move.entry.at > created or (move.entry.at == created and move.branch == branch)
        ),
        len(moves),
    )


def since_commit(moves: Sequence[Move], commit: str) -> int:
    return next((index for index, move in enumerate(moves) if move.entry.sha == commit), 0)


def since_ci_checkout(moves: Sequence[Move], commit: str | None) -> int:
    """The index of the last move by which CI detached HEAD at its commit, in a reused workspace."""
    found = (
        index
        for index, move in enumerate(moves)
        if move.entry.sha == commit and " to refs/remotes/" in move.entry.message
    )
    return max(found, default=0)


def rewritten(moves: Sequence[Move]) -> set[str]:
    """The commits that an amend or a finished rebase replaced."""
    found, rebasing = set(), None
    for move in moves:
        if _STARTS_REBASE.match(move.entry.message):
            rebasing = move.previous
        elif _ENDS_REBASE.match(move.entry.message):
            found.add(rebasing)
        elif move.entry.message.startswith("commit (amend)"):
            found.add(move.previous)
    return {commit for commit in found if commit}


def amended_arrivals(moves: Sequence[Move]) -> dict[str, str]:
    """Each commit that came of amending one from elsewhere, with that one."""
    made = {move.entry.sha for move in moves if move.entry.makes_commit}
    origins: dict[str, str] = {}
    for move in moves:
        if move.previous and move.entry.message.startswith("commit (amend)"):
            origin = origins.get(move.previous, move.previous)
            origins |= {} if origin in made else {move.entry.sha: origin}
    return origins


def efforts(moves: Sequence[Move]) -> list[Effort]:
    found = []
    for branch in dict.fromkeys(move.branch for move in moves):
        mine = [move for move in moves if move.branch == branch]
        made = [move.entry for move in mine if move.entry.makes_commit]
        if made:
            first = next(
                m for m in mine if m.entry.makes_commit or _STARTS_REBASE.match(m.entry.message)
            )
            picks = max((e.at for e in made if e.message.startswith("cherry-pick")), default=None)
            found.append(Effort(branch, first.previous, tuple(e.sha for e in made), picks))
    return found


def arrivals(moves: Sequence[Move], branch: str | None) -> list[str]:
    """Where a branch stood, in order, before this run first committed on it or rebased it."""
    found: list[str] = []
    for move in (move for move in moves if move.branch == branch):
        if move.entry.makes_commit or _STARTS_REBASE.match(move.entry.message):
            return found or list(filter(None, [move.previous]))
        found.append(move.entry.sha)
    return found
