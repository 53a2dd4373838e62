"""Spaces the cleanup's writes out."""

from collections import deque
from datetime import datetime, timedelta

from closeout.domain.clock import Clock
from closeout.domain.result.errors import BlockedError
from closeout.domain.text.duration import format_duration

_HOURLY_LIMIT = 500


class Pacer:
    """Keeps under GitHub's secondary limits: a second between writes, and 500 in an hour."""

    def __init__(self, clock: Clock, interval: timedelta) -> None:
        self._clock = clock
        self._interval = interval
        self._writes: deque[datetime] = deque(maxlen=_HOURLY_LIMIT)

    def wait(self) -> None:
        if not self._interval or not self._writes:
            return
        now = self._clock.now()
        full = self._writes[0] + timedelta(hours=1) - now
        if len(self._writes) == _HOURLY_LIMIT and full > timedelta():
            raise BlockedError(
                f"GitHub allows {_HOURLY_LIMIT} such writes in an hour.",
                f"Wait {format_duration(full)}, then apply the plan again.",
            )
        self._clock.sleep(max((self._writes[-1] + self._interval - now).total_seconds(), 0))

    def wrote(self) -> None:
        self._writes.append(self._clock.now())
