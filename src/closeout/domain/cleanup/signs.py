"""The further facts about a pull request that are read only for the `mark-when` reasons."""

from enum import Enum, auto

from msgspec import Struct

from closeout.domain.gate.checks import Check


class Sign(Enum):
    """A kind of fact that a provider can be asked for."""

    ISSUES = auto()
    CHECKS = auto()
    CONFLICT = auto()


class Ending(Enum):
    """How an issue or a work item stands."""

    OPEN = auto()
    NOT_PLANNED = auto()
    CLOSED = auto()


class LinkedIssue(Struct, frozen=True):
    """An issue or a work item that a pull request would close."""

    name: str
    """How people write it, such as #12 or AB#12. No other has the same name."""
    ending: Ending = Ending.OPEN
    closers: tuple[str, ...] = ()
    """The ids of this repository's pull requests that may have closed it."""
    closing_commit: str = ""
    """The commit that closed it, if one did and that is on the pull request's own base."""


class Signs(Struct, frozen=True):
    """What the provider says of one pull request. What was not asked for is empty."""

    head: str
    issues: tuple[LinkedIssue, ...] = ()
    """Empty too if they could not all be listed."""
    checks: tuple[Check, ...] = ()
    conflicts: bool | None = None
    """None if the provider does not know yet."""

    @property
    def issue_names(self) -> frozenset[str]:
        return frozenset(issue.name for issue in self.issues)

    def closes_all_of(self, other: "Signs") -> bool:
        return bool(other.issues) and other.issue_names <= self.issue_names
