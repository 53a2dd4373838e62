"""What the cleanup knows of a pull request: first from a listing, then in full."""

from datetime import datetime
from enum import Enum, auto
from typing import Self

from msgspec import Struct
from msgspec.structs import astuple

from closeout.domain.forge.marker import Marker, read_marker
from closeout.domain.forge.repository import ChangeRequestState

OWN_WORKFLOW = "cleanup-stale"
"""The workflow in the markers of the cleanup's own comments."""


class Account(Struct, frozen=True):
    name: str
    is_bot: bool = False
    """Whether the provider says that this is a bot. `bot-identities` can name more."""
    is_ours: bool = False
    """Whether this is the account that the token belongs to."""


NOBODY = Account("unknown")
"""Stands in where the provider names nobody. It counts as a person, which is the safer guess."""


class EventKind(Enum):
    PUSH = auto()
    REOPEN = auto()
    LABEL = auto()
    OTHER = auto()


class Event(Struct, frozen=True):
    at: datetime
    by: Account
    kind: EventKind = EventKind.OTHER
    label: str = ""
    marker: Marker | None = None
    """The marker of a comment that closeout wrote."""
    head: str = ""
    """The commit that a push brought, where the provider records it."""


def comment_event(at: datetime, edited: datetime | None, by: Account, text: str) -> Event:
    """The event for a comment. Anyone can type a marker, so only ours or a bot's counts."""
    marker = read_marker(text) if by.is_ours or by.is_bot else None
    # An edit is activity, but must not move a warning past the reply that answered it.
    return Event(at if marker else edited or at, by, marker=marker)


class Commit(Struct, frozen=True):
    at: datetime
    names: tuple[str, ...]
    """Its author's address, then whatever else names them: a login, a name."""
    sha: str = ""
    committer: tuple[str, ...] = ()
    """The same for its committer."""


class ListedPull(Struct, frozen=True):
    """A pull request as a provider's listing gives it, without its commits and events."""

    id: str
    url: str
    state: ChangeRequestState
    author: Account
    created_at: datetime
    branch: str
    base: str
    head: str
    from_fork: bool = False
    body: str = ""
    labels: tuple[str, ...] = ()
    last_comment: Event | None = None
    """Its newest comment, if the listing has it. That spares reading an active one in full."""
    title: str = ""
    is_branch: bool = False
    """Whether this is only a branch, whose name stands in for the id."""

    @classmethod
    def of_branch(cls, name: str, head: str, base: str, author: str, at: datetime) -> Self:
        state = ChangeRequestState.OPEN
        return cls(name, "", state, Account(author), at, name, base, head, is_branch=True)

    @property
    def is_open(self) -> bool:
        return self.state.is_open

    @property
    def marker(self) -> Marker | None:
        return read_marker(self.body)

    @property
    def age_order(self) -> tuple[datetime, int, str]:
        return self.created_at, len(self.id), self.id

    def has_label(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.labels)


class Candidate(Struct, frozen=True):
    """A pull request that has been read in full, so that the cleanup can decide on it."""

    listed: ListedPull
    commits: tuple[Commit, ...] = ()
    """Its commits, oldest first."""
    events: tuple[Event, ...] = ()
    approved: bool = False
    merging: bool = False
    """It has auto-merge on, or is in a merge queue."""
    locked: bool = False
    awaits_review: bool = False
    assignees: tuple[str, ...] = ()
    milestone: str | None = None
    base_merges: frozenset[str] = frozenset()
    """Commits that git showed to merge the base in and change nothing else."""
    as_marked: bool = False
    """Its head has moved since its last mark, and git showed that its change is the same."""

    @property
    def own_commits(self) -> list[Commit]:
        return [commit for commit in self.commits if commit.sha not in self.base_merges]


class FreshRead(Struct, frozen=True):
    """A pull request and what depends on its branch, read just before a write."""

    candidate: Candidate
    base_tip: str | None
    stacked: tuple[str, ...]
    sharing: tuple[str, ...]
    """Other open pull requests from the same branch."""


class Successor(Struct, frozen=True):
    """A pull request that may replace another, with what the provider says of its health."""

    listed: ListedPull
    failing: bool = False
    conflicts: bool = False
    """Whether the provider says that it conflicts with its base. Git is asked as well."""
    changes_requested: bool = False
    base_sha: str | None = None
    """For a merged pull request, a commit of the base from before the merge."""


class Writes(Struct, frozen=True):
    """The changes to make to one pull request, in the order in which they are sent.

    The label goes before its comment, so a warning with no label means that someone removed it.
    """

    label: str | None = None
    unlabel: str | None = None
    comment: str | None = None
    close: bool = False

    def __bool__(self) -> bool:
        return any(astuple(self))


class WriteReply(Struct, frozen=True):
    """A pull request's state and labels, as the provider's reply to the writes showed them."""

    state: ChangeRequestState
    labels: tuple[str, ...]
