"""Finds the change that a checkout holds against its base, and the policy that judges it."""

from closeout.domain.result.errors import CloseoutError
from closeout.git.history import Base
from closeout.operations.context.context import Context
from closeout.operations.context.policy import note_policy_edit, under_policy_of
from closeout.operations.inspect.local import LocalChange
from closeout.rules.engine.evaluator import Grader


def open_change(
    context: Context, base_name: str | None, head_name: str | None = None
) -> LocalChange:
    """With no head named, it is HEAD with the uncommitted edits."""
    checkout = context.repo.checkout
    if not context.pipeline.host:  # In CI the base is often missing, and has to be fetched.
        checkout.git.stay_offline()
    head = _commit(context, head_name) if head_name else checkout.head()
    base = _base(context, base_name) if head else None
    workspace = under_policy_of(context, base)
    fork = context.repo.history.fork_point(base.sha, head) if base and head else None
    if head_name or context.repo.is_bare:
        change = LocalChange(workspace, fork, head)
    else:
        from closeout.operations.evidence.scoping import survey_of

        change = LocalChange(workspace, fork, head, survey_of(workspace).work)
    note_policy_edit(workspace, change.diff.paths, base.name if base else "the base")
    return change


def grader_of(change: LocalChange, head_name: str | None = None) -> Grader:
    """It has the policy's levels for `gate`, on the branch that holds the change."""
    workspace, checkout = change.workspace, change.workspace.repo.checkout
    named = (head_name or "HEAD").removeprefix(f"{checkout.remote}/")
    branch = (checkout.branch() or workspace.pipeline.branch) if named == "HEAD" else named
    return Grader(workspace.policy, "gate", branch=branch)


def _commit(context: Context, name: str) -> str:
    found = context.repo.history.obtain(name)
    if found is None:
        raise CloseoutError(
            f"The head `{name}` is not a branch or commit here.",
            "Pass --head with one, or leave it out to read the working tree.",
        )
    return found


def _base(context: Context, name: str | None) -> Base:
    pipeline = context.pipeline
    if pipeline.host:
        from closeout.operations.evidence.run import pipeline_of

        pipeline = pipeline_of(context)
    return context.repo.history.base(name or pipeline.base, pipeline.default_branch)
