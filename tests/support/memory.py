"""The simulation's provider, with the handles that the contract suite pulls on a fake server."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from types import SimpleNamespace

from closeout.domain.gate.remarks import Remark
from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.errors import BlockedError
from closeout.domain.simulation.calls import Call
from closeout.git.bare_repository import BareRepository
from closeout.providers.memory.world import VIEWER, Fault, World
from fakes import bare

URL = "https://github.invalid/acme/widgets"


class _Handle:
    __slots__ = ("inner",)  # A scene that sets what the provider would never read then fails.

    def __init__(self, inner):
        self.inner = inner

    def __getattr__(self, name):
        return getattr(self.inner, name)

    def __eq__(self, other):
        return isinstance(other, _Handle) and self.inner is other.inner

    def __hash__(self):
        return self.number


class _Pull(_Handle):
    # A scene may set these. This provider never says whether one merges, or who pushed to it.
    __slots__ = ("mergeable", "pusher")

    @property
    def head_sha(self):
        return self.tips[1]

    @property
    def state(self):
        return "MERGED" if self.merged_at else "CLOSED" if self.closed else "OPEN"

    @property
    def merge_commit(self):
        return self.merge_sha

    @merge_commit.setter
    def merge_commit(self, commit):
        self.inner.merge_sha = commit

    @property
    def url(self):
        return self.ref.url

    def review(self, by, state):
        """A person's newest review replaces their earlier ones."""
        for kind, names in (("APPROVED", self.approvals), ("CHANGES_REQUESTED", self.objections)):
            names[:] = [name for name in names if name != by] + [by] * (kind == state)

    def thread(self, path, resolved=False, line=1, says=("Please look at this.",)):
        self.threads.extend([] if resolved else [Remark(says[0], "reviewer", path, line)])

    def merge(self, method="merge", closes=None):
        self.inner.merge(method, closes and closes.inner)


class _Issue(_Handle):
    __slots__ = ()

    def close(self):
        self.inner.is_open = False


class _Live(Mapping):
    def __init__(self, items, handle):
        self._items, self._handle = items, handle

    def __getitem__(self, number):
        return self._handle(self._items[number])

    def __iter__(self):
        return iter(self._items)

    def __len__(self):
        return len(self._items)


class _Refs(BareRepository):
    """The provider reads refs and commits whenever it looks at a pull request. This spares git."""

    def __init__(self, path):
        super().__init__(path, os.environ)
        self.bare = bare.BareRepository(path)
        self.branches, self.authors = self.bare.branches, cache(self.authors)

    def set_ref(self, ref, commit):
        self.bare.set_refs({ref: commit})


class _LoggedWorld(World, dict=True):
    on_call: Callable = None

    def called(self, call):
        self.on_call(SimpleNamespace(is_write=call not in (Call.READ, Call.READ_CHECKS)))
        super().called(call)


class MemoryForge:
    clone_url, viewer, bot = URL, VIEWER, "preview[bot]"

    def __init__(self, origin, clock):
        self._results = {}
        self.world = _LoggedWorld(ProviderName.GITHUB, URL, _Refs(origin.path), clock)
        self.world.checks = lambda commit: self._results.get(commit, {})
        self.pulls, self.issues = _Live(self.world.pulls, _Pull), _Live(self.world.issues, _Issue)
        self.requests, self.git_requests, self.before_request = [], [], None
        self.git, self.world.on_call = self.world.refs.bare, self._log

    def _log(self, request):
        self.requests.append(request)
        if self.before_request:
            self.before_request(request)

    def sync(self):
        """Bring refs/pull up to date with the branches."""
        return [pull.tips for pull in self.world.pulls.values()]

    def open_pull(self, head, base="main", author="contributor", **details):
        return _Pull(self.world.open_pull(head, base, author=author, **details))

    def open_issue(self, title):
        return _Issue(self.world.open_issue(title))

    def check(self, commit, name, result="pending"):
        def finish(result):
            self._results.setdefault(commit, {})[name] = result

        def annotate(message, path=None, line=None):
            earlier = self.world.messages.get(name, ())
            self.world.messages[name] = (*earlier, Remark(message, "", path, line))

        finish(result)
        return SimpleNamespace(finish=finish, annotate=annotate)

    status = check

    def fail(self, match, times, status):
        self.world.faults.append(
            Fault(BlockedError(f"It answers {status}.", "Wait."), match, times)
        )
