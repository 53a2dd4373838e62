"""The first half of `finalize`: commit the run's edits, and find out where all of its work is."""

from contextlib import suppress
from functools import partial

from msgspec import Struct

from closeout.domain.agent.verdict import Verdict
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.secrets.leaks import LeakError
from closeout.domain.work.edits import Stray
from closeout.domain.work.evidence import Evidence, Source
from closeout.domain.work.survey import Survey
from closeout.git.history import Base
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.git_sources import is_only_generated, working_tree
from closeout.operations.evidence.run import Run
from closeout.operations.evidence.scoping import survey_of
from closeout.operations.evidence.sources import WorkRequest, gather
from closeout.operations.evidence.strays import Strays
from closeout.operations.finalize.commit import commit_work
from closeout.operations.finalize.history import (
    pushed_secrets,
    repair_head,
    repaired,
    warn_of_what_is_not_work,
)
from closeout.operations.finalize.rescue import Unpublished
from closeout.operations.publish import branching


class Handling(Struct, frozen=True):
    """What may be done with the work."""

    commit: bool
    publish: bool
    message: str | None
    naming: branching.Naming


class Work(Struct, frozen=True):
    """All that `finalize` found out about a run's work, before it publishes any."""

    run: Run
    evidence: Evidence
    located: tuple[str, str] | None
    """The branch to publish it as, and the commit."""
    strays: list[Stray]
    """What that commit lacks, besides the uncommitted edits."""
    beyond_head: Unpublished
    error: CloseoutError | None
    """Why its edits could not be committed, or its commits may not be offered."""
    must_stay: bool
    """Whether no part of it may be pushed."""

    @property
    def survey(self) -> Survey:
        return self.beyond_head.survey

    @property
    def has_only_generated_commits(self) -> bool:
        """Whether HEAD's commits were taken for leftovers, which may be wrong."""
        run = self.run
        if run.head is None or self.evidence.verdict is not Verdict.HOLLOW_SUCCESS:
            return False
        return is_only_generated(run, run.workspace.changes.net(run.base.sha, run.head))


def collect(workspace: Workspace, base: Base, request: WorkRequest, how: Handling) -> Work:
    error, must_stay = None, workspace.repo.worktree.paused() == "rebase"
    try:
        if how.commit or how.publish:
            repair_head(workspace, base)
    except CloseoutError as problem:
        error, must_stay = problem, True
    found = survey_of(workspace)
    if how.commit and found.work and not error:
        try:
            workspace = commit_work(
                workspace, found, how.message, partial(_new_branch, workspace, base, how)
            )
        except CloseoutError as problem:
            error, must_stay = problem, must_stay or isinstance(problem, LeakError)
        found = survey_of(workspace)
    run = Run(workspace, base, request.start_commit)
    evidence = gather(run, request.issue, working_tree(found, []))
    located = branching.locate(run, evidence, how.naming)

    def lacked_by(tip: str | None) -> list[Stray]:
        strays = Strays(workspace, run.timeline, base, tip)
        return [*strays.uncommitted(found), *strays.elsewhere()]

    strays = beyond_head = lacked_by(run.head)
    if located and located[1] != run.head:
        strays = lacked_by(located[1])
        if how.publish:
            located = located[0], repaired(workspace, base, located[1])
    if located and how.publish and not must_stay:
        with suppress(BlockedError):  # The push cannot be made then, and says so.
            warn_of_what_is_not_work(run, located[1])
    if located and not error and (error := pushed_secrets(run, located[1])):
        must_stay = True
    readings = evidence.readings | {Source.WORKING_TREE: working_tree(found, strays)}
    unpublished = Unpublished(found, beyond_head)
    evidence = replace(evidence, readings=readings)
    return Work(run, evidence, located, strays, unpublished, error, must_stay)


def _new_branch(workspace: Workspace, base: Base, how: Handling, tree: str) -> str | None:
    if branching.needs_branch(workspace, base):
        return branching.local_branch(workspace, base, how.naming, tree)
    current = workspace.repo.checkout.branch()
    if how.naming.branch not in (None, current) and not how.naming.update:
        workspace.warn(f"--branch is not used: HEAD is on {current} already.")
    return None
