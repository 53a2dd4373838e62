"""What counts as a run's work."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property

from msgspec import Struct, field

from closeout.domain.work.edits import ABSENT, SUBMODULE, Version, mode_of
from closeout.domain.work.record import Outset, SetUp

Matcher = Callable[[str], bool]


def nothing(_: str) -> bool:
    return False


class WorkScope(Struct, frozen=True, dict=True):
    """The user's and the record's say in which paths, and which versions of them, are work."""

    given: Collection[str] = ()
    """Files that were handed to closeout, or that it writes."""
    is_ignored: Matcher = nothing
    """The policy's `ignore-paths`."""
    allows_secrets: Matcher = nothing
    add_paths: Matcher | None = None
    set_up: SetUp | None = None
    """None where no `begin` has recorded it."""
    untracked: Mapping[str, Version] = field(default_factory=dict)
    """Files that closeout kept out of a commit, and that would otherwise look like new work."""
    worktrees: Collection[str] = ()
    """The folders inside this worktree that are other worktrees of the same repository."""
    outset: Outset = Outset()
    bases: Callable[[], tuple[str, ...]] = tuple
    """Gives the base's commit, and those that it stood at just before."""

    def covers(self, path: str) -> bool:
        return path not in self.given and not self.is_ignored(path)

    def is_asked_for(self, path: str) -> bool:
        return self.add_paths is not None and self.add_paths(path)

    def counts(self, path: str, old: Version, new: Version) -> bool:
        """Whether a committed change of a path is the run's."""
        return self.covers(path) and not self.is_swept_in(path, old, new)

    def is_swept_in(self, path: str, old: Version, new: Version) -> bool:
        """Whether a commit holds set-up's change or a link to a worktree, as after `git add -A`."""
        if old == ABSENT and path in self.worktrees and mode_of(new) == SUBMODULE:
            return True
        if self.set_up is None:
            return False
        if new in self.set_up.files.get(path, ()):
            return True
        added = old == ABSENT and not self.is_asked_for(path)
        return added and _is_within(path, self._dependencies)

    def was_there_unread(self, path: str) -> bool:
        return _is_within(path, self._unread)

    @cached_property
    def _dependencies(self) -> frozenset[str]:
        return frozenset(self.set_up.dependencies if self.set_up else ())

    @cached_property
    def _unread(self) -> frozenset[str]:
        return self._dependencies.union(self.set_up.ignored if self.set_up else ())


def folders_of(path: str) -> list[str]:
    """Each folder that a path lies in, outermost first, with a slash at its end."""
    folders, end = [], path.find("/")
    while end >= 0:
        folders.append(path[: end + 1])
        end = path.find("/", end + 1)
    return folders


def _is_within(path: str, places: frozenset[str]) -> bool:
    return bool(places) and (path in places or not places.isdisjoint(folders_of(path)))
