"""Net changes and trial merges. They are worked out in a scratch folder, not in the repository."""

from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from functools import cache

from closeout.domain.limits import MIB
from closeout.domain.records import replace
from closeout.domain.rfc import names
from closeout.domain.work.change import Change, only_blanks_differ
from closeout.domain.work.edits import EXECUTABLE, PLAIN, blob_of, mode_of
from closeout.domain.work.scope import WorkScope
from closeout.git.blobs import batches, read_all, sizes_of
from closeout.git.checkout import Checkout
from closeout.git.history import History
from closeout.git.runner import encode
from closeout.git.trees import Difference, Merge, Trees
from closeout.parsers.own_files import written_by_closeout

LARGEST_READ = MIB
"""A larger file is taken to be real work without being read."""


class _Content(Enum):
    REAL = auto()
    BLANK = auto()
    OURS = auto()


class Changes:
    """What commits change, counting only what the scope takes for work."""

    def __init__(
        self,
        checkout: Checkout,
        history: History,
        scratch: Trees,
        scope: WorkScope,
        branch: str | None,
    ) -> None:
        """`branch` is the one that is judged. A change to only its RFC is paperwork."""
        self._checkout = checkout
        self._history = history
        self._trees = scratch
        self._scope = scope
        self._branch = branch
        self.differences = cache(scratch.differences)
        self._contents: dict[Difference, _Content] = {}

    def net(self, base: str, tip: str) -> Change:
        """What merging `tip` would change in `base`."""
        fork = self._history.fork_point(base, tip)
        if fork == tip:
            return Change()
        merge = self.merge(base, tip) if fork != base else None
        net = self.between(base, merge.tree) if merge and merge.clean else self.between(fork, tip)
        if self._is_paperwork(net.real, tip):
            return replace(net, real=(), has_paperwork=True)
        return net

    def added(self, base: str, tip: str, earlier: Iterable[str | None]) -> Change:
        """The part of `tip`'s net change that the `earlier` commits did not already make."""
        known = [sha for sha in earlier if sha and self._history.fork_point(base, sha) != sha]
        net = self.net(base, tip)
        if not net or not known:
            return net
        for sha in known:
            self._history.connect(sha, tip)
        before = self._trees.combine([*known, self._history.fork_point(base, tip)])
        old, new = self._trees.merge(base, before), self._trees.merge(base, tip)
        if old.clean and new.clean:
            added = self.between(old.tree, new.tree)
        else:
            # Bring both to the same point on the base, which is as far as they merge.
            forks = [self._history.fork_point(base, sha) for sha in known]
            added = self.between(before, self._trees.combine([tip, *forks]))
        return added if net.real or not added else net

    def made(self, before: str | None, after: str, own: Collection[str]) -> Change:
        """What the `own` commits changed on the way from `before` to `after`."""
        if before:
            self._history.connect(before, after)
        others = [sha for sha in self._checkout.commits(after, before) if sha not in own]
        return self.between(self._trees.combine([before, *self.heads_of(others)]), after)

    def heads_of(self, commits: Sequence[str]) -> list[str]:
        """Those of the commits that are not a parent of another."""
        if not commits:
            return []
        rows = self._checkout.git.lines(
            "rev-list", "--no-walk", "--parents", "--stdin", stdin=encode("\n".join(commits))
        )
        parents = {parent for row in rows for parent in row.split()[1:]}
        return [sha for sha in commits if sha not in parents]

    def _is_paperwork(self, paths: Collection[str], tip: str) -> bool:
        """Whether these paths are only the branch's RFC, which is not work by itself."""
        if not paths or not names.is_paperwork(self._branch, paths):
            return False
        from closeout.git.rfcs import RfcsAtCommit

        return RfcsAtCommit(self._checkout, tip).of_branch(self._branch) is not None

    def merge(self, base: str, tip: str) -> Merge:
        self._history.connect(base, tip)
        return self._trees.merge(base, tip)

    def absorbs(self, base: str, tip: str) -> bool:
        """Whether `base` already has all that `tip` changes."""
        return self.is_no_op(base, self.merge(base, tip))

    def is_no_op(self, base: str, merge: Merge) -> bool:
        return merge.clean and not self.between(base, merge.tree)

    def between(self, old: str | None, new: str) -> Change:
        old, scope = old or self._trees.empty, self._scope
        counted = [each for each in self.differences(old, new) if scope.counts(*each)]
        self._read([each for each in counted if each not in self._contents])
        real = (each.path for each in counted if self._contents[each] is _Content.REAL)
        blank = (each.path for each in counted if self._contents[each] is _Content.BLANK)
        return Change(tuple(real), tuple(sorted(blank)), (old, new))

    def patch(self, change: Change) -> str:
        return self._trees.run("diff-tree", "-r", "-p", *change.trees).text if change.trees else ""

    def _read(self, differences: Sequence[Difference]) -> None:
        self._contents |= dict.fromkeys(differences, _Content.REAL)
        blobs = {each: _blobs(each) for each in differences if _content_decides(each)}
        sizes = sizes_of(self._trees.run, {blob for both in blobs.values() for blob in both})
        small = {blob for blob, size in sizes.items() if size <= LARGEST_READ}
        readable = [each for each, both in blobs.items() if small.issuperset(both)]
        for batch in batches(readable, lambda each: sum(sizes[blob] for blob in blobs[each])):
            content = read_all(self._trees.run, {blob for each in batch for blob in blobs[each]})
            for each in batch:
                old, new = (content.get(blob_of(side), b"") for side in (each.old, each.new))
                if only_blanks_differ(old, new):
                    self._contents[each] = _Content.BLANK
                elif all(written_by_closeout(side) for side in (old, new) if side):
                    self._contents[each] = _Content.OURS


def _blobs(difference: Difference) -> list[str]:
    return [blob_of(side) for side in (difference.old, difference.new) if side]


def _content_decides(difference: Difference) -> bool:
    """Whether a file has to be read.

    A link, a submodule or a new mode is work whatever it holds.
    """
    modes = {mode_of(side) for side in (difference.old, difference.new) if side}
    return modes in ({PLAIN}, {EXECUTABLE})
