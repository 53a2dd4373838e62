"""After `begin`, only what differs from its record is the run's work."""

import json
import os
from pathlib import Path

import pytest

from support.agent import FAILED, FIX, HOLLOW, SUCCESS, left_out, patch_of, shell
from support.repos import Repo

SET_UP = ["build.log", "deps.lock", "gradlew", "out/", "unused.txt"]


def set_up(job):
    tracked = {"gradlew": "#!/bin/sh\n", "deps.lock": "a 1\n", "unused.txt": "x\n"}
    job.origin.push_as_colleague("main", tracked)
    repo = job.start({"deps.lock": "a from set-up\n", "build.log": "set-up's\n"})
    repo.write({"unused.txt": None, "out/a.js": "set-up's\n", "out/deep/b.js": "set-up's\n"})
    job.sh("chmod +x gradlew")
    job.begin()
    return repo


@pytest.mark.parametrize("script", ["true", "git add -A", "git add -A; git commit -m All"])
def test_idle_agent_is_hollow(job, script):
    set_up(job)
    job.sh(script)

    assert job.run("verify-work")["verdict"] == "HOLLOW_SUCCESS"
    ran = job.finalize()
    assert (ran.state, job.origin.branches, left_out(ran)) == (HOLLOW, ["main"], SET_UP)
    assert job.finalize("--allow-no-op").state == ("NO_DIFF_SUCCESS", 0)


@pytest.mark.parametrize("script", ["true", "git add -A", "git add -A; git commit -m All"])
@pytest.mark.sampled
def test_only_the_agents_edit_is_published(job, script):
    repo = set_up(job)
    repo.write(FIX)
    job.sh(script)

    first, second = job.finalize(), job.finalize()
    assert (first.state, job.published, left_out(first)) == (SUCCESS, ["app.py"], SET_UP)
    assert (second.state, second["change_request"]) == (SUCCESS, first["change_request"])
    assert "set-up" not in job.pushed_text
    assert (repo.path / "deps.lock").read_text() == "a from set-up\n"


def test_commits_that_took_in_set_up_keep_their_message_and_author(one_job):
    repo = set_up(one_job)
    repo.branch("work")
    Repo(repo.path, ("Claude", "claude@example.com")).commit(FIX, "Fix run\n\nIt was off by one.")
    repo.commit({"new.py": "x = 1\n"}, "Add new")

    ran = one_job.run("finalize", "--publish")
    assert (ran.state, one_job.published) == (SUCCESS, ["app.py", "new.py"])
    log = one_job.origin.git("log", "--format=%an|%s|%b", "main..work").split("\n")
    assert log == ["Agent|Add new|", "Claude|Fix run|It was off by one."]
    assert (repo.head, repo.git("diff", "--cached")) == (one_job.origin.sha("work"), "")


def test_set_up_is_taken_out_of_a_side_branch_too(one_job):
    repo = set_up(one_job)
    repo.branch("side").commit(FIX)
    repo.git("checkout", "main")

    assert [one_job.finalize().state for _ in range(2)] == [SUCCESS, SUCCESS]
    assert (one_job.published, "set-up" in one_job.pushed_text) == (["app.py"], False)


def test_commit_that_the_agent_pushed_itself_is_not_made_again(one_job):
    repo = set_up(one_job)
    head = repo.branch("work").commit(FIX)
    repo.git("push", one_job.origin.path, "work")

    ran = one_job.finalize()
    assert (ran.state, repo.head, "hold build.log" in ran.warnings) == (SUCCESS, head, True)


def test_commit_of_set_ups_own_is_pointed_out(one_job):
    repo = one_job.start()
    repo.commit({"VERSION": "2\n"})
    one_job.begin()
    assert one_job.finalize().state == HOLLOW

    repo.write(FIX)
    assert "1 commit from before `begin`" in one_job.finalize().warnings


def test_file_that_both_changed_is_the_agents(job):
    set_up(job).write({"deps.lock": "a 3\n", "out/a.js": "the agent's\n"})

    assert (job.finalize().state, job.published) == (SUCCESS, ["deps.lock", "out/a.js"])


def test_writing_the_same_file_again_or_undoing_set_up_is_no_work(one_job):
    set_up(one_job).write({"build.log": "set-up's\n"})
    one_job.sh("git checkout deps.lock; rm -r out")

    assert one_job.finalize().state == HOLLOW


def test_mode_that_the_agent_changed_is_work(one_job):
    set_up(one_job)
    one_job.sh("chmod +x app.py")

    assert (one_job.finalize().state, one_job.published) == (SUCCESS, ["app.py"])


