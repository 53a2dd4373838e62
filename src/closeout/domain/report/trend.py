"""How changes fared over time, and how saved runs ended."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Literal, NamedTuple

from closeout.domain.result.data.report import ChangeRow, SavedRun
from closeout.domain.result.envelope import Operation

Fate = Literal["clean", "flagged", "lost", "open", "unread"]

FEWEST_FOR_A_TREND = 20


def fate_of(change: ChangeRow) -> Fate:
    """A merged change that git or the rules could not read is not called clean."""
    if change.is_open:
        return "open"
    if change.outcome != "merged":
        return "lost" if change.is_proved else "unread"
    if not (change.is_proved or change.findings):
        return "unread"
    return "flagged" if change.findings else "clean" if change.is_judged else "unread"


def week_of(change: ChangeRow) -> date:
    """The Monday that its week starts on, in UTC."""
    day = date.fromisoformat(change.at[:10])
    return day - timedelta(days=day.weekday())


def by_week(changes: Sequence[ChangeRow]) -> dict[date, Counter[Fate]]:
    weeks: defaultdict[date, Counter[Fate]] = defaultdict(Counter)
    for change in changes:
        weeks[week_of(change)][fate_of(change)] += 1
    return dict(weeks)


def halves(changes: Sequence[ChangeRow]) -> list[tuple[int, int]]:
    """For the older and the newer half of the finished changes, how many of how many were clean."""
    fates = [fate_of(change) for change in sorted(changes, key=lambda change: change.at)]
    known = [fate for fate in fates if fate not in ("open", "unread")]
    if len(known) < FEWEST_FOR_A_TREND:
        return []
    middle = len(known) // 2
    return [(half.count("clean"), len(half)) for half in (known[:middle], known[middle:])]


class RunGroup(NamedTuple):
    """The saved runs of one command, workflow and agent."""

    operation: str
    is_attributed: bool
    repository: str
    workflow: str
    agent: str
    states: list[tuple[str, int]]
    runs: int
    without_pull_request: int


def run_groups(runs: Sequence[SavedRun]) -> list[RunGroup]:
    groups: defaultdict[tuple[str, bool, str, str, str], list[SavedRun]] = defaultdict(list)
    for each in runs:
        if each.operation in (Operation.FINALIZE, Operation.GATE):
            run = each.run
            names = (
                (run.repository or "", run.workflow or "", run.agent or "") if run else ("",) * 3
            )
            groups[each.operation, run is not None, *names].append(each)
    return [
        RunGroup(
            *key,
            Counter(each.state for each in its).most_common(),
            len(its),
            sum(each.change_request is None for each in its),
        )
        for key, its in sorted(groups.items(), key=lambda g: (not g[0][1], g[0][0], -len(g[1])))
    ]
