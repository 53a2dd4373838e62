"""Success means that the pull request holds all of the work. Otherwise the rest is saved."""

import shutil
import time

import pytest

from support.agent import FAILED, FIX, SUCCESS, files_in, patch_of
from support.running import finalization

MINE = "echo 'the rest' > rest.py"
COMMIT = f"{MINE}; git add rest.py; git commit -m Rest"
PLACES = {
    "stash@{0}": f"{MINE}; git stash --include-untracked",
    "the index alone": f"{MINE}; git add rest.py; rm rest.py",
    "the branch side": f"git checkout -b side; {COMMIT}; git checkout -",
    "a commit on no branch": f"git switch -c here; git switch --detach; {COMMIT}; git switch -",
    "the worktree": f"git worktree add ../aside; cd ../aside; {MINE}",
    "the branch inner": f"git worktree add .claude/worktrees/inner; cd .claude/*/inner; {COMMIT}",
    "the branch gone": f"git worktree add gone; (cd gone; {COMMIT}); git worktree remove gone",
}


@pytest.mark.parametrize("place", PLACES)
def test_partial_work_is_a_draft_and_the_rest_is_saved(job, place):
    repo = job.start()
    job.sh(PLACES[place])
    repo.write(FIX)

    for ran in (job.finalize(), job.finalize()):
        (pull,) = job.pulls
        assert (ran.state, job.published, pull.draft) == (FAILED, ["app.py"], True)
        assert (place in ran["terminal_reason"], "rest.py" in pull.body) == (True, True)
    assert files_in(job.restored(ran)).items() >= (FIX | {"rest.py": "the rest\n"}).items()


@pytest.mark.parametrize("place", [place for place in PLACES if place != "the branch side"])
def test_work_that_is_all_elsewhere_is_neither_hollow_nor_a_no_op(one_job, place):
    one_job.start()
    one_job.begin()
    one_job.sh(PLACES[place])

    ran = one_job.finalize("--allow-no-op")
    assert (ran["verdict"], ran.code, one_job.published) == ("INSUFFICIENT_EVIDENCE", 3, None)
    assert "+the rest" in patch_of(ran)


@pytest.mark.parametrize("place", ["stash@{0}", "the branch side", "the worktree"])
@pytest.mark.sampled
def test_outside_ci_too(one_job, place):
    repo, one_job.env = one_job.start(), {}
    one_job.sh(PLACES[place])
    repo.write(FIX)

    assert ["+the rest" in patch_of(one_job.finalize()) for _ in range(2)] == [True, True]


def test_following_the_advice_completes_the_same_pull_request(job):
    repo = job.start()
    job.sh(PLACES["stash@{0}"])
    repo.write(FIX)
    assert "git stash pop" in job.finalize().action

    job.sh("git stash pop")
    assert (job.finalize().state, len(job.pulls)) == (SUCCESS, 1)
    assert job.published == ["app.py", "rest.py"]


@pytest.mark.parametrize("branch", ["git checkout -b agent", "git checkout --detach"])
def test_paused_rebase_publishes_nothing_and_saves_all(job, branch):
    repo = job.start()
    start, names = repo.head, ["one.py", "two.py", "three.py"]
    job.sh(branch)
    for name in names:
        repo.commit({name: "x = 1\n"})
    repo.write(FIX)
    job.sh(f"git rebase --autostash --exec false {start}")

    ran = job.finalize()
    assert (ran.state, job.published, "rebase" in ran["terminal_reason"]) == (FAILED, None, True)
    assert files_in(job.restored(ran)).items() >= (FIX | dict.fromkeys(names, "x = 1\n")).items()


def test_paused_merge_keeps_both_sides(job):
    job.start()
    job.sh("git checkout -b a; echo from a > lib.py; git commit -am A; git checkout -b b HEAD~")
    job.sh("echo from b > lib.py; git commit -am B; git merge a")

    ran = job.finalize()
    text = files_in(job.restored(ran))["lib.py"]
    assert (ran.state, "from a" in text, "from b" in text) == (FAILED, True, True)
    assert ([pull.draft for pull in job.pulls], "<<<<" in job.pushed_text) == ([True], False)


def test_versions_that_conflict_are_all_in_the_patch(one_job):
    one_job.origin.push_as_colleague("main", {"logo.png": b"\0base"})
    repo = one_job.start({"lib.py": "stashed\n", "logo.png": b"\0stashed"})
    one_job.sh("git stash")
    repo.write({"lib.py": "kept\n", "logo.png": b"\0kept"})

    files = files_in(one_job.restored(one_job.finalize()))
    assert ("stashed" in files["lib.py"], "kept" in files["lib.py"]) == (True, True)
    assert (files["logo.png"], files["logo.png~1"]) == ("\0kept", "\0stashed")


