"""Runs one invocation to an envelope. Whatever goes wrong, there is one."""

import traceback
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from closeout.cli.cancellation import cancellable
from closeout.cli.command_line import command_line
from closeout.cli.invocation import Invocation, refusing
from closeout.cli.registry import Command
from closeout.domain.forge.pipeline import Pipeline
from closeout.domain.records import replace
from closeout.domain.result.data.general import ErrorData
from closeout.domain.result.envelope import (
    TERMINAL_GATES,
    CommandLine,
    Data,
    Envelope,
    ExitCode,
    Operation,
    ProviderName,
    Result,
    Status,
)
from closeout.domain.result.errors import BlockedError, CloseoutError, RefusedError
from closeout.domain.result.hints import default_step
from closeout.domain.result.terminal import Ending, TerminalState
from closeout.domain.text.words import shorten
from closeout.operations.context.context import Context
from closeout.operations.context.environment import PROVIDER_FLAGS, Environment, Options
from closeout.operations.context.journal import Journal
from closeout.operations.context.policy import read_policy
from closeout.operations.context.repository import Repository
from closeout.render import markdown
from closeout.render.escaping import scrubbed
from closeout.render.report import Report, report_of


class FinishedRun(Struct, frozen=True, dict=True):
    """A command's result with its next step spelled out. Its envelope and report hold no token."""

    command: Command
    provider: ProviderName
    result: Result[Data]
    next_step: CommandLine | None
    secrets: tuple[str, ...]
    attachments: tuple[Path, ...] = ()

    @property
    def exit_code(self) -> ExitCode:
        return self.result.exit_code

    @cached_property
    def envelope(self) -> Envelope:
        step = scrubbed(self.next_step, self.secrets)
        return self._scrubbed_result.envelope(
            self.command.operation, self.provider, step, self.feedback
        )

    @cached_property
    def feedback(self) -> str | None:
        """The agent's next prompt, after a gate or a finalize that did not succeed.

        `prove` gives one for findings that only warn, too.
        """
        is_judged = self.command.operation in (Operation.GATE, Operation.FINALIZE, Operation.PROVE)
        is_warning = self.command.operation is Operation.PROVE and self.result.feedback
        if not is_judged or (self.result.status is Status.SUCCEEDED and not is_warning):
            return None
        from closeout.render import feedback

        return feedback.render(self.report, self.result.feedback, self.secrets)

    @cached_property
    def report(self) -> Report:
        step = scrubbed(self.next_step, self.secrets)
        return report_of(self._scrubbed_result, self.provider, step)

    @cached_property
    def _scrubbed_result(self) -> Result[Data]:
        return Result(**scrubbed(asdict(self.result), self.secrets))

    def warned(self, *warnings: str) -> "FinishedRun":
        """The same run with more warnings."""
        if not warnings:
            return self  # This keeps the envelope, which is slow to build for a large plan.
        return replace(
            self, result=replace(self.result, warnings=(*self.result.warnings, *warnings))
        )

    def failed(self, error: CloseoutError) -> "FinishedRun":
        """The same run, ended by an error that came while its result was handed over."""
        result = failure(self.command.operation, self.provider, error)
        step = _next_step(
            result, Invocation(self.command, refusing(error)), self.provider, refused=False
        )
        return replace(self, result=result, next_step=step).warned(*self.result.warnings)


def _next_step(
    result: Result[Data], ran: Invocation, provider: ProviderName, *, refused: bool
) -> CommandLine | None:
    """The step that the operation named. A result that did not succeed always gets one."""
    step = result.next_step
    if step is None and result.status is not Status.SUCCEEDED:
        step = default_step(ran.command.operation, provider, result, refused=refused)
    return command_line(step, ran) if step else None


