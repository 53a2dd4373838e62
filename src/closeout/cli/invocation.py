"""A command that has been parsed and is ready to run."""

from collections.abc import Callable, Mapping
from typing import NoReturn

from msgspec import Struct, field

from closeout.cli.flags import ENVELOPE, FORMAT
from closeout.cli.registry import Command
from closeout.domain.result.envelope import Data, Result
from closeout.domain.result.errors import CloseoutError
from closeout.operations.context.context import Context
from closeout.operations.context.environment import Options


class StepSettings(Struct, frozen=True):
    """How `closeout ci` reports to its CI system."""

    fail_on_error: bool = True
    upload_artifact: bool = True
    artifact_name: str | None = None
    warnings: tuple[str, ...] = ()


class Invocation(Struct, frozen=True):
    """What to run, and how its result is to be handed over."""

    command: Command
    action: Callable[[Context], Result[Data]]
    options: Options = Options()
    format: str = "text"
    step: StepSettings | None = None
    """Set when `closeout ci` runs it."""
    flags: Mapping[str, object] = field(default_factory=dict)
    """The parsed value of each flag, by its key."""


def refusing(error: CloseoutError) -> Callable[[Context], Result[Data]]:
    """An action that only raises this error."""

    def action(_: Context) -> NoReturn:
        raise error

    return action


def bad_usage(command: Command, error: CloseoutError, given: Mapping[str, object]) -> Invocation:
    """An invocation that reports an error, in the format and the file that `given` asks for."""
    options = Options(envelope=str(given.get(ENVELOPE.key) or "") or None)
    return Invocation(command, refusing(error), options, format_of(given))


def format_of(given: Mapping[str, object]) -> str:
    """The format that flags ask for before they are checked. Anything but json is text."""
    return "json" if str(given.get(FORMAT.key)).casefold() == "json" else "text"
