"""Terminal states: the one word that a run ends in, and the record that backs it."""

from typing import Annotated, Self

from msgspec import Struct
from pydantic import Field, StrictBool, model_validator

from closeout.domain.model import Model, Text, Version, Word
from closeout.domain.result.envelope import Data, ExitCode, Omitted, ProviderName, Result, Status
from closeout.domain.result.next_step import NextStep


class TerminalState(Word):
    """In order of rank: the first that fits decides."""

    FAILED_INVALID_EVIDENCE = "FAILED_INVALID_EVIDENCE"
    FAILED_FINALIZER_OUTPUT = "FAILED_FINALIZER_OUTPUT"
    NO_DIFF_SUCCESS = "NO_DIFF_SUCCESS"
    HOLLOW_SUCCESS = "HOLLOW_SUCCESS"
    BLOCKED_MANUAL_PROVIDER = "BLOCKED_MANUAL_PROVIDER"
    FAILED = "FAILED"
    PENDING = "PENDING"
    """Nothing fails, but checks are unfinished. Only `gate --no-wait` ends so."""
    MANUAL_REQUIRED = "MANUAL_REQUIRED"
    FOLLOWUP_CREATED = "FOLLOWUP_CREATED"

    @property
    def is_success(self) -> bool:
        return self in (TerminalState.NO_DIFF_SUCCESS, TerminalState.FOLLOWUP_CREATED)

    @property
    def rank(self) -> int:
        return list(TerminalState).index(self)

    @property
    def status(self) -> Status:
        if self.is_success:
            return Status.SUCCEEDED
        return {
            TerminalState.BLOCKED_MANUAL_PROVIDER: Status.BLOCKED,
            TerminalState.MANUAL_REQUIRED: Status.MANUAL_REQUIRED,
        }.get(self, Status.FAILED)


class TerminalRecord(Model):
    """How a run ended, why, and what to do about it."""

    schema_version: Version
    terminal_success: StrictBool
    terminal_state: TerminalState
    terminal_reason: Text
    required_next_action: Text
    provider: ProviderName
    evidence_used: Annotated[list[Text], Field(min_length=1)]

    @model_validator(mode="after")
    def _success_fits_state(self) -> Self:
        if self.terminal_success != self.terminal_state.is_success:
            raise ValueError(f"terminal_success disagrees with the state {self.terminal_state}")
        return self


class RunStamp(Model):
    """When, where and for whom a gate or a finalize ran. What is not known is null."""

    at: str = Field(description="In UTC, such as 2026-03-01T09:30:00Z.")
    repository: str | None
    workflow: str | None
    key: str | None
    run_id: str | None
    url: str | None
    author: str | None
    agent: str | None


class TerminalData(TerminalRecord, Data):
    """A terminal record as a command's data, with the steps for a person if there are any."""

    manual_action: Omitted[str] = None
    run: Omitted[RunStamp] = None

    @property
    def conclusion(self) -> str:
        return self.terminal_state


class Ending(Struct, frozen=True, kw_only=True):
    """A decided state, before it is joined with the evidence into a record."""

    state: TerminalState
    reason: str
    next_action: str
    next_step: NextStep | None = None
    malformed: bool = False
    """This run found its input malformed, which exits 1 instead of 3."""

    def result(self, provider: ProviderName, evidence: list[str]) -> Result[TerminalData]:
        data = TerminalData(
            schema_version=1,
            terminal_success=self.state.is_success,
            terminal_state=self.state,
            terminal_reason=self.reason,
            required_next_action=self.next_action,
            provider=provider,
            evidence_used=list(dict.fromkeys([f"provider={provider}", *evidence])),
            manual_action=self.next_action if self.state is TerminalState.MANUAL_REQUIRED else None,
        )
        failure = ExitCode.FAILED if self.malformed else ExitCode.NOT_FINISHED
        return Result(
            self.state.status,
            self.next_action,
            data,
            self.next_step,
            gate_exit=ExitCode.OK if self.state.is_success else failure,
            provider=provider,
        )
