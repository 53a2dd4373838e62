"""What a test runner reports, and what became of each test in one run."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, field

from closeout.domain.proof.plan import Test
from closeout.domain.proof.sides import Trial

State = Literal["passed", "failed", "skipped", "not-loaded", "not-run", "flaky"]
"""A test is "not-loaded" if its file could not be imported or compiled."""
FAILING = ("failed", "not-loaded")


class Case(NamedTuple):
    """One entry of a report. A parametrised test has many."""

    name: str
    state: Literal["passed", "failed", "skipped"]
    owner: str = ""
    """Its class, module or package, as the runner words it."""
    file: str = ""
    suites: tuple[str, ...] = ()
    message: str = ""
    """Why it failed: the runner's summary, and then its details."""


class Outcome(NamedTuple):
    state: State
    message: str = ""
    cases: frozenset[str] = frozenset()
    """The names of its cases."""


class Run(Struct, frozen=True):
    """One run of the command."""

    trial: Trial
    outcomes: Mapping[Test, Outcome]
    not_loaded: Mapping[str, str] = field(default_factory=dict)
    """Each test file that could not be imported or compiled, with the error."""
    shunned_source: bool = False
    """Whether it is known to have opened none of the changed source files."""

    def outcome(self, test: Test) -> Outcome:
        if test in self.outcomes:
            return self.outcomes[test]
        form = test.form(self.trial.tests)
        if form and form.path in self.not_loaded:
            return Outcome("not-loaded", self.not_loaded[form.path])
        return Outcome("not-run")
