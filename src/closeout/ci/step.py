"""What closeout needs of a CI system's step, and what the two kinds share."""

import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from closeout.domain.records import replace
from closeout.domain.text.words import shorten
from closeout.render.escaping import log_safe
from closeout.render.report import Report

_MOST_NOTES = 10
_LONGEST_NOTE = 4000


class UploadError(Exception):
    """An artifact could not be uploaded."""


class CiStep(Protocol):
    """The step of a workflow or a pipeline that closeout runs in, and reports to.

    A method that writes may raise OSError, which becomes a warning.
    """

    def results_parent(self, *, in_container: bool) -> Path:
        """A folder that later steps can read."""
        ...

    def job_name(self) -> str: ...

    def path_for_later_steps(self, path: Path) -> str: ...

    def upload(self, name: str, files: Sequence[Path]) -> None: ...

    def set_outputs(self, values: Mapping[str, str]) -> None: ...

    def write_summary(self, markdown: str, command: str) -> None: ...

    def conclude(self, report: Report, *, failing: bool) -> None:
        """Annotate the run, and set the step's result where the exit code does not."""
        ...


class Note(Struct, frozen=True):
    """An annotation of the run: an error or a warning, perhaps at a line of a file."""

    level: str
    text: str
    path: str | None = None
    line: int | None = None

    def place(self, path_key: str, line_key: str) -> dict[str, str]:
        return {path_key: log_safe(self.path), line_key: str(self.line)} if self.path else {}


def notes_of(report: Report, *, failing: bool) -> list[Note]:
    """The run's annotations: its outcome, those at a line of a file, and its warnings."""
    notes = [
        Note("error" if failing and at.is_failure else "warning", at.message, at.path, at.line)
        for at in report.line_notes
    ]
    notes += [Note("warning", warning) for warning in report.warnings]
    if report.tone != "good":
        text = " ".join(filter(None, (f"{report.title}:", report.reason, report.next_action)))
        notes.insert(0, Note("error" if failing else "warning", text))
    shown = notes[:_MOST_NOTES]
    return [replace(note, text=log_safe(shorten(note.text, _LONGEST_NOTE))) for note in shown]


def safe_artifact_name(name: str) -> str:
    return re.sub(r'["*:<>?|\\/\r\n]', "-", name)


def unused_path(folder: Path, stem: str, suffix: str) -> Path:
    """A numbered path that is not taken, so that a job's earlier results stay."""
    names = (f"{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in itertools.count(1))
    return next(folder / name for name in names if not os.path.lexists(folder / name))
