"""Real work is found wherever it went, and doubt is called doubt."""

import os
import subprocess
import sys

import pytest

from support.repos import Repo, hours_ago

WORK = {"app.py": "def run():\n    return parse_limit()\n"}


def test_clean_tree_after_a_commit_is_verified(closeout, origin):
    repo = origin.clone().branch("work")
    repo.commit({f"file{n}.py": f"x = {n}\n" for n in range(16)})

    ran = closeout("verify-work", cwd=repo)
    assert (ran["verdict"], ran.status, ran.code) == ("WORK_VERIFIED", "Succeeded", 0)
    assert [(e["source"], e["priority"], e["finding"]) for e in ran["evidence"]] == [
        ("branch_commits", "primary", "work"),
        ("merged_in_window", "primary", "none"),
        ("sibling_branches", "primary", "none"),
        ("linked_issue", "primary", "not_applicable"),
        ("recent_change_requests", "primary", "not_applicable"),
        ("working_tree", "secondary", "none"),
    ]


@pytest.mark.parametrize(
    "act",
    [
        lambda repo: repo.write({"lib.py": None}),
        lambda repo: repo.git("mv", "lib.py", "renamed.py"),
        lambda repo: (repo.path / "lib.py").chmod(0o755),
        lambda repo: (repo.path / "link").symlink_to("lib.py"),
        lambda repo: repo.write({"app.py": "def run():\n        return 1\n"}),
        lambda repo: repo.write({"logo.png": b"\0\n\n"}),
        lambda repo: repo.write({"big.txt": "x" * 2_000_000}),
        lambda repo: repo.write({os.fsdecode(b'-caf\xe9 "\n*.py'): "x = 1\n"}),
    ],
    ids=["delete", "rename", "mode", "link", "indent", "binary", "large", "odd name"],
)
def test_every_kind_of_change_is_work(closeout, origin, act):
    repo = origin.clone().branch("work")
    act(repo)
    repo.commit()

    assert closeout("finalize", cwd=repo)["verdict"] == "WORK_VERIFIED"


@pytest.mark.parametrize(
    "files", [{"lib.py": "\nLIMIT = 1\n\n"}, {"lib.py": "LIMIT = 1 \t\n"}, {"empty.py": ""}]
)
def test_blank_change_is_insufficient(closeout, origin, files):
    repo = origin.clone().branch("work")
    repo.commit(files)

    ran = closeout("verify-work", cwd=repo)
    assert (ran["verdict"], ran.code) == ("INSUFFICIENT_EVIDENCE", 0)
    assert "INSUFFICIENT EVIDENCE" in ran.warnings


def test_uncommitted_edits_alone_are_insufficient(closeout, origin):
    repo = origin.clone().branch("work")
    repo.write(WORK)

    ran = closeout("verify-work", cwd=repo)
    assert (ran["verdict"], ran.findings["working_tree"]) == ("INSUFFICIENT_EVIDENCE", "work")
    assert closeout(*ran.next_command, cwd=repo)["verdict"] == "WORK_VERIFIED"


@pytest.mark.parametrize("flags", [[], ["--offline"]])
def test_every_commit_counts_on_a_branch_that_outgrew_the_clone_depth(closeout, origin, flags):
    origin.push_as_colleague("work", WORK)
    tip = origin.sha("work")
    for _ in range(120):
        tip = origin.git("commit-tree", "-p", tip, "-m", "More", f"{tip}^{{tree}}")
    origin.git("update-ref", "refs/heads/work", tip)
    origin.push_as_colleague("main", {"theirs.py": "x = 1\n"})

    ran = closeout("verify-work", *flags, cwd=origin.ci_checkout("refs/heads/work"))
    assert ran["evidence"][0]["detail"] == "121 commits beyond main: changes to 1 file (app.py)."


@pytest.mark.parametrize("base_is_there", [True, False])
def test_history_that_cannot_be_fetched_is_never_hollow(closeout, origin, base_is_there):
    origin.push_as_colleague("work", WORK, {})
    only = "--no-single-branch" if base_is_there else "--single-branch"
    repo = origin.clone("--depth=1", "--branch=work", only)
    repo.git("remote", "set-url", "origin", origin.path.with_name("gone.git"))

    ran = closeout("verify-work", cwd=repo)
    assert (ran["verdict"], ran.findings["branch_commits"]) == (
        "INSUFFICIENT_EVIDENCE",
        "unavailable",
    )
    assert "git fetch --unshallow" in ran.action


def test_last_commit_of_a_shallow_clone(closeout, origin):
    ran = closeout("verify-work", "--base", "HEAD~1", "--offline", cwd=origin.clone("--depth=1"))
    assert "(lib.py)" in ran["evidence"][0]["detail"]


@pytest.mark.parametrize("pulled", [False, True])
@pytest.mark.parametrize("how", ["--no-ff", "--squash", "--ff-only"])
@pytest.mark.sampled
def test_work_merged_within_the_window(closeout, origin, how, pulled):
    repo = origin.clone().branch("work")
    start = repo.head
    repo.commit(WORK)
    repo.push()
    origin.merge_as_colleague("work", how, at=hours_ago(1))
    origin.push_as_colleague("main", {"theirs.py": "x = 1\n"})
    repo.git("fetch")
    if pulled and how != "--squash":
        repo.git("merge", "origin/main")
    later = origin.clone("--depth=1", "--branch=work")

    for where, flags in (
        (repo, []),
        (repo, ["--start-commit", start]),
        (later, ["--start-commit", start]),
    ):
        ran = closeout("verify-work", *flags, cwd=where)
        assert ran.findings["merged_in_window"] == "work"
        assert ran["evidence"][1]["detail"].endswith("1 file (app.py).")


