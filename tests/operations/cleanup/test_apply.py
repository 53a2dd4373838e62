"""Plan, then apply: what changes in between, what goes wrong, and running it again."""

from contextlib import suppress

import pytest
import requests

from support.cleanup import PERSON, actions, snapshot, why_kept
from support.selection import OVER_HTTP


@pytest.fixture
def dead(yard):
    """Two placeholders, and a plan to close them."""
    pulls = [yard.open(name, {}) for name in ("one", "two")]
    yard.wait(3)
    yard.plan()
    return pulls


def states(pulls):
    return [pull.state for pull in pulls]


def test_next_step_applies_the_plan(closeout, yard, dead):
    assert len(closeout(*yard.plan().next_command)["actions"]) == 2
    assert states(dead) == ["CLOSED", "CLOSED"]


def test_only_what_the_plan_lists_at_that_head_is_done(yard, dead):
    late = yard.open("late", {})
    yard.push("two", {})
    yard.wait(3)

    ran = yard.apply()
    assert (states([*dead, late]), ran["mutations_executed"]) == (["CLOSED", "OPEN", "OPEN"], 1)
    assert "plan does not list" in why_kept(ran, late)
    assert "but its head is" in ran.warnings


@pytest.mark.parametrize("change", ["comment", "push", "stack", "close"])
def test_fresh_read_before_each_write_sees_what_just_happened(yard, dead, change):
    second = dead[1]
    yard.origin.push_as_colleague("above", {"x": "1"})
    happen = {
        "comment": lambda: second.comment("Wait!", PERSON),
        "push": lambda: yard.origin.push_as_colleague("two", {"real.py": "1\n"}),
        "stack": lambda: yard.forge.open_pull("above", base="two"),
        "close": second.close,
    }[change]

    def during_first_write(request):
        if request.is_write:
            yard.forge.before_request = None
            happen()

    yard.forge.before_request = during_first_write
    ran = yard.apply()
    assert (list(actions(ran)), ran.code) == ([dead[0].number], 0)
    assert not any("closeout" in comment.body for comment in second.comments)


def test_successor_is_checked_again(yard):
    first, old, new = (
        yard.open("first", {}),
        yard.open("old", {"a": "1"}),
        yard.open("new", {"a": "1"}),
    )
    yard.wait(3)
    assert list(actions(yard.plan())) == [first.number, old.number]
    yard.forge.before_request = lambda r: r.is_write and new.state == "OPEN" and new.close()

    assert (list(actions(yard.apply())), old.state) == ([first.number], "OPEN")


def test_duplicates_and_a_second_apply_do_nothing_twice(yard, dead):
    yard.edit_plan(lambda plan: plan["data"]["actions"].extend(plan["data"]["actions"]))

    assert [(r.code, r["mutations_executed"]) for r in (yard.apply(), yard.apply())] == [
        (0, 2),
        (0, 0),
    ]
    assert [len(pull.comments) for pull in dead] == [1, 1]


def test_the_cap_says_what_is_left_over(yard, dead):
    for ran in (yard.apply("--max-changes", "1"), yard.plan("--max-changes", "0")):
        assert ([row["change_request_id"] for row in ran["remaining"]], ran["complete"]) == (
            ["2"],
            False,
        )
        assert "1 change left over" in ran.warnings
    assert states(dead) == ["CLOSED", "OPEN"]


@OVER_HTTP
def test_closing_does_not_shift_the_pages(yard):
    head = yard.push("first", {})
    pulls = []
    for number in range(105):
        yard.origin.git("branch", f"agent/{number}", head)
        pulls.append(yard.forge.open_pull(f"agent/{number}", author=yard.forge.viewer))
    for pull in pulls[::10]:
        pull.label("go", PERSON)
    yard.wait(3)

    assert yard.night("--label", "go")["mutations_executed"] == 11
    assert states(pulls[::10]) == ["CLOSED"] * 11


def test_branches_go_only_on_request_and_never_from_under_another(yard, dead):
    yard.origin.git("branch", "release", "main")
    yard.forge.open_pull("two", base="release", author=PERSON)

    ran = yard.night("--delete-branch")
    assert [row["evidence"][-1] for row in ran["actions"]] == ["branch=deleted", "branch=kept"]
    assert ("one" in yard.origin.branches, "two" in yard.origin.branches) == (False, True)
    assert ran["actions"][0]["head_sha"] in dead[0].comments[0].body


