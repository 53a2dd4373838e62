"""How a command is declared, and the table that the files of `commands` fill."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msgspec import Struct

from closeout.cli.flags import COMMON_FLAGS, Flag
from closeout.domain.result.envelope import Data, Operation, Result
from closeout.operations.context.context import Context

T = TypeVar("T", bound=Struct)
Flags = dict[str, Any]
"""The parsed value of each flag, by its key."""
Handler = Callable[[Context, Flags], Result[Data]]

COMMANDS: dict[str, "Command"] = {}
"""Each command by its full name, such as `change-request publish`."""
HANDLERS: dict[str, Handler] = {}
"""The function that runs each command. Its docstring is the command's help."""


class Command(Struct, frozen=True):
    """A command's name, flags and traits. As a decorator, it registers the command's handler."""

    name: str
    operation: Operation
    data: Sequence[str] = ()
    """The models that its `data` can be, within `domain.result.data`. They load on demand."""
    examples: Sequence[str] = ("",)
    """Arguments for the examples in its help."""
    flags: Sequence[Flag] = ()
    reads_policy: bool = False
    """Whether it reads --config itself. For any other command, the file is only checked."""
    offline: bool = False
    """Whether it never uses the network."""
    detects_provider: bool = True
    """Whether its envelope names the checkout's provider."""
    prints_value: bool = False
    """Whether it prints one value for a program, and so sets no CI outputs unless `ci` ran it."""
    errors_to_stderr: bool = False
    """Whether a failure's text stays off stdout, where `$(...)` would take it for the value."""
    in_recipes: bool = True
    """Whether a recipe may run it. None may that would reach outside the simulation."""

    @property
    def all_flags(self) -> list[Flag]:
        """Its own flags, and then the common ones that it has no version of."""
        own = {flag.name for flag in self.flags}
        return [*self.flags, *(flag for flag in COMMON_FLAGS if flag.name not in own)]

    def __call__(self, handler: Handler) -> Handler:
        COMMANDS[self.name], HANDLERS[self.name] = self, handler
        return handler


USAGE = Command("usage", Operation.USAGE, detects_provider=False, prints_value=True)
"""Stands in for a command when none was recognised, or only help was asked for."""


def take(kind: type[T], flags: Flags) -> T:
    """A request of this kind, filled from the given flags that it has fields for."""
    names = kind.__struct_fields__
    return kind(**{name: flags[name] for name in names if flags.get(name) is not None})
