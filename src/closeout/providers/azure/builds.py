"""Queues the builds of a pull request's policies."""

from collections.abc import Sequence
from functools import partial

from closeout.domain.gate.checks import Check
from closeout.domain.result.errors import BlockedError
from closeout.domain.text.words import listing
from closeout.providers.azure.replies import Evaluation
from closeout.providers.azure.repos import Repos
from closeout.providers.azure.transport import Route, Transport

_PAUSES = (1, 2, 4, 8, 15, 30)
"""An evaluation names its build only once Azure has made that."""


def queue_builds(api: Transport, repos: Repos, request_id: str, builds: Sequence[Check]) -> None:
    def waiting(among: Sequence[Check]) -> list[str]:
        unstarted = {check.queue_id for check in repos.checks(request_id).checks}
        return [build.label for build in among if build.queue_id in unstarted]

    def has_started(build: Check) -> bool:
        return not waiting([build])

    for build in builds:
        # Queueing a build again would cancel the one that runs.
        api.retrier.until(
            partial(
                api.send, "PATCH", Route.EVALUATION, Evaluation, None, evaluationId=build.queue_id
            ),
            partial(has_started, build),
        )
    pauses = iter(_PAUSES)
    while left := waiting(builds):
        if (pause := next(pauses, None)) is None:
            raise BlockedError(
                f"Azure DevOps took the request to queue {listing(left)}, but shows no build.",
                "Check that the pipeline is enabled and that the pull request has no conflict. "
                "The token's identity may need the pipeline's permission Queue builds.",
            )
        api.clock.sleep(pause)
