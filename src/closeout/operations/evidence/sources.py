"""Reads all six sources of evidence, in order."""

from collections.abc import Callable

from msgspec import Struct

from closeout.domain.result.data.evidence import Intent
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.text.mentions import intent
from closeout.domain.text.words import listing
from closeout.domain.work.evidence import (
    Evidence,
    Reading,
    Source,
    SourceResult,
    nothing,
    unavailable,
)
from closeout.operations.context.context import Context
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence import git_sources, provider_sources
from closeout.operations.evidence.run import Run

_IN_HISTORY = (Source.BRANCH_COMMITS, Source.MERGED_IN_WINDOW, Source.SIBLING_BRANCHES)


class WorkRequest(Struct, frozen=True):
    """The flags that say which work is judged."""

    base: str | None = None
    start_commit: str | None = None
    issue: str | None = None
    task: str | None = None
    add_paths: tuple[str, ...] = ()


def gather(run: Run, issue: str | None, working_tree: Reading) -> Evidence:
    readers: dict[Source, Callable[[], Reading]] = {
        Source.BRANCH_COMMITS: lambda: git_sources.branch_commits(run),
        Source.MERGED_IN_WINDOW: lambda: git_sources.merged_in_window(run),
        Source.SIBLING_BRANCHES: lambda: git_sources.sibling_branches(run),
        Source.LINKED_ISSUE: lambda: provider_sources.linked_issue(run, issue or ""),
        Source.RECENT_CHANGE_REQUESTS: lambda: provider_sources.recent_change_requests(run),
    }
    return _evidence(run.workspace, issue, lambda source: _attempt(readers[source]), working_tree)


def without_base(
    context: Context, issue: str | None, error: BlockedError | None, working_tree: Reading
) -> Evidence:
    """The evidence where the base cannot be fetched or, with no error, nothing is committed."""
    reading = unavailable(error) if error else nothing("There is no commit yet.")
    return _evidence(context, issue, lambda _: reading, working_tree)


def _attempt(read: Callable[[], Reading]) -> Reading:
    try:
        return read()
    except (BlockedError, RefusedError) as error:
        return unavailable(error)


def _evidence(
    context: Context, issue: str | None, read: Callable[[Source], Reading], working_tree: Reading
) -> Evidence:
    readings = {source: read(source) for source in _IN_HISTORY}
    for source in (Source.LINKED_ISSUE, Source.RECENT_CHANGE_REQUESTS):
        if context.repo.is_manual or context.options.offline:
            why = "The provider is manual." if context.repo.is_manual else "--offline was given."
            readings[source] = Reading(SourceResult.NOT_APPLICABLE, why)
        elif source is Source.LINKED_ISSUE and not issue:
            readings[source] = Reading(SourceResult.NOT_APPLICABLE, "No --issue was given.")
        else:
            readings[source] = read(source)
    return Evidence({**readings, Source.WORKING_TREE: working_tree})


def intent_of(workspace: Workspace, task: str | None, evidence: Evidence) -> Intent | None:
    """Compares the change with the task's text, if there is one, and warns of a miss."""
    if not task:
        return None
    changes = [reading.change for reading in evidence.readings.values()]
    patch = "\n".join(workspace.changes.patch(change) for change in set(changes))
    found = intent(task, [path for change in changes for path in change.paths], patch)
    if missed := [name for group in found.values() for name in group["missed"]]:
        workspace.warn(f"The task names {listing(missed, 10)}, which the change does not touch.")
    return Intent.model_validate(found)
