"""What operations may ask of a provider.

Any method raises BlockedError when a token, a permission or the API is missing, and RefusedError
when the provider declines a sound request. None means "asked, and there is none".
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime
from typing import Protocol

from msgspec import Struct

from closeout.domain.cleanup.facts import (
    Candidate,
    FreshRead,
    ListedPull,
    Successor,
    WriteReply,
    Writes,
)
from closeout.domain.cleanup.signs import Sign, Signs
from closeout.domain.clock import Clock
from closeout.domain.forge.marker import Marker
from closeout.domain.forge.pipeline import OwnJob, WakeUp
from closeout.domain.forge.repository import (
    Capability,
    ChangeRequestFacts,
    ChangeRequestSummary,
    ItemDraft,
    LabelHistory,
    PastPull,
    Proposal,
    TrackingItem,
)
from closeout.domain.gate.checks import Check, CommitChecks
from closeout.domain.gate.diff import Patch
from closeout.domain.gate.remarks import Remarks
from closeout.domain.gate.status import GateStatus, Standing
from closeout.domain.result.errors import BlockedError
from closeout.providers.fitting import TextLimits
from closeout.providers.publishing import Publisher


class Probe(Struct, frozen=True):
    """The capabilities, default branch and problems that were found by asking the provider."""

    capabilities: Mapping[str, Capability]
    default_branch: str | None
    problems: tuple[str, ...] = ()


class Overview(Struct, frozen=True):
    default_branch: str | None = None
    policy_file: bytes | None = None


class CleanupSource(Protocol):
    """The reads that the cleanup needs in order to decide."""

    def open_pulls(self) -> Iterator[ListedPull]: ...

    def merged_pulls(self, opened_since: datetime) -> Iterator[ListedPull]: ...

    def details(self, pulls: Sequence[ListedPull]) -> Iterator[Candidate]:
        """Reads each pull request in full, and leaves out any that cannot be."""
        ...

    def successor(self, request_id: str) -> Successor | None: ...

    def successors(self, request_ids: Sequence[str]) -> Mapping[str, Successor | None]:
        """As many of these as can be read together for less than each would cost alone."""
        ...

    def signs(self, pulls: Sequence[ListedPull], wanted: Set[Sign]) -> Mapping[str, Signs]:
        """The signs of each pull request by its id, without any that cannot be read."""
        ...


class CleanupProvider(CleanupSource, Protocol):
    paces_writes: bool

    def overview(self, policy_path: str) -> Overview: ...

    def repositories(self, owner: str) -> list[str]:
        """The URLs of an organization's or a project's repositories."""
        ...

    def fresh(self, request_id: str, branch: str) -> FreshRead | None: ...

    def write(self, pull: ListedPull, writes: Writes) -> WriteReply | None:
        """Sends the writes once. Returns the reply, or None if the outcome is unknown."""
        ...

    def branch_tip(self, branch: str) -> str | None: ...

    def users_of(self, branch: str) -> Sequence[str]:
        """The ids of some of the open pull requests from or into a branch, if there are any."""
        ...

    def delete_branch(self, branch: str, head: str) -> None:
        """Deletes a branch if it is still at `head`. The caller has to read the outcome back."""
        ...


class Archive(Protocol):
    """The pull requests of every state, for the report."""

    def pulls(self, base: str | None, since: datetime | None, most: int) -> Iterator[PastPull]:
        """The newest of those that were opened since then, each with its whole description."""
        ...


class StatusBoard(Protocol):
    """Where the gate's status is kept: on a commit, or on one push of a pull request.

    `head_of` and `post` are tried even after other requests have used up their retries.
    """

    def of_pull(self, request_id: str, policy_path: str) -> Standing | None:
        """The status of a pull request's head. Its `facts` hold no other pull request."""
        ...

    def on_commit(self, woken: WakeUp, policy_path: str) -> Standing:
        """The status of the commit whose checks changed."""
        ...

    def head_of(self, request_id: str) -> str | None:
        """A pull request's head, by the least that can be read."""
        ...

    def post(self, request_id: str | None, commit: str | None, status: GateStatus) -> str:
        """Posts the status, and returns its id."""
        ...

    def history(self, request_id: str | None, commit: str) -> list[str]:
        """The ids of the gate's statuses, oldest first."""
        ...


