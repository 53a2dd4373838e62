"""What every report says, in order: the outcome, the tables behind it, and what to do."""

import shlex
from collections.abc import Sequence
from importlib import import_module
from typing import Literal

from msgspec import Struct

from closeout.domain.result.envelope import CommandLine, Data, ProviderName, Result, Status
from closeout.domain.text.words import shorten
from closeout.render.details import Details, Fact, LineNote, renderer
from closeout.render.tables import LONGEST_CELL, MOST_ROWS, Table

Tone = Literal["good", "open", "bad"]
_MOST_DEFECTS = 20


class Report(Struct, frozen=True):
    """A result as people read it, before it is laid out for a terminal or as Markdown."""

    outcome: str
    headline: str
    tone: Tone
    reason: str
    facts: list[Fact]
    tables: list[Table]
    folded: str
    """One line for all the rows that have nothing to report."""
    warnings: list[str]
    next_action: str
    command: str | None
    hint: str | None
    line_notes: Sequence[LineNote]
    plain_output: str | None
    """What to print in place of the report, for a program to read."""

    @property
    def defects(self) -> list[LineNote]:
        """The first of the defects that were found at a line."""
        return [note for note in self.line_notes if note.kind][:_MOST_DEFECTS]

    @property
    def more_defects(self) -> str:
        rest = sum(bool(note.kind) for note in self.line_notes) - _MOST_DEFECTS
        return f"... and {rest} more, which are in the envelope." if rest > 0 else ""

    @property
    def title(self) -> str:
        """The plain outcome, with the name of the state beside it."""
        return f"{self.headline} ({self.outcome})" if self.headline else self.outcome

    @property
    def other_warnings(self) -> list[str]:
        """The warnings that no table shows already, and any doubt that the work is there at all."""
        shown = {f"{row[0]}: {row[2]}" for t in self.tables for row in t.rows if row[0] != "work"}
        return [warning for warning in self.warnings if warning not in shown]


def report_of(result: Result[Data], provider: ProviderName, step: CommandLine | None) -> Report:
    """The report of a result. Scrub it first: a token that is cut short cannot be found again."""
    details, outcome = _details_of(result.data, provider), result.data.conclusion or result.status
    succeeded = result.status is Status.SUCCEEDED
    tone: Tone = "good" if succeeded else "bad"
    if result.status is Status.MANUAL_REQUIRED or outcome == "INSUFFICIENT_EVIDENCE":
        tone = "open"
    if succeeded and details.is_doubtful:
        tone = "open"
    warnings = list(dict.fromkeys(result.warnings))[:MOST_ROWS]
    return Report(
        outcome=str(outcome),
        headline=details.headline or ("Blocked" if result.status is Status.BLOCKED else ""),
        tone=tone,
        reason=shorten(details.reason, 2 * LONGEST_CELL),
        facts=[(label, shorten(text, LONGEST_CELL)) for label, text in details.facts],
        tables=[table for table in details.tables if table.rows],
        folded=" ".join(table.folded for table in details.tables if table.folded),
        warnings=[shorten(warning, LONGEST_CELL) for warning in warnings],
        next_action=_after(details.reason, result.next_action)[: 8 * LONGEST_CELL],
        command=shlex.join(["closeout", step.tool, *step.args]) if step else None,
        hint=step.hint if step else None,
        line_notes=details.line_notes,
        plain_output=details.plain_output if succeeded else None,
    )


def _after(reason: str, next_action: str) -> str:
    """The next action without its account of the reason, which the report has given already."""
    rest = next_action.partition(reason)[2] if reason else ""
    return rest.strip() or next_action


def _details_of(data: Data, provider: ProviderName) -> Details:
    """Renders data, loading only the file of render/results that is named like its model's."""
    import_module(f"closeout.render.results.{type(data).__module__.rpartition('.')[2]}")
    return renderer(data, provider)
