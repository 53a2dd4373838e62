"""The one retry layer. The SDKs' own are off, as they repeat writes and sleep for minutes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import requests
from pydantic import ValidationError

from closeout.domain.clock import Clock
from closeout.domain.model import describe
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.text.duration import format_duration
from closeout.domain.text.words import sentence, shorten
from closeout.providers.pacing import LONGEST_WAIT_SECONDS, PACING_SECONDS, Pace

T = TypeVar("T")
R = TypeVar("R")

BUDGET_SECONDS = 60.0
"""What one run may lose in all to failed requests and the pauses between them."""

SECONDARY_LIMIT_SECONDS = 60
"""What GitHub usually asks for after a burst. One such wait is granted on top of the budget."""

_THROTTLING_FADES_SECONDS = 300
_PAUSES = (0.5, 1.0, 2.0, 4.0)


class OutageError(Exception):
    """No usable reply came. A write may or may not have happened."""

    def __init__(self, cause: str, wait_seconds: float = 0) -> None:
        super().__init__(cause)
        self.wait_seconds = min(wait_seconds, LONGEST_WAIT_SECONDS)


class RateLimitError(Exception):
    """The request was turned away, though earlier steps of the same write may have happened."""

    def __init__(self, wait_seconds: float) -> None:
        super().__init__()
        self.wait_seconds = min(wait_seconds, LONGEST_WAIT_SECONDS)


def broken_connection(error: object) -> OutageError:
    """The error's own text is left out, since it can hold a signed address or a header."""
    if isinstance(error, requests.exceptions.SSLError):
        return OutageError(
            "TLS failed; for a private certificate authority, set REQUESTS_CA_BUNDLE and "
            "GIT_SSL_CAINFO"
        )
    if isinstance(error, requests.exceptions.ProxyError):
        return OutageError("the proxy did not connect; check its address and its password")
    return OutageError(f"the connection failed ({type(error).__name__})")


@contextmanager
def usable_reply() -> Iterator[None]:
    """Turns a broken connection or a garbled reply into an outage."""
    try:
        yield
    except ValidationError as error:
        raise OutageError(f"its reply was malformed ({shorten(describe(error), 120)})") from None
    except (requests.JSONDecodeError, RecursionError):
        raise OutageError("its reply was cut off, or was not JSON") from None
    except requests.RequestException as error:
        raise broken_connection(error) from None
    except ValueError:
        raise OutageError("its reply was cut off, or was not JSON") from None
    except OSError as error:  # requests raises this for a file of certificates that is not there.
        raise BlockedError(
            f"The request could not be sent: {sentence(str(error))}",
            "Check REQUESTS_CA_BUNDLE and CURL_CA_BUNDLE.",
        ) from None


