from itertools import pairwise, product

import pytest
from msgspec.structs import replace

from closeout.domain.gate.findings import Finding, Kind
from closeout.domain.rfc.document import Rfc, StatusField, Task, likeliest
from closeout.domain.rfc.history import RfcEdit, RfcHistory, resolve, resolve_all
from closeout.domain.rfc.status import Stage
from closeout.rules.engine.facts import RFC_HISTORY
from closeout.rules.engine.snapshot import Snapshot
from closeout.rules.rfc import check, is_legal
from support.facts import table

FIVE = ["Draft", "Accepted", "InProgress", "Implemented", "Superseded"]
MOVES = {*pairwise(FIVE), *((status, "Superseded") for status in FIVE[:4])}


def judge(history):
    return check(Snapshot({RFC_HISTORY: history}))


def rfc(status, done=7, total=10, path="rfcs/7.md"):
    field = status and StatusField(status, 3, Stage(status) if status in FIVE else None)
    return Rfc(path, "Cache", field, tuple(Task(f"Task {n}", n < done) for n in range(total)))


def test_the_moves_and_nothing_else():
    pairs = list(product(FIVE, FIVE))
    assert {(a, b) for a, b in pairs if Stage(a).may_become(Stage(b))} == MOVES
    legal = {(a, b) for a, b in pairs if is_legal(rfc(a), rfc(b))}
    assert legal == MOVES | {(status, status) for status in FIVE}


@pytest.mark.parametrize("before", [None, rfc(None)])
def test_a_new_rfc_cannot_start_with_its_work_begun(before):
    assert [s for s in FIVE if not is_legal(before, rfc(s))] == ["InProgress", "Implemented"]


@table(
    ("before", "after", "legal"),
    {
        "left as it is": ("Rejected", "Rejected", True),
        "out of it": ("Rejected", "Accepted", False),
        "into it": ("Draft", "Rejected", False),
        "a known one is removed": ("Draft", None, False),
        "an unknown one is removed": ("Rejected", None, False),
    },
)
def test_a_status_that_is_none_of_the_five_allows_no_move(before, after, legal):
    assert is_legal(rfc(before), rfc(after)) is legal


def through(*versions, claimed=False):
    """The version at the base, or None, and then one for each commit."""
    found = [rfc(v) if isinstance(v, str) else v for v in versions]
    edits = [
        RfcEdit(f"commit{n}", (found[n - 1],) if found[n - 1] else (), found[n], found[-1])
        for n in range(1, len(found))
    ]
    return RfcHistory(edits, [(found[0], found[-1])], found[-1:] if claimed else ())


def merging(base, *parents, kept):
    edit = RfcEdit("merge", tuple(map(rfc, parents)), rfc(kept), rfc(kept))
    return RfcHistory([edit], [(rfc(base), rfc(kept))])


SHORT, UNPLANNED = rfc("Implemented", 139, 200), rfc("Implemented", 0, 0)
CUT = through(rfc("InProgress", 0, 200), rfc("Implemented", 139, 139))
DOUBT, WRONG = Finding(Kind.DOUBTFUL, "No such RFC."), Finding(Kind.BROKEN, "Which?", "Say.")


@table(
    ("history", "kind", "said"),
    {
        "nothing": (RfcHistory(), "HOLDS", "No RFC"),
        "a file with no status": (through(rfc(None), rfc(None)), "HOLDS", "No RFC"),
        "a move in each commit": (through(None, *FIVE[:4]), "HOLDS", "is Implemented"),
        "begun, with no task done": (through("Accepted", rfc("InProgress", 0)), "HOLDS", "1 RFC"),
        "done, with just enough tasks": (through("InProgress", "Implemented"), "HOLDS", "1 RFC"),
        "a new draft": (through(None, "Draft"), "HOLDS", "is Draft"),
        "an edit to a rejected one": (through("Rejected", "Rejected"), "HOLDS", '"Rejected"'),
        "an edit to an old one with few tasks": (through(SHORT, SHORT), "HOLDS", "Implemented"),
        "rejected": (through("Draft", "Rejected"), "DOUBTFUL", 'from Draft to "Rejected"'),
        "deprecated": (through("Implemented", "Deprecated"), "DOUBTFUL", '"Deprecated"'),
        "rejected by a merge": (
            merging("Accepted", "Rejected", "Accepted", kept="Rejected"),
            "DOUBTFUL",
            '"Rejected"',
        ),
        "done by way of another status": (
            through("Draft", "Parked", "Implemented"),
            "BROKEN",
            "to Implemented",
        ),
        "claimed, but rejected": (through("Draft", "Rejected", claimed=True), "BROKEN", "said to"),
        "a skipped step": (through("Draft", "InProgress"), "BROKEN", "from Draft to InProgress"),
        "a skip that was undone": (through("Draft", "InProgress", "Draft"), "BROKEN", "commit2"),
        "added as done": (through(None, "Implemented"), "BROKEN", "added as Implemented"),
        "added with too few tasks": (through(None, *FIVE[:3], SHORT), "BROKEN", "139 of 200"),
        "done with too few tasks": (through("InProgress", SHORT), "BROKEN", "139 of 200"),
        "no tasks is not all of them": (through("InProgress", UNPLANNED), "BROKEN", "0 of 0"),
        "claimed and done": (RfcHistory(claimed=[rfc("Implemented")]), "HOLDS", "is Implemented"),
        "claimed, not done": (RfcHistory(claimed=[rfc("InProgress")]), "BROKEN", "is InProgress"),
        "claimed, with too few tasks": (RfcHistory(claimed=[SHORT]), "BROKEN", "needs 70%"),
        "a merge brings the base's status": (
            merging("Implemented", "Draft", "Implemented", kept="Implemented"),
            "HOLDS",
            "Implemented",
        ),
        "a merge keeps an older one": (
            merging("Accepted", "Draft", "Accepted", kept="Draft"),
            "BROKEN",
            "goes back from Accepted to Draft",
        ),
        "a merge keeps none": (
            merging("Accepted", None, "Accepted", kept=None),
            "BROKEN",
            "without a status",
        ),
        "claimed, with no work beside it": (
            RfcHistory(claimed=[rfc("Implemented")], changes_more=False),
            "BROKEN",
            "only RFC files",
        ),
        "done, with no work beside it": (
            replace(through("InProgress", "Implemented"), changes_more=False),
            "DOUBTFUL",
            "only RFC files",
        ),
        "done by cutting the plan": (CUT, "DOUBTFUL", "from 200 tasks to 139"),
        "a claim that may mean another's RFC": (RfcHistory(unclear=[DOUBT]), "DOUBTFUL", "No such"),
        "a claim that is wrong": (RfcHistory(unclear=[DOUBT, WRONG]), "BROKEN", "Which?"),
    },
)
def test_the_rule(history, kind, said):
    finding = judge(history)
    assert (finding.kind.name, said in finding.detail) == (kind, True), finding
    assert bool(finding.fix) is (kind == "BROKEN")


