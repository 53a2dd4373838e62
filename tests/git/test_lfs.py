"""Git LFS content reaches the remote with the push, or the push is refused."""

import os

import pytest

from closeout.domain.result.errors import RefusedError
from closeout.git.checkout import Checkout
from closeout.git.history import History
from closeout.git.lfs.pointers import enable_lfs, lfs_content
from closeout.git.push import push
from fakes.github import FakeGitHub
from support.lfs import (
    ATTRIBUTES,
    MODEL,
    install_lfs,
    lfs_checkout,
    needs_lfs,
    pointer_to,
    reviewers_clone,
    with_global_lfs,
    without_lfs,
)
from support.repos import Origin
from support.selection import SERVERS

pytestmark = needs_lfs
PUBLISH = ("change-request", "publish")


@pytest.fixture
def work(origin):
    """Ask for it after the provider's fixture."""
    repo = lfs_checkout(origin).branch("work")
    repo.commit({"data/the model.bin": MODEL})
    return repo


@pytest.fixture
def elsewhere(tmp_path):
    """A second LFS server, which takes its own token."""
    (tmp_path / "elsewhere").mkdir()
    with FakeGitHub(Origin.create(tmp_path / "elsewhere").path) as fake:
        fake.lfs_url = f"{fake.clone_url}/info/lfs"
        yield fake


def reviewed(origin, path="data/the model.bin"):
    return (reviewers_clone(origin, "work").path / path).read_bytes()


def push_directly(repo, base="origin/main"):
    """The manual provider pushes nothing, so a folder remote is reached through `push` itself."""
    checkout = Checkout(repo.path, os.environ)
    push(checkout, History(checkout, None), repo.head, "work", base=repo.sha(base))


def forget_content(repo):
    for file in (repo.path / ".git/lfs/objects").rglob("*"):
        if file.is_file():
            file.unlink()


@pytest.mark.parametrize("command", [PUBLISH, ("finalize", "--publish")])
@pytest.mark.sampled
def test_a_reviewers_clone_has_the_content(closeout, forge, origin, work, command):
    work.commit({"data/the model.bin": MODEL * 2})

    assert closeout(*command, cwd=work).code == 0
    clone = reviewers_clone(origin, "work")
    assert (clone.path / "data/the model.bin").read_bytes() == MODEL * 2
    clone.git("checkout", "HEAD~")
    assert (clone.path / "data/the model.bin").read_bytes() == MODEL


def test_an_azure_agents_checkout_needs_no_stored_credentials(closeout, az, origin):
    repo = install_lfs(origin.azure_checkout(origin.sha("main"))).branch("work")
    repo.commit(ATTRIBUTES | {"new.bin": MODEL})

    assert closeout("finalize", "--publish", cwd=repo).state == ("FOLLOWUP_CREATED", 0)
    assert reviewed(origin, "new.bin") == MODEL


@pytest.mark.parametrize("url", ["{uri}", "{path}", "../origin.git"])
@pytest.mark.extra
def test_a_remote_that_is_a_folder(origin, work, url):
    work.git("remote", "set-url", "origin", url.format(uri=origin.url, path=origin.path))
    push_directly(work)
    assert reviewed(origin) == MODEL


def test_a_folder_that_lacks_the_content_gets_no_branch(origin, work):
    forget_content(work)
    with pytest.raises(RefusedError, match="neither here nor on the server"):
        push_directly(work)
    assert origin.branches == ["main"]


def test_a_pointer_counts_though_a_later_commit_takes_lfs_away(origin):
    repo = origin.clone().branch("work")
    repo.commit({"data/.gitattributes": "*.bin filter=lfs\n", "data/a.bin": pointer_to(MODEL)})
    repo.commit({"data/.gitattributes": None, "data/a.bin": None})
    with pytest.raises(RefusedError, match=r"data/a\.bin is neither here"):
        push_directly(repo)


