"""Sets aside the pull requests that need no reading in full, by the cheapest facts first."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from closeout.domain.cleanup import guards
from closeout.domain.cleanup.decider import Decider
from closeout.domain.cleanup.facts import ListedPull
from closeout.operations.context.context import Context
from closeout.providers.costly import CostlySource
from closeout.providers.protocol import CleanupSource


class Screening(Struct, frozen=True):
    context: Context
    source: CleanupSource
    decider: Decider
    unproved: Callable[[Sequence[ListedPull]], list[ListedPull]]
    """Those of some pull requests that git shows to be live work, with no sign of a successor."""

    def reasons(self, pulls: Sequence[ListedPull]) -> dict[str, str]:
        """For each pull request that stays whatever else is true of it, the reason."""
        kept = {pull.id: why for pull in pulls if (why := self._plainly_kept(pull))}
        if not isinstance(self.source, CostlySource):
            return kept
        now = self.decider.now
        if young := [p for p in pulls if p.id not in kept and self._needs_proof(p)]:
            kept |= {p.id: guards.opened(p, now) for p in self.unproved(young)}
        label = self.decider.settings.stale_label
        rest = [pull for pull in pulls if pull.id not in kept and not pull.has_label(label)]
        read = self.context.counting("Sorting", self.source.with_last_comments(rest), len(rest))
        return kept | {pull.id: why for pull in read if (why := self._plainly_kept(pull))}

    def _needs_proof(self, pull: ListedPull) -> bool:
        settings, by_agent = self.decider.settings, self.decider.opinions is not None
        return not by_agent and guards.goes_only_by_proof(pull, settings, self.decider.now)

    def _plainly_kept(self, pull: ListedPull) -> str | None:
        settings = self.decider.settings
        if pull.has_label(settings.stale_label):
            return None  # It may have to be unmarked.
        by_agent = self.decider.opinions is not None
        if by_agent:
            settings = settings.model_copy(update={"inactivity_only": False})
        return guards.exemption(pull, settings) or guards.plainly_active(
            pull, settings, self.decider.now
        )
