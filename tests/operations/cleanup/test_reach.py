"""Many repositories, many pull requests, the hosts, and plain git."""

import json
import os
import pty
import shutil
import subprocess
import sys
from itertools import pairwise

import pytest

from closeout.domain.forge.marker import Marker
from closeout.domain.result.data.cleanup import CleanupData
from closeout.domain.result.envelope import ProviderName, Result, Status
from closeout.render import markdown, report
from support.actions import Step
from support.cleanup import PERSON, Yard, actions, why_kept
from support.pipelines import Build, commands_in, outputs_of
from support.repos import hours_ago
from support.running import HOSTILE
from support.selection import OVER_HTTP


@OVER_HTTP
def test_blocked_repository_does_not_stop_the_others_and_shards_cover_each_once(
    yard, closeout, tmp_path
):
    pulls = [yard.open("dead", {})]
    for name in ("alpha", "beta", "gamma"):
        shutil.copytree(yard.origin.path, tmp_path / f"{name}.git")
        other = yard.forge.add_repository(tmp_path / f"{name}.git", name)
        pulls.append(other.open_pull("dead", author=yard.forge.viewer, body=pulls[0].body))
        other.hidden = name == "alpha"
    yard.wait(3)
    owner = [
        "cleanup-stale",
        "--owner",
        getattr(yard.forge, "project", "acme"),
        "--commit-identities",
        "robot@*",
    ]

    shards = [closeout(*owner, "--shard", f"{i}/3")["repositories"] for i in (1, 2, 3)]
    names = [row["repository"].rpartition("/")[2] for shard in shards for row in shard]
    assert (sorted(names), max(map(len, shards)) < 4) == (
        ["alpha", "beta", "gamma", "widgets"],
        True,
    )

    ran = closeout(*owner, "--mode", "plan-and-apply")
    assert (ran.code, [pull.state for pull in pulls]) == (2, ["CLOSED", "OPEN", "CLOSED", "CLOSED"])
    assert [row["status"] for row in ran["repositories"]] == [
        "BlockedManualProvider",
        *["Succeeded"] * 3,
    ]


@pytest.mark.parametrize("checkout", ["clone", "ci_checkout"])
def test_proofs_leave_the_checkout_untouched(yard, closeout, checkout):
    repo = getattr(yard.origin, checkout)()
    yard.open("dead", {})
    yard.wait(3)

    def files():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    before = files()
    assert (
        actions(closeout("cleanup-stale", "--commit-identities", "robot@*", cwd=repo)),
        files(),
    ) == (
        {1: "WouldCloseAsHollow"},
        before,
    )


def crowd(yard, number, **details):
    head = yard.push("first", {"a": "1"})
    names = [f"crowd/{len(yard.forge.pulls) + index}" for index in range(number)]
    update = "".join(f"create refs/heads/{name} {head}\n" for name in names)
    subprocess.run(
        ["git", "-C", yard.origin.path, "update-ref", "--stdin"],
        input=update,
        text=True,
        check=True,
    )
    details = {"author": yard.forge.viewer, "body": Marker("nightly").stamp("")} | details
    return [yard.forge.open_pull(name, **details) for name in names]


def test_heavy_query_that_times_out_is_repeated_with_smaller_pages(hub):
    crowd(hub, 30)
    hub.wait(31)
    hub.forge.max_nodes = 12

    assert len(hub.plan("--inactivity-only")["actions"]) == 30


def test_writes_to_github_are_paced_and_cost_two_requests_each(hub):
    crowd(hub, 5)
    hub.make_stale("--inactivity-only")
    hub.plan("--inactivity-only")
    assert len(hub.forge.requests) == 3
    hub.forge.requests.clear()
    times = []
    hub.forge.before_request = lambda request: request.is_write and times.append(hub.clock.now())

    assert hub.apply("--inactivity-only", "--write-interval", "30s")["mutations_executed"] == 5
    assert len(hub.forge.requests) == 3 + 2 * 5
    assert min((b - a).total_seconds() for a, b in pairwise(times)) >= 30


