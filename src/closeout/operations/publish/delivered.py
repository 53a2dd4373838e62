"""A pull request that holds a run's work, and the last step that is taken on it."""

from msgspec import Struct

from closeout.domain.forge.repository import ChangeRequest
from closeout.operations.context.context import Context
from closeout.operations.publish.proposal import Delivery
from closeout.operations.publish.settings import Missing, settle_auto_merge


class Delivered(Struct, frozen=True):
    """A pull request that holds the work, as the provider confirms it."""

    ref: ChangeRequest
    created: bool = False
    missing: tuple[Missing, ...] = ()
    is_taken_over: bool = False
    """Whether --update found someone else's commits in it."""


def finish(
    context: Context, delivery: Delivery, delivered: Delivered, *, is_success: bool
) -> list[Missing]:
    """Settles auto-merge, once the run's outcome is known. Returns all that is still missing."""
    ref, missing, options = delivered.ref, list(delivered.missing), delivery.options
    is_success = is_success and not missing
    if options.auto_merge and is_success and (delivered.is_taken_over or delivery.draft):
        why = "--draft was given" if delivery.draft else f"someone else has a commit in #{ref.id}"
        context.warn(f"Auto-merge is not turned on, as {why}.")
        return []
    return missing + settle_auto_merge(context, ref, options, is_success=is_success)
