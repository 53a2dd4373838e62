"""Decides the terminal state of a gate or a finalize from its graded rules."""

from collections.abc import Sequence

from msgspec import Struct

from closeout.domain.forge.repository import ChangeRequest, ChangeRequestFacts, ChangeRequestState
from closeout.domain.gate.checks import Check
from closeout.domain.gate.findings import Finding, Graded, Kind, Outcome
from closeout.domain.result.terminal import Ending, TerminalState


class GradedRun(Struct, frozen=True):
    rules: Sequence[Graded]
    change_request: ChangeRequest | None = None
    """The pull request that the provider confirmed."""
    stale: Finding | None = None
    """Set when the evidence is about another commit."""
    no_op_granted: bool = False
    obstacles: Sequence[Finding] = ()
    """What stands in the way whatever the policy says, such as edits left uncommitted."""
    manual_action: str | None = None
    no_op_reason: str = "The run changed nothing, which --allow-no-op permits."
    pull: ChangeRequestFacts | None = None
    failed_checks: Sequence[Check] = ()
    """These and `pull` decide nothing here. They are for the agent's feedback."""


def _ending(state: TerminalState, causes: Sequence[Finding]) -> Ending:
    return Ending(
        state=state,
        reason=" ".join(dict.fromkeys(cause.detail for cause in causes)),
        next_action=" ".join(dict.fromkeys(cause.fix for cause in causes)),
        next_step=next((cause.next_step for cause in causes if cause.next_step), None),
        malformed=any(cause.kind is Kind.MALFORMED for cause in causes),
    )


def decide(graded_run: GradedRun) -> Ending:
    failed = {g.rule: g.finding for g in graded_run.rules if g.outcome is Outcome.FAIL}
    problems = [*graded_run.obstacles, *failed.values()]
    if graded_run.stale:
        return _ending(TerminalState.FAILED_INVALID_EVIDENCE, [graded_run.stale])
    if malformed := [finding for finding in problems if finding.kind is Kind.MALFORMED]:
        return _ending(TerminalState.FAILED_FINALIZER_OUTPUT, malformed)
    if graded_run.no_op_granted:
        return Ending(
            state=TerminalState.NO_DIFF_SUCCESS,
            reason=graded_run.no_op_reason,
            next_action="Nothing is needed: there is no change to review.",
        )
    if "work" in failed and failed["work"].kind is Kind.BROKEN:
        return _ending(TerminalState.HOLLOW_SUCCESS, [failed["work"]])
    if blocked := [finding for finding in problems if finding.kind is Kind.BLOCKED]:
        return _ending(TerminalState.BLOCKED_MANUAL_PROVIDER, blocked)
    pending = [g.finding for g in graded_run.rules if g.finding.kind is Kind.PENDING]
    if not problems and any(g.outcome is Outcome.PENDING for g in graded_run.rules):
        return _ending(TerminalState.PENDING, pending)
    if problems or pending:
        return _ending(TerminalState.FAILED, problems or pending)
    if graded_run.manual_action:
        return Ending(
            state=TerminalState.MANUAL_REQUIRED,
            reason="No rule fails, but this repository has no provider to confirm a pull request.",
            next_action=graded_run.manual_action,
        )
    return confirmed(graded_run.change_request)


def confirmed(ref: ChangeRequest | None) -> Ending:
    """The ending when nothing else is wrong. Success still needs a pull request."""
    if ref is None or not ref.is_delivered:
        return Ending(
            state=TerminalState.FAILED,
            reason="No draft, open or merged pull request is confirmed for this work.",
            next_action="Publish the work with `closeout change-request publish`.",
        )
    next_action = {
        ChangeRequestState.DRAFT: f"Mark the draft ready when it is done, then review {ref.url}",
        ChangeRequestState.OPEN: f"Review and merge {ref.url}",
        ChangeRequestState.MERGED: f"Nothing is needed: {ref.url} is merged.",
    }[ref.state]
    return Ending(
        state=TerminalState.FOLLOWUP_CREATED,
        reason=f"The provider confirms pull request #{ref.id} ({ref.state}), and no rule fails.",
        next_action=next_action,
    )
