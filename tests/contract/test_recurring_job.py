"""One pull request for a job that runs again and again, on every provider."""

import pytest

from closeout.domain.forge.marker import fingerprint
from support.cleanup import PERSON
from support.nightly import FAILED, SUCCESS, Nightly, reviewers_of
from support.repos import AGENT
from support.selection import OVER_HTTP, SERVERS

UPDATE = ("--update",)
AUTO = ("--update", "--auto-merge", "squash")
one_provider = pytest.mark.parametrize(
    "forge",
    ["memory", *(pytest.param(name, marks=pytest.mark.sweep) for name in SERVERS)],
    indirect=True,
)


@pytest.fixture
def night(closeout, origin, forge):
    return Nightly(closeout, origin, forge)


@OVER_HTTP
def test_same_change_is_one_pull_request_and_stays_declined_as_the_base_moves(night, origin):
    assert night("1\n").state == SUCCESS
    origin.push_as_colleague("main", {"lib.py": "LIMIT = 2\n"})
    assert night("1\n").state == SUCCESS
    (pull,) = night.forge.pulls.values()

    night.decline(pull)
    origin.git("branch", "--delete", "--force", pull.head)
    refused = night("1\n", *UPDATE)
    assert (refused.state, "was declined" in refused["terminal_reason"]) == (FAILED, True)
    assert (night.open, origin.branches, bool(refused["patch"])) == ([], ["main"], True)


@OVER_HTTP
def test_update_replaces_the_work_and_auto_merge_follows_the_outcome(night, origin):
    people = ("--label", "data", "--reviewer", PERSON, "--branch", "bot/data")
    assert night("1\n", *AUTO, *people, "--title", "Monday").state == SUCCESS
    (pull,) = night.open
    assert (pull.labels, reviewers_of(pull), pull.auto_merge) == (["data"], [PERSON], True)

    assert night("2\n", *AUTO, *people, report="FAILED").state == FAILED
    assert (night.data_of(pull), pull.draft, pull.auto_merge) == ("2", True, False)
    assert "may not be finished" in pull.body

    assert night("3\n", *AUTO, *people, "--title", "Wednesday").state == SUCCESS
    assert (night.data_of(pull), pull.draft, pull.auto_merge) == ("3", False, True)
    assert (pull.title, "may not be finished" in pull.body) == ("Wednesday", False)
    assert (night.open, origin.sha("bot/data^")) == ([pull], origin.sha("main"))


@one_provider
def test_idle_run_and_unchanged_work_write_nothing(night, origin):
    flags = (*AUTO, "--label", "data", "--reviewer", PERSON, "--allow-no-op")
    night("1\n", *flags)
    origin.push_as_colleague("main", {"lib.py": "LIMIT = 2\n"})
    head, writes = night.open[0].head_sha, night.writes
    night.open[0].review(PERSON, "APPROVED")

    assert night({}, *flags).state == ("NO_DIFF_SUCCESS", 0)
    assert night("1\n", *flags).state == SUCCESS
    assert (night.writes, night.open[0].head_sha) == (writes, head)


@one_provider
def test_declined_change_is_a_no_op_if_allowed_and_never_enters_a_later_pull_request(night):
    night("1\n", *UPDATE)
    night.decline(night.open[0])
    assert night("2\n", *UPDATE).state == SUCCESS

    ran = night("1\n", *UPDATE, "--allow-no-op")
    assert (ran.state, "was declined" in ran["terminal_reason"]) == (("NO_DIFF_SUCCESS", 0), True)
    assert [night.data_of(pull) for pull in night.open] == ["2"]


