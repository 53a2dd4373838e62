"""A report for a terminal or a log. Only a terminal gets colour and wrapped lines."""

import textwrap

import click
from msgspec import Struct

from closeout.domain.text.words import shorten
from closeout.render.details import LineNote
from closeout.render.escaping import log_safe
from closeout.render.report import Report
from closeout.render.tables import LONGEST_CELL, Table

_COLOURS = {
    **dict.fromkeys(("good", "pass", "work"), "green"),
    **dict.fromkeys(("open", "warn", "unavailable"), "yellow"),
    **dict.fromkeys(("bad", "fail"), "red"),
}
_NARROWEST = 30


class Screen(Struct, frozen=True):
    """What the output can show. With no width, lines are not wrapped."""

    width: int | None = None
    colour: bool = False

    def paint(self, text: str, tone: str, *, bold: bool = False) -> str:
        colour = _COLOURS.get(tone)
        return click.style(text, fg=colour, bold=bold) if self.colour and (colour or bold) else text

    def after(self, lead: str, text: str) -> str:
        """`text` after a lead-in, with later lines aligned under its first."""
        indent, lines = len(click.unstyle(lead)), text.split("\n")
        if self.width:
            room = max(self.width - indent, _NARROWEST)
            wrapper = textwrap.TextWrapper(room, break_long_words=False, break_on_hyphens=False)
            lines = [part for line in lines for part in wrapper.wrap(log_safe(line))]
        return (lead + f"\n{' ' * indent}".join(map(log_safe, lines))).rstrip()


def render(report: Report, screen: Screen) -> str:
    widest = max((len(name) for name, _ in report.facts), default=0)
    ending = [screen.after(screen.paint("Next: ", "", bold=True), report.next_action)]
    if report.command and report.hint:
        ending += [f"Run:  {log_safe(report.command)}", log_safe(report.hint)]
    sections = [
        [_opening(report, screen)],
        [screen.after(f"  {name:{widest}}  ", text) for name, text in report.facts],
        *(_defect(note, screen) for note in report.defects),
        list(filter(None, [report.more_defects])),
        *(_table(table, screen) for table in report.tables),
        [screen.after("  ", report.folded)] if report.folded else [],
        [screen.after(screen.paint("Warning: ", "warn"), text) for text in report.other_warnings],
        ending,
    ]
    return "\n\n".join("\n".join(section) for section in sections if section)


def _defect(note: LineNote, screen: Screen) -> list[str]:
    word = "fail" if note.is_failure else "warn"
    tones = {"-": "bad", "+": "good"}
    return [
        screen.after(screen.paint(f"{word}[{note.kind}]: ", word, bold=True), note.message),
        log_safe(f"   --> {shorten(note.path, LONGEST_CELL)}:{note.line}"),
        *(screen.paint(log_safe(line), tones.get(line[0], "")) for line in note.code),
    ]


def _opening(report: Report, screen: Screen) -> str:
    title = screen.paint(report.title, report.tone, bold=True)
    if not report.reason:
        return title
    # A headline leaves too little of its line for the reason to wrap in.
    if report.headline and screen.width:
        return f"{title}\n{screen.after('', report.reason)}"
    return screen.after(f"{title}: ", report.reason)


def _table(table: Table, screen: Screen) -> list[str]:
    rows = [tuple(map(log_safe, row)) for row in (table.headings, *table.rows)]
    short = len(table.headings) - table.long_columns
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [screen.paint(log_safe(table.caption), "", bold=True)] if table.caption else []
    for number, row in enumerate(rows):
        cells = [cell.ljust(width) for cell, width in zip(row[: short - 1], widths, strict=False)]
        cells[1] = screen.paint(cells[1], row[1])
        lines.append(screen.after(f"  {'  '.join(cells)}  ", row[short - 1]))
        lines += [screen.after("      ", cell) for cell in row[short:] if cell and number]
    return lines
