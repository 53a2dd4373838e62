"""The private repository that proofs are worked out in, and git's batch commands over it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from closeout.git.blobs import read_all, sizes_of
from closeout.git.checkout import Checkout
from closeout.git.runner import Git, Output, encode

T = TypeVar("T")
Pair = tuple[str, str]

ABSENT = "000000"
FILE_MODES = frozenset({"100644", "100755"})
MARKER_SIZE = 101
"""The length of a conflict marker. It is long, so that a heading's underline is never one."""

_MERGE = (
    *("merge-tree", "--write-tree", "--allow-unrelated-histories"),
    *("-z", "--name-only", "--no-messages"),
)
_MOST_WORKERS = 4
_BATCHED_MERGES = (2, 39)
_BYTES_AT_ONCE = 16 * 1024 * 1024
_ARGUMENTS_AT_ONCE = 200  # Windows allows a command line 32,767 characters.
# info/attributes outranks all others, and a bare `merge` is git's own driver whatever is set.
_ATTRIBUTES = f"* merge conflict-marker-size={MARKER_SIZE} -text -filter -ident\n"
_SETTINGS = (
    ("merge.conflictStyle", "merge"),
    ("merge.directoryRenames", "conflict"),
    ("merge.renames", "true"),
    ("merge.renormalize", "false"),
    ("core.fsync", "none"),
    ("core.looseCompression", "1"),
    # A pack arrives whole or not at all, so a commit that is here has its history too.
    ("fetch.unpackLimit", "1"),
)


class NoProofError(Exception):
    """Git could not give the answer that a proof needs."""

    def __init__(self, command: str, output: Output) -> None:
        super().__init__(f"git {command} failed: {output.cause}.")
        self.timed_out = timed_out(output)


class DiffEntry(Struct, frozen=True):
    """One path's difference between two trees, as (old, new)."""

    modes: Pair
    blobs: Pair


Diff = dict[str, DiffEntry]


class Merge(Struct, frozen=True):
    """The result of one trial merge."""

    tree: str
    clean: bool
    conflicts: frozenset[str]


def timed_out(output: Output) -> bool:
    return output.errors.startswith("no answer within")


def is_hash(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text) is not None


def chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class Store:
    """The proofs' private repository, which answers many questions with one git process."""

    def __init__(
        self, scratch: Path, environ: Mapping[str, str], checkout: Checkout | None, *, offline: bool
    ) -> None:
        self._root = scratch.resolve() / "proofs.git"
        (self._root / "info").mkdir(parents=True)
        self._env = {"GIT_DIR": str(self._root)}
        self._trees: dict[str, str] = {}
        self.cuts: frozenset[str] = frozenset()
        """Where the history is cut short. Only a shallow checkout with no remote has any."""
        self.git = Git(self._root, environ)
        for key, value in _SETTINGS:
            self.git.configure(key, value)
        theirs = {key: value for _, key, value in checkout.git.settings} if checkout else {}
        hashing = theirs.get("extensions.objectformat", "sha1")
        self.git.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashing}")
        (self._root / "info" / "attributes").write_bytes(encode(_ATTRIBUTES))
        # A fetch would take an incomplete checkout's commits for whole, and leave the gaps.
        if checkout and (offline or _is_complete(checkout)):
            self._borrow(checkout)

    @property
    def bound_git(self) -> Git:
        """A git that works in this repository, and that can be handed to another process."""
        return self.git.using(self._env)

    def attempt(self, *args: str, lines: Iterable[str] = (), stdin: bytes = b"") -> Output:
        stdin += encode("".join(f"{line}\n" for line in lines))
        return self.git.attempt(*args, stdin=stdin, env=self._env)

    def run(self, *args: str, lines: Iterable[str] = (), stdin: bytes = b"") -> Output:
        output = self.attempt(*args, lines=lines, stdin=stdin)
        # Some walks report an unreadable object, and then exit with 0 and half an answer.
        if output.code or re.search(r"^error: ", output.errors, re.MULTILINE):
            raise NoProofError(args[0], output)
        return output

    def rows(self, *args: str, lines: Iterable[str] = ()) -> list[list[str]]:
        return [row.split() for row in self.run(*args, lines=lines).text.splitlines()]

    def present(self, commits: Iterable[str]) -> set[str]:
        names = set(filter(is_hash, commits))
        rows = self.rows("cat-file", "--batch-check", "--buffer", lines=names) if names else []
        return {row[0] for row in rows if row[1] == "commit"} & names

    def trees(self, commits: Iterable[str]) -> Mapping[str, str]:
        """A map from commit to tree that holds at least these commits."""
        if new := {sha for sha in commits if sha not in self._trees}:
            walk = ("rev-list", "--no-walk=unsorted", "--no-commit-header", "--format=%H %T")
            self._trees.update((sha, tree) for sha, tree in self.rows(*walk, "--stdin", lines=new))
        return self._trees

    def forks(self, pairs: Iterable[Pair]) -> dict[Pair, list[str]]:
        """Every merge base of each pair."""
        found: dict[Pair, list[str]] = {}
        for batch in chunks(list(dict.fromkeys(pairs)), _ARGUMENTS_AT_ONCE):
            # For each `a...b` this prints b, a, and then each merge base after a caret.
            text = self.run("rev-parse", *(f"{a}...{b}" for a, b in batch), "--").text
            groups = re.findall(r"\w+\n\w+\n((?:\^\w+\n)*)", text)
            for pair, group in zip(batch, groups, strict=True):
                found[pair] = group.replace("^", "").split()
        return found

    def diffs(self, trees: Iterable[Pair]) -> dict[Pair, Diff]:
        found: dict[Pair, Diff] = {pair: {} for pair in trees}
        if not (differing := [(old, new) for old, new in found if old != new]):
            return found
        options = ("-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
        text = self.run("diff-tree", "--stdin", *options, lines=map(" ".join, differing)).text
        diff: Diff = {}
        unanswered = set(differing)
        for m in re.finditer(r":(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0|(\w+) (\w+)", text):
            if m[6]:
                diff = found[m[6], m[7]]
                unanswered.discard((m[6], m[7]))
            else:
                diff[m[5]] = DiffEntry((m[1], m[2]), (m[3], m[4]))
        if unanswered:  # git passes over a tree that it lacks in silence.
            raise NoProofError("diff-tree", Output(128, b"", "a commit's tree is missing"))
        return found

    def merges(self, pairs: Iterable[Pair]) -> dict[Pair, Merge]:
        wanted = list(dict.fromkeys(pairs))
        if not wanted or self.git.version < _BATCHED_MERGES:
            return {pair: self._merge(pair) for pair in wanted}
        # Merging large files is what takes the time, and one git uses one core.
        workers = max(min(os.cpu_count() or 1, _MOST_WORKERS, len(wanted) // 4), 1)
        with ThreadPoolExecutor(workers) as pool:
            shares = pool.map(self._merge_batch, (wanted[n::workers] for n in range(workers)))
            return {pair: merge for share in shares for pair, merge in share.items()}

    def _merge_batch(self, wanted: Sequence[Pair]) -> dict[Pair, Merge]:
        text = self.run(*_MERGE, "--stdin", lines=map(" ".join, wanted)).text
        records = (record.split("\0") for record in text.split("\0\0")[:-1])
        return {
            pair: Merge(tree, status == "1", frozenset(paths))
            for pair, (status, tree, *paths) in zip(wanted, records, strict=True)
        }

    def contents(self, groups: Sequence[tuple[str, ...]]) -> Iterator[list[bytes]]:
        """Each group's blobs, read a few megabytes at a time."""
        if not groups:
            return
        names = {name for group in groups for name in group}
        sizes = sizes_of(self.run, names)
        if lost := names - sizes.keys():
            raise NoProofError("cat-file", Output(128, b"", f"{min(lost)} is missing"))
        batch: list[tuple[str, ...]] = []
        total = 0
        for number, group in enumerate(groups, 1):
            batch.append(group)
            total += sum(sizes[name] for name in group)
            if total > _BYTES_AT_ONCE or number == len(groups):
                read = read_all(self.run, {name for each in batch for name in each})
                yield from ([read[name] for name in each] for each in batch)
                batch, total = [], 0

    def graft(self, pairs: Iterable[Pair]) -> dict[Pair, str]:
        """Makes a commit for each (tree, parent), to choose a merge's base as git 2.38 cannot."""
        wanted = list(dict.fromkeys(pairs))
        if not wanted:
            return {}
        # Dated after any real commit, since git looks for a merge base newest first.
        who = "closeout <closeout> 4000000000 +0000"
        files = [self._root / f"graft-{number}" for number in range(len(wanted))]
        for file, (tree, parent) in zip(files, wanted, strict=True):
            text = f"tree {tree}\nparent {parent}\nauthor {who}\ncommitter {who}\n\n-\n"
            file.write_bytes(encode(text))
        command = ("hash-object", "-w", "-t", "commit", "--no-filters", "--stdin-paths")
        made = self.run(*command, lines=(file.name for file in files)).text.split()
        return dict(zip(wanted, made, strict=True))

    def _merge(self, pair: Pair) -> Merge:
        output = self.attempt(*_MERGE, *pair)
        if output.code > 1 or not output.raw or "error: " in output.errors:
            raise NoProofError("merge-tree", output)
        tree, *paths = output.text.rstrip("\0").split("\0")
        return Merge(tree, output.code == 0, frozenset(paths))

    def _borrow(self, checkout: Checkout) -> None:
        alternates = self._root / "objects" / "info" / "alternates"
        alternates.write_bytes(encode(f"{checkout.git_dir / 'objects'}\n"))
        self.cuts = checkout.cuts()
        if self.cuts:
            (self._root / "shallow").write_bytes(encode("".join(f"{c}\n" for c in self.cuts)))


def _is_complete(checkout: Checkout) -> bool:
    partial = re.compile(r"remote\..*\.promisor|extensions\.partialclone")
    if any(partial.fullmatch(key) for _, key, _ in checkout.git.settings):
        return False
    return not checkout.cuts()
