"""The few things in a report that matter, as sentences. Every rate comes with its counts."""

from collections import Counter
from collections.abc import Sequence

from closeout.domain.report.tallies import WAS_MERGED
from closeout.domain.report.trend import halves
from closeout.domain.result.data.report import ChangeRow, ReportData, RuleCount, SavedRun, Tally
from closeout.domain.result.envelope import Operation
from closeout.domain.text.words import listing
from closeout.render.details import Fact

UNDERCOUNT = (
    "Agents are told by their accounts, branch names and commit trailers. One that works under a "
    "person's name and leaves no such sign is counted as that person, so agents are undercounted."
)
_UNCOUNTED = {
    "shard": "some shards",
    "history": "part of the history",
    "owner": "any repositories that the token cannot see",
}


def many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(part: int, whole: int) -> str:
    """A share that is never rounded to none or to all."""
    share = 100 * part / whole
    if part in (0, whole) or 1 <= share <= 99:
        return f"{share:.0f}%"
    return f"{min(max(share, 0.1), 99.9):.1f}%"


def rate(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({percent(part, whole)})" if whole else "0 of 0"


def duration(hours: float | None) -> str:
    if hours is None:
        return ""
    return f"{hours * 60:.0f} min" if hours < 1 else f"{hours:,.1f} h"


def groups(data: ReportData) -> list[tuple[str, Tally]]:
    """Each agent, then people, then other bots, without any that made no change."""
    named = [(row.agent or "people", row) for row in data.agents]
    return [each for each in (*named, ("other bots", data.other_bots)) if each[1].changes]


def place(data: ReportData) -> str:
    if len(data.repositories) != 1:
        return f"{len(data.repositories):,} repositories"
    only = data.repositories[0]
    return f"{only.repository} ({only.base})" if only.base else only.repository


def scope(data: ReportData, of: str = "") -> str:
    """What the report covers, such as `200 pull requests, from 2026-01-05 to 2026-03-01`."""
    sources = {row.source for row in data.repositories}
    what = many(len(data.changes), "pull request" if sources == {"pull-requests"} else "change")
    days = sorted({change.at[:10] for change in data.changes})
    when = f", from {days[0]} to {days[-1]}" if days[1:] else f", on {days[0]}" if days else ""
    return f"{what}{of and ' of '}{of}{when}"


def headlines(data: ReportData) -> list[Fact]:
    """Each with a word that says what it is about."""
    changes = data.changes
    theirs = [change for change in changes if change.agent]
    said = {
        "Agents": _share(data, theirs) if changes else None,
        "Delivery": _delivery(theirs, [c for c in changes if not c.agent and not c.by_bot]),
        "Trend": _trend(theirs),
        "Losses": _losses(changes),
        "Gate": _gate([change for change in changes if change.is_judged], data.rules),
        "Runs": _runs(data.runs.envelopes if data.runs else []),
        "Unread": _unread(data),
    }
    return [(label, text) for label, text in said.items() if text]


def _share(data: ReportData, theirs: Sequence[ChangeRow]) -> str:
    if not theirs:
        return "No change shows a sign of a coding agent."
    names = listing(f"{row.agent} {row.changes:,}" for row in data.agents if row.agent)
    return f"Agents had a hand in {rate(len(theirs), len(data.changes))}: {names}."


def _delivery(theirs: Sequence[ChangeRow], people: Sequence[ChangeRow]) -> str | None:
    agents, baseline = _stayed(theirs), _stayed(people)
    if not agents[1]:
        return None
    beside = f" For people it is {rate(*baseline)}." if baseline[1] else ""
    said = f"Of agents' finished changes, {rate(*agents)} merged work that was not reverted."
    return said + beside


def _trend(theirs: Sequence[ChangeRow]) -> str | None:
    if not (both := halves(theirs)):
        return None
    return (
        f"Agents' changes that merged with no finding were {rate(*both[0])} in the older half, "
        f"and {rate(*both[1])} in the newer."
    )


def _stayed(changes: Sequence[ChangeRow]) -> tuple[int, int]:
    """How many were merged for good, of those that are finished and that git could check."""
    known = [change for change in changes if change.is_proved and not change.is_open]
    return sum(change.outcome == "merged" for change in known), len(known)


def _losses(changes: Sequence[ChangeRow]) -> str | None:
    outcomes = Counter(change.outcome for change in changes)
    empty, reverted = outcomes["merged-empty"], outcomes["reverted"]
    said = [f"{empty:,} changed nothing at all"] * bool(empty)
    said += [f"{reverted:,} {'was' if reverted == 1 else 'were'} reverted"] * bool(reverted)
    merged = sum(outcomes[outcome] for outcome in WAS_MERGED)
    return f"Of {many(merged, 'merged change')}, {' and '.join(said)}." if said else None


def _gate(judged: Sequence[ChangeRow], rules: Sequence[RuleCount]) -> str | None:
    if not judged:
        return None
    blocked = sum(any(rule.level == "fail" for rule in change.broken) for change in judged)
    said = [f"Today's policy would have blocked {rate(blocked, len(judged))}.", _shortcuts(judged)]
    if off := [row.rule for row in rules if row.level == "off" and not row.judged]:
        said.append(f"These rules are off, and were not run: {', '.join(off)}.")
    return " ".join(said)


def _shortcuts(judged: Sequence[ChangeRow]) -> str:
    kinds = Counter(kind for change in judged for kind in {f.kind for f in change.findings})
    if not kinds:
        return "No change has a finding."
    (kind, most), (_, second) = [*kinds.most_common(2), ("", 1)][:2]
    usual = f", most often {kind} ({most:,})" if most > second else ""
    flagged = rate(sum(bool(change.findings) for change in judged), len(judged))
    return f"There are findings in {flagged}{usual}."


def _runs(saved: Sequence[SavedRun]) -> str | None:
    if not (ended := [each for each in saved if each.operation == Operation.FINALIZE]):
        return None
    lost = sum(each.change_request is None for each in ended)
    return f"Of the saved runs of finalize, {rate(lost, len(ended))} reached no pull request."


def _unread(data: ReportData) -> str | None:
    kinds: Counter[str] = Counter(gap.kind for gap in data.unread)
    counts = {noun: kinds[noun] for noun in ("change", "envelope")}
    counts |= {"changed file": sum(len(change.unread) for change in data.changes)}
    said = [many(number, noun) for noun, number in counts.items() if number]
    if number := kinds["repository"]:
        said.insert(0, "1 repository" if number == 1 else f"{number:,} repositories")
    said += [words for kind, words in _UNCOUNTED.items() if kinds[kind]]
    return f"Not read, and so not called clean: {', '.join(said)}." if said else None
