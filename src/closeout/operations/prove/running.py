"""Runs the test command for one trial, and reads its report."""

import re
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from closeout.domain.limits import LARGEST_TEST_REPORT, too_large
from closeout.domain.proof.command import TestCommand
from closeout.domain.proof.matching import read_run, unreported_run
from closeout.domain.proof.plan import Plan
from closeout.domain.proof.results import Case, Run
from closeout.domain.proof.sides import NEW_ON_NEW, NEW_ON_OLD, Side, Trial
from closeout.domain.proof.variables import passed_on
from closeout.domain.records import replace
from closeout.domain.result.data.prove import CommandRun
from closeout.domain.result.errors import CloseoutError
from closeout.domain.secrets.masking import redact, redact_foreign
from closeout.domain.text.duration import format_duration
from closeout.domain.text.words import count, listing, shorten
from closeout.operations.context.context import Context
from closeout.operations.prove.process import Ended, run_script
from closeout.operations.prove.stage import Stage
from closeout.operations.prove.toolchains import keeping_hook, toolchain_variables
from closeout.parsers.runner_report import read_cases

_COLOURS = re.compile(r"(?:\x1b|#x1B)\[[0-9;?]*[A-Za-z]")
_SECONDS_BETWEEN_SIGNS = 30
_LINES_SHOWN = 30
_HANG = "Look for a test that hangs, or raise --timeout."
_HANG_FIXED = (
    "They finished on the new code. If the change fixes a hang, give its test a time limit of its "
    "own, so that it fails on the old code."
)


class Runner:
    def __init__(
        self, context: Context, stage: Stage, plan: Plan, command: TestCommand, limit: timedelta
    ) -> None:
        self._context, self._stage, self._plan = context, stage, plan
        self._command, self._limit = command, limit
        self._say = context.environment.progress
        self._places = str(stage.checkout), str(stage.root)
        given = passed_on(context.environment.variables, context.secrets, *self._places)
        self._variables = given | toolchain_variables(stage, plan.changed(Side.CODE), given)
        self._test_files = stage.test_files
        self.log: list[CommandRun] = []

    def run(self, trial: Trial) -> Run:
        """Raises an error if the command gives no results. Its last lines are then shown."""
        files, number = self._plan.files(trial.tests), len(self.log) + 1
        again = " again" if any((run.tests, run.code) == trial for run in self.log) else ""
        self._say(f"Run {number}: {trial}{again} ({listing(files, 3)})")
        self._stage.set_for(trial)
        folder = self._stage.scratch / f"run-{number}"
        folder.mkdir()
        report, script = folder / "report.xml", folder / "command.sh"
        text = self._command.script(files, str(report), *self._places)
        text = keeping_hook(text, self._stage)
        script.write_text(text, errors="surrogateescape")
        limit = self._limit.total_seconds()
        folders = self._stage.root, self._context.repo.scratch
        ended = run_script(script, *folders, self._variables, limit, self._ticker())
        ended = ended._replace(output=self._cleaned(ended.output))
        seconds = round(ended.seconds, 2)
        self.log.append(
            CommandRun(**trial._asdict(), files=files, exit_code=ended.code, seconds=seconds)
        )
        try:
            run = self._read(trial, ended, report)
        except CloseoutError:
            for line in redact_foreign(ended.output).strip().splitlines()[-_LINES_SHOWN:]:
                self._say(f"  | {line[:500]}")
            raise
        self._say(f"  {_tally(run)} in {seconds:.1f} s")
        return replace(run, shunned_source=self._stage.shunned_source(trial))

    def _ticker(self) -> Callable[[float], None]:
        signs = 0

        def tick(seconds: float) -> None:
            nonlocal signs
            if seconds // _SECONDS_BETWEEN_SIGNS > signs:
                signs += 1
                self._say(f"  still running after {format_duration(timedelta(seconds=seconds))}")

        return tick

    def _cleaned(self, text: str) -> str:
        plain = _COLOURS.sub("", text).replace(f"{self._stage.root}/", "")
        return redact(plain, self._context.secrets)

    def _read(self, trial: Trial, ended: Ended, report: Path) -> Run:
        if ended.code is None:
            raise CloseoutError(
                f"The test command timed out after {format_duration(self._limit)}, running the "
                f"{trial}.",
                _HANG_FIXED if trial == NEW_ON_OLD else _HANG,
            )
        files = sorted(report.rglob("*")) if report.is_dir() else [report]
        files = [file for file in files if file.suffix in (".xml", ".trx") and file.is_file()]
        # A shell makes the file that it redirects to, even if the tests then fail to compile.
        is_blank = not any(file.stat().st_size for file in files)
        output = ended.output if ended.code else ""
        if is_blank and (run := unreported_run(self._plan, trial, output, self._test_files)):
            return run
        if not files:
            raise _no_results("wrote no report", trial, ended)
        cases = self._cases(files, f"The report of the {trial}")
        run = read_run(self._plan, trial, cases, output, self._test_files)
        is_due = any(test.change in ("added", "edited") for test in self._plan.tests)
        if trial == NEW_ON_NEW and is_due and not (cases or run.not_loaded):
            raise _no_results("wrote a report with no test in it", trial, ended)
        return run

    def _cases(self, files: list[Path], name: str) -> list[Case]:
        if sum(file.stat().st_size for file in files) > LARGEST_TEST_REPORT:
            fix = "Run only {files}, and keep the tests' own output out of the report."
            raise CloseoutError(too_large(name, LARGEST_TEST_REPORT).message, fix)
        cases = (case for file in files for case in read_cases(file.read_bytes(), name))
        return [c._replace(message=self._cleaned(c.message)) if c.message else c for c in cases]


def _no_results(fault: str, trial: Trial, ended: Ended) -> CloseoutError:
    last = "\n".join(redact_foreign(ended.output).strip().splitlines()[-3:])
    said = f" Its output ends: {shorten(last, 300).rstrip('.')}." if last else ""
    return CloseoutError(
        f"The test command {fault} for the {trial}, and exited with {ended.code}.{said}",
        "Check that it runs these tests here, and writes JUnit XML or TRX to {report}.",
    )


def _tally(run: Run) -> str:
    states = [outcome.state for outcome in run.outcomes.values()]
    parts = [f"{states.count(s)} {s}" for s in ("passed", "failed", "skipped") if s in states]
    if run.not_loaded:
        parts.append(f"{count(len(run.not_loaded), 'file')} not loaded")
    return ", ".join(parts) or "no results for these files"
