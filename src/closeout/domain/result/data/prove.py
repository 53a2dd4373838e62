"""The data of `prove`."""

from typing import Literal

from pydantic import Field

from closeout.domain.model import Model
from closeout.domain.result.data.gate import JudgedData
from closeout.domain.result.envelope import Omitted

_State = Literal["passed", "failed", "skipped", "not-loaded", "not-run", "flaky"]


class ProvedTest(Model):
    """One test's result in each run. It is null where that run was not needed."""

    path: str
    line: int | None
    name: str
    change: str = Field(description="Added, edited, removed, skipped, weakened or untouched.")
    new_tests_new_code: _State | None
    new_tests_old_code: _State | None
    old_tests_new_code: _State | None
    old_tests_old_code: _State | None
    meaning: str = Field(description="What these results show, in a few words.")


class CommandRun(Model):
    """One run of the test command."""

    tests: Literal["old", "new"]
    code: Literal["old", "new"]
    files: list[str]
    exit_code: int | None = Field(description="Null if it ran out of time.")
    seconds: float


class ProveData(JudgedData):
    """What running the tests showed about the change from `base` to `head`."""

    proved: bool
    summary: str
    tests: list[ProvedTest]
    runs: list[CommandRun]
    helpers: list[str]
    """The changed code that holds no test, and was still old or new with the tests."""
    base: str | None
    """The merge base, or null where there is no earlier commit."""
    head: str | None
    """Null where uncommitted edits were included."""
    error: Omitted[str] = Field(default=None, description="Why the last run gave no results.")
