"""The provider protocol, answered from a World."""

from collections.abc import Sequence
from datetime import datetime

from closeout.domain.cleanup.facts import EventKind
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
    WaiverComment,
)
from closeout.domain.gate.checks import Check, CommitChecks
from closeout.domain.gate.diff import Patch
from closeout.domain.gate.extends import PolicyAddress
from closeout.domain.gate.remarks import Remarks
from closeout.domain.gate.waivers import asks_for_waiver
from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.errors import BlockedError
from closeout.domain.simulation.calls import Call
from closeout.providers.fitting import TextLimits
from closeout.providers.memory.cleanup import MemoryCleanup
from closeout.providers.memory.publishing import MemoryPublisher
from closeout.providers.memory.statuses import MemoryStatuses
from closeout.providers.memory.world import VIEWER, Item, Pull, World, account
from closeout.providers.protocol import Archive, CleanupProvider, Probe, StatusBoard
from closeout.providers.publishing import Publisher


class MemoryProvider:
    proposal_limits = item_limits = TextLimits()

    def __init__(self, world: World) -> None:
        self._world = world
        self._is_azure = world.provider is ProviderName.AZURE_DEVOPS

    def cleanup(self) -> CleanupProvider:
        return MemoryCleanup(self._world)

    def archive(self) -> Archive:
        from closeout.providers.memory.archive import MemoryArchive

        return MemoryArchive(self._world)

    def statuses(self) -> StatusBoard:
        return MemoryStatuses(self._world)

    def publishing(self) -> Publisher:
        return MemoryPublisher(self._world)

    def probe(self) -> Probe:
        capability, problems = Capability.AUTOMATED, []
        try:
            self._world.called(Call.READ)
        except BlockedError as error:
            capability, problems = Capability.BLOCKED, [error.explanation]
        found = dict.fromkeys(("tracking_items", "change_requests"), capability)
        return Probe(found, self._world.default_branch, tuple(problems))

    def find_change_requests(self, source_branch: str) -> list[ChangeRequestSummary]:
        self._world.called(Call.READ)
        return [p.summary for p in self._world.pulls.values() if p.head == source_branch]

    def change_request(self, request_id: str) -> ChangeRequestSummary | None:
        pull = self._pull(request_id, Call.READ)
        return pull.summary if pull else None

    def change_request_facts(self, request_id: str, policy_path: str) -> ChangeRequestFacts | None:
        pull, refs = self._pull(request_id, Call.READ), self._world.refs
        if pull is None:
            return None
        base, head = pull.tips
        tip, merged = refs.branches().get(pull.base, base), refs.merged_tree(base, head)
        return ChangeRequestFacts(
            pull.summary,
            files=refs.changed(base, head),
            conflicts=merged is None,
            changes_base=merged != refs.tree_of(base),
            base_tip=tip,
            labels=tuple(pull.labels),
            changes_requested_by=tuple(pull.objections),
            unresolved_threads=tuple(thread.place for thread in pull.threads),
            policy_file=refs.file_at(tip, policy_path),
            waiver_comments=self._waiver_comments(pull) if self._is_azure else (),
        )

    def patches(self, request_id: str) -> list[Patch] | None:
        return None

    def file_at(self, commit: str, path: str) -> bytes | None:
        self._world.called(Call.READ)
        return self._world.refs.file_at(commit, path)

    def file_in(self, repository: str | None, ref: str | None, path: str) -> bytes | None:
        if repository is None:
            return self.file_at(ref or self._world.default_branch, path)
        self._world.called(Call.READ)
        return self._world.elsewhere.get(str(PolicyAddress(path, repository, ref)))

    def checks(self, request_id: str, commit: str) -> CommitChecks:
        self._world.called(Call.READ_CHECKS)
        pull = self._world.pull(request_id)
        return CommitChecks(self._world.checks_of(commit, pull.created_at if pull else None))

    def identify(self, job: OwnJob) -> OwnJob:
        return job

    def remarks(self, request_id: str, failed: Sequence[Check]) -> Remarks:
        pull = self._pull(request_id, Call.READ)
        said = {check.handle: self._world.messages.get(check.handle, ()) for check in failed}
        return Remarks(said, tuple((remark,) for remark in pull.threads) if pull else ())

    def label_history(self, request_id: str, label: str) -> LabelHistory | None:
        """Who last applied a label, with everyone a maintainer. None as Azure, which cannot say."""
        pull = self._pull(request_id, Call.READ)
        if pull is None or self._is_azure:
            return None
        added = [
            e for e in pull.events if e.kind is EventKind.LABEL and e.label.lower() == label.lower()
        ]
        if not added:
            return None
        last = added[-1]
        return LabelHistory(last.by.name, not last.by.is_bot, last.at, self._pushed_at(pull))

    def open_change_request(self, proposal: Proposal) -> str:
        self._world.called(Call.OPEN_CHANGE_REQUEST)
        same = [p.summary for p in self._world.pulls.values() if p.head == proposal.source_branch]
        words = {"title": proposal.title, "body": proposal.body, "draft": proposal.draft}
        return proposal.existing(same) or str(
            self._world.open_pull(proposal.source_branch, proposal.base_branch, **words).number
        )

    def mark_ready(self, request_id: str) -> None:
        if pull := self._pull(request_id, Call.MARK_READY):
            pull.draft = False

    def ensure_comment(
        self, request_id: str, marker: Marker, text: str, *, create: bool = True
    ) -> None:
        pull, body = self._pull(request_id, Call.READ), marker.stamp(text)
        if pull is None:
            return
        ours = (c for c in pull.comments if c.author == VIEWER and read_marker(c.body) == marker)
        old = next(ours, None)
        if (old and old.body == body) or not (old or create):
            return
        self._world.called(Call.COMMENT)
        if old:
            old.body = body
        else:
            pull.comment(body, VIEWER)

    def tracking_item(self, item_id: str) -> TrackingItem | None:
        self._world.called(Call.READ)
        item = self._world.item(item_id)
        return self._shown(item) if item else None

    def ensure_tracking_item(self, draft: ItemDraft) -> tuple[TrackingItem, bool]:
        self._world.called(Call.READ)
        for item in self._world.issues.values():
            same = draft.marker.key or item.title == draft.title
            if item.is_open and same and read_marker(item.body) == draft.marker:
                return self._shown(item), False
        self._world.called(Call.CREATE_TRACKING_ITEM)
        item = self._world.open_issue(draft.title, draft.marker.stamp(draft.body))
        item.fields.update(draft.fields if self._is_azure else ())
        return self._shown(item), True

    def closers_of(self, item_id: str) -> list[ChangeRequestSummary] | None:
        self._world.called(Call.READ)
        item = self._world.item(item_id)
        return [pull.summary for pull in item.closers] if item else None

    def closing_reference(self, item_id: str) -> str:
        return "" if self._is_azure else f"Closes #{item_id.lstrip('#')}"

    def complete(self, request_id: str, proposal: Proposal) -> None:
        """Does nothing, since opening a pull request here leaves nothing to add."""

    def _pushed_at(self, pull: Pull) -> datetime:
        return max((at for at, *_ in self._world.refs.authors(*pull.tips)), default=pull.created_at)

    def _waiver_comments(self, pull: Pull) -> tuple[WaiverComment, ...]:
        return tuple(
            WaiverComment(
                author=comment.author,
                identities=(comment.author,),
                by_service=account(comment.author).is_bot,
                is_edited=False,
                made_at=comment.at,
                pushed_at=self._pushed_at(pull),
            )
            for comment in pull.comments
            if asks_for_waiver(comment.body)
        )

    def _pull(self, request_id: str, call: Call) -> Pull | None:
        self._world.called(call)
        return self._world.pull(request_id)

    def _shown(self, item: Item) -> TrackingItem:
        return TrackingItem(
            kind="WorkItem" if self._is_azure else "Issue",
            id=str(item.number),
            display_ref=f"{'AB' if self._is_azure else ''}#{item.number}",
            url=f"{self._world.url}/issues/{item.number}",
            state="Open" if item.is_open else "Closed",
            title=item.title,
        )
