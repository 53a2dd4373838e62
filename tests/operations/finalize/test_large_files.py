"""`--commit` stores files in Git LFS with the real git-lfs, and never loses their content."""

import pytest

from support.agent import FAILED, PRIVATE_KEY, SUCCESS, left_out
from support.lfs import (
    ATTRIBUTES,
    MODEL,
    install_lfs,
    needs_lfs,
    pointer_to,
    reviewers_clone,
    with_global_lfs,
    without_lfs,
)

pytestmark = needs_lfs


@pytest.mark.parametrize("installed", ["in the checkout", "for the user", "nowhere"])
@pytest.mark.extra
def test_reviewers_clone_has_the_content(job, installed, tmp_path):
    job.origin.push_as_colleague("main", ATTRIBUTES)
    repo = job.start({"model.bin": MODEL, "key.bin": PRIVATE_KEY})
    env = with_global_lfs(tmp_path) if installed == "for the user" else {}
    if installed == "in the checkout":
        install_lfs(repo)

    for ran in (job.finalize(env=env), job.finalize(env=env)):
        assert (ran.state, job.published, left_out(ran)) == (SUCCESS, ["model.bin"], ["key.bin"])
    branch = job.pulls[0].head
    assert job.origin.git("show", f"{branch}:model.bin") == pointer_to(MODEL).strip()
    assert (reviewers_clone(job.origin, branch).path / "model.bin").read_bytes() == MODEL


def test_edit_that_keeps_the_size_is_seen_and_a_touch_is_not(one_job):
    repo = install_lfs(one_job.start())
    repo.branch("work").commit(ATTRIBUTES | {"a.bin": MODEL, "b.bin": MODEL})
    one_job.begin()
    one_job.sh("touch -d '+5 seconds' b.bin")
    assert one_job.run("verify-work")["verdict"] == "HOLLOW_SUCCESS"

    repo.write({"a.bin": MODEL[::-1]})
    assert one_job.finalize().state == SUCCESS
    assert (reviewers_clone(one_job.origin, "work").path / "a.bin").read_bytes() == MODEL[::-1]


@pytest.mark.parametrize("script", ["true", "git add -A; git commit -m Model"])
def test_without_git_lfs_nothing_is_pushed_and_the_patch_has_the_content(job, script, tmp_path):
    job.origin.push_as_colleague("main", ATTRIBUTES)
    install_lfs(job.start({"model.bin": MODEL}))
    job.sh(script)

    ran = job.finalize(env=without_lfs(tmp_path))
    assert (ran.code, job.origin.branches, "git-lfs" in ran.action) == (FAILED[1], ["main"], True)
    assert (job.restored(ran).path / "model.bin").read_bytes() == MODEL
