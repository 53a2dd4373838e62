"""A run's context, with the policy that one piece of work is judged by."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from closeout.domain.gate.policy import Policy
from closeout.domain.work.scope import WorkScope
from closeout.operations.context.context import Context
from closeout.parsers.patterns import matcher

if TYPE_CHECKING:
    from closeout.git.changes import Changes


class Workspace(Context, frozen=True, dict=True):
    """A context with a policy and a scope. One run can have one for each pull request."""

    policy: Policy
    scope: WorkScope
    branch: str | None = None
    """The branch that is judged, where that is not HEAD's."""
    extended_paths: tuple[str, ...] = ()
    """The files of this repository that the policy extends."""

    @cached_property
    def changes(self) -> Changes:
        from closeout.git.changes import Changes

        repo = self.repo
        branch = self.branch or repo.checkout.branch() or self.pipeline.branch
        return Changes(repo.checkout, repo.history, repo.trees, self.scope, branch)


def workspace_of(context: Context, policy: Policy, set_aside: Sequence[str] = ()) -> Workspace:
    """The context under a policy. `set_aside` names more files that do not count as work."""
    names = (context.options.envelope, *context.options.given_files, *set_aside)
    scope = WorkScope(
        given={path for name in names if name and (path := context.repo.path_of(name))},
        is_ignored=lambda path: matcher(policy.ignore_paths, "ignore-paths")(path),
        allows_secrets=lambda path: matcher(policy.allow_secrets, "allow-secrets")(path),
    )
    parts = (context.options, context.environment, context.journal, context.repo)
    return Workspace(*parts, policy, scope)
