"""What a pull request's description promises."""

from typing import Self

from msgspec import Struct


class Claims(Struct, frozen=True):
    """What a description or an agent says about its change. It is false if it says nothing."""

    files: tuple[str, ...] = ()
    """The files that it says were changed."""
    tests: str = ""
    """The clause that says that tests were added, if there is one."""
    behaviour: str = ""
    """The clause that says that something was fixed or implemented, unless that is the docs."""

    def __bool__(self) -> bool:
        return bool(self.files or self.tests or self.behaviour)

    def __or__(self, other: Self) -> "Claims":
        files = tuple(dict.fromkeys(self.files + other.files))
        return Claims(files, self.tests or other.tests, self.behaviour or other.behaviour)


class Description(Struct, frozen=True):
    ticked: tuple[str, ...] = ()
    unticked: tuple[str, ...] = ()
    claims: Claims = Claims()
    implements: tuple[str, ...] = ()
    """RFCs, by number or path."""
