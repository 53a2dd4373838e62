"""The command that runs a change's tests with and without the change."""

from closeout.cli.commands import shared_flags as shared
from closeout.cli.flags import Flag
from closeout.cli.registry import Command, Flags, take
from closeout.domain.result.envelope import Data, Operation, Result
from closeout.operations.context.context import Context


@Command(
    "prove",
    Operation.PROVE,
    data=["prove.ProveData"],
    examples=["--run 'pytest {files} --junitxml={report}'", "--base main --timeout 5m"],
    flags=[
        Flag(
            "run",
            "The test command. It must write JUnit XML or TRX to {report}, and may take the test "
            "files as {files}. Default: the policy's.",
            "COMMAND",
            in_ci=False,
        ),
        shared.BASE,
        Flag(
            "timeout",
            "How long one run of the command may take, such as 5m. Default: the policy's.",
            "TIME",
            is_duration=True,
            in_ci=False,
        ),
    ],
    reads_policy=True,
    in_recipes=False,
)
def _prove(context: Context, flags: Flags) -> Result[Data]:
    """Run a change's tests with and without the change."""
    from closeout.operations.prove.command import ProveRequest, prove

    return prove(context, take(ProveRequest, flags))
