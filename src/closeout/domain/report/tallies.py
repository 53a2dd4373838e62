"""Counts a report's changes by agent and by rule."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

from msgspec import Struct, field

from closeout.domain.result.data.report import (
    OUTCOMES,
    AgentRow,
    ChangeRow,
    Gap,
    Outcome,
    ReportData,
    RepositoryRow,
    RuleCount,
    Runs,
    SavedRun,
    Tally,
)

WAS_MERGED: tuple[Outcome, ...] = ("merged", "merged-empty", "reverted")


class Gathered(Struct):
    """What was read, before it is counted."""

    repositories: list[RepositoryRow] = field(default_factory=list)
    changes: list[ChangeRow] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    runs: list[SavedRun] | None = None


def told_apart(names: Mapping[str, str]) -> dict[str, str]:
    """The name of the repository at each address, or the address where two have one name."""
    uses = Counter(names.values())
    return {url: name if uses[name] == 1 else url for url, name in names.items()}


def counted(found: Gathered, at: str, shard: str | None) -> ReportData:
    by_agent: defaultdict[str | None, list[ChangeRow]] = defaultdict(list)
    for change in found.changes:
        if not change.by_bot:
            by_agent[change.agent].append(change)
    agents = sorted(filter(None, by_agent), key=lambda name: (-len(by_agent[name]), name))
    runs = None
    if found.runs is not None:
        unique = list({run.digest: run for run in found.runs}.values())
        runs = Runs(envelopes=unique, unattributed=sum(each.run is None for each in unique))
    return ReportData(
        at=at,
        shard=shard,
        repositories=found.repositories,
        changes=found.changes,
        agents=[AgentRow(agent=name, **dict(tally(by_agent[name]))) for name in (*agents, None)],
        other_bots=tally([change for change in found.changes if change.by_bot]),
        rules=_rule_counts(found),
        runs=runs,
        unread=list(dict.fromkeys(found.gaps)),
    )


def tally(changes: Sequence[ChangeRow]) -> Tally:
    outcomes = Counter(change.outcome for change in changes)
    hours = [change.hours_to_merge for change in changes if change.hours_to_merge is not None]
    return Tally(
        changes=len(changes),
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES},
        judged=sum(change.is_judged for change in changes),
        with_findings=sum(bool(change.findings) for change in changes),
        median_hours_to_merge=round(median(hours), 2) if hours else None,
    )


def _rule_counts(found: Gathered) -> list[RuleCount]:
    levels: defaultdict[str, set[str]] = defaultdict(set)
    for repository in found.repositories:
        for rule, level in repository.levels.items():
            levels[rule].add(level)
    passed = Counter(rule for change in found.changes for rule in change.passed)
    blocked: defaultdict[str, list[ChangeRow]] = defaultdict(list)
    for change in found.changes:
        for broken in change.broken:
            blocked[broken.rule].append(change)
    return [
        RuleCount(
            rule=rule,
            level=min(its) if len(its) == 1 else "mixed",
            judged=passed[rule] + len(blocked[rule]),
            blocked=len(blocked[rule]),
            blocked_of_agents=sum(change.agent is not None for change in blocked[rule]),
            blocked_but_merged=sum(change.outcome in WAS_MERGED for change in blocked[rule]),
        )
        for rule, its in levels.items()
    ]
