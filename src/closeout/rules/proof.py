"""The `proof` rule: running the change's tests, with and without it, shows nothing amiss."""

from closeout.domain.gate.findings import Finding, Kind
from closeout.domain.gate.policy import Level
from closeout.rules.engine.facts import PROOF
from closeout.rules.engine.rule import Rule
from closeout.rules.engine.snapshot import Snapshot

_FIXES = {
    "old-test-fails": "Restore each dropped test, and fix the code that fails it.",
    "test-fails": "Make each added or edited test pass.",
    "passes-without-change": "If the change alters behaviour, add a test that fails without it.",
}


def check(facts: Snapshot) -> Finding:
    from closeout.domain.proof.wording import defects_of, summary_of, unread_of

    proof = facts[PROOF]
    defects, unread = tuple(defects_of(proof)), tuple(unread_of(proof))
    if not defects:
        return Finding(Kind.HOLDS, summary_of(proof), unread=unread)
    more = f" And {len(defects) - 3} more." if len(defects) > 3 else ""
    detail = " ".join(f"{each.path}: {each.message}" for each in defects[:3]) + more
    fix = " ".join(dict.fromkeys(_FIXES[each.kind] for each in defects))
    return Finding(Kind.BROKEN, detail, fix, defects=defects, unread=unread)


RULE = Rule(
    id="proof",
    summary="In `prove` only: new tests pass and need the change, and no dropped test fails.",
    gate=Level.WARN,
    finalize=Level.WARN,
    needs=(PROOF,),
    kinds=tuple(_FIXES),
    check=check,
    details="""
        Only [`prove`](prove.md) evaluates this rule, because it runs the repository's code. It
        uses the rule's level for `gate`. A result that would be a finding is run again, and one
        that then differs is called flaky and is no finding.

        `old-test-fails`: a test that the `tests` rule finds removed, skipped or weakened passed
        before, and its old form fails on the new code. Any other edited test whose old form now
        fails is listed as behaviour that changed.

        `test-fails`: a test that the change adds or edits fails on the new code.

        `passes-without-change`: source changed and tests were added or edited, yet all of them
        pass on the old code. A refactoring that adds tests is found too, so think twice before
        you set the rule to `fail` without putting this kind in `inspect.ignore-kinds`.
    """,
    example="""
        A change breaks the rounding of totals, and marks `test_rounds_up` as skipped.
    """,
    fix="""
        Restore the test and fix the code, or add a test that fails without the change.
    """,
)
