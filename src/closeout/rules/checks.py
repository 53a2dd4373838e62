"""The `checks` rule: the other checks on the head commit passed."""

from closeout.domain.gate.checks import Check
from closeout.domain.gate.findings import Finding, Kind, broken, holds
from closeout.domain.gate.policy import Level
from closeout.domain.records import replace
from closeout.domain.text.duration import format_duration
from closeout.domain.text.words import count, listing
from closeout.rules.engine.facts import CHECKS, CheckResults
from closeout.rules.engine.rule import RERUN, Rule
from closeout.rules.engine.snapshot import Snapshot


def check(facts: Snapshot) -> Finding:
    results = facts[CHECKS]
    finding = _judged(results)
    if copies := results.tally.copies:
        note = f"Left out as a copy of the gate: {_names(copies)}."
        return replace(finding, detail=f"{finding.detail} {note}")
    return finding


def _judged(results: CheckResults) -> Finding:
    tally, timeout = results.tally, results.policy.timeout
    if tally.failed:
        return _failure(results)
    if tally.waiting_for and results.waited >= timeout:
        return broken(
            f"Still pending after {format_duration(timeout)}: {listing(tally.waiting_for, 20)}.",
            f"When they have finished, {RERUN}. To wait longer, raise checks.timeout. "
            "A job that itself waits for the gate belongs in checks.ignore.",
            agent_fix="Change nothing for this. Tell a person that the checks have not finished.",
        )
    if tally.waiting_for or results.settle_left:
        nothing = "no check has appeared yet" if tally.empty else "more checks may still start"
        pending = listing(tally.waiting_for, 10) or nothing
        detail = f"Not waited for, as another rule already fails. Pending: {pending}."
        return Finding(Kind.PENDING, detail, f"When the checks have finished, {RERUN}.")
    if left := tally.left_to_provider:
        return holds(f"No check has failed. Azure DevOps holds the merge for {_names(left)}.")
    if tally.passed:
        return holds(f"{count(len(tally.passed), 'check')} passed ({_names(tally.passed)}).")
    return _none_ran(results)


def _failure(results: CheckResults) -> Finding:
    tally = results.tally
    names = listing((f"{check.label} ({check.result})" for check in tally.failed), 10)
    pending = f" Still pending: {listing(tally.waiting_for)}." if tally.waiting_for else ""
    detail = f"{count(len(tally.failed), 'check')} did not pass: {names}.{pending}"
    if all(check.queue_id for check in tally.failed):
        return broken(
            detail,
            f"Queue {_names(tally.failed, 10)} under the checks on the pull request's page, then "
            f"{RERUN}. For a draft, `change-request ready --queue-builds` queues them itself. "
            "A check that should not count belongs in checks.ignore.",
            agent_fix="Change nothing for this. Tell a person which builds have to be queued.",
        )
    first = next(check for check in tally.failed if not check.queue_id)
    url = f" ({first.url})" if first.url else ""
    return broken(
        detail,
        f"Fix or re-run {first.label}{url}, then {RERUN}. "
        "A check that should not count belongs in checks.ignore.",
        agent_fix="Fix what the failed checks report below. If a check fails for a reason that has "
        "nothing to do with this change, say so.",
    )


def _none_ran(results: CheckResults) -> Finding:
    tally, policy = results.tally, results.policy
    if results.is_exempt:
        return holds("No check is needed, as the change touches only checks.exempt-paths.")
    if tally.filtered_out:
        return holds(f"No required build applies to these paths ({_names(tally.filtered_out)}).")
    if tally.skipped:
        detail = f"Every check was skipped, so none ran ({_names(tally.skipped)})."
        return Finding(Kind.DOUBTFUL, detail)
    if policy.allow_none:
        return holds("There is no other check, which checks.allow-none permits.")
    return broken(
        f"No other check appeared on this commit within {format_duration(policy.settling_time)}.",
        "Start CI for this commit, then run the gate again. On GitHub, what is pushed or opened "
        "with GITHUB_TOKEN starts no workflow unattended: publish with an App token or a personal "
        "token. If this repository has no CI, set checks.allow-none = true.",
    )


def _names(checks: tuple[Check, ...], most: int = 3) -> str:
    return listing(dict.fromkeys(check.label for check in checks), most)


RULE = Rule(
    id="checks",
    summary="All other checks passed.",
    gate=Level.FAIL,
    finalize=Level.OFF,
    needs=(CHECKS,),
    check=check,
    details="""
        Every other check and status on the head passed, and each expected one ran. closeout waits
        for them for up to `checks.timeout`. It stops at the first one that fails, and does not wait
        if another rule already fails. It does not pass until `checks.settle` has gone by since the
        first check appeared, so that slower ones have time to start.

        A skipped check is no evidence: if every check was skipped, the rule warns. A change to
        nothing but `checks.exempt-paths` needs no check.
    """,
    example="""
        `CI / tests` failed, or no check appeared because the pull request was opened with a token
        that starts no workflow.
    """,
    fix="""
        Fix or re-run the check, and then run the gate again. List a check that should not count in
        `checks.ignore`. In a repository with no CI, set `checks.allow-none`.
    """,
)
