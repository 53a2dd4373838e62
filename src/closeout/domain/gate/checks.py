"""The checks on a commit, as a provider reports them."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from closeout.domain.text.name_lists import selects

PENDING = "pending"
SUCCESS = "success"
SKIPPED = "skipped"
CANCELLED = "cancelled"
HARMLESS = (SUCCESS, "neutral", SKIPPED)


class Run(Struct, frozen=True):
    """One run of a workflow. It exists before its jobs do, and may never get any."""

    id: str
    order: int
    workflow_id: str
    workflow: str
    event: str
    result: str
    url: str | None = None
    appeared_at: datetime | None = None

    @property
    def series(self) -> tuple[str, str]:
        """What a later run must share with this one to replace it."""
        return self.workflow_id, self.event


class Check(Struct, frozen=True):
    id: str
    app: str
    name: str
    result: str
    """`pending`, `success`, `neutral`, `skipped`, or the provider's word for a failure."""
    order: int = 0
    url: str | None = None
    run: Run | None = None
    appeared_at: datetime | None = None
    is_advisory: bool = False
    """Whether it counts only where the policy expects it."""
    is_required: bool = False
    """Whether the provider says that it blocks the merge until this has passed."""
    description: str = ""
    """What a status says of itself."""
    handle: str = ""
    """The id by which the provider reads its messages, if it can have any."""
    ended_at: datetime | None = None
    """When it got its result, where that was read."""
    queue_id: str = ""
    """The id by which it is queued, if it is a build that will not start by itself."""
    aliases: tuple[str, ...] = ()
    """Other names by which a policy may list it."""

    @property
    def job(self) -> tuple[str, str, str]:
        """What it is a result of, on whichever event."""
        return self.app, self.run.workflow_id if self.run else "", self.name

    @property
    def key(self) -> tuple[str, ...]:
        """What a later check must share with this one to replace it."""
        return *self.job, self.run.event if self.run else ""

    @property
    def label(self) -> str:
        return f"{self.run.workflow} / {self.name}" if self.run else self.name

    def named_by(self, patterns: Sequence[str]) -> bool:
        return selects(patterns, self.name, self.label, *self.aliases)


class CommitChecks(Struct, frozen=True):
    checks: tuple[Check, ...] = ()
    runs: tuple[Run, ...] = ()
    filtered_out: tuple[Check, ...] = ()
    """Required builds that do not run, as the change touches none of their paths."""
