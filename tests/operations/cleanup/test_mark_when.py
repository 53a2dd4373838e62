"""The reasons that mark a pull request sooner than its age would."""

import pytest

from fakes.bulk import open_many
from support.cleanup import EVERY_REASON, PERSON, ROBOT, actions, why_kept
from support.selection import OVER_HTTP

MARK, UNMARK = "WouldMarkStale", "WouldUnmarkStale"


def plan(yard, reason, *flags):
    return actions(yard.plan("--mark-when", reason, *flags))


def solve(yard, issue, change=None, base="main"):
    """A person merges other work that closes the issue."""
    other = yard.open(f"fix{issue.number}", change or {"fix.py": "1\n"}, author=PERSON, base=base)
    other.merge("squash", closes=issue)
    return other


def red(yard, branch="red", name="tests", result="failure"):
    pull = yard.open(branch)
    yard.forge.check(pull.head_sha, name, result)
    return pull


@OVER_HTTP
def test_issue_closed_by_other_work_marks_and_then_closes(yard):
    issue = yard.forge.open_issue("Slow")
    ours, other = yard.solving("ours", issue), solve(yard, issue)
    yard.wait(1)
    assert plan(yard, "issue-closed") == {}
    yard.wait(2)
    assert actions(yard.plan()) == {}
    assert plan(yard, "issue-closed", "--inactivity-only") == {ours.number: MARK}

    (row,) = yard.night("--mark-when", "issue-closed")["actions"]
    assert f"#{issue.number} was closed by #{other.number}." in row["reason"]
    assert "closed in 7 days" in ours.comments[-1].body
    yard.wait(6)
    assert plan(yard, "issue-closed") == {}
    yard.wait(2)
    assert actions(yard.night("--mark-when", "issue-closed")) == {ours.number: "ClosedAsStale"}
    assert ours.state == "CLOSED"


@OVER_HTTP
def test_issue_closed_needs_every_issue_ended_by_work_that_stands(yard):
    names = ("dropped", "by hand", "open", "hollow", "reverted", "backport")
    issues = {name: yard.forge.open_issue(name) for name in names}
    pulls = {name: yard.solving(f"b{n}", issues[name]) for n, name in enumerate(names[:-1])}
    yard.solving("two", issues["dropped"], issues["open"])
    yard.push("release", {"version": "1\n"})
    yard.solving("backport", issues["backport"], base="release")
    yard.open("unlinked")
    issues["dropped"].close(reason="not_planned")
    issues["by hand"].close()
    solve(yard, issues["hollow"], {"blank.py": "\n"})
    solve(yard, issues["reverted"], {"gone.py": "1\n"})
    solve(yard, issues["backport"])
    yard.push("main", {"gone.py": None})
    yard.wait(3)

    (row,) = yard.plan("--mark-when", "issue-closed")["actions"]
    assert (row["url"], "as not planned" in row["reason"]) == (pulls["dropped"].url, True)


def test_on_github_a_commit_closes_an_issue_and_a_duplicate_issue_is_still_wanted(hub):
    fixed, repeated = hub.forge.open_issue("Fixed"), hub.forge.open_issue("Repeated")
    ours = hub.solving("ours", fixed)
    hub.solving("other", repeated)
    fixed.close(closer=hub.push("main", {"fix.py": "1\n"}))
    repeated.close(reason="duplicate")
    hub.wait(3)
    assert plan(hub, "issue-closed") == {ours.number: MARK}

    hub.forge.permissions["issues"] = "none"
    ran = hub.plan("--mark-when", "issue-closed")
    assert (ran.code, "issues: read" in ran.action) == (2, True)


@pytest.mark.parametrize("is_merged", [False, True])
@OVER_HTTP
@pytest.mark.sampled
def test_older_attempt_at_the_same_issue_gives_way(yard, is_merged):
    issue = yard.forge.open_issue("Slow")
    old, new = yard.solving("old", issue), yard.solving("new", issue)
    if is_merged:
        new.merge("squash")
    yard.wait(3)
    assert actions(yard.plan()) == {}

    assert actions(yard.night("--mark-when", "duplicate")) == {old.number: "MarkedStale"}
    assert new.url in old.comments[-1].body
    yard.wait(8)
    yard.night("--mark-when", "duplicate")
    assert (old.state, new.state) == ("CLOSED", "MERGED" if is_merged else "OPEN")


@OVER_HTTP
def test_duplicate_needs_a_fit_successor_in_scope_that_closes_every_issue(yard):
    issues = [yard.forge.open_issue(f"Task {n}") for n in range(7)]
    olds = [yard.solving(f"old{n}", issue) for n, issue in enumerate(issues[:6])]
    yard.solving("draft", issues[0], draft=True)
    yard.solving("persons", issues[1], author=PERSON)
    yard.solving("blank", issues[2], change={"blank.py": "\n"})
    yard.forge.check(yard.solving("red", issues[3]).head_sha, "tests", "failure")
    olds[4].link(issues[6])
    yard.solving("half", issues[4])
    yard.solving("passed-over", issues[5])
    yard.wait(1)
    olds[5].comment("I prefer this one.", PERSON)
    yard.wait(3)

    ran = yard.plan("--mark-when", "duplicate")
    assert (actions(ran), "Its checks fail." in why_kept(ran, olds[3])) == ({}, True)


