"""Lists all that is worth a look in a report's changes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from closeout.domain.result.data.report import ChangeRow

_OF_OUTCOME = {
    "merged-empty": "Merging it changed nothing.",
    "hollow": "Its commits change nothing.",
}


class Note(NamedTuple):
    """A finding, a rule that is broken without one, or an outcome that delivered nothing."""

    change: ChangeRow
    kind: str
    message: str
    place: str = ""

    @property
    def who(self) -> str:
        return self.change.agent or ("other bots" if self.change.by_bot else "people")


def noted_changes(changes: Sequence[ChangeRow]) -> list[list[Note]]:
    """The notes of each change that has any, newest first."""
    newest = sorted(changes, key=lambda change: change.at, reverse=True)
    return [notes for change in newest if (notes := list(_notes_of(change)))]


def _notes_of(change: ChangeRow) -> Iterator[Note]:
    told = {finding.rule for finding in change.findings}
    if change.outcome in _OF_OUTCOME:
        told.add("work")
        yield Note(change, change.outcome, _OF_OUTCOME[change.outcome])
    if change.reverted_by:
        yield Note(change, "reverted", f"Commit {change.reverted_by[:7]} took it back.")
    for finding in change.findings:
        place = ":".join(map(str, filter(None, (finding.path, finding.line))))
        yield Note(change, finding.kind, finding.message, place)
    for broken in change.broken:
        if broken.rule not in told:
            yield Note(change, "no-work" if broken.rule == "work" else broken.rule, broken.detail)


def web_address(url: str | None) -> str | None:
    """The address if it is safe to link to. A saved envelope could hold a `javascript:` one."""
    return url if url and url.startswith(("https://", "http://")) else None
