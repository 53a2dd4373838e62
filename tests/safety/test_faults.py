"""Each kind of fault at each request of each job. The usual run takes a seeded sample."""

import random
import re
from itertools import filterfalse

import pytest

from support.cleanup import Yard
from support.jobs import JOBS, PUBLISHING_JOBS, STATUS_JOBS, Snapshot, effects, idle_follow_up
from support.sabotage import MISHAPS, REFUSALS, Saboteur, cases_for, focused
from support.statuses import posted

SAMPLE = 1
ALWAYS_SAMPLED = {
    "failing_gate-az": [("/blobs/", "cut-off", "once", False)],
    "passing_gate-gh": [("POST .*/comments", "429", "once", True)],
    "passing_status-gh": [("Checks", "5xx", "always", False), ("GET", "403", "once", False)],
    "passing_status-az": [("/iterations$", "time-out", "always", False)],
    "failing_status-gh": [("PullRequestFacts", "429", "always", False)],
    "publish-gh": [("PullRequestsFrom", "403", "once", False)],
    "dry_run-gh": [("git .* fetch", "5xx", "always", False)],
    "dry_run-az": [("/commits", "404", "always", False)],
    "apply-gh": [("DeleteBranch", "5xx", "always", False)],
    "apply-az": [
        ("PATCH", "429", "once", False),
        ("DELETE", "html", "once", False),
        ("DELETE", "404", "once", False),
    ],
}
"""Cases that each depend on a safeguard of their own."""
REPEATABLE = re.compile(r"POST \S+/git/(blobs|trees|commits)|PATCH /wit/workItems/\d+")
"""An object on no branch changes nothing, and nor does a field that is given its own value."""
LONGEST_SECONDS = {"FakeGitHub": 60 + 3 * 20, "FakeAzure": 60 + 3 * 38}
"""The budget for failures, and three of the provider's time-outs on top."""
REAL_WAITS = ("time-out", "cut-off")
"""git waits for these in a process of its own, so its limits are cut to seconds."""


def verdict_of(ran):
    data = ran.envelope["data"]
    rows = [(row["change_request_id"], row["action"]) for row in data.get("actions", ())]
    rules = ran.outcomes if "rules" in data else None
    return ran.code, ran.status, data.get("terminal_state"), data.get("complete"), rules, rows


def admits_a_gap(ran):
    """Work that git shows needs no second source, but the result has to say what went unread."""
    return "evidence" in ran.envelope["data"] and "unavailable" in ran.findings.values()


class Trial:
    """A job, what it does when nothing goes wrong, and what it may do when something does."""

    def __init__(self, closeout, yard, job, monkeypatch):
        self._closeout, self._forge, self._clock, self._job = closeout, yard.forge, yard.clock, job
        self._snapshot, self._before = Snapshot(yard, job.checkout), effects(yard.forge)
        self._saboteur = Saboteur(yard.forge, yard.clock, monkeypatch)
        self._needed = float("inf")
        if job.courtesy:
            self._run(None, courtesy=False)
            self._needed = len(self._saboteur.requests)
        clean = self._run(None)
        assert clean.code == job.code, clean.action
        self._verdict, self._after = verdict_of(clean), effects(yard.forge)
        self._writes, self._resumed = self._saboteur.writes, {self._before, self._after}
        self._clean_requests = self._saboteur.requests
        wanted = focused(self._clean_requests, job.focus) if job.focus else None
        self.cases = [
            case
            for case in cases_for(self._clean_requests)
            if not wanted or case.position in wanted
        ]
        self.written = {name for name, times in self._writes.items() if times}

    def _run(self, case, *, courtesy=True, restore=True):
        if restore:
            self._snapshot.restore()
        self._saboteur.plant(case)
        job, began = self._job, self._clock.slept
        flags = job.courtesy if courtesy else ()
        place = {"cwd": job.checkout} if job.checkout else {}
        with pytest.MonkeyPatch.context() as patch:
            if case and (case.on_git or case.lasting == "outage") and case.kind in REAL_WAITS:
                patch.setenv("GIT_HTTP_LOW_SPEED_TIME", "2")
                patch.setattr("closeout.git.runner.TIMEOUT_SECONDS", 5)
            ran = self._closeout(*job.args, *flags, env=job.env, **place)
        longest = LONGEST_SECONDS[type(self._forge).__name__]
        assert self._clock.slept - began <= longest, "it took too long"
        return ran

    def survive(self, case):
        """Returns how the run ended."""
        ran, saboteur = self._run(case), self._saboteur
        assert saboteur.spoiled[:1] == [case.name], "the fault was not injected"
        extra = filterfalse(self._may_repeat, saboteur.writes - self._writes)
        assert not list(extra), "a write was repeated, or is a new one"
        now = effects(self._forge)
        assert self._before & self._after <= now <= self._before | self._after, "a wrong effect"
        if case.position >= self._needed:
            assert verdict_of(ran) == self._verdict, "a courtesy changed the verdict"
            assert now == self._after or "comment could not be" in ran.warnings, "a silent loss"
            return "unharmed"
        if self._job.code and ran.state == (self._verdict[2], self._job.code):
            return "unharmed"
        if verdict_of(ran) == self._verdict:
            assert now == self._after, "it reports what did not happen"
            assert self._may_recover(case) or admits_a_gap(ran), (
                "it passed over something that it could not read"
            )
            return "unharmed"
        self._require_blocked(ran, now)
        assert not self._must_recover(case), f"it gave up too soon: {ran.action}"
        if now not in self._resumed:
            self._resumed.add(now)
            again = self._run(None, restore=False)
            assert (again.code, effects(self._forge)) == (self._job.code, self._after), (
                "it cannot be resumed"
            )
        return "blocked"

    def _require_blocked(self, ran, now):
        data = ran.envelope["data"]
        if ran.envelope["operation"] == "EnsureTrackingItem":
            assert (ran.status, ran.code) == ("BlockedManualProvider", 2), ran.action
            return
        if ran.envelope["operation"] != "CleanupStale":
            assert ran.state == ("BLOCKED_MANUAL_PROVIDER", 3), f"{ran.state}: {ran.action}"
            return
        assert (ran.code, data["complete"]) == (2, False), f"{ran.status}: {ran.action}"
        rows = [(row["change_request_id"], row["action"]) for row in data["actions"]]
        assert set(rows) <= set(self._verdict[-1]), "it decided otherwise"
        if data["mode"] == "Apply":
            changed = {fact[0] for fact in now ^ self._before if fact[0] != "branch"}
            changed |= {name for name, _ in rows if ("branch", name) in self._before - now}
            assert len(rows) == data["mutations_executed"] <= len(changed), "it counts too many"

    def _may_repeat(self, name):
        """The same route of a work item also takes a link, which must be sent only once."""
        return REPEATABLE.fullmatch(name) and ("/git/" in name or "--field" in self._job.args)

    def _must_recover(self, case):
        return case.kind in MISHAPS and case.lasting == "once" and not case.on_git

    def _may_recover(self, case):
        """git has other ways to the same commits and patches. A lost reply can be made up for."""
        return self._must_recover(case) or case.on_git or case.after or case.name.endswith("/files")


