"""Which pull requests may replace another, and what each kind of lead does, on both providers."""

import pytest

from support.cleanup import PERSON, actions, why_kept
from support.facts import envelope
from support.selection import OVER_HTTP

CHANGE, OTHER, ORIGINAL = ({"lib.py": f"LIMIT = {n}\n"} for n in (2, 3, 1))
MARK, CLOSE = "WouldMarkStale", "WouldCloseAsSuperseded"
IGNORING = {".closeout.toml": 'ignore-paths = ["*.log"]\n'}
ENVELOPE = {"result.json": envelope("Finalize", {})}


def naming(yard, successor, branch=None):
    """A pull request whose label names the successor."""
    pull = yard.open(branch or f"for-{successor.number}")
    pull.label(f"superseded-by:{successor.number}", yard.forge.bot)
    return pull


def test_label_that_names_an_unfit_one_closes_nothing_and_says_why(yard):
    yard.push("main", IGNORING)

    def theirs(branch, *changes):
        return yard.open(branch, *changes, author=PERSON)

    unfit = {
        "only ignored files": theirs("log", {"agent.log": "1\n"}),
        "files that closeout wrote": theirs("envelope", ENVELOPE),
        "only blank space": theirs("blank", {"lib.py": "LIMIT = 1 \n\n", "empty.py": ""}),
        "only its RFC": theirs(
            "implement/0001-queue", {"rfcs/0001-queue.md": "Status: Accepted\n"}
        ),
        "changes nothing": theirs("landed", {"same.py": "1\n"}),
        "conflicts": theirs("conflicting", {"both.py": "1\n"}),
        "Changes to it are requested": (objected := theirs("objected")),
    }
    objected.review("reviewer@example.com", "CHANGES_REQUESTED")
    yard.push("main", {"same.py": "1\n", "both.py": "2\n"})
    unfit["conflicts"].mergeable = "UNKNOWN"
    older = {why: naming(yard, successor) for why, successor in unfit.items()}
    yard.wait(3)

    ran = yard.plan()
    assert ran["actions"] == []
    assert [why for why, pull in older.items() if why not in why_kept(ran, pull)] == []
    objected.review("reviewer@example.com", "APPROVED")
    assert actions(yard.plan()) == {older["Changes to it are requested"].number: CLOSE}


def test_ignored_paths_are_those_of_the_base_that_it_goes_to(yard):
    yard.push("release", IGNORING)
    new = yard.open("new", {"agent.log": "1\n"}, base="release")
    old = yard.open("old", base="release")
    old.label(f"superseded-by:{new.number}", yard.forge.bot)
    yard.wait(3)

    assert "only ignored files" in why_kept(yard.plan(), old)


def test_file_that_is_not_work_is_not_shared(yard):
    yard.push("main", IGNORING)
    noise = {"agent.log": "1\n", "lib.py": "LIMIT = 1\n\n"} | ENVELOPE
    yard.open("old", noise | {"one.py": "1\n"}, key="k")
    yard.open("new", noise | {"two.py": "2\n"}, key="k")
    yard.wait(3)

    assert yard.plan()["actions"] == []


BEFORE = {"a": "a 1\nb 1\n", "far": "x 1\n\n\n\ny 1\n", "added": None}
AFTER = {"a": "a 2\nb 2\n", "far": "x 2\n\n\n\ny 2\n", "added": "one\ntwo\n"}
FATES = {
    "untouched": ([], True),
    "edited": ([{"a": "a 3\nb 2\n"}], True),
    "landed-again": ([BEFORE, AFTER], True),
    "reverted": ([BEFORE], False),
    "one-file-back": ([{"a": BEFORE["a"]}], False),
    "one-hunk-back": ([{"far": "x 2\n\n\n\ny 1\n"}], False),
    "next-line-back": ([{"a": "a 2\nb 1\n"}], False),
    "new-file-gone": ([{"added": None}], False),
    "new-line-gone": ([{"added": "one\n"}], False),
    "reverted-and-edited": ([{"a": BEFORE["a"]}, {"a": "a 3\nb 3\n"}], False),
}


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.sampled
def test_merged_one_counts_only_while_the_base_has_its_change(yard, method):
    def within(folder, files):
        return {f"{folder}/{name}": text for name, text in files.items()}

    start = {path: text for f in FATES for path, text in within(f, BEFORE).items() if text}
    yard.push("main", start)
    older = {}
    for fate, (later, _) in FATES.items():
        commits = [within(fate, {name: text}) for name, text in AFTER.items()]
        successor = yard.open(fate, *commits)
        older[fate] = naming(yard, successor)
        successor.merge("merge" if method == "merge" else "squash")
        if method == "rebase":
            yard.origin.git("update-ref", "refs/heads/main", "main^")
            successor.merge_commit = yard.push("main", *commits)
        yard.origin.git("branch", "-D", fate)
        yard.push("main", *(within(fate, files) for files in later))
    yard.wait(3)

    closing = actions(yard.plan())
    assert {fate: pull.number in closing for fate, pull in older.items()} == {
        fate: stands for fate, (_, stands) in FATES.items()
    }


@pytest.fixture
def hinted(yard):
    """An older pull request that is marked for a newer one with its key and its file."""
    old, new = yard.open("old", CHANGE, key="k"), yard.open("new", OTHER, key="k")
    yard.wait(3)
    assert actions(yard.night()) == {old.number: "MarkedStale"}
    yard.wait(1)
    return old, new


def test_key_and_shared_file_close_only_after_the_grace_period(yard, hinted):
    old, new = hinted
    assert f"/{new.number}>" in old.comments[0].body
    assert "has until" in why_kept(yard.plan(), old)
    new.merge("squash")
    yard.wait(7)

    assert actions(yard.night()) == {old.number: "ClosedAsSuperseded"}


