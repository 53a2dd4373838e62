"""All that the provider holds, and what people can do to it."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Protocol

from msgspec import Struct, field

from closeout.domain.cleanup.facts import Account, Event, EventKind
from closeout.domain.clock import Clock
from closeout.domain.forge.publishing import MergeMethod
from closeout.domain.forge.repository import ChangeRequest, ChangeRequestState, ChangeRequestSummary
from closeout.domain.gate.checks import Check
from closeout.domain.gate.remarks import Remark
from closeout.domain.gate.status import GateStatus
from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.errors import CloseoutError, RefusedError
from closeout.domain.simulation.calls import Call

VIEWER = "closeout[bot]"
"""The account that the token belongs to."""


class Refs(Protocol):
    """The repository's git side."""

    def branches(self) -> dict[str, str]: ...

    def set_ref(self, ref: str, commit: str | None) -> None: ...

    def changed(self, base: str, head: str) -> tuple[str, ...]: ...

    def merged_tree(self, base: str, head: str) -> str | None: ...

    def tree_of(self, commit: str) -> str: ...

    def commit(self, tree: str, parents: list[str]) -> str: ...

    def file_at(self, commit: str, path: str) -> bytes | None: ...

    def authors(self, base: str, head: str) -> list[tuple[datetime, str, str, str]]: ...


def account(name: str) -> Account:
    return Account(name, is_bot=name.endswith("[bot]"), is_ours=name == VIEWER)


class Comment(Struct):
    body: str
    author: str
    at: datetime


class Item(Struct):
    number: int
    title: str
    body: str
    is_open: bool = True
    closers: list["Pull"] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)


class Pull(Struct):
    world: "World"
    number: int
    head: str
    base: str
    created_at: datetime
    title: str = ""
    body: str = ""
    author: str = VIEWER
    draft: bool = False
    fork: bool = False
    closed: bool = False
    closed_by: str = ""
    auto_merge: MergeMethod | None = None
    review_requests: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    merged_at: datetime | None = None
    merge_sha: str | None = None
    labels: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    approvals: list[str] = field(default_factory=list)
    objections: list[str] = field(default_factory=list)
    threads: list[Remark] = field(default_factory=list)
    """The comment that opens each review thread that is not resolved."""
    _tips: tuple[str, str] = ("", "")

    @property
    def tips(self) -> tuple[str, str]:
        """The base's commit and the head's. They follow the branches for as long as it is open."""
        if not self.closed:
            branches, (base, head) = self.world.refs.branches(), self._tips
            new = head if self.fork and head else branches.get(self.head, head)
            if new != head:
                self.world.refs.set_ref(f"refs/pull/{self.number}/head", new)
            self._tips = branches.get(self.base, base), new
        return self._tips

    @property
    def ref(self) -> ChangeRequest:
        state = ChangeRequestState.DRAFT if self.draft else ChangeRequestState.OPEN
        if self.closed:
            state = ChangeRequestState.MERGED if self.merged_at else ChangeRequestState.CLOSED
        return ChangeRequest(
            id=str(self.number),
            url=f"{self.world.url}/pull/{self.number}",
            state=state,
            source_branch=self.head,
            base_branch=self.base,
            head_sha=self.tips[1],
        )

    @property
    def summary(self) -> ChangeRequestSummary:
        return ChangeRequestSummary(
            self.ref,
            title=self.title,
            body=self.body,
            author=self.author,
            from_fork=self.fork,
            base_sha=self.tips[0],
            merged_at=self.merged_at,
            merge_sha=self.merge_sha,
        )

    def comment(self, body: str, by: str, at: datetime | None = None) -> None:
        self.comments.append(Comment(body, by, at or self.world.clock.now()))

    def label(self, name: str, by: str, at: datetime | None = None) -> None:
        self.labels = [*self._without(name), name]
        self.note(EventKind.LABEL, by, at, name)

    def unlabel(self, name: str, by: str) -> None:
        self.labels = self._without(name)
        self.note(EventKind.LABEL, by, None, name)

    def note(self, kind: EventKind, by: str, at: datetime | None = None, label: str = "") -> None:
        self.events.append(Event(at or self.world.clock.now(), account(by), kind, label))

    def close(self, by: str = "a maintainer") -> None:
        _ = self.tips
        self.closed, self.closed_by = True, by

    def merge(self, method: str = "merge", closes: Item | None = None) -> None:
        refs, (base, head) = self.world.refs, self.tips
        tree = refs.merged_tree(base, head)
        if tree is None:
            raise RefusedError(f"{self.head} conflicts with {self.base}.", "Leave it unmerged.")
        self.close()
        self.merge_sha = refs.commit(tree, [base] if method == "squash" else [base, head])
        self.merged_at = self.world.clock.now()
        refs.set_ref(f"refs/heads/{self.base}", self.merge_sha)
        if closes:
            closes.is_open = False
            closes.closers.append(self)

    def _without(self, label: str) -> list[str]:
        return [name for name in self.labels if name.casefold() != label.casefold()]


class Fault(Struct):
    error: CloseoutError
    call: Call | None = None
    """The call that fails. None stands for every call."""
    times: int | None = None


class World(Struct):
    provider: ProviderName
    url: str
    refs: Refs
    clock: Clock
    default_branch: str = "main"
    pulls: dict[int, Pull] = field(default_factory=dict)
    issues: dict[int, Item] = field(default_factory=dict)
    checks: Callable[[str], Mapping[str, str]] = lambda _: {}
    """For a commit, each check's name and result."""
    elsewhere: dict[str, bytes] = field(default_factory=dict)
    """Other repositories' files, by the address that `extends` gives them."""
    statuses: list[tuple[str, GateStatus]] = field(default_factory=list)
    """What the gate posted, and on which commit."""
    messages: dict[str, tuple[Remark, ...]] = field(default_factory=dict)
    """What each check says when it fails, by its name."""
    faults: list[Fault] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    def open_pull(self, head: str, base: str, **details: Any) -> Pull:
        number = len(self.pulls) + len(self.issues) + 1
        pull = self.pulls[number] = Pull(self, number, head, base, self.clock.now(), **details)
        _ = pull.tips
        if pull.fork:
            self.refs.set_ref(f"refs/heads/{head}", None)
        return pull

    def open_issue(self, title: str, body: str = "") -> Item:
        number = len(self.pulls) + len(self.issues) + 1
        self.issues[number] = Item(number, title, body)
        return self.issues[number]

    def pull(self, request_id: str) -> Pull | None:
        return next((p for n, p in self.pulls.items() if str(n) == request_id.lstrip("#")), None)

    def item(self, item_id: str) -> Item | None:
        wanted = item_id.rpartition("#")[2]
        return next((item for n, item in self.issues.items() if str(n) == wanted), None)

    def checks_of(self, commit: str, since: datetime | None = None) -> tuple[Check, ...]:
        return tuple(
            Check(name, "ci", name, result, appeared_at=since, handle=name)
            for name, result in self.checks(commit).items()
        )

    def called(self, call: Call) -> None:
        """Records a request, and then raises the fault that the scenario set for it, if any."""
        self.calls.append(call)
        for fault in self.faults:
            if fault.call in (None, call) and fault.times != 0:
                fault.times = fault.times and fault.times - 1
                raise fault.error
