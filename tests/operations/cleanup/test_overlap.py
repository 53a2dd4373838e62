"""Two applies of one plan at the same time, on both providers."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from support.cleanup import PERSON, snapshot
from support.selection import OVER_HTTP


@pytest.fixture
def pulls(yard):
    """A plan to close one and delete its branch, to unmark one, and to mark one."""
    yard.flags += ["--delete-branch", "--inactivity-only"]
    yard.wait(-39)  # Another process has the real clock.
    closing, returning = yard.open("closing"), yard.open("returning")
    yard.make_stale()
    returning.comment("Back.", PERSON)
    marking = yard.open("marking", at=closing.created_at)
    yard.clock.slept = 0
    assert len(yard.plan()["actions"]) == 3
    return closing, returning, marking


def apply_elsewhere(yard):
    command = [Path(sys.executable).with_name("closeout"), "cleanup-stale", *yard.flags]
    command += ["--apply", "--plan", yard.file, "--format", "json"]
    done = subprocess.run(command, cwd=yard.file.parent, capture_output=True, check=False)
    return json.loads(done.stdout)


def check(yard, pulls, envelopes):
    assert [(e["status"], e["data"]["complete"]) for e in envelopes] == [("Succeeded", True)] * 2
    # A run may well say that part of its plan was no longer needed.
    assert [w for e in envelopes for w in e["warnings"] if "is not done" not in w] == []
    rows = [row for envelope in envelopes for row in envelope["data"]["actions"]]
    assert {row["action"] for row in rows} == {"ClosedAsStale", "UnmarkedStale", "MarkedStale"}
    assert not any("branch=kept" in row["evidence"] for row in rows)
    assert [(pull.state, pull.labels) for pull in pulls] == [
        ("CLOSED", ["stale"]),
        ("OPEN", []),
        ("OPEN", ["stale"]),
    ]
    assert yard.origin.branches == ["main", "marking", "returning"]


@OVER_HTTP
@pytest.mark.extra
def test_apply_that_is_overtaken_at_any_of_its_writes_succeeds(yard, pulls):
    restore, writes, others = snapshot(yard, pulls), [], []

    def overtake(request):
        writes.extend([request] * request.is_write)
        if len(writes) == turn:
            yard.forge.before_request = None
            others.append(apply_elsewhere(yard))

    for turn in range(1, 20):
        restore()
        writes.clear()
        yard.forge.before_request = overtake
        ran = yard.apply()
        if len(others) < turn:
            break
        check(yard, pulls, [ran.envelope, others[-1]])
    assert 4 < turn < 19


@OVER_HTTP
def test_applies_that_both_read_before_either_writes_succeed(yard, pulls):
    together, met = threading.Barrier(2), []

    def in_step(request):
        if request.is_write:
            with suppress(threading.BrokenBarrierError):
                met.append(together.wait())

    def run(_):
        try:
            return apply_elsewhere(yard)
        finally:
            together.abort()

    yard.forge.before_request = in_step
    with ThreadPoolExecutor(2) as pool:
        check(yard, pulls, list(pool.map(run, range(2))))
    assert len(met) >= 6
