"""The counts of a report, its sentences, and the combining of shards."""

import csv
import io

import pytest

from closeout.domain.report.saved import combined
from closeout.domain.report.trend import by_week
from closeout.domain.result.data.report import Gap
from closeout.render import story
from closeout.render.page.spreadsheet import spreadsheet
from support.reports import change, report

MIXED = [
    change(1, agent="claude", hours_to_merge=1),
    change(2, agent="claude", kinds=["stub", "stub"], hours_to_merge=4),
    change(3, "closed", "claude", kinds=["stub"]),
    change(4, "open", "claude"),
    change(5, "merged-empty", "codex", hours_to_merge=9),
    change(6, "reverted"),
    change(7, by_bot=True),
    change(200, passed=[]),
]


def test_counts_keep_bots_out_of_the_baseline_and_unread_changes_out_of_rates():
    data = report(MIXED)

    rows = [
        (r.agent, r.changes, r.judged, r.with_findings, r.median_hours_to_merge)
        for r in data.agents
    ]
    assert rows == [("claude", 4, 4, 2, 2.5), ("codex", 1, 1, 0, 9), (None, 2, 1, 0, None)]
    assert data.other_bots.changes == 1
    assert [tuple(dict(row).values()) for row in data.rules] == [
        ("work", "fail", 7, 1, 1, 1),
        ("tests", "warn", 7, 0, 0, 0),
        ("placeholders", "warn", 7, 2, 2, 1),
    ]
    assert {str(week): dict(counts) for week, counts in by_week(MIXED).items()} == {
        "2026-01-05": {"clean": 2, "flagged": 1, "lost": 3, "open": 1},
        "2026-01-12": {"unread": 1},
    }
    assert dict(story.headlines(data)) == {
        "Agents": "Agents had a hand in 5 of 8 (62%): claude 4, codex 1.",
        "Delivery": "Of agents' finished changes, 2 of 4 (50%) merged work that was not reverted. "
        "For people it is 1 of 2 (50%).",
        "Losses": "Of 6 merged changes, 1 changed nothing at all and 1 was reverted.",
        "Gate": "Today's policy would have blocked 1 of 7 (14%). There are findings in 2 of 7 "
        "(29%), most often stub (2).",
    }


def test_trend_needs_twenty_finished_changes():
    changes = [change(n, "closed" if n < 4 else "merged", "codex") for n in range(20, 0, -1)]
    said = dict(story.headlines(report(changes)))["Trend"]

    assert "7 of 10 (70%) in the older half, and 10 of 10 (100%)" in said
    assert "Trend" not in dict(story.headlines(report(changes[1:])))


@pytest.mark.parametrize(
    ("part", "expected"), [(0, "0%"), (1, "0.1%"), (50, "0.5%"), (9999, "99.9%"), (10_000, "100%")]
)
def test_share_is_never_rounded_to_none_or_all(part, expected):
    assert story.percent(part, 10_000) == expected


def test_combining_keeps_the_newest_row_and_names_the_missing_shards():
    gap = Gap(kind="repository", subject="acme/b", reason="Hidden.")
    blocked = report([], shard="3/4", names=["acme/b"], gaps=[gap], status="BlockedManualProvider")
    first = report([change(1, "open"), change(2)], shard="1/4")
    again = report([change(1, commit="e" * 40)], at="2027-06-02T00:00:00Z", shard="1/4")
    retried = report([change(3, repository="acme/b")], at="2026-05-01T00:00:00Z", shard="3/4")

    found = combined([again, blocked, first, first])
    assert [(c.id, c.outcome) for c in found.changes] == [("2", "merged"), ("1", "merged")]
    assert [g.subject for g in found.gaps] == ["acme/b", "2/4, 4/4"]
    assert [g.subject for g in combined([first, blocked, retried]).gaps] == ["2/4, 4/4"]
    offline = report([change(1)], at="2026-01-01T00:00:00Z", source="commits")
    assert len(combined([offline, first]).changes) == 2


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+1", "-1", "@SUM(A1)", "\uff1d1+1")),
        ("\t\r =1+1", "'=1+1"),
        ('a;=1+1;"=2', "a;'=1+1;'\"=2"),
        ('Fix "é", then\nmore', 'Fix "é", then more'),
    ],
)
def test_spreadsheet_holds_no_formula(title, cell):
    raw = spreadsheet(report([change(1, kinds=["stub"], title=title, author=title)]))
    (row,) = csv.DictReader(io.StringIO(raw.decode("utf-8-sig")))

    assert (row["title"], row["author"], row["agent"], row["kinds"]) == (cell, cell, "", "stub")


def test_delivery_counts_neither_what_is_open_nor_what_git_could_not_check():
    changes = [
        change(1, agent="claude"),
        change(2, "closed", "claude"),
        change(3, "hollow", "claude", is_open=True),
        change(4, agent="claude", is_proved=False),
    ]
    assert "1 of 2 (50%)" in dict(story.headlines(report(changes)))["Delivery"]
    assert list(by_week(changes).values()) == [{"clean": 1, "lost": 1, "open": 1, "unread": 1}]


def test_summary_names_the_rules_that_were_off():
    said = dict(story.headlines(report([change(1)], levels={"work": "fail", "claims": "off"})))
    assert said["Gate"].endswith("These rules are off, and were not run: claims.")


def test_combining_says_when_it_drops_one_of_two_sources():
    pulls = report([change(1)], at="2027-01-01T00:00:00Z")
    found = combined([pulls, report([change(2)], source="commits")])
    assert [each.id for each in found.changes] == ["2"]
    assert "its pull requests was left out" in found.gaps[0].reason