@OVER_HTTP
def test_another_duplicate_starts_a_new_grace_period(yard):
    issue = yard.forge.open_issue("Slow")
    old, first = yard.solving("old", issue), yard.solving("first", issue)
    yard.wait(3)
    yard.night("--mark-when", "duplicate")
    first.close()
    second = yard.solving("second", issue)
    yard.wait(8)

    assert actions(yard.night("--mark-when", "duplicate")) == {old.number: "MarkedStale"}
    assert second.url in old.comments[-1].body


@OVER_HTTP
def test_failing_counts_seven_days_from_a_failure_that_stands(yard):
    yard.push("main", {".closeout.toml": 'checks.ignore = ["flaky"]\n'})
    failing, mended, again, late = (
        red(yard),
        red(yard, "mended"),
        red(yard, "again"),
        yard.open("x"),
    )
    red(yard, "ignored", "flaky")
    red(yard, "running", result=None)
    yard.wait(6)
    assert plan(yard, "failing") == {}
    yard.forge.check(mended.head_sha, "tests", "success")
    yard.forge.check(again.head_sha, "tests", None)
    yard.forge.status(late.head_sha, "ci/build", "failure")
    yard.wait(2)
    assert (actions(yard.plan()), plan(yard, "failing")) == ({}, {failing.number: MARK})
    yard.wait(6)
    assert plan(yard, "failing") == {failing.number: MARK, late.number: MARK}


def test_on_github_only_a_real_failure_of_the_newest_run_counts(hub):
    hub.push("main", {".closeout.toml": 'checks.ignore = ["Docs / *"]\n'})
    runs = {
        "repeated": [("CI", "pull_request", "failure"), ("CI", "pull_request", "success")],
        "cancelled": [("CI", "pull_request", "cancelled")],
        "unapproved": [("CI", "pull_request", "action_required")],
        "reviewed": [("Copilot code review", "dynamic", "failure")],
        "ignored": [("Docs", "pull_request", "failure")],
        "hidden": [("CI", "pull_request", "failure"), ("CI", "push", "success")],
    }
    for branch, history in runs.items():
        pull = hub.open(branch)
        for workflow, event, result in history:
            hub.forge.workflow_run(pull.head_sha, workflow, event).job("tests", result)
    hub.wait(8)
    assert plan(hub, "failing") == {pull.number: MARK}


@pytest.mark.parametrize("provider_knows", [True, False])
def test_conflicting_counts_seven_days_from_the_last_push(yard, provider_knows):
    old = yard.open("old", {"app.py": "2\n", "new.py": "1\n"})
    pushed = yard.open("pushed", {"app.py": "4\n"})
    yard.open("clean")
    yard.wait(4)
    yard.push("pushed", {"app.py": "5\n"})
    yard.push("main", {"app.py": "3\n"})
    if not provider_knows:
        old.mergeable = pushed.mergeable = "UNKNOWN"
    yard.wait(4)
    assert (actions(yard.plan()), plan(yard, "conflicting")) == ({}, {old.number: MARK})
    yard.wait(4)
    assert plan(yard, "conflicting") == {old.number: MARK, pushed.number: MARK}


def test_mark_comes_off_when_its_reason_ends_or_is_turned_off(yard):
    mended, still = red(yard, "mended"), red(yard)
    yard.wait(8)
    yard.night("--mark-when", "failing")
    yard.forge.check(mended.head_sha, "tests", "success")
    yard.wait(8)
    assert actions(yard.plan()) == {mended.number: UNMARK, still.number: UNMARK}

    yard.night("--mark-when", "failing")
    assert (mended.labels, mended.state, still.state) == ([], "OPEN", "CLOSED")
    assert "does not hold any more" in mended.comments[-1].body


def test_a_persons_answer_ends_the_early_reasons_for_good(yard):
    answered, unlabelled = red(yard), red(yard, "unlabelled")
    yard.wait(8)
    yard.night("--mark-when", "failing")
    yard.wait(1)
    answered.comment("The failure is expected for now.", PERSON)
    unlabelled.unlabel("stale", PERSON)
    assert actions(yard.night("--mark-when", "failing")) == {answered.number: "UnmarkedStale"}
    yard.wait(20)
    assert plan(yard, "failing") == {}


def test_guards_hold_against_an_early_reason(yard):
    red(yard, "approved").review(PERSON, "APPROVED")
    red(yard, "exempt").label("keep-open", PERSON)
    yard.open("above", base=red(yard, "below").head, author=PERSON)
    busy = red(yard, "busy")
    yard.wait(8)
    busy.comment("Looking.", PERSON)
    assert plan(yard, "failing") == plan(yard, "failing", "--inactivity-only") == {}


def test_unknown_reason_is_refused_and_one_that_needs_git_says_so(hub):
    ran = hub.run("--mark-when", "red")
    assert (ran.code, "issue-closed, duplicate, failing, conflicting" in ran.action) == (1, True)
    assert "needs git" in hub.plan("--mark-when", "duplicate", "--inactivity-only").warnings


def test_github_is_asked_in_batches(hub):
    gh = hub.forge
    pulls = open_many(gh, {f"agent/{n}": hub.clock.now() for n in range(12)}, gh.viewer, ROBOT)
    for older, newer in zip(pulls[::2], pulls[1::2], strict=True):
        older.link(issue := gh.open_issue("Task"))
        newer.link(issue)
    hub.wait(3)

    planned = plan(hub, EVERY_REASON, "--branch-prefix", "agent/")
    assert (list(planned), len(gh.requests)) == ([pull.number for pull in pulls[::2]], 6)
