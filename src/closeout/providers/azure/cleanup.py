"""The cleanup's reads and writes on Azure Repos."""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime
from urllib.parse import quote

from closeout.domain.cleanup.facts import (
    Candidate,
    FreshRead,
    ListedPull,
    Successor,
    WriteReply,
    Writes,
)
from closeout.domain.cleanup.signs import Sign, Signs
from closeout.domain.gate.checks import HARMLESS, PENDING
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.text.moments import stamp_of
from closeout.providers.azure import replies
from closeout.providers.azure.boards import Boards
from closeout.providers.azure.cleanup_reading import PullReader
from closeout.providers.azure.cleanup_signs import SignSource
from closeout.providers.azure.replies import Listing, PullRequest
from closeout.providers.azure.repos import NoPushesError, Repos
from closeout.providers.azure.transport import NotFoundError, Route, Transport
from closeout.providers.protocol import Overview
from closeout.providers.wire import Named, number_of

_HIDING = (
    "The token is a pipeline job's, which by default is shown only the repositories that the job "
    "names. List the others under `uses`, or act through a service connection."
)


class AzureCleanup:
    paces_writes = False

    def __init__(self, api: Transport, repos: Repos, boards: Boards) -> None:
        self._signs = SignSource(api, repos, boards)
        self._reader = PullReader(api, repos)
        self._api = api
        self._repos = repos

    def overview(self, policy_path: str) -> Overview:
        default = replies.branch(self._repos.repository.default_branch or "")
        tip = self.branch_tip(default) if default else None
        return Overview(default or None, self._repos.file_at(tip, policy_path) if tip else None)

    def repositories(self, owner: str) -> list[str]:
        found = self._api.get(Route.REPOSITORY, Listing[replies.GitRepository], repositoryId=None)
        project = self._api.place.project_url
        return [
            f"{project}/_git/{quote(r.name, safe='')}" for r in found.value if not r.is_disabled
        ]

    def hiding(self) -> str | None:
        return _HIDING if self._repos.viewer.is_build_service else None

    def open_pulls(self) -> Iterator[ListedPull]:
        return map(self._reader.listed, self._reader.search(status="active"))

    def merged_pulls(self, opened_since: datetime) -> Iterator[ListedPull]:
        found = self._reader.search(status="completed", minTime=stamp_of(opened_since))
        return (self._reader.listed(pull) for pull in found if pull.creation_date >= opened_since)

    def with_last_comments(self, pulls: Sequence[ListedPull]) -> Iterator[ListedPull]:
        return self._reader.with_last_comments(pulls)

    def details(self, pulls: Sequence[ListedPull]) -> Iterator[Candidate]:
        return self._reader.details(pulls)

    def fresh(self, request_id: str, branch: str) -> FreshRead | None:
        return self._reader.fresh(request_id, branch, with_base=True)

    def fresh_without_base(self, request_id: str, branch: str) -> FreshRead | None:
        return self._reader.fresh(request_id, branch, with_base=False)

    def successor(self, request_id: str) -> Successor | None:
        pull = self._reader.labelled(request_id)
        if pull is None:
            return None
        try:
            push = self._repos.pushes(pull.pull_request_id)[-1]
        except NoPushesError:
            return None
        head = push.head
        checks = self._repos.checks(request_id, push).checks if pull.status == "active" else ()
        failing = any(c.result not in (PENDING, *HARMLESS) for c in checks if not c.is_advisory)
        return Successor(
            self._reader.listed(pull, head),
            failing,
            conflicts=pull.conflicts_at(head),
            # Both "waiting for the author" and "rejected" are negative.
            changes_requested=any(reviewer.vote < 0 for reviewer in pull.reviewers),
            base_sha=replies.sha_of(pull.last_merge_target_commit),
        )

    def successors(self, request_ids: Sequence[str]) -> Mapping[str, Successor | None]:
        return {}

    def signs(self, pulls: Sequence[ListedPull], wanted: Set[Sign]) -> Mapping[str, Signs]:
        return self._signs.read(((pull.id, pull.head) for pull in pulls), wanted)

    def users_of(self, branch: str) -> Sequence[str]:
        return [*self._reader.open_at("source", branch), *self._reader.open_at("target", branch)]

    def write(self, pull: ListedPull, writes: Writes) -> WriteReply | None:
        return self._api.retrier.once(lambda: self._write(pull, writes))

    def reopen(self, request_id: str) -> None:
        number, active = number_of(request_id), {"status": "active"}
        self._api.retrier.until(
            lambda: self._api.send("PATCH", Route.PULLS, PullRequest, active, pullRequestId=number),
            lambda: (pull := self._repos.pull(request_id)) is not None and pull.status == "active",
        )

    def delete_branch(self, branch: str, head: str) -> None:
        update = [{"name": f"refs/heads/{branch}", "oldObjectId": head, "newObjectId": "0" * 40}]
        found = self._api.retrier.once(
            lambda: self._api.send("POST", Route.REFS, Listing[replies.RefUpdate], update)
        )
        # The reply is 200 whatever became of the ref.
        for result in (result for result in (found.value if found else ()) if not result.success):
            cause = f"Azure DevOps kept the branch {branch}: {result.update_status}."
            if "ermission" in result.update_status or "force" in result.update_status:
                raise BlockedError(cause, self._api.place.grant("ForcePush"))
            raise RefusedError(cause, "Delete it by hand if it is not needed.")

    def branch_tip(self, branch: str) -> str | None:
        return self._repos.branch_tip(branch)

    def _write(self, pull: ListedPull, writes: Writes) -> WriteReply:
        send, number = self._api.send, number_of(pull.id)
        state, labels = pull.state, list(pull.labels)
        if writes.label:
            labels.append(
                send("POST", Route.LABELS, Named, {"name": writes.label}, pullRequestId=number).name
            )
        if writes.unlabel:
            labels = self._unlabel(number, writes.unlabel)
        if writes.comment:
            self._repos.start_thread(number, writes.comment)
        if writes.close:
            closed = send(
                "PATCH", Route.PULLS, PullRequest, {"status": "abandoned"}, pullRequestId=number
            )
            state = closed.summary("", None).ref.state
        return WriteReply(state, tuple(labels))

    def _unlabel(self, number: int, name: str) -> list[str]:
        """Takes a label off, and gives those that are left. Another run may have been first."""
        try:
            self._api.delete(Route.LABELS, pullRequestId=number, labelIdOrName=name)
        except NotFoundError:
            left = [label.name for label in self._repos.labels(number)]
            if name.casefold() in map(str.casefold, left):
                raise
            return left
        return [label.name for label in self._repos.labels(number)]
