"""Applies a maintainer's waiver to a judgement."""

from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.findings import Kind, Outcome
from closeout.domain.gate.policy import Policy
from closeout.domain.gate.waivers import COMMAND, flaw_of, waives
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError
from closeout.operations.context.context import Context
from closeout.operations.gate.judging import Judgement, judge
from closeout.rules.registry import RULES


def with_waiver(context: Context, judgement: Judgement, pull: ChangeRequestFacts) -> Judgement:
    """Applies a waiver comment or label. The provider is asked only if that would matter."""
    policy = judgement.grader.policy
    would_matter = any(
        rule.can_be_waived and each.outcome is Outcome.FAIL and each.finding.kind is Kind.BROKEN
        for rule, each in zip(RULES, judgement.rules, strict=True)
    )
    if not would_matter:
        return judgement
    who = _by_comment(context, policy, pull) or _by_label(context, policy, pull)
    if who is None:
        return judgement
    return judge({}, replace(judgement.grader, waived_by=who), judgement.snapshot)


def _by_comment(context: Context, policy: Policy, pull: ChangeRequestFacts) -> str | None:
    flaws = [(comment, flaw_of(comment, policy.waiver_authors)) for comment in pull.waiver_comments]
    if counts := next((comment for comment, flaw in flaws if flaw is None), None):
        return f"{counts.author} with the comment {COMMAND}"
    for comment, flaw in flaws[-1:]:
        context.warn(f"The comment {COMMAND} by {comment.author} does not count: {flaw}.")
    return None


def _by_label(context: Context, policy: Policy, pull: ChangeRequestFacts) -> str | None:
    label = policy.waiver_label
    if label.casefold() not in (name.casefold() for name in pull.labels):
        return None
    try:
        history = context.repo.provider.label_history(pull.ref.id, label)
    except BlockedError as error:
        context.warn(f"The label {label} could not be checked. {error.explanation}")
        return None
    if history and waives(history, policy.waiver_authors):
        return f"{history.applied_by} with the label {label}"
    who = "a maintainer in waiver-authors" if policy.waiver_authors else "a maintainer"
    context.warn(f"The label {label} does not count: {who} must apply it after the last push.")
    return None
