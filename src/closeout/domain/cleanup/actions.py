"""What the cleanup may do to a pull request, or to a branch that has none."""

from enum import Enum

from msgspec import Struct

from closeout.domain.cleanup.activity import STALE
from closeout.domain.cleanup.facts import ListedPull


class ActionKind(Enum):
    """A kind of action. Its value is its name in a plan, and its name once it has been done."""

    UNMARK = ("WouldUnmarkStale", "UnmarkedStale")
    CLOSE_HOLLOW = ("WouldCloseAsHollow", "ClosedAsHollow")
    CLOSE_SUPERSEDED = ("WouldCloseAsSuperseded", "ClosedAsSuperseded")
    CLOSE_STALE = ("WouldCloseAsStale", "ClosedAsStale")
    MARK = ("WouldMarkStale", "MarkedStale")
    DELETE_BRANCH = ("WouldDeleteBranch", "DeletedBranch")

    @property
    def planned(self) -> str:
        return self.value[0]

    @property
    def done(self) -> str:
        return self.value[1]

    @property
    def closes(self) -> bool:
        return self not in (ActionKind.MARK, ActionKind.UNMARK, ActionKind.DELETE_BRANCH)


class Action(Struct, frozen=True):
    """Something to do to a pull request, with the reason and the evidence for it."""

    pull: ListedPull
    act: ActionKind
    reason: str
    evidence: tuple[str, ...]
    successor: ListedPull | None = None
    base_tip: str | None = None
    """The base's commit, when the proof is about the base as it was at that commit."""
    mark_kind: str = STALE
    """The kind of comment to write, for a mark or for one that the cleanup itself takes back."""
    deletes_branch: bool = False


class Kept(Struct, frozen=True):
    """The decision to leave a pull request alone, with the reason."""

    pull: ListedPull
    reason: str


Decision = Action | Kept
