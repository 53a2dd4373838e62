"""`closeout ci` as a workflow step."""

import errno
import json
import os
import signal
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from closeout.ci.inputs_outputs import OUTPUTS
from closeout.operations.context.files import write_atomically
from fakes.artifacts import FakeArtifacts
from support.actions import Step, pull_request_event
from support.repos import Repo
from support.running import HOSTILE, log_commands


@pytest.fixture
def artifacts():
    with FakeArtifacts() as fake:
        yield fake


@pytest.fixture
def repo(origin, gh):
    return origin.ci_checkout()


@pytest.fixture
def step(closeout, tmp_path, repo, artifacts):
    def run(*event, cwd=repo, text=False, **inputs):
        made = Step(tmp_path / "step", *event, **{"sha": repo.head, **inputs})
        made.ran = closeout("ci", cwd=cwd, env=made.env | artifacts.env, text=text)
        return made

    return run


def test_agent_job_sets_outputs_summary_file_and_artifact(step, repo, gh, artifacts):
    start = repo.head
    repo.write({"app.py": "2\n"})
    done = step(commit="True", publish="true", title="-Return two", base="", draft="false")

    outputs = done.outputs
    assert list(outputs) == [output.name for output in OUTPUTS]
    assert outputs == {
        "status": "Succeeded",
        "provider": "GitHub",
        "operation": "Finalize",
        "next-action": done.ran.action,
        "terminal-state": "FOLLOWUP_CREATED",
        "terminal-success": "true",
        "verdict": "WORK_VERIFIED",
        "change-request-id": "1",
        "change-request-url": f"{gh.url}/acme/widgets/pull/1",
        "tracking-item-id": "",
        "mutations-executed": "",
        "schema": "",
        "envelope-path": ".closeout-results/finalize.json",
        "feedback-path": "",
    }
    saved = (repo.path / outputs["envelope-path"]).read_bytes()
    assert json.loads(saved) == done.ran.envelope
    assert artifacts.files("closeout-finish-finalize") == {"finalize.json": saved}
    assert done.summary.splitlines()[0].endswith("The work is delivered (`FOLLOWUP_CREATED`)")
    assert (repo.git("status", "--short"), gh.pulls[1].title) == ("", "-Return two")

    again = step(commit="true", publish="true", sha=start)
    assert (again.ran.code, len(gh.pulls), len(artifacts.names)) == (0, 1, 2)
    assert again.outputs["envelope-path"] == ".closeout-results/finalize-2.json"


def test_failure_is_annotated_and_its_patch_uploaded(step, repo, artifacts):
    repo.write({"app.py": "2\n"})
    done = step(artifact_name="a/b")

    assert (done.ran.code, done.outputs["terminal-success"]) == (3, "false")
    assert done.ran.err.startswith("::error title=closeout::Not finished (FAILED): Uncommitted")
    assert list(artifacts.files("a-b")) == ["finalize.json", "finalize.patch"]


def test_patch_is_uploaded_though_the_workspace_is_full(
    step, repo, artifacts, monkeypatch, tmp_path
):
    def full_beneath_the_checkout(path, content):
        if path.absolute().is_relative_to(repo.path):
            raise OSError(errno.ENOSPC, "No space left on device")
        write_atomically(path, content)

    for module in ("cli.output", "operations.finalize.rescue"):
        monkeypatch.setattr(f"closeout.{module}.write_atomically", full_beneath_the_checkout)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    repo.write({"app.py": "2\n"})

    assert step(artifact_name="out").ran.code == 3
    assert [name.rpartition(".")[2] for name in artifacts.files("out")] == ["json", "patch"]


def test_fail_on_error_false_only_reports(step):
    done = step(fail_on_error="false")
    assert (done.ran.code, done.outputs["terminal-state"]) == (0, "HOLLOW_SUCCESS")
    assert log_commands(done.ran.err) == ["warning"]


@pytest.mark.parametrize("status", [403, 503])
def test_failed_upload_is_a_warning(step, artifacts, status):
    artifacts.fail_with = status
    done = step(allow_no_op="true")
    assert (done.ran.code, f"HTTP {status}" in done.ran.warnings) == (0, True)


@pytest.mark.parametrize(
    ("event", "inputs", "cause"),
    [
        ("push", {"commit": "yes please"}, "input commit"),
        ("push", {"command": "finalise"}, "The nearest one is `finalize`"),
        ("push", {"provider": "gitlab"}, "--provider"),
        ("push", {"repo_path": "missing"}, "missing does not exist"),
        ("schedule", {"mode": "apply"}, "needs a plan"),
    ],
)
def test_bad_input_still_gives_outputs_a_summary_and_an_artifact(
    step, artifacts, event, inputs, cause
):
    done = step(event, **inputs)
    assert (done.ran.code, done.outputs["status"], len(artifacts.names)) == (1, "Failed", 1)
    assert cause in done.outputs["next-action"]
    assert "What to do" in done.summary


def test_any_command_runs_and_a_stray_input_is_pointed_out(step):
    done = step(command="verdict", word="--hollow", publish="true")
    assert done.outputs["verdict"] == "INSUFFICIENT_EVIDENCE"
    assert "The input publish does not apply to verdict." in done.ran.warnings


