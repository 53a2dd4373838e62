"""A change that lies in the checkout, and the rules that need nothing but the change."""

from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct

from closeout.domain.gate.diff import Diff
from closeout.domain.gate.findings import Graded, Kind, Outcome
from closeout.domain.work.edits import Edit, Version
from closeout.git.diff import read_diff
from closeout.operations.context.context import Context
from closeout.operations.context.workspace import Workspace
from closeout.rules.engine.evaluator import Grader, evaluate, facts_needed
from closeout.rules.engine.facts import CHANGED_PATHS, DESCRIPTION, DIFF, ChangedPaths
from closeout.rules.engine.snapshot import NotApplicable, Readers, take_snapshot
from closeout.rules.registry import RULES, is_read_by_a_rule

_OF_A_CHANGE = {DIFF, CHANGED_PATHS, DESCRIPTION}


class LocalChange(Struct, frozen=True, dict=True):
    """What a commit, with these uncommitted edits on top of it, changes since `fork`."""

    workspace: Workspace
    fork: str | None
    head: str | None
    edits: Sequence[Edit] = ()
    only: frozenset[str] | None = None
    """The paths to keep to, if not all."""

    @cached_property
    def tree(self) -> str:
        """Uncommitted edits are stored in a scratch folder, so the repository stays as it is."""
        repo = self.workspace.repo
        if self.edits:
            return repo.worktree.tree_with(self.edits, self.head)
        return self.head or repo.trees.empty

    @cached_property
    def diff(self) -> Diff:
        trees = self.workspace.repo.trees
        return read_diff(trees, self.fork, self.tree, self._counts, is_read_by_a_rule)

    def _counts(self, path: str, old: Version, new: Version) -> bool:
        is_kept = self.only is None or path in self.only
        return is_kept and self.workspace.scope.counts(path, old, new)


def judge_change(diff: Callable[[], Diff], grader: Grader, body: str | None = None) -> list[Graded]:
    """`body` is the change's description, if it has one."""
    rules = [rule for rule in RULES if _OF_A_CHANGE.issuperset(rule.needs)]
    wanted = facts_needed(rules, grader)
    readers: Readers = {
        **dict.fromkeys(wanted, lambda: NotApplicable("There is no description.")),
        DIFF: diff,
        CHANGED_PATHS: lambda: ChangedPaths(diff().paths),
        **({DESCRIPTION: lambda: _description(body)} if body is not None else {}),
    }
    return evaluate(rules, take_snapshot(readers, wanted), grader)


def warn_of(context: Context, rules: Sequence[Graded]) -> None:
    """Each rule that warns, or could not look, becomes one of the envelope's warnings."""
    for graded in rules:
        if graded.outcome is Outcome.WARN or graded.finding.kind is Kind.BLOCKED:
            context.warn(f"{graded.rule}: {graded.detail}")


def _description(body: str) -> object:
    from closeout.parsers.description import read_description

    return read_description(body)