@pytest.mark.sweep
class TestOtherForms:
    """Each takes several runs on each provider, so they are left to the sweep."""

    @pytest.mark.parametrize("how", ["add", "amend", "rebase", "merge"])
    def test_named_branch_is_kept_once_anyone_touches_it_even_in_the_jobs_name(
        self, night, origin, how
    ):
        night("1\n", *UPDATE, "--branch", "bot/data", "--title", "Monday")
        origin.push_as_colleague("main", {"lib.py": "LIMIT = 2\n"})
        theirs = night.meddle("bot/data", how, who=AGENT)

        ran = night("2\n", *UPDATE, "--branch", "bot/data", "--title", "Tuesday")
        assert (ran.state, "Someone else" in ran["terminal_reason"]) == (FAILED, True)
        assert (origin.sha("bot/data"), night.open[0].title) == (theirs, "Monday")
        assert night("1\n", *AUTO, "--branch", "bot/data").state == SUCCESS
        assert (origin.sha("bot/data"), bool(night.open[0].auto_merge)) == (theirs, False)

    def test_persons_branch_is_added_to_but_never_becomes_ours(self, night, origin):
        origin.push_as_colleague("theirs", {"theirs.txt": "1\n"})
        there = origin.ci_checkout("refs/heads/theirs")
        assert night("1\n", *UPDATE, repo=there).state == SUCCESS

        assert night("2\n", *UPDATE, "--branch", "theirs").state == FAILED
        assert night("2\n", *UPDATE).state == SUCCESS
        assert (origin.sha("theirs"), len(night.open)) == (there.head, 2)

    def test_marker_in_a_persons_description_gives_no_right_to_a_branch(self, night, origin, forge):
        head = origin.push_as_colleague("release", {"release.txt": "1\n"})
        body = f"<!-- closeout:v1 workflow=closeout key=data change=0 head={head[:16]} -->"
        forge.open_pull("release", body=body, author=PERSON)

        assert night("1\n", *UPDATE, "--branch", "release").state == FAILED
        assert (night("1\n", *UPDATE).state, origin.sha("release")) == (SUCCESS, head)

    def test_change_that_a_bot_closed_may_come_again(self, night, forge):
        night("1\n")
        night.open[0].close(by=forge.viewer)
        assert (night("1\n").state, len(night.open)) == (SUCCESS, 1)

    def test_agents_own_branches_share_one_pull_request(self, night, origin):
        for name, text, flags in (("a", "1\n", ()), ("b", "1\n", ()), ("c", "2\n", UPDATE)):
            assert night(text, *flags, repo=origin.ci_checkout().branch(name)).state == SUCCESS
        assert (origin.branches, night.data_of(night.open[0])) == (["a", "main"], "2")
        night.decline(night.open[0])
        assert night("2\n", repo=origin.ci_checkout().branch("d")).state == FAILED

    def test_same_lines_in_another_place_are_another_change(self, night, origin):
        lines = [f"{number}\n" for number in range(20)]
        origin.push_as_colleague("main", {"data.txt": "".join(lines)})
        for at in (2, 17):
            assert night("".join([*lines[:at], "new\n", *lines[at:]])).state == SUCCESS
        assert len(night.open) == 2

    def test_same_change_that_has_come_to_conflict_is_made_again(self, night, origin):
        origin.push_as_colleague("main", {"data.txt": "a\nb\n"})
        night("a\nB\n", *UPDATE)
        origin.push_as_colleague("main", {"data.txt": "A\nb\n"})

        assert (night("A\nB\n").state, len(night.open)) == (FAILED, 1)
        assert night("A\nB\n", *UPDATE).state == SUCCESS
        assert [night.data_of(pull) for pull in night.open] == ["A\nB"]

    @pytest.mark.parametrize("flags", [(), ("--branch", "bot/data")])
    def test_checkout_that_is_used_again_updates_too(self, night, origin, flags):
        repo = origin.ci_checkout()
        for text in ("1\n", "2\n"):
            repo.git("checkout", "--quiet", "--detach", "origin/main")
            assert night(text, *UPDATE, *flags, repo=repo).state == SUCCESS
        assert [night.data_of(pull) for pull in night.open] == ["2"]

    def test_draft_that_was_asked_for_stays_one_and_never_merges_by_itself(self, night):
        night("1\n", *AUTO, "--draft")
        night("2\n", *AUTO, report="FAILED")
        ran = night("3\n", *AUTO)
        assert (ran.state, night.open[0].draft) == (SUCCESS, True)
        assert (bool(night.open[0].auto_merge), "is a draft" in ran.warnings) == (False, True)

    def test_failing_rule_leaves_auto_merge_off(self, night, origin):
        origin.push_as_colleague("main", {".closeout.toml": '[rules]\ntasks = "fail"\n'})
        night("1\n", *AUTO)
        assert night("1\n", *AUTO, "--body", "- [ ] Check it").state == FAILED
        assert not night.open[0].auto_merge

    @OVER_HTTP
    def test_push_that_comes_between_the_look_and_ours_is_kept(self, night, origin, forge):
        night("1\n", *UPDATE)
        branch, theirs = night.open[0].head, []

        def push_first(request):
            if request.method == "PATCH" and not theirs:
                theirs.append(origin.push_as_colleague(branch, {"mine.txt": "1\n"}))

        forge.before_request = push_first
        ran = night("2\n", *UPDATE)
        assert (ran.state, [origin.sha(branch)]) == (FAILED, theirs)
        assert "Someone pushed there meanwhile" in ran.action


@one_provider
def test_pull_request_of_the_first_release_is_updated_and_can_be_declined(night, origin, forge):
    marker = f"<!-- closeout:v1 workflow=closeout key=data author={fingerprint('old@job.test')} -->"
    for branch, text in (("declined", "0\n"), ("waiting", "1\n")):
        origin.add_commits(branch, [{"data.txt": text}], ("Job", "old@job.test"), "Update")
        forge.open_pull(branch, body=marker, author=forge.viewer)
    night.decline(night.open[0])
    origin.push_as_colleague("main", {"lib.py": "LIMIT = 2\n"})

    assert night("0\n").state == FAILED
    assert night("2\n", *UPDATE).state == SUCCESS
    assert [(pull.head, night.data_of(pull)) for pull in night.open] == [("waiting", "2")]


@one_provider
def test_later_success_takes_back_the_caveats(night, origin):
    repo = origin.ci_checkout().branch("work")
    night("1\n", repo=repo, report="FAILED")
    night("2\n", repo=repo, report="BLOCKED_MANUAL_PROVIDER")
    (pull,) = night.open
    assert ["may not be" in text for text in (pull.body, pull.comments[0].body)] == [True, True]

    assert night("3\n", repo=repo).state == SUCCESS
    assert ["may not be" in text for text in (pull.body, pull.comments[0].body)] == [False, False]
