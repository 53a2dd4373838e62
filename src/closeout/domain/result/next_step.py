"""The command that a result suggests, as data. `cli/command_line.py` spells it out.

A flag is named as in Python, so `--change-request` is `change_request`. None or False leaves it
out. Every step runs against this run's checkout, provider and policy, unless it names others.
"""

from collections.abc import Mapping

from msgspec import Struct

FlagValue = str | bool | tuple[str, ...] | None
HELP = "help"
"""In place of a command's name: the help of the command that ran."""


class NextStep(Struct, frozen=True):
    command: str | None
    """Such as `change-request ready`. None is the command that ran."""
    hint: str
    """A sentence that an agent can act on."""
    flags: Mapping[str, FlagValue]
    keeps_flags: bool
    """Whether it also gets each flag of this run that it takes."""


def suggest(command: str, hint: str, /, **flags: FlagValue) -> NextStep:
    """A command with these flags."""
    return NextStep(command, hint, flags, keeps_flags=False)


def continue_with(command: str, hint: str, /, **changes: FlagValue) -> NextStep:
    """Another command, with the flags that it shares with this run, and these changes."""
    return NextStep(command, hint, changes, keeps_flags=True)


def rerun(hint: str, /, **changes: FlagValue) -> NextStep:
    """The same command with the same flags, and these changes."""
    return NextStep(None, hint, changes, keeps_flags=True)
