"""What the cleanup may also ask of a provider that takes requests for each pull request."""

from collections.abc import Iterator, Sequence
from typing import Protocol, runtime_checkable

from closeout.domain.cleanup.facts import FreshRead, ListedPull


@runtime_checkable
class CostlySource(Protocol):
    def with_last_comments(self, pulls: Sequence[ListedPull]) -> Iterator[ListedPull]:
        """Each pull request with its newest comment, which the listing lacks."""
        ...

    def fresh_without_base(self, request_id: str, branch: str) -> FreshRead | None:
        """The read before a write, without the base's tip, which only git's proofs need."""
        ...


@runtime_checkable
class PartlyShown(Protocol):
    def hiding(self) -> str | None:
        """Why the token may not be shown all of an owner's repositories, and what to do."""
        ...


@runtime_checkable
class PacedWriter(Protocol):
    """A provider whose server can hold a close up for minutes after the read that allowed it."""

    def reopen(self, request_id: str) -> None:
        """Takes a close back."""
        ...
