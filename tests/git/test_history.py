"""Shallow and reused checkouts, against each provider's git server."""

import subprocess

import pytest

from support.actions import Step
from support.pipelines import Build

WORK = {"app.py": "def run():\n    return 2\n"}
THEIRS = {"theirs.py": "x = 1\n"}


def fetches(forge):
    """The requests that asked for a pack."""
    return [r for r in forge.git_requests if r.method == "POST" and b"want " in r.body]


def length(repo, revision="HEAD"):
    return int(repo.git("rev-list", "--count", revision))


def reused_workspace(origin, depth=1):
    """An earlier run left origin/main, and main has moved since."""
    repo = origin.azure_checkout(origin.sha("main"))
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return origin.azure_checkout(origin.push_as_colleague("main", THEIRS), repo, depth)


@pytest.mark.parametrize("option", ["--deepen=1", "--shallow-since=2000", "--shallow-exclude=main"])
def test_the_fake_azure_counts_depth_only_from_a_commit(az, origin, option):
    repo = origin.clone("--depth=1")
    command = ["git", "-C", repo.path, "fetch", option]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert "Server does not support --" in refused.stderr
    repo.git("fetch", "--depth=1", "origin", origin.sha("main~2"))


@pytest.mark.parametrize(("ahead", "behind"), [(2, 0), (120, 3), (3, 700)])
@pytest.mark.sampled
def test_a_fork_point_is_found_without_fetching_all_history(closeout, forge, origin, ahead, behind):
    origin.grow("main", 1500)
    origin.grow("work", ahead - 1)
    head = origin.push_as_colleague("work", WORK)
    if behind:
        origin.grow("main", behind)
    repo = origin.azure_checkout(head)

    ran = closeout("verify-work", "--start-commit", "none", cwd=repo)
    detail = f"{ahead} commits beyond main: changes to 1 file (app.py)."
    assert ran["evidence"][0]["detail"] == detail
    assert repo.git("rev-parse", "--is-shallow-repository") == str(behind < 500).lower()


def test_a_feature_branch_is_published_from_an_azure_agents_checkout(
    closeout, az, origin, tmp_path
):
    repo = origin.azure_checkout(origin.push_as_colleague("work", WORK, {"lib.py": "LIMIT = 2\n"}))
    repo.write({"new.py": "x = 1\n"})
    env = Build(tmp_path, az, repo).env | {"BUILD_SOURCEBRANCH": "refs/heads/work"}

    ran = closeout("finalize", "--commit", "--publish", cwd=repo, env=env)
    assert ran.state == ("FOLLOWUP_CREATED", 0)
    assert origin.git("show", f"{az.pulls[1].head}:new.py") == "x = 1"


def test_an_idle_pull_request_build_is_hollow(closeout, az, origin, tmp_path):
    origin.push_as_colleague("work", WORK)
    origin.push_as_colleague("main", THEIRS)
    pull = az.open_pull("work")
    repo = origin.azure_checkout(pull.trial_merge)

    ran = closeout("verify-work", cwd=repo, env=Build(tmp_path, az, repo, pull).env)
    assert ran["verdict"] == "HOLLOW_SUCCESS"


def test_history_never_ends_up_shallower(closeout, forge, origin):
    repo = origin.azure_checkout(origin.grow("main", 300), depth=200)
    origin.push_as_colleague("main", THEIRS)

    closeout("verify-work", cwd=repo)
    assert (length(repo), length(repo, "origin/main")) == (200, 201)
    repo.git("fsck", "--connectivity-only")


def test_a_commit_that_the_remote_lacks_costs_no_history(closeout, forge, origin):
    repo = origin.azure_checkout(origin.sha("main"))

    ran = closeout("verify-work", "--start-commit", "1" * 40, cwd=repo)
    assert "is not in this repository" in ran.out
    assert length(repo) == 1


def test_a_base_from_an_earlier_run_is_refreshed_without_a_fetch(closeout, forge, origin):
    repo = reused_workspace(origin)

    assert closeout("verify-work", cwd=repo)["verdict"] == "HOLLOW_SUCCESS"
    assert repo.sha("origin/main") == origin.sha("main")
    assert fetches(forge) == []
    assert sum(request.method == "GET" for request in forge.git_requests) == 1


