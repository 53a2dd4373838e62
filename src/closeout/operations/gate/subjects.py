"""Works out which pull requests a run of the gate is about, and at which commit."""

from msgspec import Struct

from closeout.domain.forge.pipeline import WakeUp
from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.status import CONTEXT, Standing, is_own
from closeout.domain.records import replace
from closeout.domain.result.errors import RefusedError
from closeout.operations.context.context import Context
from closeout.operations.context.policy import policy_path
from closeout.operations.gate import change_request


class Subject(Struct, frozen=True):
    """A pull request to judge."""

    request_id: str
    head: str | None = None
    """The commit that it has to be at. None stands for whichever it is at now."""
    queue_commit: str | None = None
    """The merge queue's commit, whose checks count in place of the head's."""
    facts: ChangeRequestFacts | None = None
    """The pull request, if it has just been read."""
    local_head: str | None = None
    """The checkout's commit, if the pull request was found by the branch that is checked out."""


class NothingToJudgeError(RefusedError):
    """The event that woke the gate concerns no open pull request."""


def subject_of(context: Context, request_id: str | None, base: str | None = None) -> Subject:
    """The pull request with this id, or else that of the branch. CI may name its commit."""
    pipeline, local_head = context.pipeline, None
    if request_id is None:
        request_id = change_request.id_for_branch(context, base=base)
        local_head = context.repo.checkout.head()
    number = request_id.strip().lstrip("#!")
    if number != pipeline.change_request_id:
        return Subject(request_id, local_head=local_head)
    if pipeline.event == "merge_group":
        return Subject(number, queue_commit=pipeline.head_sha)
    # A comment on a pull request runs on the default branch, so its commit is not the head.
    return Subject(number, pipeline.head_sha if pipeline.base is not None else None)


def wake_up_of(context: Context, *, always: bool) -> WakeUp | None:
    """The change of checks that this run is about, unless the job checked out a branch to judge."""
    woken = context.pipeline.wake_up
    if woken is None or always:
        return woken
    checkout = context.repo.optional_checkout
    branch = checkout.branch() if checkout else None
    return woken if branch in (None, context.pipeline.default_branch) else None


def on_commit(context: Context, woken: WakeUp) -> tuple[Standing, list[Subject]]:
    """Every open pull request whose head is the commit, and the one that is queued as it."""
    if is_own(woken.status or ""):
        raise NothingToJudgeError(
            f"The gate's own status, {CONTEXT}, started this run.", "Nothing is needed."
        )
    board = context.repo.provider.statuses()
    standing = board.on_commit(woken, policy_path(context))
    subjects = _sharing(standing)
    if queued := woken.queued:
        subjects.insert(0, Subject(queued, None, woken.commit, standing.facts.get(queued)))
    if not subjects:
        raise NothingToJudgeError(
            f"No open pull request is at {woken.commit[:7]}.",
            "Nothing is needed. A pull request that has moved on is judged at its newest commit.",
        )
    return standing, subjects


def beside(context: Context, subject: Subject) -> tuple[Standing, list[Subject]]:
    """One pull request first, and then the others that share its status."""
    if subject.queue_commit:
        return on_commit(context, WakeUp(subject.queue_commit, queued=subject.request_id))
    request_id = subject.request_id
    standing = context.repo.provider.statuses().of_pull(request_id, policy_path(context))
    if standing is None:
        raise change_request.no_such(request_id)
    facts = next(iter(standing.facts.values()), None)
    number = facts.ref.id if facts else request_id
    first = replace(subject, request_id=number, head=subject.head or standing.commit, facts=facts)
    others = [other for other in _sharing(standing) if other.request_id != number]
    return standing, [first, *others] if first.head == standing.commit else [first]


def _sharing(standing: Standing) -> list[Subject]:
    return [Subject(n, standing.commit, facts=standing.facts.get(n)) for n in standing.pulls]
