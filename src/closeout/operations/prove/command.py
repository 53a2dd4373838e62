"""`prove`: do the change's tests fail without it, and do the dropped ones fail with it?"""

import os
from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct

from closeout.domain.gate.findings import Unread
from closeout.domain.proof.command import EXAMPLE, TestCommand
from closeout.domain.proof.plan import Plan, make_plan
from closeout.domain.proof.proof import Proof
from closeout.domain.proof.results import Run
from closeout.domain.records import replace
from closeout.domain.result.data.prove import ProveData
from closeout.domain.result.envelope import Result
from closeout.domain.result.errors import CloseoutError
from closeout.domain.source.lapses import find_lapses
from closeout.domain.source.paths import language_of
from closeout.domain.text.words import listing
from closeout.domain.work.edits import SUBMODULE, mode_of
from closeout.git.trees import Difference
from closeout.operations.context.context import Context
from closeout.operations.inspect.local import LocalChange
from closeout.operations.inspect.opening import grader_of, open_change
from closeout.operations.prove.concluding import Attempt, conclude
from closeout.operations.prove.running import Runner
from closeout.operations.prove.stage import Stage
from closeout.operations.prove.toolchains import was_hook_loaded
from closeout.parsers.patterns import matcher
from closeout.parsers.source.change import read_change, read_nearby
from closeout.rules.proof import RULE


class ProveRequest(Struct, frozen=True):
    run: str | None = None
    base: str | None = None
    timeout: timedelta | None = None


def prove(context: Context, request: ProveRequest) -> Result[ProveData]:
    _check_host(context)
    change = open_change(context, request.base)
    policy, grader = change.workspace.policy, grader_of(change)
    text = request.run or policy.prove.run
    if not text:
        raise CloseoutError(
            "No test command was given.",
            f"Pass --run, as in --run '{EXAMPLE}', or set prove.run in the base's policy.",
        )
    command = TestCommand(text)
    limit = policy.prove.timeout if request.timeout is None else request.timeout
    if not limit:
        raise CloseoutError("A timeout of 0 leaves no time for a run.", "Give one such as 10m.")
    differences = context.repo.trees.differences(change.fork, change.tree)
    files = [each for each in differences if not _is_submodule(each)]
    plan = _plan(change, differences, command)
    attempt = Attempt(Proof(plan))
    if attempt.proof.next_trial() and not grader.exemption(RULE):
        attempt = _attempt(change, files, plan, command, limit)
    return conclude(change, grader, attempt)


def _check_host(context: Context) -> None:
    if context.environment.variables.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise CloseoutError(
            "prove does not run on pull_request_target, where a pull request's code would be "
            "given the repository's secrets.",
            "Run it on pull_request, in a job with no secrets.",
        )
    if os.name != "posix":
        raise CloseoutError(
            "prove does not run on Windows.", "Run it on Linux, in WSL or on macOS."
        )


def _is_submodule(difference: Difference) -> bool:
    return SUBMODULE in (mode_of(difference.old), mode_of(difference.new))


def _plan(change: LocalChange, differences: Sequence[Difference], command: TestCommand) -> Plan:
    diff = change.diff
    reading = read_change(diff)
    plan = make_plan(
        reading,
        find_lapses(reading, lambda paths: read_nearby(diff, paths)),
        {each.path: bool(each.old) for each in differences},
        matcher(change.workspace.policy.inspect.ignore_paths, "inspect.ignore-paths"),
        command.can_run,
        matcher(change.workspace.policy.prove.code, "prove.code"),
    )
    why = "It is a submodule, which stays as it is in every run."
    fixed = (Unread(each.path, why) for each in differences if _is_submodule(each))
    return replace(plan, unread=(*plan.unread, *fixed)) if plan.files("new") else plan


def _attempt(
    change: LocalChange,
    differences: Sequence[Difference],
    plan: Plan,
    command: TestCommand,
    limit: timedelta,
) -> Attempt:
    context = change.workspace
    runs: list[Run] = []
    try:
        stage = Stage(change, differences, plan)
        runner = Runner(context, stage, plan, command, limit)
        try:
            while trial := Proof(plan, runs).next_trial():
                runs.append(runner.run(trial))
            attempt = Attempt(Proof(plan, runs), runner.log)
        except CloseoutError as error:
            attempt = Attempt(Proof(plan, runs), runner.log, error)
    except OSError as error:
        raise CloseoutError(
            f"The copy of the checkout could not be made: {error}.",
            "Set TMPDIR to a folder with room for it.",
        ) from None
    if stage.stale and (attempt.error or attempt.proof.failing):
        context.warn(
            f"The runs had no {listing(stage.stale)}, since a build of one version would be wrong "
            "for the other. If the tests need it, have the command build it first."
        )
    is_python = any(language_of(path) == "python" for path in plan.files("new") + plan.files("old"))
    if is_python and runs and not was_hook_loaded(stage):
        context.warn(
            "The tests' Python ignored or replaced PYTHONPATH. If the project is installed, every "
            "run tested the installed version. Have the command add to PYTHONPATH instead."
        )
    return attempt
