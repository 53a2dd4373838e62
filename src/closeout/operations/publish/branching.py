"""Which branch a run's work is published as."""

import hashlib
import json
from itertools import count

from msgspec import Struct

from closeout.domain.forge.marker import Marker, branch_stem
from closeout.domain.result.errors import CloseoutError
from closeout.domain.work.evidence import Evidence, Source
from closeout.git.history import Base
from closeout.operations.context.context import Context
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.run import Run, pipeline_of
from closeout.operations.publish.sameness import identity_of


def branch_name(marker: Marker, base: Base, change: str | None) -> str:
    """A new branch's name: one for each change, or with None, one for the workflow and key."""
    whole = json.dumps([marker.workflow, marker.key, base.name, change])
    digest = hashlib.sha256(whole.encode()).hexdigest()[: 10 if change else 6]
    return branch_stem(marker.workflow, marker.key) + digest


def numbered(name: str, number: int) -> str:
    """The name to try when those before it are taken."""
    return name if number == 1 else f"{name}-{number}"


def needs_branch(context: Context, base: Base) -> bool:
    return context.repo.checkout.branch() in (None, base.name)


class Naming(Struct, frozen=True):
    """The flags that decide a branch's name."""

    marker: Marker
    branch: str | None
    update: bool


def choose_branch(
    workspace: Workspace, base: Base, naming: Naming, tip: str | None, tree: str | None = None
) -> str:
    """A branch for work done on the base or a detached HEAD: its pull request's, if it has one.

    `tree` is that of a commit which is about to be made on `tip`.
    """
    if naming.branch:
        return naming.branch
    found = followed(workspace, base, tip)
    if found and not found.from_fork:
        return found.branch
    change = None if naming.update else identity_of(workspace, base, tip, tree)
    return branch_name(naming.marker, base, change)


def local_branch(workspace: Workspace, base: Base, naming: Naming, tree: str) -> str:
    """The branch to commit on. A checkout that is used again may have an earlier run's."""
    checkout = workspace.repo.checkout
    head = checkout.head()
    name = choose_branch(workspace, base, naming, head, tree)
    is_ours = naming.update if naming.branch else name != pipeline_of(workspace).branch
    if head is None or not is_ours:
        return name
    taken, names = checkout.local_branches(), (numbered(name, n) for n in count(1))
    return next(n for n in names if n not in taken or checkout.contains(head, taken[n]))


class Followed(Struct, frozen=True):
    """The branch that CI runs for, with its pull request if the event names one."""

    branch: str
    head: str | None
    request_id: str | None
    from_fork: bool


def followed(context: Context, base: Base, tip: str | None) -> Followed | None:
    """What CI runs for, if the work at `tip` builds on it."""
    found = _of_event(context)
    if not (found and found.head and tip) or (found.branch == base.name and not found.from_fork):
        return None
    # A pull request's build has its trial merge, but none of that commit's parents.
    find = context.repo.checkout.commit if context.options.offline else context.repo.history.obtain
    theirs = find(found.head)
    return found if theirs and context.repo.history.fork_point(tip, theirs) == theirs else None


def _of_event(context: Context) -> Followed | None:
    pipeline = pipeline_of(context)
    number = pipeline.change_request_id
    if number and not (pipeline.base or context.repo.is_manual or context.options.offline):
        # A comment's event gives the pull request's number, and nothing else about it.
        found = context.repo.provider.change_request(number)
        if found and found.ref.is_open:
            return Followed(found.ref.source_branch, found.ref.head_sha, number, found.from_fork)
    head = pipeline.head_sha or pipeline.built_sha
    return Followed(pipeline.branch, head, number, pipeline.from_fork) if pipeline.branch else None


def locate(run: Run, evidence: Evidence, naming: Naming) -> tuple[str, str] | None:
    """The branch to publish this run's unmerged work as, and its commit: HEAD, or a sibling's."""
    workspace, base = run.workspace, run.base
    checkout, others = workspace.repo.checkout, evidence.readings[Source.SIBLING_BRANCHES].branches
    if run.head and evidence.readings[Source.BRANCH_COMMITS].change:
        branch, tip = checkout.branch(), run.head
    elif others:
        tips = checkout.tracking_branches() | checkout.local_branches()
        outermost = checkout.git.lines(
            "merge-base", "--independent", *map(tips.__getitem__, others)
        )
        branch = next(name for name in others if tips[name] in outermost)
        tip = tips[branch]
        if branch == base.name and not workspace.changes.net(base.sha, tip):
            return None
    else:
        return None
    if branch is None or branch == base.name or (naming.update and naming.branch):
        branch = choose_branch(workspace, base, naming, tip)
    if not (workspace.repo.is_manual or workspace.options.offline or naming.branch):
        branch = _at_remote(workspace, base, branch, tip)
    return branch, tip


def _at_remote(context: Context, base: Base, branch: str, tip: str) -> str:
    """The branch to push to.

    A new branch gives way to one that holds this very commit, or to the build's pull request.
    """
    remote = context.repo.history.remote_tips()
    if branch in remote:
        return branch
    if twins := [name for name, sha in remote.items() if sha == tip and name != base.name]:
        return twins[0]
    found = followed(context, base, tip) if pipeline_of(context).change_request_id else None
    return found.branch if found and not found.from_fork else branch


def checked_branch(context: Context, branch: str | None) -> str | None:
    name = branch and branch.removeprefix("refs/heads/")
    if name is not None and not context.repo.checkout.is_branch_name(name):
        raise CloseoutError(f"`{branch}` is not a valid branch name.", "Correct --branch.")
    return name
