"""`closeout ci` as a step of an Azure pipeline."""

import json
from pathlib import Path

import pytest

from support.pipelines import OWN_DEFINITION, Build, commands_in, outputs_of
from support.running import HOSTILE, log_commands

SUCCESS, FAILED = ("FOLLOWUP_CREATED", 0), ("FAILED", 3)


@pytest.fixture
def step(closeout, tmp_path):
    def run(forge, repo=None, pull=None, env=None, **inputs):
        variables = Build(tmp_path / "agent", forge, repo, pull, **inputs).env | (env or {})
        return closeout("ci", env=variables, **({"cwd": repo} if repo else {}))

    return run


@pytest.fixture
def pull(origin, az):
    origin.push_as_colleague("work", {"app.py": "2\n"})
    made = az.open_pull("work")
    made.policy(name="Merge check", status="running", definition_id=OWN_DEFINITION)
    return made


def test_gate_waits_for_other_builds_but_not_its_own_or_for_people(step, az, pull, clock):
    build = az.check(pull.head_sha, "tests")
    clock.after(30, lambda: build.finish("success"))
    pull.policy(name="optional", status="rejected", blocking=False)
    pull.policy(name="disabled", status="rejected").enabled = False
    for kind in ("minimum-reviewers", "required-reviewers", "comments", "work-items"):
        pull.policy(kind, status="rejected")

    ran = step(az, pull=pull)
    assert (ran.state, ran.detail("checks")) == (SUCCESS, "1 check passed (tests).")


def test_its_own_build_alone_is_no_evidence(step, az, pull):
    assert "No other check" in step(az, pull=pull).detail("checks")


@pytest.mark.parametrize("how", [{"status": "broken"}, {"expired": True}])
def test_broken_or_expired_build_fails_at_once(step, az, pull, how, clock):
    pull.policy(name="tests", **how)
    assert (step(az, pull=pull).state, clock.slept) == (FAILED, 0)


def test_expired_build_that_azure_queues_again_is_waited_for(step, az, pull, clock):
    build = pull.policy(name="tests", expired=True)
    build.requeues = True
    clock.after(30, lambda: build.finish("success"))

    assert (step(az, pull=pull).state, clock.slept >= 30) == (SUCCESS, True)


def test_own_pipeline_counts_in_a_run_that_is_not_this_pull_requests(step, az, pull):
    pull.policies[0].finish("failure")
    az.check(pull.head_sha, "tests", "success")

    assert step(az, command="gate", changeRequest=pull.number).state == FAILED


def test_status_counts_though_this_build_posted_it_but_coverage_is_advice(step, az, pull):
    az.status(pull.head_sha, "CI/codecoverage", "failure")
    az.status(pull.head_sha, "security/scan", "failure", f"{az.url}/results?buildId=900")

    assert step(az, pull=pull).detail("checks") == "1 check did not pass: security/scan (failed)."


def test_policy_decides_about_the_status_that_it_names(step, az, pull):
    for name in ("ci/required", "ci/optional"):
        az.status(pull.head_sha, name, "failure" if "optional" in name else "success")
        pull.policy("status", name, blocking="required" in name)

    assert step(az, pull=pull).detail("checks") == "1 check passed (ci/required)."


def test_status_of_an_earlier_push_proves_nothing(step, az, origin, pull):
    az.status(pull.head_sha, "ci/lint", "success")
    origin.push_as_colleague("work", {"app.py": "3\n"})

    assert "No other check" in step(az, pull=pull).detail("checks")


def test_vote_to_wait_is_a_request_for_changes(step, az, pull):
    az.check(pull.head_sha, "tests", "success")
    pull.review("reviewer@example.com", "WAITING")
    assert "reviewer@example.com" in step(az, pull=pull).detail("reviews")


def test_label_waives_nothing_as_its_author_is_unknown(step, az, origin):
    origin.push_as_colleague("empty", {})
    pull = az.open_pull("empty")
    pull.label("closeout-waiver", "maintainer")

    ran = step(az, pull=pull)
    assert (ran.state, "/closeout waive" in ran.warnings) == (
        ("HOLLOW_SUCCESS", 3),
        True,
    )


