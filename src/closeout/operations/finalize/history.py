"""Repairs a run's unpushed commits, and points out what is wrong with those that it cannot."""

from closeout.domain.secrets.leaks import LeakError
from closeout.domain.text.words import count, listing
from closeout.domain.work import reflog
from closeout.domain.work.leftovers import Kind, Leftovers
from closeout.git import rewriting
from closeout.git.history import Base
from closeout.git.trees import Trees
from closeout.git.uncommitted import committing
from closeout.git.uncommitted.new_files import InTree
from closeout.operations.context.context import Context
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.run import Run
from closeout.operations.finalize.commit import identity


def repair_head(workspace: Workspace, base: Base) -> None:
    head = workspace.repo.checkout.head()
    if head is None or workspace.repo.worktree.paused():
        return
    if (copy := repaired(workspace, base, head)) != head:
        committing.replace_head(
            workspace.repo.worktree, copy, "repaired by closeout", identity(workspace)
        )


def repaired(workspace: Workspace, base: Base, tip: str) -> str:
    """`tip`, or a copy of its unpushed commits with their parents and without set-up's changes."""
    checkout, scope, parents = workspace.repo.checkout, workspace.scope, _lost_parents(workspace)
    was_dirty = scope.set_up and (scope.set_up.files or scope.set_up.dependencies)
    if not (parents or was_dirty or scope.worktrees):
        return tip
    commits = _unpushed(workspace, checkout.commits(tip, base.sha), *scope.outset.earlier)
    trees = Trees(checkout.git, workspace.repo.scratch)
    copies = rewriting.copied(trees, commits[::-1], parents, lambda each: scope.is_swept_in(*each))
    if tip in copies:
        cause = "The run's commits took in changes that were there before it began"
        cause += ", or a link to a worktree." if scope.worktrees else "."
        if not parents.keys().isdisjoint(commits):
            cause = "The run amended a shallow checkout's only commit, which cut off its history."
        workspace.warn(f"{cause} They were made again, so {tip[:7]} became {copies[tip][:7]}.")
    return copies.get(tip, tip)


def _lost_parents(context: Context) -> dict[str, str]:
    """Each commit that lost its parent, with the cut that it came from.

    Amending the commit at a shallow clone's cut gives one with no parent.
    """
    checkout = context.repo.checkout
    if not checkout.cuts():
        return {}
    moves = reflog.moves_of(checkout.reflog("HEAD"), checkout.branch())
    return {
        commit: origin
        for commit, origin in reflog.amended_arrivals(moves).items()
        if not checkout.parents(commit)
    }


def _unpushed(context: Context, commits: list[str], *also_known: str) -> list[str]:
    checkout = context.repo.checkout
    known = [*also_known, *checkout.tracking_branches().values()]
    if commits and not context.options.offline:
        # A push by URL, or from a clone of one branch, leaves no trace in the checkout.
        known += context.repo.history.remote_tips().values()
    return checkout.outside(commits, *checkout.present(known)) if commits else commits


def pushed_secrets(run: Run, tip: str) -> LeakError | None:
    """The error for secrets that the agent pushed itself, past closeout's own check."""
    workspace, made = run.workspace, run.timeline.made_here
    own = [sha for sha in workspace.repo.checkout.commits(tip, run.base.sha) if sha in made]
    unpushed = set(_unpushed(workspace, own))
    if not (pushed := [sha for sha in own if sha not in unpushed]):
        return None
    from closeout.git.leaks import leaks_in

    leaks = leaks_in(
        workspace.repo.checkout.git, pushed, workspace.secrets, workspace.scope.allows_secrets
    )
    fix = "The run has pushed it already: revoke it, and delete the branch."
    return LeakError(leaks, fix) if leaks else None


def warn_of_what_is_not_work(run: Run, tip: str) -> None:
    """Warns of leftovers in the run's commits.

    Commits are published whole, with whatever they hold besides the run's work.
    """
    workspace, record = run.workspace, run.timeline.outset.record
    if record and record.position.head:
        before = workspace.repo.checkout.commits(record.position.head, run.base.sha)
        if early := _unpushed(
            workspace, sorted(set(before) - set(workspace.repo.checkout.outside(before, tip)))
        ):
            workspace.warn(
                f"{count(len(early), 'commit')} from before `begin` will be published too."
            )
    if not (change := workspace.changes.net(run.base.sha, tip).trees):
        return
    leftovers, noise = Leftovers(InTree(workspace.repo.trees, *change)), set()
    for each in workspace.changes.differences(*change):
        found = (
            None if each.old or workspace.scope.is_asked_for(each.path) else leftovers.of(each.path)
        )
        if found and found.kind in (Kind.GENERATED, Kind.CREDENTIALS):
            noise.add(found.path)
        elif workspace.scope.is_swept_in(*each):
            noise.add(each.path)
    if noise:
        workspace.warn(
            f"The run's own commits hold {listing(sorted(noise))}, which is likely no work."
        )
