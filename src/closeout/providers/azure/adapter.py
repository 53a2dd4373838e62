"""The provider protocol, on Azure DevOps Services and Server."""

from collections.abc import Callable, Sequence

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
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.providers.azure import replies
from closeout.providers.azure.boards import ITEM_LIMITS, Boards
from closeout.providers.azure.checks import is_voted_down
from closeout.providers.azure.cleanup import AzureCleanup
from closeout.providers.azure.publishing import DESCRIPTION, AzurePublisher, description_of
from closeout.providers.azure.remarks import read_remarks
from closeout.providers.azure.replies import Listing, PullRequest
from closeout.providers.azure.repos import Repos
from closeout.providers.azure.statuses import AzureStatuses
from closeout.providers.azure.transport import Route, Transport
from closeout.providers.azure.waivers import waiver_comments
from closeout.providers.fitting import Limit, TextLimits, fit_markdown, utf16_units
from closeout.providers.protocol import Archive, CleanupProvider, Probe, StatusBoard
from closeout.providers.publishing import Publisher
from closeout.providers.wire import number_of

_COMMENT = Limit(150_000, utf16_units)

_CONFLICTS: dict[str | None, bool] = {"succeeded": False, "conflicts": True}


class AzureDevOps:
    # What is too long for the description goes into a comment, under a marker of its own.
    proposal_limits = TextLimits(
        Limit(400, utf16_units), Limit(_COMMENT.most - DESCRIPTION.most, utf16_units)
    )
    item_limits = ITEM_LIMITS

    def __init__(self, api: Transport) -> None:
        self._api = api
        self._boards = Boards(api)
        self._repos = Repos(api)
        self._cleanup = AzureCleanup(api, self._repos, self._boards)
        self._statuses = AzureStatuses(api, self._repos, self.change_request_facts)

    def cleanup(self) -> CleanupProvider:
        return self._cleanup

    def archive(self) -> Archive:
        from closeout.providers.azure.archive import AzureArchive

        return AzureArchive(self._api, self._repos)

    def statuses(self) -> StatusBoard:
        return self._statuses

    def publishing(self) -> Publisher:
        return AzurePublisher(self._api, self._repos, self)

    def probe(self) -> Probe:
        found, problems = {}, []
        reads: dict[str, Callable[[], object]] = {
            "change_requests": lambda: self._repos.repository,
            "tracking_items": self._boards.default_type,
        }
        for capability, read in reads.items():
            try:
                read()
            except BlockedError as error:
                found[capability] = Capability.BLOCKED
                problems.append(error.explanation)
        default = None if "change_requests" in found else self._repos.repository.default_branch
        return Probe(found, default and replies.branch(default), tuple(problems))

    def find_change_requests(self, source_branch: str) -> list[ChangeRequestSummary]:
        ref = f"refs/heads/{source_branch}"
        query = {"searchCriteria.sourceRefName": ref, "searchCriteria.status": "all"}
        listed = self._api.paged(Route.PULLS, Listing[PullRequest], query)
        unique = {pull.pull_request_id: pull for pull in listed if pull.source_ref_name == ref}
        return [self._repos.summary(unique[number]) for number in sorted(unique)]

    def change_request(self, request_id: str) -> ChangeRequestSummary | None:
        pull = self._repos.pull(request_id)
        return self._repos.summary(pull) if pull else None

    def change_request_facts(self, request_id: str, policy_path: str) -> ChangeRequestFacts | None:
        pull = self._repos.pull(request_id)
        if pull is None:
            return None
        number = pull.pull_request_id
        push = self._repos.pushes(number)[-1]
        head, base = push.head, self._repos.tip(pull)
        current, threads = pull.merged_head == head, self._repos.threads(number)
        return ChangeRequestFacts(
            summary=pull.summary(self._api.place.repository_url, head),
            files=self._repos.files(number, push.id),
            conflicts=_CONFLICTS.get(pull.merge_status) if current else None,
            changes_base=self._repos.changes_base(pull, base) if current else None,
            base_tip=base,
            labels=tuple(label.name for label in self._repos.labels(number)),
            # Both "waiting for the author" and "rejected" are negative.
            changes_requested_by=tuple(person.name for person in pull.reviewers if person.vote < 0),
            required_reviewers=self._deciding_reviewers(pull),
            unresolved_threads=tuple(t.place for t in threads if t.is_unresolved),
            waiver_comments=waiver_comments(threads, push),
            policy_file=self.file_at(base, policy_path) if base else None,
        )

    def _deciding_reviewers(self, pull: PullRequest) -> tuple[str, ...]:
        """The required reviewers, or none if a branch policy lets every reviewer's vote block."""
        required = tuple(each.name for each in pull.reviewers if each.is_required)
        others_object = any(each.vote < 0 and not each.is_required for each in pull.reviewers)
        if required and others_object:
            evaluations = self._repos.evaluations(pull.pull_request_id)
            return () if any(map(is_voted_down, evaluations)) else required
        return required

    def patches(self, request_id: str) -> list[Patch] | None:
        return None

    def file_at(self, commit: str, path: str) -> bytes | None:
        return self._repos.file_at(commit, path)

    def file_in(self, repository: str | None, ref: str | None, path: str) -> bytes | None:
        repos = Repos(self._api.of(repository)) if repository else self._repos
        return repos.file_at_ref(ref, path)

    def checks(self, request_id: str, commit: str) -> CommitChecks:
        return self._repos.checks(request_id)

    def identify(self, job: OwnJob) -> OwnJob:
        return job

    def remarks(self, request_id: str, failed: Sequence[Check]) -> Remarks:
        return read_remarks(self._api, failed, self._repos.known_threads(number_of(request_id)))

    def label_history(self, request_id: str, label: str) -> LabelHistory | None:
        raise BlockedError(
            "Azure DevOps does not record who added a label, and any reader can add one.",
            "Have someone in the policy's waiver-authors comment /closeout waive instead.",
        )

    def open_change_request(self, proposal: Proposal) -> str:
        request = {
            "sourceRefName": f"refs/heads/{proposal.source_branch}",
            "targetRefName": f"refs/heads/{proposal.base_branch}",
            "title": proposal.title,
            "description": description_of(proposal),
            "isDraft": proposal.draft,
        }
        return self._api.retrier.create(
            lambda: str(self._api.send("POST", Route.PULLS, PullRequest, request).pull_request_id),
            lambda: proposal.existing(self.find_change_requests(proposal.source_branch)),
        )

    def mark_ready(self, request_id: str) -> None:
        number, request = number_of(request_id), {"isDraft": False}

        def look_up() -> PullRequest | None:
            now = self._repos.pull(request_id)
            return now if now and not now.is_draft else None

        self._api.retrier.write(
            lambda: self._api.send(
                "PATCH", Route.PULLS, PullRequest, request, pullRequestId=number
            ),
            look_up,
        )

    def ensure_comment(
        self, request_id: str, marker: Marker, text: str, *, create: bool = True
    ) -> None:
        number, content = number_of(request_id), fit_markdown(marker.stamp(text), _COMMENT)
        me = self._repos.me

        def look_up() -> replies.Thread | None:
            threads = (t for t in self._repos.threads(number) if t.comments and not t.is_deleted)
            mine = (
                t for t in threads if t.comments[0].author.id == me and not t.comments[0].is_deleted
            )
            return next((t for t in mine if read_marker(t.comments[0].content) == marker), None)

        thread = look_up()
        if thread is None and not create:
            return
        thread = thread or self._api.retrier.write(
            lambda: self._repos.start_thread(number, content), look_up
        )
        if thread.comments[0].content != content:
            ids = {
                "pullRequestId": number,
                "threadId": thread.id,
                "commentId": thread.comments[0].id,
            }
            self._api.retrier.read(
                lambda: self._api.send(
                    "PATCH", Route.COMMENTS, replies.Comment, {"content": content}, **ids
                )
            )

    def tracking_item(self, item_id: str) -> TrackingItem | None:
        item = self._boards.read(number_of(item_id))
        return self._boards.describe(item) if item else None

    def ensure_tracking_item(self, draft: ItemDraft) -> tuple[TrackingItem, bool]:
        item, created = self._boards.ensure(draft)
        return self._boards.describe(item), created

    def closers_of(self, item_id: str) -> list[ChangeRequestSummary] | None:
        item = self._boards.read(number_of(item_id))
        if item is None:
            return None
        numbers = self._boards.merged_links(item, self._repos.repository.id)
        pulls = (self.change_request(str(number)) for number in numbers)
        return [pull for pull in pulls if pull and pull.merged_at]

    def closing_reference(self, item_id: str) -> str:
        if self._boards.read(number_of(item_id)) is None:
            raise RefusedError(f"There is no work item {item_id}.", "Correct --issue.")
        return ""

    def complete(self, request_id: str, proposal: Proposal) -> None:
        description, marker = description_of(proposal), read_marker(proposal.body)
        pull = self._repos.pull(request_id) if description != proposal.body else None
        if pull and marker and pull.description == description:
            whole = proposal.body.partition("\n\n")[2]
            self.ensure_comment(request_id, replace(marker, comment="description"), whole)
        if proposal.issue:
            self._boards.link(
                number_of(proposal.issue), self._repos.repository, number_of(request_id)
            )
