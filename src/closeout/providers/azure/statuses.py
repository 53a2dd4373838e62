"""The gate's status on Azure DevOps, where it belongs to one iteration of one pull request."""

from collections.abc import Callable

from closeout.domain.forge.pipeline import WakeUp
from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.status import CONTEXT, GateStatus, Standing, is_own
from closeout.domain.result.errors import RefusedError
from closeout.domain.text.words import shorten
from closeout.providers.azure.replies import Listing, Status
from closeout.providers.azure.repos import Repos
from closeout.providers.azure.transport import Route, Transport
from closeout.providers.wire import number_of

_STATES = {"pending": "pending", "success": "succeeded", "failure": "failed"}
_LONGEST_DESCRIPTION = 200
"""Azure documents no limit. This much fits the line that it shows."""


class AzureStatuses:
    def __init__(
        self, api: Transport, repos: Repos, facts: Callable[[str, str], ChangeRequestFacts | None]
    ) -> None:
        self._api, self._repos, self._facts = api, repos, facts
        self._iterations: dict[str | None, int] = {}
        """The newest iteration of each commit. A new target branch makes another."""

    def of_pull(self, request_id: str, policy_path: str) -> Standing | None:
        if self._repos.pull(request_id) is None:
            return None
        seen = self.history(request_id, "")
        facts = self._facts(request_id, policy_path)
        if facts is None:
            return None
        self._newest_push(request_id)
        last = seen[-1] if seen else None
        return Standing(facts.ref.head_sha or "", (), last, {facts.ref.id: facts})

    def on_commit(self, woken: WakeUp, policy_path: str) -> Standing:
        raise RefusedError(
            "Azure DevOps does not find pull requests by their commit.", "Pass --change-request ID."
        )

    def head_of(self, request_id: str) -> str | None:
        self._api.retrier.try_again()
        return self._newest_push(request_id)

    def post(self, request_id: str | None, commit: str | None, status: GateStatus) -> str:
        """A failure whose iteration could not be read goes on the pull request as a whole."""
        genre, _, name = CONTEXT.partition("/")
        fields = {
            "context": {"genre": genre, "name": name},
            "state": _STATES[status.state],
            "description": shorten(status.description, _LONGEST_DESCRIPTION),
            "targetUrl": status.url,
            "iterationId": self._iterations.get(commit),
        }
        request = {key: value for key, value in fields.items() if value}
        number = number_of(request_id or "")
        self._api.retrier.try_again()
        # The same status twice does no harm, so there is nothing to look up before a retry.
        posted = self._api.retrier.read(
            lambda: self._api.send("POST", Route.STATUSES, Status, request, pullRequestId=number)
        )
        return str(posted.id)

    def history(self, request_id: str | None, commit: str) -> list[str]:
        number = number_of(request_id or "")
        listed = self._api.get(Route.STATUSES, Listing[Status], pullRequestId=number).value
        own = (s.id for s in listed if is_own(f"{s.context.genre}/{s.context.name}"))
        return [str(number) for number in sorted(own)]

    def _newest_push(self, request_id: str) -> str:
        pushes = self._repos.pushes(number_of(request_id))
        self._iterations = {push.head: push.id for push in pushes}
        return pushes[-1].head
