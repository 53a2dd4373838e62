"""Lays out the chart of changes by week."""

from collections import Counter
from datetime import date, timedelta
from math import ceil

from msgspec import Struct

from closeout.domain.report.trend import Fate, by_week
from closeout.domain.result.data.report import ChangeRow

MOST_WEEKS = 52
_MOST_LABELS = 5


class Panel(Struct, frozen=True):
    """One group's counts for each week."""

    name: str
    counts: dict[date, Counter[Fate]]


class Chart(Struct, frozen=True):
    """The panels share their weeks and their scale."""

    panels: list[Panel]
    shown: list[date]
    labelled: list[date]
    every: list[date]
    """All the weeks that have a change, for the table."""
    top: int
    fates: frozenset[Fate]
    """Those that any change met."""


def chart_of(changes: list[ChangeRow], today: date) -> Chart | None:
    """A commit that is dated in the future is in the table, but does not move the chart."""
    groups = {
        "Agents": [change for change in changes if change.agent],
        "People": [change for change in changes if not change.agent and not change.by_bot],
    }
    panels = [Panel(name, by_week(its)) for name, its in groups.items() if its]
    every = sorted({week for panel in panels for week in panel.counts})
    if not every:
        return None
    last = max((week for week in every if week <= today), default=every[-1])
    length = min((last - every[0]).days // 7 + 1, MOST_WEEKS)
    shown = [last - timedelta(weeks=back) for back in reversed(range(length))]
    top = max(p.counts[week].total() for p in panels for week in shown if week in p.counts)
    fates = frozenset(fate for p in panels for counts in p.counts.values() for fate in counts)
    return Chart(panels, shown, shown[:: ceil(length / _MOST_LABELS)], every, top, fates)
