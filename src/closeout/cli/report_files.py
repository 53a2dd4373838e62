"""Saves a report as a page and as CSV."""

from collections.abc import Sequence
from pathlib import Path

from closeout.domain.records import replace
from closeout.domain.result.data.report import ReportData
from closeout.domain.result.envelope import Result, Status
from closeout.domain.result.errors import CloseoutError
from closeout.operations.context.context import Context
from closeout.operations.context.files import write_atomically
from closeout.render.escaping import scrubbed


class ReportFiles:
    """The files that a report is saved in. Their names are checked before the work starts."""

    def __init__(
        self, context: Context, html: str | None, csv: str | None, shards: Sequence[str]
    ) -> None:
        envelope = context.options.envelope
        if not html and context.pipeline.host and envelope and envelope.endswith(".json"):
            html = f"{envelope.removesuffix('.json')}.html"
        self._context = context
        self._names = {flag: name for flag, name in (("html", html), ("csv", csv)) if name}
        others = [("envelope", envelope), ("config", context.options.config)]
        others += [("merge", name) for name in shards]
        taken = {Path(name).resolve(): flag for flag, name in others if name}
        for flag, name in self._names.items():
            if name == "-" or Path(name).is_dir():
                raise CloseoutError(f"--{flag} {name} is not a file.", _fix(flag))
            if (other := taken.setdefault(Path(name).resolve(), flag)) != flag:
                raise CloseoutError(f"--{flag} and --{other} name the same file.", _fix(flag))

    def save(self, result: Result[ReportData]) -> Result[ReportData]:
        """A file that cannot be written fails the run, whose envelope still holds the data."""
        if not self._names:
            return result
        data, saved = scrubbed(result.data, self._context.secrets), {}
        for flag, name in self._names.items():
            try:
                write_atomically(Path(name), _content(flag, data))
            except OSError as error:
                action = f"{name} could not be saved: {error.strerror}. {_fix(flag)}"
                result = replace(result, status=Status.FAILED, next_action=action)
            else:
                saved[flag] = name
                self._context.journal.attachments.append(Path(name))
        return result.holding(result.data.model_copy(update=saved))


def _content(flag: str, data: ReportData) -> bytes:
    if flag == "csv":
        from closeout.render.page.spreadsheet import spreadsheet

        return spreadsheet(data)
    from closeout.render.page.html import page

    return page(data).encode()


def _fix(flag: str) -> str:
    return f"Pass --{flag} with a file of its own that can be written."
