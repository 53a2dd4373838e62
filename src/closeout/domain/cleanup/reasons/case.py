"""All that a reason may look at."""

from datetime import datetime

from msgspec import Struct

from closeout.domain.cleanup.actions import Kept
from closeout.domain.cleanup.activity import Activity
from closeout.domain.cleanup.facts import ListedPull
from closeout.domain.cleanup.proof import Proof
from closeout.domain.cleanup.settings import CleanupSettings


class Case(Struct, frozen=True):
    """A pull request that is in scope, and that no guard holds open."""

    pull: ListedPull
    seen: Activity
    proof: Proof
    settings: CleanupSettings
    now: datetime
    can_mark: bool

    def in_grace(self, marked_at: datetime) -> Kept | None:
        """The decision to wait, while the grace period of a mark lasts."""
        grace = self.settings.grace
        if grace is None:
            return Kept(self.pull, "It is marked, and days-before-close is never.")
        if self.now - marked_at < grace:
            return Kept(self.pull, f"It is marked, and has until {marked_at + grace:%Y-%m-%d}.")
        return None
