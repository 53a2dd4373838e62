"""Gets a piece of work to its branch at the remote."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from msgspec import Struct

from closeout.domain.forge.ownership import Identity
from closeout.domain.forge.publishing import MadeCommit
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.secrets.credentials import secrets_in
from closeout.domain.secrets.leaks import Leak, LeakError
from closeout.git.commit_facts import commits_beyond
from closeout.git.push import PushError, push
from closeout.git.runner import encode
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.run import pipeline_of
from closeout.operations.publish.proposal import Delivery
from closeout.operations.publish.sameness import Sameness, carries
from closeout.operations.publish.signing import require_verified, signed_copy
from closeout.operations.publish.target import Target


class Move(Struct, frozen=True):
    """Where the branch will be, once the work is there."""

    head: str
    author: str
    """The address of the first commit's author."""


@contextmanager
def push_advice(workspace: Workspace) -> Iterator[None]:
    """Turns git's failure to reach or change the remote into an error that says what to do."""
    try:
        yield
    except PushError as error:
        access = workspace.repo.detection.access
        advice = access and access.push_advice(error.message, denied=error.denied)
        if error.rejected and not advice:
            fix = "Meet the remote's rule, or pass another --branch."
            if "submodule" in error.message:
                fix = "Push the submodule's own commits first."
            elif error.is_overtaken:
                fix = "Someone pushed there meanwhile, and their commits are kept. Run this again."
            raise RefusedError(error.message, fix) from None
        raise BlockedError(error.message, advice or error.next_action) from None


class Pusher:
    def __init__(self, workspace: Workspace, delivery: Delivery, sameness: Sameness) -> None:
        self._workspace, self._delivery, self._sameness = workspace, delivery, sameness
        self._checkout, self._history = workspace.repo.checkout, workspace.repo.history
        if self._checkout.remote is None:
            raise BlockedError("The checkout has no remote to push to.", "Add one named origin.")
        publisher = workspace.repo.provider.publishing()
        self._signer = publisher.signer() if delivery.options.sign else None
        self._signed = cache(self._sign)

    def identities(self) -> list[Identity]:
        """Who this job commits as, here and through the provider."""
        base, tip = self._delivery.base.sha, self._delivery.tip
        pushed = self._checkout.present(self._history.remote_tips().values())
        found = [each.identity for each in commits_beyond(self._checkout, tip, base, *pushed)[:1]]
        if me := self._checkout.own_email():
            found.append((me, me))
        if self._signer:
            made = self._signed(None, None)
            found.append((made.author, made.committer))
        return found

    def prepare(self, target: Target) -> Move:
        """Does all that comes before the push, and raises an error if it must not be made."""
        delivery, theirs = self._delivery, target.theirs
        commits = self._checkout.commits(delivery.tip, delivery.base.sha)[-1:]
        author = "".join(email for email, _ in self._checkout.authorship(commits).values())
        built_on = self._built_on(theirs) if theirs else None
        if theirs and self._holds(target, theirs, built_on):
            made = self._signer.commit(theirs) if self._signer else None
            if made is None or made.is_verified or not target.is_replaceable:
                return Move(theirs, require_verified(made).author if made else author)
            built_on = None
        if theirs and not built_on and not target.is_replaceable:
            raise self._in_the_way(target)
        default = self._history.default_branch(pipeline_of(self._workspace).default_branch)
        if target.branch == default:
            raise RefusedError(
                f"{target.branch} is the default branch, and closeout never pushes that.",
                "Pass --branch with a name for the work's own branch.",
            )
        if self._signer:
            self._refuse_secrets(target.branch, [])
            made = self._signed(built_on, theirs) if built_on else self._signed(None, None)
            return Move(made.sha, made.author)
        commits = self._checkout.commits(delivery.tip, delivery.base.sha, built_on)
        self._refuse_secrets(target.branch, commits)
        return Move(delivery.tip, author)

    def push(self, target: Target, move: Move) -> None:
        delivery, theirs = self._delivery, target.theirs
        where = (self._checkout, self._history, delivery.tip, target.branch)
        if self._signer:
            push(*where, base=delivery.base.sha, lease=theirs or "", dry_run=True)
            self._signer.move_branch(target.branch, theirs, move.head)
        else:
            lease = (theirs or "") if target.is_replaceable else None
            push(*where, base=delivery.base.sha, lease=lease)

    def _built_on(self, theirs: str) -> str | None:
        """The work's own commit that the branch is at, or is at a signed copy of."""
        base, tip = self._delivery.base.sha, self._delivery.tip
        fork_point = self._history.fork_point
        if self._history.obtain(theirs) is None:
            return None
        if fork_point(theirs, tip) == theirs:
            return theirs
        if self._signer is None:
            return None
        tree, fork = self._checkout.tree_of(theirs), fork_point(base, theirs)
        twins = (
            each.sha for each in commits_beyond(self._checkout, tip, base) if each.tree == tree
        )
        return next((sha for sha in twins if fork_point(base, sha) == fork), None)

    def _holds(self, target: Target, theirs: str, built_on: str | None) -> bool:
        """Whether the branch can stay as it is, which keeps its approvals and its checks."""
        workspace, base, tip = self._workspace, self._delivery.base, self._delivery.tip
        if built_on == tip:
            return True
        if target.is_replaceable:
            is_same = target.pull is not None and self._sameness.of_commit(theirs)
            return is_same and workspace.changes.merge(base.sha, theirs).clean
        parents = self._checkout.parents(tip) if self._checkout.branch() is None else []
        if built_on and parents[1:] != [theirs]:  # A build's trial merge adds nothing.
            return False
        return carries(workspace, base, theirs, tip) or self._sameness.of_commit(theirs)

    def _in_the_way(self, target: Target) -> RefusedError:
        if self._delivery.options.update:
            return RefusedError(
                f"Someone else has a commit on {target.branch}, so it is not replaced.",
                "Merge its pull request, or delete the branch, or pass another --branch.",
            )
        return RefusedError(
            f"The remote's {target.branch} has commits that this work lacks.",
            "Merge them in first, or pass another --branch. If an earlier run of this job made "
            "them, --update replaces them.",
        )

    def _sign(self, built_on: str | None, theirs: str | None) -> MadeCommit:
        assert self._signer
        commits = self._checkout.commits(self._delivery.tip, self._delivery.base.sha, built_on)
        self._refuse_secrets("", commits)
        known = {built_on: theirs} if built_on and theirs else {}
        return signed_copy(self._workspace, self._signer, commits[::-1], known)

    def _refuse_secrets(self, branch: str, commits: list[str]) -> None:
        from closeout.git.leaks import leaks_in

        workspace, checkout = self._workspace, self._checkout
        # What another branch of the remote holds is published already.
        commits = checkout.outside(commits, *checkout.present(self._history.remote_tips().values()))
        leaks = leaks_in(checkout.git, commits, workspace.secrets, workspace.scope.allows_secrets)
        if kind := next((e.kind for e in secrets_in(encode(branch), workspace.secrets)), None):
            leaks.append(Leak("the branch's name", 1, kind, ""))
        if leaks:
            raise LeakError(leaks, "Take it out of every commit that holds it, and revoke it.")