class Retrier:
    def __init__(self, service: str, clock: Clock, pace: Pace | None = None) -> None:
        """`pace` is for a server that throttles all of an identity's requests together."""
        self._service = service
        self._clock = clock
        self._pace = pace or Pace(clock)
        self._shares_pace = pace is not None
        self._lost = 0.0
        self._on_account = 0.0
        """What a rate limit's pauses have taken from the budget since the last success."""
        self._has_sat_out = False
        self._given_up: BlockedError | None = None
        self._last_failure: OutageError | RateLimitError | None = None
        self._overlaps = False
        self._insists = False

    def try_again(self) -> None:
        """Lets requests go out after an earlier one was given up. The budget stays as it is."""
        self._given_up, self._insists = None, True

    def each(self, read: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Does `read` for each item, a few at once until the server shows any strain."""
        from closeout.providers.overlap import overlapped

        self._overlaps = True
        try:
            yield from overlapped(read, items)
        finally:
            self._overlaps = False

    def once(self, send: Callable[[], T]) -> T | None:
        """Sends a write that the caller checks before repeating. None is an unknown outcome."""
        if self._last_failure and self._lost >= BUDGET_SECONDS:
            raise self._blocked(self._last_failure)
        replies: list[T] = self.write(lambda: [send()], list)
        return replies[0] if replies else None

    def create(self, send: Callable[[], T], look_up: Callable[[], T | None]) -> T:
        """Creates something, or looks it up if another run has just created it."""
        try:
            return self.write(send, look_up)
        except RefusedError as error:
            if (
                "already exists" in error.message.replace("_", " ")
                and (found := look_up()) is not None
            ):
                return found
            raise

    def until(self, send: Callable[[], object], is_done: Callable[[], bool]) -> None:
        """Sends a write, and after a failure sends it again only if it has not taken effect."""
        self.write(send, lambda: is_done() or None)

    def attempt(self, send: Callable[[], T]) -> T:
        """Sends a read once. Its failure leaves the run's other requests as they were."""
        self._await_turn()
        try:
            return send()
        except (OutageError, RateLimitError) as error:
            self._pace.slow_down(error.wait_seconds if self._shares_pace else 0)
            raise self._blocked(error) from None

    def read(self, send: Callable[[], T]) -> T:
        if not self._overlaps or self._pace.is_pressed:
            return self.write(send, lambda: None)
        self._await_turn()
        began, lost = self._clock.now(), self._lost
        try:
            return send()
        except (OutageError, RateLimitError) as error:
            # Readers that fail together lose the same seconds, and share one pause.
            self._lost = max(self._lost, lost + (self._clock.now() - began).total_seconds())
            self._pace.slow_down(error.wait_seconds)
        with self._pace.turn:
            return self._with_retries(send, lambda: None, iter(_PAUSES[1:]))

    def write(self, send: Callable[[], T], look_up: Callable[[], T | None]) -> T:
        """Sends a request, alone. After a failure, `look_up` decides whether to send it again."""
        with self._pace.turn:
            return self._with_retries(send, look_up, iter(_PAUSES))

    def _with_retries(
        self, send: Callable[[], T], look_up: Callable[[], T | None], pauses: Iterator[float]
    ) -> T:
        while True:
            self._await_turn()
            began = self._clock.now()
            try:
                reply = send()
            except (OutageError, RateLimitError) as error:
                failure = self._last_failure = error
            else:
                self._refund()
                return reply
            self._lost += (self._clock.now() - began).total_seconds()
            self._pace.slow_down()
            can_retry = self._sits_out(failure, next(pauses, None))
            if (can_retry or isinstance(failure, OutageError)) and (found := look_up()) is not None:
                return found
            if not can_retry:
                self._given_up = self._blocked(failure)
                if self._shares_pace and failure.wait_seconds:
                    self._pace.turn_away(failure.wait_seconds, self._given_up)

    def _sits_out(self, failure: OutageError | RateLimitError, pause: float | None) -> bool:
        """Sleeps before the next try, unless none is left or the budget has no room for it."""
        if pause is None:
            return False
        pause, before = max(pause, failure.wait_seconds), self._lost
        is_limit = isinstance(failure, RateLimitError)
        has_spare = is_limit and not self._has_sat_out and self._lost < BUDGET_SECONDS
        if self._lost + pause < BUDGET_SECONDS:
            self._lost += pause
        elif has_spare and pause <= SECONDARY_LIMIT_SECONDS:
            self._has_sat_out = True
        else:
            return False
        if is_limit and self._shares_pace:
            self._on_account += self._lost - before
            self._pace.slow_down(pause)
            self._pace.wait()
        else:
            self._clock.sleep(pause)
        return True

    def _refund(self) -> None:
        """A rate limit that then let a request through was pacing, which has a bound of its own."""
        if self._shares_pace:
            self._lost -= self._on_account
            self._on_account, self._has_sat_out = 0.0, False

    def _await_turn(self) -> None:
        if self._given_up:
            raise self._given_up
        if (refusal := self._pace.refusal) and not self._insists:
            raise refusal
        if self._pace.is_used_up and not self._insists:
            raise BlockedError(
                f"{self._service}'s throttling would hold this run up for over "
                f"{PACING_SECONDS // 60} minutes.",
                self._wait_for(max(self._pace.pause_left, _THROTTLING_FADES_SECONDS)),
            )
        self._pace.wait()

    def _blocked(self, failure: OutageError | RateLimitError) -> BlockedError:
        if isinstance(failure, OutageError):
            return BlockedError(
                f"{self._service} gave no usable answer: {failure}.",
                f"Wait about 5m, check that {self._service} is up, and run this again.",
            )
        return BlockedError(
            f"{self._service}'s rate limit is used up.", self._wait_for(failure.wait_seconds)
        )

    def _wait_for(self, seconds: float) -> str:
        wait = timedelta(seconds=max(seconds, 1))
        until = f"{self._clock.now() + wait:%H:%M:%S}"
        return f"Wait {format_duration(wait)} (until {until} UTC), then run this again."
