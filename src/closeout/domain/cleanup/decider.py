"""Decides what to do with one pull request: its guards first, then the reasons in order."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from closeout.domain.agent.contracts import Confidence, StaleCleanupDecision, Staleness
from closeout.domain.cleanup import guards
from closeout.domain.cleanup.actions import Action, ActionKind, Decision, Kept
from closeout.domain.cleanup.activity import EARLY, STALE, Activity, activity_of
from closeout.domain.cleanup.evidence import stamp
from closeout.domain.cleanup.facts import Candidate
from closeout.domain.cleanup.proof import InBase, Proof
from closeout.domain.cleanup.reasons.case import Case
from closeout.domain.cleanup.reasons.registry import REASONS
from closeout.domain.cleanup.scope import Owner, owner_of
from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.cleanup.successors import SuccessorLead, Vetted, name_of, supersedes
from closeout.domain.records import replace
from closeout.domain.text.words import shorten

_DEAD = (Staleness.STALE, Staleness.SUPERSEDED)


class Decider(Struct, frozen=True):
    settings: CleanupSettings
    owners: Sequence[Owner]
    now: datetime
    opinions: Mapping[str, StaleCleanupDecision | str] | None = None
    """An agent's decisions by id, or why one is invalid. None leaves it to the evidence alone."""
    can_mark: bool = True
    """Whether a warning can be left. It cannot in plain git, where there is only a branch."""

    def settled(self, pull: Candidate, stacked: Sequence[str]) -> Decision | None:
        """The decision for a pull request that no proof could affect, or else None."""
        listed, owner = pull.listed, owner_of(pull.listed, self.owners)
        if not listed.is_open or owner is None:
            return Kept(
                listed, "It is out of scope." if listed.is_open else "It is no longer open."
            )
        seen = activity_of(pull, self.settings, self.now)
        if seen.came_back:
            reason = "A person came back after it was marked."
            return Action(
                listed, ActionKind.UNMARK, reason, (stamp("touched_at", seen.touched_at),)
            )
        if held := guards.hold(pull, owner, seen, stacked, self.settings):
            return Kept(listed, held)
        return None

    def weigh(self, pull: Candidate, proof: Proof, lead: SuccessorLead, other: Vetted) -> Proof:
        """Adds `other` to the proof as the successor if it replaces `pull`, or notes why not."""
        listed, seen = pull.listed, activity_of(pull, self.settings, self.now)
        paths = proof.base_proof.paths if proof.base_proof else frozenset()
        reason, flaw = supersedes(other, listed, lead, paths), other.flaw
        if reason and not (
            flaw := guards.against_succession(listed, seen, lead, other.listed, self.settings)
        ):
            if lead.kind == "issue":
                return replace(proof, duplicate=other.listed, succession="")
            hint = lead.kind == "key"
            return replace(proof, successor=other.listed, succession=reason, is_hint=hint)
        if flaw and not proof.succession:
            return replace(proof, succession=f"{name_of(other.listed)} does not replace it. {flaw}")
        return proof

    def decide(self, pull: Candidate, stacked: Sequence[str], proof: Proof) -> Decision:
        if settled := self.settled(pull, stacked):
            return settled
        seen = activity_of(pull, self.settings, self.now)
        case = Case(pull.listed, seen, proof, self.settings, self.now, self.can_mark)
        active = f"It was opened or touched {guards.ago(self.now, seen.idle_since)}."
        judged = filter(None, (judge(case) for judge in REASONS))
        decision = next(judged, Kept(pull.listed, active))
        if isinstance(decision, Action) and decision.act is ActionKind.UNMARK:
            return decision
        if isinstance(decision, Kept) and proof.succession and not proof.successor:
            decision = Kept(pull.listed, f"{decision.reason} {proof.succession}")
        drastic = isinstance(decision, Action) and (
            decision.act.closes
            or decision.base_tip
            or decision.successor
            or decision.mark_kind.startswith(EARLY)
        )
        if drastic and (recent := guards.too_recent(seen, self.settings, self.now)):
            return Kept(pull.listed, recent)
        if isinstance(decision, Action) and decision.act.closes and self.can_mark:
            decision = replace(decision, deletes_branch=self.settings.delete_branch)
        opinion = emit(decision) if self.opinions is None else self.opinions.get(pull.listed.id)
        return self._confirmed(decision, opinion, seen, proof)

    def _confirmed(
        self,
        decision: Decision,
        opinion: StaleCleanupDecision | str | None,
        seen: Activity,
        proof: Proof,
    ) -> Decision:
        """Applies an agent's opinion. It may veto any action, but alone only causes a mark."""
        pull = decision.pull
        if not isinstance(opinion, StaleCleanupDecision):
            why = opinion or "The agent gave no decision for it."
            return Kept(pull, why) if isinstance(decision, Action) else decision
        said = f"{opinion.decision}: {shorten(opinion.reason, 200)}"
        dead = opinion.decision in _DEAD and opinion.confidence is Confidence.HIGH
        if isinstance(decision, Action):
            return decision if dead else Kept(pull, f"The agent says {said}")
        unread = proof.base_proof is not None and proof.base_proof.state is InBase.UNKNOWN
        never = self.settings.stale_after is None
        if dead and not (
            seen.mark or unread or never or guards.too_recent(seen, self.settings, self.now)
        ):
            return Action(
                pull, ActionKind.MARK, f"An agent judged it {said}", (f"agent={opinion.decision}",)
            )
        return decision


def emit(decision: Decision) -> StaleCleanupDecision:
    """Expresses the built-in decider's decision in the contract that an agent would use."""
    verdict, evidence = Staleness.ACTIVE, ["no proof"]
    if isinstance(decision, Action):
        superseded = decision.act is ActionKind.CLOSE_SUPERSEDED or decision.mark_kind != STALE
        verdict, evidence = (
            Staleness.SUPERSEDED if superseded else Staleness.STALE,
            [*decision.evidence],
        )
    return StaleCleanupDecision(
        schema_version=1,
        change_request_id=decision.pull.id,
        decision=verdict,
        confidence=Confidence.HIGH,
        reason=decision.reason,
        required_next_action="Apply the plan.",
        evidence_used=evidence,
    )
