"""Lists what a copy of the checkout has to hold, from what lies on disk."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct, field

from closeout.domain.limits import MIB
from closeout.domain.proof.untracked import Treatment, is_cache, is_omitted_file, treatment_of

MOST_FILES_COPIED, MOST_BYTES_COPIED = 5000, 256 * MIB
"""Of one folder that git does not track. A larger one is linked."""


class Item(NamedTuple):
    """One entry of the copy."""

    kind: Literal["file", "link", "folder"]
    source: str = ""
    """The file to copy, or what the link points to."""


class Inventory(Struct):
    """Walks the checkout. Files come from the disk, so they are as its filters wrote them."""

    checkout: Path
    copy: Path
    tracked: Collection[str]
    """The folders of either version."""
    near_change: Collection[str]
    """The folders that changed code lies beneath, as `add_folder` names them."""
    scratch: Path
    items: dict[str, Item] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)
    """The folders that were left out because they may be built from the changed source."""

    def add_folder(self, folder: str = "") -> None:
        """`folder` is empty for the root, and otherwise ends in a slash."""
        entries = self._entries(folder)
        if folder and not entries:
            self.items[folder[:-1]] = Item("folder")
        names = {entry.name for entry in entries}
        for entry in entries:
            path = folder + entry.name
            if entry.name == ".git" or entry.path == str(self.scratch):
                continue
            if not entry.is_dir(follow_symlinks=False):
                self._add_file(path, entry)
            elif path in self.tracked:
                self.add_folder(f"{path}/")
            else:
                self._add_untracked(folder, entry, names)

    def item_for(self, path: str, file: Path) -> Item:
        """The entry for a file or a link that is to stand at `path`."""
        if not file.is_symlink():
            return Item("file", str(file))
        written = str(file.readlink())
        target = Path(os.path.normpath((self.checkout / path).parent / written))
        if Path(written).is_absolute():  # It may reach the checkout by way of another link.
            target = Path(os.path.realpath(target.parent), target.name)
        if not target.is_relative_to(self.checkout):
            return Item("link", str(target))
        inside = self.copy / target.relative_to(self.checkout)
        return Item("link", str(inside) if Path(written).is_absolute() else written)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(f"{self.checkout}/{folder}"))
        except PermissionError:  # The tests could not read it in the checkout either.
            return []

    def _add_file(self, path: str, entry: os.DirEntry[str]) -> None:
        if entry.is_symlink():
            self.items[path] = self.item_for(path, Path(entry.path))
        elif entry.is_file() and not is_omitted_file(entry.name):
            self.items[path] = Item("file", entry.path)

    def _add_untracked(self, parent: str, entry: os.DirEntry[str], beside: set[str]) -> None:
        path = parent + entry.name
        inside = {each.name for each in self._entries(path)}
        how = treatment_of(entry.name, inside, beside, is_near_change=parent in self.near_change)
        if how is Treatment.LINK or (how is Treatment.COPY and _is_large(entry.path)):
            self.items[path] = Item("link", entry.path)
        elif how is Treatment.COPY:
            self.add_folder(f"{path}/")
        elif how is Treatment.LINK_EACH:
            self._add_packages(f"{path}/")
        elif how is Treatment.OMIT_STALE:
            self.stale.append(f"{path}/")

    def _add_packages(self, folder: str) -> None:
        for entry in self._entries(folder):
            path = folder + entry.name
            if not entry.is_dir(follow_symlinks=False):
                self._add_file(path, entry)
            elif entry.name == ".bin" or entry.name.startswith("@"):
                self._add_packages(f"{path}/")
            elif not is_cache(entry.name):
                self.items[path] = Item("link", entry.path)


def _is_large(folder: str) -> bool:
    files = size = 0
    for parent, _, names in os.walk(folder):
        files += len(names)
        if files > MOST_FILES_COPIED:
            return True
        size += sum(Path(parent, name).lstat().st_size for name in names)
    return size > MOST_BYTES_COPIED
