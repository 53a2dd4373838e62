"""Proves that a head is already in its base, or in another head. In doubt, nothing is proved."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from closeout.domain.cleanup.facts import Commit
from closeout.domain.cleanup.proof import BaseProof, InBase, MergeEffect
from closeout.git.checkout import Checkout
from closeout.git.proofs.authors import own_commits
from closeout.git.proofs.fetch import Fetcher
from closeout.git.proofs.history import FURTHEST, MOST_TRIALS, LookBack, Mainline, look_back
from closeout.git.proofs.hollow import hollow
from closeout.git.proofs.store import Diff, NoProofError, Pair, Store, chunks
from closeout.git.proofs.successors import partly_undone, real_paths
from closeout.git.proofs.trials import Trial, TrialResult, judge
from closeout.git.proofs.updates import base_merges, unaltered

K = TypeVar("K")
V = TypeVar("V")
Triple = tuple[str, str, str]

_AT_ONCE = 500
_UNRELATED = "It shares no history with the base."
_SHALLOW = "The checkout is too shallow to show where it forked, and there is no remote to ask."
_CRISS_CROSS = "It conflicts with the base, and has no single fork point to look back to."
_TOO_OLD = f"It conflicts with the base, and forked more than {FURTHEST:,} commits ago."
_TOO_BUSY = f"It conflicts with each of the last {MOST_TRIALS} commits that touch its files."


class Prover:
    """Works out proofs in a repository of its own under `scratch`. It only reads the checkout."""

    def __init__(
        self,
        scratch: Path,
        environ: Mapping[str, str],
        *,
        url: str | None,
        settings: Sequence[tuple[str, str]],
        checkout: Checkout | None,
    ) -> None:
        self._store = Store(scratch, environ, checkout, offline=url is None)
        for key, value in (*_stored_headers(checkout), *settings):
            self._store.git.configure(key, value)
        self._fetcher = Fetcher(self._store, url)
        self._mainlines: dict[str, Mainline] = {}

    @property
    def store(self) -> Store:
        """The repository that holds what was fetched, for a caller that reads more of it."""
        return self._store

    def why_missing(self, commit: str) -> str:
        return self._fetcher.why_missing(commit)

    @property
    def unreachable(self) -> str | None:
        """git's reason, if the last `fetch` failed through the remote's own fault."""
        return self._fetcher.unreachable

    def fetch(self, branches: Iterable[str], commits: Iterable[str]) -> dict[str, str]:
        """Fetches branches and commits, and returns the branches' tips. Failures show in proofs."""
        return self._fetcher.fetch(branches, commits)

    def branches(self) -> dict[str, str]:
        """The tips of the remote's branches."""
        return self._fetcher.list_branches()

    def own_commits(self, base: str, heads: Iterable[str]) -> dict[str, list[Commit]]:
        """Each head's commits that the base lacks, or else the head itself, if git has them."""
        with suppress(NoProofError):
            if here := self._store.present(heads):
                return own_commits(self._store, base, here)
        return {}

    def base_proofs(self, pairs: Sequence[Pair]) -> list[BaseProof]:
        """Whether the head's work is already in the base, for each (base, head)."""
        here = self._store.present(sha for pair in pairs for sha in pair)
        found = {
            pair: _unknown(self._fetcher.why_missing(missing[0]))
            for pair in pairs
            if (missing := [sha for sha in pair if sha not in here])
        }
        for batch in chunks(sorted(set(pairs) - found.keys()), _AT_ONCE):
            found |= _isolated(self._base_proofs, batch, _unknown)
        return [found[pair] for pair in pairs]

    def contains(self, triples: Sequence[Triple]) -> list[bool]:
        """For each (base, newer, older): whether newer holds older's whole net change."""
        here = self._store.present(sha for triple in triples for sha in triple)
        found: dict[Triple, bool] = {}
        for batch in chunks([t for t in dict.fromkeys(triples) if here.issuperset(t)], _AT_ONCE):
            found |= _isolated(self._contains, batch, lambda _: False)
        return [found.get(triple, False) for triple in triples]

    def offer(self, base: str, head: str, merged_into: str | None) -> MergeEffect | None:
        """What a head would change, or did change, in its base. None if git cannot tell.

        For a merged head, `merged_into` is the base's commit from before the merge.
        """
        start = base if merged_into is None else merged_into
        with suppress(NoProofError):
            if self._store.present([base, head, start]) != {base, head, start}:
                return None
            forks = (
                [] if self._is_cut(start, head) else self._store.forks([(start, head)])[start, head]
            )
            if forks and merged_into is None:
                return self._on_offer(base, head)
            if len(forks) == 1:
                return self._delivered(base, head, forks[0])
        return None

    def base_merges(self, base: str, heads: Iterable[str]) -> frozenset[str]:
        """The heads' commits that merge the base in and change nothing else."""
        with suppress(NoProofError):
            if here := self._store.present(heads):
                return frozenset(base_merges(self._store, base, here))
        return frozenset()

    def unaltered(self, moves: Sequence[Triple]) -> set[Triple]:
        """Those of the (base, old head, new head) whose two heads make the same change."""
        here = self._store.present(sha for move in moves for sha in move)
        with suppress(NoProofError):
            return unaltered(self._store, filter(here.issuperset, moves))
        return set()

    def file_at(self, commit: str, path: str) -> bytes | None:
        output = self._store.attempt("cat-file", "blob", f"{commit}:{path}")
        return None if output.code else output.raw

    def _on_offer(self, base: str, head: str) -> MergeEffect:
        merge = self._store.merges([(base, head)])[base, head]
        if not merge.clean:
            return MergeEffect(conflicts=True)
        change = self._diff(self._store.trees([base])[base], merge.tree)
        return MergeEffect(tuple(change), real_paths(self._store, change))

    def _delivered(self, base: str, head: str, fork: str) -> MergeEffect | None:
        trees = self._store.trees([base, head, fork])
        change = self._diff(trees[fork], trees[head])
        # A head that is in the base's history merges as a no-op even after a revert. A copy of
        # its change does not, and is the same after a merge, a squash and a rebase.
        (copy,) = self._store.graft([(trees[head], fork)]).values()
        state = self._base_proofs([(base, copy)])[base, copy].state
        if state is InBase.UNKNOWN:
            return None
        reverted = state is InBase.NO or (
            state is InBase.EDITED
            and partly_undone(self._store, change, self._diff(trees[head], trees[base]))
        )
        return MergeEffect(tuple(change), real_paths(self._store, change), reverted=reverted)

    def _diff(self, old: str, new: str) -> Diff:
        return self._store.diffs([(old, new)])[old, new]

    def _base_proofs(self, pairs: Sequence[Pair]) -> dict[Pair, BaseProof]:
        found = {pair: _unknown(_SHALLOW) for pair in pairs if self._is_cut(*pair)}
        forks = self._store.forks(pair for pair in pairs if pair not in found)
        found |= {pair: _unknown(_UNRELATED) for pair, each in forks.items() if not each}
        changes = self._changes({pair: each for pair, each in forks.items() if each})
        trials = [Trial(*pair, change) for pair, change in changes.items()]
        shown = dict(zip(changes, judge(self._store, trials), strict=True))
        idle = [pair for pair in shown if shown[pair] is TrialResult.NOTHING and not changes[pair]]
        empty = hollow(self._store, idle)
        conflicting: dict[Pair, str] = {}
        for pair, shows in shown.items():
            paths = frozenset(changes[pair])
            if shows is TrialResult.NOTHING:
                state = InBase.HOLLOW if pair in empty else InBase.IN_TIP
                found[pair] = BaseProof(state, paths=paths)
            elif shows is not TrialResult.CONFLICT:
                conflicts = shows is TrialResult.CONFLICTING_WORK
                found[pair] = BaseProof(InBase.NO, paths=paths, conflicts=conflicts)
            elif len(forks[pair]) > 1:
                found[pair] = _unknown(_CRISS_CROSS, paths)
            else:
                conflicting[pair] = forks[pair][0]
        return found | self._look_back(conflicting, changes)

    def _changes(self, forks: Mapping[Pair, list[str]]) -> dict[Pair, Diff]:
        trees = self._store.trees(sha for pair, each in forks.items() for sha in (*pair, *each))
        steps = {p: [(trees[sha], trees[p[1]]) for sha in each] for p, each in forks.items()}
        diffs = self._store.diffs(step for each in steps.values() for step in each)
        # With several fork points, a file that equals any of them came from the base.
        return {
            pair: {p: e for p, e in diffs[first].items() if all(p in diffs[s] for s in others)}
            for pair, (first, *others) in steps.items()
        }

    def _look_back(
        self, forks: Mapping[Pair, str], changes: Mapping[Pair, Diff]
    ) -> dict[Pair, BaseProof]:
        depths: defaultdict[str, dict[Pair, int]] = defaultdict(dict)
        for (base, head), fork in forks.items():
            if base not in self._mainlines:
                self._mainlines[base] = Mainline(self._store, base)
            if (depth := self._mainlines[base].since(fork)) is not None:
                depths[base][base, head] = depth
        searches: dict[Pair, LookBack] = {}
        for base, its in depths.items():
            line = self._mainlines[base]
            line.read(max(its.values()))
            for pair, depth in its.items():
                searches[pair] = LookBack(
                    pair[1], changes[pair], line.candidates(changes[pair], depth)
                )
        look_back(self._store, searches.values())
        return {pair: _looked_back(searches.get(pair), frozenset(changes[pair])) for pair in forks}

    def _contains(self, triples: Sequence[Triple]) -> dict[Triple, bool]:
        pairs = {(base, head) for base, *heads in triples for head in heads}
        forks = self._store.forks(pair for pair in pairs if not self._is_cut(*pair))
        starts = {
            (base, newer, older): forks[base, older][0]
            for base, newer, older in triples
            if forks.get((base, newer)) and len(forks.get((base, older), ())) == 1
        }
        trees = self._store.trees(sha for t, fork in starts.items() for sha in (*t, fork))
        held = self._holding(
            {t: (trees[t[1]], fork) for t, fork in starts.items() if trees[t[2]] != trees[fork]}
        )
        # From another fork point, newer may only have inherited that state from the base, as when
        # older reverts a commit that newer predates. Merging newer must then deliver it too.
        apart = {t for t in held if forks[t[:2]] != [starts[t]]}
        merges = self._store.merges(t[:2] for t in apart)
        delivered = self._holding({t: (merges[t[:2]].tree, starts[t]) for t in apart})
        return {t: t in delivered or (t in held and t not in apart) for t in triples}

    def _holding(self, asked: Mapping[Triple, Pair]) -> set[Triple]:
        """The triples whose tree is left as it is when older's change is replayed on it."""
        grafts = self._store.graft(asked.values())
        merged = self._store.merges((grafts[pair], t[2]) for t, pair in asked.items())
        merges = {t: merged[grafts[pair], t[2]] for t, pair in asked.items()}
        return {t for t, merge in merges.items() if merge.clean and merge.tree == asked[t][0]}

    def _is_cut(self, base: str, head: str) -> bool:
        if not self._store.cuts:
            return False
        between = self._store.rows("rev-list", f"{base}...{head}", "--")
        return any(row[0] in self._store.cuts for row in between)


