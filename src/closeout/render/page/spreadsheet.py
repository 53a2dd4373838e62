"""A report's changes as CSV, in which a spreadsheet finds no formula."""

import csv
import io
import unicodedata

from closeout.domain.result.data.report import ChangeRow, ReportData
from closeout.domain.text.markdown import CONTROL

_COPIED = (
    *("repository", "id", "commit", "title", "author", "agent", "agent_sign", "by_bot", "outcome"),
    *("is_open", "is_proved", "at", "hours_to_merge", "reverted_by", "url"),
)
_COUNTED = ("judged", "findings", "kinds", "broken_rules", "unread_files")


def spreadsheet(data: ReportData) -> bytes:
    """It starts with a byte order mark, without which Excel does not read UTF-8."""
    text = io.StringIO()
    rows = ([_inert(cell) for cell in _cells(change)] for change in data.changes)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([(*_COPIED, *_COUNTED), *rows])
    return text.getvalue().encode("utf-8-sig")


def _cells(change: ChangeRow) -> list[object]:
    return [
        *(getattr(change, name) for name in _COPIED),
        change.is_judged,
        len(change.findings),
        " ".join(dict.fromkeys(finding.kind for finding in change.findings)),
        " ".join(broken.rule for broken in change.broken),
        len(change.unread),
    ]


def _inert(value: object) -> str:
    """A cell as text. Where the list separator is `;`, what follows one starts a cell too."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    parts = " ".join(CONTROL.sub(" ", str(value)).split()).split(";")
    return ";".join(f"'{part}" if _is_formula(part) else part for part in parts)


def _is_formula(text: str) -> bool:
    return unicodedata.normalize("NFKC", text).lstrip(' "').startswith(("=", "+", "-", "@"))
