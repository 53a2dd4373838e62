"""What checks and reviewers said about a pull request. All of it is other people's text."""

from collections.abc import Mapping

from msgspec import Struct, field

MOST_CHECKS = 10
"""How many failed checks have their messages read."""


class Remark(Struct, frozen=True):
    """One message of a check, or one review comment."""

    text: str
    by: str = ""
    """The reviewer, or the step of the check."""
    path: str | None = None
    line: int | None = None
    is_outdated: bool = False
    """Whether the line has changed since, so that its number is that of an earlier commit."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.path and self.line else self.path or ""


Thread = tuple[Remark, ...]
"""A review comment and its replies, oldest first."""


class Remarks(Struct, frozen=True):
    of_checks: Mapping[str, tuple[Remark, ...]] = field(default_factory=dict)
    """By `Check.handle`, the most telling message first."""
    threads: tuple[Thread, ...] = ()
    """The requests for changes, and then the threads that are not resolved."""
    unread: tuple[str, ...] = ()
    """A sentence for each thing that could not be read."""
