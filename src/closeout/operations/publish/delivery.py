"""The one place that pushes a branch and opens its pull request. Running it again does no harm."""

from closeout.domain.forge.marker import Marker, brief, fingerprint, read_marker
from closeout.domain.forge.publishing import PullDetails
from closeout.domain.forge.repository import ChangeRequest, ChangeRequestState, Proposal
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.result.next_step import suggest
from closeout.operations.context.context import Context
from closeout.operations.context.workspace import Workspace
from closeout.operations.evidence.git_sources import sibling_branches
from closeout.operations.evidence.run import Run, candidates, pipeline_of
from closeout.operations.publish import updating
from closeout.operations.publish.caveats import comment_caveats
from closeout.operations.publish.delivered import Delivered
from closeout.operations.publish.proposal import Delivery, proposal_of, rfc_of
from closeout.operations.publish.pushing import Move, Pusher, push_advice
from closeout.operations.publish.sameness import Sameness
from closeout.operations.publish.settings import attach
from closeout.operations.publish.target import Target, Targets

_READ_BACK_PAUSES = (1, 2, 4)


def deliver(workspace: Workspace, delivery: Delivery) -> Delivered:
    base = delivery.base.target or delivery.base.name
    known = candidates(workspace, delivery.branch, None)
    refs = [each.ref for each in known if each.ref.base_branch == base]
    merged = [ref for ref in refs if ref.head_sha == delivery.tip and ref.is_delivered]
    if merged and not any(ref.is_open for ref in refs):
        return Delivered(merged[-1])
    require_publishable(workspace, delivery)
    provider, options = workspace.repo.provider, delivery.options
    closing = provider.closing_reference(delivery.issue) if delivery.issue else ""
    sameness = Sameness(workspace, delivery.base, delivery.tip)
    pusher = Pusher(workspace, delivery, sameness)
    targets = Targets(workspace, delivery, sameness, pusher.identities)
    with push_advice(workspace):
        target = targets.choose(known)
        existing = target.pull and target.pull.ref
        if delivery.is_partial and existing and existing.state is not ChangeRequestState.DRAFT:
            raise RefusedError(
                f"#{existing.id} is ready for review, so a part of the work is not added to it.",
                "Then run this again.",
            )
        move = pusher.prepare(target)
        is_guarded = options.update or options.auto_merge or delivery.caveats
        before = targets.details(existing.id) if existing and is_guarded else None
        delivery = replace(
            delivery, marker=_marker(delivery, target, move, sameness.change, before)
        )
        proposal = replace(proposal_of(workspace, delivery, closing), source_branch=target.branch)
        if before:
            updating.before_push(workspace, delivery, target, before, move)
        if move.head != target.theirs:
            pusher.push(target, move)
    if existing:
        refreshed = before if target.is_replaceable else None
        ref = _add_to(workspace, delivery, proposal, existing.id, move.head, refreshed)
    else:
        request_id = provider.open_change_request(proposal)
        provider.complete(request_id, proposal)
        ref = _read_back(workspace, request_id, move.head)
    _say_where(workspace, delivery, ref, created=not existing)
    missing = tuple(attach(workspace, ref, options)) if ref.is_open else ()
    return Delivered(ref, not existing, missing, options.update and not target.is_replaceable)


def _marker(
    delivery: Delivery, target: Target, move: Move, change: str, before: PullDetails | None
) -> Marker:
    """The marker for the work. A description that is not refreshed keeps the one that it has."""
    kept = read_marker(target.pull.body) if target.pull and not target.is_replaceable else None
    if kept and kept == delivery.marker:
        return kept
    return replace(
        delivery.marker,
        author=move.author and fingerprint(move.author),
        change=change,
        head=brief(move.head) if target.is_replaceable or not target.theirs else "",
        draft=updating.draft_note(delivery, before),
    )


def _add_to(
    workspace: Workspace,
    delivery: Delivery,
    proposal: Proposal,
    request_id: str,
    head: str,
    refreshed: PullDetails | None,
) -> ChangeRequest:
    """Completes a pull request that was there before. `refreshed` is what --update found."""
    ref = _read_back(workspace, request_id, head)
    if refreshed and ref.is_open and updating.after_push(workspace, delivery, proposal, refreshed):
        ref = _read_back(workspace, request_id, head)
    workspace.repo.provider.complete(request_id, proposal)
    comment_caveats(workspace, delivery, request_id)
    return ref


def _say_where(context: Context, delivery: Delivery, ref: ChangeRequest, *, created: bool) -> None:
    """Warns where the pull request is not the one that a user would expect."""
    built = pipeline_of(context).change_request_id
    if delivery.is_named and ref.source_branch != delivery.branch:
        context.warn(f"--branch is not used: #{ref.id} has this change, on {ref.source_branch}.")
    elif delivery.is_named and created and built:
        context.warn(
            f"This build is for #{built}, but --branch names another branch, so the work is in a "
            f"second pull request, #{ref.id}. Leave out --branch to add it to #{built}."
        )


def require_publishable(workspace: Workspace, delivery: Delivery) -> None:
    base, branch = delivery.base, delivery.branch
    if branch == base.name:
        raise RefusedError(
            f"{branch} is the base branch, and closeout never pushes that.",
            "Pass --branch with a name for the work's own branch.",
        )
    if not base.is_branch and not workspace.repo.is_manual:
        raise RefusedError(f"The base `{base.name}` is not a branch.", "Pass a branch as --base.")
    if (
        not workspace.repo.is_manual
        and workspace.repo.history.fork_point(base.sha, delivery.tip) is None
    ):
        raise RefusedError(
            f"{branch} shares no history with {base.name}, so no pull request can be made of it.",
            f"Make the change on a branch that starts from {base.name}.",
        )
    besides = " but for its RFC" if rfc_of(workspace, delivery) else ""
    if workspace.changes.net(base.sha, delivery.tip):
        return
    empty = f"{branch} has no change against {base.name}{besides}, so it is not published."
    others = [b for b in sibling_branches(Run(workspace, base)).branches if b != base.name]
    if not others:
        raise RefusedError(empty, "Commit the work first.")
    hint = f"This run's work is on {others[0]}. Publish that branch instead."
    raise RefusedError(
        empty,
        f"This run's commits are on {others[0]}: publish that branch.",
        suggest(
            "change-request publish",
            hint,
            branch=others[0],
            base=base.name,
            repo_path=workspace.options.repo_path,
        ),
    )


def _read_back(context: Context, request_id: str, head: str) -> ChangeRequest:
    """The pull request, once the provider shows it at `head`. That can lag a push."""
    for pause in (*_READ_BACK_PAUSES, None):
        found = context.repo.provider.change_request(request_id)
        if found and found.ref.is_delivered and found.ref.head_sha == head:
            return found.ref
        if pause:
            context.clock.sleep(pause)
    raise BlockedError(
        f"The provider does not confirm pull request #{request_id} at {head[:7]}.",
        "Wait a minute, and run this again: it will not open a second one.",
    )
