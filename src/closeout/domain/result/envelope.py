"""The one JSON object that every command ends with, and its exit code."""

from enum import IntEnum
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar, cast

from msgspec import Struct
from pydantic import ConfigDict, Field

from closeout.domain.model import Model, Text, Version, Word
from closeout.domain.records import replace
from closeout.domain.result.next_step import NextStep

if TYPE_CHECKING:  # Only a gate and a finalize need to load it.
    from closeout.domain.gate.feedback import Feedback


class ProviderName(Word):
    GITHUB = "GitHub"
    AZURE_DEVOPS = "AzureDevOps"
    MANUAL = "Manual"


class Status(Word):
    SUCCEEDED = "Succeeded"
    MANUAL_REQUIRED = "ManualRequired"
    BLOCKED = "BlockedManualProvider"
    FAILED = "Failed"


class Operation(Word):
    DETECT_PROVIDER = "DetectProvider"
    BEGIN = "Begin"
    VERIFY_WORK = "VerifyWork"
    NORMALIZE_VERDICT = "NormalizeVerdict"
    VALIDATE_CONTRACT = "ValidateContract"
    TERMINAL_STATE = "TerminalState"
    GATE = "Gate"
    FINALIZE = "Finalize"
    INSPECT = "Inspect"
    PROVE = "Prove"
    REPORT = "Report"
    PUBLISH_CHANGE_REQUEST = "PublishChangeRequest"
    CHANGE_REQUEST_STATUS = "ChangeRequestStatus"
    MARK_CHANGE_REQUEST_READY = "MarkChangeRequestReady"
    ENSURE_TRACKING_ITEM = "EnsureTrackingItem"
    TRACKING_ITEM_STATUS = "TrackingItemStatus"
    CLEANUP_STALE = "CleanupStale"
    INIT = "Init"
    RFC_STATUS = "RfcStatus"
    RFC_PLAN = "RfcPlan"
    RFC_TRANSITION = "RfcTransition"
    RFC_WORKTREE = "RfcWorktree"
    RFC_COMPLETE = "RfcComplete"
    SIMULATE_RECIPE = "SimulateRecipe"
    RESOLVE_BUNDLE_ASSET = "ResolveBundleAsset"
    VERIFY_WORKTREES = "VerifyWorktrees"
    PRE_PUSH_HOOK = "PrePushHook"
    STOP_HOOK = "StopHook"
    LOCK = "Lock"
    UNLOCK = "Unlock"
    SCHEMA = "Schema"
    USAGE = "Usage"
    """No command was recognised, or only help was asked for."""


TERMINAL_GATES = frozenset({Operation.TERMINAL_STATE, Operation.GATE, Operation.FINALIZE})
"""The operations whose data is a terminal record. Reading a saved envelope depends on this."""


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    BLOCKED = 2
    NOT_FINISHED = 3


class CommandLine(Model):
    """A closeout command to run next, and a sentence that an agent can act on."""

    tool: str
    args: list[str]
    hint: str


T = TypeVar("T")
Omitted = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A field whose key is left out of the JSON when it is None. Any other None is written as null."""


class Data(Model):
    """What a command reports in its envelope's `data`. The models are in the package `data`."""

    model_config = ConfigDict(extra="forbid")

    @property
    def conclusion(self) -> str | None:
        """The terminal state or the verdict, for a command that reaches one."""
        return None


class SharedData(Data):
    """The keys that can follow a command's own, whether it succeeded or ended in an error."""

    patch: Omitted[str] = Field(default=None, description="Where finalize saved unpublished work.")
    next_step: Omitted[CommandLine] = None
    feedback: Omitted[str] = Field(
        default=None, description="A prompt for the agent, if a gate or a finalize did not succeed."
    )


class Envelope(Model):
    """The result of a closeout command."""

    model_config = ConfigDict(extra="forbid")

    schema_version: Version
    provider: ProviderName
    operation: Operation
    status: Status
    next_action: Text
    warnings: list[str]
    data: dict[str, Any]


_HELPER_EXIT = {
    Status.SUCCEEDED: ExitCode.OK,
    Status.MANUAL_REQUIRED: ExitCode.OK,
    Status.FAILED: ExitCode.FAILED,
    Status.BLOCKED: ExitCode.BLOCKED,
}


D_co = TypeVar("D_co", bound=Data, covariant=True)
Other = TypeVar("Other", bound=Data)


class Result(Struct, Generic[D_co], frozen=True):
    """What an operation returns. The host adds who ran what to make it an envelope."""

    status: Status
    next_action: str
    data: D_co
    next_step: NextStep | None = None
    warnings: tuple[str, ...] = ()
    gate_exit: ExitCode | None = None
    provider: ProviderName | None = None
    """Set where the result is about a provider that need not be the checkout's."""
    patch: str | None = None
    """The file in which finalize saved unpublished work."""
    feedback: "Feedback | None" = None

    @property
    def exit_code(self) -> ExitCode:
        return _HELPER_EXIT[self.status] if self.gate_exit is None else self.gate_exit

    def holding(self, data: Other) -> "Result[Other]":
        """The same result with other data, for a command that builds on another's."""
        return replace(cast("Result[Other]", self), data=data)

    def envelope(
        self,
        operation: Operation,
        provider: ProviderName,
        next_step: CommandLine | None = None,
        feedback: str | None = None,
    ) -> Envelope:
        shared = SharedData(patch=self.patch, next_step=next_step, feedback=feedback)
        return Envelope(
            schema_version=1,
            provider=provider,
            operation=operation,
            status=self.status,
            next_action=self.next_action,
            warnings=list(dict.fromkeys(self.warnings)),
            data=self.data.model_dump(by_alias=True) | shared.model_dump(),
        )


def is_envelope(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == Envelope.model_fields.keys()
