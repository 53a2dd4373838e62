"""What is closed and what is kept, on both providers."""

import json

import pytest

from closeout.domain.forge.marker import Marker
from support.cleanup import PERSON, actions, why_kept
from support.repos import COLLEAGUE
from support.selection import OVER_HTTP

CHANGE = {"lib.py": "LIMIT = 2\n"}
SUPERSEDED = "WouldCloseAsSuperseded"


def test_mark_grace_and_close(yard):
    pull = yard.open("idle")
    yard.wait(29)
    assert yard.night()["actions"] == []
    yard.wait(2)

    marked = yard.night("--stale-message", "Still **needed**?")
    assert (actions(marked), marked["mutations_executed"], pull.labels) == (
        {1: "MarkedStale"},
        1,
        ["stale"],
    )
    yard.wait(6)
    assert "has until" in why_kept(yard.night(), pull)
    yard.wait(2)
    closed = yard.night()

    assert (actions(closed), closed["mode"], closed.code, pull.state) == (
        {1: "ClosedAsStale"},
        "Apply",
        0,
        "CLOSED",
    )
    assert "provider.state=Closed" in closed["actions"][0]["evidence"]
    warning, farewell = (comment.body for comment in pull.comments)
    assert ("Still **needed**?" in warning, "closed in 7 days" in warning) == (True, True)
    assert ("reopen" in farewell, pull.head_sha in farewell) == (True, True)
    assert "idle" in yard.origin.branches


def test_person_who_comes_back_unmarks_it(yard):
    pull = yard.open("idle")
    yard.make_stale()
    pull.comment("I am on it.", PERSON)

    assert (actions(yard.night()), pull.labels) == ({1: "UnmarkedStale"}, [])
    yard.wait(10)
    assert yard.night()["actions"] == []
    yard.wait(21)
    assert actions(yard.night()) == {1: "MarkedStale"}


def test_taking_the_label_off_voids_the_mark(yard):
    pull = yard.open("idle")
    yard.wait(31)
    yard.night()
    yard.wait(1)
    pull.unlabel("stale", PERSON)
    yard.wait(10)

    assert (yard.night()["actions"], pull.labels) == ([], [])


def test_label_or_marker_that_closeout_did_not_write_is_no_mark(yard):
    pull = yard.open("idle")
    pull.label("stale", yard.forge.bot)
    pull.comment(Marker("cleanup-stale", pull.head_sha, "stale").stamp("Bye"), PERSON)
    yard.wait(40)

    assert actions(yard.plan()) == {1: "WouldMarkStale"}


def test_git_proofs(yard):
    hollow = yard.open("hollow", {})
    landed = yard.open("landed", {"app.py": "2\n"})
    edited = yard.open("edited", CHANGE)
    live = yard.open("live")
    commit = yard.push("main", {"app.py": "2\n"} | CHANGE)
    yard.push("main", {"lib.py": "LIMIT = 3\n"})
    assert yard.plan()["actions"] == []
    yard.wait(3)

    assert actions(yard.night()) == {
        hollow.number: "ClosedAsHollow",
        landed.number: "ClosedAsSuperseded",
        edited.number: "MarkedStale",
    }
    assert commit[:12] in edited.comments[0].body
    yard.wait(8)
    assert (actions(yard.night()), live.state) == ({edited.number: "ClosedAsSuperseded"}, "OPEN")


@OVER_HTTP
def test_revert_between_the_survey_and_the_write_keeps_it(yard):
    pull = yard.open("landed", CHANGE)
    first = yard.open("hollow", {})
    first.created_at = pull.created_at.replace(year=2020)
    yard.push("main", CHANGE)
    yard.wait(3)
    yard.plan()

    def revert(request):
        if request.is_write:
            yard.forge.before_request = None
            yard.origin.push_as_colleague("main", {"lib.py": "LIMIT = 1\n"})

    yard.forge.before_request = revert
    assert (actions(yard.apply()), pull.state) == ({first.number: "ClosedAsHollow"}, "OPEN")


def test_each_kind_of_successor(yard):
    contained = yard.open("a", CHANGE)
    keyed = yard.open("b", {"app.py": "2\n"}, key="app")
    labelled = yard.open("c")
    by_merged = yard.open("d", {"README.md": "Old\n"}, key="docs")
    yard.open("a2", CHANGE | {"more.py": "1\n"})
    yard.open("b2", {"app.py": "3\n"}, key="app")
    theirs = yard.open("c2", author=PERSON, body="")
    yard.open("d2", {"README.md": "New\n"}, key="docs").merge("squash")
    labelled.label(f"superseded-by:{theirs.number}", PERSON)
    yard.wait(3)

    proved = dict.fromkeys((contained.number, labelled.number), "ClosedAsSuperseded")
    hinted = dict.fromkeys((keyed.number, by_merged.number), "MarkedStale")
    assert actions(yard.night()) == proved | hinted
    assert f"/{theirs.number}>" in labelled.comments[0].body