def test_content_in_a_storage_of_the_checkouts_choice(closeout, gh, origin, tmp_path):
    repo = lfs_checkout(origin).branch("work")
    repo.git("config", "lfs.storage", tmp_path / "cache")
    repo.commit({"new.bin": MODEL})

    assert closeout(*PUBLISH, cwd=repo).code == 0
    assert reviewed(origin, "new.bin") == MODEL


@pytest.mark.parametrize("remote", [*SERVERS, None])
@pytest.mark.extra
def test_content_that_only_the_remote_has_will_do(request, origin, remote):
    if remote:
        request.getfixturevalue(remote)
    repo = lfs_checkout(origin).branch("work")
    repo.commit({"new.bin": MODEL})
    push_directly(repo)
    origin.git("branch", "-D", "work")
    forget_content(repo)

    push_directly(repo)
    assert reviewed(origin, "new.bin") == MODEL


@pytest.mark.parametrize("fault", ["damaged", "never stored"])
def test_content_that_is_nowhere_refuses_the_push(closeout, forge, origin, fault):
    origin.push_as_colleague("main", ATTRIBUTES | {".lfsconfig": "[lfs]\nallowincompletepush\n"})
    repo = origin.ci_checkout().branch("work")
    if fault == "never stored":
        repo.commit({"new.bin": pointer_to(MODEL)})
    else:
        install_lfs(repo).commit({"new.bin": MODEL})
        file = lfs_content(Checkout(repo.path, os.environ).git, pointer_to(MODEL).encode())
        file.unlink()
        file.write_bytes(MODEL[::-1])

    ran = closeout(*PUBLISH, cwd=repo)
    assert "new.bin is neither here nor on the server" in ran.out
    assert (ran.code != 0, origin.branches, forge.pulls) == (True, ["main"], {})


@pytest.mark.parametrize("status", [413, 422])
@pytest.mark.extra
def test_a_failed_upload_refuses_the_push_until_it_works(closeout, forge, origin, work, status):
    forge.lfs_refusal = (status, {"message": "The object is too large"})

    ran = closeout("finalize", "--publish", cwd=work)
    assert "LFS upload failed" in ran.out
    assert (ran.code != 0, origin.branches) == (True, ["main"])
    forge.lfs_refusal = None
    assert closeout("finalize", "--publish", cwd=work).code == 0
    assert reviewed(origin) == MODEL


def test_a_token_that_may_not_write_is_told_its_permission(closeout, az, origin, work):
    az.denied.add("GenericContribute")

    ran = closeout(*PUBLISH, cwd=work)
    assert "LFS upload failed" in ran.out
    assert "Contribute" in ran.action


def test_without_git_lfs_the_push_is_refused(closeout, forge, origin, work, tmp_path):
    ran = closeout(*PUBLISH, cwd=work, env=without_lfs(tmp_path))
    assert "git-lfs is not installed to upload them: data/the model.bin" in ran.out
    assert origin.branches == ["main"]


def test_a_fixture_or_a_moved_pointer_needs_no_git_lfs(closeout, gh, origin, tmp_path):
    origin.push_as_colleague("main", ATTRIBUTES | {"old.bin": pointer_to(MODEL)})
    repo = origin.ci_checkout().branch("work")
    repo.git("mv", "old.bin", "moved.bin")
    repo.commit({"tests/pointer.txt": pointer_to(b"made up")})

    assert closeout(*PUBLISH, cwd=repo, env=without_lfs(tmp_path)).code == 0


