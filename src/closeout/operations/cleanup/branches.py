"""Plain git: local and remote-tracking branches stand in for pull requests."""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime

from closeout.domain.agent.known import AGENTS
from closeout.domain.cleanup.facts import Candidate, Commit, ListedPull, Successor
from closeout.domain.cleanup.scope import ANYONE, Owner
from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.cleanup.signs import Sign, Signs
from closeout.domain.forge.marker import branch_stem
from closeout.git.history import Base
from closeout.git.linked_worktrees import list_worktrees
from closeout.operations.context.context import Context


def owner_of_branches(settings: CleanupSettings) -> Owner:
    """The scope for plain branches, which have no marker or label. With none set, it takes all."""
    presets = (AGENTS[n].prefixes if n in AGENTS else (branch_stem(),) for n in settings.preset)
    prefixes = (*settings.branch_prefix, *(prefix for each in presets for prefix in each))
    scoped = prefixes or settings.preset or settings.workflow or settings.label
    identities = settings.commit_identities
    return Owner(
        settings.author or (ANYONE,),
        prefixes if scoped else ("",),
        commit_identities=identities,
    )


class Branches:
    def __init__(self, context: Context, base: Base) -> None:
        self._context = context
        self._base = base
        self._listed: dict[str, ListedPull] = {}
        self.set_aside: dict[str, str] = {}
        """Branches that are kept whatever the proof, and why."""

    def open_pulls(self) -> Iterator[ListedPull]:
        checkout = self._context.repo.checkout
        local, tracking = checkout.local_branches(), checkout.tracking_branches()
        tips = tracking | local
        for name in (self._base.name, checkout.recorded_default()):
            tips.pop(name or "", None)
        for name in tips.keys() & local.keys() & tracking.keys():
            if checkout.contains(tracking[name], local[name]):
                tips[name] = tracking[name]
            elif not checkout.contains(local[name], tracking[name]):
                self.set_aside[name] = "Its local and remote copies have diverged."
        self.set_aside |= {
            p.branch: "It is checked out." for p in list_worktrees(checkout) if p.branch
        }
        authors = checkout.authorship(list(set(tips.values())))
        for name, tip in tips.items():
            self._listed[name] = ListedPull.of_branch(name, tip, self._base.name, *authors[tip])
        return iter(self._listed.values())

    def merged_pulls(self, opened_since: datetime) -> Iterator[ListedPull]:
        return iter(())

    def details(self, pulls: Sequence[ListedPull]) -> Iterator[Candidate]:
        checkout = self._context.repo.checkout
        for pull in pulls:
            shas = checkout.commits(pull.head, self._base.sha)[::-1]
            authors = checkout.authorship(shas)
            yield Candidate(pull, tuple(Commit(authors[s][1], (authors[s][0],), s) for s in shas))

    def successor(self, request_id: str) -> Successor | None:
        return Successor(self._listed[request_id])

    def successors(self, request_ids: Sequence[str]) -> Mapping[str, Successor | None]:
        return {}

    def signs(self, pulls: Sequence[ListedPull], wanted: Set[Sign]) -> Mapping[str, Signs]:
        """A branch has no issues and no checks, and git alone knows whether it conflicts."""
        return {pull.id: Signs(pull.head) for pull in pulls}
