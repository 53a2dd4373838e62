"""The facts that the rules judge, as they were at one moment."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, Generic, TypeVar, cast

from msgspec import Struct
from msgspec.structs import force_setattr

from closeout.domain.result.errors import BlockedError

T = TypeVar("T")


class Fact(Struct, Generic[T], frozen=True):
    """Names one thing that a rule can ask for, and gives its type."""

    name: str


class NotApplicable(Struct, frozen=True):
    """Stands in for a fact that does not exist here, as a review does not on plain git."""

    reason: str


class Unreadable(Struct, frozen=True):
    """Stands in for a fact that exists, but could not be read."""

    error: BlockedError


Readers = Mapping[Fact[Any], Callable[[], object]]
"""For each fact, a function that gives it or NotApplicable, or raises BlockedError."""


class Snapshot(Struct, frozen=True):
    """Each fact in it is a value, NotApplicable or Unreadable."""

    entries: Mapping[Fact[Any], object]

    def __post_init__(self) -> None:
        force_setattr(self, "entries", MappingProxyType(dict(self.entries)))

    def __getitem__(self, fact: Fact[T]) -> T:
        """The value of a fact that the rule needs."""
        return cast("T", self.entries[fact])

    def get(self, fact: Fact[T]) -> T | None:
        """The value of a fact that the rule may use, or None if it does not apply."""
        return None if isinstance(self.entries[fact], NotApplicable) else self[fact]

    def only(self, facts: Iterable[Fact[Any]]) -> "Snapshot":
        return Snapshot({fact: self.entries[fact] for fact in facts})

    def updated(self, other: "Snapshot") -> "Snapshot":
        return Snapshot({**self.entries, **other.entries})


def take_snapshot(readers: Readers, facts: Iterable[Fact[Any]]) -> Snapshot:
    """Reads each of these facts once, and no other."""
    entries: dict[Fact[Any], object] = {}
    for fact in dict.fromkeys(facts):
        try:
            entries[fact] = readers[fact]()
        except BlockedError as error:
            entries[fact] = Unreadable(error)
    return Snapshot(entries)
