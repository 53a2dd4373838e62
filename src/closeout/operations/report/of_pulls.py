"""Reads a repository's pull requests, and has git prove what became of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from closeout.domain.agent.attribution import attribute
from closeout.domain.cleanup.proof import BaseProof, InBase
from closeout.domain.forge.repository import ChangeRequestState, PastPull
from closeout.domain.gate.policy import POLICY_FILE
from closeout.domain.report import outcomes
from closeout.domain.report.commits import Heading, Logged
from closeout.domain.report.landings import Landing, Merged, reached
from closeout.domain.report.window import Window
from closeout.domain.result.data.report import Outcome, Past
from closeout.domain.result.errors import BlockedError
from closeout.domain.result.next_step import rerun
from closeout.domain.text.moments import stamp_of
from closeout.domain.text.words import shorten
from closeout.git.log import read_log
from closeout.git.proofs.prover import Prover
from closeout.operations.context.context import Context
from closeout.operations.context.policy import Policies
from closeout.operations.report.judging import Case
from closeout.operations.report.source import (
    LONGEST_TITLE,
    Entry,
    Reading,
    find_reverts,
    read_landings,
    unreachable,
)

_LONGEST_REBASE = 250


def read_pulls(
    context: Context,
    name: str,
    prover: Prover,
    policies: Policies,
    window: Window,
    base: str | None,
) -> Reading:
    _require_access(context)
    provider = context.repo.provider
    overview = provider.cleanup().overview(POLICY_FILE)

    def read(path: str) -> bytes | None:
        return overview.policy_file if path == POLICY_FILE else provider.file_in(None, None, path)

    branch = base and base.removeprefix("refs/heads/").removeprefix("origin/")
    reading = Reading(policies.of(context, read), base=branch)
    listed = provider.archive().pulls(branch, window.since, window.most)
    pulls = list(context.counting("Listing", listed))
    if not pulls:
        return reading
    by_base: defaultdict[str, list[PastPull]] = defaultdict(list)
    for pull in pulls:
        by_base[pull.summary.ref.base_branch].append(pull)
    context.environment.meter("Fetching", 0, len(pulls))
    tips = prover.fetch([*by_base, overview.default_branch or ""], [])
    if not prover.unreachable:  # The branches bring most of the commits with them.
        prover.fetch([], [sha for pull in pulls for sha in _commits_of(pull)])
    if prover.unreachable:
        reading.obstacle = unreachable(prover.unreachable)
    entries: dict[str | None, Entry] = {}
    for branch, its in by_base.items():
        context.environment.meter("Proving", len(entries), len(pulls))
        # The base of a stacked pull request is often gone, with its work in the default branch.
        tip = tips.get(branch) or tips.get(overview.default_branch or "")
        entries |= {e.past.id: e for e in _Base(prover, tip, its, reading.gaps).entries(name)}
    reading.entries = [entries[pull.summary.ref.id] for pull in pulls]
    return reading


def _require_access(context: Context) -> None:
    if (obstacle := context.repo.detection.obstacle) and not context.options.repository:
        hint = "This reads the checkout's commits in place of pull requests, and needs no token."
        fix = f"{obstacle.next_action} Or pass --offline, to read this checkout's commits."
        raise BlockedError(obstacle.message, fix, rerun(hint, offline=True))


def _commits_of(pull: PastPull) -> list[str]:
    summary = pull.summary
    return list(filter(None, (summary.ref.head_sha, summary.merge_sha, summary.base_sha)))


def _is_merged(pull: PastPull) -> bool:
    return pull.summary.ref.state is ChangeRequestState.MERGED


def _hours_to_merge(pull: PastPull) -> float | None:
    if pull.summary.merged_at is None:
        return None
    return round(max((pull.summary.merged_at - pull.opened_at).total_seconds(), 0) / 3600, 2)


class _Base:
    """What git shows of the pull requests into one branch, worked out for all of them together."""

    def __init__(
        self, prover: Prover, tip: str | None, pulls: Sequence[PastPull], gaps: list[str]
    ) -> None:
        self._prover, self._store, self._pulls = prover, prover.store, pulls
        self._here = self._store.present([tip or "", *(s for p in pulls for s in _commits_of(p))])
        self._tip = tip if tip in self._here else None
        heads = [head for pull in pulls if self._tip and (head := self._head(pull))]
        self._beyond = {c.sha: c for c in read_log(self._store.run, [*heads, f"^{self._tip}"])}
        line, others = self._read_merges()
        self._reverts = find_reverts(prover, line, gaps)
        self._landings = {each.last.sha: each for each in (*line, *others)}
        unmerged = [self._head(pull) for pull in pulls if not _is_merged(pull)]
        pairs = [(self._tip, head) for head in unmerged if head and self._tip]
        self._proofs = dict(zip(pairs, prover.base_proofs(pairs), strict=True))
        spans = {pull.summary.ref.id: (self._start(pull), self._head(pull)) for pull in pulls}
        whole = {name: (start, head) for name, (start, head) in spans.items() if start and head}
        forks = self._store.forks(whole.values())
        self._forks = {name: forks[span][0] for name, span in whole.items() if forks[span]}
        starts = (each.before for each in self._landings.values() if each.before)
        self._trees = self._store.trees([*self._here, *self._forks.values(), *starts])

    def entries(self, repository: str) -> Iterator[Entry]:
        for pull in self._pulls:
            summary, ref = pull.summary, pull.summary.ref
            landing, own = self._landings.get(summary.merge_sha or ""), self._own(pull)
            outcome, problem = self._merged(pull) if _is_merged(pull) else self._unmerged(pull, own)
            commits = list(dict.fromkeys([*own, *(landing.commits if landing else ())]))
            names = [name for commit in commits for name in commit.names]
            messages = [commit.message for commit in commits]
            agent, sign = attribute(
                summary.author, ref.source_branch, summary.body, names, messages
            )
            past = Past(
                id=ref.id,
                commit=summary.merge_sha or ref.head_sha,
                title=shorten(summary.title, LONGEST_TITLE),
                agent=agent,
                outcome=outcome,
                is_open=ref.is_open,
                is_proved=not problem and summary.merge_sha not in self._reverts.unproved,
                repository=repository,
                url=ref.url,
                author=summary.author,
                agent_sign=sign,
                by_bot=agent is None and pull.by_bot,
                at=stamp_of(pull.opened_at),
                hours_to_merge=_hours_to_merge(pull),
                reverted_by=self._reverts.by.get(summary.merge_sha or ""),
            )
            case = self._case(pull, landing, outcome)
            yield Entry(past, case, problem or (None if case else self._why_unread(pull)))

    def _head(self, pull: PastPull) -> str | None:
        head = pull.summary.ref.head_sha
        return head if head in self._here else None

    def _own(self, pull: PastPull) -> list[Logged]:
        return reached(self._beyond, [self._head(pull) or ""])

    def _read_merges(self) -> tuple[list[Landing], list[Landing]]:
        """The base's line back to the oldest merge, and then the merges that are not on it."""
        merged = {
            sha: Merged(
                Heading(s.title, s.body, s.ref.id), s.ref.head_sha, s.base_sha, self._own(pull)
            )
            for pull in self._pulls
            if (sha := (s := pull.summary).merge_sha) and sha in self._here
        }
        walk = ("rev-list", "--first-parent", self._tip or "", "--")
        shas = self._store.run(*walk).text.split() if merged and self._tip else []
        depth = max((n + _LONGEST_REBASE for n, sha in enumerate(shas) if sha in merged), default=0)
        line = read_log(self._store.run, shas[:depth], "--no-walk=unsorted")
        apart = read_log(self._store.run, merged.keys() - set(shas), "--no-walk")
        others = [
            Landing(commit, next(iter(commit.parents), None), merged[commit.sha].heading, (commit,))
            for commit in apart
        ]
        return read_landings(self._prover, line, merged), others

    def _start(self, pull: PastPull) -> str | None:
        """The base's commit at the time that counts: before the merge, at the close, or now."""
        summary = pull.summary
        if landing := self._landings.get(summary.merge_sha or ""):
            return landing.before
        is_noted = summary.base_sha in self._here and not summary.ref.is_open
        return summary.base_sha if is_noted else self._tip

    def _merged(self, pull: PastPull) -> tuple[Outcome, str | None]:
        sha = pull.summary.merge_sha
        if not sha:
            return "merged", "The provider does not name the commit that merged it."
        if not (landing := self._landings.get(sha)):
            return "merged", self._prover.why_missing(sha)
        is_empty = self._trees.get(landing.before or "") == landing.last.tree
        return outcomes.of_merged(is_empty=is_empty, is_reverted=sha in self._reverts.by), None

    def _unmerged(self, pull: PastPull, own: Sequence[Logged]) -> tuple[Outcome, str | None]:
        proof = self._proofs.get((self._tip or "", self._head(pull) or ""))
        proof = proof or BaseProof(InBase.UNKNOWN, why=self._why_unread(pull))
        is_open = pull.summary.ref.is_open
        outcome = outcomes.of_unmerged(proof, is_open=is_open, has_own_commits=bool(own))
        return outcome, proof.why or None

    def _case(self, pull: PastPull, landing: Landing | None, outcome: Outcome) -> Case | None:
        """Its own diff, as the gate reads it. Where its head has gone, what landed will do."""
        ref = pull.summary.ref
        if ref.id in self._forks:
            trees = self._trees[self._forks[ref.id]], self._trees[ref.head_sha or ""]
        elif landing and landing.before:
            trees = self._trees[landing.before], landing.last.tree
        else:
            return None
        proof = self._proofs.get((self._tip or "", ref.head_sha or ""))
        is_in_base = ref.is_open and proof is not None and proof.state is InBase.IN_TIP
        changes_base = False if is_in_base or outcome == "merged-empty" else None
        return Case(pull.summary, trees, pull.labels, changes_base)

    def _why_unread(self, pull: PastPull) -> str:
        if not (head := pull.summary.ref.head_sha):
            return "The provider does not name its head."
        if not self._tip:
            return "Its base could not be fetched."
        if head not in self._here:
            return self._prover.why_missing(head)
        return "It shares no history with the base."