@pytest.mark.parametrize(
    "differs", ["workflow", "key", "no key", "base", "paths", "draft", "failing"]
)
def test_a_look_alike_supersedes_nothing(yard, differs):
    yard.origin.git("branch", "production", "main")
    key = "" if differs == "no key" else "bump"
    yard.open("old", CHANGE, key=key, title="Bump the limit")
    other = {
        "workflow": {"workflow": "other"},
        "key": {"key": "other"},
        "base": {"base": "production"},
        "draft": {"draft": True},
    }.get(differs, {})
    files = {"app.py" if differs == "paths" else "lib.py": "LIMIT = 3\n"}
    new = yard.open("new", files, **({"key": key, "title": "Bump the limit"} | other))
    yard.forge.check(new.head_sha, "tests", "failure" if differs == "failing" else "success")
    yard.wait(3)

    assert yard.plan()["actions"] == []


def test_one_of_a_group_always_survives(yard):
    pulls = [yard.open(name) for name in "abc"]
    for pull, successor in zip(pulls, [*pulls[1:], pulls[0]], strict=True):
        pull.label(f"superseded-by:{successor.number}", yard.forge.bot)
    yard.wait(3)
    for _ in pulls:
        yard.night()

    assert [pull.state for pull in pulls].count("OPEN") == 1


def test_successor_is_not_closed_as_stale_in_the_same_run(yard):
    old, new = yard.open("old", CHANGE), yard.open("new", CHANGE)
    yard.make_stale("--inactivity-only")

    ran = yard.night()
    assert (actions(ran), why_kept(ran, new)) == (
        {old.number: "ClosedAsSuperseded"},
        "It is the successor of #1.",
    )


HOLDS = {
    "approval": lambda yard, pull: pull.review(PERSON, "APPROVED"),
    "commit by colleague": lambda yard, pull: yard.push("dead", {}, who=COLLEAGUE),
    "exempt label": lambda yard, pull: pull.label("Keep-Open", PERSON),
    "set to merge": lambda yard, pull: setattr(pull, "auto_merge", True),
    "stacked": lambda yard, pull: yard.open("above", base="dead", author=PERSON),
    "reopened": lambda yard, pull: (pull.close(), pull.reopen(PERSON)),
}


@pytest.mark.parametrize("hold", HOLDS)
@OVER_HTTP
def test_a_held_pull_request_is_never_closed_whatever_an_agent_says(yard, hold, tmp_path):
    pull = yard.open("dead", {})
    HOLDS[hold](yard, pull)
    yard.wait(100)

    for flags in ([], decisions(tmp_path, pull, "stale")):
        ran = yard.plan(*flags)
        assert (ran["actions"], hold in why_kept(ran, pull)) == ([], True)


def test_a_pull_request_is_an_agents_only_with_both_its_account_and_a_sign(yard):
    ours = yard.open("ours", {})
    yard.open("other-pipeline", {}, workflow="other")
    unmarked = yard.open("agent/x", {}, body="No marker")
    forged = yard.open("agent/forged", {}, author=PERSON)
    yard.open("agent/fork", {}, fork=True)
    yard.wait(3)

    def scope(*flags):
        return set(actions(yard.plan(*flags)))

    assert scope("--workflow", "nightly") == {ours.number}
    assert scope("--branch-prefix", "agent/") == {unmarked.number}
    assert scope("--branch-prefix", "agent/", "--author", "*") == {unmarked.number, forged.number}
    assert "Nothing in" in yard.plan("--author", yard.forge.bot).warnings


def test_a_fresh_push_or_comment_holds_it_for_the_minimum_age(yard):
    pushed, commented = yard.open("pushed", {}), yard.open("commented", {})
    yard.wait(10)
    yard.push("pushed", {})
    commented.comment("Wait.", PERSON)
    yard.open("young", {})
    yard.wait(1)

    assert yard.plan()["actions"] == []
    assert len(yard.plan("--min-age", "12h")["actions"]) == 3
    assert "within 2d" in why_kept(yard.plan(), pushed)


@OVER_HTTP
def test_unknown_never_closes(yard):
    pull = yard.open("idle")
    yard.make_stale()
    yard.plan()
    yard.forge.fail(lambda r: r.operation in ("Details", "list_threads"), times=5, status=503)
    assert (yard.apply().status, pull.state) == ("BlockedManualProvider", "OPEN")

    offline = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "url./nowhere/.insteadOf",
        "GIT_CONFIG_VALUE_0": "http://",
    }
    ran = yard.run(env=offline)
    assert (ran["actions"], why_kept(ran, pull)[:22]) == ([], "No proof could be had.")


@OVER_HTTP
def test_one_that_a_person_reopens_stays_open(yard):
    pull = yard.open("idle")
    yard.make_stale()
    yard.night()
    yard.wait(1)
    pull.reopen(PERSON)

    assert actions(yard.night()) == {1: "UnmarkedStale"}
    yard.wait(400)
    assert (yard.night()["actions"], pull.state) == ([], "OPEN")


