"""Decides what to do with a branch that has no open pull request."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from closeout.domain.cleanup.actions import Action, ActionKind, Decision, Kept
from closeout.domain.cleanup.activity import by_person
from closeout.domain.cleanup.facts import Commit, ListedPull
from closeout.domain.cleanup.proof import BaseProof, InBase
from closeout.domain.cleanup.scope import Owner, author_of, named, names_of
from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.text.duration import format_duration


class Orphan(Struct, frozen=True):
    """A branch in scope, in the form of a pull request into the default branch."""

    branch: ListedPull
    owner: Owner
    commits: Sequence[Commit]
    """Those that the base lacks, oldest first. With none, the commit that it points to."""
    proof: BaseProof
    base_tip: str


def decide_orphan(orphan: Orphan, settings: CleanupSettings, now: datetime) -> Decision:
    branch, proof = orphan.branch, orphan.proof
    if proof.state is InBase.UNKNOWN:
        return Kept(branch, f"No proof could be had. {proof.why}")
    if proof.state is InBase.NO:
        return Kept(branch, f"It holds work that was never published: {branch.base} lacks it.")
    reason, used = proof.argument(branch.base, orphan.base_tip)
    outsider = _outsider(orphan, settings)
    is_recent = now - max(commit.at for commit in orphan.commits) < settings.min_age
    is_early = settings.start_date is not None and branch.created_at < settings.start_date
    is_exempt = any(named(settings.exempt_authors, names_of(commit)) for commit in orphan.commits)
    holds = (
        (outsider, f"It has a commit by {outsider}, who is not in commit-identities."),
        (is_exempt, "Its author is exempt."),
        (is_recent, f"It has a commit from within {format_duration(settings.min_age)}."),
        (is_early, "It was started before the start date."),
        (not settings.delete_branch, f"{reason} Pass --delete-branch to delete it."),
    )
    if held := next((why for applies, why in holds if applies), None):
        return Kept(branch, held)
    return Action(
        branch,
        ActionKind.DELETE_BRANCH,
        f"It has no open pull request. {reason}",
        used,
        base_tip=orphan.base_tip,
        deletes_branch=True,
    )


def _outsider(orphan: Orphan, settings: CleanupSettings) -> str | None:
    """A branch has no account that opened it, so its commits alone show whose it is."""
    owner, first = orphan.owner, orphan.commits[0]
    for commit in orphan.commits:
        is_any_bots = owner.authors is None and not by_person(commit, settings)
        if not (is_any_bots or owner.made(commit, first)):
            return author_of(commit)
    return None