@pytest.mark.parametrize(
    "script",
    [
        f"{MINE}; git stash -u; git stash apply",
        f"{MINE}; git stash -u; git stash apply; git add .; git commit -m A; echo 2 > rest.py",
        f"{COMMIT}; git branch backup; echo 2 > rest.py; git commit --amend -am Better",
        f"{COMMIT}; git branch backup; git reset --soft HEAD~; git commit -m Again",
        f"git checkout -b side; {COMMIT}; git checkout -; git merge --squash side",
        f"git worktree add ../aside; (cd ../aside; {COMMIT}); git merge aside",
        f"git checkout -b try; echo 1 > no.py; git add .; git commit -m No; git checkout -; "
        f"git branch -D try; {MINE}",
        f"{MINE}; git stash -u; git stash apply; echo more >> rest.py",
        f"{MINE}; git add .; echo 2 > rest.py",
    ],
)
def test_copies_and_discarded_tries_raise_no_alarm(one_job, script):
    one_job.start()
    one_job.sh(script)

    assert (one_job.finalize().state, one_job.published) == (SUCCESS, ["rest.py"])


def test_stash_that_a_later_edit_only_partly_repeats_is_not_held(one_job):
    repo = one_job.start({"lib.py": "LIMIT = 1\nA = 1\nB = 2\n"})
    repo.git("stash")
    repo.write({"lib.py": "LIMIT = 1\nA = 1\n"})

    assert "B = 2" in patch_of(one_job.finalize())


def test_branch_with_a_pull_request_of_its_own_is_delivered(job):
    repo = job.start()
    job.sh(PLACES["the branch side"])
    repo.git("push", job.origin.path, "side")
    repo.write(FIX)
    assert job.finalize().state == FAILED

    job.forge.open_pull("side")
    assert job.finalize().state == SUCCESS


def test_of_stacked_branches_the_one_with_all_the_work_is_published(one_job):
    repo = one_job.start()
    repo.branch("first").commit(FIX)
    repo.branch("second").commit({"new.py": "x = 1\n"})
    repo.git("checkout", "main")

    assert (one_job.finalize().state, one_job.published) == (SUCCESS, ["app.py", "new.py"])


def test_part_of_the_work_is_not_added_to_a_pull_request_that_is_ready(job):
    head = job.origin.push_as_colleague("work", {"earlier.py": "x = 1\n"})
    repo = job.start(pull=job.forge.open_pull("work"))
    job.sh(PLACES["stash@{0}"])
    repo.write(FIX)

    ran = job.finalize()
    assert (ran.state, job.origin.sha("work")) == (FAILED, head)
    assert files_in(job.restored(ran)).items() >= (FIX | {"rest.py": "the rest\n"}).items()


def test_agents_side_by_side_do_not_answer_for_each_other(closeout, origin, gh):
    repo = origin.clone()
    one, two = (type(repo)(repo.path.with_name(name)) for name in ("one", "two"))
    for each in (one, two):
        repo.git("worktree", "add", each.path)
    two.commit({"two.py": "x = 1\n"})
    two.write(FIX)
    two.git("stash")
    one.write(FIX)

    assert closeout("finalize", "--commit", "--publish", cwd=one).state == SUCCESS


def test_worktree_is_found_where_a_container_has_the_checkout_at_another_path(one_job):
    repo = one_job.start(FIX)
    one_job.sh(f"git worktree add .claude/worktrees/inner; cd .claude/*/inner; {MINE}")
    repo.path = shutil.move(repo.path, repo.path.with_name("workspace"))

    ran = one_job.finalize()
    assert (ran.state, "+the rest" in patch_of(ran)) == (FAILED, True)


def test_stash_and_branch_are_saved_when_the_base_cannot_be_read(one_job):
    one_job.origin.push_as_colleague("main", {".closeout.toml": "[rules"})
    repo = one_job.start()
    one_job.sh(PLACES["the branch side"])
    repo.write(FIX)
    repo.git("stash")

    ran = one_job.finalize()
    assert (ran.code, "+the rest" in patch_of(ran), "return 2" in patch_of(ran)) == (1, True, True)


def test_description_gives_the_agents_reason_for_failing(job):
    job.start(FIX)
    said = finalization(terminal_state="FAILED", reason="The cache is half done.").encode()

    assert job.finalize("--finalizer", "-", stdin=said).state == FAILED
    assert [(pull.draft, "half done" in pull.body) for pull in job.pulls] == [(True, True)]


def test_description_says_that_the_evidence_is_insufficient(job):
    job.start({"lib.py": "LIMIT = 1\n\n"})

    assert job.finalize()["verdict"] == "INSUFFICIENT_EVIDENCE"
    assert "insufficient" in job.pulls[0].body
    assert "blank lines" in job.pulls[0].body


def test_stash_from_the_runs_first_second_is_saved_during_a_rebase(job, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time())} +0000")
    start = job.start(FIX).head
    job.sh("git checkout -b mine; git commit -am Fix; echo stashed >> lib.py; git stash")
    job.sh(f"git rebase --force-rebase --exec false {start}")

    assert "+stashed" in patch_of(job.finalize())


def test_stash_on_the_base_from_before_a_paused_rebase_is_saved(job, monkeypatch):
    start = job.start(FIX).head
    logged = job.repo.git("log", "-g", "-1", "--date=unix", "--format=%gd")
    first_second = int(logged.partition("{")[2].rstrip("}"))
    for delay, script in enumerate(
        ["git stash", f"git commit --allow-empty -m A; git rebase -f --exec false {start}"]
    ):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{first_second + delay} +0000")
        job.sh(script)

    assert "+    return 2" in patch_of(job.finalize())
