"""Gathers the facts that the enabled rules need, evaluates the rules, and waits for checks."""

from msgspec import Struct

from closeout.domain.gate.checks import Check
from closeout.domain.gate.findings import Finding, Graded, Kind, Outcome
from closeout.domain.records import replace
from closeout.domain.result.next_step import rerun
from closeout.domain.text.words import listing
from closeout.operations.gate.check_results import CheckReader
from closeout.rules.engine.evaluator import Grader, evaluate, facts_needed
from closeout.rules.engine.facts import CHECKS, CheckResults
from closeout.rules.engine.snapshot import Readers, Snapshot, take_snapshot
from closeout.rules.registry import RULES


class Judgement(Struct, frozen=True):
    """The rules' results, with what they were worked out from."""

    snapshot: Snapshot
    grader: Grader
    rules: list[Graded]

    @property
    def is_waiting(self) -> bool:
        """Whether only unfinished checks stand between the work and a verdict."""
        is_pending = any(each.finding.kind is Kind.PENDING for each in self.rules)
        return is_pending and all(each.outcome is not Outcome.FAIL for each in self.rules)

    @property
    def failed_checks(self) -> tuple[Check, ...]:
        results = self.snapshot.entries.get(CHECKS)
        return results.tally.failed if isinstance(results, CheckResults) else ()


def judge(readers: Readers, grader: Grader, known: Snapshot | None = None) -> Judgement:
    """The facts in `known` are not read again."""
    known = known or Snapshot({})
    wanted = (fact for fact in facts_needed(RULES, grader) if fact not in known.entries)
    return _evaluated(known.updated(take_snapshot(readers, wanted)), grader)


def after_checks(judgement: Judgement, checks: CheckReader) -> Judgement:
    """Reads the checks again until they decide, or their time is up."""
    while judgement.is_waiting:
        checks.pause(judgement.snapshot[CHECKS])
        judgement = _with_newest_checks(judgement, checks)
    return judgement


def after_settling(judgement: Judgement, checks: CheckReader) -> Judgement:
    """Looks once more when `checks.settle` is over, if no check is known to be unfinished."""
    if not judgement.is_waiting or judgement.snapshot[CHECKS].tally.waiting_for:
        return judgement
    checks.settle(judgement.snapshot[CHECKS])
    return _with_newest_checks(judgement, checks)


def left_pending(judgement: Judgement) -> Judgement:
    """The judgement of a gate that does not wait. Unfinished checks give the outcome `pending`."""
    if not judgement.is_waiting:
        return judgement
    unfinished = listing(judgement.snapshot[CHECKS].tally.waiting_for, 10)
    again = "Run the gate again when the checks have finished."
    detail = f"Not finished yet: {unfinished}." if unfinished else "More checks may still start."
    finding = Finding(Kind.PENDING, detail, again, rerun(again))
    rules = [
        Graded(each.rule, Outcome.PENDING, finding) if each.finding.kind is Kind.PENDING else each
        for each in judgement.rules
    ]
    return replace(judgement, rules=rules)


def _with_newest_checks(judgement: Judgement, checks: CheckReader) -> Judgement:
    newer = take_snapshot({CHECKS: checks.read}, [CHECKS])
    return _evaluated(judgement.snapshot.updated(newer), judgement.grader)


def _evaluated(snapshot: Snapshot, grader: Grader) -> Judgement:
    return Judgement(snapshot, grader, evaluate(RULES, snapshot, grader))
