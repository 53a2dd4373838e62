import pytest
from msgspec.structs import replace

from closeout.domain.cleanup.actions import Action, ActionKind
from closeout.domain.cleanup.decider import Decider, emit
from closeout.domain.cleanup.proof import Proof
from closeout.domain.cleanup.scope import owners_of
from closeout.domain.cleanup.successors import SuccessorLead, Vetted
from support.decisions import IN_TIP, LANDED_AT, SUCCEEDED, TIP, UNPROVED, decide, opinion, proof
from support.facts import (
    HEAD,
    NOW,
    OTHER_BOT,
    OTHER_HEAD,
    SECOND,
    candidate,
    did,
    listed,
    marked,
    settings,
    table,
)

KEEP, MARK, UNMARK = None, "WouldMarkStale", "WouldUnmarkStale"
HOLLOW, SUPERSEDED, STALE = "WouldCloseAsHollow", "WouldCloseAsSuperseded", "WouldCloseAsStale"
EDITED = proof("EDITED")
YOUNG, JUST_PUSHED = candidate(days=3), candidate(did(1, OTHER_BOT, "PUSH"))
HINTED = replace(SUCCEEDED, is_hint=True)


def planned(decision):
    return decision.act.planned if isinstance(decision, Action) else KEEP


@table(
    ("pull", "shown", "expected"),
    {
        "a person came back": (marked(10, did(5)), UNPROVED, UNMARK),
        "came back, before any proof": (marked(10, did(5)), proof("HOLLOW"), UNMARK),
        "came back, to approve": (marked(10, did(1), approved=True), UNPROVED, UNMARK),
        "came back, but it is not ours": (marked(10, did(5), body=""), UNPROVED, KEEP),
        "hollow": (YOUNG, proof("HOLLOW"), HOLLOW),
        "hollow, before a successor": (marked(10), proof("HOLLOW", listed("8")), HOLLOW),
        "hollow, but new": (candidate(days=1), proof("HOLLOW"), KEEP),
        "in the base": (YOUNG, IN_TIP, SUPERSEDED),
        "in the base, before stale": (marked(10), IN_TIP, SUPERSEDED),
        "in the base, but a person is on it": (candidate(did(1)), IN_TIP, KEEP),
        "succeeded": (YOUNG, SUCCEEDED, SUPERSEDED),
        "hinted: a mark first": (YOUNG, HINTED, MARK),
        "hinted, but just pushed": (JUST_PUSHED, HINTED, KEEP),
        "hinted, in grace": (marked(7 - SECOND, kind="replaced/8"), HINTED, KEEP),
        "hinted, after grace": (marked(7, kind="replaced/8"), HINTED, SUPERSEDED),
        "hinted, but marked for another": (marked(7, kind="replaced/9"), HINTED, MARK),
        "hinted, and stale anyway": (marked(7), HINTED, STALE),
        "the hint fell away": (marked(7, kind="replaced/8"), UNPROVED, UNMARK),
        "the hint cannot be checked": (marked(7, kind="replaced/8"), proof("UNKNOWN"), KEEP),
        "the hint is not looked at": (marked(7, kind="replaced/8", days=20), Proof(), KEEP),
        "marked on a hint, and edited since": (marked(7, kind="replaced/8"), EDITED, MARK),
        "marked, then altered": (marked(10, head=OTHER_HEAD), UNPROVED, UNMARK),
        "marked, then brought up to date": (
            marked(10, head=OTHER_HEAD, as_marked=True),
            UNPROVED,
            STALE,
        ),
        "edited since: a mark first": (YOUNG, EDITED, MARK),
        "edited since, but just pushed": (JUST_PUSHED, EDITED, KEEP),
        "edited since, in grace": (marked(7 - SECOND, kind="landed"), EDITED, KEEP),
        "edited since, after grace": (marked(7, kind="landed"), EDITED, SUPERSEDED),
        "edited since, but disputed": (marked(20, did(9), kind="landed", labels=()), EDITED, KEEP),
        "marked as landed, then reverted": (marked(10, kind="landed", days=20), UNPROVED, KEEP),
        "marked, in grace": (marked(7 - SECOND), UNPROVED, KEEP),
        "marked, after grace": (marked(7), UNPROVED, STALE),
        "marked, with no git proof asked for": (marked(7), Proof(), STALE),
        "marked, and the label taken off": (marked(10, labels=()), UNPROVED, KEEP),
        "labelled, but never warned": (candidate(labels=("stale",)), UNPROVED, MARK),
        "almost idle": (candidate(did(60 - SECOND)), UNPROVED, KEEP),
        "idle": (candidate(did(60)), UNPROVED, MARK),
        "idle but for a bot": (JUST_PUSHED, UNPROVED, MARK),
    },
)
def test_the_first_row_that_fits(pull, shown, expected):
    assert planned(decide(pull, shown)) == expected


