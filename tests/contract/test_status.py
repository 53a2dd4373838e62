"""`gate --no-wait` and `gate --post-status`. These run unchanged against every provider."""

import pytest

from support.running import finalization
from support.selection import OVER_HTTP
from support.statuses import posted

SUCCESS, FAILED, PENDING = ("FOLLOWUP_CREATED", 0), ("FAILED", 3), ("PENDING", 3)
IN_CI = {"GITHUB_ACTIONS": "true"}


@pytest.fixture
def pull(origin, forge):
    origin.push_as_colleague("work", {"app.py": "2\n"})
    return forge.open_pull("work")


@pytest.fixture
def gate(closeout, forge, pull):
    def run(*flags, **options):
        named = ("--repository", forge.clone_url, "--change-request", pull.number)
        return closeout("gate", *named, *flags, **options)

    return run


def test_unfinished_check_is_pending_whatever_the_timeout(gate, forge, pull, clock):
    forge.check(pull.head_sha, "tests")
    ran = gate("--no-wait", "--checks-timeout", "0s")

    assert (ran.state, ran.status, ran.outcomes["checks"]) == (PENDING, "Failed", "pending")
    assert (ran["terminal_success"], "tests" in ran["terminal_reason"]) == (False, True)
    assert (clock.slept, any(request.is_write for request in forge.requests)) == (0, False)


@pytest.mark.parametrize("forge", ["memory"], indirect=True)
def test_only_a_gate_can_be_pending(gate, closeout, forge, pull, tmp_path):
    forge.check(pull.head_sha, "tests")
    gate("--no-wait", "--envelope", tmp_path / "gate.json")
    (tmp_path / "agent.json").write_text(finalization(terminal_state="PENDING"))

    assert closeout("terminal-state", tmp_path / "gate.json").state == PENDING
    assert closeout("validate", "finalization", tmp_path / "agent.json")["valid"] is False


def test_check_that_starts_while_it_settles_is_seen(gate, forge, pull, clock):
    forge.status(pull.head_sha, "license/cla", "success")
    clock.after(30, lambda: forge.check(pull.head_sha, "tests"))

    assert (gate("--no-wait").state, 50 < clock.slept <= 60) == (PENDING, True)


def test_status_follows_a_flaky_check_and_never_counts_itself(gate, forge, pull, clock):
    job, states = forge.check(pull.head_sha, "tests"), []
    clock.sleep(60)
    for result in ("pending", "failure", "pending", "success"):
        job.finish(None if result == "pending" and not hasattr(forge, "world") else result)
        states.append(gate("--post-status").state)

    assert posted(forge, pull) == ["pending", "failure", "pending", "success"]
    assert states == [PENDING, FAILED, PENDING, SUCCESS]


def test_own_success_is_no_evidence(gate, forge, pull):
    forge.status(pull.head_sha, "closeout/gate", "success")
    ran = gate("--post-status", env=IN_CI)

    assert (ran.state, "No other check" in ran.detail("checks")) == (("FAILED", 0), True)
    assert ran["posted_status"] == {
        "context": "closeout/gate",
        "state": "failure",
        "commit": pull.head_sha,
    }


def test_broken_policy_takes_a_success_back(gate, forge, pull, origin):
    forge.check(pull.head_sha, "tests", "success")
    gate("--post-status")
    origin.push_as_colleague("main", {".closeout.toml": "[rules"})

    assert gate("--post-status").state == ("FAILED_INVALID_EVIDENCE", 1)
    assert posted(forge, pull) == ["success", "failure"]


@OVER_HTTP
@pytest.mark.parametrize(("first", "then"), [("success", "failure"), (None, "success")])
def test_run_that_posts_over_a_newer_one_corrects_itself(gate, forge, pull, clock, first, then):
    job = forge.check(pull.head_sha, "tests", first)
    clock.sleep(60)
    gate("--post-status")

    def overtake(request):
        if request.method == "POST" and "/statuses" in request.path:
            forge.before_request = None
            job.finish(then)
            if hasattr(pull, "posted_statuses"):
                newest = pull.posted_statuses[-1]
                pull.posted_statuses.append(type(newest)(**vars(newest) | {"id": forge.next_id()}))
            else:
                forge.status(pull.head_sha, "closeout/gate", then)

    forge.before_request = overtake
    ran = gate("--post-status")
    assert (posted(forge, pull)[-1], ran["posted_status"]["state"]) == (then, then)


@pytest.mark.parametrize("forge", ["az"], indirect=True)
def test_azure_status_is_for_the_iteration_and_its_policy_is_no_check(gate, forge, pull, origin):
    head = origin.push_as_colleague("work", {"app.py": "3\n"})
    forge.check(head, "tests", "success")
    pull.policy("status", "closeout/gate", status="queued")

    assert gate("--post-status").state == SUCCESS
    (status,) = pull.posted_statuses
    assert (status.genre, status.name, status.iteration) == ("closeout", "gate", 2)
