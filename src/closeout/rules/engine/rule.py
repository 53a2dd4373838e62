"""What a rule declares about itself."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from closeout.domain.gate.findings import Finding
from closeout.domain.gate.policy import Job, Level
from closeout.rules.engine.snapshot import Fact, Snapshot

RERUN = "run the gate again (re-run this job, or push a commit)"


class Rule(Struct, frozen=True, kw_only=True):
    id: str
    """Its name in the policy, in reports and in the docs."""
    summary: str
    """One line that says when it holds."""
    gate: Level
    finalize: Level
    """Its default level in each job."""
    can_be_waived: bool = False
    needs: tuple[Fact[Any], ...]
    """If one of these does not apply, the rule is skipped. If one is unreadable, it is blocked."""
    may_use: tuple[Fact[Any], ...] = ()
    """These are gathered too, but the rule can do without one that does not apply."""
    reads: Callable[[str], bool] = lambda _: True
    """For a rule that takes the diff: whether it looks inside a file of this path."""
    kinds: tuple[str, ...] = ()
    """The kinds of defect that it can find, which the policy's `ignore-kinds` may name."""
    check: Callable[[Snapshot], Finding]
    """A pure function. It sees only the facts that the rule declares."""
    details: str
    example: str
    fix: str
    """These three are its section of the docs."""

    @property
    def facts(self) -> tuple[Fact[Any], ...]:
        return self.needs + self.may_use

    def default_level(self, job: Job) -> Level:
        return self.gate if job == "gate" else self.finalize
