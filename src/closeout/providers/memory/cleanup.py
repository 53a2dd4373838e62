"""The cleanup's protocol, answered from a World."""

from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime

from closeout.domain.cleanup.facts import (
    Candidate,
    Commit,
    FreshRead,
    ListedPull,
    Successor,
    WriteReply,
    Writes,
    comment_event,
)
from closeout.domain.cleanup.signs import Sign, Signs
from closeout.domain.gate.checks import HARMLESS, PENDING
from closeout.domain.records import replace
from closeout.domain.simulation.calls import Call
from closeout.providers.memory.world import VIEWER, Pull, World, account
from closeout.providers.protocol import Overview


class MemoryCleanup:
    paces_writes = False

    def __init__(self, world: World) -> None:
        self._world = world

    def overview(self, policy_path: str) -> Overview:
        world = self._world
        world.called(Call.READ)
        return Overview(world.default_branch, world.refs.file_at(world.default_branch, policy_path))

    def repositories(self, owner: str) -> list[str]:
        return [self._world.url]

    def open_pulls(self) -> Iterator[ListedPull]:
        return (_listed(pull) for pull in self._every() if not pull.closed)

    def merged_pulls(self, opened_since: datetime) -> Iterator[ListedPull]:
        return (_listed(p) for p in self._every() if p.merged_at and p.created_at >= opened_since)

    def details(self, pulls: Sequence[ListedPull]) -> Iterator[Candidate]:
        wanted = {pull.id for pull in pulls}
        return (_candidate(pull) for pull in self._every() if str(pull.number) in wanted)

    def successor(self, request_id: str) -> Successor | None:
        self._world.called(Call.READ)
        pull = self._world.pull(request_id)
        if pull is None:
            return None
        results = [check.result for check in self._world.checks_of(pull.tips[1])]
        failing = any(result not in (PENDING, *HARMLESS) for result in results)
        return Successor(
            _listed(pull), failing, changes_requested=bool(pull.objections), base_sha=pull.tips[0]
        )

    def successors(self, request_ids: Sequence[str]) -> Mapping[str, Successor | None]:
        return {}

    def signs(self, pulls: Sequence[ListedPull], wanted: Set[Sign]) -> Mapping[str, Signs]:
        """A scenario links no issue to an open pull request. Its checks end as soon as it opens."""
        self._world.called(Call.READ)
        found = {}
        for pull in pulls:
            checks = self._world.checks_of(pull.head)
            ended = tuple(replace(check, ended_at=pull.created_at) for check in checks)
            found[pull.id] = Signs(pull.head, checks=ended)
        return found

    def users_of(self, branch: str) -> Sequence[str]:
        pulls = (pull for pull in self._every() if not pull.closed)
        return [str(pull.number) for pull in pulls if branch in (pull.head, pull.base)]

    def fresh(self, request_id: str, branch: str) -> FreshRead | None:
        pull = self._world.pull(request_id)
        others = [other for other in self._every() if other is not pull and not other.closed]
        if pull is None:
            return None
        return FreshRead(
            _candidate(pull),
            self.branch_tip(pull.base),
            stacked=tuple(str(other.number) for other in others if other.base == branch),
            sharing=tuple(str(o.number) for o in others if o.head == branch and not o.fork),
        )

    def write(self, pull: ListedPull, writes: Writes) -> WriteReply | None:
        world, found = self._world, self._world.pulls[int(pull.id)]
        if writes.label:
            world.called(Call.LABEL)
            found.label(writes.label, VIEWER)
        if writes.unlabel:
            world.called(Call.LABEL)
            found.unlabel(writes.unlabel, VIEWER)
        if writes.comment:
            world.called(Call.COMMENT)
            found.comment(writes.comment, VIEWER)
        if writes.close:
            world.called(Call.CLOSE_CHANGE_REQUEST)
            found.close(VIEWER)
        return WriteReply(found.ref.state, tuple(found.labels))

    def branch_tip(self, branch: str) -> str | None:
        return self._world.refs.branches().get(branch)

    def delete_branch(self, branch: str, head: str) -> None:
        self._world.called(Call.DELETE_BRANCH)
        if self.branch_tip(branch) == head:
            self._world.refs.set_ref(f"refs/heads/{branch}", None)

    def _every(self) -> list[Pull]:
        self._world.called(Call.READ)
        return list(self._world.pulls.values())


def _listed(pull: Pull) -> ListedPull:
    ref = pull.ref
    return ListedPull(
        *(ref.id, ref.url, ref.state, account(pull.author), pull.created_at),
        *(pull.head, pull.base, ref.head_sha or ""),
        from_fork=pull.fork,
        title=pull.title,
        body=pull.body,
        labels=tuple(pull.labels),
    )


def _candidate(pull: Pull) -> Candidate:
    said = (comment_event(c.at, None, account(c.author), c.body) for c in pull.comments)
    authors = pull.world.refs.authors(*pull.tips)
    return Candidate(
        _listed(pull),
        commits=tuple(Commit(at, (email, name), sha) for at, email, name, sha in authors),
        events=(*pull.events, *said),
        approved=bool(pull.approvals),
    )
