"""The provider protocol, on github.com and GitHub Enterprise."""

import base64
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import TypeVar
from urllib.parse import quote, urlencode

from closeout.domain.forge.marker import Marker, read_marker
from closeout.domain.forge.pipeline import OwnJob
from closeout.domain.forge.repository import (
    Capability,
    ChangeRequestFacts,
    ChangeRequestSummary,
    ItemDraft,
    LabelHistory,
    Proposal,
    TrackingItem,
)
from closeout.domain.gate.checks import Check, CommitChecks
from closeout.domain.gate.diff import Patch
from closeout.domain.gate.remarks import Remarks
from closeout.domain.result.errors import BlockedError
from closeout.providers.fitting import TextLimits, fit_markdown
from closeout.providers.github import checks, queries, replies
from closeout.providers.github.failures import HiddenError
from closeout.providers.github.remarks import read_remarks
from closeout.providers.github.replies import Page
from closeout.providers.github.transport import Transport
from closeout.providers.protocol import Archive, CleanupProvider, Probe, StatusBoard
from closeout.providers.publishing import Publisher
from closeout.providers.wire import number_of

T = TypeVar("T")

_PULL = "repository.pullRequest"
_READ = "pull-requests: read"
_WRITE = "pull-requests: write"


class GitHub:
    proposal_limits = item_limits = TextLimits()

    def __init__(self, api: Transport) -> None:
        self._api = api
        self._cleanup: CleanupProvider | None = None

    def cleanup(self) -> CleanupProvider:
        from closeout.providers.github.cleanup import GitHubCleanup

        self._cleanup = self._cleanup or GitHubCleanup(self._api, self._content)
        return self._cleanup

    def archive(self) -> Archive:
        from closeout.providers.github.archive import GitHubArchive

        return GitHubArchive(self._api)

    def statuses(self) -> StatusBoard:
        from closeout.providers.github.statuses import GitHubStatuses

        return GitHubStatuses(self._api, self._facts)

    def publishing(self) -> Publisher:
        from closeout.providers.github.publishing import GitHubPublisher

        return GitHubPublisher(self._api)

    def probe(self) -> Probe:
        found, default, problems = {}, None, []
        for capability, document, needs in (
            ("change_requests", queries.PROBE_PULL_REQUESTS, _READ),
            ("tracking_items", queries.PROBE_ISSUES, "issues: read"),
        ):
            try:
                overview = self._api.query(document, "repository", replies.Overview, needs)
            except BlockedError as error:
                found[capability] = Capability.BLOCKED
                problems.append(error.explanation)
                continue
            if overview and overview.default_branch_ref:
                default = overview.default_branch_ref.name
            if overview and not overview.has_issues_enabled:
                found["tracking_items"] = Capability.UNSUPPORTED
        return Probe(found, default, tuple(problems))

    def find_change_requests(self, source_branch: str) -> list[ChangeRequestSummary]:
        document, shape = queries.PULL_REQUESTS_FROM, Page[replies.PullRequest]
        found = self._api.pages(document, f"{_PULL}s", shape, _READ, branch=source_branch)
        return [pull.summary() for pull in found if pull.head_ref_name == source_branch]

    def change_request(self, request_id: str) -> ChangeRequestSummary | None:
        pull = self._pull(request_id)
        return pull.summary() if pull else None

    def change_request_facts(self, request_id: str, policy_path: str) -> ChangeRequestFacts | None:
        number = number_of(request_id)
        document, shape = queries.PULL_REQUEST_FACTS, replies.FullPullRequest
        pull = self._api.query(document, _PULL, shape, _READ, number=number, policy=policy_path)
        return self._facts(pull) if pull else None

    def _facts(self, pull: replies.FullPullRequest) -> ChangeRequestFacts:
        number = pull.number

        def whole(field: str, first: Page[T]) -> list[T]:
            more, at = queries.more_of(field), f"{_PULL}.{field}"
            return self._api.pages(more, at, type(first), _READ, first, number=number)

        reviews = whole("latestOpinionatedReviews", pull.latest_opinionated_reviews)
        if pull.files is None:
            raise BlockedError(
                f"GitHub did not work out the diff of #{number}, as happens to very large ones.",
                "Run this again. If it stays so, split the pull request.",
            )
        if pull.base_ref is None and pull.state == "OPEN":
            raise BlockedError(
                f"GitHub did not give the base branch of #{number}.",
                "Check that the token has `contents: read`, and run this again.",
            )
        return ChangeRequestFacts(
            summary=pull.summary(),
            files=tuple(file.path for file in whole("files", pull.files)),
            conflicts={"MERGEABLE": False, "CONFLICTING": True}.get(pull.mergeable),
            changes_base=pull.changes_base,
            base_tip=pull.base_ref.target.oid if pull.base_ref else None,
            labels=tuple(label.name for label in whole("labels", pull.labels)),
            changes_requested_by=tuple(
                review.author.name if review.author else "a deleted account"
                for review in reviews
                if review.state == "CHANGES_REQUESTED"
            ),
            unresolved_threads=tuple(
                f"{thread.path}:{thread.line}" if thread.line else thread.path
                for thread in whole("reviewThreads", pull.review_threads)
                if not thread.is_resolved
            ),
            policy_file=self._content(pull.base_ref.target.file if pull.base_ref else None),
        )

    def patches(self, request_id: str) -> list[Patch] | None:
        path = f"/pulls/{number_of(request_id)}/files?per_page=100"
        # git can give the same, so a failure here must not use up the run's retries.
        send = partial(self._api.send, "GET", path, list[replies.FilePatch], _READ)
        return [file.as_patch() for file in self._api.retrier.attempt(send)]

    def file_at(self, commit: str, path: str) -> bytes | None:
        at, shape = "repository.object.file", replies.TreeEntry
        needs = "contents: read"
        return self._content(
            self._api.query(queries.FILE, at, shape, needs, commit=commit, path=path)
        )

    def file_in(self, repository: str | None, ref: str | None, path: str) -> bytes | None:
        api, file = self._api.of(repository) if repository else self._api, f"{ref or 'HEAD'}:{path}"
        at, shape = "repository.object", replies.NamedBlob
        blob = api.query(queries.FILE_AT_REF, at, shape, "contents: read", file=file)
        return GitHub(api)._content(blob.entry() if blob else None)

    def checks(self, request_id: str, commit: str) -> CommitChecks:
        return checks.read_checks(self._api, commit)

    def identify(self, job: OwnJob) -> OwnJob:
        return checks.identify(self._api, job)

    def remarks(self, request_id: str, failed: Sequence[Check]) -> Remarks:
        return read_remarks(self._api, number_of(request_id), failed)

    def label_history(self, request_id: str, label: str) -> LabelHistory | None:
        number, document = number_of(request_id), queries.LABEL_HISTORY
        timeline = self._api.query(document, _PULL, replies.Timeline, _READ, number=number)
        if timeline is None or not timeline.commits.nodes:
            return None
        first, at = timeline.timeline_items, f"{_PULL}.timelineItems"
        events = self._api.pages(document, at, type(first), _READ, first, number=number)
        applied = [e for e in events if e.label and e.label.name.casefold() == label.casefold()]
        if not applied or (actor := applied[-1].actor) is None:
            return None
        forced = [event.created_at for event in events if event.kind == "HeadRefForcePushedEvent"]
        pushed_at = max([timeline.commits.nodes[0].commit.pushed_at, *forced])
        maintainer = actor.kind == "User" and self._may_push(actor.login)
        if maintainer and applied[-1].created_at > pushed_at:
            pushed_at = max([pushed_at, *self._logged_push(timeline)])
        return LabelHistory(actor.name, maintainer, applied[-1].created_at, pushed_at)

    def open_change_request(self, proposal: Proposal) -> str:
        request = {
            "head": proposal.source_branch,
            "base": proposal.base_branch,
            "title": proposal.title,
            "body": proposal.body,
            "draft": proposal.draft,
        }

        return self._api.retrier.create(
            lambda: str(self._api.send("POST", "/pulls", replies.Numbered, _WRITE, request).number),
            lambda: proposal.existing(self.find_change_requests(proposal.source_branch)),
        )

    def mark_ready(self, request_id: str) -> None:
        pull = self._pull(request_id)
        if pull is None or not pull.is_draft:
            return

        def mutate() -> object:
            at = "markPullRequestReadyForReview.pullRequest.id"
            needs = "contents: write` and `pull-requests: write"
            return self._api.execute(queries.MARK_READY, {"id": pull.id}, at, str, needs)

        def look_up() -> object:
            now = self._pull(request_id)
            return now if now and not now.is_draft else None

        self._api.retrier.write(mutate, look_up)

    def ensure_comment(
        self, request_id: str, marker: Marker, text: str, *, create: bool = True
    ) -> None:
        number, body = (
            number_of(request_id),
            fit_markdown(marker.stamp(text), self.item_limits.body),
        )

        def look_up() -> replies.Comment | None:
            at, shape = f"{_PULL}.comments", Page[replies.Comment]
            found = self._api.pages(queries.COMMENTS, at, shape, _READ, number=number)
            return next(
                (c for c in found if c.viewer_did_author and read_marker(c.body) == marker), None
            )

        def send(method: str, path: str) -> object:
            return self._api.send(method, path, replies.Identified, _WRITE, {"body": body})

        existing = look_up()
        if existing is None and create:
            self._api.retrier.write(lambda: send("POST", f"/issues/{number}/comments"), look_up)
        elif existing and existing.body != body:
            # Setting the same text twice does no harm, so there is nothing to look up.
            self._api.retrier.read(
                lambda: send("PATCH", f"/issues/comments/{existing.database_id}")
            )

    def tracking_item(self, item_id: str) -> TrackingItem | None:
        issue = self._issue(queries.ISSUE, replies.Issue, item_id)
        return issue.item() if issue else None

    def ensure_tracking_item(self, draft: ItemDraft) -> tuple[TrackingItem, bool]:
        marker, title, body = draft.marker, draft.title, draft.marker.stamp(draft.body)

        def look_up() -> int | None:
            # Listing, not searching: search lags behind writes.
            shape = Page[replies.Issue]
            issues = self._api.pages(
                queries.OPEN_ISSUES, "repository.issues", shape, "issues: read"
            )
            ours = (i for i in issues if i.is_trusted and read_marker(i.body) == marker)
            return min((i.number for i in ours if marker.key or i.title == title), default=None)

        def create() -> int:
            fields = {
                "title": title,
                "body": body,
                "labels": list(draft.labels),
                "type": draft.kind,
            }
            request = {name: value for name, value in fields.items() if value}
            return self._api.send(
                "POST", "/issues", replies.Numbered, "issues: write", request
            ).number

        existing = look_up()
        number = existing or self._api.retrier.write(create, look_up)
        item = self.tracking_item(str(number))
        if item is None:
            raise BlockedError(
                f"Issue #{number} could not be read back.", "Wait a minute, and run this again."
            )
        return item, existing is None

    def closers_of(self, item_id: str) -> list[ChangeRequestSummary] | None:
        issue = self._issue(queries.ISSUE_CLOSERS, replies.ClosedIssue, item_id)
        if issue is None:
            return None
        closings = issue.timeline_items.nodes if issue.state == "CLOSED" else []
        return [p.summary() for c in closings for p in c.pull_requests() if p.state == "MERGED"]

    def closing_reference(self, item_id: str) -> str:
        return f"Closes #{number_of(item_id)}"

    def complete(self, request_id: str, proposal: Proposal) -> None:
        """Does nothing, since the description's closing reference already links the issue."""

    def _pull(self, request_id: str) -> replies.PullRequest | None:
        number = number_of(request_id)
        return self._api.query(
            queries.PULL_REQUEST, _PULL, replies.PullRequest, _READ, number=number
        )

    def _issue(self, document: str, shape: type[T], item_id: str) -> T | None:
        number = number_of(item_id)
        return self._api.query(document, "repository.issue", shape, "issues: read", number=number)

    def _logged_push(self, pull: replies.Timeline) -> list[datetime]:
        """The branch's newest entry in the activity log, unless the token cannot see that log.

        It alone dates a fast-forward to a commit that already had checks.
        """
        if pull.head_repository is None:
            return []
        api = self._api.of(pull.head_repository.name_with_owner)
        query = urlencode({"ref": f"refs/heads/{pull.head_ref_name}", "per_page": 1})
        try:
            log = api.get(f"/activity?{query}", list[replies.Activity], "contents: read")
        except HiddenError:
            return []
        return [entry.timestamp for entry in log]

    def _may_push(self, login: str) -> bool:
        path = f"/collaborators/{quote(login, safe='')}/permission"
        role = self._api.get(path, replies.Permission, "metadata: read")
        return role.permission in ("admin", "write")

    def _content(self, entry: replies.TreeEntry | None) -> bytes | None:
        if entry is None:
            return None
        if entry.object and entry.object.text is not None and not entry.object.is_truncated:
            return entry.object.text.encode()
        # GraphQL gives no text for a file that looks binary, as UTF-16 does.
        blob = self._api.get(f"/git/blobs/{entry.oid}", replies.EncodedBlob, "contents: read")
        return base64.b64decode(blob.content)
