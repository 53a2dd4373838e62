"""What a push does to a mark, and to whose the pull request is, on both providers."""

import pytest

from support.cleanup import PERSON, ROBOT, actions, why_kept
from support.repos import COLLEAGUE, Repo
from support.selection import OVER_HTTP


def update(yard, pull, *command, who=ROBOT, also=None):
    """Run a git command on the branch, and push. `also` is slipped into the last commit."""
    repo = Repo(yard.origin.colleague.path, who)
    repo.git("fetch", "--quiet")
    repo.git("checkout", "--quiet", "--detach", f"origin/{pull.head}")
    repo.git(*command)
    if also:
        repo.write(also)
        repo.git("add", "--all")
        repo.git("commit", "--quiet", "--amend", "--no-edit")
    repo.git("push", "--quiet", "--force", "origin", f"HEAD:refs/heads/{pull.head}")
    pull.pusher = PERSON if who == COLLEAGUE else None
    yard.forge.sync()


MERGE = ("merge", "--quiet", "--no-edit", "origin/main")


@pytest.fixture
def yard(yard):
    """Its scenes start in the past, so that git's own clock dates a commit after the mark."""
    yard.wait(-32)
    return yard


def test_only_a_push_that_alters_the_change_voids_the_mark(yard):
    names = ("work", "slipped", "amended", "merged", "by-person", "rebased", "empty")
    pulls = {name: yard.open(name) for name in names}
    yard.wait(31)
    yard.night()
    yard.wait(1)
    yard.push("main", {"main.py": "1\n"})
    yard.push("work", {"more.py": "1\n"})
    update(yard, pulls["slipped"], *MERGE, also={"more.py": "1\n"})
    update(yard, pulls["amended"], "status", also={"amended.txt": "Other\n"})
    update(yard, pulls["merged"], *MERGE)
    update(yard, pulls["by-person"], *MERGE, who=COLLEAGUE)
    update(yard, pulls["rebased"], "rebase", "--quiet", "origin/main")
    yard.push("empty", {})
    yard.wait(8)

    done = actions(yard.night())
    assert [done[pulls[name].number] for name in names] == (
        ["UnmarkedStale"] * 3 + ["ClosedAsStale"] * 4
    )
    yard.wait(29)
    assert yard.plan()["actions"] == []
    yard.wait(2)
    assert list(actions(yard.plan()).values()) == ["WouldMarkStale"] * 3


def test_merge_of_the_base_does_not_make_it_someone_elses(yard):
    plain, slipped, other = (yard.open(name) for name in ("plain", "slipped", "other"))
    yard.push("main", {"main.py": "1\n"})
    yard.push("side", {"side.py": "1\n"})
    yard.wait(32)
    update(yard, plain, *MERGE, who=COLLEAGUE)
    update(yard, slipped, *MERGE, who=COLLEAGUE, also={"mine.py": "1\n"})
    update(yard, other, "merge", "--quiet", "--no-edit", "origin/side", who=COLLEAGUE)
    yard.wait(40)

    ran = yard.plan()
    assert actions(ran) == {plain.number: "WouldMarkStale"}
    assert all("commit by" in why_kept(ran, pull) for pull in (slipped, other))


@OVER_HTTP
def test_without_git_any_push_voids_the_mark(yard):
    pull = yard.open("idle")
    yard.make_stale()
    yard.push("idle", {})
    yard.wait(3)

    assert actions(yard.plan("--inactivity-only")) == {pull.number: "WouldUnmarkStale"}
    assert yard.forge.git_requests == []
