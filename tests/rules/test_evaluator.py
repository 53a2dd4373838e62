import pytest
from msgspec.structs import replace

from closeout.domain.forge.repository import LabelHistory
from closeout.domain.gate.findings import Annotation, Finding, Kind, from_error
from closeout.domain.gate.waivers import waives
from closeout.domain.result.choosing_state import GradedRun, decide
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.operations.gate.judging import judge
from closeout.rules.engine.evaluator import Grader, evaluate
from closeout.rules.engine.facts import CHECKS, DESCRIPTION, DIFF
from closeout.rules.engine.snapshot import NotApplicable, Snapshot, Unreadable
from closeout.rules.registry import RULES
from support.facts import SECOND, ago, facts, policy, table

BROKEN = Finding(Kind.BROKEN, "It is wrong.", "Put it right.")
DEFAULTS = {
    "work": ("fail", "fail"),
    "change-request": ("fail", "fail"),
    "finalizer": ("fail", "fail"),
    "checks": ("fail", "skip"),
    "reviews": ("warn", "skip"),
    "tasks": ("warn", "skip"),
    "claims": ("warn", "warn"),
    "rfc": ("fail", "fail"),
}


BY_NAME = {rule.id: rule for rule in RULES}


def graded(grader, name, finding):
    """The result of a rule of this name that finds this."""
    rule = replace(BY_NAME[name], needs=(), may_use=(), check=lambda _: finding)
    return evaluate([rule], Snapshot({}), grader)[0]


def test_what_a_broken_rule_does_by_default():
    gate, finalize = (
        {name: graded(Grader(policy(), job), name, BROKEN).outcome for name in DEFAULTS}
        for job in ("gate", "finalize")
    )
    assert {rule: (gate[rule], finalize[rule]) for rule in DEFAULTS} == DEFAULTS


@pytest.mark.parametrize(
    ("kind", "outcomes"),
    [
        (Kind.HOLDS, ["pass", "pass", "skip"]),
        (Kind.SKIPPED, ["skip", "skip", "skip"]),
        (Kind.DOUBTFUL, ["warn", "warn", "skip"]),
        (Kind.BROKEN, ["fail", "warn", "skip"]),
        (Kind.BLOCKED, ["fail", "warn", "skip"]),
        (Kind.MALFORMED, ["fail", "warn", "skip"]),
    ],
)
def test_each_finding_at_each_level(kind, outcomes):
    graders = [Grader(policy(f'rules.work = "{x}"'), "gate") for x in ("fail", "warn", "off")]
    assert [graded(grader, "work", Finding(kind, "")).outcome for grader in graders] == outcomes


AUTHORS, BRANCHES = 'authors = ["*[bot]"]', 'branches = ["agent/*"]'


@table(
    ("limit", "author", "branch", "outcome"),
    {
        "that author": (AUTHORS, "ci[bot]", "fix", "fail"),
        "another author": (AUTHORS, "dev", "fix", "skip"),
        "an unknown author": (AUTHORS, None, "fix", "fail"),
        "that branch": (BRANCHES, "dev", "agent/fix", "fail"),
        "another branch": (BRANCHES, "dev", "fix", "skip"),
        "an unknown branch": (BRANCHES, "dev", None, "fail"),
        "no limit": ("", "dev", "fix", "fail"),
    },
)
def test_a_rule_that_is_limited(limit, author, branch, outcome):
    grader = Grader(policy(f"rules.work = {{ {limit} }}"), "gate", author, branch)
    assert graded(grader, "work", BROKEN).outcome == outcome


def test_a_waiver_softens_work_and_claims_only():
    strict = policy("[rules]\n" + "\n".join(f'{rule} = "fail"' for rule in DEFAULTS))
    grader = Grader(strict, "gate", waived_by="lead")
    failing = [name for name in DEFAULTS if graded(grader, name, BROKEN).outcome == "fail"]
    assert DEFAULTS.keys() - failing == {"work", "claims"}
    row = {"rule": "work", "outcome": "warn", "detail": "It is wrong. Waived by lead."}
    assert graded(grader, "work", BROKEN).row().model_dump() == row


def test_a_waiver_does_not_cover_a_diff_that_could_not_be_read():
    grader = Grader(policy(), "gate", waived_by="lead")
    assert graded(grader, "work", Finding(Kind.BLOCKED, "")).outcome == "fail"


@table(
    ("history", "counts"),
    {
        "a maintainer's, after the push": (LabelHistory("a", True, ago(1 - SECOND), ago(1)), True),
        "in the same second": (LabelHistory("a", True, ago(1), ago(1)), False),
        "before the push": (LabelHistory("a", True, ago(2), ago(1)), False),
        "someone else's": (LabelHistory("a", False, ago(0), ago(1)), False),
    },
)
def test_which_label_is_a_waiver(history, counts):
    assert waives(history) is counts


@pytest.mark.parametrize(
    ("error", "kind"), [(BlockedError, Kind.BLOCKED), (RefusedError, Kind.BROKEN)]
)
def test_could_not_look_stays_apart_from_found_wrong(error, kind):
    assert from_error(error("No.", "Do this.")) == Finding(kind, "No.", "Do this.")


def test_an_annotation_carries_its_rules_outcome():
    finding = Finding(Kind.DOUBTFUL, "", annotations=(Annotation("a.md", 3, "Look."),))
    marks = graded(Grader(policy(), "gate"), "rfc", finding).marks()
    assert [mark.model_dump() for mark in marks] == [
        {"rule": "rfc", "outcome": "warn", "path": "a.md", "line": 3, "message": "Look."}
    ]


UNREADABLE = Unreadable(BlockedError("The server is down.", "Wait."))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_rule_is_blocked_by_any_fact_that_could_not_be_read(rule):
    grader = Grader(policy(f'rules.{rule.id} = "fail"'), "gate", waived_by="lead")
    others = dict.fromkeys(rule.facts, NotApplicable("There is none."))
    assert evaluate([rule], Snapshot(others), grader)[0].row().detail == "There is none."

    # A rule that only may use the diff judges without it, and lists the files as unread.
    for fact in (each for each in rule.facts if each in rule.needs or each is not DIFF):
        results = evaluate([rule], Snapshot(others | {fact: UNREADABLE}), grader)
        assert decide(GradedRun(results)).state == "BLOCKED_MANUAL_PROVIDER"


def test_fact_that_was_not_gathered_or_not_declared_is_an_error_and_never_a_pass():
    grader = Grader(policy(), "gate")
    with pytest.raises(KeyError):
        evaluate([BY_NAME["checks"]], Snapshot({}), grader)

    greedy = replace(BY_NAME["tasks"], check=lambda snapshot: snapshot[DIFF])
    with pytest.raises(KeyError):
        evaluate([greedy], Snapshot({DESCRIPTION: object(), DIFF: object()}), grader)


def test_only_the_facts_of_enabled_rules_are_read_and_each_once():
    reads = []

    class Readers(dict):
        def __missing__(self, fact):
            return lambda: reads.append(fact) or NotApplicable("None.")

    judge(Readers(), Grader(policy('rules.checks = "off"'), "gate"))
    assert (CHECKS in reads, reads.count(DIFF), reads.count(DESCRIPTION)) == (False, 1, 1)


def test_checks_that_are_still_pending_never_end_in_success():
    pending = graded(Grader(policy(), "gate"), "checks", Finding(Kind.PENDING, "Soon.", "Wait."))
    assert decide(GradedRun([pending], facts().ref)).state == "FAILED"