@table(
    ("pull", "shown", "changes", "expected"),
    {
        "never stale": (candidate(), UNPROVED, {"days_before_stale": -1}, KEEP),
        "stale at once": (YOUNG, UNPROVED, {"days_before_stale": 0}, MARK),
        "never closed": (marked(90), UNPROVED, {"days_before_close": -1}, KEEP),
        "never closed as landed": (
            marked(90, kind="landed"),
            EDITED,
            {"days_before_close": -1},
            KEEP,
        ),
        "closed at once": (marked(0), UNPROVED, {"days_before_close": 0}, STALE),
        "a longer minimum age": (YOUNG, IN_TIP, {"min_age": "4d"}, KEEP),
        "plain git has no mark": (YOUNG, EDITED, {"can_mark": False}, SUPERSEDED),
    },
)
def test_settings(pull, shown, changes, expected):
    assert planned(decide(pull, shown, **changes)) == expected


@table(
    ("pull", "shown", "said", "expected"),
    {
        "agrees": (YOUNG, IN_TIP, opinion("superseded"), SUPERSEDED),
        "calls a hollow one stale": (YOUNG, proof("HOLLOW"), opinion("stale"), HOLLOW),
        "says active": (YOUNG, IN_TIP, opinion("active"), KEEP),
        "says unsafe": (marked(10), UNPROVED, opinion("unsafe"), KEEP),
        "vetoes a mark": (candidate(), UNPROVED, opinion("active"), KEEP),
        "is not sure": (YOUNG, IN_TIP, opinion("stale", "medium"), KEEP),
        "is invalid": (YOUNG, IN_TIP, "It is invalid.", KEEP),
        "is silent": (YOUNG, IN_TIP, None, KEEP),
        "no proof: only a mark": (YOUNG, UNPROVED, opinion("superseded"), MARK),
        "no proof asked for": (YOUNG, Proof(), opinion("stale"), MARK),
        "no proof, and not sure": (YOUNG, UNPROVED, opinion("stale", "low"), KEEP),
        "no proof, and active": (YOUNG, UNPROVED, opinion("active"), KEEP),
        "no proof, and new": (candidate(days=1), UNPROVED, opinion("stale"), KEEP),
        "cannot cut the grace short": (marked(3), UNPROVED, opinion("stale"), KEEP),
    },
)
def test_an_agent_can_veto_but_not_close(pull, shown, said, expected):
    assert planned(decide(pull, shown, opinions={"7": said} if said else {})) == expected


@table(
    ("pull", "other", "replaces"),
    {
        "untouched": (candidate(), listed("8", days=50), True),
        "opened in the same second": (candidate(), listed("8"), True),
        "a person, just before": (candidate(did(50 + SECOND)), listed("8", days=50), True),
        "a person, in the same second": (candidate(did(50)), listed("8", days=50), False),
        "a bot, after": (candidate(did(5, OTHER_BOT)), listed("8", days=50), True),
        "one that is marked": (candidate(), listed("8", labels=("stale",)), False),
        "one that is marked, as it is": (marked(1), listed("8", labels=("stale",)), True),
        "one that merged while marked": (
            candidate(),
            listed("8", "Merged", labels=("stale",)),
            True,
        ),
    },
)
def test_what_keeps_a_fit_successor_from_replacing_it(pull, other, replaces):
    decider = Decider(settings(), owners_of(settings()), NOW)
    weighed = decider.weigh(pull, UNPROVED, SuccessorLead("8", "contains", HEAD), Vetted(other))
    assert (weighed.successor is not None) is replaces


