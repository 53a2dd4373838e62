"""Reads the change between two trees, with renames found and the contents that are wanted."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from closeout.domain.gate.diff import Diff, FileChange, Status
from closeout.domain.limits import MIB
from closeout.domain.result.errors import CloseoutError
from closeout.domain.source.paths import is_for_tests, suffix_of
from closeout.domain.source.words import parts_of
from closeout.domain.work.edits import ABSENT, Version, blob_of, is_file
from closeout.git.blobs import batches, read_all, sizes_of
from closeout.git.runner import encode
from closeout.git.trees import Trees, version

LARGEST_FILE, LARGEST_DIFF = MIB, 64 * MIB
MOST_FILES = 5000
MOST_NEARBY = 40

Counts = Callable[[str, Version, Version], bool]

_MOVED_UNCHANGED = "--find-renames=100%"
"""Finding the files that were moved unchanged takes no contents."""
_ROW = re.compile(r":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]*)|\w)\0([^\0]*)\0")
_ROW_OR_HEADING = re.compile(rf"{_ROW.pattern}|\w+ \w+\n")
_FILE = re.compile(r"100\d+ blob (\w+)\t([^\0]*)\0")


class _Row(NamedTuple):
    path: str
    old_path: str
    old: Version
    new: Version

    @property
    def status(self) -> Status:
        if self.path != self.old_path:
            return "renamed"
        return "added" if self.old == ABSENT else "deleted" if self.new == ABSENT else "modified"

    @property
    def blobs(self) -> list[str]:
        return [blob_of(side) for side in (self.old, self.new) if is_file(side)]

    def holding(self, contents: Mapping[str, bytes]) -> FileChange:
        old, new = (contents.get(blob_of(s)) if is_file(s) else None for s in (self.old, self.new))
        is_read = all(blob in contents for blob in self.blobs)
        return FileChange(self.path, self.old_path, self.status, old, new, is_read)


class _Selection(NamedTuple):
    """A change's files: all of them, those that count as work, and those that are to be opened."""

    listed: list[_Row]
    rows: list[_Row]
    wanted: list[_Row]

    @property
    def blobs(self) -> Collection[str]:
        return dict.fromkeys(blob for row in self.wanted for blob in row.blobs)


def read_diff(
    trees: Trees,
    old: str | None,
    new: str,
    counts: Counts,
    wants: Callable[[str], bool],
    obtain: Callable[[Collection[str]], None] = lambda _: None,
) -> Diff:
    """Only the files whose path `wants` accepts are opened. `obtain` first gets their blobs."""
    chosen = _select(_rows(trees, old or trees.empty, new, _MOVED_UNCHANGED), counts, wants)
    obtain(chosen.blobs)
    return _diff(trees, new, chosen, _contents(trees, chosen.blobs), obtain)


def read_diffs(
    trees: Trees, pairs: Sequence[tuple[str, str]], counts: Counts, wants: Callable[[str], bool]
) -> Iterator[Diff]:
    """The same for many pairs of trees, with a few git processes for all of them."""
    lines = encode("".join(f"{old} {new}\n" for old, new in pairs))
    output = trees.run("diff-tree", "--stdin", "-r", "-z", _MOVED_UNCHANGED, stdin=lines)
    listings: list[list[_Row]] = []
    for found in _ROW_OR_HEADING.finditer(output.raw.decode("utf-8", "surrogateescape")):
        if found[1]:
            listings[-1].append(_row(*found.groups("")))
        else:
            listings.append([])
    if len(listings) < len(pairs):  # git skips a pair with a missing tree, and goes on.
        raise CloseoutError("git lacks the folders of a commit.", "Make a full clone.")
    chosen = [_select(listed, counts, wants) for listed in listings]
    sizes = sizes_of(trees.run, {blob for each in chosen for blob in each.blobs})
    jobs = [
        (new, each, _affordable({blob: sizes[blob] for blob in each.blobs if blob in sizes}))
        for (_, new), each in zip(pairs, chosen, strict=True)
    ]
    for batch in batches(jobs, lambda job: sum(job[2].values())):
        read = read_all(trees.run, {blob for *_, own in batch for blob in own})
        for new, each, own in batch:
            yield _diff(trees, new, each, {blob: read[blob] for blob in own}, lambda _: None)


