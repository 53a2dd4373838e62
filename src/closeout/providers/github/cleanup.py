"""The cleanup's reads and writes on GitHub."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from datetime import datetime
from itertools import takewhile
from typing import Any, TypeVar

from msgspec.structs import asdict

from closeout.domain.cleanup.facts import (
    Candidate,
    FreshRead,
    ListedPull,
    Successor,
    WriteReply,
    Writes,
)
from closeout.domain.cleanup.signs import Sign, Signs
from closeout.domain.forge.repository import ChangeRequestState
from closeout.domain.result.errors import BlockedError
from closeout.providers.github import cleanup_queries as queries
from closeout.providers.github import cleanup_replies as replies
from closeout.providers.github import cleanup_signs
from closeout.providers.github.replies import Page, TreeEntry
from closeout.providers.github.transport import Transport
from closeout.providers.protocol import Overview
from closeout.providers.retry import OutageError
from closeout.providers.wire import number_of

T = TypeVar("T")

_READ = "pull-requests: read"
_WRITE = "pull-requests: write"
_MOST_COMMITS = 250
"""The most commits that GitHub lists. With this many, some authors may not be seen."""


class GitHubCleanup:
    paces_writes = True

    def __init__(self, api: Transport, content: Callable[[TreeEntry | None], bytes | None]) -> None:
        self._api = api
        self._content = content
        self._repository_id = ""
        self._node_ids: dict[str, str] = {}
        self._label_ids: dict[str, str] = {}
        self._default_branch: str | None = None

    def overview(self, policy_path: str) -> Overview:
        found = self._api.query(
            queries.OVERVIEW, "repository", replies.Overview, _READ, policy=policy_path
        )
        self._repository_id = found.id if found else ""
        default = found.default_branch_ref if found else None
        self._default_branch = default.name if default else None
        return Overview(default.name, self._content(default.target.file)) if default else Overview()

    def repositories(self, owner: str) -> list[str]:
        at, shape = "repositoryOwner.repositories", Page[replies.WithUrl]
        first = self._api.query(queries.REPOSITORIES, at, shape, "metadata: read", login=owner)
        if first is None:
            raise BlockedError(f"GitHub shows no owner named {owner}.", "Correct --owner.")
        found = self._api.pages(
            queries.REPOSITORIES, at, shape, "metadata: read", first, login=owner
        )
        return [repository.url for repository in found]

    def open_pulls(self) -> Iterator[ListedPull]:
        return self._listing("OPEN")

    def merged_pulls(self, opened_since: datetime) -> Iterator[ListedPull]:
        return takewhile(lambda pull: pull.created_at >= opened_since, self._listing("MERGED"))

    def details(self, pulls: Sequence[ListedPull]) -> Iterator[Candidate]:
        found = self._each(queries.DETAILS, replies.DetailedPull, [pull.id for pull in pulls])
        return filter(None, map(self._candidate, found))

    def signs(self, pulls: Sequence[ListedPull], wanted: Set[Sign]) -> Mapping[str, Signs]:
        found, ids = {}, [pull.id for pull in pulls]
        for reply in self._each(cleanup_signs.query(wanted), cleanup_signs.Signs, ids):
            self._node_ids |= reply.closers(self._repository_id)
            found[str(reply.number)] = reply.signs(self._repository_id, self._default_branch)
        return found

    def successors(self, request_ids: Sequence[str]) -> Mapping[str, Successor | None]:
        found = self._each(queries.SUCCESSORS, replies.Successor, request_ids)
        return {str(reply.number): reply.successor() for reply in found}

    def users_of(self, branch: str) -> Sequence[str]:
        found = self._api.query(queries.USERS, "repository", replies.Users, _READ, branch=branch)
        if found is None:
            raise BlockedError("GitHub does not show the repository.", "Run this again.")
        return [str(pull.number) for pull in (*found.sharing.nodes, *found.stacked.nodes)]

    def fresh(self, request_id: str, branch: str) -> FreshRead | None:
        number = number_of(request_id)
        found = self._api.query(
            queries.FRESH, "repository", replies.FreshRead, _READ, number=number, branch=branch
        )
        full = found.pull_request if found else None
        if found is None or full is None or (candidate := self._candidate(full)) is None:
            return None
        self._node_ids[request_id] = full.id
        return FreshRead(
            candidate,
            full.base_ref.target.oid if full.base_ref else None,
            tuple(str(pull.number) for pull in found.stacked.nodes),
            tuple(str(pull.number) for pull in found.sharing.nodes if pull.number != number),
        )

    def successor(self, request_id: str) -> Successor | None:
        at, number = "repository.pullRequest", number_of(request_id)
        found = self._api.query(queries.SUCCESSOR, at, replies.Successor, _READ, number=number)
        return found.successor() if found else None

    def write(self, pull: ListedPull, writes: Writes) -> WriteReply | None:
        steps = [step for step, wanted in asdict(writes).items() if wanted]
        values = {
            "id": self._node_ids[pull.id],
            "label": writes.label and self._label_id(writes.label),
            "unlabel": writes.unlabel and self._label_id(writes.unlabel),
            "comment": writes.comment,
        }
        variables = {name: value for name, value in values.items() if value}
        found: replies.ChangedPull | None = self._api.retrier.once(
            lambda: self._api.execute(
                queries.change(steps), variables, "last.pull", replies.ChangedPull, _WRITE
            )
        )
        if found is None:
            return None
        return WriteReply(
            ChangeRequestState(found.state), tuple(n.name for n in found.labels.nodes)
        )

    def delete_branch(self, branch: str, head: str) -> None:
        update = {"name": f"refs/heads/{branch}", "beforeOid": head, "afterOid": "0" * len(head)}
        variables = {"repository": self._repository_id, "update": update}
        self._api.retrier.once(
            lambda: self._api.execute(
                queries.DELETE_BRANCH, variables, "updateRefs", object, "contents: write"
            )
        )

    def branch_tip(self, branch: str) -> str | None:
        at, ref = "repository.object.oid", f"refs/heads/{branch}"
        return self._api.query(queries.BRANCH, at, str, "contents: read", ref=ref)

    def _each(self, document: str, shape: type[T], request_ids: Sequence[str]) -> Iterator[T]:
        """Asks about pull requests in batches, and leaves out any that has gone."""
        ids = [self._node_ids[request_id] for request_id in request_ids]
        of_list: Any = shape

        def batch(size: int) -> list[T | None]:
            wanted = ids[:size]
            found = self._api.execute(
                document, {"ids": wanted}, "nodes", list[of_list | None], _READ
            )
            if found is None or len(found) != len(wanted):
                raise OutageError("its reply left some pull requests out")
            return list(found)

        while ids:
            found = self._api.shrinking(document, batch)
            del ids[: len(found)]
            yield from (each for each in found if each is not None)

    def _listing(self, state: str) -> Iterator[ListedPull]:
        def page(after: str | None) -> Page[replies.ListedPull] | None:
            def fetch(size: int) -> Page[replies.ListedPull] | None:
                variables = {"state": state, "size": size, "after": after}
                at, shape = "repository.pullRequests", Page[replies.ListedPull]
                found: Page[replies.ListedPull] | None = self._api.execute(
                    queries.LISTING, variables, at, shape, _READ
                )
                return found

            return self._api.shrinking("listing", fetch)

        for node in self._api.rest_of(page(None), page):
            self._node_ids[str(node.number)] = node.id
            yield node.listed()

    def _candidate(self, full: replies.DetailedPull) -> Candidate | None:
        def whole(field: str, first: Page[T]) -> list[T]:
            if not first.page_info.has_next_page:
                return first.nodes
            at = f"repository.pullRequest.{field}"
            return self._api.pages(
                queries.more_of(field), at, type(first), _READ, first, number=full.number
            )

        commits = whole("commits", full.commits)
        if len(commits) >= _MOST_COMMITS:
            return None
        return full.candidate(
            whole("timelineItems", full.timeline_items), whole("reviews", full.reviews), commits
        )

    def _label_id(self, name: str) -> str:
        def look_up() -> str | None:
            return self._api.query(queries.LABEL, "repository.label.id", str, _READ, label=name)

        def create() -> str:
            label = {"name": name, "color": "ededed"}
            # The docs say that `pull-requests: write` will do, but GitHub can refuse that.
            needs = "issues: write"
            return self._api.send("POST", "/labels", replies.Created, needs, label).node_id

        if name not in self._label_ids:
            self._label_ids[name] = look_up() or self._api.retrier.create(create, look_up)
        return self._label_ids[name]