def test_work_on_a_sibling_branch(closeout, origin):
    repo = origin.clone().branch("work").branch("side")
    repo.commit(WORK)
    repo.git("checkout", "work")

    ran = closeout("verify-work", cwd=repo)
    assert (ran["verdict"], ran.findings["sibling_branches"]) == ("WORK_VERIFIED", "work")
    assert "on side" in ran["evidence"][2]["detail"]


def test_another_worktrees_commits_count_only_once_merged_in(closeout, origin, tmp_path):
    repo = origin.clone().branch("work")
    repo.git("worktree", "add", "-b", "child", tmp_path / "child")
    child = Repo(tmp_path / "child")
    child.commit(WORK)
    child.push()

    assert closeout("verify-work", cwd=child)["verdict"] == "WORK_VERIFIED"
    assert closeout("verify-work", cwd=repo)["verdict"] == "HOLLOW_SUCCESS"
    repo.git("merge", "child")
    assert closeout("verify-work", "--start-commit", "main", cwd=repo)["verdict"] == "WORK_VERIFIED"


def test_follow_up_counts_only_what_it_added(closeout, origin):
    start = origin.push_as_colleague("work", {"earlier.py": "x = 1\n"})
    origin.push_as_colleague("main", {"theirs.py": "x = 1\n"})
    repo = origin.clone("--branch=work")
    repo.git("rebase", "origin/main")
    repo.commit(WORK)

    ran = closeout("verify-work", "--start-commit", start, cwd=repo)
    assert ran["evidence"][0]["detail"].endswith("changes to 1 file (app.py).")


def test_resolving_a_conflict_is_work(closeout, origin):
    start = origin.push_as_colleague("work", {"lib.py": "LIMIT = 2\n"})
    origin.push_as_colleague("main", {"lib.py": "LIMIT = 3\n"})
    repo = origin.clone("--branch=work")
    flags = ["--start-commit", start]
    repo.commit()
    assert closeout("verify-work", *flags, cwd=repo)["verdict"] == "HOLLOW_SUCCESS"

    repo.git("merge", "-X", "ours", "--no-edit", "origin/main")
    assert closeout("verify-work", *flags, cwd=repo)["verdict"] == "WORK_VERIFIED"


def test_fetched_branch_is_its_own_work_though_others_build_on_it(closeout, origin):
    origin.git("branch", "stacked", origin.push_as_colleague("work", WORK))
    repo = origin.clone("--branch=work")
    assert closeout("verify-work", cwd=repo)["verdict"] == "WORK_VERIFIED"

    repo.git("fetch", "origin", "work:review")
    repo.git("checkout", "review")
    assert closeout("verify-work", cwd=repo)["verdict"] == "WORK_VERIFIED"


@pytest.mark.parametrize("checkout", ["clone", "ci_checkout"])
def test_default_branch_is_found_and_a_missing_base_is_named(closeout, origin, checkout):
    origin.git("branch", "-m", "main", "trunk")
    repo = origin.clone() if checkout == "clone" else origin.ci_checkout("refs/heads/trunk")
    repo.branch("work").commit(WORK)

    assert "beyond trunk" in closeout("verify-work", cwd=repo)["evidence"][0]["detail"]
    missing = closeout("verify-work", "--base", "main", cwd=repo)
    assert (missing.status, missing.code) == ("Failed", 1)
    assert "`main`" in missing.action


def test_intent_says_what_the_change_touches(closeout, origin):
    repo = origin.clone().branch("work")
    repo.commit(WORK)
    task = "Call parse_limit() in app.py, and document `MaxDepth` in docs/limits.md."

    ran = closeout("verify-work", "--task", task, cwd=repo)
    assert ran["intent"] == {
        "paths": {"touched": ["app.py"], "missed": ["docs/limits.md"]},
        "identifiers": {"touched": ["parse_limit"], "missed": ["MaxDepth"]},
    }
    assert (ran["verdict"], "docs/limits.md" in ran.warnings) == ("WORK_VERIFIED", True)


def test_redirected_output_does_not_dirty_the_tree(origin):
    repo = origin.clone().branch("work")
    with (repo.path / "out.txt").open("w") as out:
        command = [sys.executable, "-m", "closeout", "verify-work"]
        assert subprocess.run(command, cwd=repo.path, stdout=out).returncode == 1


def test_judging_leaves_a_full_clone_untouched(closeout, origin):
    origin.push_as_colleague("work", WORK)
    origin.push_as_colleague("main", {"theirs.py": "x = 1\n"})
    repo = origin.clone("--branch=work")

    def files():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    before = files()
    assert closeout("verify-work", cwd=repo)["verdict"] == "WORK_VERIFIED"
    assert files() == before


def test_commits_that_cannot_be_placed_are_doubt(closeout, origin):
    no_reflog = (
        origin.clone("--config", "core.logAllRefUpdates=false").branch("work").branch("side")
    )
    detached = origin.clone().branch("work")
    detached.git("checkout", "--detach")
    for repo in (no_reflog, detached):
        repo.commit(WORK)
        repo.git("checkout", "work")
        ran = closeout("verify-work", cwd=repo)
        assert (ran["verdict"], ran.findings["sibling_branches"]) == (
            "INSUFFICIENT_EVIDENCE",
            "unavailable",
        )


def test_partial_clone_that_cannot_reach_its_remote_is_doubt(closeout, origin):
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.push_as_colleague("work", WORK)
    origin.push_as_colleague("main", {"theirs.py": "x = 1\n"})
    repo = origin.clone("--filter=tree:0", "--branch=work")
    repo.git("remote", "set-url", "origin", origin.path.with_name("gone.git"))

    assert closeout("verify-work", cwd=repo)["verdict"] == "INSUFFICIENT_EVIDENCE"
