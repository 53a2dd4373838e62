"""The command that reports on past changes."""

from closeout.cli.flags import REPOSITORY, Flag, switch
from closeout.cli.registry import Command, Flags, take
from closeout.domain.records import replace
from closeout.domain.result.envelope import Data, Operation, Result
from closeout.operations.context.context import Context


@Command(
    "report",
    Operation.REPORT,
    data=["report.ReportData"],
    examples=[
        "--offline --html report.html",
        "--owner acme --since 90d --shard 1/4 --envelope shard-1.json",
        "--merge shard-1.json shard-2.json --html report.html --csv changes.csv",
    ],
    flags=[
        Flag(
            "last",
            "How many of each repository's newest changes to read. Default: 200, or all with "
            "--since.",
            "N",
            bounds=(1, 100_000),
        ),
        Flag("since", "Read only changes since then, such as 2026-03-01 or 90d.", "DATE"),
        Flag("base", "Read only the changes to this branch.", "REF"),
        switch("offline", "Read the checkout's commits in place of pull requests, with no token."),
        Flag("html", "Save the page here. Default in CI: beside the envelope.", "FILE"),
        Flag("csv", "Save a row for each change here.", "FILE"),
        Flag("envelopes", "Also count the saved envelopes of runs in this folder.", "FOLDER"),
        Flag("owner", "Read every repository of this organization or Azure project.", "NAME"),
        Flag("shard", "Take only this share of the repositories, such as 2/4.", "I/N"),
        Flag(
            "merge",
            "Combine the envelopes of shards, or all those in a folder, into one report.",
            "FILE",
            repeats=True,
        ),
        Flag("files", "", "[FILE]...", kind="argument", repeats=True, in_ci=False),
        replace(REPOSITORY, help="A repository to read, or its URL.", repeats=True),
    ],
    reads_policy=True,
    in_recipes=False,
)
def _report(context: Context, flags: Flags) -> Result[Data]:
    """Show how each agent delivers, and what the gate would have said."""
    from closeout.cli.report_files import ReportFiles
    from closeout.operations.report.command import ReportRequest, report

    request = take(ReportRequest, flags)
    files = ReportFiles(context, flags["html"], flags["csv"], (*request.merge, *request.files))
    return files.save(report(context, request))
