"""What publishing may ask of a provider, beyond opening a pull request.

Every write may be repeated. A method raises UnsupportedError where the provider has no such thing.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol, runtime_checkable

from closeout.domain.forge.marker import Marker
from closeout.domain.forge.publishing import (
    Attached,
    CommitDraft,
    MadeCommit,
    MergeMethod,
    PullDetails,
)
from closeout.domain.forge.repository import ChangeRequest, ChangeRequestSummary, Proposal
from closeout.domain.gate.checks import Check


class Signer(Protocol):
    """Has the provider make commits, which it signs."""

    def make_commit(self, draft: CommitDraft) -> MadeCommit:
        """Makes a commit that is on no branch yet."""
        ...

    def commit(self, sha: str) -> MadeCommit: ...

    def move_branch(self, branch: str, old: str | None, new: str) -> None:
        """Moves a branch only if it is still at `old`. None stands for a branch that is absent."""
        ...


@runtime_checkable
class BuildQueue(Protocol):
    """A publisher whose provider has builds that wait until somebody queues them."""

    def queue_builds(self, request_id: str, builds: Sequence[Check]) -> None:
        """Queues each build once, and returns when the provider shows that all are on their way."""
        ...


class Publisher(Protocol):
    def marked(self, marker: Marker, base: str) -> list[ChangeRequestSummary]:
        """The open and the lately closed pull requests into a base that carry a trusted marker.

        Merged ones and those from forks are left out. Bodies may be cut after the marker.
        """
        ...

    def details(self, request_id: str) -> PullDetails: ...

    def edit(self, request_id: str, proposal: Proposal) -> None:
        """Sets the title and the description."""
        ...

    def mark_draft(self, request_id: str) -> None: ...

    def attached(self, request_id: str) -> Attached: ...

    def add_label(self, request_id: str, name: str) -> None: ...

    def add_reviewer(self, request_id: str, name: str) -> None: ...

    def add_assignee(self, request_id: str, name: str) -> None: ...

    def set_auto_merge(self, pull: ChangeRequest, method: MergeMethod | None) -> None:
        """Turns auto-merge on for the pull request at this head, or off for None."""
        ...

    def signer(self) -> Signer: ...

    def set_fields(self, item_id: str, fields: Mapping[str, str]) -> None:
        """Sets fields of a tracking item."""
        ...