def test_the_checkouts_settings_neither_run_nor_divert(closeout, forge, origin, work, elsewhere):
    ran_marker = work.path.with_name("ran")
    settings = {
        "lfs.url": elsewhere.lfs_url,
        "lfs.pushurl": elsewhere.lfs_url,
        "remote.origin.lfsurl": elsewhere.lfs_url,
        f"url.{elsewhere.url}.insteadOf": forge.url,
        "lfs.standalonetransferagent": "mine",
        "lfs.customtransfer.mine.path": "touch",
        "lfs.customtransfer.mine.args": ran_marker,
        "lfs.extension.mine.clean": f"touch {ran_marker}",
    }
    for key, value in settings.items():
        work.git("config", key, value)
    work.write({".lfsconfig": f"[lfs]\nurl = {elsewhere.lfs_url}\n"})

    assert closeout(*PUBLISH, cwd=work).code == 0
    assert (ran_marker.exists(), elsewhere.git_requests) == (False, [])
    assert reviewed(origin) == MODEL


def test_the_bases_lfsconfig_names_the_server(closeout, forge, origin, elsewhere):
    url = elsewhere.lfs_url.replace("://", f"://x-access-token:{elsewhere.token}@")
    origin.push_as_colleague("main", {".lfsconfig": f"[lfs]\nurl = {url}\n"})
    repo = lfs_checkout(origin).branch("work")
    repo.commit({"new.bin": MODEL})

    assert closeout(*PUBLISH, cwd=repo).code == 0
    assert not (origin.path / "lfs").exists()
    sent = {request.headers.get("Authorization") for request in elsewhere.git_requests}
    assert sent.isdisjoint(request.headers["Authorization"] or "" for request in forge.git_requests)
    assert [request.body for request in elsewhere.git_requests if request.method == "PUT"] == [
        MODEL
    ]


def test_work_that_names_another_server_is_refused(closeout, gh, origin, work, elsewhere):
    work.commit({".lfsconfig": f"[lfs]\nurl = {elsewhere.lfs_url}\n"})

    assert "changes the server in .lfsconfig" in closeout(*PUBLISH, cwd=work).out
    assert (origin.branches, elsewhere.git_requests) == (["main"], [])


@pytest.mark.parametrize("defined_by", ["nobody", "the checkout", "the user"])
def test_the_filter_stores_content_and_installs_nothing(origin, tmp_path, defined_by):
    repo = origin.clone()
    repo.write(ATTRIBUTES | {"new.bin": MODEL})
    if defined_by == "the checkout":
        repo.git("config", "filter.lfs.process", "false")
    before = (repo.path / ".git/config").read_text()
    environ = os.environ | (with_global_lfs(tmp_path) if defined_by == "the user" else {})
    checkout = Checkout(repo.path, environ)

    assert enable_lfs(checkout.git)
    checkout.git.run("add", "new.bin")
    blob = checkout.git.run("cat-file", "blob", ":new.bin").raw
    assert blob == pointer_to(MODEL).encode()
    assert lfs_content(checkout.git, blob).read_bytes() == MODEL
    assert lfs_content(checkout.git, MODEL) is None
    assert not (repo.path / ".git/hooks/pre-push").exists()
    assert (repo.path / ".git/config").read_text() == before


def test_there_is_no_filter_without_git_lfs_or_with_an_extension(origin, tmp_path):
    repo = origin.clone()
    assert not enable_lfs(Checkout(repo.path, os.environ | without_lfs(tmp_path)).git)
    repo.git("config", "lfs.extension.encrypt.clean", "cat")
    assert not enable_lfs(Checkout(repo.path, os.environ).git)


@pytest.mark.parametrize("in_a_value", [False, True])
def test_the_users_filter_runs_no_extension(closeout, origin, work, tmp_path, in_a_value):
    """git-lfs reads settings line by line, so to it a value's second line is a setting."""
    key, command = "lfs.extension.mine.clean", f"touch {tmp_path / 'ran'}"
    work.git("config", *(("note.text", f"\n{key}={command}") if in_a_value else (key, command)))
    work.write({"data/the model.bin": MODEL[::-1]})

    ran = closeout("verify-work", cwd=work, env=with_global_lfs(tmp_path))
    assert "the model.bin" in ran.out
    assert not (tmp_path / "ran").exists()