def test_the_policy_is_todays(closeout, forge, origin):
    repo = origin.clone().branch("work")
    repo.commit({"notes/plan.txt": "Think.\n"})
    origin.push_as_colleague("main", {".closeout.toml": 'ignore-paths = ["notes/"]\n'})

    assert closeout("verify-work", "--offline", cwd=repo)["verdict"] == "WORK_VERIFIED"
    assert closeout("verify-work", cwd=repo)["verdict"] == "HOLLOW_SUCCESS"


def test_a_local_main_does_not_stand_in_for_the_remotes(closeout, origin):
    repo = origin.azure_checkout(origin.sha("main"))
    repo.git("branch", "main")
    origin.azure_checkout(origin.push_as_colleague("main", THEIRS), repo)

    assert closeout("verify-work", cwd=repo)["verdict"] == "HOLLOW_SUCCESS"
    assert repo.sha("refs/heads/main") == origin.sha("main~")


def test_the_default_branch_is_the_one_that_the_remote_names_today(closeout, origin):
    repo = origin.clone()
    origin.push_as_colleague("trunk", THEIRS)
    origin.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    origin.azure_checkout(origin.sha("trunk"), repo)

    ran = closeout("verify-work", cwd=repo)
    assert ran["evidence"][0]["detail"] == "There is no commit beyond trunk."


@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_what_a_forced_push_took_off_the_base_is_not_work(closeout, origin, depth):
    repo = origin.clone(*depth).branch("work")
    origin.git("update-ref", "refs/heads/main", "main~")
    origin.push_as_colleague("main", THEIRS)

    for _ in range(2):
        assert closeout("verify-work", cwd=repo)["verdict"] == "HOLLOW_SUCCESS"
    repo.commit(WORK)
    assert closeout("verify-work", cwd=repo)["evidence"][0]["detail"].endswith("1 file (app.py).")


def test_a_clone_works_without_its_remote(closeout, origin):
    repo = origin.clone().branch("work")
    repo.commit(WORK)
    repo.git("remote", "set-url", "origin", origin.path.with_name("gone.git"))

    ran = closeout("verify-work", cwd=repo)
    assert (ran["verdict"], ran.warnings) == ("WORK_VERIFIED", "")


@pytest.mark.parametrize("depth", [1, 10])
def test_a_base_that_cannot_be_refreshed_makes_no_work_of_an_idle_run(closeout, origin, depth):
    repo = reused_workspace(origin, depth)
    repo.git("remote", "set-url", "origin", origin.path.with_name("gone.git"))

    assert closeout("verify-work", cwd=repo)["verdict"] == "INSUFFICIENT_EVIDENCE"


def test_ci_is_warned_of_a_base_that_cannot_be_refreshed(closeout, az, origin, tmp_path):
    repo = reused_workspace(origin, depth=10)
    repo.git("remote", "set-url", "origin", origin.path.with_name("gone.git"))
    env = Build(tmp_path, az, repo).env
    repo.commit(WORK)

    ran = closeout("verify-work", cwd=repo, env=env)
    assert ran["verdict"] == "WORK_VERIFIED"
    assert "main may be out of date" in ran.warnings


def test_a_hash_is_no_branch_though_an_azure_agent_files_it_as_one(closeout, origin):
    repo = origin.azure_checkout(start := origin.sha("main"))
    repo.commit(WORK)

    assert "is a fixed commit" in closeout("verify-work", "--base", start, cwd=repo).out


def test_advice_names_the_hosts_own_key(closeout, az, origin, tmp_path):
    repo = origin.azure_checkout(origin.push_as_colleague("work", WORK))
    repo.git("remote", "set-url", "origin", origin.path.with_name("gone.git"))
    hosts = {
        "(fetchDepth: 0)": Build(tmp_path, az, repo).env,
        "(fetch-depth: 0)": Step(tmp_path / "step", "workflow_dispatch", None, sha=repo.head).env,
        "(git fetch --unshallow)": {},
    }
    for advice, env in hosts.items():
        assert advice in closeout("verify-work", cwd=repo, env=env).action