def _select(listed: list[_Row], counts: Counts, wants: Callable[[str], bool]) -> _Selection:
    rows = [r for r in listed if counts(r.path, r.old, r.new) or counts(r.old_path, r.old, r.new)]
    wanted = _within_limit([row for row in rows if wants(row.path) or wants(row.old_path)])
    return _Selection(listed, rows, wanted)


def _diff(
    trees: Trees,
    new: str,
    chosen: _Selection,
    contents: Mapping[str, bytes],
    obtain: Callable[[Collection[str]], None],
) -> Diff:
    listed, rows, wanted = chosen
    renames = _edited_renames(trees, [r for r in wanted if all(b in contents for b in r.blobs)])
    replaced = {name for row in renames for name in (row.path, row.old_path)}
    kept = sorted([*renames, *(row for row in rows if row.path not in replaced)])
    left_out = {name for row in set(listed) - set(rows) for name in (row.path, row.old_path)}

    def nearby(paths: Sequence[str]) -> dict[str, bytes]:
        near = _neighbours(trees, new, paths, {row.path for row in listed})
        obtain(set(near.values()))
        found = _contents(trees, near.values())
        return {path: found[blob] for path, blob in near.items() if blob in found}

    return Diff(tuple(row.holding(contents) for row in kept), tuple(sorted(left_out)), nearby)


def _within_limit(rows: list[_Row]) -> list[_Row]:
    """Of too many files, no new one is read, and of the others the tests come first."""
    if len(rows) <= MOST_FILES:
        return rows
    older = (row for row in rows if row.old != ABSENT)
    return sorted(older, key=lambda row: not is_for_tests(row.old_path))[:MOST_FILES]


def _neighbours(trees: Trees, tree: str, paths: Sequence[str], changed: set[str]) -> dict[str, str]:
    """The blobs of the unchanged files that are most likely to repeat a test from these paths."""
    names = {path.rpartition("/")[2] for path in paths}
    places = {(path.rpartition("/")[0], suffix_of(path)) for path in paths}
    words = parts_of(names)
    ranked = []
    for blob, path in _FILE.findall(trees.run("ls-tree", "-r", "-z", tree).text):
        folder, _, name = path.rpartition("/")
        if path not in changed and (name in names or (folder, suffix_of(name)) in places):
            rank = (not is_for_tests(path), name not in names, -len(parts_of([name]) & words))
            ranked.append((rank, path, blob))
    return {path: blob for _, path, blob in sorted(ranked)[:MOST_NEARBY]}


def _rows(trees: Trees, old: str, new: str, renames: str) -> list[_Row]:
    listing = trees.run("diff-tree", "-r", "-z", renames, old, new).text
    return [_row(*fields) for fields in _ROW.findall(listing)]


def _row(old_mode: str, new_mode: str, old: str, new: str, old_path: str, path: str) -> _Row:
    return _Row(path, old_path or path, version(old_mode, old), version(new_mode, new))


def _contents(trees: Trees, blobs: Collection[str]) -> dict[str, bytes]:
    return read_all(trees.run, _affordable(sizes_of(trees.run, blobs)))


def _affordable(sizes: Mapping[str, int]) -> dict[str, int]:
    """The smallest come first, so that a few large files cannot use up the room."""
    room, chosen = LARGEST_DIFF, {}
    for blob, size in sorted(sizes.items(), key=lambda item: item[1]):
        if size <= min(LARGEST_FILE, room):
            chosen[blob], room = size, room - size
    return chosen


def _edited_renames(trees: Trees, rows: Sequence[_Row]) -> list[_Row]:
    """git pairs these files up in two trees that hold nothing else, so it opens no other."""
    gone = {row.path: row.old for row in rows if row.new == ABSENT and row.blobs}
    come = {row.path: row.new for row in rows if row.old == ABSENT and row.blobs}
    if not (gone and come):
        return []
    found = _rows(trees, trees.changed(None, gone), trees.changed(None, come), "--find-renames")
    return [row for row in found if row.status == "renamed"]
