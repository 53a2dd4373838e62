"""What a provider holds: repositories, pull requests and tracking items, in neutral terms."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct
from pydantic import Field

from closeout.domain.forge.marker import Marker
from closeout.domain.model import Model, Text, Word
from closeout.domain.result.errors import RefusedError


class Repository(Model):
    remote_url: str | None = None
    owner: str | None = None
    name: str | None = None
    default_base: str | None = None
    project: str | None = Field(default=None, exclude_if=lambda value: value is None)

    @property
    def slug(self) -> str:
        return "/".join(part for part in (self.owner, self.project, self.name) if part)


class Capability(Word):
    AUTOMATED = "Automated"
    MANUAL_REQUIRED = "ManualRequired"
    BLOCKED = "BlockedManualProvider"
    UNSUPPORTED = "Unsupported"


class Capabilities(Model):
    tracking_items: Capability
    change_requests: Capability
    stale_cleanup: Capability

    @classmethod
    def all(cls, capability: Capability) -> "Capabilities":
        return cls(**dict.fromkeys(cls.model_fields, capability))


class ChangeRequestState(Word):
    DRAFT = "Draft"
    OPEN = "Open"
    MERGED = "Merged"
    CLOSED = "Closed"

    @property
    def is_open(self) -> bool:
        return self in (ChangeRequestState.DRAFT, ChangeRequestState.OPEN)


class ChangeRequest(Model):
    """A pull request, as envelopes show it."""

    kind: Literal["PullRequest"] = "PullRequest"
    id: Text
    url: Text
    state: ChangeRequestState
    source_branch: str
    base_branch: str
    head_sha: str | None = None

    @property
    def is_open(self) -> bool:
        return self.state.is_open

    @property
    def is_delivered(self) -> bool:
        return self.state is not ChangeRequestState.CLOSED


class TrackingItem(Model):
    kind: Literal["Issue", "WorkItem"]
    id: str
    display_ref: str
    url: str
    state: str
    title: str


class ChangeRequestSummary(Struct, frozen=True):
    """A pull request as a provider's listing gives it."""

    ref: ChangeRequest
    title: str = ""
    body: str = ""
    author: str = ""
    from_fork: bool = False
    base_sha: str | None = None
    changed_files: int | None = None
    """How many files it changes, from a provider whose list of files can be cut short."""
    merged_at: datetime | None = None
    merge_sha: str | None = None


class PastPull(NamedTuple):
    """A pull request of any state, as the report reads it."""

    summary: ChangeRequestSummary
    opened_at: datetime
    labels: tuple[str, ...] = ()
    by_bot: bool = False


class WaiverComment(Struct, frozen=True):
    """A comment that asks for a waiver, and when the head was last pushed."""

    author: str
    identities: tuple[str, ...]
    """The author's id and sign-in name, neither of which the author can choose."""
    by_service: bool
    is_edited: bool
    made_at: datetime
    pushed_at: datetime


class ChangeRequestFacts(Struct, frozen=True):
    """All that the rules need of a pull request, but for its checks. None means not known."""

    summary: ChangeRequestSummary
    files: tuple[str, ...] = ()
    conflicts: bool | None = None
    changes_base: bool | None = None
    base_tip: str | None = None
    labels: tuple[str, ...] = ()
    changes_requested_by: tuple[str, ...] = ()
    required_reviewers: tuple[str, ...] = ()
    """Only Azure DevOps has these. Where there are any, the other reviewers are optional."""
    unresolved_threads: tuple[str, ...] = ()
    policy_file: bytes | None = None
    waiver_comments: tuple[WaiverComment, ...] = ()
    """Oldest first. Only Azure DevOps has these."""

    @property
    def ref(self) -> ChangeRequest:
        return self.summary.ref

    @property
    def files_complete(self) -> bool:
        return len(self.files) >= (self.summary.changed_files or 0)


class LabelHistory(Struct, frozen=True):
    """Who last applied a label, and when the head was last pushed."""

    applied_by: str
    by_maintainer: bool
    applied_at: datetime
    pushed_at: datetime


class Proposal(Struct, frozen=True):
    """A pull request to open."""

    source_branch: str
    base_branch: str
    title: str
    body: str
    draft: bool = False
    issue: str | None = None

    def existing(self, from_branch: Sequence[ChangeRequestSummary]) -> str | None:
        """The id of the open pull request that this would duplicate."""
        ours = (summary.ref for summary in from_branch if not summary.from_fork)
        return next((r.id for r in ours if r.is_open and r.base_branch == self.base_branch), None)


class ItemDraft(Struct, frozen=True):
    """A tracking item to find or create."""

    marker: Marker
    title: str
    body: str = ""
    labels: tuple[str, ...] = ()
    kind: str | None = None
    fields: tuple[tuple[str, str], ...] = ()
    """The names and values of a new work item's fields."""


def own_change_request(candidates: Sequence[ChangeRequestSummary]) -> ChangeRequestSummary | None:
    """Picks the run's own pull request among those with its repository, branch and base."""
    matches = [candidate for candidate in candidates if not candidate.from_fork]
    open_ones = [candidate for candidate in matches if candidate.ref.is_open]
    for group in (open_ones, matches):
        if len(group) == 1:
            return group[0]
    if not matches:
        return None
    names = ", ".join(f"#{c.ref.id} ({c.ref.state}, {c.ref.url})" for c in matches)
    raise RefusedError(
        f"Several pull requests come from {matches[0].ref.source_branch}, "
        f"and no single one is open: {names}.",
        "Name one with --change-request, or publish new work as a new pull request.",
    )
