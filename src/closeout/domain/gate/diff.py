"""A change as the rules read it: each file, with its content before and after."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.text.words import listing
from closeout.domain.work.change import only_blanks_differ

Status = Literal["added", "modified", "deleted", "renamed"]


class FileChange(Struct, frozen=True):
    path: str
    old_path: str
    """The same as `path`, unless the file was renamed."""
    status: Status
    old: bytes | None
    new: bytes | None
    """None where the file is absent, is a link or a submodule, or was not read."""
    is_read: bool = True
    """False if it was too large, or no rule `reads` its path. It must not be called clean."""

    @property
    def is_blank(self) -> bool:
        """Whether it changes only blank lines or trailing space, or is an empty file."""
        is_edit = self.status != "renamed" and self.old != self.new
        return self.is_read and is_edit and only_blanks_differ(self.old or b"", self.new or b"")


class Patch(Struct, frozen=True):
    """A file's changed lines and their context, as a provider shows them."""

    path: str
    old_path: str
    status: Status
    hunks: bytes
    """In the unified format. Empty if the provider shows none, as for a very large change."""

    @property
    def added_lines(self) -> list[bytes]:
        return self._lines(b"+")

    @property
    def may_be_blank(self) -> bool:
        old, new = (b"\n".join(self._lines(b" ", sign)) for sign in (b"-", b"+"))
        return only_blanks_differ(old, new)

    def _lines(self, *signs: bytes) -> list[bytes]:
        return [line[1:] for line in self.hunks.splitlines() if line.startswith(signs)]


class Diff(Struct, frozen=True):
    files: tuple[FileChange, ...] = ()
    uncounted: tuple[str, ...] = ()
    """Paths that changed too, but do not count as work."""
    nearby: Callable[[Sequence[str]], Mapping[str, bytes]] = lambda _: {}
    """Reads a few unchanged files that lie beside these paths or share their names.

    It is the one part that is read late, and only when a test has gone, to look for its duplicate.
    """

    @property
    def paths(self) -> tuple[str, ...]:
        """Every path that changed, with both names of a renamed file."""
        names = (name for file in self.files for name in (file.path, file.old_path))
        return (*dict.fromkeys(names), *self.uncounted)

    @property
    def is_blank(self) -> bool:
        return bool(self.files) and all(file.is_blank for file in self.files)


class UnreadDiffError(BlockedError):
    """git could not give the diff. `paths` are the files that the rules would have read."""

    def __init__(self, cause: CloseoutError, paths: Sequence[str]) -> None:
        what = f"The change to {listing(paths)}" if paths else "The change"
        super().__init__(f"{what} was not read. {cause.message}", cause.next_action)
        self.paths = paths
