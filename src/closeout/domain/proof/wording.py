"""Puts a proof into words: its findings, what it shows in all, and what it shows of each test."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from closeout.domain.gate.findings import Defect, Unread
from closeout.domain.proof.plan import Test
from closeout.domain.proof.proof import Proof
from closeout.domain.proof.results import Outcome
from closeout.domain.proof.sides import NEW_ON_NEW, NEW_ON_OLD, OLD_ON_NEW, Side, Trial
from closeout.domain.secrets.masking import redact_foreign
from closeout.domain.text.words import count, listing, sentence, shorten

_LAPSES = {"test-removed": "removed", "test-skipped": "skipped", "assertion-weakened": "weakened"}
# Runners open a failure with lines that say only that it is one.
_SAYS_NOTHING = re.compile(r"(?i)\W*(?:failed|error|(?:RUN|PAUSE|CONT|NAME|FAIL:) .*|)\W*")


def defects_of(proof: Proof) -> list[Defect]:
    return [*_hidden_failures(proof), *_failures(proof), *_needless_tests(proof)]


def _groups(tests: Iterable[Test], key: Callable[[Test], Hashable]) -> Iterable[list[Test]]:
    groups = defaultdict(list)
    for test in tests:
        groups[key(test)].append(test)
    return groups.values()


def _named(test: Test) -> str:
    return f"`{shorten(test.latest.names[-1], 100)}`"


def _others(group: list[Test]) -> str:
    return f" So it is with {count(len(group) - 1, 'other test')}." if group[1:] else ""


def cause_of(outcome: Outcome | None) -> str:
    """The first line of a failure that says anything."""
    lines = (outcome.message if outcome else "").split("\n")
    telling = [line for line in lines if not _SAYS_NOTHING.fullmatch(line[:500])]
    if telling[:1] == ["collection failure"]:  # pytest gives the fault after a traceback.
        telling = [each for each in telling if each.startswith("E  ")] or telling[-1:]
    line = next((each for each in telling if "while importing" not in each), "")
    return shorten(redact_foreign(line.removeprefix("E  ")), 200)


def _fails(proof: Proof, test: Test, trial: Trial) -> str:
    outcome = proof.outcome(test, trial)
    how = "cannot be loaded with" if outcome and outcome.state == "not-loaded" else "fails on"
    cause = cause_of(outcome)
    return sentence(f"{how} the new code{': ' if cause else ''}{cause}")


def _hidden_failures(proof: Proof) -> Iterator[Defect]:
    def place(test: Test) -> Hashable:
        return test.lapse and (test.lapse.path, test.lapse.line, test.lapse.says)

    for group in _groups(proof.hidden_failures, place):
        test = group[0]
        if lapse := test.lapse:
            said = f"{_named(test)} was {_LAPSES[lapse.kind]}. Its old form passed before, and"
            message = f"{said} {_fails(proof, test, OLD_ON_NEW)}{_others(group)}"
            yield Defect("old-test-fails", lapse.path, lapse.line, message, lapse.old_line)


def _failures(proof: Proof) -> Iterator[Defect]:
    def fault(test: Test) -> Hashable:
        return test.latest.path if proof.state(test, NEW_ON_NEW) == "not-loaded" else test

    for group in _groups(proof.failing, fault):
        test = group[0]
        message = f"{_named(test)} {_fails(proof, test, NEW_ON_NEW)}{_others(group)}"
        yield Defect("test-fails", test.latest.path, test.latest.line, message)


def _needless_tests(proof: Proof) -> Iterator[Defect]:
    if tests := proof.passes_without_change:
        message = f"{_named(tests[0])} passes on the old code too.{_others(tests)}"
        message += f" No added or edited test needs the change to {listing(proof.plan.source, 3)}."
        if proof.shunned_source:
            message += (
                " The run never opened the changed source, so the tests either do not reach it or"
                " load a copy that was built or installed earlier."
            )
        yield Defect("passes-without-change", tests[0].latest.path, tests[0].latest.line, message)


def unread_of(proof: Proof) -> list[Unread]:
    """The files with changed tests that the runs say nothing about."""
    unread = list(proof.plan.unread)
    for group in _groups(proof.unsettled, lambda test: test.latest.path):
        test, names = group[0], listing(map(_named, group), 3)
        reason = f"The command's report has no result for {names}."
        if proof.state(test, OLD_ON_NEW) == "not-loaded" and test.lapse:
            reason = f"The old form of {names} {_fails(proof, test, OLD_ON_NEW)}"
        unread.append(Unread(test.latest.path, reason))
    return unread


def summary_of(proof: Proof) -> str:
    """What the runs show, apart from any finding."""
    flaky = [test for test in proof.tests if proof.is_flaky(test)]
    parts = [_proving(proof) if proof.proving else _not_proving(proof)]
    if changed := proof.changed_behaviour:
        parts.append(f"Behaviour changed for {count(len(changed), 'edited test')}.")
    if broken := proof.collateral:
        parts.append(
            f"The change breaks {listing(map(_named, broken), 3)}, which it does not edit."
        )
    if flaky:
        parts.append(f"Flaky, and so not counted: {listing(map(_named, flaky), 3)}.")
    if proof.unsettled:
        parts.append(f"There is no result for {count(len(proof.unsettled), 'test')}.")
    if proof.unchecked:
        parts.append("A dropped test with no result may hide a failure.")
    return " ".join(parts)


def _proving(proof: Proof) -> str:
    tests = proof.proving
    kinds = {"new" if test.change == "added" else "edited" for test in tests}
    noun = f"{' or '.join(sorted(kinds, reverse=True))} test"
    fail, succeed = ("fails", "passes") if len(tests) == 1 else ("fail", "pass")
    said = f"{count(len(tests), noun)} {fail} without this change and {succeed} with it."
    if unloaded := sum(proof.state(test, NEW_ON_OLD) == "not-loaded" for test in tests):
        which = "It" if len(tests) == 1 else f"{unloaded} of them"
        said += f" {which} cannot be imported or compiled on the old code, which counts as failing."
    return said


def _not_proving(proof: Proof) -> str:
    if not proof.plan.sides:
        return "Nothing differs from the base, so nothing was run."
    if not proof.runs:
        if proof.plan.unread:
            return "None of the changed tests can be run."
        if dropped := sum(bool(test.lapse) for test in proof.tests):
            return f"It drops or weakens {count(dropped, 'test')}, but changes no code to run on."
        return "The change adds or edits no test, so nothing was run."
    if not proof.plan.changed(Side.CODE):
        return "No code changed, so there is no old code to run the tests on."
    if not proof.written:
        return "The change adds or edits no test."
    return "No added or edited test fails without this change and passes with it."


def meanings_of(proof: Proof) -> dict[Test, str]:
    """What the runs show of each test that they show anything of, in a few words."""
    groups = {
        "hides a failure": proof.hidden_failures,
        "fails": proof.failing,
        "broken by the change": proof.collateral,
        "flaky": list(filter(proof.is_flaky, proof.tests)),
        "proves the change": proof.proving,
        "behaviour changed": proof.changed_behaviour,
        "passes without the change": [
            test for test in proof.written if proof.state(test, NEW_ON_OLD) == "passed"
        ],
        "not run": proof.unsettled,
    }
    meanings = defaultdict(list)
    for words, tests in groups.items():
        for test in dict.fromkeys(tests):
            meanings[test].append(words)
    return {test: ", ".join(words) for test, words in meanings.items()}


def change_of(test: Test) -> str:
    """What the change did to a test."""
    if test.lapse and (test.lapse.kind != "test-removed" or not test.new):
        return _LAPSES[test.lapse.kind]
    if test.change == "none" and not test.is_trimmed:
        return "untouched"
    return "added" if test.change == "added" else "edited"
