"""The status `closeout/gate`: what it says of a verdict, and when a newer one may lie under it."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct, field

from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.checks import CommitChecks
from closeout.domain.records import replace
from closeout.domain.result.terminal import TerminalState

CONTEXT = "closeout/gate"
State = Literal["failure", "pending", "success"]
WORST_FIRST: tuple[State, ...] = ("failure", "pending", "success")


class GateStatus(Struct, frozen=True):
    """A status to post."""

    state: State
    description: str
    url: str | None = None


class Standing(Struct, frozen=True):
    """The pull requests that share one status, and that status before any of them was judged."""

    commit: str
    pulls: tuple[str, ...] = ()
    """The open pull requests whose head is the commit."""
    last_status: str | None = None
    """The id of the gate's newest status."""
    facts: Mapping[str, ChangeRequestFacts] = field(default_factory=dict)
    """The pull requests that were read in full along the way."""


def is_own(name: str) -> bool:
    return name.casefold() == CONTEXT


def without_own_status(found: CommitChecks) -> CommitChecks:
    """The checks less the gate's status, and any policy that requires it."""
    return replace(found, checks=tuple(c for c in found.checks if c.run or not is_own(c.name)))


def state_of(ending: TerminalState) -> State:
    if ending is TerminalState.PENDING:
        return "pending"
    return "success" if ending.is_success else "failure"


def came_between(history: Sequence[str], seen: str | None, posted: str) -> bool:
    """Whether another run may have posted after the status `seen`, and before the one `posted`.

    `history` has the ids of the gate's statuses, oldest first. It may not show `posted` yet.
    """
    earlier = history[: history.index(posted)] if posted in history else history
    return (earlier[-1] if earlier else None) != seen
