"""Turns a pull request's policy evaluations and statuses into checks."""

from collections.abc import Iterator, Sequence

from closeout.domain.gate.checks import PENDING, SKIPPED, SUCCESS, Check, CommitChecks
from closeout.domain.gate.standing import newest
from closeout.domain.records import replace
from closeout.providers.azure.replies import BuildContext, Evaluation, Iteration, Status

BUILD_POLICY = "0609b952-1397-4640-95ec-e00a01b2c241"
STATUS_POLICY = "cbdc66da-9728-4af8-aada-9a5a32e4a226"
REVIEWERS_POLICY = "fa4e907d-c16b-4a4c-9dfa-4906e5d171dd"

_DRAFT = "not queued, as this is a draft"
_MANUAL = "not queued, as its trigger is manual"
_EXPIRED = "expired"
_RESULTS = {
    **dict.fromkeys(("queued", "running", "pending", "notSet"), PENDING),
    **dict.fromkeys(("approved", "succeeded"), SUCCESS),
    "notApplicable": SKIPPED,
}


def unnamed(definition: int | str | None) -> str:
    """What a build is called when neither its policy nor its evaluation has a name."""
    return f"pipeline {definition}"


def is_voted_down(evaluation: Evaluation) -> bool:
    """Whether it is a required policy on the number of reviewers, which a vote has rejected."""
    policy = evaluation.configuration
    binds = policy.type.id == REVIEWERS_POLICY and policy.is_enabled and policy.is_blocking
    return binds and evaluation.status == "rejected"


def _context(genre: str | None, name: str | None) -> str:
    return "/".join(filter(None, (genre, name)))


def checks_of(
    evaluations: Sequence[Evaluation],
    statuses: Sequence[Status],
    push: Iteration,
    project_url: str,
    *,
    draft: bool,
) -> CommitChecks:
    """The checks of a push, without the policies on reviewers, comments and work items."""
    enabled = [evaluation for evaluation in evaluations if evaluation.configuration.is_enabled]
    builds = list(_builds(enabled, push, project_url, draft=draft))
    policies = list(_status_policies(enabled, push))
    # A required policy speaks for the status that it names. An optional one makes it advisory.
    required = [check for check in policies if not check.is_advisory and check.result != SKIPPED]
    spoken_for = {check.name.casefold() for check in required}
    named = {check.name.casefold() for check in policies}
    free = (
        replace(check, is_advisory=True) if check.name.casefold() in named else check
        for check in _statuses(statuses, push)
        if check.name.casefold() not in spoken_for
    )
    return CommitChecks(
        (*(build for build in builds if build.result != SKIPPED), *required, *free),
        filtered_out=tuple(build for build in builds if build.result == SKIPPED),
    )


def _of_policy(evaluation: Evaluation, name: str, push: Iteration) -> Check:
    app = f"policy {evaluation.configuration.id}"
    return Check(
        app,
        app,
        name,
        _RESULTS.get(evaluation.status, evaluation.status),
        appeared_at=max(evaluation.started_date or push.created_date, push.created_date),
        is_advisory=not evaluation.configuration.is_blocking,
        is_required=evaluation.configuration.is_blocking,
        ended_at=evaluation.completed_date and max(evaluation.completed_date, push.created_date),
    )


def _status_policies(enabled: Sequence[Evaluation], push: Iteration) -> Iterator[Check]:
    for evaluation in enabled:
        policy = evaluation.configuration
        if policy.type.id == STATUS_POLICY:
            name = _context(policy.settings.status_genre, policy.settings.status_name)
            yield _of_policy(evaluation, name, push)


def _builds(
    enabled: Sequence[Evaluation], push: Iteration, project_url: str, *, draft: bool
) -> Iterator[Check]:
    for evaluation in (e for e in enabled if e.configuration.type.id == BUILD_POLICY):
        settings, build = evaluation.configuration.settings, evaluation.context or BuildContext()
        definition = settings.build_definition_id
        name = settings.display_name or build.build_definition_name or unnamed(definition)
        result = _build_result(evaluation, push, draft=draft)
        yield replace(
            _of_policy(evaluation, name, push),
            id=f"definition:{definition}",
            result=result,
            url=f"{project_url}/_build/results?buildId={build.build_id}"
            if build.build_id
            else None,
            handle=str(build.build_id or ""),
            queue_id=evaluation.evaluation_id if result in (_DRAFT, _MANUAL, _EXPIRED) else "",
        )


def _build_result(evaluation: Evaluation, push: Iteration, *, draft: bool) -> str:
    settings, build = evaluation.configuration.settings, evaluation.context or BuildContext()
    result = _RESULTS.get(evaluation.status, evaluation.status)
    if result == SKIPPED:
        return result
    outdated = build.last_merge_source_commit_id not in (None, push.head)
    # Waiting does not help with a build that Azure will not start by itself.
    if outdated or (result == PENDING and build.build_id is None):
        return _DRAFT if draft else _MANUAL if settings.manual_queue_only else PENDING
    if build.is_expired:
        return PENDING if settings.requeues and not draft else _EXPIRED
    return result


def _statuses(statuses: Sequence[Status], push: Iteration) -> Iterator[Check]:
    current = {f"status:{s.id}": s for s in statuses if s.iteration_id in (None, push.id)}
    for check in newest(_of_status(key, status, push) for key, status in current.items()):
        status = current[check.id]
        # A status for the whole pull request outlives a push, but proves nothing about it.
        outdated = status.iteration_id is None and status.creation_date < push.created_date
        if not (outdated and check.result == SUCCESS):
            yield check


def _of_status(check_id: str, status: Status, push: Iteration) -> Check:
    genre, name = status.context.genre, status.context.name
    # Azure's own services post these whether or not a team has chosen to require them.
    is_built_in = (
        name.casefold() == "codecoverage" or (genre or "").casefold() == "advancedsecurity"
    )
    return Check(
        check_id,
        "status",
        _context(genre, name),
        _RESULTS.get(status.state, status.state),
        status.id,
        status.target_url,
        appeared_at=max(status.creation_date, push.created_date),
        is_advisory=is_built_in or status.state == "notSet",
        description=status.description or "",
        ended_at=max(status.creation_date, push.created_date),
    )