def test_bots_do_not_reset_the_clock_and_no_state_is_kept(yard, tmp_path):
    pull = yard.open("idle")
    for days, expected in ((31, "MarkedStale"), (8, "ClosedAsStale")):
        yard.wait(days)
        pull.comment("Preview deployed.", yard.forge.bot)
        pull.comment("Coverage is fine.", "ci@example.com")
        assert actions(yard.night("--bot-identities", "ci@*")) == {1: expected}
        yard.file.unlink()
    assert list((tmp_path / "cwd").iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--exempt-drafts", {2}),
        ("--only-drafts", {1}),
        ("--only-labels deps,auto", {2}),
        ("--exempt-labels dep*", {1}),
        ("--exempt-authors *", set()),
        ("--start-date 2999-01-31", set()),
        ("--exempt-awaiting-review", {2}),
        ("--days-before-stale -1", set()),
    ],
)
@OVER_HTTP
def test_selectors_narrow_which_pull_requests_are_considered(yard, flags, expected):
    draft, labelled = yard.open("a", draft=True), yard.open("b")
    for name in ("deps", "auto"):
        labelled.label(name, PERSON)
    if hasattr(draft, "votes"):
        draft.review(PERSON, "COMMENTED")
    else:
        draft.review_requests = [PERSON]
    yard.wait(31)

    assert set(actions(yard.plan("--inactivity-only", *flags.split()))) == expected


def test_settings_come_from_the_default_branch_and_flags_win(yard):
    yard.push(
        "main", {".closeout.toml": '[cleanup]\nstale-label = "dusty"\ndays-before-stale = 90'}
    )
    pull = yard.open("idle")
    yard.wait(31)

    assert (actions(yard.night()), pull.labels) == ({1: "MarkedStale"}, ["dusty"])


def test_scope_that_takes_in_an_updater_is_warned_about(yard):
    yard.open("renovate/pip")
    assert "Renovate's pull requests" in yard.plan().warnings


def decisions(folder, pull, decision, confidence="high"):
    common = {
        "schema_version": 1,
        "reason": "I read it",
        "required_next_action": "Act",
        "evidence_used": ["diff"],
    }
    item = {"change_request_id": pull.number, "decision": decision, "confidence": confidence}
    (folder / "decisions.json").write_text(json.dumps([common | item]), encoding="utf-16")
    return ["--decisions", folder / "decisions.json"]


def test_agent_may_veto_anything_but_can_only_mark_what_is_not_proved(yard, tmp_path):
    dead, live, theirs = yard.open("dead", {}), yard.open("live"), yard.open("x", author=PERSON)
    yard.wait(3)

    def plan(*decision):
        return actions(yard.plan(*decisions(tmp_path, *decision)))

    assert plan(dead, "stale") == {dead.number: "WouldCloseAsHollow"}
    assert plan(dead, "active") == plan(dead, "unsafe") == plan(dead, "stale", "medium") == {}
    assert plan(live, "superseded") == {live.number: "WouldMarkStale"}
    assert plan(theirs, "superseded") == {}


def test_what_closeout_published_is_its_own_until_a_person_rewrites_it(yard, closeout):
    for name in ("ours", "rewritten"):
        repo = yard.origin.clone().branch(name)
        repo.commit(CHANGE)
        closeout("change-request", "publish", cwd=repo)
    yard.origin.git("branch", "-f", "rewritten", yard.origin.push_as_colleague("theirs", CHANGE))
    yard.push("main", CHANGE)
    yard.wait(3)

    assert actions(yard.plan()) == {1: SUPERSEDED}


def test_answer_to_a_landed_mark_is_final(yard):
    pull = yard.open("edited", CHANGE)
    yard.push("main", CHANGE, {"lib.py": "LIMIT = 3\n"})
    yard.wait(3)
    assert actions(yard.night()) == {1: "MarkedStale"}
    yard.wait(1)
    pull.comment("That was a back-out. This is still needed.", PERSON)
    yard.night()
    yard.wait(20)

    assert yard.night()["actions"] == []


def test_one_that_is_about_to_go_stale_replaces_nothing_that_is_wanted(yard):
    wanted, dying = yard.open("old", CHANGE), yard.open("new", CHANGE)
    yard.make_stale("--inactivity-only")
    wanted.comment("I want this.", PERSON)
    for _ in range(3):
        yard.wait(3)
        yard.night()

    assert (wanted.state, dying.state) == ("OPEN", "CLOSED")


def test_label_taken_off_does_not_hold_it_for_ever(yard):
    pull = yard.open("idle", CHANGE)
    yard.wait(31)
    yard.night()
    pull.unlabel("stale", PERSON)
    yard.push("main", CHANGE)
    yard.wait(30)

    assert actions(yard.plan("--days-before-close", "0")) == {1: SUPERSEDED}
