"""Reduces closeout's own saved records to one terminal state, checking that they agree."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from pydantic import ValidationError

from closeout.domain.agent.verdict import Verdict
from closeout.domain.forge.repository import ChangeRequest
from closeout.domain.model import describe, location
from closeout.domain.result.choosing_state import confirmed
from closeout.domain.result.envelope import (
    TERMINAL_GATES,
    Envelope,
    Operation,
    ProviderName,
    Status,
)
from closeout.domain.result.errors import CloseoutError
from closeout.domain.result.terminal import Ending, TerminalRecord, TerminalState
from closeout.domain.text import json_text

_FIX = "Pass the envelopes or terminal records that closeout wrote, unedited."
_ABOUT_CHANGE_REQUESTS = (
    Operation.PUBLISH_CHANGE_REQUEST,
    Operation.CHANGE_REQUEST_STATUS,
    Operation.MARK_CHANGE_REQUEST_READY,
)
# A record with no envelope is read as `terminal-state`'s, and may well be a gate's.
_GATES = (Operation.GATE, Operation.TERMINAL_STATE)
_NAMESAKES = {
    Status.BLOCKED: TerminalState.BLOCKED_MANUAL_PROVIDER,
    Status.MANUAL_REQUIRED: TerminalState.MANUAL_REQUIRED,
}


class SavedResult(Struct, frozen=True):
    """What one saved envelope or terminal record says about a step of the run."""

    operation: Operation
    provider: ProviderName
    setback: Ending | None
    """None for a step that succeeded."""
    record: TerminalRecord | None = None
    change_request: ChangeRequest | None = None
    unpublished_sha: object = None


class Conclusion(Struct, frozen=True):
    ending: Ending
    provider: ProviderName
    evidence: list[str]
    change_request: ChangeRequest | None


def read_step(text: str, name: str) -> SavedResult:
    try:
        document = json_text.parse(text)
        if flaws := json_text.flaws(document):
            raise ValueError(f"{location(flaws[0][0])} {flaws[0][1]}")
        if not isinstance(document, dict):
            raise ValueError("it is not a JSON object")
        return _step(document)
    except json_text.JsonError as error:
        raise CloseoutError(f"{name} is not valid JSON: {error}.", _FIX) from None
    except ValidationError as error:
        raise CloseoutError(f"{name} is malformed: {describe(error)}.", _FIX) from None
    except ValueError as error:
        raise CloseoutError(f"{name} is malformed: {error}.", _FIX) from None


def _step(document: dict[str, Any]) -> SavedResult:
    if "operation" not in document and "data" not in document:
        return _terminal_step(Operation.TERMINAL_STATE, document)
    envelope = Envelope.model_validate(document)
    if envelope.operation in TERMINAL_GATES:
        step = _terminal_step(envelope.operation, envelope.data)
        state = TerminalState(envelope.data["terminal_state"])
        if (envelope.status, envelope.provider) != (state.status, step.provider):
            raise ValueError("the envelope's status or provider disagrees with its record")
        return step
    state_of_step = _state_of(envelope)
    setback = state_of_step and Ending(
        state=state_of_step,
        reason=f"{envelope.operation} ended as {envelope.status}.",
        next_action=envelope.next_action,
    )
    found = _change_request(envelope.data) if envelope.status is Status.SUCCEEDED else None
    about = found if envelope.operation in _ABOUT_CHANGE_REQUESTS else None
    return SavedResult(
        envelope.operation,
        envelope.provider,
        setback or None,
        None,
        about,
        envelope.data.get("head_sha"),
    )


def _change_request(data: dict[str, Any]) -> ChangeRequest | None:
    found = data.get("change_request")
    return None if found is None else ChangeRequest.model_validate(found)


def _terminal_step(operation: Operation, data: dict[str, Any]) -> SavedResult:
    record, found = TerminalRecord.model_validate(data), _change_request(data)
    if record.terminal_state is TerminalState.FOLLOWUP_CREATED and found and not found.is_delivered:
        raise ValueError("it reports success for a pull request that was closed unmerged")
    setback = None if record.terminal_success else _ending_of(record)
    return SavedResult(operation, record.provider, setback, record, found)


def _ending_of(record: TerminalRecord) -> Ending:
    return Ending(
        state=record.terminal_state,
        reason=record.terminal_reason,
        next_action=record.required_next_action,
    )


def _state_of(envelope: Envelope) -> TerminalState | None:
    if envelope.data.get("verdict") == Verdict.HOLLOW_SUCCESS:
        return TerminalState.HOLLOW_SUCCESS
    if envelope.status is not Status.FAILED:
        return _NAMESAKES.get(envelope.status)
    if envelope.operation is Operation.VALIDATE_CONTRACT:
        return TerminalState.FAILED_FINALIZER_OUTPUT
    return TerminalState.FAILED


def conclude(steps: Sequence[SavedResult]) -> Conclusion:
    latest = [
        s for i, s in enumerate(steps) if all(t.operation != s.operation for t in steps[i + 1 :])
    ]
    counted = [step for i, step in enumerate(latest) if not _made_good(step, latest[i + 1 :])]
    providers = {step.provider for step in counted} - {ProviderName.MANUAL}
    if len(providers) > 1:
        names = " and ".join(sorted(providers))
        raise CloseoutError(f"The files are from different providers: {names}.", _FIX)
    found = next((s.change_request for s in reversed(counted) if s.change_request), None)
    _require_one_change_request(counted)
    records = [step.record for step in counted if step.record]
    setbacks = [step.setback for step in counted if step.setback]
    setbacks += _gates_of_another_head(counted)
    if records and records[-1].terminal_state is TerminalState.NO_DIFF_SUCCESS:
        setbacks = [s for s in setbacks if s.state is not TerminalState.HOLLOW_SUCCESS]
    if setbacks:
        # A step that failed outranks one that was only blocked.
        ending = min(setbacks, key=lambda s: (s.state.status is not Status.FAILED, s.state.rank))
    elif records and (found is None or found.is_delivered):
        ending = _ending_of(records[-1])
    else:
        ending = confirmed(found)
    evidence = [line for record in records for line in record.evidence_used] + [
        f"{step.operation}={step.setback.state if step.setback else Status.SUCCEEDED}"
        for step in counted
        if not step.record
    ]
    return Conclusion(ending, providers.pop() if providers else steps[-1].provider, evidence, found)


def _made_good(step: SavedResult, later: Sequence[SavedResult]) -> bool:
    """Whether a later status check proves that a manual or blocked publish was done after all."""
    return (
        step.operation is Operation.PUBLISH_CHANGE_REQUEST
        and step.setback is not None
        and step.setback.state in _NAMESAKES.values()
        and any(
            other.operation is Operation.CHANGE_REQUEST_STATUS
            and other.change_request
            and other.change_request.is_delivered
            and step.unpublished_sha in (None, other.change_request.head_sha)
            for other in later
        )
    )


def _gates_of_another_head(steps: Sequence[SavedResult]) -> list[Ending]:
    """A gate's record holds for the commit that it judged, and for no other."""
    heads = [(s, s.change_request.head_sha) for s in steps if s.change_request]
    judged = [head for step, head in heads if head and step.operation in _GATES]
    others = [head for step, head in heads if head and step.operation not in _GATES]
    return [
        Ending(
            state=TerminalState.FAILED_INVALID_EVIDENCE,
            reason=f"The gate's record is for {head[:7]}, but another file is for {newest[:7]}.",
            next_action="Run the gate on the pull request's newest commit, and pass that record.",
        )
        for newest in (others or judged)[-1:]
        for head in judged
        if head != newest
    ]


def _require_one_change_request(steps: Sequence[SavedResult]) -> None:
    ids = sorted({f"#{step.change_request.id}" for step in steps if step.change_request})
    if len(ids) > 1:
        raise CloseoutError(f"The files are about different pull requests: {', '.join(ids)}.", _FIX)