def failure(operation: Operation, provider: ProviderName, error: CloseoutError) -> Result[Data]:
    """The result of a command that ended in an error."""
    blocked = isinstance(error, BlockedError)
    if operation not in TERMINAL_GATES:
        status = Status.BLOCKED if blocked else Status.FAILED
        return Result(status, error.explanation, ErrorData(error=error.message), error.next_step)
    state = TerminalState.FAILED_INVALID_EVIDENCE
    if isinstance(error, BlockedError | RefusedError):
        state = TerminalState.BLOCKED_MANUAL_PROVIDER if blocked else TerminalState.FAILED
    ending = Ending(
        state=state,
        reason=error.message,
        next_action=error.explanation,
        next_step=error.next_step,
        malformed=state is TerminalState.FAILED_INVALID_EVIDENCE,
    )
    return ending.result(provider, [])


def as_error(problem: BaseException) -> CloseoutError:
    """Any exception as an error that tells the user what to do."""
    if isinstance(problem, CloseoutError):
        return problem
    if isinstance(problem, KeyboardInterrupt):
        return RefusedError("The run was cancelled.", "Run it again.")
    frame = traceback.extract_tb(problem.__traceback__)[-1]
    return CloseoutError(
        f"closeout hit an internal error at {Path(frame.filename).name}:{frame.lineno}: "
        f"{type(problem).__name__}: {shorten(str(problem), 300)}.",
        "Report it to the maintainers with this message.",
    )


def execute(invocation: Invocation, environment: Environment) -> FinishedRun:
    """Runs a command. An error, a crash or a cancellation becomes its result."""
    command, context, journal = invocation.command, None, Journal()
    provider = PROVIDER_FLAGS.get(invocation.options.provider, ProviderName.MANUAL)
    with ExitStack() as cleanup:
        try:
            options = _following_event(invocation, environment.pipeline)
            context = Context(
                options, environment, journal, Repository(options, environment, cleanup)
            )
            with cancellable():
                ended: Result[Data] | CloseoutError = _act(invocation, context)
        except (Exception, KeyboardInterrupt) as problem:
            ended = as_error(problem)
        advice = None
        if context and command.detects_provider:
            with suppress(Exception):
                provider, advice = context.repo.detection.provider, context.repo.detection.advice
        result = ended if isinstance(ended, Result) else failure(command.operation, provider, ended)
        result = replace(result, patch=str(journal.patches[-1]) if journal.patches else None)
        provider = result.provider or provider
        sound = isinstance(ended, RefusedError | BlockedError | Result)
        step = _next_step(result, invocation, provider, refused=sound)
        finished = FinishedRun(command, provider, result, step, environment.servers.secrets)
        if context is None:
            return finished
        if advice and result.status in (Status.MANUAL_REQUIRED, Status.BLOCKED):
            context.warn(advice)
        if invocation.flags.get("comment"):
            try:
                with cancellable():
                    _comment(context, finished.warned(*journal.warnings))
            except (Exception, KeyboardInterrupt) as problem:
                context.warn(f"The comment could not be written. {as_error(problem).message}")
        return replace(finished, attachments=tuple(journal.attachments)).warned(*journal.warnings)


def _following_event(invocation: Invocation, pipeline: Pipeline) -> Options:
    """The options, set to follow the CI event if the command is about that event's pull request."""
    flags, from_event = invocation.flags, pipeline.change_request_id
    if "change_request" not in flags or not from_event:
        return invocation.options
    asked_for = flags["change_request"] or (None if flags.get("branch") else from_event)
    return replace(invocation.options, follows_event=str(asked_for).lstrip("#") == from_event)


def _act(invocation: Invocation, context: Context) -> Result[Data]:
    if (config := context.options.config) and not invocation.command.reads_policy:
        read_policy(context, config)
    return invocation.action(context)


def _comment(context: Context, finished: FinishedRun) -> None:
    from closeout.domain.result.data.gate import GateData
    from closeout.operations.gate.comment import leave_comment

    data = finished.result.data
    if isinstance(data, GateData) and data.change_request:
        text = markdown.render(finished.report, finished.command.name)
        leave_comment(context, data.change_request.id, finished.command.name, text)
