"""The requests to Azure Repos that the adapter and its cleanup share."""

import re
from contextlib import suppress
from functools import cached_property

from closeout.domain.forge.repository import ChangeRequestSummary
from closeout.domain.gate.checks import Check, CommitChecks
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.providers.azure import replies
from closeout.providers.azure.checks import checks_of, unnamed
from closeout.providers.azure.replies import Listing, PullRequest, sha_of
from closeout.providers.azure.transport import NotFoundError, Route, Transport, endless
from closeout.providers.wire import Named, number_of

_CHANGES_PAGE = 2000
_NO_SUCH_VERSION = "TF401175"
MOST_LISTED_PULLS = 1000
"""The largest page of pull requests."""
LISTED_DESCRIPTION = 400
"""A list of pull requests cuts each description to this length."""


def _version(kind: str, name: str) -> dict[str, str]:
    return {"versionDescriptor.version": name, "versionDescriptor.versionType": kind}


class NoPushesError(BlockedError):
    """Azure listed no iterations of a pull request, so neither its head nor its diff is known."""


class Repos:
    def __init__(self, api: Transport) -> None:
        self._api = api
        self._drafts: set[int] = set()
        self._pipelines: dict[str, str] = {}
        self._last_threads: dict[int, list[replies.Thread]] = {}

    @cached_property
    def repository(self) -> replies.GitRepository:
        return self._api.get(Route.REPOSITORY, replies.GitRepository)

    def pull(self, request_id: str) -> PullRequest | None:
        """Reads one pull request with its whole description, which lists cut to 400 characters."""
        pull = self._api.find(
            Route.PULLS, PullRequest, "TF401180", pullRequestId=number_of(request_id)
        )
        if pull:
            (self._drafts.add if pull.is_draft else self._drafts.discard)(pull.pull_request_id)
        # Ids run across the whole organization.
        return pull if pull and pull.repository.id == self.repository.id else None

    def summary(self, pull: PullRequest) -> ChangeRequestSummary:
        head = pull.merged_head
        if pull.status == "active":
            head = self.pushes(pull.pull_request_id)[-1].head
        return pull.summary(self._api.place.repository_url, head)

    def pushes(self, number: int) -> list[replies.Iteration]:
        with suppress(RefusedError):
            shape = Listing[replies.Iteration]
            if found := self._api.get(Route.ITERATIONS, shape, pullRequestId=number).value:
                return sorted(found, key=lambda push: push.id)
        raise NoPushesError(
            f"Azure DevOps lists no push for pull request {number}. It keeps none for one of over "
            "100,000 files, or one opened with supportsIterations=false.",
            "Run this again. If it stays so, open the pull request anew, or split it.",
        )

    def threads(self, number: int) -> list[replies.Thread]:
        found = self._api.get(Route.THREADS, Listing[replies.Thread], pullRequestId=number).value
        self._last_threads = {number: found}
        return found

    def known_threads(self, number: int) -> list[replies.Thread]:
        """The threads as they were just read, or else as they are now."""
        known = self._last_threads.get(number)
        return self.threads(number) if known is None else known

    def files(self, number: int, push: int) -> tuple[str, ...]:
        entries, skip = [], 0
        while True:
            query = {"$top": _CHANGES_PAGE, "$skip": skip}
            page = self._api.get(
                Route.CHANGES, replies.Changes, query, pullRequestId=number, iterationId=push
            )
            entries += page.change_entries
            if not page.next_skip:
                return tuple(
                    dict.fromkeys(e.path for e in entries if e.path and not e.item.is_folder)
                )
            if page.next_skip <= skip:
                raise endless()
            skip = page.next_skip

    def tip(self, pull: PullRequest) -> str | None:
        tip = self.branch_tip(replies.branch(pull.target_ref_name))
        if tip is None and pull.status == "active":
            raise RefusedError(
                f"The base branch {replies.branch(pull.target_ref_name)} no longer exists.",
                "Change the pull request's target branch.",
            )
        return tip

    def changes_base(self, pull: PullRequest, base: str | None) -> bool | None:
        trial = sha_of(pull.last_merge_commit)
        fresh = pull.merge_status == "succeeded" and sha_of(pull.last_merge_target_commit) == base
        if pull.status != "active" or not (trial and base and fresh):
            return None
        merged, before = (
            self._api.get(Route.COMMIT, replies.Commit, commitId=c) for c in (trial, base)
        )
        return merged.tree_id != before.tree_id

    def file_at(self, commit: str, path: str) -> bytes | None:
        return self._file(path, _version("commit", commit))

    def file_at_ref(self, ref: str | None, path: str) -> bytes | None:
        """Azure has to be told a ref's kind, so a name is tried as a branch and then as a tag."""
        if ref is None:
            return self._file(path, {})
        if re.fullmatch(r"[0-9a-fA-F]{40}", ref):
            return self.file_at(ref, path)
        for kind, prefix in (("branch", "refs/heads/"), ("tag", "refs/tags/")):
            if ref.startswith(prefix) or not ref.startswith("refs/"):
                try:
                    return self._file(path, _version(kind, ref.removeprefix(prefix)))
                except NotFoundError as error:
                    if _NO_SUCH_VERSION not in error.message:
                        raise
        return None

    def _file(self, path: str, version: dict[str, str]) -> bytes | None:
        item = self._api.find(Route.ITEM, replies.Item, "TF401174", {"path": f"/{path}", **version})
        return self._api.blob(item.object_id) if item else None

    def checks(self, request_id: str, push: replies.Iteration | None = None) -> CommitChecks:
        """The checks of the newest push, which is the only one that policies are evaluated for."""
        number = number_of(request_id)
        push = push or self.pushes(number)[-1]
        evaluations = self.evaluations(number)
        statuses = self._api.get(Route.STATUSES, Listing[replies.Status], pullRequestId=number)
        project, draft = self._api.place.project_url, number in self._drafts
        found = checks_of(evaluations, statuses.value, push, project, draft=draft)
        return replace(found, checks=tuple(map(self._named, found.checks)))

    def _named(self, check: Check) -> Check:
        """A build that somebody has to queue, under its pipeline's name if it has no other."""
        definition = check.id.removeprefix("definition:")
        if not check.queue_id or check.name != unnamed(definition):
            return check
        if definition not in self._pipelines:
            self._pipelines[definition] = check.name
            with suppress(BlockedError, RefusedError):
                found = self._api.get_once(Route.DEFINITION, Named, definitionId=definition)
                self._pipelines[definition] = found.name
        return replace(check, name=self._pipelines[definition], aliases=(check.name,))

    def evaluations(self, number: int) -> list[replies.Evaluation]:
        # This is not the pull request's own artifactId.
        artifact = f"vstfs:///CodeReview/CodeReviewId/{self.repository.project.id}/{number}"
        query = {"artifactId": artifact, "includeNotApplicable": "true"}
        return self._api.paged(Route.EVALUATIONS, Listing[replies.Evaluation], query)

    @cached_property
    def viewer(self) -> replies.Viewer:
        """The token's own identity."""
        return self._api.get(Route.CONNECTION, replies.Connection).authenticated_user

    @property
    def me(self) -> str:
        return self.viewer.id

    def labels(self, number: int) -> list[Named]:
        """Reads a pull request's labels, which the reply for a single pull request leaves out."""
        return self._api.get(Route.LABELS, Listing[Named], pullRequestId=number).value

    def branch_tip(self, branch: str) -> str | None:
        # The filter is a prefix, so it also finds longer names.
        refs = self._api.continued(Route.REFS, Listing[replies.Ref], {"filter": f"heads/{branch}"})
        return next((ref.object_id for ref in refs if ref.name == f"refs/heads/{branch}"), None)

    def start_thread(self, number: int, content: str) -> replies.Thread:
        # An active thread would hold up the merge under a comment-resolution policy.
        comment = {"parentCommentId": 0, "content": content, "commentType": "text"}
        request = {"comments": [comment], "status": "closed"}
        return self._api.send("POST", Route.THREADS, replies.Thread, request, pullRequestId=number)