def test_hourly_limit_of_github_ends_the_run_as_blocked(hub, monkeypatch):
    monkeypatch.setattr("closeout.operations.cleanup.pacer._HOURLY_LIMIT", 2)
    crowd(hub, 3)
    hub.wait(31)

    ran = hub.night("--inactivity-only", "--write-interval", "1s")
    assert (ran.code, ran["mutations_executed"], len(ran["remaining"])) == (2, 2, 1)


def test_azure_reads_only_what_is_in_scope_and_old_enough(closeout, origin, az, clock, tmp_path):
    yard = Yard(closeout, origin, az, clock, tmp_path)
    crowd(yard, 2)
    yard.wait(31)
    yard.plan("--inactivity-only")
    few = len(az.requests)
    crowd(yard, 10, author=PERSON, at=hours_ago(1000))
    crowd(yard, 10)

    assert (len(yard.plan("--inactivity-only")["actions"]), len(az.requests)) == (2, few)


def test_github_only_holds_and_presets(hub):
    pulls = [
        hub.open(f"copilot/{n}", {}, author="copilot-swe-agent[bot]", body="") for n in range(4)
    ]
    pulls[0].assignees, pulls[1].milestone, pulls[2].in_merge_queue = ["octocat"], "v2", True
    hub.open("codex/x", {}, author="octocat", body="")
    hub.wait(3)
    exempt = ["--exempt-assignees", "*", "--exempt-milestones", "v*"]

    assert list(actions(hub.plan("--preset", "Copilot,codex", *exempt))) == [4]
    assert list(actions(hub.plan("--preset", "codex", "--author", "*"))) == [5]


def test_old_commit_pushed_today_is_a_recent_push(hub):
    pull = hub.open("dead", {})
    hub.wait(10)
    hub.origin.git("update-ref", "refs/heads/dead", hub.origin.push_as_colleague("dead", {}))

    ran = hub.plan("--commit-identities", "colleague@example.com")
    assert "within 2d" in why_kept(ran, pull)


def test_busy_pull_request_is_read_to_its_last_event(hub):
    pull = hub.open("dead", {})
    hub.wait(10)
    for _ in range(60):
        pull.comment("Deployed.", hub.forge.bot)
    pull.label("needed", PERSON)

    assert "within 2d" in why_kept(hub.plan(), pull)


def test_scheduled_step_plans_and_applies(yard, closeout, tmp_path):
    yard.push("main", {".closeout.toml": 'cleanup.commit-identities = "robot@*"'})
    pull = yard.open("dead", {})
    kept = yard.open("kept")
    kept.label(HOSTILE.replace(";", "")[:50], PERSON)
    yard.wait(3)
    if hasattr(yard.forge, "collection_url"):
        env = Build(tmp_path / "agent", yard.forge, mode="plan-and-apply").env | {
            "BUILD_REASON": "Schedule"
        }
        commands = commands_in(closeout("ci", env=env).err)
        executed = outputs_of(commands)["mutationsExecuted"]
        summary = next((tmp_path / "agent").rglob("*.md")).read_text()
    else:
        step = Step(
            tmp_path / "step", "schedule", mode="plan-and-apply", exempt_labels="a\n*error*"
        )
        closeout("ci", env=step.env)
        executed, summary = step.outputs["mutations-executed"], step.summary

    (plan,) = tmp_path.rglob("cleanup-stale.plan.json")
    assert json.loads(plan.read_text())["data"]["actions"][0]["action"] == "WouldCloseAsHollow"
    assert (executed, pull.state) == ("1", "CLOSED")
    assert summary.index("### ClosedAsHollow (1)") < summary.index(f"]({pull.url}) | 3 days |")
    (row,) = (line for line in summary.splitlines() if f"]({pull.url})" in line)
    assert "| None of its commits" in row
    assert summary.index("ClosedAsHollow") < summary.index(kept.url)


def test_summary_of_a_huge_plan_stays_under_the_limit(closeout, hub):
    hub.open("dead", {})
    hub.wait(3)
    data = hub.plan().envelope["data"]
    del data["next_step"]
    row = data["actions"][0] | {"reason": "#a" * 2000}
    data |= dict.fromkeys(("actions", "kept", "remaining"), [row] * 10_000)
    result = Result(Status.SUCCEEDED, "Apply it.", CleanupData(**data))

    summary = markdown.render(report.report_of(result, ProviderName.GITHUB, None), "cleanup-stale")
    assert (len(summary.encode()) < 2**20, "9700 more are in the envelope" in summary) == (
        True,
        True,
    )


