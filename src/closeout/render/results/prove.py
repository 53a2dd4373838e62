"""Renders `prove`."""

from closeout.domain.result.data.prove import ProveData, ProvedTest
from closeout.domain.result.envelope import ProviderName
from closeout.domain.text.words import count, listing, shorten
from closeout.render.details import Details, renderer
from closeout.render.findings import line_notes, unread_table
from closeout.render.tables import MOST_ROWS, Row, Table, more_rows

_TRIALS = {
    "new_tests_old_code": "New test, old code",
    "new_tests_new_code": "New test, new code",
    "old_tests_old_code": "Old test, old code",
    "old_tests_new_code": "Old test, new code",
}


@renderer.register
def _prove(data: ProveData, _: ProviderName) -> Details:
    found = f" {count(len(data.findings), 'finding')}." if data.findings else ""
    seconds = sum(run.seconds for run in data.runs)
    facts = [("Base", data.base[:7])] if data.base else []
    if data.runs:
        facts.append(("Runs", f"{len(data.runs)}, in {seconds:.1f} s"))
        if data.helpers:
            facts.append(("Taken for tests' helpers", listing(data.helpers)))
    return Details(
        data.summary + found,
        facts,
        [_tests_table(data.tests), unread_table(data.unread)],
        line_notes(data.annotations),
        headline="Proved" if data.proved else "Not proved",
        is_doubtful=not data.proved,
    )


def _tests_table(tests: list[ProvedTest]) -> Table:
    """It has a column for each combination that was run."""
    trials = [key for key in _TRIALS if any(getattr(test, key) for test in tests)]

    def row(test: ProvedTest) -> Row:
        results = ((getattr(test, key) or "").replace("-", " ") for key in trials)
        name = f"{test.path.rpartition('/')[2]}: {test.name}"
        return (shorten(name, 80), test.change, *results, test.meaning)

    headings = ("Test", "Change", *(_TRIALS[key] for key in trials), "Meaning")
    rest = more_rows(len(tests) - MOST_ROWS, len(headings))
    return Table(headings, [*map(row, tests[:MOST_ROWS]), *rest])
