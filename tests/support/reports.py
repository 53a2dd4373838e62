"""Rows of a report, for tests that need no repository."""

from datetime import timedelta

from closeout.domain.report.tallies import Gathered, counted
from closeout.domain.result.data.report import ChangeRow, RepositoryRow
from closeout.domain.text.moments import stamp_of
from support.history import START

LEVELS = {"work": "fail", "tests": "warn", "placeholders": "warn"}
_RULES = {"stub": "placeholders"}


def change(number, outcome="merged", agent=None, kinds=(), repository="acme/widgets", **others):
    """Change 1 is the oldest."""
    findings = [
        {"rule": _RULES.get(k, "tests"), "kind": k, "path": "a.py", "line": 3, "message": f"`{k}`."}
        for k in kinds
    ]
    broken = {finding["rule"] for finding in findings}
    broken |= {"work"} if outcome in ("merged-empty", "hollow") else set()
    fields = {
        "id": str(number),
        "commit": f"{number:040x}",
        "title": f"Change {number}",
        "agent": agent,
        "outcome": outcome,
        "is_open": outcome == "open",
        "repository": repository,
        "url": f"https://forge.invalid/{repository}/pull/{number}",
        "author": "ann",
        "agent_sign": agent and "branch",
        "by_bot": False,
        "at": stamp_of(START + timedelta(hours=number)),
        "reverted_by": "f" * 40 if outcome == "reverted" else None,
        "findings": findings,
        "broken": [{"rule": r, "level": LEVELS[r], "detail": "Broken."} for r in sorted(broken)],
        "passed": [rule for rule in LEVELS if rule not in broken],
    }
    return ChangeRow.model_validate(fields | others)


def report(changes, at="2027-06-01T00:00:00Z", shard=None, names=(), gaps=(), **repository):
    usual = {"status": "Succeeded", "source": "pull-requests", "levels": LEVELS} | repository
    rows = [
        RepositoryRow(repository=name, url=f"https://forge.invalid/{name}", **usual)
        for name in dict.fromkeys([*names, *(each.repository for each in changes)])
    ]
    return counted(Gathered(rows, list(changes), list(gaps)), at, shard)
