"""Turns a graded run into the result of a gate or a finalize."""

from closeout.domain.gate.findings import Kind, Outcome, judged_data
from closeout.domain.records import replace
from closeout.domain.result.choosing_state import GradedRun, decide
from closeout.domain.result.data.gate import GateData
from closeout.domain.result.envelope import Result
from closeout.operations.context.context import Context
from closeout.operations.gate.feedback import gather_feedback
from closeout.operations.gate.stamping import Origin, stamp


def conclude(
    context: Context, graded_run: GradedRun, evidence: list[str], origin: Origin | None = None
) -> Result[GateData]:
    detection, found = context.repo.detection, graded_run.change_request
    used = [f"change_requests={detection.capabilities.change_requests}", *evidence]
    if found:
        used += [f"change_request.id={found.id}", f"change_request.state={found.state}"]
        used += [f"change_request.head={found.head_sha}"]
    used += [f"rule.{graded.rule}={graded.outcome}" for graded in graded_run.rules]
    is_blocked = any(obstacle.kind is Kind.BLOCKED for obstacle in graded_run.obstacles)
    for graded in graded_run.rules:
        if graded.outcome is Outcome.WARN and not (
            is_blocked and graded.finding.kind is Kind.BLOCKED
        ):
            context.warn(f"{graded.rule}: {graded.detail}")
    result = decide(graded_run).result(detection.provider, used)
    feedback = gather_feedback(context, graded_run, result.data.terminal_state)
    result = replace(result, feedback=feedback)
    judged = judged_data(graded_run.rules)
    run = stamp(context, origin or Origin(), graded_run.pull.summary if graded_run.pull else None)
    stamped = result.data.model_copy(update={"run": run})
    data = GateData.model_construct(**dict(stamped), **dict(judged), change_request=found)
    return result.holding(data)
