"""`rfc worktree`: give an accepted RFC a branch and a worktree, and start it there."""

from contextlib import suppress
from pathlib import Path

from closeout.domain.gate.policy import DEFAULT_POLICY
from closeout.domain.result.data.rfc import RfcData
from closeout.domain.result.envelope import Result
from closeout.domain.result.errors import CloseoutError, RefusedError
from closeout.domain.rfc.status import Stage
from closeout.domain.text.words import listing
from closeout.git.checkout import find_root
from closeout.git.linked_worktrees import add_worktree, list_worktrees, worktree_of
from closeout.operations.context.context import Context
from closeout.operations.context.files import make_folder, write_atomically
from closeout.operations.context.workspace import workspace_of
from closeout.operations.rfc.commands import move, record
from closeout.operations.rfc.finding import RfcFile, copy_in, locate
from closeout.operations.rfc.replies import refused, status_of

WORKTREES = ".worktrees"

_UNFINISHED = (Stage.DRAFT, Stage.ACCEPTED, Stage.IN_PROGRESS)


def begin(context: Context, name: str, folder: str | None) -> Result[RfcData]:
    found = locate(context, name)
    if found.worktree and found.rfc.stage in (Stage.IN_PROGRESS, Stage.IMPLEMENTED):
        return status_of(found, created=False)
    checkout = found.context.repo.optional_checkout if find_root(found.file.parent) else None
    known = checkout and found.branch in checkout.local_branches() | checkout.tracking_branches()
    reason = found.lifecycle.bars_worktree()
    # Where its branch is there already, the acceptance may be on that branch alone.
    resumes = known and not found.worktree and found.rfc.stage in _UNFINISHED
    if reason and not resumes:
        return refused(found, reason)
    if checkout is None or checkout.head() is None:
        raise CloseoutError(
            f"{name} is not in a git repository that has a commit.", "Commit it to one first."
        )
    created = found.worktree is None
    if created:
        _make(found, Path(folder).absolute() if folder else None, is_new=not known)
        found = locate(context, name)
    # A branch that was there already has its own copy, which may be further on.
    if found.rfc.stage not in (Stage.IN_PROGRESS, Stage.IMPLEMENTED):
        if reason := found.lifecycle.bars_worktree():
            return refused(found, reason)
        record(found)
        move(found, Stage.IN_PROGRESS)
        record(locate(context, name))
    return status_of(locate(context, name), created=created)


def _make(found: RfcFile, path: Path | None, *, is_new: bool) -> None:
    context, checkout = found.context, found.context.repo.checkout
    if taken := worktree_of(checkout, found.branch):
        raise RefusedError(
            f"{found.branch} is checked out in {taken}, but not for this RFC.",
            "Remove that worktree, or give this RFC a name of its own.",
        )
    try:
        worktree = path or _usual_folder(found)
        add_worktree(checkout, worktree, found.branch)
        if is_new or not copy_in(context, worktree, Path(found.paths[0])):
            _carry_over(found, worktree)
        elif context.repo.worktree.edits_among(found.paths):
            context.warn(f"{found.branch} has its own copy, without your uncommitted edits.")
    except OSError as error:
        raise CloseoutError(
            f"{error.filename} could not be written: {error.strerror}.",
            "Pass --worktree with a folder that can be.",
        ) from None
    if is_new:
        _warn_about_other_work(found)


def _warn_about_other_work(found: RfcFile) -> None:
    context = found.context
    with suppress(CloseoutError):
        base = context.repo.history.base(None)
        changes = workspace_of(context, DEFAULT_POLICY).changes
        ahead = changes.net(base.sha, context.repo.checkout.head() or base.sha)
        if others := [path for path in ahead.paths if path not in found.paths]:
            context.warn(
                f"The branch starts at HEAD, which already changes {listing(others)} against "
                f"{base.name}. That will be in the RFC's pull request, and count as its work."
            )


def _usual_folder(found: RfcFile) -> Path:
    parent = list_worktrees(found.context.repo.checkout)[0].path / WORKTREES
    if parent.is_symlink():
        raise CloseoutError(f"{parent} is a link.", "Pass --worktree with a folder to use.")
    make_folder(parent)
    if not (parent / ".gitignore").exists():
        write_atomically(parent / ".gitignore", b"*\n")
    return parent / found.branch.partition("/")[2]


def _carry_over(found: RfcFile, worktree: Path) -> None:
    """Copies the RFC and its plan to the new worktree, since they may not be committed yet."""
    context, root = found.context, found.context.repo.checkout.root
    edited = [edit.path for edit in context.repo.worktree.edits_among(found.paths)]
    for relative in found.paths:
        copy = worktree / relative
        if not copy.parent.resolve().is_relative_to(worktree.resolve()):
            raise CloseoutError(f"{copy.parent} is a link.", "Commit the RFC first.")
        if relative in edited or not copy.exists():
            write_atomically(copy, context.read(str(root / relative)))
            context.warn(
                f"Your uncommitted {relative} is now on {found.branch}. Once that is merged, "
                f"discard the edits in {root}, or git will refuse to pull."
            )
