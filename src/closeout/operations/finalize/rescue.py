"""Saves what a run made and did not publish, however `finalize` ended."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from closeout.domain.records import replace
from closeout.domain.result.errors import CloseoutError
from closeout.domain.work.edits import Stray
from closeout.domain.work.survey import Survey
from closeout.operations.context.context import Context
from closeout.operations.context.files import write_atomically
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.records import read_record
from closeout.operations.evidence.run import pipeline_of
from closeout.operations.evidence.scoping import scoped_to_run, survey_of
from closeout.operations.evidence.sources import WorkRequest
from closeout.operations.evidence.strays import Strays
from closeout.operations.evidence.timeline import Timeline

_NAME = "unpublished.patch"


class Unpublished(Struct, frozen=True):
    """The run's work that HEAD lacks."""

    survey: Survey
    strays: Sequence[Stray]


def rescue(
    workspace: Workspace, request: WorkRequest, known: Unpublished | None, *, with_commits: bool
) -> None:
    """Sets `data.patch`, if there is anything to save. `with_commits` adds HEAD's unpushed ones."""
    try:
        if known is None:
            workspace = _after_error(workspace)
            known = _look_again(workspace, request)
        found, head = known.survey, workspace.repo.checkout.head()
        since = _last_published(workspace) if with_commits else head
        edits = [*found.work, *found.worth_saving]
        if not edits and not known.strays and since == head:
            return
        from closeout.operations.finalize.patch import patch_of

        if not (patch := patch_of(workspace, since, edits, known.strays)):
            return
        path = _write(workspace, patch)
    except (CloseoutError, OSError) as error:
        workspace.warn(f"The unpublished work could not be saved as a patch: {error}")
        return
    workspace.journal.attachments.append(path)
    workspace.journal.patches.append(path)
    onto = f" on {since[:12]}" if since else ""
    workspace.warn(f"Unpublished work is saved in {path}. Restore it with `git apply`{onto}.")


def _after_error(workspace: Workspace) -> Workspace:
    """An offline workspace that needs no base and no sound record. Saving too much is then best."""
    offline = workspace.offline()
    workspace = replace(workspace, options=offline.options, repo=offline.repo)
    with suppress(CloseoutError):
        return scoped_to_run(workspace, None, read_record(workspace))
    return workspace


def _look_again(workspace: Workspace, request: WorkRequest) -> Unpublished:
    found = survey_of(workspace)
    timeline = Timeline(workspace, pipeline_of(workspace), None, request.start_commit)
    strays = Strays(workspace, timeline, None, workspace.repo.checkout.head())
    return Unpublished(found, [*strays.uncommitted(found), *strays.elsewhere()])


def _last_published(context: Context) -> str | None:
    """The newest commit in HEAD's own line that the remote is known to have."""
    checkout, pipeline = context.repo.checkout, pipeline_of(context)
    head = checkout.head()
    tips = [*checkout.tracking_branches().values(), pipeline.head_sha, pipeline.built_sha]
    known = checkout.present(filter(None, tips))
    local = checkout.commits(head, *known, options=("--first-parent",)) if head and known else []
    return checkout.commit(f"{local[-1]}^") if local else head


def _write(context: Context, patch: bytes) -> Path:
    """Saves the patch beside the envelope or in the git folder, or else in a temporary folder."""
    path = context.repo.checkout.git_dir / "closeout" / _NAME
    if context.options.envelope:
        envelope = Path(context.options.envelope)
        path = envelope.parent / f"{envelope.stem}.patch"
    try:
        write_atomically(path, patch)
    except OSError:
        path = Path(tempfile.gettempdir(), f"closeout-{os.urandom(4).hex()}-{_NAME}")
        write_atomically(path, patch)
    return path
