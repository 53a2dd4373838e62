"""`report` on a provider's pull requests, and the stamp that gate and finalize leave for it."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from fakes.artifacts import FakeArtifacts
from support.actions import Step, pull_request_event
from support.pipelines import Build, commands_in
from support.repos import AGENT, COLLEAGUE, hours_ago
from support.selection import OVER_HTTP

STUB = "def run():\n    raise NotImplementedError  # TODO: implement\n"
TRAILER = "Work\n\nCo-authored-by: Codex <noreply@openai.com>"


@pytest.fixture
def propose(origin, forge):
    def open_pull(branch, *changes, message="Work", **details):
        origin.add_commits(branch, changes, AGENT, message)
        return forge.open_pull(branch, title=branch, **details)

    return open_pull


def test_every_outcome(closeout, origin, forge, propose):
    twins = [propose(name, {"twin.txt": "Twin\n"}) for name in ("first", "second", "third")]
    propose("claude/stub", {"app.py": STUB}, body=f"{'Words. ' * 80}\n\nUpdated lib.py.").merge()
    twins[0].merge("squash")
    twins[1].merge("squash")
    twins[2].close()
    propose("undone", {"lib.py": "LIMIT = 2\n"}, message=TRAILER).merge("squash")
    origin.add_commits("main", [{"lib.py": "LIMIT = 1\n"}], COLLEAGUE, "Put the limit back")
    propose("idle", {}).close()
    propose("dropped", {"a.txt": "A\n"}).close()
    propose("waiting", {"b.txt": "B\n"}, fork=True)
    repo = origin.ci_checkout()
    refs = repo.git("for-each-ref"), origin.git("for-each-ref")

    ran = closeout("report", cwd=repo)
    changes = {change["title"]: change for change in ran["changes"]}

    assert {title: (c["outcome"], c["agent"]) for title, c in changes.items()} == {
        "first": ("merged", None),
        "second": ("merged-empty", None),
        "third": ("landed-elsewhere", None),
        "claude/stub": ("merged", "claude"),
        "undone": ("reverted", "codex"),
        "idle": ("hollow", None),
        "dropped": ("closed", None),
        "waiting": ("open", None),
    }
    assert [f["kind"] for f in changes["claude/stub"]["findings"]] == ["file-not-changed", "stub"]
    assert "Merging would change nothing" in changes["second"]["broken"][0]["detail"]
    assert [title for title, change in changes.items() if change["is_open"]] == ["waiting"]
    assert (ran.code, ran["unread"], ran["rules"][0]["blocked"]) == (0, [], 2)
    assert (repo.git("for-each-ref"), origin.git("for-each-ref")) == refs
    assert [request for request in getattr(forge, "requests", ()) if request.is_write] == []
    assert [c["title"] for c in closeout("report", "--last=2", cwd=repo)["changes"]] == [
        *("waiting", "dropped")
    ]


@OVER_HTTP
def test_window_and_hours_to_merge(closeout, origin, forge, propose):
    for hours in (90, 30, 10):
        pull = propose(f"codex/{hours}", {f"{hours}.txt": "A\n"}, at=hours_ago(hours))
        pull.merge(at=pull.created_at + timedelta(hours=hours / 10))
    origin.add_commits("release", [{"r.txt": "R\n"}], COLLEAGUE, "Release")
    propose("fix", {"f.txt": "F\n"}, base="release")
    repo = origin.clone()

    ran = closeout("report", "--since=2d", "--base=main", cwd=repo)
    assert [change["hours_to_merge"] for change in ran["changes"]] == [1, 3]
    assert (ran["agents"][0]["agent"], ran["agents"][0]["median_hours_to_merge"]) == ("codex", 2)


@pytest.mark.parametrize("forge", ["gh"], indirect=True)
def test_rebase_that_ends_in_an_empty_commit_is_work(closeout, origin, forge):
    at, commits = hours_ago(5), {"One": {"a.txt": "A\n"}, "Two": {}}
    for message, files in commits.items():
        origin.add_commits("rebased", [files], AGENT, message, at)
    pull = forge.open_pull("rebased")
    pull.close()
    origin.add_commits("main", [{"b.txt": "B\n"}], COLLEAGUE, "Meanwhile")
    for message, files in commits.items():
        pull.merge_commit = origin.add_commits("main", [files], AGENT, message, at)
    pull.state, pull.merged_at = "MERGED", forge.now()
    flags = ("report", "--repository", forge.full_name)

    assert [(c["outcome"], c["broken"]) for c in closeout(*flags)["changes"]] == [("merged", [])]
    origin.add_commits("main", [{"a.txt": None}], COLLEAGUE, f"Revert #{pull.number}")
    assert closeout(*flags)["changes"][0]["outcome"] == "reverted"


@pytest.mark.parametrize("forge", ["gh"], indirect=True)
def test_git_out_of_reach_blocks_and_calls_nothing_clean(closeout, forge, propose):
    propose("fix", {"a.txt": "A\n"}).merge()
    away = {"GIT_CONFIG_KEY_0": "url.file:///none/.insteadOf", "GIT_CONFIG_VALUE_0": forge.url}
    ran = closeout("report", "--repository", forge.full_name, env=away | {"GIT_CONFIG_COUNT": "1"})

    assert (ran.code, [gap["kind"] for gap in ran["unread"]]) == (2, ["change", "repository"])
    assert (ran["agents"][0]["changes"], ran["agents"][0]["judged"]) == (1, 0)


@pytest.mark.parametrize("forge", ["gh"], indirect=True)
def test_lost_head_is_unread_and_no_token_suggests_offline(closeout, origin, forge, propose):
    lost = propose("lost", {"a.txt": "A\n"})
    lost.close()
    lost.head_oid = "1" * 40
    repo = origin.clone()

    ran = closeout("report", cwd=repo)
    assert [(c["outcome"], c["passed"]) for c in ran["changes"]] == [("closed", [])]
    assert "1111111 could not be fetched" in ran["unread"][0]["reason"]

    blocked = closeout("report", cwd=repo, env={"GITHUB_TOKEN": ""})
    forge.requests.clear()
    forge.git_requests.clear()
    offline = closeout(*blocked.next_command, cwd=repo, env={"GITHUB_TOKEN": ""})
    assert (blocked.code, offline.code, forge.requests, forge.git_requests) == (2, 0, [], [])
    assert offline["changes"][0]["url"] == f"{forge.html_url}/commit/{repo.head}"


@OVER_HTTP
def test_shards_add_up_and_a_blocked_repository_stops_no_other(
    closeout, origin, forge, propose, tmp_path
):
    propose("claude/idle", {})
    for name in ("alpha", "beta", "gamma"):
        shutil.copytree(origin.path, tmp_path / f"{name}.git")
        other = forge.add_repository(tmp_path / f"{name}.git", name)
        other.open_pull("claude/idle")
        other.hidden = name == "alpha"
    owner = ("report", "--owner", getattr(forge, "project", "acme"))
    files = [tmp_path / f"shards/{n}.json" for n in (1, 2, 3)]
    for n, file in enumerate(files, 1):
        closeout(*owner, f"--shard={n}/3", "--envelope", file)

    whole, merged = closeout(*owner), closeout("report", "--merge", *files)
    assert (whole.code, merged.code, whole["agents"][0]["outcomes"]["hollow"]) == (2, 2, 3)
    for key in ("repositories", "agents", "rules", "unread"):
        assert merged[key] == whole[key]
    assert "alpha" in merged.action
    assert ("may have more repositories" in merged.warnings) is hasattr(forge, "project")

    files[1].write_text("{")
    partial = closeout("report", "--merge", tmp_path / "shards")
    assert [g["subject"] for g in partial["unread"] if g["kind"] == "shard"] == [
        "2/3",
        str(files[1]),
    ]


@pytest.mark.parametrize("forge", ["gh"], indirect=True)
def test_action_uploads_the_page_and_counts_a_gates_run(closeout, forge, propose, tmp_path):
    pull = propose("fix", {}, author="cursor[bot]", body="<!-- closeout:v1 workflow=w key=k -->")
    gate = Step(
        tmp_path / "gate", "pull_request", pull_request_event(pull), upload_artifact="false"
    )
    run = closeout("ci", "--envelope", tmp_path / "saved/gate.json", env=gate.env)["run"]
    step = Step(tmp_path / "step", "schedule", command="report", envelopes=tmp_path / "saved")

    with FakeArtifacts() as artifacts:
        ran = closeout("ci", env=step.env | artifacts.env)
        files = artifacts.files("closeout-finish-report")

    assert run == {
        "at": run["at"],
        "repository": "acme/widgets",
        "workflow": "w",
        "key": "k",
        "run_id": "1",
        "url": f"{forge.html_url}/actions/runs/1",
        "author": "cursor[bot]",
        "agent": "cursor",
    }
    assert (ran.code, list(files)) == (0, ["report.json", "report.html"])
    assert json.loads(files["report.json"])["data"]["runs"]["envelopes"][0]["run"] == run
    assert f"[\\#&#8203;1]({pull.url}) | hollow | cursor" in step.summary


@pytest.mark.parametrize("forge", ["az"], indirect=True)
def test_task_uploads_the_page(closeout, origin, forge, propose, tmp_path):
    propose("fix", {"a.txt": "A\n"})
    repo = origin.azure_checkout(origin.sha("main"))
    build = Build(tmp_path / "build", forge, repo, command="report")
    ran = closeout("ci", cwd=repo, env=build.env, text=True)

    uploads = [Path(data) for name, _, data in commands_in(ran.out) if name == "artifact.upload"]
    assert (ran.code, [file.name for file in uploads]) == (0, ["report.json", "report.html"])
    assert "1 pull request," in uploads[1].read_text()
