"""The pauses that a server asks for while it still answers. All of a run's readers share them."""

from collections.abc import Callable
from datetime import datetime, timedelta
from threading import Lock, RLock

from closeout.domain.clock import Clock
from closeout.domain.result.errors import BlockedError

PACING_SECONDS = 45 * 60
"""What one run may spend in all on pauses and on requests that the server holds back.

That is less than the hour that an Azure Pipelines job and a token from Entra usually last.
"""
LONGEST_WAIT_SECONDS = 86400


class Pace:
    def __init__(self, clock: Clock, on_slowing: Callable[[], None] = lambda: None) -> None:
        self._clock, self._on_slowing = clock, on_slowing
        self._not_before = clock.now()
        self._turned_away: tuple[datetime, BlockedError | None] = (clock.now(), None)
        self._spent = 0.0
        self._has_slowed = False
        self._changing = Lock()
        self.turn = RLock()
        """Held by the one reader that may send requests, when they do not overlap."""
        self.is_pressed = False
        """Whether the server has shown any strain. From then on, requests do not overlap."""

    def slow_down(self, pause: float = 0.0, delay: float = 0.0) -> None:
        """Notes a pause that the server asks for, and for how long it held back this request."""
        until = self._clock.now() + timedelta(seconds=min(pause, LONGEST_WAIT_SECONDS))
        with self._changing:
            self.is_pressed = True
            self._not_before = max(self._not_before, until)
            self._spent += delay
            if (pause or delay) and not self._has_slowed:
                self._has_slowed = True
                self._on_slowing()

    def turn_away(self, seconds: float, refusal: BlockedError) -> None:
        """Notes a pause that was too long to wait for. No other repository is asked during it."""
        self._turned_away = self._clock.now() + timedelta(seconds=seconds), refusal

    @property
    def refusal(self) -> BlockedError | None:
        until, refusal = self._turned_away
        return refusal if self._clock.now() < until else None

    @property
    def pause_left(self) -> float:
        return max((self._not_before - self._clock.now()).total_seconds(), 0)

    @property
    def is_used_up(self) -> bool:
        return self._spent + self.pause_left > PACING_SECONDS

    def wait(self) -> None:
        """Sleeps until the next request is due, unless that would pass the run's bound."""
        while self.pause_left and not self.is_used_up:
            with self.turn:
                if pause := self.pause_left:
                    self._spent += pause
                    self._clock.sleep(pause)