def test_what_the_agent_stops_ignoring_was_still_there_before(one_job):
    one_job.origin.push_as_colleague("main", {".gitignore": "dist/\n.env\n"})
    repo = one_job.start({"dist/a.js": "built\n", ".env": "A=1\n"})
    one_job.begin()
    repo.write({".gitignore": "*.tmp\n", "dist/mine.js": "x\n"})

    assert one_job.finalize().state == SUCCESS
    assert one_job.published == [".gitignore", "dist/mine.js"]


def test_second_checkout_inside_counts_only_if_the_agent_changed_it(one_job):
    repo = one_job.start()
    repo.git("clone", "--quiet", one_job.origin.path, "tools")
    one_job.begin()
    repo.write(FIX)
    assert (one_job.finalize().state, one_job.published) == (SUCCESS, ["app.py"])

    repo.write({"tools/app.py": "changed\n"})
    assert "tools/ is a git repository of its own" in one_job.finalize()["terminal_reason"]


def test_branches_stashes_and_worktrees_from_before_are_not_the_runs(job):
    repo = job.start()
    job.sh("git checkout -b old; echo 1 > old.py; git add -A; git commit -m Old; git checkout -")
    job.sh("echo 2 >> lib.py; git stash; git worktree add ../aside; echo 3 > ../aside/aside.py")
    job.begin()
    assert job.finalize().state == HOLLOW

    repo.git("checkout", "old")
    assert job.finalize().state == HOLLOW
    repo.git("checkout", "-")
    repo.write(FIX)
    assert (job.finalize().state, job.published) == (SUCCESS, ["app.py"])


def test_later_begin_replaces_the_record(job):
    repo = set_up(job)
    repo.write(FIX)
    assert job.finalize().state == SUCCESS

    job.begin()
    assert job.finalize().state == HOLLOW
    assert job.finalize("--start-commit", "none").state == SUCCESS


def test_record_of_another_ci_run_is_ignored(job):
    job.start(FIX)
    job.begin()
    job.next_run()

    ran = job.finalize()
    assert (ran.state, "another CI run" in ran.warnings) == (SUCCESS, True)


def test_record_holds_no_content_and_begin_changes_nothing_else(closeout, origin):
    repo = origin.clone()
    odd = os.fsdecode(b'caf\xe9 "\n.txt')
    repo.write({"notes.txt": "a private thought\n", odd: "x\n", "app.py": "changed\n"})
    before = {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    record = Path(closeout("begin", cwd=repo)["path"])
    after = {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}
    assert b"private thought" not in after.pop(record)
    assert (after, record.is_relative_to(repo.path / ".git")) == (before, True)
    assert closeout("verify-work", cwd=repo)["verdict"] == "HOLLOW_SUCCESS"


def test_damaged_record_is_named_and_the_edits_are_saved(one_job):
    repo = one_job.start()
    Path(one_job.run("begin")["path"]).write_text('{"position": ')
    repo.write(FIX)

    ran = one_job.finalize()
    assert (ran.code, "begin.json is damaged" in ran.action) == (1, True)
    assert "+    return 2" in patch_of(ran)


def test_begin_in_a_repository_with_no_commit(closeout, origin, tmp_path):
    origin.git("init", tmp_path / "new")
    repo = Repo(tmp_path / "new")
    repo.write({"scaffold.txt": "x\n"})

    assert closeout("begin", cwd=repo)["head"] is None
    assert closeout("verify-work", cwd=repo)["verdict"] == "HOLLOW_SUCCESS"


def test_begin_runs_as_a_ci_step(job):
    job.start({"build.log": "done\n"})
    step = {"INPUT_COMMAND": "begin", "INPUT_UPLOAD-ARTIFACT": "false"}

    assert job.run("ci", env=step).envelope["operation"] == "Begin"
    assert job.finalize().state == HOLLOW


def test_locks_record_serves_the_stop_hook_alone(closeout, origin, tmp_path, monkeypatch):
    monkeypatch.setenv("CLOSEOUT_HOME", str(tmp_path / "home"))
    repo = origin.clone().branch("work")
    repo.commit({"earlier.py": "x = 1\n"})
    repo.write({"notes.txt": "mine\n"})
    closeout("lock", cwd=repo)

    def reply():
        return closeout("hook", "stop", cwd=repo, stdin=json.dumps({}).encode())["reply"]

    assert "no work" in reply()["reason"]
    shell(repo, "echo 2 >> app.py; git commit -am Fix; echo 3 >> lib.py; git stash")
    assert "stash@{0}" in reply()["reason"]
    shell(repo, "git stash drop")
    assert reply() == {}
    assert closeout("finalize", cwd=repo).state == FAILED
