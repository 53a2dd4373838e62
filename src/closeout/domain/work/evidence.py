"""The six sources of evidence, and the verdict that they add up to."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from closeout.domain.agent.verdict import Verdict
from closeout.domain.forge.repository import ChangeRequestSummary
from closeout.domain.model import Model
from closeout.domain.result.errors import CloseoutError
from closeout.domain.work.change import Change

REDO = "Run the agent again, and check that it edits and commits in this worktree."


class Source(StrEnum):
    """A place where a run's work can show."""

    BRANCH_COMMITS = "branch_commits"
    MERGED_IN_WINDOW = "merged_in_window"
    SIBLING_BRANCHES = "sibling_branches"
    LINKED_ISSUE = "linked_issue"
    RECENT_CHANGE_REQUESTS = "recent_change_requests"
    WORKING_TREE = "working_tree"


class SourceResult(StrEnum):
    """What one source showed."""

    WORK = "work"
    NONE = "none"
    UNAVAILABLE = "unavailable"
    NOT_APPLICABLE = "not_applicable"


class Reading(Struct, frozen=True):
    """What one source showed, and where the work is if it showed any."""

    finding: SourceResult
    detail: str
    change: Change = Change()
    branches: tuple[str, ...] = ()
    change_request: ChangeRequestSummary | None = None
    error: CloseoutError | None = None
    """Why the source could not be read."""

    @property
    def is_doubtful(self) -> bool:
        return self.finding is SourceResult.UNAVAILABLE or (
            self.finding is SourceResult.NONE and bool(self.change)
        )


def nothing(detail: str) -> Reading:
    return Reading(SourceResult.NONE, detail)


def unavailable(error: CloseoutError) -> Reading:
    return Reading(SourceResult.UNAVAILABLE, error.explanation, error=error)


def reading_of(change: Change, subject: str, otherwise: str) -> Reading:
    """The reading for a change. `subject` leads into a list of files, as in "2 commits change"."""
    if change.real:
        return Reading(SourceResult.WORK, f"{subject} {change}.", change)
    if change:
        detail = f"{subject} only blank lines, trailing space or empty files: {change}."
        return Reading(SourceResult.NONE, detail, change)
    return nothing(otherwise)


def strongest(readings: Sequence[Reading]) -> Reading:
    return max(
        readings, key=lambda reading: (reading.finding is SourceResult.WORK, reading.is_doubtful)
    )


class EvidenceRow(Model):
    """What one source showed, as envelopes give it."""

    source: Source
    priority: Literal["primary", "secondary"]
    finding: SourceResult
    detail: str


class Evidence(Struct, frozen=True):
    """The readings of all sources, and the verdict that they add up to."""

    readings: dict[Source, Reading]

    @property
    def work(self) -> list[Reading]:
        """The primary sources that show work."""
        return [
            reading
            for source, reading in self.readings.items()
            if source is not Source.WORKING_TREE and reading.finding is SourceResult.WORK
        ]

    @property
    def uncommitted(self) -> Reading | None:
        edits = self.readings[Source.WORKING_TREE]
        return edits if edits.finding is SourceResult.WORK else None

    @property
    def paths(self) -> list[str]:
        """Every path that a source shows the run to have changed."""
        return [path for reading in self.readings.values() for path in reading.change.paths]

    @property
    def doubts(self) -> list[str]:
        return list(
            dict.fromkeys(
                reading.detail
                for reading in self.readings.values()
                if reading.is_doubtful or reading.finding is SourceResult.WORK
            )
        )

    @property
    def verdict(self) -> Verdict:
        if self.work:
            return Verdict.WORK_VERIFIED
        return Verdict.INSUFFICIENT_EVIDENCE if self.doubts else Verdict.HOLLOW_SUCCESS

    @property
    def summary(self) -> str:
        if self.work:
            return self.work[0].detail
        return " ".join(self.doubts) or self.readings[Source.BRANCH_COMMITS].detail

    def rows(self) -> list[EvidenceRow]:
        return [
            EvidenceRow(
                source=source,
                priority="secondary" if source is Source.WORKING_TREE else "primary",
                finding=reading.finding,
                detail=reading.detail,
            )
            for source, reading in self.readings.items()
        ]
