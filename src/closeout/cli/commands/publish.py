"""The `change-request` and `tracking-item` commands."""

from closeout.cli.commands import shared_flags as shared
from closeout.cli.flags import Flag, switch
from closeout.cli.registry import Command, Flags, take
from closeout.domain.records import replace
from closeout.domain.result.envelope import Data, Operation, Result
from closeout.operations.context.context import Context


@Command(
    "change-request publish",
    Operation.PUBLISH_CHANGE_REQUEST,
    data=["publish.PublishData"],
    examples=[
        "--title 'Fix the parser' --issue 12",
        "--draft --workflow nightly --key deps",
        "--update --key deps --reviewer acme/platform --auto-merge squash",
    ],
    flags=[
        shared.BASE,
        shared.BRANCH,
        *shared.TEXT,
        shared.ISSUE,
        shared.DRAFT,
        *shared.PUBLISHING,
        Flag("rfc", "The RFC to publish. Default: the one that the branch is for.", "FILE"),
    ],
    reads_policy=True,
)
def _publish(context: Context, flags: Flags) -> Result[Data]:
    """Push a branch and open its pull request, once."""
    from closeout.domain.forge.publishing import PublishOptions
    from closeout.operations.publish.command import PublishRequest, publish
    from closeout.operations.publish.text_options import TextOptions

    parts = {"text_options": take(TextOptions, flags), "options": take(PublishOptions, flags)}
    return publish(context, take(PublishRequest, flags | parts))


@Command(
    "change-request status",
    Operation.CHANGE_REQUEST_STATUS,
    data=["publish.ChangeRequestData"],
    examples=["", "--change-request 12"],
    flags=[shared.CHANGE_REQUEST, shared.BRANCH, shared.BASE],
)
def _status(context: Context, flags: Flags) -> Result[Data]:
    """Ask the provider about a pull request."""
    from closeout.operations.publish.status import status

    return status(context, flags["change_request"], flags["branch"], flags["base"])


@Command(
    "change-request ready",
    Operation.MARK_CHANGE_REQUEST_READY,
    data=["publish.ReadyData"],
    examples=["--change-request 12", "--decision readiness.json"],
    flags=[
        shared.CHANGE_REQUEST,
        shared.WORKFLOW,
        shared.CHECKS_TIMEOUT,
        Flag(
            "decision",
            "An agent's review-readiness decision, which can only veto.",
            "FILE",
            sets_aside=True,
        ),
        switch(
            "queue-builds",
            "Queue the draft's required builds on Azure, which starts none on a draft by itself.",
        ),
    ],
    reads_policy=True,
)
def _ready(context: Context, flags: Flags) -> Result[Data]:
    """Take a draft out of draft if the gate holds."""
    from closeout.operations.gate.ready import ReadyRequest, ready

    return ready(context, take(ReadyRequest, flags))


@Command(
    "tracking-item ensure",
    Operation.ENSURE_TRACKING_ITEM,
    data=["publish.TrackingItemData"],
    examples=["--title 'Update dependencies' --key deps", "--issue 12 --field Custom.Team=Web"],
    flags=[
        *shared.TEXT,
        Flag("label", "A label for a new issue.", "NAME", repeats=True),
        Flag(
            "item-type",
            "The type of a new issue. Default on Azure: the process's backlog item.",
            "NAME",
        ),
        Flag(
            "field",
            "On Azure, a field of the work item: area, iteration or a reference name.",
            "NAME=VALUE",
            repeats=True,
        ),
        shared.ISSUE,
    ],
)
def _ensure_item(context: Context, flags: Flags) -> Result[Data]:
    """Find the work's issue, or create it."""
    from closeout.operations.publish.text_options import TextOptions
    from closeout.operations.tracking_item import ensure

    wanted = flags["label"], flags["issue"], flags["item_type"], flags["field"]
    return ensure(context, take(TextOptions, flags), *wanted)


@Command(
    "tracking-item status",
    Operation.TRACKING_ITEM_STATUS,
    data=["publish.TrackingItemData"],
    examples=["--issue 12"],
    flags=[replace(shared.ISSUE, alias="tracking-item", required=True)],
)
def _item_status(context: Context, flags: Flags) -> Result[Data]:
    """Ask the provider about an issue."""
    from closeout.operations.tracking_item import status

    return status(context, flags["issue"])
