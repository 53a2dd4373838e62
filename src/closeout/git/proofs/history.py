"""Searches the base's history for the commit at which a head that now conflicts was merged."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise

from msgspec import Struct

from closeout.git.proofs.store import ABSENT, Diff, Store, chunks
from closeout.git.proofs.trials import Trial, TrialResult, judge

FURTHEST = 10_000
"""How many first-parent commits the look back reaches."""
MOST_TRIALS = 500
"""The most trial merges for one head. It bounds the cost of a head, however old it is."""

_TRIALS_AT_ONCE = 500
_DIFFS_AT_ONCE = 500


class Mainline:
    """A base's first-parent history, read once for all heads. A commit's age is its index."""

    def __init__(self, store: Store, tip: str) -> None:
        self._store = store
        rows = store.rows("rev-list", "--first-parent", f"--max-count={FURTHEST + 1}", tip, "--")
        self._commits = [row[0] for row in rows]
        self._ages = {sha: age for age, sha in enumerate(self._commits)}
        self._joined: dict[str, int] = {}
        self._read = 0
        self._touched: defaultdict[str, list[int]] = defaultdict(list)
        self._deleted: defaultdict[str, list[int]] = defaultdict(list)
        self._added: list[list[str]] = []
        self._reshaped: list[int] = []

    def since(self, fork: str) -> int | None:
        """How many commits come after the fork point. None if that is out of reach."""
        if fork in self._ages:
            return self._ages[fork]
        if fork not in self._joined:
            rows = self._store.rows("rev-list", "--ancestry-path", f"{fork}..{self._commits[0]}")
            self._joined[fork] = sum(row[0] in self._ages for row in rows)
        return self._joined[fork] if self._joined[fork] < len(self._commits) else None

    def read(self, depth: int) -> None:
        for ages in chunks(range(self._read, depth), _DIFFS_AT_ONCE):
            commits = self._commits[ages[0] : ages[-1] + 2]
            trees = self._store.trees(commits)
            steps = [(trees[parent], trees[child]) for child, parent in pairwise(commits)]
            diffs = self._store.diffs(steps)
            for age, step in zip(ages, steps, strict=True):
                self._note(age, diffs[step])
            self._read = ages[-1] + 1

    def candidates(self, change: Diff, depth: int) -> list[str]:
        """The commits at which merging this change can come out differently, newest first."""
        touched = [_within(self._touched, path, depth) for path in change]
        if not touched or not all(touched):
            return []
        ages = {age for each in touched for age in each}
        if gone := [age for path in change for age in _within(self._deleted, path, depth)]:
            # git may pair a deleted file with any that is new since the fork, at any later time.
            reach = max(gone)
            ages.update(self._reshaped[: bisect_left(self._reshaped, reach)])
            for path in {path for added in self._added[:depth] for path in added}:
                ages.update(_within(self._touched, path, reach))
        # It cannot have landed before the base had touched every one of its files.
        earliest = min(each[-1] for each in touched)
        return [self._commits[age] for age in sorted(ages) if age <= earliest]

    def _note(self, age: int, diff: Diff) -> None:
        self._added.append([path for path, entry in diff.items() if entry.modes[0] == ABSENT])
        if any(ABSENT in entry.modes for entry in diff.values()):
            self._reshaped.append(age)
        for path, entry in diff.items():
            self._touched[path].append(age)
            if entry.modes[1] == ABSENT:
                self._deleted[path].append(age)


def _within(index: Mapping[str, list[int]], path: str, depth: int) -> list[int]:
    ages = index.get(path, [])
    return ages[: bisect_left(ages, depth)]


class LookBack(Struct):
    """The state of the search for the commit at which one head was merged."""

    head: str
    change: Diff
    candidates: list[str]
    tried: int = 0
    landed: str | None = None
    settled: bool = False

    @property
    def gave_up(self) -> bool:
        return not self.settled and not self.landed and self.tried < len(self.candidates)

    def note(self, commit: str, shown: TrialResult) -> None:
        """Records one trial, going back in time. The oldest of a run that holds the work wins."""
        self.tried += 1
        if self.settled:
            return
        if shown is TrialResult.NOTHING:
            self.landed = commit
        elif shown is not TrialResult.CONFLICT or self.landed:
            self.settled = True


def look_back(store: Store, searches: Collection[LookBack]) -> None:
    """Runs all searches together, in growing batches, so that git is started only a few times."""
    start, stride = 0, 2
    while start < MOST_TRIALS:
        end = min(start + stride, MOST_TRIALS)
        steps = [(s, sha) for s in searches if not s.settled for sha in s.candidates[start:end]]
        for batch in chunks(steps, _TRIALS_AT_ONCE):
            shown = judge(store, [Trial(sha, s.head, s.change) for s, sha in batch])
            for (search, sha), each in zip(batch, shown, strict=True):
                search.note(sha, each)
        start, stride = end, stride * 2
