"""Compares, builds and merges trees without a working tree."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from msgspec import Struct

from closeout.domain.work.edits import ABSENT, Version
from closeout.git.checkout import Checkout
from closeout.git.runner import Git, Output, acting_as, encode, failure

_NOBODY = acting_as("closeout", "closeout")


class Difference(NamedTuple):
    """One path with its version in each of two trees."""

    path: str
    old: Version
    new: Version


class Merge(Struct, frozen=True):
    """The tree that a trial merge gives, and its conflicts."""

    tree: str
    clean: bool
    conflicts: tuple[str, ...] = ()


def version(mode: str, blob: str) -> Version:
    return f"{mode} {blob}" if blob.strip("0") else ABSENT


class Trees:
    """Compares, merges and makes trees, without touching the index or the working tree."""

    def __init__(self, git: Git, folder: Path, env: Mapping[str, str] | None = None) -> None:
        """Writes objects into the repository, and temporary files into `folder`."""
        self._git, self.folder, self._env = git, folder, dict(env or {})

    @classmethod
    def in_scratch(cls, checkout: Checkout, folder: Path) -> Self:
        """Trees that are made in `folder`, so that the repository may be full or read-only."""
        info = folder / "objects" / "info"
        info.mkdir(parents=True, exist_ok=True)
        (info / "alternates").write_bytes(encode(f"{checkout.git_dir / 'objects'}\n"))
        return cls(checkout.git, folder, {"GIT_OBJECT_DIRECTORY": str(info.parent)})

    @property
    def git(self) -> Git:
        """A git that sees these objects."""
        return self._git.using(self._env)

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Output:
        return self._git.run(*args, stdin=stdin, env={**self._env, **(env or {})})

    @cached_property
    def empty(self) -> str:
        return self.run("mktree").text

    def differences(self, old: str | None, new: str) -> list[Difference]:
        diff = self.run("diff-tree", "-r", "-z", "--no-renames", old or self.empty, new)
        fields = diff.text.split("\0")
        metas = (field[1:].split() for field in fields[::2])
        return [
            Difference(path, version(meta[0], meta[2]), version(meta[1], meta[3]))
            for meta, path in zip(metas, fields[1::2], strict=False)
        ]

    def versions(self, tree: str, paths: Sequence[str]) -> dict[str, Version]:
        tops = dict.fromkeys(path.partition("/")[0] for path in paths)
        listing = self.run("ls-tree", "-r", "-z", tree, "--", *tops).text if paths else ""
        rows = re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)", listing)
        found = {path: version(mode, blob) for mode, blob, path in rows}
        return {path: found.get(path, ABSENT) for path in paths}

    def folders(self, tree: str | None) -> frozenset[str]:
        listing = self.run("ls-tree", "-r", "-d", "-z", "--name-only", tree).text if tree else ""
        return frozenset(listing.split("\0"))

    def new_index(self) -> dict[str, str]:
        """The variables that give git an empty index of its own."""
        (self.folder / "index").unlink(missing_ok=True)
        return {"GIT_INDEX_FILE": str(self.folder / "index")}

    def set_entries(self, versions: Mapping[str, Version], index: Mapping[str, str]) -> None:
        if not versions:
            return
        gone = f"0 {'0' * len(self.empty)}" if ABSENT in versions.values() else ""
        # Removals come first, since a file may take the place of a folder.
        rows = sorted(f"{found or gone}\t{path}\0" for path, found in versions.items())
        self.run("update-index", "-z", "--index-info", stdin=encode("".join(rows)), env=index)

    def changed(self, tree: str | None, versions: Mapping[str, Version]) -> str:
        """A tree like `tree`, but with these versions."""
        index = self.new_index()
        self.run("read-tree", tree or "--empty", env=index)
        self.set_entries(versions, index)
        return self.run("write-tree", "--missing-ok", env=index).text

    def store(self, content: bytes) -> str:
        return self.run("hash-object", "-w", "--no-filters", "--stdin", stdin=content).text

    def store_file(self, file: Path) -> str:
        return self.run("hash-object", "-w", "--no-filters", "--", str(file)).text

    def commit(self, tree: str, parents: Iterable[str | None] = ()) -> str:
        """A commit that only serves a merge or a comparison."""
        flags = [part for parent in parents if parent for part in ("-p", parent)]
        return self.run("commit-tree", "-m", "-", *flags, f"{tree}^{{tree}}", env=_NOBODY).text

    def merge(self, one: str, other: str) -> Merge:
        output = self._git.attempt(
            *("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"),
            *("--allow-unrelated-histories", one, other),
            env=self._env,
        )
        if output.code > 1 or not output.raw:
            raise failure("merge-tree", output)
        tree, *conflicts = filter(None, output.text.split("\0"))
        return Merge(tree, output.code == 0, tuple(conflicts))

    def replay(self, before: str, after: str, onto: str) -> Merge:
        """The change from one tree to another, made on a third."""
        root = self.commit(before)
        return self.merge(self.commit(onto, [root]), self.commit(after, [root]))

    def combine(self, commits: Iterable[str | None]) -> str:
        """A commit that merges them all, conflict markers and all."""
        combined, *rest = list(dict.fromkeys(filter(None, commits))) or [self.empty]
        for commit in rest:
            combined = self.commit(self.merge(combined, commit).tree, [combined, commit])
        return combined