def test_plain_git_lists_what_a_person_could_delete(closeout, origin):
    old = hours_ago(24 * 70)
    origin.push_as_colleague("landed", {"app.py": "2\n"}, at=old)
    origin.push_as_colleague("edited", {"lib.py": "LIMIT = 2\n"}, at=old)
    origin.push_as_colleague("old", {"old.py": "1\n"}, at=old)
    origin.push_as_colleague("fresh", {})
    origin.push_as_colleague(
        "main", {"app.py": "2\n", "lib.py": "LIMIT = 2\n"}, {"lib.py": "LIMIT = 3\n"}
    )
    repo = origin.clone().branch("local-only")
    repo.commit(at=old)
    repo.branch("current", "origin/landed")

    ran = closeout("cleanup-stale", cwd=repo)
    assert (ran.status, ran.code, ran["mutations_executed"]) == ("ManualRequired", 0, 0)
    assert {row["change_request_id"]: row["action"] for row in ran["actions"]} == {
        "landed": "WouldCloseAsSuperseded",
        "edited": "WouldCloseAsSuperseded",
        "local-only": "WouldCloseAsHollow",
        "old": "WouldMarkStale",
    }
    assert {row["change_request_id"] for row in ran["kept"]} == {"fresh", "current"}
    assert len(closeout("cleanup-stale", "--branch-prefix", "l", cwd=repo)["actions"]) == 2


def test_progress_bar_only_on_a_terminal(origin):
    origin.push_as_colleague("old", {}, at=hours_ago(100))
    repo = origin.clone()
    command = [sys.executable, "-m", "closeout", "cleanup-stale"]
    reader, writer = pty.openpty()
    subprocess.run(command, cwd=repo.path, stdout=subprocess.DEVNULL, stderr=writer, check=True)
    shown = os.read(reader, 4096)
    os.close(reader)
    os.close(writer)

    assert b"Proving [" in shown
    assert subprocess.run(command, cwd=repo.path, capture_output=True, check=True).stderr == b""


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--apply", "needs a plan"),
        ("--dry-run --apply", "Choose one"),
        ("--preset skynet", "--preset: must be among"),
        ("--days-before-stale soon", "--days-before-stale"),
        ("--branch-prefix ,", "must not be empty"),
        ("--shard 5/4", "--shard"),
        ("--decisions -", "holds no decisions"),
    ],
)
def test_bad_usage(closeout, origin, flags, cause):
    ran = closeout("cleanup-stale", *flags.split(), cwd=origin.clone())
    assert (ran.code, cause in ran.action) == (1, True)


def test_bots_comment_does_not_hide_a_push_that_started_checks(hub):
    pull = hub.open("dead", {})
    hub.wait(10)
    hub.forge.workflow_run(hub.origin.push_as_colleague("dead", {}))
    hub.forge.sync()
    hub.clock.sleep(120)
    pull.comment("Preview deployed.", hub.forge.bot)

    assert "within 2d" in why_kept(hub.plan("--commit-identities", "colleague@*"), pull)


def test_close_whose_comment_was_refused_is_reported_and_ends_the_run(hub):
    first, second = hub.open("one", {}), hub.open("two", {})
    hub.wait(3)
    hub.plan()
    refusal = {"errors": [{"type": "UNPROCESSABLE", "message": "was submitted too quickly"}]}
    hub.forge.fail("Change", status=200, body=refusal, after=True)

    ran = hub.apply()
    assert (ran.code, list(actions(ran)), second.state) == (2, [first.number], "OPEN")
    assert "without its comment" in ran.warnings


def test_locked_conversation_is_kept_and_an_edited_mark_stays_answered(hub):
    locked, answered = hub.open("locked"), hub.open("answered")
    hub.wait(31)
    hub.night()
    hub.wait(1)
    locked.locked = True
    answered.comment("Keep this.", PERSON)
    hub.wait(1)
    answered.comments[0].edited_at = hub.clock.now()
    hub.wait(8)

    assert actions(hub.plan()) == {answered.number: "WouldUnmarkStale"}
