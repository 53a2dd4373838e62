"""What a file of CI or of settings enforces, in one form for every format and tool."""

from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct

Line = Callable[[], int]
"""Finds a line. Some formats need a search for it, so it is only called for a defect."""

TESTS, THRESHOLD = "tests", "coverage threshold"
"""The groups of settings that several tools share. Every other group is named for its tool."""


class Purpose(StrEnum):
    TEST = "test"
    LINT = "lint"
    """Any check that reads the code and does not run it: of style, types or security."""
    ANY = "any"
    """A check that may hold both, such as `make ci`."""
    BUILD = "build"
    UNKNOWN = "unknown"
    """A script or an action that a check might have moved into."""


class Setting(Struct, frozen=True):
    """One option of a tool, or one member of an option's list, on a scale of strictness."""

    group: str
    """Settings in one group can make up for each other."""
    name: str
    strictness: float
    unset: float | None
    """The strictness without this setting, or None if that is not known."""
    shown: str
    line: Line
    excludes: str = ""
    """The paths or names that it takes out of a check."""
    is_reported: bool = True
    """False for one that can only make up for others, such as a preset that is inherited."""


class Check(Struct, frozen=True):
    """One command, action or hook that can fail a run."""

    tool: str
    purpose: Purpose
    words: tuple[str, ...]
    """What follows the tool's name."""
    shown: str
    line: Line
    place: str = ""
    """The job, script or target that holds it."""
    label: str = ""
    folder: str = ""
    lapse: str = ""
    """Why its failure stops nothing, as the end of a sentence. Empty if it is enforced."""
    skips: str = ""
    """The flag with which it leaves out all of its tests."""
    settings: tuple[Setting, ...] = ()
    guards_changes: bool = True
    """False where its removal says little, as in a workflow that only makes a release."""

    @property
    def is_enforced(self) -> bool:
        return not (self.lapse or self.skips)


class Safeguards(Struct, frozen=True):
    """Everything that one version of one file enforces."""

    checks: tuple[Check, ...] = ()
    settings: tuple[Setting, ...] = ()
    tools: frozenset[str] = frozenset()
    """The tools that have a section in it."""
    scripts: frozenset[str] | None = None
    """In a file of named scripts, their names. Whatever calls a deleted script fails by itself."""

    def __add__(self, other: "Safeguards") -> "Safeguards":
        return Safeguards(
            self.checks + other.checks,
            self.settings + other.settings,
            self.tools | other.tools,
            other.scripts if self.scripts is None else self.scripts | (other.scripts or set()),
        )


class Edit(Struct, frozen=True):
    """One changed file. A side on which it does not exist is None."""

    path: str
    old: Safeguards | None
    new: Safeguards | None
    line_now: Callable[[int], int]
    """Where a line of the old file stands in the new one, or would if it had stayed."""


def at(line: int) -> Line:
    return lambda: line
