"""A report's tables, cut to a size that a log or a job summary can hold."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from closeout.domain.text.words import shorten

MOST_ROWS = 40
LONGEST_CELL = 1000
LONGEST_LISTED_CELL = 200

Row = tuple[str, ...]


class Table(Struct, frozen=True):
    """A table whose first column names a thing, and whose second says how it stands."""

    headings: Row
    rows: list[Row]
    links: tuple[str, ...] = ()
    """For each row, the page that its first cell names."""
    folded: str = ""
    """A sentence in place of the rows that have nothing to report."""
    caption: str = ""
    long_columns: int = 0
    """How many of the last columns get a line of their own in a terminal."""


def short_table(headings: Row, rows: Sequence[Row], folded: str = "") -> Table:
    """A table that backs an answer up. Only its first rows are shown."""
    shown = [tuple(shorten(cell, LONGEST_CELL) for cell in row) for row in rows[:MOST_ROWS]]
    return Table(headings, shown + more_rows(len(rows) - MOST_ROWS), folded=folded)


def full_table(headings: Row, rows: Iterable[Row]) -> Table:
    """A table that is the answer itself. Every row is shown, with shorter cells."""
    shown = [tuple(shorten(cell, LONGEST_LISTED_CELL) for cell in row) for row in rows]
    return Table(headings, shown)


def fold(label: str, names: Iterable[str]) -> str:
    """The sentence that stands for these rows, if there are any."""
    listed = ", ".join(names)
    return f"{label}: {listed}." if listed else ""


def more_rows(number: int, columns: int = 3) -> list[Row]:
    """The last row of a table that leaves `number` rows out, if it leaves any."""
    return (
        [("...", *[""] * (columns - 2), f"{number} more are in the envelope.")]
        if number > 0
        else []
    )
