"""The report's reads, answered from a World."""

from collections.abc import Iterator
from datetime import datetime

from closeout.domain.forge.repository import PastPull
from closeout.domain.simulation.calls import Call
from closeout.providers.memory.world import World, account


class MemoryArchive:
    def __init__(self, world: World) -> None:
        self._world = world

    def pulls(self, base: str | None, since: datetime | None, most: int) -> Iterator[PastPull]:
        self._world.called(Call.READ)
        wanted = [
            PastPull(pull.summary, pull.created_at, tuple(pull.labels), account(pull.author).is_bot)
            for pull in reversed(self._world.pulls.values())
            if base in (None, pull.base) and (since is None or pull.created_at >= since)
        ]
        return iter(sorted(wanted, key=lambda pull: pull.opened_at, reverse=True)[:most])
