"""An uncommitted edit, and which of its versions a commit should hold."""

from typing import NamedTuple

from msgspec import Struct

from closeout.domain.text.words import count, listing

Version = str
"""A file as git holds it: its mode, a space and its hash."""
ABSENT: Version = ""

PLAIN, EXECUTABLE, SUBMODULE = "100644", "100755", "160000"


def mode_of(version: Version) -> str:
    return version[:6]


def blob_of(version: Version) -> str:
    return version[7:]


def is_file(version: Version) -> bool:
    return mode_of(version) in (PLAIN, EXECUTABLE)


class Edit(NamedTuple):
    """A path at which the index or the disk differs from HEAD."""

    path: str
    """A folder, which may be a repository of its own, ends in a slash."""
    head: Version = ABSENT
    in_index: Version = ABSENT
    on_disk: bool = True
    """False for a file that is gone, or that git neither tracks nor would add."""
    unstaged: bool = True
    """The disk differs from the index."""
    unmerged: bool = False

    @property
    def is_new(self) -> bool:
        return self.head == ABSENT

    @property
    def is_staged(self) -> bool:
        return self.in_index != self.head

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


def intended(edit: Edit, disk: Version) -> Version:
    """The version to commit: the disk's, but with a removal or a mode that was staged."""
    if not edit.is_staged:
        return disk
    if edit.in_index == ABSENT:
        # After `git rm --cached` the file is still there. One that was written anew is kept.
        return ABSENT if disk == edit.head else disk
    usual = mode_of(edit.head) or PLAIN
    if is_file(edit.in_index) and is_file(disk) and mode_of(disk) == usual:
        return f"{mode_of(edit.in_index)} {blob_of(disk)}"
    return disk


def is_only_in_index(edit: Edit, disk: Version) -> bool:
    """Whether content was staged and then taken back on disk, so that a commit would drop it."""
    return blob_of(edit.in_index) not in (blob_of(edit.head), "") and disk == edit.head


def changes_only_mode(edit: Edit, disk: Version) -> bool:
    same_content = blob_of(edit.head) == blob_of(disk)
    return not edit.is_staged and is_file(edit.head) and is_file(disk) and same_content


class Stray(Struct, frozen=True):
    """Work that the run made, and that lies somewhere a push of its branch would not take it."""

    place: str
    """Such as "the branch fix"."""
    paths: tuple[str, ...]
    fix: str
    trees: tuple[str, str]
    """The work is the change from the first to the second."""

    @property
    def detail(self) -> str:
        files = f"{count(len(self.paths), 'file')} ({listing(self.paths, 3)})"
        return f"Changes to {files} are left in {self.place}."
