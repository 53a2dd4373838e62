"""Puts rules to a snapshot, and grades what they find by the policy."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from msgspec import Struct

from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.diff import Diff
from closeout.domain.gate.findings import Finding, Graded, Kind, Outcome, from_error, skipped
from closeout.domain.gate.policy import Job, Level, Policy
from closeout.domain.records import replace
from closeout.rules.engine.defects import annotated, owning_up, unread_behind, without_ignored
from closeout.rules.engine.facts import DIFF
from closeout.rules.engine.rule import Rule
from closeout.rules.engine.snapshot import Fact, NotApplicable, Snapshot, Unreadable


class Grader(Struct, frozen=True):
    """The policy, as it applies to one job on one piece of work."""

    policy: Policy
    job: Job
    author: str | None = None
    branch: str | None = None
    waived_by: str | None = None
    labels: tuple[str, ...] = ()

    @classmethod
    def of_pull_request(cls, policy: Policy, job: Job, pull: ChangeRequestFacts) -> Self:
        return cls(policy, job, pull.summary.author, pull.ref.source_branch, labels=pull.labels)

    def level(self, rule: Rule) -> Level:
        """The level in `[rules]`, and then in each override that applies, in order."""
        is_covered = self.policy.rules.setting(rule.id).covers(self.author, self.branch)
        level = self._general_level(rule) if is_covered else Level.OFF
        for override in self.policy.overrides:
            if override.applies_to(self.author, self.branch, self.labels):
                level = override.adjusted(level, rule.id, self.job)
        return level

    def _general_level(self, rule: Rule) -> Level:
        return self.policy.rules.setting(rule.id).level_in(self.job) or rule.default_level(self.job)

    def exemption(self, rule: Rule) -> str | None:
        """Why the policy keeps a rule from applying, if it does."""
        if self.level(rule) is not Level.OFF:
            return None
        if self._general_level(rule) is Level.OFF:
            return f"Off in {self.job}."
        if not self.policy.rules.setting(rule.id).covers(self.author, self.branch):
            return "Limited by policy to other authors or branches."
        return "Turned off by an override in the policy."

    def grade(self, rule: Rule, finding: Finding) -> Graded:
        if finding.kind is Kind.HOLDS:
            return Graded(rule.id, Outcome.PASS, finding)
        if finding.kind in (Kind.SKIPPED, Kind.PENDING):
            return Graded(rule.id, Outcome.SKIP, finding)
        if self.waived_by and rule.can_be_waived and finding.kind is Kind.BROKEN:
            return Graded(rule.id, Outcome.WARN, finding, f"Waived by {self.waived_by}.")
        soft = finding.kind is Kind.DOUBTFUL or self.level(rule) is Level.WARN
        return Graded(rule.id, Outcome.WARN if soft else Outcome.FAIL, finding)


def facts_needed(rules: Iterable[Rule], grader: Grader) -> list[Fact[Any]]:
    return [fact for rule in rules if not grader.exemption(rule) for fact in rule.facts]


def evaluate(rules: Sequence[Rule], snapshot: Snapshot, grader: Grader) -> list[Graded]:
    """One result for each rule. A fact that a rule needs and the snapshot lacks is an error."""
    return [grader.grade(rule, _finding(rule, snapshot, grader)) for rule in rules]


def _finding(rule: Rule, snapshot: Snapshot, grader: Grader) -> Finding:
    if reason := grader.exemption(rule):
        return skipped(reason)
    finding = without_ignored(_checked(rule, snapshot.only(rule.facts)), grader.policy.inspect)
    diff = snapshot.entries.get(DIFF)
    finding = owning_up(finding, is_strict=grader.level(rule) is Level.FAIL)
    return annotated(finding, diff if isinstance(diff, Diff) else None)


def _checked(rule: Rule, own: Snapshot) -> Finding:
    if DIFF in rule.may_use and isinstance(diff := own.entries[DIFF], Unreadable):
        # The provider may answer where git does not, so the rule judges what it can.
        finding = _checked(rule, own.updated(Snapshot({DIFF: NotApplicable(diff.error.message)})))
        return replace(finding, unread=unread_behind(diff.error, rule))
    for entry in own.entries.values():
        if isinstance(entry, Unreadable):
            return replace(from_error(entry.error), unread=unread_behind(entry.error, rule))
    for entry in own.only(rule.needs).entries.values():
        if isinstance(entry, NotApplicable):
            return skipped(entry.reason)
    return rule.check(own)
