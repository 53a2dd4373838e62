"""The last part of `finalize`: what is done to a pull request once the run's outcome is known."""

from closeout.domain.gate.findings import Outcome, from_error, skipped
from closeout.domain.records import replace
from closeout.domain.result.choosing_state import GradedRun, decide
from closeout.operations.context.context import Context
from closeout.operations.finalize.judging import Judged
from closeout.operations.publish.caveats import withdraw_caveats
from closeout.operations.publish.delivered import finish
from closeout.operations.publish.proposal import Delivery
from closeout.operations.publish.settings import error_of
from closeout.rules import change_request


def settled(
    context: Context, delivery: Delivery | None, judged: Judged, *, allow_no_op: bool
) -> tuple[GradedRun, list[str]]:
    """The run as it ends, and the settings that its pull request lacks."""
    run, published = judged.graded_run, judged.published
    if judged.declined and allow_no_op and delivery and not delivery.caveats:
        return _as_no_op(run, judged.declined.message), []
    if delivery is None or published is None:
        return run, []
    is_success = decide(run).state.is_success
    if is_success and published.ref.is_open and not (published.created or delivery.caveats):
        withdraw_caveats(context, delivery, published.ref.id)
    if missing := finish(context, delivery, published, is_success=is_success):
        obstacle = from_error(error_of(published.ref, missing))
        run = replace(run, obstacles=(*run.obstacles, obstacle))
    return run, [each.what for each in missing]


def _as_no_op(run: GradedRun, reason: str) -> GradedRun:
    """A declined change leaves nothing to review, whatever the other rules make of it."""
    rules = [
        replace(each, outcome=Outcome.SKIP, finding=skipped(reason))
        if each.rule == change_request.RULE.id or each.outcome is Outcome.FAIL
        else each
        for each in run.rules
    ]
    return replace(run, rules=rules, obstacles=(), no_op_granted=True, no_op_reason=reason)