class Provider(Protocol):
    proposal_limits: TextLimits
    item_limits: TextLimits
    """What the text of a `Proposal` and of an `ItemDraft` has to fit, marker included."""

    def cleanup(self) -> CleanupProvider: ...

    def archive(self) -> Archive: ...

    def statuses(self) -> StatusBoard: ...

    def publishing(self) -> Publisher: ...

    def probe(self) -> Probe: ...

    def find_change_requests(self, source_branch: str) -> list[ChangeRequestSummary]:
        """Every pull request from a branch of this name, oldest first. Bodies may be cut."""
        ...

    def change_request(self, request_id: str) -> ChangeRequestSummary | None: ...

    def change_request_facts(self, request_id: str, policy_path: str) -> ChangeRequestFacts | None:
        """The pull request in full, with the base branch's copy of the policy file."""
        ...

    def patches(self, request_id: str) -> list[Patch] | None:
        """The patches of a pull request's first files, or None if the provider shows none."""
        ...

    def file_at(self, commit: str, path: str) -> bytes | None: ...

    def file_in(self, repository: str | None, ref: str | None, path: str) -> bytes | None:
        """A file at a branch, tag or commit of a repository that is named as in `extends`.

        None stands for this repository, and for its default branch.
        """
        ...

    def checks(self, request_id: str, commit: str) -> CommitChecks:
        """Every check and status, earlier runs included."""
        ...

    def identify(self, job: OwnJob) -> OwnJob:
        """The job with its `check_id` filled in, where the provider can tell."""
        ...

    def remarks(self, request_id: str, failed: Sequence[Check]) -> Remarks:
        """What these failed checks and the reviewers said. No request is repeated."""
        ...

    def label_history(self, request_id: str, label: str) -> LabelHistory | None: ...

    def open_change_request(self, proposal: Proposal) -> str:
        """Open a pull request, or find the one that an earlier try opened. Returns its id."""
        ...

    def mark_ready(self, request_id: str) -> None: ...

    def ensure_comment(
        self, request_id: str, marker: Marker, text: str, *, create: bool = True
    ) -> None:
        """Leave exactly one comment of ours with this marker. Without `create`, at most one."""
        ...

    def tracking_item(self, item_id: str) -> TrackingItem | None: ...

    def ensure_tracking_item(self, draft: ItemDraft) -> tuple[TrackingItem, bool]:
        """The open item with this marker (and title, if it has no key), and whether it is new."""
        ...

    def closers_of(self, item_id: str) -> list[ChangeRequestSummary] | None:
        """The merged pull requests that closed a tracking item."""
        ...

    def closing_reference(self, item_id: str) -> str:
        """The words, if any, by which a new description names the item that it closes."""
        ...

    def complete(self, request_id: str, proposal: Proposal) -> None:
        """Adds what opening a pull request could not, such as a link, unless it is there."""
        ...


class Access(Protocol):
    """How a provider is reached. Only `connect` imports an SDK, and nothing makes a request."""

    def obstacle(self) -> BlockedError | None:
        """Why the API cannot be used, as far as that shows without asking it."""
        ...

    def address(self) -> str:
        """The repository's web page."""
        ...

    def git_headers(self) -> dict[str, str]:
        """The Authorization header that git may send, by server."""
        ...

    def push_advice(self, refusal: str, *, denied: bool) -> str | None:
        """The permission that a refused push lacked, if that is why it was refused."""
        ...

    def connect(self, clock: Clock) -> Provider: ...
