"""Commits a run's edits."""

from collections.abc import Callable

from closeout.domain.records import replace
from closeout.domain.secrets.leaks import LeakError
from closeout.domain.text.markdown import is_inert
from closeout.domain.text.words import count, listing
from closeout.domain.work.edits import ABSENT
from closeout.domain.work.survey import Survey
from closeout.git.runner import acting_as
from closeout.git.uncommitted import committing
from closeout.operations.context.context import Context
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.records import note_untracked

_ACTIONS_BOT = ("github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com")
_NOBODY = ("closeout", "closeout@closeout.invalid")
DEFAULT_ADDRESSES = (_ACTIONS_BOT[1], _NOBODY[1])


def identity(context: Context) -> dict[str, str]:
    """Who commits, where git has not been told."""
    if context.repo.checkout.own_email():
        return {}
    return acting_as(*(_ACTIONS_BOT if context.pipeline.host == "github-actions" else _NOBODY))


def commit_work(
    workspace: Workspace,
    found: Survey,
    message: str | None,
    branch_for: Callable[[str], str | None],
) -> Workspace:
    """Commits the edits, and gives a workspace that knows which files stayed behind.

    `branch_for` takes the new tree, and names the branch to move to first, if any.
    """
    if found.leaks:
        raise LeakError(found.leaks, "Take it out of the file.")
    checkout, paths, who = workspace.repo.checkout, found.paths, identity(workspace)
    head, tree = checkout.head(), committing.stage(workspace.repo.worktree, found.work)
    if head and tree == checkout.tree_of(head):
        return workspace
    if branch := branch_for(tree):
        committing.switch(checkout, branch, who)
    what = listing(paths, 3) if all(map(is_inert, paths[:3])) else count(len(paths), "file")
    committing.commit(checkout, tree, message or f"Update {what}", who)
    stayed = {e.path: e.head for e in found.work if e.head and e.in_index == ABSENT and e.on_disk}
    stayed |= workspace.repo.worktree.versions(found.beside_work)
    note_untracked(workspace, stayed)
    scope = replace(workspace.scope, untracked={**workspace.scope.untracked, **stayed})
    return replace(workspace, scope=scope)
