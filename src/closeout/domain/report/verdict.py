"""How a report ends. Findings never fail it, but a repository or a shard that is missing does."""

from collections import defaultdict

from closeout.domain.result.data.report import Gap, ReportData
from closeout.domain.result.envelope import Result, Status
from closeout.domain.text.words import count, listing

_MOST_CAUSES = 5


def result_of(data: ReportData) -> Result[ReportData]:
    lost = [gap for gap in data.unread if gap.kind in ("repository", "shard")]
    if not lost:
        return Result(Status.SUCCEEDED, _advice(data), data, warnings=_warnings(data))
    is_blocked = any(row.status is Status.BLOCKED for row in data.repositories)
    causes = list(dict.fromkeys(gap.reason for gap in lost))[:_MOST_CAUSES]
    action = (
        f"The report is not complete for {listing(g.subject for g in lost)}. {' '.join(causes)}"
    )
    status = Status.BLOCKED if is_blocked else Status.FAILED
    return Result(status, action, data, warnings=_warnings(data))


def _advice(data: ReportData) -> str:
    if not data.changes:
        if not data.repositories:
            return "Nothing is needed: this run covers no repository."
        return "No change lies in this range. If you gave --base or --since, check it."
    # A rule that saw only the few changes with a description has shown too little.
    most = max((row.judged for row in data.rules), default=0)
    tried = (row for row in data.rules if row.judged and 2 * row.judged > most)
    quiet = [row.rule for row in tried if row.level == "warn" and not row.blocked]
    advice = ["Read the findings before you set a rule to fail."] * any(
        r.blocked for r in data.rules
    )
    if quiet:
        advice.append(f"At fail, these rules would have blocked nothing: {', '.join(quiet)}.")
    if any(gap.kind in ("owner", "history", "change") for gap in data.unread):
        advice.insert(0, "For a whole report, deal with the warnings and run this again.")
    return " ".join(advice) or "Nothing is needed."


def _warnings(data: ReportData) -> tuple[str, ...]:
    by_kind: defaultdict[str, list[Gap]] = defaultdict(list)
    for gap in data.unread:
        by_kind[gap.kind].append(gap)
    said = [gap.reason for gap in by_kind["owner"]]
    said += [f"{gap.subject}: {gap.reason}" for gap in by_kind["history"]]
    for kind in ("change", "envelope"):
        if gaps := by_kind[kind]:
            names = listing((gap.subject for gap in gaps), 3)
            said.append(f"{count(len(gaps), kind)} could not be read ({names}). {gaps[0].reason}")
    if data.runs and data.runs.unattributed:
        said.append(
            f"{count(data.runs.unattributed, 'envelope')} counted as unattributed. Only gate and "
            "finalize name the time, the repository and the agent, and 0.1.0 did not."
        )
    return tuple(said)
