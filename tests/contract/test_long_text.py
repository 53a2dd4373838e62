"""Titles and descriptions that are longer than a provider takes, and caveats in them."""

from functools import partial

import pytest

from closeout.domain.forge.marker import read_marker
from closeout.domain.result.errors import BlockedError
from closeout.operations.publish.proposal import Delivery
from closeout.providers.azure.adapter import AzureDevOps
from closeout.providers.github.adapter import GitHub
from support.selection import OVER_HTTP

TASK = "Make run() give the right value, and explain why it was wrong before. " * 7 + "The end."
ROCKETS = "\N{ROCKET}" * 250
DELIVERY = "closeout.operations.publish.command.Delivery"

pytestmark = OVER_HTTP


@pytest.fixture
def repo(origin, forge):
    repo = origin.ci_checkout()
    repo.branch("work")
    repo.commit({"app.py": "def run():\n    return 2\n"})
    return repo


@pytest.mark.parametrize("command", ["finalize --publish", "change-request publish"])
def test_long_title_is_shortened_and_opens_the_description(closeout, forge, repo, command):
    assert closeout(*command.split(), "--title", TASK, cwd=repo).code == 0
    (pull,) = forge.pulls.values()
    assert pull.title.endswith("...")
    assert TASK.startswith(pull.title.removesuffix("...") + " ")
    assert pull.body.split("\n\n")[1] == f"> {TASK}"


def test_emoji_count_once_on_github_and_twice_on_azure(closeout, forge, repo, request):
    assert closeout("change-request", "publish", "--title", ROCKETS, cwd=repo).code == 0
    (pull,) = forge.pulls.values()
    on_github = request.node.callspec.params["forge"] == "gh"
    assert pull.title == (ROCKETS if on_github else ROCKETS[:198] + "...")


def test_long_description_keeps_its_marker_and_its_issue(closeout, forge, repo, tmp_path, request):
    item = closeout("tracking-item", "ensure", "--title", "Return two", cwd=repo)["tracking_item"]
    (tmp_path / "body.md").write_text("The log:\n\n```\n" + "a line\n" * 30_000 + "```\n")
    flags = ["--body-file", str(tmp_path / "body.md"), "--issue", item["id"]]
    assert closeout("change-request", "publish", *flags, cwd=repo).code == 0
    (pull,) = forge.pulls.values()
    assert read_marker(pull.body)
    assert "a line\n```\n\n(Cut to fit." in pull.body
    if request.node.callspec.params["forge"] == "gh":
        assert pull.body.endswith(f"\n\nCloses #{item['id']}")


def test_no_part_of_a_token_is_left_where_the_cut_falls(closeout, forge, repo):
    assert closeout("change-request", "publish", "--title", forge.token * 99, cwd=repo).code == 0
    (pull,) = forge.pulls.values()
    assert set(pull.title) <= set("*.")
    assert forge.token[:6] not in pull.body


@pytest.mark.extra
def test_items_whose_long_titles_start_alike_are_each_found_again(closeout, forge, repo, tmp_path):
    (tmp_path / "body.md").write_text(f"{'<&>' * 33}\n" * 4000)

    def ensure(title):
        flags = ["--title", title, "--body-file", str(tmp_path / "body.md")]
        ran = closeout("tracking-item", "ensure", *flags, cwd=repo)
        return ran["tracking_item"]["id"], ran["created"]

    one, other = ensure(TASK), ensure(f"{TASK} And more.")
    assert (one[1], other[1]) == (True, True)
    assert (ensure(TASK), ensure(f"{TASK} And more.")) == ((one[0], False), (other[0], False))
    assert TASK in forge.issues[int(one[0])].body


def test_caveats_outlast_any_cut_and_later_ones_share_one_comment(
    closeout, forge, repo, monkeypatch
):
    def run(caveat):
        monkeypatch.setattr(DELIVERY, partial(Delivery, caveats=(caveat,)))
        assert closeout("change-request", "publish", "--title", TASK * 200, cwd=repo).code == 0
        (pull,) = forge.pulls.values()
        threads = (thread.comments for thread in pull.threads)
        comments = pull.comments or [comment for thread in threads for comment in thread]
        return pull.body, [c.body for c in comments if "comment=caveats" in c.body]

    half = f"The cache is half done, says {forge.token}."
    for _ in range(2):
        body, comments = run(half)
        assert ("The cache is half done, says" in body, comments) == (True, [])
        assert forge.token not in body
    run("The tests fail.")
    later, (comment,) = run("The build fails.")
    assert (later, "The build fails." in comment) == (body, True)


def test_refused_comment_on_caveats_is_only_a_warning(closeout, forge, repo, monkeypatch):
    def refuse(*_):
        raise BlockedError("Comments are not allowed.", "Allow them.")

    assert closeout("change-request", "publish", cwd=repo).code == 0
    monkeypatch.setattr(DELIVERY, partial(Delivery, caveats=("The tests fail.",)))
    for adapter in (GitHub, AzureDevOps):
        monkeypatch.setattr(adapter, "ensure_comment", refuse)
    ran = closeout("change-request", "publish", cwd=repo)
    assert (ran.code, "Comments are not allowed." in ran.envelope["warnings"][0]) == (0, True)
