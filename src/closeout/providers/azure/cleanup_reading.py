"""Reads pull requests for the cleanup. Azure Repos has few batch calls, so the reads overlap."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import call
from typing import Any, NamedTuple

from closeout.domain.cleanup.facts import Candidate, Event, FreshRead, ListedPull
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.providers.azure import cleanup_facts as facts
from closeout.providers.azure.replies import (
    AuthoredCommit,
    BranchStats,
    Iteration,
    Listing,
    PullRequest,
    branch,
    sha_of,
)
from closeout.providers.azure.repos import (
    LISTED_DESCRIPTION,
    MOST_LISTED_PULLS,
    NoPushesError,
    Repos,
)
from closeout.providers.azure.transport import Route, Transport
from closeout.providers.wire import number_of

_WORTH_COMPARING = 10
"""From this many pull requests into one base, all branches are compared with it in one request."""

_Span = tuple[int, str, str, str | None]


class _Talk(NamedTuple):
    """What a pull request's threads show."""

    events: list[Event]
    has_later_push: bool


class PullReader:
    def __init__(self, api: Transport, repos: Repos) -> None:
        self._api, self._repos = api, repos
        self._raw: dict[str, PullRequest] = {}
        self._talks: dict[str, _Talk] = {}
        self._commits: dict[_Span, list[AuthoredCommit]] = {}
        """The commits between a head and a base, which stay the same while both do."""

    def search(self, **criteria: str) -> list[PullRequest]:
        query = {f"searchCriteria.{name}": value for name, value in criteria.items()}
        found = self._api.paged(Route.PULLS, Listing[PullRequest], query, size=MOST_LISTED_PULLS)
        # Pages go by offset, so one that was opened meanwhile makes another come twice.
        return list({pull.pull_request_id: pull for pull in found}.values())

    def open_at(self, end: str, name: str) -> dict[str, PullRequest]:
        """The open pull requests by id that have this branch as their `source` or `target`."""
        found = self.search(status="active", **{f"{end}RefName": f"refs/heads/{name}"})
        return {str(pull.pull_request_id): pull for pull in found}

    def labelled(self, request_id: str) -> PullRequest | None:
        pull = self._repos.pull(request_id)
        if pull is None:
            return None
        return pull.model_copy(update={"labels": self._repos.labels(pull.pull_request_id)})

    def listed(self, pull: PullRequest, head: str | None = None) -> ListedPull:
        request_id, body = str(pull.pull_request_id), pull.description
        is_cut = len(body) == LISTED_DESCRIPTION and body.startswith("<!-- closeout")
        if is_cut and "-->" not in body and (whole := self._repos.pull(request_id)):
            pull = pull.model_copy(update={"description": whole.description})
        self._raw[request_id] = pull
        return facts.listed_pull(pull, self._api.place.repository_url, self._repos.me, head)

    def with_last_comments(self, pulls: Sequence[ListedPull]) -> Iterator[ListedPull]:
        talks = self._api.retrier.each(self._talk, [pull.id for pull in pulls])
        for talk, pull in zip(talks, pulls, strict=True):
            self._talks[pull.id] = talk
            events = (event for event in talk.events if not event.by.is_bot)
            yield replace(pull, last_comment=max(events, key=lambda e: e.at, default=None))

    def details(self, pulls: Sequence[ListedPull]) -> Iterator[Candidate]:
        bases = Counter(pull.base for pull in pulls)
        compared = {b: self._compared_with(b) for b, n in bases.items() if n >= _WORTH_COMPARING}

        def read(pull: ListedPull) -> Candidate | None:
            stats = None if pull.from_fork else compared.get(pull.base, {}).get(pull.branch)
            with suppress(NoPushesError):
                return self._surveyed(self._raw[pull.id], stats)
            return None

        return filter(None, self._api.retrier.each(read, pulls))

    def fresh(self, request_id: str, name: str, *, with_base: bool) -> FreshRead | None:
        number, known = number_of(request_id), self._raw.get(request_id)
        known = known or self._repos.pull(request_id)
        if known is None:
            return None
        base = branch(known.target_ref_name)
        reads: tuple[Callable[[], Any], ...] = (
            partial(self._repos.pull, request_id),
            partial(self.open_at, "source", name),
            partial(self.open_at, "target", name),
            partial(self._repos.pushes, number),
            partial(self._talk, request_id),
            lambda: self._repos.branch_tip(base) if with_base else None,
        )
        pull, sharing, stacked, pushes, talk, tip = self._api.retrier.each(call, reads)
        if pull is None:
            return None
        # The list has an open pull request's labels, which would otherwise take a request.
        as_listed = sharing.pop(request_id, None)
        labels = as_listed.labels if as_listed else self._repos.labels(number)
        pull = pull.model_copy(update={"labels": labels})
        if with_base and branch(pull.target_ref_name) != base:
            tip = self._repos.branch_tip(branch(pull.target_ref_name))
        return FreshRead(self._candidate(pull, pushes, talk), tip, tuple(stacked), tuple(sharing))

    def _talk(self, request_id: str) -> _Talk:
        threads = self._repos.threads(number_of(request_id))
        return _Talk(facts.thread_events(threads, self._repos.me), facts.notes_a_push(threads))

    def _compared_with(self, base: str) -> dict[str, BranchStats]:
        """Each branch's tip and its distance from a base. Without them, reading only costs more."""
        query = {
            "baseVersionDescriptor.version": base,
            "baseVersionDescriptor.versionType": "branch",
        }
        with suppress(BlockedError, RefusedError):
            found = self._api.get_once(Route.BRANCH_STATS, Listing[BranchStats], query)
            return {stats.name: stats for stats in found.value}
        return {}

    def _surveyed(self, pull: PullRequest, stats: BranchStats | None) -> Candidate:
        """Reads what its threads and its branch's statistics leave open."""
        request_id = str(pull.pull_request_id)
        talk = self._talks.pop(request_id, None) or self._talk(request_id)
        if stats and stats.commit.commit_id != pull.merged_head:
            stats = None
        if stats and stats.ahead_count == 1:
            self._commits[_span(pull, stats.commit.commit_id)] = [stats.commit]
        if stats and pull.supports_iterations and not talk.has_later_push:
            return self._candidate(pull, [pull.first_push(stats.commit)], talk)
        return self._candidate(pull, self._repos.pushes(pull.pull_request_id), talk)

    def _candidate(self, pull: PullRequest, pushes: Sequence[Iteration], talk: _Talk) -> Candidate:
        head = pushes[-1].head
        if (span := _span(pull, head)) not in self._commits:
            self._commits[span] = self._api.continued(
                Route.PULL_COMMITS, Listing[AuthoredCommit], {}, pullRequestId=pull.pull_request_id
            )
        events = [*facts.push_events(pushes, self._repos.me), *talk.events]
        return facts.candidate(pull, self.listed(pull, head), self._commits[span], events)


def _span(pull: PullRequest, head: str) -> _Span:
    return pull.pull_request_id, head, pull.target_ref_name, sha_of(pull.last_merge_target_commit)
