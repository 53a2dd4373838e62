"""Puts past changes to the gate's rules, a batch at a time. A batch can go to another process."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct

from closeout.domain.forge.repository import (
    ChangeRequestFacts,
    ChangeRequestState,
    ChangeRequestSummary,
)
from closeout.domain.gate.diff import Diff
from closeout.domain.gate.findings import Kind, Outcome, judged_data
from closeout.domain.gate.policy import Policy
from closeout.domain.records import replace
from closeout.domain.result.data.report import BrokenRule, Judged
from closeout.domain.result.errors import CloseoutError
from closeout.domain.text.words import shorten
from closeout.domain.work.scope import WorkScope
from closeout.git.diff import read_diffs
from closeout.git.runner import Git
from closeout.git.trees import Trees
from closeout.operations.gate import readers
from closeout.operations.gate.counted import counted_work
from closeout.operations.gate.judging import judge
from closeout.parsers.description import read_description
from closeout.parsers.patterns import matcher
from closeout.rules.engine import facts
from closeout.rules.engine.evaluator import Grader
from closeout.rules.engine.policy_file import PolicyFile
from closeout.rules.registry import RULES, is_read_by_a_rule

_KEPT_FACTS = {facts.WORK, facts.DESCRIPTION, facts.CHANGED_PATHS, facts.DIFF}
"""Checks and reviews are left out: what a provider shows of them now is not what a gate saw."""
_LONGEST_DETAIL = 500

Verdict = Judged | str
"""What the rules say, or why the change could not be read."""


class Case(Struct, frozen=True):
    """One change, as the gate would have been shown it."""

    summary: ChangeRequestSummary
    trees: tuple[str, str]
    """The tree that it forked from, and its own."""
    labels: tuple[str, ...] = ()
    changes_base: bool | None = None
    is_described: bool = True
    """Whether its description is known. Without one, the rules that read it are not run."""


class Bench(Struct, frozen=True):
    """Where a repository's objects lie, and the policy that its changes are judged by."""

    git: Git
    scratch: Path
    policy: dict[str, Any]
    """As `portable` gives it."""
    lacks_files: bool = False
    """Whether the objects are those of a partial clone."""


def portable(policy: Policy) -> dict[str, Any]:
    """A policy as plain data. Its classes are made at run time, so it cannot be pickled."""
    return policy.model_dump(by_alias=True, exclude_unset=True)


def levels_of(policy: Policy) -> dict[str, str]:
    """The general level of each rule that the report can run."""
    grader = Grader(policy, "gate")
    return {r.id: grader.level(r).value for r in RULES if _KEPT_FACTS.issuperset(r.needs)}


def judge_batch(bench: Bench, cases: Sequence[Case]) -> list[Verdict]:
    with TemporaryDirectory(dir=bench.scratch, ignore_cleanup_errors=True) as folder:
        trees, policy = Trees(bench.git, Path(folder)), PolicyFile.model_validate(bench.policy)
        return list(_Judge(trees, policy, bench.lacks_files).all(cases))


class _Judge:
    def __init__(self, trees: Trees, policy: Policy, lacks_files: bool) -> None:
        self._trees, self._policy, self._lacks_files = trees, policy, lacks_files
        self._scope = WorkScope(is_ignored=matcher(policy.ignore_paths, "ignore-paths"))

    def all(self, cases: Sequence[Case]) -> Iterator[Verdict]:
        """One unreadable object ends git's whole batch, so the rest are then read one by one."""
        pairs, done = [case.trees for case in cases], 0
        try:
            for diff in read_diffs(self._trees, pairs, self._scope.counts, is_read_by_a_rule):
                yield self._guarded(cases[done], diff)
                done += 1
        except CloseoutError as error:
            for case in cases[done:]:
                yield from self.all([case]) if len(cases) > 1 else [error.message]

    def _guarded(self, case: Case, diff: Diff) -> Verdict:
        """A change that trips a rule up is listed as unread, and does not cost the whole report."""
        try:
            return self._one(case, diff)
        except CloseoutError as error:
            return error.message
        except Exception as error:
            return f"A rule failed on it, with {type(error).__name__}: {shorten(str(error), 200)}."

    def _one(self, case: Case, diff: Diff) -> Verdict:
        if self._lacks_files and any(
            not f.is_read and is_read_by_a_rule(f.path) for f in diff.files
        ):
            return "The partial clone lacks the contents of its files."
        ref = case.summary.ref.model_copy(update={"state": ChangeRequestState.OPEN})
        summary = replace(case.summary, ref=ref, changed_files=None)
        pull = ChangeRequestFacts(
            summary, diff.paths, changes_base=case.changes_base, labels=case.labels
        )
        table = readers.of_nothing("The report does not read this.")
        table |= {
            facts.WORK: lambda: self._work(pull, diff),
            facts.DIFF: lambda: diff,
        }
        if case.is_described:
            table[facts.DESCRIPTION] = lambda: read_description(summary.body)
            table[facts.CHANGED_PATHS] = lambda: facts.ChangedPaths(diff.paths)
        rules = judge(table, Grader.of_pull_request(self._policy, "gate", pull)).rules
        data = judged_data(rules)
        broken = [
            BrokenRule(
                rule=each.rule,
                level="fail" if each.outcome is Outcome.FAIL else "warn",
                detail=shorten(each.detail, _LONGEST_DETAIL),
            )
            for each in rules
            if each.finding.kind is Kind.BROKEN
        ]
        passed = [each.rule for each in rules if each.finding.kind in (Kind.HOLDS, Kind.DOUBTFUL)]
        return Judged(findings=data.findings, broken=broken, passed=passed, unread=data.unread)

    def _work(self, pull: ChangeRequestFacts, diff: Diff) -> facts.PullRequestWork:
        def file_at(commit: str, path: str) -> bytes:
            return self._trees.git.attempt("cat-file", "blob", f"{commit}:{path}").raw

        work = counted_work(pull, self._scope.covers, file_at)
        return work._replace(is_blank=bool(work.counted) and diff.is_blank)
