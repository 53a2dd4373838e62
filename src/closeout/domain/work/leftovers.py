"""Tells a new path that a tool left behind from one that is work."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import Protocol

from msgspec import Struct

from closeout.domain.work.leftover_table import RESTORED_CONFIG, TABLE, Entry, Kind

__all__ = ["Kind", "Leftover", "Leftovers", "Tree", "is_agent_config"]


class Leftover(Struct, frozen=True):
    """A file or folder that is not work, and why."""

    path: str
    """A folder's path ends in `/`."""
    reason: str
    kind: Kind


class Tree(Protocol):
    """What has to be looked up to tell a leftover."""

    def is_tracked(self, folder: str) -> bool:
        """Whether the commit already holds a file beneath it. It has no trailing slash."""

    def size(self, path: str) -> int | None:
        """The size of a file on disk, or None if there is none."""


class _Patterns:
    """The table's patterns for files, or those for folders."""

    def __init__(self, *, folders: bool) -> None:
        self._rows = [
            (*pattern.removesuffix("/").rpartition("/"), entry)
            for entry in TABLE
            for pattern in entry.patterns.split()
            if pattern.endswith("/") == folders
        ]
        self._of_any_name = [entry for _, _, name, entry in self._rows if name == "*"]
        names = {name for _, _, name, _ in self._rows if name != "*"}
        globs = [name for name in names if re.search(r"[*?[]", name)]
        self._exact = names.difference(globs)
        self._globs = re.compile("|".join(map(fnmatch.translate, globs)))

    def matching(self, parent: str, name: str) -> Iterator[Entry]:
        if name not in self._exact and not self._globs.match(name):
            yield from self._of_any_name
            return
        for above, slash, pattern, entry in self._rows:
            # Only at the root does a slash follow a slash, so that is where `/name` matches.
            is_in_place = f"//{parent}".endswith(f"/{above}{slash}")
            if is_in_place and fnmatch.fnmatchcase(name, pattern):
                yield entry


@cache
def _patterns(*, folders: bool) -> _Patterns:
    return _Patterns(folders=folders)


class Leftovers:
    """Tells which new paths the table of leftovers matches."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._folders: dict[str, Leftover | None] = {"": None}

    def of(self, path: str) -> Leftover | None:
        """The leftover that a new path is, or lies in. A folder's path ends in `/`."""
        parent = path[: path.rfind("/") + 1]
        found = self._of_folder(parent)
        if found or parent == path:
            return found
        return self._first(parent, path[len(parent) :], path)

    def _of_folder(self, folder: str) -> Leftover | None:
        if folder not in self._folders:
            above, found = "", None
            for name in folder.split("/")[:-1]:
                path = f"{above}{name}/"
                if path not in self._folders:
                    is_open = not found and not self._tree.is_tracked(path[:-1])
                    self._folders[path] = self._first(above, name, path) if is_open else found
                above, found = path, self._folders[path]
        return self._folders[folder]

    def _first(self, parent: str, name: str, path: str) -> Leftover | None:
        for entry in _patterns(folders=path.endswith("/")).matching(parent, name):
            if self._holds(entry, parent, path):
                return Leftover(path, entry.reason, entry.kind)
        return None

    def _holds(self, entry: Entry, parent: str, path: str) -> bool:
        return (
            (not entry.telltales or self._has_any(path, entry.telltales))
            and not self._has_any(path, entry.unless)
            and (not entry.only_empty or self._tree.size(path) == 0)
            and set(parent.lower().split("/")).isdisjoint(entry.not_under.split())
        )

    def _has_any(self, folder: str, files: str) -> bool:
        paths = (posixpath.normpath(folder + file) for file in files.split())
        return any(self._tree.size(path) is not None for path in paths)


def is_agent_config(path: str) -> bool:
    """Whether claude-code-action puts this path back to the base's version."""
    return path.partition("/")[0] in RESTORED_CONFIG
