"""Grades a proof by the policy, and makes the result of `prove` from it."""

from collections.abc import Sequence

from msgspec import Struct

from closeout.domain.gate.feedback import Feedback
from closeout.domain.gate.findings import Graded, Outcome, from_error, judged_data
from closeout.domain.gate.problems import failures_in, warnings_in
from closeout.domain.proof.proof import Proof
from closeout.domain.proof.sides import NEW_ON_NEW, NEW_ON_OLD, OLD_ON_NEW, OLD_ON_OLD
from closeout.domain.proof.wording import change_of, meanings_of, summary_of
from closeout.domain.result.data.prove import CommandRun, ProveData, ProvedTest
from closeout.domain.result.envelope import Result, Status
from closeout.domain.result.errors import CloseoutError
from closeout.domain.result.next_step import rerun
from closeout.operations.inspect.local import LocalChange
from closeout.rules.engine.evaluator import Grader, evaluate
from closeout.rules.engine.facts import DIFF, PROOF
from closeout.rules.engine.snapshot import Snapshot
from closeout.rules.proof import RULE


class Attempt(Struct, frozen=True):
    proof: Proof
    log: Sequence[CommandRun] = ()
    error: CloseoutError | None = None
    """Why the last run gave no results, which leaves the proof unfinished."""


def conclude(change: LocalChange, grader: Grader, attempt: Attempt) -> Result[ProveData]:
    proof, error = attempt.proof, attempt.error
    if error:
        graded = Graded(RULE.id, Outcome.FAIL, from_error(error))
    else:
        (graded,) = evaluate([RULE], Snapshot({PROOF: proof, DIFF: change.diff}), grader)
    summary = error.message if error else summary_of(proof)
    if graded.outcome is Outcome.SKIP:
        summary = "The policy turns the `proof` rule off, so nothing was run."
    data = ProveData(
        **dict(judged_data([graded])),
        proved=bool(proof.proving) and not (error or graded.finding.defects or proof.unchecked),
        summary=summary,
        tests=_rows(proof) if proof.runs else [],
        runs=list(attempt.log),
        helpers=proof.plan.helpers,
        base=change.fork,
        head=None if change.edits else change.head,
        error=error.message if error else None,
    )
    feedback = Feedback([*failures_in([graded]), *warnings_in([graded])])
    if error:
        step = rerun("Run this again once the test command finishes and writes its report.")
        return Result(Status.FAILED, error.explanation, data, step)
    if graded.outcome is Outcome.FAIL:
        step = rerun("Correct what was found, then prove the change again.")
        return Result(Status.FAILED, graded.finding.fix, data, step, feedback=feedback)
    action = graded.finding.fix or _advice(proof, data)
    return Result(Status.SUCCEEDED, action, data, feedback=feedback if data.findings else None)


def _advice(proof: Proof, data: ProveData) -> str:
    if not proof.plan.sides:
        return "If that is not the base you meant, pass --base."
    if proof.collateral:
        return "Fix the code, or update each test that it breaks."
    if data.unread:
        return "Run the tests of the unread files yourself."
    if any(map(proof.is_flaky, proof.tests)):
        return "Make each flaky test give the same result every time."
    if proof.changed_behaviour:
        return "Check that each change of behaviour is meant."
    if proof.plan.source and not data.proved:
        return "If the change alters behaviour, add a test that fails without it."
    return "Nothing is needed."


def _rows(proof: Proof) -> list[ProvedTest]:
    """Tests behind a finding come first, and then those that prove the change."""
    meanings, lapsed = meanings_of(proof), (test for test in proof.tests if test.lapse)
    return [
        ProvedTest(
            path=test.latest.path,
            line=test.latest.line if test.new else None,
            name=test.name,
            change=change_of(test),
            new_tests_new_code=proof.state(test, NEW_ON_NEW),
            new_tests_old_code=proof.state(test, NEW_ON_OLD),
            old_tests_new_code=proof.state(test, OLD_ON_NEW),
            old_tests_old_code=proof.state(test, OLD_ON_OLD),
            meaning=meanings.get(test, ""),
        )
        for test in dict.fromkeys((*meanings, *proof.written, *lapsed))
    ]
