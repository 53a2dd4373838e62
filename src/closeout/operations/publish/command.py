"""`change-request publish`: push a branch and open its pull request, once."""

from msgspec import Struct

from closeout.domain.forge.publishing import PublishOptions
from closeout.domain.records import replace
from closeout.domain.result.data.publish import PublishData
from closeout.domain.result.envelope import Result, Status
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.rfc.names import BRANCH_PREFIX
from closeout.operations.context.context import Context
from closeout.operations.context.policy import under_policy_of
from closeout.operations.evidence.records import note_end, read_record
from closeout.operations.evidence.run import branch_of, find_base
from closeout.operations.evidence.scoping import scoped_to_run, survey_of
from closeout.operations.publish.branching import Naming, checked_branch, choose_branch
from closeout.operations.publish.delivered import Delivered, finish
from closeout.operations.publish.delivery import deliver, require_publishable
from closeout.operations.publish.proposal import Delivery, manual_steps
from closeout.operations.publish.settings import error_of
from closeout.operations.publish.status import describe
from closeout.operations.publish.text_options import TextOptions


class PublishRequest(Struct, frozen=True):
    """The flags of `change-request publish`."""

    text_options: TextOptions = TextOptions()
    base: str | None = None
    branch: str | None = None
    issue: str | None = None
    draft: bool = False
    rfc: str | None = None
    options: PublishOptions = PublishOptions()


def publish(context: Context, request: PublishRequest) -> Result[PublishData]:
    text_options, named = request.text_options, checked_branch(context, request.branch)
    body = text_options.text(context)
    branch, rfc = named or branch_of(context), None
    if request.rfc or (branch or "").startswith(BRANCH_PREFIX):
        from closeout.operations.rfc import publishing

        rfc = publishing.to_publish(context, request.rfc, named if request.rfc else branch)
        context, branch = (rfc.context, rfc.branch) if rfc else (context, branch)
    checkout = context.repo.checkout
    options = request.options
    if (branch is None and not options.update) or checkout.head() is None:
        what = "HEAD is detached." if checkout.head() else "There is no commit yet."
        raise CloseoutError(what, "Commit the work on a branch, or name one with --branch.")
    base = find_base(context, request.base, branch)
    workspace = replace(under_policy_of(context, base), branch=branch)
    workspace = scoped_to_run(workspace, base, read_record(context))
    if rfc:
        publishing.settle(workspace, rfc)
    tips = checkout.local_branches()
    if rfc and branch != branch_of(context):
        tips = checkout.tracking_branches() | tips
    tip = tips.get((branch if rfc else named) or "") or checkout.head() or ""
    marker = text_options.marker(context)
    if branch is None or (options.update and branch == base.name):
        branch = choose_branch(workspace, base, Naming(marker, named, update=True), tip)
    delivery = Delivery(
        *(base, branch, tip, marker, text_options.title or "", body, request.issue, request.draft),
        options=options,
        is_named=branch == named,
    )
    if survey_of(workspace).work:
        context.warn("There are uncommitted edits, and they are not published.")
    if context.repo.is_manual:
        require_publishable(workspace, delivery)
        steps = manual_steps(workspace, delivery)
        data = PublishData(change_request=None, manual_action=steps, head_sha=tip)
        return Result(Status.MANUAL_REQUIRED, steps, data)
    try:
        delivered = deliver(workspace, delivery)
    except BlockedError as error:
        # `terminal-state` needs the commit, to tell this work's pull request from an older one.
        data = PublishData(error=error.message, change_request=None, head_sha=tip)
        return Result(Status.BLOCKED, error.explanation, data)
    note_end(context, tip)
    return _result(context, delivery, delivered)


def _result(context: Context, delivery: Delivery, delivered: Delivered) -> Result[PublishData]:
    ref, created = delivered.ref, delivered.created
    missing = finish(context, delivery, delivered, is_success=True)
    if not missing:
        return describe(context, ref).holding(PublishData(change_request=ref, created=created))
    error = error_of(ref, missing)
    names = [each.what for each in missing]
    data = PublishData(error=error.message, change_request=ref, created=created, missing=names)
    status = Status.BLOCKED if isinstance(error, BlockedError) else Status.FAILED
    return Result(status, error.explanation, data)
