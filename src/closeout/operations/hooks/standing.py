"""Works out how an agent's work stands when it wants to stop."""

from functools import cache

from msgspec import Struct

from closeout.domain.agent.verdict import Verdict
from closeout.domain.gate.findings import Graded, Kind, Outcome, judged_data
from closeout.domain.records import replace
from closeout.domain.result.data.findings import FindingsData
from closeout.domain.result.errors import CloseoutError
from closeout.domain.text.words import sentence, shorten
from closeout.domain.work.evidence import Evidence
from closeout.domain.work.lock import Lock
from closeout.domain.work.survey import Survey
from closeout.operations.context.context import Context
from closeout.operations.context.policy import under_policy_of
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.records import read_locks_record, read_record
from closeout.operations.evidence.run import Run, branch_of, find_base
from closeout.operations.evidence.sources import WorkRequest
from closeout.operations.evidence.verify_work import evidence_of
from closeout.operations.inspect.local import judge_change, warn_of
from closeout.operations.inspect.of_run import diff_of_run
from closeout.rules.engine.evaluator import Grader

_MOST_NAMED = 10


class Standing(Struct, frozen=True):
    problem: str
    """What keeps the work from being finished. Empty if nothing does."""
    fix: str
    found: FindingsData


def standing_of(context: Context, base: str | None, lock: Lock) -> Standing:
    evidence, survey, workspace = _evidence(context, base, lock)
    rules = _judged(workspace, base, lock, evidence, survey) if evidence.paths else []
    warn_of(context, rules)
    # An agent cannot mend a change that git could not read.
    failed = [g for g in rules if g.outcome is Outcome.FAIL and g.finding.kind is Kind.BROKEN]
    problems, fixes = [_described(g) for g in failed], [g.finding.fix for g in failed]
    if edits := evidence.uncommitted:
        problems.append(edits.detail)
        fixes.append("Commit all of that before you stop.")
    elif evidence.verdict is Verdict.HOLLOW_SUCCESS:
        problems.append(f"I found no work here. {evidence.summary}")
        fixes.append("Make the change and commit it before you stop.")
    return Standing(" ".join(problems), " ".join(fixes), judged_data(rules))


def _evidence(context: Context, base: str | None, lock: Lock) -> tuple[Evidence, Survey, Workspace]:
    both = (read_record(context), read_locks_record(context, lock.name))
    record = max(filter(None, both), key=lambda each: each.position.at, default=None)
    found = evidence_of(context, WorkRequest(base=base), record)
    start = None if record else context.repo.checkout.commit(lock.head or "")
    if start and found[0].verdict is Verdict.HOLLOW_SUCCESS:
        # Commits made on the base itself show only against the commit that the run began at.
        since = evidence_of(context, WorkRequest(base, start), None)
        return since if since[0].work else found
    return found


def _judged(
    workspace: Workspace, named: str | None, lock: Lock, evidence: Evidence, survey: Survey
) -> list[Graded]:
    """The rules that read a change, at the levels that the base's policy sets for `finalize`."""
    checkout = workspace.repo.checkout
    try:
        base = find_base(workspace, named, branch_of(workspace))
        run = Run(replace(workspace, policy=under_policy_of(workspace, base).policy), base)
    except CloseoutError as error:
        workspace.warn(f"The change was not read. {error.message}")
        return []
    began_at = checkout.commit(lock.head) if lock.head else None
    diff = cache(lambda: diff_of_run(run, run.head, survey, evidence, began_at))
    return judge_change(diff, Grader(run.workspace.policy, "finalize", branch=run.branch))


def _described(graded: Graded) -> str:
    named = [
        shorten(f"{each.path}:{each.line}: {sentence(each.message)}", 400)
        for each in graded.finding.annotations[:_MOST_NAMED]
    ]
    return f"The rule `{graded.rule}` fails. {' '.join(named) or graded.detail}"
