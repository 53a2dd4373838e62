"""Settles what counts as the work of the run that is being judged, and sorts its edits."""

import re
from collections.abc import Sequence

from closeout.domain.records import replace
from closeout.domain.result.data.evidence import LeftOut
from closeout.domain.work.leftovers import Kind, Leftovers
from closeout.domain.work.record import Record, ended_earlier_run, outset_of
from closeout.domain.work.scope import WorkScope
from closeout.domain.work.survey import Survey, survey
from closeout.git.history import Base
from closeout.git.linked_worktrees import folders_inside
from closeout.git.uncommitted.disk import WorktreeDisk
from closeout.git.uncommitted.working_tree import WorkingTree
from closeout.operations.context.context import Context
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.records import read_ends
from closeout.parsers.patterns import matcher

_RECENT_BASES = 3


def scoped_to_run(
    workspace: Workspace, base: Base | None, record: Record | None, add_paths: Sequence[str] = ()
) -> Workspace:
    """The workspace with set-up's changes and earlier runs' work left out of its scope."""
    checkout, known = workspace.repo.checkout, read_ends(workspace)
    moves = len(checkout.reflog("HEAD")) if known else 0
    earlier = [
        end
        for end in (known.ends if known else ())
        if (record and end.at < record.position.at)
        or ended_earlier_run(end, workspace.pipeline.run, checkout.branch(), moves)
    ]
    scope = replace(
        workspace.scope,
        add_paths=matcher(tuple(map(_pattern, add_paths)), "--add-paths") if add_paths else None,
        set_up=record.worktrees.get(record.made_in) if record else None,
        worktrees=folders_inside(checkout),
        outset=outset_of(record, earlier),
        untracked=known.untracked if known else {},
        bases=lambda: _recent_commits(workspace, base) if base else (),
    )
    return replace(workspace, scope=scope)


def _pattern(given: str) -> str:
    """An --add-paths value as a pattern. People write `.` and `./src`, as for `git add`."""
    return "*" if given in (".", "./") else re.sub(r"^(!?)\./", r"\1/", given)


def _recent_commits(context: Context, base: Base) -> tuple[str, ...]:
    """The base's last few commits, since closeout may have refreshed it after an action read it."""
    checkout = context.repo.checkout
    log = checkout.reflog(f"refs/remotes/{checkout.remote}/{base.name}") if base.is_branch else []
    return tuple(dict.fromkeys([base.sha, *(entry.sha for entry in log[-_RECENT_BASES:])]))


def survey_of(workspace: Workspace) -> Survey:
    return survey_in(workspace, workspace.repo.worktree, workspace.scope)


def survey_in(context: Context, worktree: WorkingTree, scope: WorkScope) -> Survey:
    disk = WorktreeDisk(worktree, scope, context.secrets, context.environment.streams)
    leftovers = Leftovers(disk)

    def keep_whole(folder: str) -> bool:
        found = None if scope.add_paths else leftovers.of(folder)
        return found is not None and found.kind is not Kind.DOUBTFUL

    return survey(worktree.status(keep_whole).edits, scope, disk)


def report_left_out(context: Context, found: Survey) -> list[LeftOut]:
    """The rows of `data.left_out`. It also warns about what the user may have wanted."""
    for path, reason in found.credentials:
        context.warn(f"{path} is left out. {reason} A test's fixture belongs under allow-secrets.")
    for path, reason in found.doubtful:
        context.warn(f"{path} is left out. {reason} If it is work, name it with --add-paths.")
    return [LeftOut(path=path, reason=reason) for path, reason in found.left_out]