def _unknown(why: str, paths: frozenset[str] = frozenset()) -> BaseProof:
    return BaseProof(InBase.UNKNOWN, paths=paths, why=why)


def _looked_back(search: LookBack | None, paths: frozenset[str]) -> BaseProof:
    if search is None:
        return _unknown(_TOO_OLD, paths)
    if search.gave_up:
        return _unknown(_TOO_BUSY, paths)
    state = InBase.EDITED if search.landed else InBase.NO
    return BaseProof(state, search.landed, paths, conflicts=True)


def _stored_headers(checkout: Checkout | None) -> list[tuple[str, str]]:
    """The HTTP headers in which a CI system's checkout step left its credentials."""
    return [
        (key, value)
        for scope, key, value in (checkout.git.settings if checkout else ())
        if scope in ("local", "worktree") and re.fullmatch(r"http\.(.+\.)?extraheader", key)
    ]


def _isolated(
    prove: Callable[[Sequence[K]], dict[K, V]], items: Sequence[K], failed: Callable[[str], V]
) -> dict[K, V]:
    """Proves a batch, and halves it on failure, since one unreadable object ends a whole batch."""
    try:
        return prove(items)
    except NoProofError as error:
        if len(items) == 1 or error.timed_out:
            return dict.fromkeys(items, failed(str(error)))
    half = len(items) // 2
    return _isolated(prove, items[:half], failed) | _isolated(prove, items[half:], failed)
