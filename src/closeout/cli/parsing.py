"""Turns a command line into an invocation. Bad usage becomes one too, to get its envelope."""

from collections import deque
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NoReturn

import click
from msgspec import Struct, field

from closeout import __version__
from closeout.cli import arguments
from closeout.cli.arguments import TextRequested, usage_error
from closeout.cli.commands import COMMANDS, GROUPS
from closeout.cli.flags import OUTPUT_FLAGS
from closeout.cli.invocation import Invocation, StepSettings, bad_usage, format_of
from closeout.cli.registry import USAGE, Command
from closeout.domain.records import replace
from closeout.domain.result.data.general import UsageData
from closeout.domain.result.envelope import Operation, Result, Status
from closeout.domain.result.errors import CloseoutError

_CI = Command("ci", Operation.USAGE, examples=["", "--format json"])
_ABOUT_CI = "Run as a CI step, from INPUT_* and the event."
_OUTPUT_KEYS = {flag.label: flag.key for flag in OUTPUT_FLAGS}


class CiRequest(Struct, frozen=True):
    """`closeout ci`, whose command comes from the step's inputs. Its flags override inputs."""

    inputs: Mapping[str, str]


def parse(argv: Sequence[str]) -> Invocation | CiRequest:
    """Reads a command line. It never raises for bad usage, and never prints."""
    if argv[:1] == ["help"]:
        words = list(takewhile(lambda word: not word.startswith("-"), argv[1:]))
        argv = [*words, "--help", *argv[1 + len(words) :]]
    known = [name.split() for name in (*COMMANDS, *GROUPS, _CI.name)]
    longest = max((words for words in known if words == list(argv[: len(words)])), key=len)
    name = " ".join(longest)
    command = _CI if name == _CI.name else COMMANDS.get(name, USAGE)
    words_after = argv[len(name.split()) :]
    split = _split(words_after, command)
    try:
        if command is USAGE:
            _answer_for_group(name, words_after, split.rest)
        if split.lacks_value:
            raise usage_error(name, f"Option '{split.lacks_value}' requires an argument.")
        if command is not _CI:
            return arguments.invocation_of(command, split.rest, split.output)
        flags = arguments.read_flags(command, split.rest, split.output, _ABOUT_CI)
        return CiRequest({f.name: flags[f.key] for f in command.all_flags if flags[f.key]})
    except TextRequested as request:
        result = Result(Status.SUCCEEDED, "Nothing is needed.", UsageData(text=str(request)))
        return Invocation(USAGE, lambda _: result, format=format_of(split.output))
    except CloseoutError as error:
        if command is _CI:
            return replace(bad_usage(USAGE, error, split.output), step=StepSettings())
        return bad_usage(command, error, split.output)


class _Split(Struct):
    """A command's arguments, with the values of --format and --envelope taken out."""

    output: dict[str, str] = field(default_factory=dict)
    rest: list[str] = field(default_factory=list)
    lacks_value: str | None = None
    """An option that has no value after it."""


def _split(words: Sequence[str], command: Command) -> _Split:
    """Takes the output flags out for bad usage to honour, as click keeps nothing after an error."""
    options = [flag for flag in command.all_flags if flag.kind == "option"]
    with_value = {f"--{name}" for flag in options for name in (flag.name, flag.alias) if name}
    split, left = _Split(), deque(words)
    while left and left[0] != "--":
        word = left.popleft()
        option, equals, value = word.partition("=")
        if option in with_value and not equals:
            # An unset shell variable leaves `--base --format json`.
            if not left or (left[0] in _OUTPUT_KEYS and len(left) > 1 and left[1][:1] != "-"):
                split.lacks_value = option
                continue
            value = left.popleft()
        if option in _OUTPUT_KEYS:
            split.output[_OUTPUT_KEYS[option]] = value
        else:
            split.rest.append(f"{option}={value}" if option in with_value else word)
    split.rest += left
    return split


def _answer_for_group(name: str, words: Sequence[str], rest: Sequence[str]) -> NoReturn:
    """Raises the help, the version or the error for a line that names no command of a group."""
    group = click_group(name)
    try:
        context = group.make_context(f"closeout {name}".strip(), list(rest))
        if words and not words[0].startswith("-"):
            group.resolve_command(context, list(words))
    except click.UsageError as error:
        raise usage_error(name, error.format_message()) from None
    raise usage_error(name, f"A command is missing: {', '.join(group.commands)}")


def click_group(name: str = "") -> click.Group:
    """A group with all that is in it, for its help. The empty name is closeout itself."""
    about, examples = GROUPS[name]
    group = click.Group(
        name or "closeout",
        params=[arguments.help_option()],
        help=about,
        epilog=arguments.examples_of(name, examples),
        add_help_option=False,
        no_args_is_help=False,
    )
    group.ignore_unknown_options = True  # They mean that the command is missing.
    for command in COMMANDS.values():
        if command.name.rpartition(" ")[0] == name:
            group.add_command(arguments.click_command(command))
    if not name:
        version = f"closeout {__version__}"
        group.params += [
            arguments.text_option(["--version"], "Show the version.", lambda _: version)
        ]
        for inner in filter(None, GROUPS):
            group.add_command(click_group(inner))
        group.add_command(arguments.click_command(_CI, _ABOUT_CI))
    return group