@pytest.fixture
def pull(origin, gh):
    origin.push_as_colleague("work", {"app.py": "2\n"})
    origin.push_as_colleague("main", {"theirs.py": "1\n"})
    return gh.open_pull("work")


def test_follow_up_at_the_trial_merge_commit(step, origin, pull):
    repo = origin.ci_checkout(f"refs/pull/{pull.number}/merge")
    event = ("pull_request", pull_request_event(pull))
    inputs = {
        "cwd": repo,
        "sha": repo.head,
        "command": "finalize",
        "commit": "true",
        "publish": "true",
    }
    before = pull.head_sha

    assert step(*event, **inputs).ran.state == ("HOLLOW_SUCCESS", 3)
    assert (step(*event, **inputs, start_commit="none").ran.code, pull.head_sha) == (0, before)
    repo.write({"more.py": "1\n"})
    assert (step(*event, **inputs).ran.code, pull.head_sha) == (0, repo.head)


@pytest.mark.parametrize(
    "how",
    [
        "checkout work",
        "checkout --detach origin/work",
        "checkout -b work; reset --hard origin/work",
    ],
)
@pytest.mark.sampled
def test_follow_up_that_a_comment_started_on_the_base(step, origin, pull, how):
    repo = origin.ci_checkout()
    event = ("issue_comment", {"issue": {"number": pull.number, "pull_request": {}}})
    inputs = {"cwd": repo, "sha": repo.head, "publish": "true"}
    repo.git("fetch", "origin", "work")
    for command in how.split(";"):
        repo.git(*command.split())

    assert step(*event, **inputs).ran.state == ("HOLLOW_SUCCESS", 3)
    repo.commit({"more.py": "1\n"})
    assert (step(*event, **inputs).ran.code, pull.head_sha) == (0, repo.head)


@pytest.mark.parametrize("text", [False, True])
def test_hostile_text_stays_text(step, gh, pull, text):
    issue = gh.open_issue(HOSTILE)
    gh.check(pull.head_sha, HOSTILE, "failure")
    item = step(command="tracking-item status", issue=issue.number, text=text)
    item_summary = item.summary
    gate = step("pull_request", pull_request_event(pull), text=text, comment="true")

    assert log_commands(item.ran.out + item.ran.err + gate.ran.out) == []
    assert log_commands(gate.ran.err) == ["error"]
    assert log_commands("\n".join(gate.outputs.values())) == []
    assert "\x1b" not in item.ran.out + gate.ran.out
    assert text or item.ran["tracking_item"]["title"] == HOSTILE
    for markdown in (item_summary, gate.summary, pull.comments[0].body):
        html = MarkdownIt("commonmark").enable("table").render(markdown)
        assert "&lt;b&gt;@\u200boctocat&lt;/b&gt; | [d](e)" in html


def test_token_reaches_no_output(step, gh, repo, artifacts):
    repo.write({f"{gh.token}.txt": gh.token})
    done = step(task=f"Use `{gh.token}` in {gh.token}.py", github_token=gh.token)

    (files,) = map(artifacts.files, artifacts.names)
    assert gh.token not in repr([done.ran, done.summary, done.outputs, files])


def test_link_planted_in_the_workspace_is_not_written_through(step, repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.path / ".closeout-results").symlink_to(tmp_path / "elsewhere")

    assert step().outputs["envelope-path"] == ".closeout-results1/finalize.json"
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_plain_cli_in_a_step_sets_the_same_outputs(closeout, repo, tmp_path):
    step = Step(tmp_path / "step", sha=repo.head)
    ran = closeout("verify-work", cwd=repo, env=step.env)

    assert step.outputs["verdict"] == "HOLLOW_SUCCESS"
    assert json.loads((repo.path / step.outputs["envelope-path"]).read_text()) == ran.envelope


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a checkout to another user")
def test_checkout_of_another_user_is_left_with_no_root_owned_file(step, repo):
    repo.write({"app.py": "2\n"})
    subprocess.run(["chown", "-R", "1001:1001", repo.path], check=True)

    assert step(commit="true", publish="true").ran.code == 0
    assert {path.lstat().st_uid for path in repo.path.rglob("*")} == {1001}


def test_cancelled_job_leaves_its_envelope(gh, pull, tmp_path):
    gh.check(pull.head_sha, "slow")
    step = Step(tmp_path / "step", "pull_request", pull_request_event(pull))
    command, env = [sys.executable, "-m", "closeout", "ci"], os.environ | step.env
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True) as job:
        assert job.stderr.readline().startswith("Waiting for slow")
        job.send_signal(signal.SIGTERM)
        assert job.wait(timeout=60) == 3
    assert "cancelled" in (tmp_path / step.outputs["envelope-path"]).read_text()


@pytest.mark.parametrize(
    "then", ["checkout child", "checkout -b work; merge child; branch -D child"]
)
def test_work_is_found_after_its_child_worktree_is_gone(step, repo, tmp_path, then):
    start = repo.head
    repo.git("worktree", "add", "-b", "child", tmp_path / "child")
    child = Repo(tmp_path / "child")
    child.commit({"first.py": "1\n"})
    child.commit({"second.py": "2\n"})
    child.push()
    repo.git("worktree", "remove", child.path)
    for command in then.split(";"):
        repo.git(*command.split())

    ran = step(sha=start, command="verify-work").ran
    assert ran["evidence"][0]["detail"].endswith("2 files (first.py, second.py).")
