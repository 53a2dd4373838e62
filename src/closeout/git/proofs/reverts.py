"""Finds the changes on a main line that a later one took back."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from closeout.domain.report import reverts
from closeout.domain.report.landings import Landing
from closeout.domain.report.reverts import Mirror
from closeout.git.blobs import sizes_of
from closeout.git.diff import LARGEST_FILE
from closeout.git.proofs.prover import Prover
from closeout.git.proofs.store import FILE_MODES, Diff, DiffEntry, Pair, Store, chunks

_AT_ONCE = 500


class Reverts:
    """A change is reverted if a later one undoes just its edits, or names it and undoes some.

    The cleanup's proof checks each such pair, unless every file is back as it was to the byte.
    """

    def __init__(self, prover: Prover, landings: Sequence[Landing]) -> None:
        """`landings` are newest first."""
        self._prover, self._store, self._landings = prover, prover.store, landings
        trees = self._store.trees(each.before for each in landings if each.before)
        self._steps = {
            place: (trees[each.before], each.last.tree)
            for place, each in enumerate(landings)
            if each.before and trees[each.before] != each.last.tree
        }
        self.unproved: list[Landing] = []
        """Those that seem to have been reverted, and of which git could not tell."""

    def find(self) -> dict[str, str]:
        """The commit of each reverted change, with the commit of its revert."""
        by_blobs, by_sizes = {}, {}
        for diffs, sizes in self._read(list(self._steps)):
            for place, diff in diffs.items():
                by_blobs[place] = _mirror(diff, lambda entry: entry.blobs)
                by_sizes[place] = _mirror(diff, partial(_growth, sizes))
        exact = reverts.mirrored_targets(by_blobs)
        # Contents are read only for the few changes whose sizes are another's opposite.
        likely = reverts.mirrored_targets(dict(self._by_lines(reverts.with_an_opposite(by_sizes))))
        targets = reverts.named_targets(self._landings)
        for place, target in (likely | exact).items():
            if reverts.is_taking_back(self._landings[place], self._landings[target]):
                targets.setdefault(place, []).append(target)
        undone = reverts.standing(targets, lambda a, b: exact.get(a) == b or self._undoes(a, b))
        return {self._landings[a].last.sha: self._landings[b].last.sha for a, b in undone.items()}

    def _undoes(self, place: int, target: int) -> bool:
        if place not in self._steps or target not in self._steps:
            return False
        revert, change = self._landings[place], self._landings[target]
        effect = self._prover.offer(revert.last.sha, change.last.sha, change.before)
        if effect is None:
            self.unproved.append(change)
            return False
        diffs = self._store.diffs([self._steps[place], self._steps[target]])
        taken, made = diffs[self._steps[place]], diffs[self._steps[target]]
        if taken.keys().isdisjoint(made):
            return False
        # The proof takes lines that go, beside any new one, for an edit. Here a message says more.
        return effect.reverted or _drops_most(self._store, made, taken)

    def _read(self, places: Sequence[int]) -> Iterator[tuple[dict[int, Diff], dict[str, int]]]:
        """These landings' changes and the sizes of their files, a batch at a time."""
        for batch in chunks(places, _AT_ONCE):
            diffs = self._store.diffs(self._steps[place] for place in batch)
            blobs = {b for diff in diffs.values() for e in diff.values() for b in e.blobs}
            yield {p: diffs[self._steps[p]] for p in batch}, sizes_of(self._store.run, blobs)

    def _by_lines(self, places: Sequence[int]) -> Iterator[tuple[int, Mirror]]:
        for diffs, sizes in self._read(places):
            edits = _edited_lines(self._store, diffs, sizes)
            for place, diff in diffs.items():
                yield place, _mirror(diff, partial(_lines_or_blobs, edits))


def _mirror(diff: Diff, sides: Callable[[DiffEntry], tuple[Hashable, Hashable]]) -> Mirror:
    """`sides` tells what a file lost and what it gained."""
    rows = [(path, entry.modes, sides(entry)) for path, entry in diff.items()]
    opposite = frozenset((path, modes[::-1], both[::-1]) for path, modes, both in rows)
    return hash(frozenset(rows)), hash(opposite)


def _growth(sizes: Mapping[str, int], entry: DiffEntry) -> tuple[str, str]:
    old, new = (sizes.get(blob, 0) for blob in entry.blobs)
    return str(old - new), str(new - old)  # As numbers, -1 and -2 would have the same hash.


def _lines_or_blobs(edits: Mapping[Pair, Mirror], entry: DiffEntry) -> Mirror:
    return edits.get(entry.blobs, entry.blobs)


def _edited_lines(
    store: Store, diffs: Mapping[int, Diff], sizes: Mapping[str, int]
) -> dict[Pair, Mirror]:
    """For each edit of a readable file, hashes of the lines that it lost and that it gained."""
    entries = (entry for diff in diffs.values() for entry in diff.values())
    return {
        pair: (hash(frozenset(lost.items())), hash(frozenset(gained.items())))
        for pair, lost, gained in _edits(store, entries, sizes)
        if lost or gained  # Lines that only moved say nothing of which way they went.
    }


def _drops_most(store: Store, made: Diff, taken: Diff) -> bool:
    """Whether `taken` removes most of the lines that `made` added to the files that it edited."""
    entries = [*made.values(), *(taken[path] for path in made if path in taken)]
    sizes = sizes_of(store.run, {blob for entry in entries for blob in entry.blobs})
    edits = {pair: (lost, gained) for pair, lost, gained in _edits(store, entries, sizes)}
    added = dropped = 0
    for path, entry in made.items():
        if entry.blobs in edits:
            gained = edits[entry.blobs][1]
            added += gained.total()
            if path in taken and taken[path].blobs in edits:
                dropped += (gained & edits[taken[path].blobs][0]).total()
    return 2 * dropped > added


def _edits(
    store: Store, entries: Iterable[DiffEntry], sizes: Mapping[str, int]
) -> Iterator[tuple[Pair, Counter[bytes], Counter[bytes]]]:
    """The blobs of each edit of a readable file, with the lines that it lost and gained."""
    pairs = {
        entry.blobs
        for entry in entries
        if FILE_MODES.issuperset(entry.modes)
        and all(sizes.get(blob, LARGEST_FILE) < LARGEST_FILE for blob in entry.blobs)
    }
    for pair, texts in zip(pairs, store.contents([*pairs]), strict=True):
        old, new = (Counter(text.splitlines()) for text in texts)
        yield pair, old - new, new - old