class StatusTrial(Trial):
    """A gate that posts. It may post twice, but a success must never rest on a failed read."""

    def survive(self, case):
        ran = self._run(case)
        assert self._saboteur.spoiled[:1] == [case.name], "the fault was not injected"
        (pull,) = self._forge.pulls.values()
        states = posted(self._forge, pull)[0 if hasattr(pull, "iterations") else 1 :]
        due = "success" if self._verdict[2] == "FOLLOWUP_CREATED" else "failure"
        is_post = case.name.startswith("POST")
        assert due == "success" or "success" not in states, "it passed what fails"
        if ran.code:
            assert ran.state == ("BLOCKED_MANUAL_PROVIDER", 3), f"{ran.state}: {ran.action}"
            assert is_post or self._stops_every_post(case), "it left the earlier success standing"
            assert not self._must_recover(case), f"it gave up too soon: {ran.action}"
            return "blocked"
        assert states[-1:] == [ran["posted_status"]["state"]], "it reports what did not happen"
        if verdict_of(ran) == self._verdict:
            assert states[-1] == due, "it posted another verdict"
            assert due == "failure" or self._may_recover(case), "it passed what it could not read"
            return "unharmed"
        assert states[-1] == "failure", "a success stands after a failed read"
        is_read_back = case.position == len(self._clean_requests) - 1
        assert is_read_back or "success" not in states, "it posted success after a failed read"
        assert not self._must_recover(case), f"it gave up too soon: {ran.action}"
        return "blocked"

    def _stops_every_post(self, case):
        """Azure's SDK can send nothing until it has been told the routes."""
        return case.name.startswith("OPTIONS") and case.lasting == "always"


@pytest.fixture(params=[*JOBS, *STATUS_JOBS])
def trial(request, closeout, origin, forge, clock, tmp_path, monkeypatch):
    yard = Yard(closeout, origin, forge, clock, tmp_path)
    kind = StatusTrial if request.param in STATUS_JOBS else Trial
    return kind(closeout, yard, request.param(yard), monkeypatch)


def sweep(trial, cases, record_property):
    totals, failures = {"injected": len(cases), "unharmed": 0, "blocked": 0, "not survived": 0}, []
    for case in cases:
        try:
            totals[trial.survive(case)] += 1
        except AssertionError as error:
            totals["not survived"] += 1
            failures.append(f"{case}: {str(error).splitlines()[0]}")
    record_property("faults", totals)
    assert cases
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize(
    "trial", [job for job in (*JOBS, *STATUS_JOBS) if job is not idle_follow_up], indirect=True
)
@pytest.mark.extra
def test_a_sample_of_faults(trial, request, record_property):
    quick = [case for case in trial.cases if not (case.on_git and case.kind in REAL_WAITS)]
    chosen = request.node.callspec.params
    name = f"{chosen['trial'].__name__}-{chosen['forge']}"
    cases = random.Random(name).sample(quick, SAMPLE)
    for pattern, *how in ALWAYS_SAMPLED.get(name, ()):
        fitting = (case for case in quick if [case.kind, case.lasting, case.after] == how)
        cases.append(next(case for case in fitting if re.search(pattern, case.name)))
    sweep(trial, cases, record_property)


@pytest.mark.sweep
@pytest.mark.parametrize("kind", [*REFUSALS, *MISHAPS])
def test_every_fault_at_every_request(trial, kind, record_property):
    sweep(trial, [case for case in trial.cases if case.kind == kind], record_property)


@pytest.mark.sweep
@pytest.mark.parametrize("kind", [*REFUSALS, *MISHAPS])
@pytest.mark.parametrize("trial", PUBLISHING_JOBS, indirect=True)
def test_every_fault_at_every_write_of_an_update(trial, kind, record_property):
    cases = [case for case in trial.cases if case.kind == kind and case.name in trial.written]
    if not cases:
        pytest.skip("This job makes no write on this provider.")
    sweep(trial, cases, record_property)
