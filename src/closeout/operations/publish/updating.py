"""Changes an open pull request around a push, in an order that is safe wherever a run ends."""

from closeout.domain.forge.marker import brief, restamped
from closeout.domain.forge.publishing import PullDetails
from closeout.domain.forge.repository import ChangeRequestState, Proposal
from closeout.domain.records import replace
from closeout.operations.context.workspace import Workspace
from closeout.operations.publish.proposal import Delivery
from closeout.operations.publish.pushing import Move
from closeout.operations.publish.sameness import identity_of
from closeout.operations.publish.target import Target

_UNFINISHED = "unfinished"


def draft_note(delivery: Delivery, before: PullDetails | None) -> str:
    """The marker's `draft`. A draft that --draft or a person asked for is not closeout's to end."""
    if not delivery.is_unfinished or delivery.draft:
        return ""
    return _UNFINISHED if before is None or not _is_draft(before) or _is_held(before) else ""


def before_push(
    workspace: Workspace, delivery: Delivery, target: Target, before: PullDetails, move: Move
) -> None:
    """Makes sure that work which is not yet judged cannot merge, and notes the coming commit."""
    publisher, found = workspace.repo.provider.publishing(), before.summary
    is_moving = move.head != target.theirs
    if before.auto_merge and (is_moving or delivery.caveats):
        publisher.set_auto_merge(found.ref, None)
        if not delivery.options.auto_merge:
            workspace.warn(
                f"Auto-merge of #{found.ref.id} was turned off, as it was for earlier work."
            )
    becomes_draft = delivery.is_unfinished and not _is_draft(before)
    if not target.is_replaceable or not (is_moving or becomes_draft):
        return
    marker = replace(
        delivery.marker,
        change=identity_of(workspace, delivery.base, target.theirs) if target.theirs else "",
        head=brief(target.theirs or ""),
        next=brief(move.head),
        draft=_UNFINISHED if _is_held(before) else delivery.marker.draft,
    )
    body = restamped(found.body, marker)
    publisher.edit(found.ref.id, Proposal(target.branch, delivery.base.name, found.title, body))
    if becomes_draft:
        publisher.mark_draft(found.ref.id)


def after_push(
    workspace: Workspace, delivery: Delivery, proposal: Proposal, before: PullDetails
) -> bool:
    """Refreshes the title and the description. Returns whether it also ended a draft."""
    provider, found = workspace.repo.provider, before.summary
    is_finished = _is_held(before) and not (delivery.is_unfinished or delivery.draft)
    if is_finished:
        provider.mark_ready(found.ref.id)
    if (found.title, found.body) != (proposal.title, proposal.body):
        provider.publishing().edit(found.ref.id, proposal)
    return is_finished


def _is_draft(pull: PullDetails) -> bool:
    return pull.summary.ref.state is ChangeRequestState.DRAFT


def _is_held(pull: PullDetails) -> bool:
    return _is_draft(pull) and bool(pull.marker and pull.marker.draft)
