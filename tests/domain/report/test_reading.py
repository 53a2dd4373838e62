"""Whose a change is, which commits it spans, and which changes it says that it reverts."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from closeout.domain.agent.attribution import attribute
from closeout.domain.cleanup.proof import BaseProof, InBase
from closeout.domain.report import outcomes, reverts
from closeout.domain.report.commits import Heading, Logged, heading_of
from closeout.domain.report.landings import Merged, landings_of
from closeout.domain.report.window import MOST_CHANGES, Window, window_of
from closeout.domain.result.errors import CloseoutError

NOW = datetime(2026, 3, 31, tzinfo=UTC)
CLAUDE = "Co-authored-by: Claude <noreply@anthropic.com>"
CURSOR = "Made-with: Cursor"


def commit(name, message="Work", parents=(), days=0):
    at = NOW + timedelta(days=days)
    return Logged(name * 40, "t", tuple(p * 40 for p in parents), at, at, "a@b", "Ann", message)


def line(*messages, days=0):
    """Newest first. The oldest is `a`."""
    names = "abcdef"[: len(messages)][::-1]
    rows = zip(names, messages, [*names[1:], ""], strict=True)
    return [commit(n, m, parent, days if n == names[0] else 0) for n, m, parent in rows]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (("copilot-swe-agent[bot]", "claude/fix"), ("copilot", "account")),
        (("ann", "Codex/fix", "", [], [CLAUDE]), ("codex", "branch")),
        (("ann", "fix", "See https://jules.google.com/task/1"), ("jules", "description")),
        (("ann", "fix", "", ["noreply@anthropic.com"]), ("claude", "account")),
        (
            ("ann", "fix", "", [], [f"* One\r\n\r\n{CLAUDE.upper()} \r\n\r\n* Two"]),
            ("claude", "trailer"),
        ),
        (("ann", "fix", "", [], [CLAUDE, CURSOR, CURSOR]), ("cursor", "trailer")),
        (("ann", "fix", "", [], [f"Drop the line {CLAUDE}", f"> {CLAUDE}"]), (None, None)),
        (("claude", "claudette/fix", "", ["Claude", "claude@example.com"]), (None, None)),
        (("github-actions[bot]", "create-pull-request/patch", "gh-aw-workflow-id"), (None, None)),
    ],
)
def test_attribution(given, expected):
    assert attribute(*given) == expected


@pytest.mark.parametrize(
    ("message", "expected", "is_described"),
    [
        (
            "Merge pull request #7 from ann/claude/x\n\nFix it",
            ("Fix it", "", "7", "claude/x"),
            False,
        ),
        ("Merged PR 8: Fix it\n\nWhy.", ("Fix it", "Why.", "8", None), True),
        ("Fix #3 (#9)\n\n* One\n\n* Two", ("Fix #3 (#9)", "* One\n\n* Two", "9", None), False),
        ("Fix #3\n\n* One", ("Fix #3", "* One", None, None), True),
        ("Merge branch 'codex/x'", ("Merge branch 'codex/x'", "", None, "codex/x"), False),
        ("Fix\n\nSigned-off-by: A <a@b.c>", ("Fix", "Signed-off-by: A <a@b.c>", None, None), False),
        ("", ("", "", None, None), False),
    ],
)
def test_heading(message, expected, is_described):
    heading = heading_of(commit("a", message))
    assert (heading, heading.is_described) == (expected, is_described)


@pytest.mark.parametrize(
    ("head", "base", "own", "spans"),
    [
        ("f", "a", ["Three", "Two"], ["dc", "b", "a"]),  # rebased
        ("f", "a", ["Else", "Two"], ["d", "c", "b", "a"]),  # squashed
        ("d", "a", [], ["dcb", "a"]),  # fast-forwarded
    ],
)
def test_pull_request_spans_all_the_commits_that_it_left(head, base, own, spans):
    pull = Merged(Heading("Pull", ""), head * 40, base * 40, [commit("f", m) for m in own])
    found = landings_of(line("Three", "Two", "One", "Start"), {}, {"d" * 40: pull})

    assert ["".join(c.sha[0] for c in each.commits) for each in found] == spans
    assert (found[0].heading.title, found[0].before) == ("Pull", spans[1][0] * 40)


def test_commit_belongs_to_the_first_merge_that_brought_it():
    side = {c.sha: c for c in (commit("1", parents="a"), commit("2", parents="1"))}
    merges = [commit("c", parents="b2"), commit("b", parents="a1"), commit("a")]
    assert [[c.sha[0] for c in e.commits] for e in landings_of(merges, side, {})] == [
        *(["2"], ["1"], ["a"])
    ]


@pytest.mark.parametrize(
    ("message", "targets"),
    [
        (f"Undo\n\nThis reverts commit {'b' * 40}.", [1]),
        ("Undo\n\nReverts acme/widgets#1", [2]),
        ('Revert "Two" (#3)', [1]),
        ("revert: the feature (#1, #2) (#3)", [2, 1]),
        ("Follow up on #1 (#3)", None),
        (f"Undo\n\nThis reverts commit {'e' * 40}.", None),
    ],
)
def test_named_reverts(message, targets):
    landings = landings_of(line(message, "Two (#2)", "One (#1)"), {}, {})
    assert reverts.named_targets(landings).get(0) == targets


@pytest.mark.parametrize(
    ("title", "days", "expected"),
    [
        ("Remove the hint", 30, True),
        ("Remove the hint", 31, False),
        ("Roll back the hint", 300, True),
        ("Bump to 1.0.0", 1, False),
        ("Revert the version", 1, True),
    ],
)
def test_exact_opposite_is_not_always_a_revert(title, days, expected):
    assert reverts.is_taking_back(*landings_of(line(title, "Add", days=days), {}, {})) is expected


def test_revert_that_was_reverted_is_void_and_one_that_git_denies_too():
    chain = {0: [1], 1: [2], 2: [3]}
    assert reverts.standing(chain, lambda *_: True) == {1: 0, 3: 2}
    assert reverts.standing(chain, lambda place, _: place > 0) == {2: 1}


@pytest.mark.parametrize(
    ("state", "paths", "is_open", "has_own", "expected"),
    [
        (InBase.HOLLOW, "", True, True, "hollow"),
        (InBase.IN_TIP, "", False, True, "hollow"),
        (InBase.IN_TIP, "", False, False, "landed-elsewhere"),
        (InBase.IN_TIP, "a", True, True, "landed-elsewhere"),
        (InBase.EDITED, "a", False, True, "landed-elsewhere"),
        (InBase.NO, "a", False, True, "closed"),
        (InBase.UNKNOWN, "", True, False, "open"),
    ],
)
def test_unmerged(state, paths, is_open, has_own, expected):
    proof = BaseProof(state, paths=frozenset(paths))
    assert outcomes.of_unmerged(proof, is_open=is_open, has_own_commits=has_own) == expected


def test_window():
    march = datetime(2026, 3, 1, tzinfo=UTC)
    assert window_of(None, None, NOW) == Window(200)
    assert window_of(5, "30d", NOW) == Window(5, march)
    for text in ("2026-03-01", "2026-03-01T02:00+02:00", " 2026-03-01T00:00:00Z"):
        assert window_of(None, text, NOW) == Window(MOST_CHANGES, march)
    for text in ("2026", "yesterday", "2026-13-01", "0001-01-01T00:00+05:00"):
        with pytest.raises(CloseoutError, match="neither a date"):
            window_of(None, text, NOW)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("dependabot[bot]", True),
        ("Renovate Bot", True),
        ("snyk-bot", True),
        ("GitHub Actions", True),
        ("Project Collection Build Service (acme)", True),
        ("Ann Talbot", False),
        ("Ann Lee (Contoso Build Services)", False),
    ],
)
def test_bots_are_told_by_the_authors_name(name, expected):
    assert replace(commit("a", "Work"), name=name).is_by_bot is expected
