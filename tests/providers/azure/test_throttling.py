"""Azure DevOps slows a client down before it refuses it."""

import subprocess
import sys
import threading
from http.client import HTTPConnection
from itertools import count, pairwise

import pytest

from closeout.providers.overlap import READERS
from closeout.providers.pacing import PACING_SECONDS
from fakes.bulk import open_many
from support.cleanup import ROBOT, Yard, actions


@pytest.fixture
def yard(closeout, origin, az, clock, tmp_path):
    """Twelve pull requests that are stale."""
    yard = Yard(closeout, origin, az, clock, tmp_path)
    open_many(az, {f"agent/{n}": clock.now() for n in range(12)}, az.viewer, ROBOT)
    yard.flags += ["--branch-prefix", "agent/", "--inactivity-only"]
    yard.wait(31)
    return yard


ALL_MARKED = dict.fromkeys(range(1, 13), "WouldMarkStale")


def with_headers(az, monkeypatch, headers):
    respond = az.respond

    def throttled(request):
        reply = respond(request)
        reply.headers |= headers
        return reply

    monkeypatch.setattr(az, "respond", throttled)


def test_each_pause_is_kept_and_none_counts_as_a_failure(yard, az, clock, monkeypatch):
    with_headers(az, monkeypatch, {"Retry-After": "2"})
    times = []
    az.before_request = lambda _: times.append(clock.now())
    az.fail(lambda request: request.is_write and len(times) > 60, times=2, status=503)

    ran = yard.run("--mode", "plan-and-apply", "--plan", yard.file)
    assert (ran.code, ran["mutations_executed"]) == (0, 12)
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
    # A planted failure asks for no pause of its own.
    assert len([gap for gap in gaps if gap < 2]) <= 2 < sum(gaps) / 60
    assert ran.err.count("throttling") == 1


@pytest.mark.parametrize("header", ["Retry-After", "X-RateLimit-Delay"])
def test_the_whole_run_has_one_bound_across_repositories(
    yard, origin, az, clock, monkeypatch, header
):
    others = [az.add_repository(origin.path, f"other-{n}") for n in range(3)]
    with_headers(az, monkeypatch, {header: "600.5"})
    began = clock.slept

    ran = yard.plan(*(f"--repository={other.clone_url}" for other in others))
    assert (ran.code, "for over 45 minutes" in ran.action) == (2, True)
    assert (len(az.requests), clock.slept - began <= PACING_SECONDS) == (5, True)


def test_a_request_that_is_held_back_for_30_seconds_is_waited_for(yard, monkeypatch):
    patience, receive = set(), HTTPConnection.getresponse

    def noting_the_limit(connection):
        patience.add(connection.sock.gettimeout())
        return receive(connection)

    monkeypatch.setattr(HTTPConnection, "getresponse", noting_the_limit)
    yard.plan()
    assert min(patience) >= 35


def test_reads_overlap_and_writes_do_not(yard, az):
    everyone, at_once = threading.Barrier(READERS), []

    def watch(request):
        if request.operation == "list_threads" and len(at_once) < READERS:
            at_once.append(None)
            everyone.wait(30)
        elif request.is_write:
            at_once.append(az.at_once)

    az.before_request = watch
    assert yard.night()["mutations_executed"] == 12
    assert (az.peak_at_once, set(at_once[READERS:])) == (READERS, {1})


def test_first_rate_limit_header_leaves_one_reader(yard, az, monkeypatch):
    with_headers(az, monkeypatch, {"X-RateLimit-Remaining": "12"})
    az.delay = 0.005
    assert (actions(yard.plan()), az.peak_at_once) == (ALL_MARKED, 1)


def test_server_that_takes_only_four_at_once_gives_the_same_plan(yard, az):
    unhindered = yard.plan()
    az.most_at_once, az.turned_away, crowded = 4, 0, threading.Event()

    def hold_until_crowded(request):
        while request.operation == "list_threads" and not crowded.wait(0.005):
            if az.turned_away:
                crowded.set()
                az.retry_after_on_success = "1"

    az.before_request = hold_until_crowded
    ran = yard.plan()
    assert (ran.code, ran["actions"], ran["kept"]) == (0, unhindered["actions"], [])
    assert (actions(ran), az.turned_away > 0) == (ALL_MARKED, True)


@pytest.mark.parametrize(("pause", "every"), [("5", 10), ("30", 25), (None, 15)])
def test_refusals_that_keep_coming_stop_no_run_that_makes_progress(yard, az, clock, pause, every):
    numbers, headers = count(1), {"Retry-After": pause} if pause else {}
    az.fail(lambda _: next(numbers) % every == 0, times=None, status=429, headers=headers)
    began = clock.slept

    ran = yard.night()
    assert (ran.code, ran["mutations_executed"], clock.slept - began > 60) == (0, 12, True)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("operation", ["list_pulls", "list_branch_stats"])
def test_a_refusals_pause_is_kept_and_leaves_one_reader(yard, az, clock, status, operation):
    def count_from_here(request):
        if request.operation == operation:
            az.peak_at_once = 1

    az.before_request = count_from_here
    az.fail(operation, status=status, headers={"Retry-After": "30"})
    az.delay, began = 0.005, clock.slept
    assert (actions(yard.plan()), az.peak_at_once, round(clock.slept - began)) == (
        ALL_MARKED,
        1,
        30,
    )


def test_no_other_repository_is_asked_during_a_long_pause(yard, origin, az):
    others = [az.add_repository(origin.path, f"other-{n}") for n in range(3)]
    az.fail(lambda _: True, times=None, status=429, headers={"Retry-After": "300"})

    ran = yard.plan(*(f"--repository={other.clone_url}" for other in others))
    assert (ran.code, len(az.requests), ran.action.count("Wait 5m")) == (2, 1, 1)


def test_readers_that_all_fail_stop_the_run_within_its_budget(yard, az, clock):
    az.fail("list_threads", times=None, status=503)
    began = clock.slept

    ran = yard.plan()
    assert (ran.code, ran["actions"], clock.slept - began < 60) == (2, [], True)
    assert len([r for r in az.requests if r.operation == "list_threads"]) <= READERS + 4


def test_cancelled_job_does_not_wait_for_its_readers(yard, az, tmp_path):
    reading, released = threading.Event(), threading.Event()

    def never_answer(request):
        if request.operation == "list_threads":
            reading.set()
            released.wait(120)

    az.before_request = never_answer
    flags = [*yard.flags, "--days-before-stale", "0", "--min-age", "0s", "--envelope", yard.file]
    command = [sys.executable, "-m", "closeout", "cleanup-stale", *flags]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as job:
        assert reading.wait(60)
        job.terminate()
        code = job.wait(30)  # A reader would time out only after 38 seconds.
    released.set()
    assert (code, "The run was cancelled" in yard.file.read_text()) == (2, True)
