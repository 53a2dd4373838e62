"""Every fact that a rule can ask for. `operations/gate/readers.py` reads them."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from closeout.rules.engine.snapshot import Fact

if TYPE_CHECKING:  # Reading a policy loads every rule, and should not load the whole domain.
    from closeout.domain.agent.contracts import Finalization
    from closeout.domain.agent.validation import Validation
    from closeout.domain.forge.repository import ChangeRequestFacts
    from closeout.domain.gate.description import Description
    from closeout.domain.gate.diff import Diff
    from closeout.domain.gate.policy import ChecksPolicy
    from closeout.domain.gate.tally import Tally
    from closeout.domain.proof.proof import Proof
    from closeout.domain.result.envelope import ProviderName
    from closeout.domain.result.errors import RefusedError
    from closeout.domain.rfc.history import RfcHistory
    from closeout.domain.work.change import Change
    from closeout.domain.work.evidence import Evidence


class PullRequestWork(NamedTuple):
    pull: ChangeRequestFacts
    counted: tuple[str, ...]
    """Its files, less envelopes, paperwork and `ignore-paths`."""
    is_blank: bool = False
    """Whether they change only in blank lines, trailing space, or by being empty files."""


class BranchWork(NamedTuple):
    """What merging a branch would change, where there is no pull request."""

    change: Change
    base: str


class Found(NamedTuple):
    """The pull request that should hold the work."""

    pull: ChangeRequestFacts
    lacks: str | None = None
    """The commit that is being judged, if the pull request does not hold it."""


class AgentOutput(NamedTuple):
    checked: Validation[Finalization]
    provider: ProviderName


class ChangedPaths(NamedTuple):
    paths: tuple[str, ...]
    is_complete: bool = True


class CheckResults(NamedTuple):
    tally: Tally
    waited: timedelta
    policy: ChecksPolicy
    settle_left: timedelta = timedelta()
    """How much longer other checks get to start. Until then the rule does not hold."""
    is_exempt: bool = False
    """Whether the change touches nothing but `checks.exempt-paths`."""


WORK: Fact[Evidence | PullRequestWork | BranchWork] = Fact("work")
"""A run's evidence in `finalize`. In `gate`, the pull request's change or else the branch's."""
DELIVERY: Fact[Found | RefusedError] = Fact("delivery")
"""The pull request that was found for the work, or why there is none."""
PULL_REQUEST: Fact[ChangeRequestFacts] = Fact("pull request")
DESCRIPTION: Fact[Description] = Fact("description")
AGENT_OUTPUT: Fact[AgentOutput] = Fact("agent output")
CHANGED_PATHS: Fact[ChangedPaths] = Fact("changed paths")
"""The provider's list where there is a pull request, so that it costs no fetch."""
DIFF: Fact[Diff] = Fact("diff")
"""Each changed file with both of its contents. With no checkout, it costs a shallow fetch."""
CHECKS: Fact[CheckResults] = Fact("checks")
RFC_HISTORY: Fact[RfcHistory] = Fact("RFC history")
PROOF: Fact[Proof] = Fact("proof")
"""What running the tests showed. Only `prove` has it."""
