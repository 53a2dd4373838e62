"""Runs a few reads at once, on threads that a cancelled run does not have to wait for."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from functools import cache, partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

READERS = 6
_AHEAD = 8 * READERS
"""How far the readers may get ahead of one slow reply."""


def overlapped(read: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """The result for each item, in order. After the first error, no further read is started."""
    started: deque[Future[R]] = deque()
    try:
        for item in items:
            started.append(Future())
            _jobs().put((started[-1], partial(read, item)))
            if len(started) >= _AHEAD:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    except Exception:
        wait([future for future in started if not future.cancel()])
        raise
    finally:
        for future in started:
            future.cancel()


@cache
def _jobs() -> SimpleQueue[tuple[Future[Any], Callable[[], Any]]]:
    """The readers' queue. ThreadPoolExecutor will not do, as Python waits for it at the exit."""
    jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()

    def work() -> None:
        while True:
            _run(*jobs.get())

    for _ in range(READERS):
        Thread(target=work, daemon=True).start()
    return jobs


def _run(future: Future[R], read: Callable[[], R]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(read())
        except BaseException as error:
            future.set_exception(error)