@OVER_HTTP
def test_rate_limit_in_mid_run_lists_what_was_done_and_what_remains(yard, dead):
    def throttled(request):
        return dead[0].state == "CLOSED" and not request.is_write

    yard.forge.fail(throttled, times=None, status=429, headers={"Retry-After": "900"})
    ran = yard.apply()
    assert (ran.status, ran.code, "Wait 15m" in ran.action) == ("BlockedManualProvider", 2, True)
    assert (list(actions(ran)), [row["change_request_id"] for row in ran["remaining"]]) == (
        [1],
        ["2"],
    )


def widen(plan):
    row = plan["data"]["actions"][0]
    plan["data"]["flags"] = ["--author=*", "--min-age=0"]
    plan["data"]["actions"] = [
        row | {"change_request_id": "3"},
        row | {"action": "WouldCloseAsStale"},
    ]


@pytest.mark.parametrize(
    ("edit", "code", "said"),
    [
        (widen, 0, "is not done"),
        (lambda plan: plan.update(schema_version=2), 1, "schema_version"),
        (lambda plan: plan.update(operation="Gate"), 1, "not a plan"),
        (lambda plan: plan["data"].update(mode="Apply"), 1, "mode"),
        (lambda plan: plan["data"]["actions"][1].update(action="Merge"), 1, "actions[1].action"),
        (
            lambda plan: plan["data"]["repositories"][0].update(url="https://x/y/z"),
            1,
            "is for https://x/y/z",
        ),
        (None, 1, "cut off"),
    ],
)
def test_tampered_plan_closes_nothing_and_says_why(yard, dead, edit, code, said):
    yard.origin.git("branch", "theirs", "one")
    theirs = yard.forge.open_pull("theirs", author=PERSON, body=dead[0].body)
    if edit:
        yard.edit_plan(edit)
    else:
        yard.file.write_text(yard.file.read_text()[:-200])

    ran = yard.apply()
    assert (ran.code, said in ran.action + ran.warnings) == (code, True)
    assert states([*dead, theirs]) == ["OPEN"] * 3


class Killed(BaseException):
    """Nothing in closeout catches this, as nothing catches SIGKILL."""


@pytest.mark.parametrize(
    "fate",
    [
        pytest.param("killed", marks=pytest.mark.extra),
        pytest.param("reply lost", marks=pytest.mark.sweep),
    ],
)
@OVER_HTTP
def test_apply_survives_a_fault_at_each_request_in_turn(yard, monkeypatch, fate):
    yard.flags += ["--delete-branch", "--inactivity-only"]
    closing, returning = yard.open("closing"), yard.open("returning")
    yard.make_stale()
    returning.comment("Back.", PERSON)
    marking = yard.open("marking", at=closing.created_at)
    pulls = (closing, returning, marking)
    assert len(yard.plan()["actions"]) == 3
    restore, send, sent = snapshot(yard, pulls), requests.Session.send, []

    def faulty(session, request, **options):
        reply = send(session, request, **options)
        sent.append(request)
        if len(sent) == turn:
            raise Killed if fate == "killed" else requests.ConnectionError()
        return reply

    monkeypatch.setattr(requests.Session, "send", faulty)
    for turn in range(1, 200):
        restore()
        sent.clear()
        with suppress(Killed):
            assert yard.apply().code == 0
        reached = len(sent) >= turn
        sent.extend([None] * turn)  # The second run meets no fault.
        assert fate != "killed" or yard.apply().code == 0
        ours = [sum("closeout" in c.body for c in pull.comments) for pull in pulls]
        ended = (states(pulls), [pull.labels for pull in pulls], ours, yard.origin.branches)
        assert ended == (
            ["CLOSED", "OPEN", "OPEN"],
            [["stale"], [], ["stale"]],
            [2, 1, 1],
            ["main", "marking", "returning"],
        ), turn
        if not reached:
            break
    assert 10 < turn < 199


def test_branch_is_deleted_only_if_the_plan_said_so_and_only_once(yard, dead):
    yard.apply("--delete-branch", "--max-changes", "1")
    assert yard.plan("--delete-branch")["actions"][0]["deletes_branch"] is True
    head = dead[1].head_sha
    yard.apply("--delete-branch")
    assert yard.origin.branches == ["main", "one"]

    yard.wait(1)
    yard.origin.git("branch", "two", head)
    yard.apply("--delete-branch")
    assert "two" in yard.origin.branches


def test_plan_and_apply_lists_a_leftover_once(yard, dead):
    ran = yard.run("--mode", "plan-and-apply", "--max-changes", "1")
    assert (len(ran["actions"]), len(ran["remaining"]), ran["kept"]) == (1, 1, [])
