"""Chooses the branch and the pull request that a piece of work goes to."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import count

from msgspec import Struct

from closeout.domain.forge.marker import read_marker
from closeout.domain.forge.ownership import Branch, Identity, is_replaceable
from closeout.domain.forge.publishing import DeclinedError, PullDetails
from closeout.domain.forge.repository import ChangeRequestState, ChangeRequestSummary
from closeout.domain.forge.repository import own_change_request as single
from closeout.domain.result.errors import RefusedError
from closeout.git.commit_facts import commits_beyond
from closeout.git.push import remote_tip
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.run import candidates, pipeline_of
from closeout.operations.finalize.commit import DEFAULT_ADDRESSES
from closeout.operations.publish.branching import branch_name, numbered
from closeout.operations.publish.proposal import Delivery
from closeout.operations.publish.sameness import Sameness, carries

_MOST_CLOSED_READ = 3
"""How many of a branch's closed pull requests are asked whether closeout left it as it is."""


class Target(Struct, frozen=True):
    branch: str
    theirs: str | None
    """The commit that the remote has the branch at."""
    pull: ChangeRequestSummary | None
    """Its open pull request."""
    is_replaceable: bool = False
    """Whether --update was given, and the branch holds nothing of anyone else's."""


class Targets:
    """The places where one piece of work could go. Each is read once."""

    def __init__(
        self,
        workspace: Workspace,
        delivery: Delivery,
        sameness: Sameness,
        identities: Callable[[], Collection[Identity]],
    ) -> None:
        self._workspace, self._delivery, self._sameness = workspace, delivery, sameness
        self._identities, self._update = identities, delivery.options.update
        self._base = delivery.base.target or delivery.base.name
        self._pulls_from = cache(lambda branch: candidates(workspace, branch, None))
        self._target = cache(self._read)
        self._known: dict[str, Sequence[ChangeRequestSummary]] = {}
        self.details: Callable[[str], PullDetails] = cache(
            workspace.repo.provider.publishing().details
        )

    def choose(self, known: Sequence[ChangeRequestSummary]) -> Target:
        """`known` are the pull requests that come from the delivery's own branch."""
        delivery, usual = self._delivery, self._usual_name()
        branch = usual or delivery.branch
        found = known if branch == delivery.branch else self._pulls_from(branch)
        self._known = {branch: found}
        own = self._open_from(branch)
        if own and not self._update and (not usual or self._can_take(self._target(branch))):
            return self._target(branch)
        marked = self._workspace.repo.provider.publishing().marked(delivery.marker, self._base)
        is_fixed = (delivery.is_named and self._update) or bool(
            own and not usual and read_marker(own.body) != delivery.marker
        )
        others = [] if is_fixed else [p for p in _newest_first(marked) if p.ref.is_open]
        open_ones = list({p.ref.id: p for p in [*filter(None, [own]), *others]}.values())
        if same := next(filter(self._sameness.of_pull_request, open_ones), None):
            return self._target(same.ref.source_branch)
        self._refuse_declined([*self._into_base(found), *marked])
        if own and self._can_take(self._target(branch)):
            return self._target(branch)
        if self._update:
            targets = (self._target(pull.ref.source_branch) for pull in open_ones)
            if ours := next((each for each in targets if each.is_replaceable), None):
                return ours
        if is_fixed or not (usual or own):
            return self._target(branch)
        if self._update and open_ones:
            self._workspace.warn(
                f"Someone else has a commit in #{open_ones[0].ref.id}, so it is left as it is, and "
                "this work gets a pull request of its own."
            )
        names = (self._target(numbered(branch, number)) for number in count(1))
        return next(t for t in names if not t.pull and (t.is_replaceable or self._can_take(t)))

    def _usual_name(self) -> str | None:
        """The name that closeout gives this work, if the branch has it, or has it with a number."""
        delivery = self._delivery
        change = None if self._update else self._sameness.change
        name = branch_name(delivery.marker, delivery.base, change)
        is_chosen = delivery.is_named or delivery.branch == pipeline_of(self._workspace).branch
        is_usual = re.fullmatch(rf"{re.escape(name)}(-\d+)?", delivery.branch)
        return name if is_usual and not is_chosen else None

    def _all_from(self, branch: str) -> Sequence[ChangeRequestSummary]:
        return self._known[branch] if branch in self._known else self._pulls_from(branch)

    def _into_base(self, pulls: Sequence[ChangeRequestSummary]) -> list[ChangeRequestSummary]:
        return [pull for pull in pulls if pull.ref.base_branch == self._base]

    def _open_from(self, branch: str) -> ChangeRequestSummary | None:
        return single([p for p in self._into_base(self._all_from(branch)) if p.ref.is_open])

    def _read(self, branch: str) -> Target:
        theirs, pull = remote_tip(self._workspace.repo.history, branch), self._open_from(branch)
        return Target(branch, theirs, pull, self._update and self._is_ours(branch, theirs, pull))

    def _is_ours(self, name: str, theirs: str | None, pull: ChangeRequestSummary | None) -> bool:
        repo, delivery, pulls = self._workspace.repo, self._delivery, self._all_from(name)
        if theirs is None:
            return True
        is_shared = any(each.ref.is_open and each is not pull for each in pulls)
        if is_shared or repo.history.obtain(theirs) is None:
            return False
        repo.history.connect(delivery.base.sha, theirs)
        marker = self.details(pull.ref.id).marker if pull else None
        is_usual = name.startswith(branch_name(delivery.marker, delivery.base, None))
        is_for_this_job = marker == delivery.marker or delivery.is_named or is_usual
        if pull and not (is_for_this_job and self.details(pull.ref.id).is_trusted):
            return False
        closed = [] if pull else _newest_first(pulls)[:_MOST_CLOSED_READ]
        merged = (p.ref.head_sha for p in closed if p.ref.state is ChangeRequestState.MERGED)
        branch = Branch(
            name,
            commits_beyond(repo.checkout, theirs, delivery.base.sha),
            marker,
            list(filter(None, (self.details(each.ref.id).marker for each in closed))),
            list(filter(None, merged)),
        )
        return is_replaceable(branch, self._identities, DEFAULT_ADDRESSES)

    def _can_take(self, target: Target) -> bool:
        """Whether the branch holds the work, or can be given it without losing a commit."""
        workspace, tip = self._workspace, self._delivery.tip
        theirs = workspace.repo.history.obtain(target.theirs or "")
        if theirs is None:
            return target.theirs is None
        if workspace.repo.history.fork_point(theirs, tip) == theirs:
            return True
        return not self._update and carries(workspace, self._delivery.base, theirs, tip)

    def _refuse_declined(self, pulls: Sequence[ChangeRequestSummary]) -> None:
        """What a bot closed, as the cleanup does with a stale one, was not declined."""
        for pull in _newest_first(pulls):
            ref = pull.ref
            if ref.is_delivered or not self._sameness.of_pull_request(pull):
                continue
            if not self.details(ref.id).closed_by_bot:
                raise DeclinedError(
                    f"This change was declined: its pull request was closed unmerged, {ref.url}.",
                    "Reopen it if the change is wanted after all.",
                )
            if ref.head_sha == self._delivery.tip:
                raise RefusedError(
                    f"This commit's pull request was closed unmerged: {ref.url}.",
                    "Reopen it, or add a commit to publish a new one.",
                )


def _newest_first(pulls: Sequence[ChangeRequestSummary]) -> list[ChangeRequestSummary]:
    unique = {int(pull.ref.id): pull for pull in pulls}
    return [unique[number] for number in sorted(unique, reverse=True)]
