"""`cleanup-stale`, which has a flag for each key of the policy's `[cleanup]` table."""

from datetime import timedelta

from pydantic.fields import FieldInfo

from closeout.cli.flags import REPOSITORY, Flag, switch
from closeout.cli.registry import Command, Flags, take
from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.records import replace
from closeout.domain.result.envelope import Data, Operation, Result
from closeout.domain.text.duration import format_duration
from closeout.operations.context.context import Context


def _setting(key: str, field: FieldInfo) -> Flag:
    name, default, text = key.replace("_", "-"), field.default, field.description or ""
    if isinstance(default, bool):
        return switch(name, text)
    is_list = isinstance(default, tuple)
    shown = ", ".join(default) if is_list else default
    shown = format_duration(shown) if isinstance(shown, timedelta) else shown
    return Flag(
        name,
        f"{text} Default: {shown}." if shown else text,
        "NAMES" if is_list else "VALUE",
        repeats=is_list,
        takes_commas=is_list,
        may_be_empty=default == "",
    )


_SETTINGS = [_setting(key, field) for key, field in CleanupSettings.model_fields.items()]


@Command(
    "cleanup-stale",
    Operation.CLEANUP_STALE,
    data=["cleanup.CleanupData"],
    examples=["--preset copilot --envelope plan.json", "--preset copilot --apply --plan plan.json"],
    flags=[
        switch("dry-run", "Only plan. This is the default.", in_ci=False),
        switch("apply", "Carry out a plan, as far as a fresh look agrees with it.", in_ci=False),
        Flag(
            "mode",
            "Whether the cleanup plans, applies a plan, or does both. Default: dry-run.",
            choices=lambda: ("dry-run", "apply", "plan-and-apply"),
        ),
        Flag("plan", "The envelope of a dry run, to apply.", "FILE"),
        *_SETTINGS,
        Flag("decisions", "An agent's decisions, which can veto, or have one marked.", "FILE"),
        Flag(
            "owner",
            "Clean up every repository of this organization or Azure project.",
            "NAME",
            in_recipes=False,
        ),
        Flag("shard", "Take only this share of the repositories, such as 2/4.", "I/N"),
        Flag(
            "max-changes",
            "The most pull requests to change in a run. Default: 100.",
            "N",
            bounds=(0, None),
        ),
        Flag(
            "write-interval",
            "The pause between writes to GitHub. Default: 1s.",
            "TIME",
            is_duration=True,
        ),
        Flag("base", "On plain git, the branch to compare with.", "REF"),
        replace(REPOSITORY, help="A repository to clean up, or its URL.", repeats=True),
    ],
    reads_policy=True,
)
def _cleanup(context: Context, flags: Flags) -> Result[Data]:
    """Close pull requests that are provably dead."""
    from closeout.operations.cleanup.run import CleanupRequest, cleanup_stale

    settings = {flag.name: flags[flag.key] for flag in _SETTINGS if flags[flag.key]}
    return cleanup_stale(context, take(CleanupRequest, flags | {"settings": settings}))
