"""Finds the pull request that holds a run's work, and publishes the work first if asked to."""

from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.result.next_step import rerun
from closeout.operations.evidence.run import find_own, pipeline_of
from closeout.operations.finalize.collect import Handling, Work
from closeout.operations.gate.change_request import read_facts, with_trial_merge
from closeout.operations.publish import branching
from closeout.operations.publish.delivered import Delivered
from closeout.operations.publish.proposal import Delivery
from closeout.operations.publish.sameness import carries
from closeout.rules.engine.facts import Found


def publish_work(work: Work, delivery: Delivery | None, how: Handling) -> Delivered | None:
    """Publishes the work, if there is any to publish and that was asked for."""
    workspace = work.run.workspace
    if not (delivery and how.publish) or _from_fork(work, delivery, how):
        return None
    from closeout.operations.publish.delivery import deliver

    unmerged = workspace.changes.net(work.run.base.sha, delivery.tip)
    return deliver(workspace, delivery) if unmerged else None


def pull_request_of(
    work: Work, delivery: Delivery | None, how: Handling, delivered: Delivered | None
) -> Found:
    workspace, base = work.run.workspace, work.run.base
    if workspace.options.offline:
        raise BlockedError("--offline keeps the provider from being asked.", "Leave it out.")
    known = delivered.ref.id if delivered else _from_fork(work, delivery, how)
    request_id = known or _look_up(work, delivery)
    pull = with_trial_merge(workspace, read_facts(workspace, request_id))
    if delivered and delivered.ref.head_sha == pull.ref.head_sha:
        return Found(pull)
    if delivery and not carries(workspace, base, pull.ref.head_sha, delivery.tip):
        return Found(pull, lacks=delivery.tip)
    return Found(pull)


def _from_fork(work: Work, delivery: Delivery | None, how: Handling) -> str | None:
    """The build's pull request, if the work belongs to it and it comes from a fork.

    closeout cannot push there, and must not open a second one.
    """
    run, pipeline = work.run, pipeline_of(work.run.workspace)
    if pipeline.from_fork and run.local_branch is None:
        return pipeline.change_request_id
    if delivery and pipeline.change_request_id and not how.naming.branch:
        followed = branching.followed(run.workspace, run.base, delivery.tip)
        return pipeline.change_request_id if followed and followed.from_fork else None
    return None


def _look_up(work: Work, delivery: Delivery | None) -> str:
    run = work.run
    workspace, base = run.workspace, run.base
    unmerged = delivery and workspace.changes.net(base.sha, delivery.tip)
    shown = next((r.change_request for r in work.evidence.work if r.change_request), None)
    branch, tip = (delivery.branch, delivery.tip) if delivery else (run.branch, run.head)
    own = None
    if (delivery or not shown) and branch and branch != base.name:
        own = find_own(workspace, branch, base.target, tip)
    if shown and delivery and not carries(workspace, base, shown.ref.head_sha, delivery.tip):
        shown = None
    if found := own or shown:
        return found.ref.id
    _ = workspace.repo.provider
    if not unmerged:
        raise RefusedError(
            f"No pull request comes from {branch or 'this commit'}.",
            "Have the work go through a pull request.",
        )
    raise RefusedError(
        f"The work on {branch} is not published.",
        "Pass --publish, or open its pull request.",
        rerun("The work is committed but not published. This publishes it.", publish=True),
    )
