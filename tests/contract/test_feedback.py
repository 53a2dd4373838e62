"""The prompt that a gate or a finalize leaves for the agent, on every provider."""

from pathlib import Path

import pytest

from support.actions import Step, pull_request_event
from support.pipelines import Build, commands_in, outputs_of
from support.selection import OVER_HTTP

WORK = {"app.py": "def run():\n    return 2\n"}
FAILED = ("FAILED", 3)


def propose(origin, forge, result="failure"):
    head = origin.push_as_colleague("work", WORK)
    return forge.open_pull("work"), forge.check(head, "tests", result)


def gate(closeout, forge):
    return closeout("gate", "--repository", forge.clone_url, "--change-request", 1)


def is_extra(request):
    return request.operation in ("Remarks", "get_timeline")


def test_it_holds_the_rule_the_checks_message_and_the_open_comments(closeout, origin, forge):
    pull, check = propose(origin, forge)
    check.annotate("assert 2 == 3", "test_app.py", 7)
    pull.thread("app.py", line=2, says=["Return three."])
    pull.thread("lib.py", resolved=True, says=["Settled long ago."])

    ran = gate(closeout, forge)

    text = ran["feedback"]
    assert ran.state == FAILED
    assert text.index("The rule `checks` fails") < text.index("To do: Fix what the failed checks")
    assert text.index("At `test_app.py:7`") < text.index("> assert 2 == 3")
    assert text.index("At `app.py:2` from `reviewer") < text.index("> Return three.")
    assert ("Settled" in text, "checks.ignore" in text) == (False, False)


@OVER_HTTP
def test_only_a_failure_costs_a_request_and_only_one(closeout, origin, forge):
    pull, check = propose(origin, forge, "success")
    pull.thread("app.py")
    assert "feedback" not in gate(closeout, forge).envelope["data"]
    assert not any(map(is_extra, forge.requests))

    check.finish("failure")
    forge.requests.clear()
    assert gate(closeout, forge).state == FAILED
    first = [*map(is_extra, forge.requests)].index(True)
    assert len(forge.requests[first:]) == 1


@OVER_HTTP
def test_status_speaks_for_itself_and_a_warning_yields_to_an_error(closeout, origin, forge):
    pull, check = propose(origin, forge)
    check.annotate("This runner image is deprecated.", level="warning")
    check.annotate("Exit code 1.")
    forge.status(pull.head_sha, "coverage", "failure", description="Coverage fell to 61%.")

    text = gate(closeout, forge)["feedback"]

    assert ("> Coverage fell to 61%." in text, "> Exit code 1." in text) == (True, True)
    assert ("deprecated" in text, ".github" in text, ":17" in text) == (False, False, False)


@OVER_HTTP
@pytest.mark.parametrize("status", [403, 429, 502])
def test_failed_read_is_admitted_once_and_harms_nothing(closeout, origin, forge, clock, status):
    pull, _ = propose(origin, forge)
    pull.thread("app.py", line=2)
    forge.fail(is_extra, times=None, status=status)

    ran = closeout("gate", "--repository", forge.clone_url, "--change-request", 1, "--comment")

    assert (ran.state, sum(map(is_extra, forge.requests))) == (FAILED, 1)
    # Azure throttles all of a token's requests together, so the comment has to wait.
    assert round(clock.slept) == (60 if status == 429 and hasattr(forge, "project") else 0)
    assert "could not be read" in ran["feedback"].partition("## Missing from this feedback")[2]
    assert "app.py:2" in ran["feedback"]
    assert any(request.is_write for request in forge.requests), "the comment was not written"


def test_github_gives_summaries_steps_objections_and_outdated_lines(closeout, origin, gh):
    pull, check = propose(origin, gh)
    check.title, check.summary = "2 tests failed", f"The token was {gh.token}."
    check.steps = {"Set up": "success", "Run pytest": "failure"}
    for number in range(101):
        check.annotate(f"Fault {number}.", "app.py", 1)
    pull.review("pat", "CHANGES_REQUESTED", body="Split this up.")
    pull.thread("app.py", line=9, says=["Why two?", "It has to be three."], outdated=True)

    text = gate(closeout, gh)["feedback"]

    expected = (
        *("> 2 tests failed", "> The token was ***.", "> Failed step: Run pytest"),
        *("Only the first 100 annotations", "From `pat`:", "> Split this up."),
        *("At `app.py:9` (in an earlier commit)", "> It has to be three."),
    )
    assert ([part for part in expected if part not in text], "Set up" in text) == ([], False)


@pytest.mark.parametrize("command", ["gate", "finalize"])
def test_error_gives_feedback_too(closeout, origin, command):
    ran = closeout(command, "--config", "missing.toml", cwd=origin.clone())
    assert "asks for no change to the code" in ran["feedback"]
    assert "> missing.toml could not be read" in ran["feedback"]


def test_idle_run_is_told_so(closeout, origin):
    text = closeout("finalize", cwd=origin.clone().branch("work"))["feedback"]
    assert text.startswith("# No work was done (HOLLOW_SUCCESS)\n")
    assert "## The rule `work` fails" in text


def test_action_names_a_file_only_after_a_failure(closeout, origin, gh, tmp_path):
    pull, check = propose(origin, gh)
    step = Step(tmp_path / "step", "pull_request", pull_request_event(pull), upload_artifact=False)

    ran = closeout("ci", env=step.env, cwd=tmp_path)
    assert (tmp_path / step.outputs["feedback-path"]).read_text() == ran["feedback"]

    check.finish("success")
    closeout("ci", env=step.env, cwd=tmp_path)
    assert step.outputs["feedback-path"] == ""


def test_task_names_the_file(closeout, origin, az, tmp_path):
    repo = origin.ci_checkout()
    ran = closeout("ci", env=Build(tmp_path, az, repo, command="finalize").env, cwd=repo)
    assert Path(outputs_of(commands_in(ran.err))["feedbackPath"]).read_text() == ran["feedback"]
