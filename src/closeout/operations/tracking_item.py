"""`tracking-item ensure` and `status`: the issue that a piece of work belongs to."""

import re

from closeout.domain.forge.marker import fingerprint
from closeout.domain.forge.repository import ItemDraft, TrackingItem
from closeout.domain.records import replace
from closeout.domain.result.data.publish import TrackingItemData
from closeout.domain.result.envelope import ProviderName, Result, Status
from closeout.domain.result.errors import CloseoutError, RefusedError
from closeout.domain.result.next_step import suggest
from closeout.domain.secrets.masking import without_tokens
from closeout.operations.context.context import Context
from closeout.operations.publish.text_options import TextOptions
from closeout.operations.publish.write_up import WriteUp

_SHORT_NAMES = {"area": "System.AreaPath", "iteration": "System.IterationPath"}
_OWN_FLAGS = {"system.title": "--title", "system.description": "--body", "system.tags": "--label"}


def ensure(
    context: Context,
    text_options: TextOptions,
    labels: tuple[str, ...],
    issue: str | None,
    kind: str | None,
    assignments: tuple[str, ...],
) -> Result[TrackingItemData]:
    fields = dict(_field(without_tokens(each, context.secrets)) for each in assignments)
    if fields and context.repo.detection.provider is not ProviderName.AZURE_DEVOPS:
        provider = "the manual provider" if context.repo.is_manual else "GitHub"
        context.warn(f"--field is not used: {provider} has no work item fields.")
        fields = {}
    if issue:
        found = status(context, issue, created=False)
        if not (fields and found.data.tracking_item):
            return found
        return _with_fields(context, found.data.tracking_item, fields)
    if not text_options.heading:
        raise CloseoutError("The tracking item has no title.", "Pass --title, or --issue ID.")
    body = text_options.text(context) or ""
    if context.repo.is_manual:
        return _by_hand(context.repo.manual.track(text_options.heading, body))
    title, body = (
        without_tokens(part, context.secrets) for part in (text_options.title or "", body)
    )
    marker, limits = text_options.marker(context), context.repo.provider.item_limits
    heading = " ".join(title.split())
    if not marker.key and not limits.title.allows(heading):
        # With no key an item is known by its title, and two long ones may be cut to the same words.
        marker = replace(marker, key=f"title-{fingerprint(heading)}")
    words = WriteUp(title, body).fitted(limits, marker.stamp(""))
    draft = ItemDraft(marker, *words, labels, kind, tuple(fields.items()))
    item, created = context.repo.provider.ensure_tracking_item(draft)
    return _with_fields(context, item, fields) if fields and not created else _found(item, created)


def _field(assignment: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals or not re.fullmatch(r"\w[\w. -]*", name):
        raise CloseoutError(
            f"--field `{assignment}` is not a field's name and a value.",
            "Write it as NAME=VALUE, such as area=Widgets\\Web or Custom.Team=Web.",
        )
    if flag := _OWN_FLAGS.get(name.lower()):
        raise CloseoutError(f"--field cannot set {name}.", f"Pass {flag} for that.")
    return _SHORT_NAMES.get(name.lower(), name), value


def _with_fields(
    context: Context, item: TrackingItem, fields: dict[str, str]
) -> Result[TrackingItemData]:
    """Sets the fields of an item that exists. One of them may be its state."""
    context.repo.provider.publishing().set_fields(item.id, fields)
    return status(context, item.id, created=False)


def status(
    context: Context, issue: str, *, created: bool | None = None
) -> Result[TrackingItemData]:
    if context.repo.is_manual:
        return _by_hand(context.repo.manual.look_up(f"tracking item {issue}"), created)
    item = context.repo.provider.tracking_item(issue)
    if item is None:
        raise RefusedError(
            f"There is no tracking item {issue} in this repository.",
            "Correct the id, or create one with `closeout tracking-item ensure`.",
        )
    return _found(item, created)


def _found(item: TrackingItem, created: bool | None) -> Result[TrackingItemData]:
    data = TrackingItemData(tracking_item=item, created=created)
    if item.state == "Closed":
        return Result(Status.SUCCEEDED, f"Nothing is needed: {item.url} is closed.", data)
    hint = (
        f"The work is tracked in {item.display_ref}. When it's done, finalize the run against it."
    )
    step = suggest("finalize", hint, issue=item.id)
    return Result(Status.SUCCEEDED, f"Do the work that {item.url} describes.", data, step)


def _by_hand(steps: str, created: bool | None = None) -> Result[TrackingItemData]:
    data = TrackingItemData(tracking_item=None, manual_action=steps, created=created)
    return Result(Status.MANUAL_REQUIRED, steps, data)
