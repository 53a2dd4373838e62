"""Gives a pull request its labels, reviewers, assignees and auto-merge.

One that is refused does not stop the others, nor undo the pull request. It is reported as missing.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

from msgspec import Struct

from closeout.domain.forge.publishing import PublishOptions, UnsupportedError, has_name
from closeout.domain.forge.repository import ChangeRequest, ChangeRequestState
from closeout.domain.result.errors import BlockedError, CloseoutError, RefusedError
from closeout.domain.secrets.masking import without_tokens
from closeout.operations.context.context import Context


class Missing(Struct, frozen=True):
    """A setting that was asked for, and that the pull request does not have."""

    what: str
    """Such as `label deps`."""
    cause: CloseoutError


def error_of(pull: ChangeRequest, missing: Sequence[Missing]) -> BlockedError | RefusedError:
    kind = BlockedError if any(isinstance(m.cause, BlockedError) for m in missing) else RefusedError
    causes = " ".join(dict.fromkeys(each.cause.message for each in missing))
    fixes = " ".join(dict.fromkeys(each.cause.next_action for each in missing))
    return kind(
        f"#{pull.id} is published, but lacks: {', '.join(m.what for m in missing)}. {causes}",
        f"{fixes} A second run adds what is missing to the same pull request.",
    )


def attach(context: Context, pull: ChangeRequest, options: PublishOptions) -> list[Missing]:
    """Adds the labels and people that the pull request lacks. None is ever taken off."""
    publisher = context.repo.provider.publishing()
    attached = cache(lambda: publisher.attached(pull.id))

    def ensure(kind: str, add: Callable[[str, str], None], name: str) -> None:
        if without_tokens(name, context.secrets) != name:
            raise RefusedError(f"A --{kind} holds a token.", "Take it out.")
        if not has_name(getattr(attached(), f"{kind}s"), name):
            add(pull.id, name)

    wanted = (
        ("label", publisher.add_label, options.label),
        ("reviewer", publisher.add_reviewer, options.reviewer),
        ("assignee", publisher.add_assignee, options.assignee),
    )
    return [
        missing
        for kind, add, names in wanted
        for name in dict.fromkeys(names)
        for missing in _attempt(context, f"{kind} {name}", partial(ensure, kind, add, name))
    ]


def settle_auto_merge(
    context: Context, pull: ChangeRequest, options: PublishOptions, *, is_success: bool
) -> list[Missing]:
    """Turns auto-merge on for a success that is ready for review, and off for a failed run."""
    if not pull.is_open or not (options.auto_merge or (options.update and not is_success)):
        return []
    publisher = context.repo.provider.publishing()
    is_due = is_success and pull.state is ChangeRequestState.OPEN
    wanted = options.auto_merge if is_due else None
    if options.auto_merge and not is_due:
        why = f"#{pull.id} is a draft" if is_success else "the run is not a success"
        context.warn(f"Auto-merge is not turned on, as {why}.")

    def settle() -> None:
        if publisher.details(pull.id).auto_merge != wanted:
            publisher.set_auto_merge(pull, wanted)

    return _attempt(context, "auto-merge" if wanted else "auto-merge turned off", settle)


def _attempt(context: Context, what: str, write: Callable[[], None]) -> list[Missing]:
    try:
        write()
    except UnsupportedError as error:
        context.warn(error.explanation)
    except (BlockedError, RefusedError) as error:
        return [Missing(what, error)]
    return []
