"""Spreads batches of changes over the machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial

from closeout.domain.result.errors import CloseoutError
from closeout.git.proofs.store import chunks
from closeout.operations.report.judging import Bench, Case, Verdict, judge_batch

_BATCH = 20
_FEWEST_FOR_A_WORKER = 50
"""A process takes about as long to start as this many small changes take to judge."""
_MOST_WORKERS = 61  # Windows allows no more.
_SAFE_PATH = "PYTHONSAFEPATH"


def judge_all(bench: Bench, cases: Sequence[Case]) -> Generator[Verdict]:
    """The verdicts, in the order of the cases."""
    workers = min(_cores(), len(cases) // _FEWEST_FOR_A_WORKER, _MOST_WORKERS)
    work, batches = partial(judge_batch, bench), chunks(cases, _BATCH)
    if workers < 2:
        yield from (verdict for batch in batches for verdict in work(batch))
        return
    try:
        with _pool(workers) as pool:
            yield from (verdict for done in pool.map(work, batches) for verdict in done)
    except BrokenProcessPool:
        raise CloseoutError(
            "A process that was judging changes was killed, perhaps for want of memory.",
            "Run this again with more memory, or on fewer cores.",
        ) from None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    # Without this, a new Python would import a `pickle.py` of the checkout that it starts in.
    before, os.environ[_SAFE_PATH] = os.environ.get(_SAFE_PATH), "1"
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        del os.environ[_SAFE_PATH]
        os.environ.update({} if before is None else {_SAFE_PATH: before})


def _follow_parent() -> None:
    """Leaves a cancellation to the parent, and ends this worker if the parent is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
