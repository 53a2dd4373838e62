"""Reads the saved envelopes that `--envelopes` and `--merge` name."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from closeout.domain.limits import LARGEST_INPUT
from closeout.domain.report.saved import combined, read_report, read_run
from closeout.domain.report.tallies import Gathered
from closeout.domain.result.data.report import Gap, SavedRun
from closeout.domain.result.errors import CloseoutError
from closeout.domain.text.moments import stamp_of
from closeout.domain.text.words import shorten
from closeout.operations.context.context import Context

_LARGEST_REPORT = 4 * LARGEST_INPUT
_LONGEST_REASON = 200


def read_runs(
    context: Context, folder: str, since: datetime | None
) -> tuple[list[SavedRun], list[Gap]]:
    """The envelopes in a folder and below it, and the files that are none."""
    root = Path(folder)
    if not root.is_dir():
        raise CloseoutError(
            f"{folder} is not a folder.", "Pass --envelopes with a folder of saved envelopes."
        )
    runs, gaps, files = [], [], _json_files(root)
    for file in context.counting("Reading envelopes", files, len(files)):
        name = file.relative_to(root).as_posix()
        try:
            runs.append(read_run(context.read_text(str(file)), name))
        except CloseoutError as error:
            gaps.append(
                Gap(kind="envelope", subject=name, reason=shorten(error.message, _LONGEST_REASON))
            )
    if not files:
        context.warn(f"{folder} holds no .json file. If it holds archives, unpack them.")
    start = stamp_of(since) if since else ""
    return [each for each in runs if not each.run or each.run.at >= start], gaps


def read_shards(context: Context, names: Sequence[str]) -> Gathered:
    """Combines reports. A folder stands for the reports in it, and may hold other envelopes."""
    reports, gaps = [], []
    for name in dict.fromkeys(names):
        is_folder = Path(name).is_dir()
        for file in map(str, _json_files(Path(name))) if is_folder else [name]:
            try:
                if report := read_report(context.read_text(file, _LARGEST_REPORT), file):
                    reports.append(report)
                elif not is_folder:
                    raise CloseoutError(f"{file} is the envelope of another command.", "")
            except CloseoutError as error:
                gaps.append(Gap(kind="shard", subject=file, reason=error.message))
    if not reports:
        raise CloseoutError(
            gaps[0].reason if gaps else "--merge was given no envelope of a report.",
            "Pass the files that `closeout report --envelope FILE` saved.",
        )
    found = combined(reports)
    found.gaps += gaps
    return found


def _json_files(folder: Path) -> list[Path]:
    return sorted(f for f in folder.rglob("*") if f.suffix.casefold() == ".json" and f.is_file())