@pytest.mark.parametrize(
    ("fail", "code", "level", "result"),
    [("true", 3, "error", "Failed"), ("false", 0, "warning", "SucceededWithIssues")],
)
def test_failure_is_reported_and_hostile_text_stays_text(step, az, pull, fail, code, level, result):
    az.check(pull.head_sha, HOSTILE, "failure")

    ran = step(az, pull=pull, failOnError=fail)
    commands = commands_in(ran.err)
    assert (ran.code, log_commands(ran.out)) == (code, [])
    assert [name for name, *_ in commands if name != "task.setvariable"] == [
        "artifact.upload",
        "task.uploadsummary",
        "task.logissue",
        "task.complete",
    ]
    assert len(log_commands(ran.err)) == len(commands)
    assert (commands[-2][1], commands[-1][1]) == ({"type": level}, {"result": result})
    assert commands[0][1]["artifactname"] == "closeout-Finish-gate"
    assert json.loads(Path(commands[0][2]).read_text()) == ran.envelope
    assert outputs_of(commands)["terminalSuccess"] == "false"


@pytest.mark.parametrize("knows_head", [True, False])
@pytest.mark.sampled
def test_follow_up_at_the_trial_merge_commit(step, az, origin, pull, knows_head):
    repo = origin.ci_checkout(f"refs/pull/{pull.number}/merge")
    env = {"BUILD_SOURCEVERSION": repo.head} | (
        {} if knows_head else {"SYSTEM_PULLREQUEST_SOURCECOMMITID": ""}
    )
    inputs = {"command": "finalize", "commit": "true", "publish": "true"}

    assert step(az, repo, pull, env, **inputs).state == ("HOLLOW_SUCCESS", 3)
    repo.write({"more.py": "1\n"})
    assert (step(az, repo, pull, env, **inputs).state, pull.head_sha) == (SUCCESS, repo.head)


def test_undefined_variable_is_named(step, az, pull):
    assert (
        "$(item.trackingItemId)"
        in step(az, command="finalize", issue="$(item.trackingItemId)").action
    )
    assert (
        "set SYSTEM_ACCESSTOKEN"
        in step(az, pull=pull, env={"SYSTEM_ACCESSTOKEN": "$(Typo)"}).action
    )


def test_plain_cli_in_a_script_step_sets_the_outputs(closeout, az, tmp_path):
    env = Build(tmp_path / "agent", az).env
    commands = commands_in(closeout("verdict", "pass", env=env, text=True).out)

    assert outputs_of(commands)["verdict"] == "WORK_VERIFIED"
    assert {name for name, *_ in commands} == {"task.setvariable"}


def test_pipeline_that_builds_a_github_repository(step, gh, origin, clock):
    origin.push_as_colleague("work", {"app.py": "2\n"})
    pull = gh.open_pull("work")
    page = "https://azure.example/acme/_build/results?buildId=900"
    for name, link in (("CI", ""), ("CI (Finish)", "&jobId=job-1"), ("CI (Tests)", "&jobId=job-2")):
        check = gh.check(pull.head_sha, name, app="azure-pipelines")
        check.url = page + link
    clock.after(30, lambda: check.finish("success"))
    env = {"GITHUB_TOKEN": "", "SYSTEM_ACCESSTOKEN": "the-azure-job-token"}

    assert "githubToken" in step(gh, pull=pull, env=env).action
    ran = step(gh, pull=pull, env=env, githubToken=gh.token)
    assert (ran.state, ran.detail("checks")) == (SUCCESS, "1 check passed (CI (Tests)).")
    assert outputs_of(commands_in(ran.err))["provider"] == "GitHub"


def test_build_of_githubs_merge_queue_gates_the_queued_commit(step, gh, origin):
    gh.check(origin.push_as_colleague("work", {"app.py": "2\n"}), "tests", "success")
    pull = gh.open_pull("work")
    branch = f"gh-readonly-queue/main/pr-{pull.number}-{pull.base_sha}"
    queued = origin.push_as_colleague(branch, {"app.py": "2\n", "ahead.py": "1\n"})
    build = gh.check(queued, "tests", "failure")
    env = {
        "BUILD_REASON": "IndividualCI",
        "BUILD_SOURCEBRANCH": f"refs/heads/{branch}",
        "BUILD_SOURCEVERSION": queued,
    }

    ran = step(gh, env=env)
    assert (ran.envelope["operation"], ran.outcomes["checks"]) == ("Gate", "fail")
    build.finish("success")
    assert step(gh, env=env).state == SUCCESS
