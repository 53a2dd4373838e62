"""Keeps a folder equal to a list of files, writing only what differs."""

import itertools
import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from closeout.domain.work.scope import folders_of
from closeout.operations.prove.inventory import Item

_SECOND = 10**9
_BYTES_AT_ONCE = 64 * 1024


class Mirror:
    """Its paths are strings, since a Path for each of many thousand files takes too long."""

    def __init__(self, folder: Path, trash: Path) -> None:
        self._folder, self._trash = folder, trash
        self._written: dict[str, tuple[Item, int]] = {}
        """Each entry, with the time at which its inode last changed."""
        self._moment = 0
        self._numbers = itertools.count()
        trash.mkdir()

    def show(self, items: Mapping[str, Item], fresh: Collection[str]) -> None:
        """Makes the folder hold these items and its `.git`, whatever a run has done to it.

        Each of `fresh` that has to be written is dated a second or more after its last version,
        so that a cache which goes by the time of a file cannot take one for the other.
        """
        self._moment = max(time.time_ns(), self._moment + _SECOND)
        parents = {path[: path.rfind("/") + 1] for path in items}
        parents |= {f"{path}/" for path, item in items.items() if item.kind == "folder"}
        folders = {folder for parent in parents for folder in folders_of(parent)}
        kept: set[str] = set()
        self._prune("", items, folders, kept)
        for folder in sorted(folders - kept):
            (self._folder / folder).mkdir()
        for path, item in items.items():
            # Where a link and a folder collide the folder wins, so nothing is written through one.
            if path not in kept and f"{path}/" not in folders:
                self._write(path, item, is_fresh=path in fresh or path in self._written)

    def shunned(self, paths: Collection[str]) -> bool:
        """Whether none of these files was read since it was written, where the disk can tell."""
        probe = self._trash / "probe"
        probe.write_bytes(b".")
        os.utime(probe, ns=(0, self._moment))
        probe.read_bytes()
        with suppress(OSError):
            times = [(self._folder / path).stat().st_atime_ns for path in paths]
            return bool(paths) and probe.stat().st_atime_ns > 0 and not any(times)
        return False

    def _prune(
        self, folder: str, items: Mapping[str, Item], folders: set[str], kept: set[str]
    ) -> None:
        for entry in list(os.scandir(f"{self._folder}/{folder}")):
            path = folder + entry.name
            if path == ".git":
                continue
            if f"{path}/" in folders:
                if entry.is_dir(follow_symlinks=False):
                    kept.add(f"{path}/")
                    self._prune(f"{path}/", items, folders, kept)
                    continue
            elif self._written.get(path) == (items.get(path), _changed_at(entry.path)):
                kept.add(path)
                continue
            Path(entry.path).rename(self._trash / str(next(self._numbers)))

    def _write(self, path: str, item: Item, *, is_fresh: bool) -> None:
        target = f"{self._folder}/{path}"
        if item.kind == "link":
            Path(target).symlink_to(item.source)
        else:
            try:
                _copy(item.source, target, self._moment if is_fresh else None)
            except (FileNotFoundError, PermissionError):
                if is_fresh:
                    raise
                return  # It has just gone, or the tests could not read it in the checkout either.
        self._written[path] = (item, _changed_at(target))


def _changed_at(file: str) -> int:
    return os.lstat(file).st_ctime_ns


def _copy(source: str, target: str, moment: int | None) -> None:
    """Copies a file with its mode, and marks it as never read. File objects are much slower."""
    old = os.open(source, os.O_RDONLY)
    try:
        found, new = os.fstat(old), os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            rest = b""
            while rest := rest or os.read(old, _BYTES_AT_ONCE):
                rest = rest[os.write(new, rest) :]
            os.fchmod(new, found.st_mode & 0o777)
            os.utime(new, ns=(0, moment or found.st_mtime_ns))
        finally:
            os.close(new)
    finally:
        os.close(old)
