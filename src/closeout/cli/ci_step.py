"""`closeout ci`: the invocation that a CI step's inputs and event stand for."""

from collections.abc import Mapping

from closeout.ci.environment import is_undefined_macro
from closeout.ci.inputs_outputs import read_input
from closeout.cli.commands import COMMANDS
from closeout.cli.inputs import invocation_from_inputs, read_boolean
from closeout.cli.invocation import Invocation, StepSettings, bad_usage
from closeout.cli.registry import USAGE, Command
from closeout.domain.forge.pipeline import Pipeline
from closeout.domain.model import nearest
from closeout.domain.records import replace
from closeout.domain.result.envelope import Operation
from closeout.domain.result.errors import CloseoutError

_DEFAULT_COMMANDS = {"pull_request": "gate", "merge_group": "gate", "schedule": "cleanup-stale"}


def invocation_of_step(
    environ: Mapping[str, str], pipeline: Pipeline, overrides: Mapping[str, str]
) -> Invocation:
    """Reads the step's inputs. `overrides` are the flags that `closeout ci` itself was given."""
    flags = (flag for command in COMMANDS.values() for flag in command.all_flags)
    names = dict.fromkeys(flag.name for flag in flags if flag.in_ci)
    given = {name: text for name in names if (text := read_input(environ, name))} | dict(overrides)
    settings = StepSettings(artifact_name=read_input(environ, "artifact-name"))
    try:
        settings = replace(settings, fail_on_error=_is_on(environ, "fail-on-error"))
        settings = replace(settings, upload_artifact=_is_on(environ, "upload-artifact"))
        if undefined := [f"{n} is {text}" for n, text in given.items() if is_undefined_macro(text)]:
            raise CloseoutError(
                f"The input {undefined[0]}, a variable that is not defined.", "Correct its name."
            )
        command = _command(read_input(environ, "command"), pipeline)
    except CloseoutError as error:
        return replace(bad_usage(USAGE, error, given), step=settings)
    if command.operation is Operation.PROVE:
        return replace(bad_usage(command, _without_toolchain(), given), step=settings)
    taken = {flag.name for flag in command.all_flags}
    warnings = tuple(
        f"The input {name} does not apply to {command.name}."
        for name, text in given.items()
        if name not in taken and text.casefold() != "false"
    )
    settings = replace(settings, warnings=warnings)
    return replace(invocation_from_inputs(command, given), step=settings)


def _is_on(environ: Mapping[str, str], name: str) -> bool:
    return read_boolean(name, read_input(environ, name) or "true")


def _command(named: str | None, pipeline: Pipeline) -> Command:
    if named is None:
        return COMMANDS[_DEFAULT_COMMANDS.get(pipeline.event, "finalize")]
    name = " ".join(named.casefold().split())
    if name not in COMMANDS:
        guess = nearest(name, COMMANDS)
        fix = f"The nearest one is `{guess}`." if guess else f"Use one of {', '.join(COMMANDS)}."
        raise CloseoutError(f"The input command is `{named}`, which is not a command.", fix)
    return COMMANDS[name]


def _without_toolchain() -> CloseoutError:
    return CloseoutError(
        "prove cannot run in the Action or the task, since it needs your project's own toolchain.",
        "Install closeout in the job that runs your tests, and call `closeout prove` in a script.",
    )
