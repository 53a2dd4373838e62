"""Reads saved envelopes: those of runs, and those of a report's shards."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence

from pydantic import ValidationError

from closeout.domain.model import describe
from closeout.domain.report.tallies import Gathered, told_apart
from closeout.domain.result.data.report import ChangeRow, Gap, ReportData, RepositoryRow, SavedRun
from closeout.domain.result.envelope import Envelope, Operation, SharedData, Status
from closeout.domain.result.errors import CloseoutError
from closeout.domain.result.reduction import read_step
from closeout.domain.result.terminal import RunStamp
from closeout.domain.text import json_text
from closeout.domain.text.moments import restamped
from closeout.domain.text.words import listing, shorten

_FIX = "Pass the envelopes that closeout wrote, unedited."
_MIXED = {
    "commits": "A report of its commits was left out, since a newer one has pull requests.",
    "pull-requests": "A report of its pull requests was left out, since a newer one has commits.",
}


def read_run(text: str, name: str) -> SavedRun:
    step, document = read_step(text, name), json_text.parse(text)
    data, run = document.get("data", document), None
    if step.record and data.get("run") is not None:
        try:
            run = RunStamp.model_validate(data["run"])
            run = run.model_copy(update={"at": restamped(run.at)})
        except ValueError:
            raise CloseoutError(f"{name} has a malformed `data.run`.", _FIX) from None
    # Only a stamp tells a copy of an envelope from another run that ended in the same way.
    identity = json.dumps([document, None if run else name], sort_keys=True)
    return SavedRun(
        file=name,
        digest=hashlib.sha256(identity.encode()).hexdigest()[:16],
        operation=step.operation,
        state=step.record.terminal_state if step.record else Status(document["status"]),
        change_request=step.change_request.id if step.change_request else None,
        run=run,
    )


def read_report(text: str, name: str) -> ReportData | None:
    """The data of a report's envelope, or None for the envelope of another command."""
    try:
        envelope = Envelope.model_validate(json_text.parse(text))
        if envelope.operation is not Operation.REPORT:
            return None
        if "error" in envelope.data:
            raise CloseoutError(f"{name} holds an error: {envelope.data['error']}", _FIX)
        own = {k: v for k, v in envelope.data.items() if k not in SharedData.model_fields}
        return ReportData.model_validate(own)
    except json_text.JsonError as error:
        raise CloseoutError(f"{name} is not valid JSON: {error}.", _FIX) from None
    except ValidationError as error:
        problem = shorten(describe(error), 200)
        raise CloseoutError(f"{name} is not the envelope of a report: {problem}.", _FIX) from None


def combined(reports: Sequence[ReportData]) -> Gathered:
    """All that the reports hold. Where two hold the same change, the newer report's row stays."""
    ordered = sorted(reports, key=lambda report: report.at)
    repositories: dict[str, RepositoryRow] = {}
    for row in (row for report in ordered for row in report.repositories):
        earlier = repositories.get(row.url)
        if not earlier or row.status is Status.SUCCEEDED or earlier.status is not Status.SUCCEEDED:
            repositories[row.url] = row
    names = told_apart({url: row.repository for url, row in repositories.items()})
    changes: dict[tuple[str, str | None], ChangeRow] = {}
    gaps = [gap for report in ordered for gap in report.unread]
    for report in ordered:
        own = {}
        for row in report.repositories:
            # Commits and pull requests tell of the same work, so a repository keeps to one of them.
            if row.source == repositories[row.url].source:
                own[row.repository] = row
            elif row.status is Status.SUCCEEDED:
                gaps.append(Gap(kind="history", subject=names[row.url], reason=_MIXED[row.source]))
        for change in report.changes:
            if home := own.get(change.repository):
                key = change.commit if home.source == "commits" else change.id
                changes[home.url, key] = change.model_copy(update={"repository": names[home.url]})
    read = {row.repository for row in repositories.values() if row.status is Status.SUCCEEDED}
    rows = [row.model_copy(update={"repository": names[row.url]}) for row in repositories.values()]
    runs = [report.runs.envelopes for report in ordered if report.runs]
    return Gathered(
        sorted(rows, key=lambda row: row.url.casefold()),
        sorted(changes.values(), key=lambda change: change.at, reverse=True),
        [g for g in gaps if g.kind != "repository" or g.subject not in read] + _missing(reports),
        [run for each in runs for run in each] if runs else None,
    )


def _missing(reports: Sequence[ReportData]) -> list[Gap]:
    seen: defaultdict[int, set[int]] = defaultdict(set)
    for index, total in (map(int, report.shard.split("/")) for report in reports if report.shard):
        seen[total].add(index)
    absent = [f"{n}/{of}" for of, its in seen.items() for n in range(1, of + 1) if n not in its]
    reason = f"No envelope was given for {listing(absent)}, whose repositories are not counted."
    return [Gap(kind="shard", subject=listing(absent), reason=reason)] if absent else []
