"""One checkout serves several runs, or a pull request's build adds to that pull request."""

import pytest

from support.actions import Step
from support.agent import FAILED, FIX, HOLLOW, SUCCESS, patch_of


@pytest.mark.parametrize("in_ci", [True, False])
@pytest.mark.sampled
def test_each_task_is_judged_by_itself(job, in_ci):
    repo = job.start()
    home, states = repo.git("branch", "--show-current") or repo.head, []
    for number, files in enumerate(({"one.py": "x = 1\n"}, {"two.py": "x = 2\n"}, {})):
        repo.git("checkout", "--quiet", home)
        job.next_run()
        job.env = job.env if in_ci else {}
        repo.write(files)
        states += [job.finalize("--branch", f"task-{number}").state for _ in range(2)]

    assert states == [SUCCESS] * 4 + [HOLLOW] * 2
    assert (len(job.pulls), job.published) == (2, ["two.py"])


@pytest.mark.parametrize("script", ["true", "git checkout -b work"])
def test_idle_run_is_hollow_where_the_last_one_left_head(job, script):
    repo, start = job.start(), job.repo.head
    job.sh(script)
    repo.commit(FIX)
    assert job.finalize().state == SUCCESS

    job.next_run()
    same_event = {"GITHUB_SHA": start, "BUILD_SOURCEVERSION": start}
    assert job.finalize(env=same_event).state == HOLLOW


def test_what_a_failed_run_left_behind_is_not_the_next_ones(job):
    repo = job.start({"lib.py": "stashed\n"})
    job.sh(
        "git stash; git checkout -b a; echo 1 > a.py; git add .; git commit -m A; git checkout -"
    )
    assert job.run("finalize").state == FAILED

    job.next_run()
    assert job.finalize().state == HOLLOW
    repo.write(FIX)
    assert (job.finalize().state, job.published) == (SUCCESS, ["app.py"])


def test_what_change_request_publish_delivered_is_not_a_later_runs(one_job):
    repo = one_job.start()
    repo.branch("work").commit(FIX)
    one_job.run("change-request", "publish")
    assert one_job.finalize().state == SUCCESS

    repo.git("checkout", "main")
    one_job.next_run()
    assert one_job.finalize().state == HOLLOW


@pytest.mark.parametrize(
    "script", ["true", "git add -A; git commit -m More", "git checkout -b mine"]
)
@pytest.mark.parametrize("begun", [False, True])
@pytest.mark.sampled
def test_follow_up_adds_to_the_builds_pull_request(job, script, begun):
    job.origin.push_as_colleague("work", FIX)
    job.origin.push_as_colleague("main", {"theirs.py": "x = 1\n"})
    repo = job.start(pull=job.forge.open_pull("work"))
    if begun:
        job.begin()
    assert job.finalize().state == HOLLOW

    repo.write({"new.py": "x = 1\n"})
    job.sh(script)
    assert [job.finalize().state for _ in range(2)] == [SUCCESS, SUCCESS]
    assert (len(job.pulls), job.published) == (1, ["app.py", "new.py"])


def test_follow_up_that_someone_overtook_opens_no_second_pull_request(job):
    job.origin.push_as_colleague("work", FIX)
    job.start({"new.py": "x = 1\n"}, pull=job.forge.open_pull("work"))
    job.origin.push_as_colleague("work", {"theirs.py": "x = 1\n"})

    ran = job.finalize()
    assert (ran.state, len(job.pulls), "new.py" in patch_of(ran)) == (FAILED, 1, True)


def test_follow_up_to_a_forks_pull_request_opens_no_second_one(one_job):
    one_job.origin.push_as_colleague("work", FIX)
    one_job.start({"new.py": "x = 1\n"}, pull=one_job.forge.open_pull("work", fork=True))

    ran = one_job.finalize()
    assert (ran.state, one_job.origin.branches, "new.py" in patch_of(ran)) == (
        FAILED,
        ["main"],
        True,
    )


def test_branch_that_the_agents_action_checks_out_after_begin_is_earlier_work(one_job, tmp_path):
    one_job.origin.push_as_colleague("work", FIX)
    pull, repo = one_job.forge.open_pull("work"), one_job.start()
    comment = {"issue": {"number": pull.number, "pull_request": {}}}
    one_job.env = Step(tmp_path / "step", "issue_comment", comment, sha=repo.head).env
    one_job.begin()
    one_job.sh("git fetch origin --depth=20 work; git checkout work")
    assert one_job.finalize().state == HOLLOW

    repo.write({"new.py": "x = 1\n"})
    assert (one_job.finalize().state, len(one_job.pulls)) == (SUCCESS, 1)