LAPSES = {
    "closed": lambda yard, new: new.close(),
    "objected to": lambda yard, new: new.review(PERSON, "CHANGES_REQUESTED"),
    "no file shared": lambda yard, new: yard.push("new", ORIGINAL | {"more.py": "1\n"}),
    "reverted": lambda yard, new: (new.merge(), yard.push("main", ORIGINAL)),
}


@pytest.mark.parametrize("lapse", LAPSES)
@pytest.mark.sampled
def test_mark_comes_off_when_the_hint_stops_holding(yard, hinted, lapse):
    old, new = hinted
    yard.wait(7)
    assert actions(yard.plan()) == {old.number: CLOSE}
    LAPSES[lapse](yard, new)

    assert yard.apply()["actions"] == []
    assert (actions(yard.night()), old.labels) == ({old.number: "UnmarkedStale"}, [])


def test_hint_that_holds_again_gets_a_grace_period_of_its_own(yard, hinted):
    old, new = hinted
    new.review(PERSON, "CHANGES_REQUESTED")
    yard.night()
    yard.wait(8)
    new.review(PERSON, "APPROVED")

    assert actions(yard.night()) == {old.number: "MarkedStale"}
    assert "has until" in why_kept(yard.plan(), old)


def test_mark_closes_only_for_the_successor_that_it_names(yard, hinted):
    old, new = hinted
    yard.wait(7)
    third = yard.open("third", {"lib.py": "LIMIT = 4\n"}, key="k")
    assert f"successor={new.number}" in yard.plan()["actions"][0]["evidence"]
    new.close()

    assert actions(yard.night()) == {old.number: "MarkedStale"}
    assert f"/{third.number}>" in old.comments[-1].body


def test_nightly_series_does_not_pile_up(yard):
    pulls = []
    for night in range(5):
        pulls.append(yard.open(f"n{night}", {"lib.py": f"LIMIT = 1{night}\n"}, key="k"))
        yard.wait(4)
        yard.night()

    assert [pull.state for pull in pulls] == ["CLOSED", "CLOSED", "OPEN", "OPEN", "OPEN"]


def test_one_that_is_being_marked_replaces_nothing(yard):
    first = yard.open("first", {"one.py": "1\n"})
    second = yard.open("second", {"one.py": "1\n"} | CHANGE, key="k")
    yard.open("third", OTHER, key="k")
    yard.wait(3)

    assert actions(yard.night()) == {second.number: "MarkedStale"}
    assert "marked itself" in why_kept(yard.plan(), first)


def test_person_who_went_on_with_the_older_one_keeps_it_unless_a_label_says_otherwise(yard):
    before = yard.open("before", {"a": "1\n"})
    contained, keyed = yard.open("contained", {"b": "1\n"}), yard.open("keyed", CHANGE, key="k")
    labelled = yard.open("labelled")
    before.comment("Try again.", PERSON)
    yard.wait(1)
    new = yard.open("new", {"a": "1\n", "b": "1\n"} | OTHER, key="k")
    for pull in (contained, keyed, labelled):
        pull.comment("I prefer this one.", PERSON)
    labelled.label(f"superseded-by:{new.number}", PERSON)
    yard.wait(5)

    ran = yard.plan()
    assert actions(ran) == {before.number: CLOSE, labelled.number: CLOSE}
    assert "A person was active" in why_kept(ran, keyed)


SPOILS = {
    "objection": lambda yard, new: new.review(PERSON, "CHANGES_REQUESTED"),
    "conflict": lambda yard, new: yard.origin.push_as_colleague("main", {"new.txt": "Other\n"}),
    "emptied": lambda yard, new: yard.origin.push_as_colleague("new", {"new.txt": None}),
    "revert": lambda yard, new: (
        new.merge(),
        yard.origin.push_as_colleague("main", {"new.txt": None}),
    ),
}


@pytest.mark.parametrize("spoil", SPOILS)
def test_fresh_read_holds_the_successor_to_the_same_conditions(yard, spoil):
    first, new = yard.open("first", {}), yard.open("new")
    new.mergeable = "UNKNOWN"
    old = naming(yard, new)
    yard.wait(3)
    assert list(actions(yard.plan())) == [first.number, old.number]

    def during_first_write(request):
        if request.is_write:
            yard.forge.before_request = None
            SPOILS[spoil](yard, new)

    yard.forge.before_request = during_first_write
    ran = yard.apply()
    assert (list(actions(ran)), ran.code, old.state) == ([first.number], 0, "OPEN")


def test_stored_plan_cannot_close_on_a_hint(yard):
    old, _ = yard.open("old", CHANGE, key="k"), yard.open("new", OTHER, key="k")
    yard.wait(3)
    yard.plan()
    yard.edit_plan(lambda plan: plan["data"]["actions"][0].update(action=CLOSE))

    ran = yard.apply()
    assert (ran.code, ran["actions"], old.state, MARK in ran.warnings) == (0, [], "OPEN", True)


@OVER_HTTP
def test_successor_that_cannot_be_fetched_neither_closes_nor_unmarks(yard, hinted):
    old, new = hinted
    new.merge("squash")
    yard.wait(7)

    def cut_off(request):
        if request.operation in ("Successor", "get_pull"):
            yard.origin.git("config", "http.uploadpack", "false")

    yard.forge.before_request = cut_off
    ran = yard.plan()
    assert (ran.code, ran["actions"], "could not be fetched" in why_kept(ran, old)) == (2, [], True)
