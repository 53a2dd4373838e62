"""Hands a result to everyone who waits for it: a file, the CI system, and stdout."""

import itertools
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from closeout.ci.environment import is_azure_pipelines
from closeout.ci.inputs_outputs import SavedFiles, output_values
from closeout.ci.step import CiStep, UploadError, unused_path
from closeout.cli.execution import FinishedRun
from closeout.cli.invocation import Invocation, StepSettings
from closeout.domain.clock import Clock
from closeout.domain.records import replace
from closeout.domain.result.envelope import ExitCode, Operation
from closeout.domain.result.errors import CloseoutError
from closeout.operations.context.files import write_atomically
from closeout.render import markdown, terminal
from closeout.render.escaping import json_for_logs, log_safe

RESULTS_FOLDER = ".closeout-results"


def _ci_step_of(invocation: Invocation, environ: Mapping[str, str], clock: Clock) -> CiStep | None:
    """The CI step that this process runs in, if it is to be told of the result."""
    if invocation.command.prints_value and not invocation.step:
        return None
    if is_azure_pipelines(environ):
        from closeout.ci.azure.step import AzureStep

        return AzureStep(environ, sys.stderr if invocation.format == "json" else sys.stdout)
    if invocation.step or environ.get("GITHUB_OUTPUT"):
        from closeout.ci.github.step import ActionsStep

        return ActionsStep(environ, clock)
    return None


class Reporter:
    """Saves and shows a run's result. In CI it gives the invocation a default envelope file."""

    def __init__(self, invocation: Invocation, environ: Mapping[str, str], clock: Clock) -> None:
        self._environ = environ
        self._step = _ci_step_of(invocation, environ, clock)
        self._file_was_named = invocation.options.envelope is not None
        self._files = [Path(name) for name in (invocation.options.envelope,) if name]
        if self._step and not self._file_was_named:
            usual = Path(_default_file(self._step, invocation))
            # If the workspace's disk is full, the rescue patch still has to be uploaded.
            spare = Path(tempfile.gettempdir(), f"closeout-{os.urandom(4).hex()}-{usual.name}")
            self._files = [usual, spare]
            options = replace(invocation.options, envelope=str(usual))
            invocation = replace(invocation, options=options)
        self.invocation = invocation

    def report(self, run: FinishedRun) -> int:
        """Hands the result over, and returns the process's exit code."""
        step, settings = self._step, self.invocation.step
        run, path = self._save(run.warned(*(settings.warnings if settings else ())))
        if step and settings and settings.upload_artifact and path:
            run, path = self._save(self._upload(step, settings, run, path))
        code = run.exit_code if settings is None or settings.fail_on_error else ExitCode.OK
        if step:
            run, prompt = self._save_feedback(step, run)
            files = (step.path_for_later_steps(file) if file else "" for file in (path, prompt))
            values = output_values(run.envelope, SavedFiles(*files))
            # Later steps tend to echo outputs.
            safe = {name: log_safe(value) for name, value in values.items()}
            run = _write_or_warn(run, "outputs", lambda: step.set_outputs(safe))
        # The Action and the task cannot run `prove`, so it reports from a script's step too.
        if step and (settings or run.command.operation is Operation.PROVE):
            command = run.command.name
            summary = markdown.render(run.report, command)
            run = _write_or_warn(run, "summary", lambda: step.write_summary(summary, command))
            step.conclude(run.report, failing=code is not ExitCode.OK)
        self._show(run)
        return code

    def _save(self, run: FinishedRun) -> tuple[FinishedRun, Path | None]:
        """Writes the envelope, and gives its file. A default file gives way to a temporary one."""
        content = f"{json_for_logs(run.envelope.model_dump())}\n".encode() if self._files else b""
        cause = ""
        for path in self._files:
            try:
                write_atomically(path, content)
            except OSError as error:
                cause = cause or f"The envelope could not be saved to {path}: {error.strerror}."
            else:
                return run, path
        if cause and self._file_was_named:
            fix = "Pass --envelope with a file that can be written."
            return run.failed(CloseoutError(cause, fix)), None
        return run.warned(*filter(None, [cause])), None

    def _save_feedback(self, step: CiStep, run: FinishedRun) -> tuple[FinishedRun, Path | None]:
        if run.feedback is None:
            return run, None
        folder = _results_folder(step, self.invocation)
        file = unused_path(folder, f"{run.command.name}-feedback", ".md")
        try:
            write_atomically(file, run.feedback.encode())
        except OSError as error:
            return run.warned(f"The feedback could not be saved to {file}: {error.strerror}."), None
        return run, file

    def _upload(
        self, step: CiStep, settings: StepSettings, run: FinishedRun, path: Path
    ) -> FinishedRun:
        words = dict.fromkeys(
            filter(None, ("closeout", step.job_name(), *run.command.name.split()))
        )
        try:
            step.upload(settings.artifact_name or "-".join(words), [path, *run.attachments])
        except (UploadError, OSError) as error:
            return run.warned(
                f"The envelope was not uploaded as an artifact: {error}. Upload the file at the "
                "output envelope-path yourself, and set upload-artifact to false."
            )
        return run

    def _show(self, run: FinishedRun) -> None:
        screen, stream = terminal.Screen(), sys.stdout
        if sys.stdout.isatty():
            colour = not self._environ.get("NO_COLOR") and self._environ.get("TERM") != "dumb"
            screen = terminal.Screen(shutil.get_terminal_size().columns, colour)
        if self.invocation.format == "json":
            text = json_for_logs(run.envelope.model_dump())
        elif run.report.plain_output is not None:
            text = run.report.plain_output
        else:
            text = terminal.render(run.report, screen)
        if run.command.errors_to_stderr and run.exit_code:
            stream = sys.stdout if self.invocation.format == "json" else sys.stderr
        try:
            print(text, end="\n" if text else "", file=stream, flush=True)
        except BrokenPipeError:
            # The reader has left. Keep Python from complaining when it flushes again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _default_file(step: CiStep, invocation: Invocation) -> str:
    folder = _results_folder(step, invocation)
    return str(unused_path(folder, invocation.command.name.replace(" ", "-"), ".json"))


def _results_folder(step: CiStep, invocation: Invocation) -> Path:
    parent = step.results_parent(in_container=invocation.step is not None)
    # A pull request could plant a link here, to have root write somewhere else.
    folders = (parent / f"{RESULTS_FOLDER}{number or ''}" for number in itertools.count())
    folder = next(f for f in folders if not f.is_symlink() and not f.is_file())
    with suppress(OSError):
        write_atomically(folder / ".gitignore", b"*\n")
    return folder


def _write_or_warn(run: FinishedRun, what: str, write: Callable[[], None]) -> FinishedRun:
    try:
        write()
    except OSError as error:
        return run.warned(f"The step's {what} could not be written: {error}.")
    return run
