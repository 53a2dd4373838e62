"""Renders the short form of `report`."""

from closeout.domain.report.trend import run_groups
from closeout.domain.result.data.report import OUTCOMES, ReportData
from closeout.domain.result.envelope import ProviderName
from closeout.domain.text.words import shorten
from closeout.render import story
from closeout.render.details import Details, renderer
from closeout.render.page.notes import noted_changes, web_address
from closeout.render.tables import MOST_ROWS, Row, Table, more_rows

_MOST_NOTED = 10
_LONGEST_TITLE, _LONGEST_MESSAGE = 60, 200


@renderer.register
def _report(data: ReportData, _: ProviderName) -> Details:
    files = [(label, name) for label, name in (("Page", data.html), ("CSV", data.csv)) if name]
    return Details(
        f"Read {story.scope(data, story.place(data))}.",
        facts=[*story.headlines(data), *files],
        tables=[_agents(data), _rules(data), _notes(data), _runs(data)],
    )


def _agents(data: ReportData) -> Table:
    groups = story.groups(data)
    seen = [name for name in OUTCOMES if any(tally.outcomes.get(name) for _, tally in groups)]
    is_timed = any(tally.median_hours_to_merge is not None for _, tally in groups)
    rows = [
        (
            name,
            f"{tally.changes:,}",
            *(f"{tally.outcomes.get(outcome, 0):,}" for outcome in seen),
            *[story.duration(tally.median_hours_to_merge)] * is_timed,
            story.rate(tally.with_findings, tally.judged),
        )
        for name, tally in groups
    ]
    timed = ["Median to merge"] * is_timed
    headings = ("Who", "Changes", *map(str.capitalize, seen), *timed, "Findings")
    return Table(headings, rows, folded=story.UNDERCOUNT if rows else "", caption="Outcomes")


def _rules(data: ReportData) -> Table:
    rows: list[Row] = [
        (
            row.rule,
            f"level {row.level}",
            story.rate(row.blocked, row.judged),
            f"{row.blocked_of_agents:,}",
        )
        for row in data.rules
        if row.judged
    ]
    headings = ("Rule", "Today", "Would block", "Of those, agents'")
    return Table(headings, rows, caption="Changes that each rule would have blocked at fail")


def _notes(data: ReportData) -> Table:
    """The newest changes that have something to look at, each with its first such thing."""
    noted = noted_changes(data.changes)
    shown, many = noted[:_MOST_NOTED], len(data.repositories) > 1
    rows: list[Row] = [
        (
            f"{note.change.repository} {note.change.name}" if many else note.change.name,
            f"{note.kind} and {len(others):,} more" if others else note.kind,
            note.who,
            shorten(note.change.title, _LONGEST_TITLE),
            shorten(
                f"{note.place}: {note.message}" if note.place else note.message, _LONGEST_MESSAGE
            ),
        )
        for note, *others in shown
    ]
    rows += more_rows(len(noted) - len(shown), 5)
    links = tuple(web_address(notes[0].change.url) or "" for notes in shown)
    headings = ("Change", "Kind", "Who", "Title", "Detail")
    return Table(headings, rows, links, caption="Newest findings and losses", long_columns=1)


def _runs(data: ReportData) -> Table:
    groups = run_groups(data.runs.envelopes if data.runs else [])
    rows: list[Row] = [
        (
            group.operation.lower(),
            shorten(" ".join(filter(None, (group.repository, group.workflow, group.agent))), 80)
            or ("unnamed" if group.is_attributed else "unattributed"),
            story.rate(group.without_pull_request, group.runs),
            ", ".join(f"{number:,} {state}" for state, number in group.states),
        )
        for group in groups[:MOST_ROWS]
    ]
    rows += more_rows(len(groups) - MOST_ROWS, 4)
    return Table(("Command", "Of", "No pull request", "Ended as"), rows, caption="Saved runs")
