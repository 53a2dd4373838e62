"""Finds the run's work that a commit lacks: in the index, a stash, a branch or a worktree."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError
from closeout.domain.work import reflog
from closeout.domain.work.edits import Stray
from closeout.domain.work.record import SetUp
from closeout.domain.work.survey import Survey
from closeout.git.history import Base
from closeout.git.linked_worktrees import Sibling
from closeout.git.trees import Trees
from closeout.git.uncommitted.stashes import Stash, stashed_change
from closeout.git.uncommitted.working_tree import WorkingTree
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.holder import Holder
from closeout.operations.evidence.reach import Reach
from closeout.operations.evidence.scoping import survey_in
from closeout.operations.evidence.timeline import Timeline

_MOST_PROBES = 200
_FINISH = "Finish it, or abort it."


class Strays:
    """Finds the run's work in stashes, paused commands, other branches and other worktrees."""

    def __init__(
        self, workspace: Workspace, timeline: Timeline, base: Base | None, tip: str | None
    ) -> None:
        """Prepares to compare with `tip`, the commit that ought to hold all of the work."""
        self._workspace, self._timeline = workspace, timeline
        self._checkout, self._trees = workspace.repo.checkout, workspace.repo.trees
        self._holder = Holder(workspace, tip, base.sha if base else None)
        self._reach = Reach(workspace.repo.checkout, timeline)

    def uncommitted(self, found: Survey) -> list[Stray]:
        """The strays of this worktree that are not commits yet."""
        reach = self._reach
        others = {sibling.branch for sibling in reach.siblings} - {None}
        ours = [stash for stash in reach.stashes if stash.branch not in others]
        every = [
            *self._beside_edits(self._workspace.repo.worktree, found),
            *map(self._in_stash, ours),
        ]
        return list(filter(None, every))

    def elsewhere(self) -> list[Stray]:
        """The strays on branches, and in other worktrees."""
        loose = [stray for sibling in self._reach.worktrees for stray in self._in_worktree(sibling)]
        return list(filter(None, [*self._in_commits(), *loose]))

    def _beside_edits(self, worktree: WorkingTree, found: Survey) -> Iterator[Stray | None]:
        if found.only_in_index:
            head = worktree.checkout.head()
            staged = self._trees.changed(head, {e.path: e.in_index for e in found.only_in_index})
            fix = "Commit what is staged with `git commit`, or drop it with `git reset`."
            yield self._holder.lacks("the index alone", fix, head, staged)
        for name, commit in worktree.held_by_paused().items():
            if name != "orig-head":
                before, after, _ = stashed_change(self._checkout, self._trees, commit)
                place = f"the stash of the unfinished {worktree.paused()}"
                yield self._holder.lacks(place, _FINISH, before, after)

    def _in_stash(self, stash: Stash) -> Stray | None:
        before, after, untracked = stashed_change(self._checkout, self._trees, stash.commit)
        fix = "Take the stash back with `git stash pop`, or drop it with `git stash drop`."
        return self._holder.lacks(stash.name, fix, before, after, untracked=untracked)

    def _in_worktree(self, sibling: Sibling) -> Iterator[Stray | None]:
        workspace, record = self._workspace, self._timeline.outset.record
        stashed = (stash for stash in self._reach.stashes if stash.branch == (sibling.branch or ""))
        yield from map(self._in_stash, stashed)
        other = sibling.open(self._checkout)
        if other is None:
            if self._reach.has_added(sibling):
                workspace.warn(f"The worktree {sibling.path} cannot be seen, nor any edits in it.")
            return
        worktree = WorkingTree(other, Trees.in_scratch(other, workspace.repo.scratch))
        set_up = (
            record.worktrees.get(sibling.name, SetUp(at=record.position.at)) if record else None
        )
        found = survey_in(
            workspace, worktree, replace(workspace.scope, set_up=set_up, untracked={})
        )
        yield from self._beside_edits(worktree, found)
        if found.work:
            place, fix = f"the worktree {sibling.path}", "Commit in that worktree, and merge it."
            tree = worktree.tree_with(found.work, other.head())
            yield self._holder.lacks(place, fix, other.head(), tree)

    def _in_commits(self) -> Iterator[Stray | None]:
        checkout, made, held = self._checkout, self._reach.commits, self._holder.commits
        unheld = checkout.outside(sorted(made), *held)
        rewritten = reflog.rewritten(self._timeline.all_moves)
        for tip, branch in (self._tips(unheld) if unheld else {}).items():
            if own := [sha for sha in checkout.commits(tip, *held) if sha in made]:
                parents = {parent for sha in own for parent in checkout.parents(sha)} - set(own)
                before, words = self._trees.combine(sorted(parents)), self._words_for(branch, tip)
                stray = self._holder.lacks(*words, before, own[0], superseded=own[0] in rewritten)
                yield None if stray and branch and self._has_pull_request(branch, tip) else stray

    def _words_for(self, branch: str | None, tip: str) -> tuple[str, str]:
        if self._workspace.repo.worktree.held_by_paused().get("orig-head") == tip:
            return "the unfinished rebase", _FINISH
        if branch is None:
            return f"{tip[:12]}, a commit on no branch", f"Run `git merge {tip[:12]}`."
        is_local = branch in self._checkout.local_branches()
        name = shlex.quote(branch if is_local else f"{self._checkout.remote}/{branch}")
        return f"the branch {branch}", f"Run `git merge {name}`, or delete that branch."

    def _tips(self, unheld: list[str]) -> dict[str, str | None]:
        """The outermost commits that may lead to some of these, each with its branch if any."""
        checkout = self._checkout
        # With many commits, looking at every branch costs less than the flags would.
        holding = [f"--contains={sha}" for sha in unheld] if len(unheld) <= _MOST_PROBES else []
        left_at = (move.branch or "" for move in self._timeline.moves)
        loose = [
            *(name for name in left_at if re.fullmatch(r"[0-9a-f]{40,}", name)),
            *(sibling.head for sibling in self._reach.worktrees),
            self._workspace.repo.worktree.held_by_paused().get("orig-head"),
            checkout.head(),
        ]
        tips: dict[str, str | None] = dict.fromkeys(checkout.present(filter(None, loose)))
        local, pushed = checkout.local_branches(), checkout.tracking_branches(*holding)
        tips |= {sha: name for name, sha in pushed.items() if name not in local}
        tips |= {sha: name for name, sha in checkout.local_branches(*holding).items()}
        outermost = checkout.git.lines("merge-base", "--independent", *tips) if tips else []
        return {tip: branch for tip, branch in tips.items() if tip in outermost}

    def _has_pull_request(self, branch: str, tip: str) -> bool:
        """Whether a branch is published by itself. A run may deliver two things."""
        workspace = self._workspace
        if workspace.repo.is_manual or workspace.options.offline:
            return False
        with suppress(BlockedError):
            found = workspace.repo.provider.find_change_requests(branch)
            return any(each.ref.is_delivered and each.ref.head_sha == tip for each in found)
        return False
