"""What a `mark-when` reason looks at: the provider's signs, checked against git and the policy."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct, field

from closeout.domain.cleanup.facts import ListedPull
from closeout.domain.cleanup.signs import LinkedIssue
from closeout.domain.gate.checks import Check


class Outlook(Struct, frozen=True):
    base: str
    pushed_at: datetime
    issues: tuple[LinkedIssue, ...] = ()
    closed_by: Mapping[str, str] = field(default_factory=dict)
    """For each issue's name, the other work that closed it, if that work is real and stands."""
    checks: tuple[Check, ...] = ()
    """The head's checks, without those that the policy ignores."""
    conflicts: bool = False
    duplicate: ListedPull | None = None
    """A newer pull request that is fit to be a successor, and closes all the same issues."""
