"""What publishing asks of a provider, and what it learns from one."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from closeout.domain.forge.marker import Marker, read_marker
from closeout.domain.forge.repository import ChangeRequestSummary
from closeout.domain.result.errors import RefusedError
from closeout.domain.work.edits import Version

MergeMethod = Literal["merge", "squash", "rebase"]

MOST_CLOSED = 300
"""How many of a base's latest closed pull requests are searched for a declined change."""


class UnsupportedError(RefusedError):
    """The provider has no such thing, so no later run can do it either."""


class DeclinedError(RefusedError):
    """A person has closed a pull request with this very change."""


class PublishOptions(Struct, frozen=True):
    """The flags that say how work is published."""

    update: bool = False
    label: tuple[str, ...] = ()
    reviewer: tuple[str, ...] = ()
    assignee: tuple[str, ...] = ()
    auto_merge: MergeMethod | None = None
    template: bool = False
    sign: bool = False

    @property
    def given(self) -> list[str]:
        """The flags that were passed, as a message shows them."""
        return [f"--{name.replace('_', '-')}" for name, value in asdict(self).items() if value]


class PullDetails(Struct, frozen=True):
    """A pull request with its whole description, and with who opened and who closed it."""

    summary: ChangeRequestSummary
    is_trusted: bool
    """Whether the token's own account or a bot opened it. Anyone else could forge a marker."""
    closed_by_bot: bool = False
    auto_merge: MergeMethod | None = None

    @property
    def marker(self) -> Marker | None:
        return read_marker(self.summary.body) if self.is_trusted else None


class Attached(Struct, frozen=True):
    """What a pull request has already. A person who has reviewed it counts as a reviewer."""

    labels: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()


class TreeEdit(NamedTuple):
    """A path's new version. `content` is None for a deletion and for a submodule."""

    path: str
    version: Version
    content: bytes | None


class CommitDraft(Struct, frozen=True):
    """A commit for the provider to make, as edits to the tree of its first parent."""

    message: str
    parents: tuple[str, ...]
    base_tree: str | None
    edits: Iterable[TreeEdit]


class MadeCommit(Struct, frozen=True):
    """A commit as the provider describes it."""

    sha: str
    tree: str
    author: str
    committer: str
    is_verified: bool
    reason: str
    """The provider's word for the state of the signature, such as `unsigned`."""


def has_name(names: Iterable[str], name: str) -> bool:
    return name.casefold() in map(str.casefold, names)
