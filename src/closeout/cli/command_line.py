"""Spells a next step as a command line, from the flags that its command declares."""

from collections.abc import Mapping
from datetime import timedelta

from msgspec.structs import asdict

from closeout.cli.flags import COMMON_FLAGS, OUTPUT_FLAGS
from closeout.cli.invocation import Invocation
from closeout.cli.registry import COMMANDS, USAGE, Command
from closeout.domain.result.envelope import CommandLine
from closeout.domain.result.next_step import HELP, NextStep
from closeout.domain.text.duration import format_duration
from closeout.operations.context.environment import Options

_STDIN = "-"


def command_line(step: NextStep, ran: Invocation) -> CommandLine:
    """The line that runs `step` as it stands. `ran` is the run that suggests it."""
    own = "" if ran.command is USAGE else ran.command.name
    name = step.command or own
    if name in (HELP, ""):
        return CommandLine(tool=HELP, args=own.split(), hint=step.hint)
    flags = dict(ran.flags) if step.keeps_flags else {}
    if step.command:
        flags |= _usual_left_out({f.key: getattr(ran.options, f.key, None) for f in COMMON_FLAGS})
    # How a result is shown and where it is saved are left to whoever runs the step.
    flags |= {flag.key: None for flag in OUTPUT_FLAGS}
    flags |= _usual_left_out(step.flags)
    tool, *args = [*name.split(), *_spelled(COMMANDS[name], flags)]
    piped = " It needs the same input on stdin." if _STDIN in args else ""
    return CommandLine(tool=tool, args=args, hint=step.hint + piped)


def _usual_left_out(flags: Mapping[str, object]) -> dict[str, object]:
    """The flags without a checkout, provider or policy that is the default or came from stdin."""
    usual = asdict(Options())
    return {k: None if k in usual and v in (usual[k], _STDIN) else v for k, v in flags.items()}


def _spelled(command: Command, flags: Mapping[str, object]) -> list[str]:
    options: list[str] = []
    arguments: list[str] = []
    for flag in command.all_flags:
        given = flags.get(flag.key)
        for value in given if isinstance(given, tuple) else (given,):
            if value is None or value is False:
                continue
            text = format_duration(value) if isinstance(value, timedelta) else str(value)
            if flag.kind == "argument":
                arguments.append(text)
            else:
                options += [flag.label] if flag.kind == "switch" else [flag.label, text]
    if any(word.startswith("-") and word != _STDIN for word in arguments):
        return [*options, "--", *arguments]
    return [*arguments, *options]
