"""The `reviews` rule: no reviewer is waiting for an answer."""

from closeout.domain.gate.findings import Finding, Kind, holds
from closeout.domain.gate.policy import Level
from closeout.domain.text.words import count, listing
from closeout.rules.engine.facts import PULL_REQUEST
from closeout.rules.engine.rule import RERUN, Rule
from closeout.rules.engine.snapshot import Snapshot


def check(facts: Snapshot) -> Finding:
    pull = facts[PULL_REQUEST]
    objectors, required = pull.changes_requested_by, pull.required_reviewers
    problems = []
    if objectors:
        named = [_with_role(name, required) for name in objectors]
        problems.append(f"Changes are requested by {listing(named)}.")
    if threads := pull.unresolved_threads:
        problems.append(f"Unresolved: {count(len(threads), 'thread')} ({listing(threads)}).")
    if not problems:
        return holds("No request for changes, and no unresolved thread.")
    only_optional = required and not threads and set(required).isdisjoint(objectors)
    kind = Kind.DOUBTFUL if only_optional else Kind.BROKEN
    return Finding(kind, " ".join(problems), f"Answer the review, then {RERUN}.")


def _with_role(name: str, required: tuple[str, ...]) -> str:
    if not required:
        return name
    return f"{name} ({'required' if name in required else 'optional'})"


RULE = Rule(
    id="reviews",
    summary="No request for changes stands, and no thread is unresolved.",
    gate=Level.WARN,
    finalize=Level.OFF,
    needs=(PULL_REQUEST,),
    check=check,
    details="""
        No reviewer's request for changes stands, and every review thread is resolved. The rule does
        not ask for an approval. On Azure DevOps, where a pull request has required reviewers, an
        optional reviewer's request is only a warning, unless the branch's policy on the minimum
        number of reviewers blocks the merge for it.
    """,
    example="""
        A reviewer asked for a test, and the agent pushed again without answering the thread.
    """,
    fix="""
        Answer the review and resolve its threads, and then run the gate again.
    """,
)