def test_an_agent_cannot_mark_where_nothing_goes_stale():
    assert planned(decide(YOUNG, opinions={"7": opinion("stale")}, days_before_stale=-1)) == KEEP


@table(
    ("shown", "opinions", "why"),
    {
        "invalid": (IN_TIP, {"7": "It is invalid."}, "It is invalid."),
        "silent": (IN_TIP, {}, "no decision"),
        "kept anyway": (UNPROVED, {}, "3 days ago"),
    },
)
def test_the_reason_for_keeping_is_the_one_that_decided(shown, opinions, why):
    assert why in decide(YOUNG, shown, opinions=opinions).reason


@table(
    ("pull", "shown", "tip", "evidence"),
    {
        "hollow": (YOUNG, proof("HOLLOW"), TIP, [f"git.base={TIP}", "git.commits=empty"]),
        "in the base": (YOUNG, IN_TIP, TIP, [f"git.base={TIP}", "git.merge=no-op"]),
        "landed": (YOUNG, EDITED, TIP, [f"git.base={TIP}", f"git.landed={LANDED_AT}"]),
        "closed as landed": (
            marked(7),
            EDITED,
            TIP,
            [f"git.base={TIP}", f"git.landed={LANDED_AT}"],
        ),
        "succeeded": (YOUNG, SUCCEEDED, None, ["successor=8", f"successor.head={HEAD}"]),
        "stale": (
            marked(7, did(31)),
            UNPROVED,
            None,
            ["touched_at=2026-05-01T00:00:00Z", "marked_at=2026-05-25T00:00:00Z"],
        ),
    },
)
def test_an_action_carries_what_the_apply_checks_again(pull, shown, tip, evidence):
    action = decide(pull, shown)
    assert (action.base_tip, action.successor) == (tip, shown.successor)
    assert list(action.evidence) == evidence


def test_the_mark_of_landed_work_names_the_commit():
    action = decide(YOUNG, EDITED)
    assert (action.mark_kind, LANDED_AT[:12] in action.reason) == ("landed", True)


@table(
    ("shown", "changes", "deletes"),
    {
        "on request": (IN_TIP, {"delete_branch": True}, True),
        "not by default": (IN_TIP, {}, False),
        "not on a mark": (EDITED, {"delete_branch": True}, False),
        "not in plain git": (IN_TIP, {"delete_branch": True, "can_mark": False}, False),
    },
)
def test_a_branch_is_deleted(shown, changes, deletes):
    assert decide(YOUNG, shown, **changes).deletes_branch is deletes


@table(
    ("pull", "shown", "word"),
    {
        "kept": (YOUNG, UNPROVED, "active"),
        "hollow": (YOUNG, proof("HOLLOW"), "stale"),
        "idle": (candidate(), UNPROVED, "stale"),
        "in the base": (YOUNG, IN_TIP, "superseded"),
        "landed": (YOUNG, EDITED, "superseded"),
    },
)
def test_the_decider_answers_in_the_agents_contract(pull, shown, word):
    said = emit(decide(pull, shown))
    assert (said.change_request_id, said.decision, said.confidence) == ("7", word, "high")


def test_only_what_a_proof_could_change_is_left_unsettled():
    decider = Decider(settings(), owners_of(settings()), NOW)
    assert decider.settled(candidate(), []) is None
    assert planned(decider.settled(marked(10, did(5)), [])) == UNMARK


@pytest.mark.parametrize(
    ("name", "done", "closes"),
    [
        (UNMARK, "UnmarkedStale", False),
        (HOLLOW, "ClosedAsHollow", True),
        (SUPERSEDED, "ClosedAsSuperseded", True),
        (STALE, "ClosedAsStale", True),
        (MARK, "MarkedStale", False),
    ],
)
def test_names_of_actions(name, done, closes):
    assert [(act.done, act.closes) for act in ActionKind if act.planned == name] == [(done, closes)]


def test_landed_work_is_marked_first_unless_the_decider_is_told_that_it_cannot():
    decider = Decider(settings(), owners_of(settings()), NOW)
    assert planned(decider.decide(YOUNG, [], EDITED)) == MARK
