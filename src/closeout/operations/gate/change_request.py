"""Finds a pull request, and completes what the provider says of it."""

from contextlib import suppress

from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, CloseoutError, RefusedError
from closeout.domain.result.next_step import suggest
from closeout.operations.context.context import Context
from closeout.operations.context.policy import policy_path
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.run import branch_of, find_own
from closeout.operations.gate.commits import Commits


def event_id(context: Context, given: str | None) -> str | None:
    """The pull request that was named, or else the one that CI runs for."""
    return given or context.pipeline.change_request_id


def id_for_branch(context: Context, branch: str | None = None, base: str | None = None) -> str:
    _ = context.repo.provider
    head = None if branch else context.repo.checkout.head()
    branch = branch or branch_of(context)
    if branch is None:
        raise CloseoutError(
            "HEAD is detached, so no pull request can be found for it.", "Pass --change-request ID."
        )
    own = find_own(context, branch, base, head)
    if own is None:
        hint = f"{branch} has no pull request yet. Publish the branch to open one."
        raise RefusedError(
            f"No pull request comes from {branch}.",
            "Publish the branch with `closeout change-request publish`.",
            suggest("change-request publish", hint, branch=branch),
        )
    return own.ref.id


def no_such(request_id: str) -> RefusedError:
    return RefusedError(
        f"There is no pull request #{request_id.lstrip('#')} in this repository.",
        "Pass --change-request with the number of a pull request.",
    )


def read_facts(context: Context, request_id: str) -> ChangeRequestFacts:
    facts = context.repo.provider.change_request_facts(request_id, policy_path(context))
    if facts is None:
        raise no_such(request_id)
    return facts


def with_trial_merge(workspace: Workspace, facts: ChangeRequestFacts) -> ChangeRequestFacts:
    """Lets git say what the provider has not worked out yet. If git cannot, it stays unknown."""
    if (
        not facts.ref.is_open
        or facts.conflicts
        or None not in (facts.conflicts, facts.changes_base)
    ):
        return facts
    with suppress(BlockedError):
        commits = Commits.of_pull_request(workspace, facts)
        conflicts, changes_base = commits.trial_merge(workspace.scope)
        return replace(facts, conflicts=conflicts, changes_base=changes_base)
    return facts
