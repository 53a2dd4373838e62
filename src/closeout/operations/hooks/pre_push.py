"""`hook pre-push`: git lists what it is about to push on stdin, and a hollow branch is refused."""

import re

from closeout.domain.agent.verdict import insufficient_warning
from closeout.domain.records import replace
from closeout.domain.result.data.hooks import PrePushData
from closeout.domain.result.envelope import Result, Status
from closeout.domain.result.errors import CloseoutError
from closeout.domain.result.next_step import suggest
from closeout.domain.text.words import listing, shorten
from closeout.git.history import Base
from closeout.operations.context.context import Context
from closeout.operations.context.policy import under_policy_of
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.run import find_base

_BRANCH = re.compile(r" (?!0+ )([0-9a-f]+) refs/heads/(\S+) [0-9a-f]+$", re.MULTILINE)


def pre_push(context: Context, base_name: str | None) -> Result[PrePushData]:
    """Refuses a hollow branch. It judges the pushed commits, which need not be checked out."""
    pushed = {branch: sha for sha, branch in _BRANCH.findall(context.read_text("-"))}
    hollow = []
    try:
        base = find_base(context, base_name, None)
        workspace = under_policy_of(context.with_partial_policy(), base, or_local=True)
        hollow = [name for name, sha in pushed.items() if _is_hollow(workspace, base, name, sha)]
    except CloseoutError as error:
        context.warn(insufficient_warning(error.explanation))
    if not hollow:
        text = " ".join(
            f"closeout: {shorten(warning, 500)}" for warning in context.journal.warnings
        )
        return Result(Status.SUCCEEDED, "Go on with the push.", PrePushData(hollow=[], text=text))
    reason = f"No work was found on {listing(hollow)}: it changes nothing against {base.name}."
    hint = f"There is nothing to push yet. Check out {hollow[0]} and commit, then verify it."
    return Result(
        Status.FAILED,
        f"{reason} Commit the work first. If the branch is meant to be empty, pass --no-verify.",
        PrePushData(hollow=hollow, error=reason),
        suggest("verify-work", hint, offline=True, base=base.name),
    )


def _is_hollow(workspace: Workspace, base: Base, branch: str, commit: str) -> bool:
    if branch == base.name:
        return False
    change = replace(workspace, branch=branch).changes.net(base.sha, commit)
    if change and not change.real:
        workspace.warn(insufficient_warning(f"{branch} changes only blank lines or empty files."))
    return not change