def test_a_fault_is_told_once_at_the_status_line():
    finding = judge(through("Accepted", "Draft"))
    assert [(a.path, a.line, a.message) for a in finding.annotations] == [
        ("rfcs/7.md", 3, finding.detail)
    ]
    assert judge(RfcHistory(claimed=[rfc(None)])).annotations[0].line == 1
    assert judge(CUT).annotations[0].line == 3


def test_a_bad_move_counts_though_the_file_was_deleted_later():
    finding = judge(RfcHistory([RfcEdit("commit1", (), rfc("Implemented"), None)]))
    assert (finding.kind, finding.annotations) == (Kind.BROKEN, ())


def test_the_fix_names_what_is_left():
    assert judge(RfcHistory(claimed=[rfc("Implemented", 1, 2)])).fix.endswith('remain: "Task 1".')
    assert judge(RfcHistory(claimed=[UNPLANNED])).fix == "Add its plan."


def test_the_fix_for_a_bad_move_depends_on_whether_both_statuses_are_known():
    moves = [("Draft", "InProgress"), ("Draft", None), ("Rejected", "Draft")]
    assert ["one move" in judge(through(*map(rfc, move))).fix for move in moves] == [
        True,
        False,
        False,
    ]


def test_many_faults_are_counted():
    drafts = [rfc("Draft", path=f"{number}.md") for number in range(12)]
    assert judge(RfcHistory(claimed=drafts)).detail.endswith("There are 2 more.")


def test_a_plan_with_tasks_replaces_the_rfcs_own():
    own, plans = rfc("Implemented"), (rfc(None, 0), rfc(None, 0, 0), None)
    assert [own.planned_in(plan).has_enough_done for plan in plans] == [False, True, True]


PATHS = ["Rfcs/0007-Cache.md", "Rfcs/0007-Cache.plan.md", "Rfcs/8-a.md", "Rfcs/old/8-a.md"]


@table(
    ("reference", "expected"),
    {
        "a number": ("RFC 7", PATHS[0]),
        "a file's name": ("./0007-CACHE.md", PATHS[0]),
        "a link": ("https://example.com/blob/main/rfcs/0007-cache.md", PATHS[0]),
        "a whole path": ("/rfcs/8-a.md", PATHS[2]),
        "a number that two have": ("RFC 8", Kind.BROKEN),
        "a name that two have": ("8-a.md", Kind.BROKEN),
        "a number that none has": ("RFC 9110", Kind.DOUBTFUL),
        "a missing file in the folder": ("rfcs/9-b.md", Kind.BROKEN),
        "a part of a name": ("Cache.md", None),
        "a file elsewhere": ("rfcs-old/9-b.md", None),
    },
)
def test_what_a_claim_names(reference, expected):
    found = resolve(reference, PATHS, "Rfcs")
    assert getattr(found, "kind", found) == expected


def test_too_many_claims_fail_instead_of_going_unread():
    claims = [f"RFC {number}" for number in range(1000, 1101)]
    assert [found.kind for found in resolve_all(claims, PATHS, "Rfcs")] == [Kind.BROKEN]
    assert len(resolve_all(claims[1:] * 2, PATHS, "Rfcs")) == 100


def test_of_namesakes_the_one_being_worked_on_is_meant():
    order = [rfc(status) for status in ("Draft", "Accepted", "Implemented", "InProgress")]
    assert [likeliest(order[:n]) for n in range(5)] == [None, *order]


def test_an_unknown_status_is_shown_raw():
    assert [rfc(status).raw_status for status in ("Rejected", None)] == ["Rejected", None]
