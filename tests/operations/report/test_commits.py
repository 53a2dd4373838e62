"""`report` on plain git."""

import json
import os
import shutil

import pytest

from closeout.domain.secrets.masking import basic_credentials
from closeout.operations.report import judging, workers
from support.history import BY_CLAUDE, COPILOT, DEPENDABOT, History
from support.repos import Repo
from support.running import HOSTILE, log_commands
from support.tools import ROOT

TEST = "def test_total():\n    assert total() == 42\n"
SKIPPED = f"import pytest\n\n\n@pytest.mark.skip\n{TEST}"
LINES = "".join(f"line {n}\n" for n in range(20))
POLICY = '[rules]\nsafeguards = "off"\n[[overrides]]\nagents = true\nrules = { tests = "fail" }\n'


@pytest.fixture(scope="module")
def past(tmp_path_factory, _isolated):
    made = History(tmp_path_factory.mktemp("past") / "past.git")
    start = made.commit("Begin", {"test_a.py": TEST, "a.txt": LINES, "b.txt": LINES, "v": "1\n"})
    side = made.commit("Skip", {"test_a.py": SKIPPED}, branch="side", start=start)
    made.commit(
        "Merge pull request #1 from ann/codex/x\n\nSkip it", {"test_a.py": SKIPPED}, merge=side
    )
    made.commit(f"Fix nothing (#2){BY_CLAUDE}")
    made.commit("Exact", {"new.txt": "New\n"}, by=COPILOT)
    made.commit("Drop the file", {"new.txt": None})
    made.commit("Shifted", {"a.txt": f"top\n{LINES}"})
    made.commit("Between", {"a.txt": f"top\n{LINES}end\n"})
    made.commit("Drop the top", {"a.txt": f"{LINES}end\n"})
    made.commit("Named (#3)", {"b.txt": f"{LINES}one\ntwo\n"})
    made.commit("Revert #3, and tidy up", {"b.txt": f"{LINES}tidy\n"})
    made.commit("Landed twice", {"c.txt": "C\n"})
    made.commit('Revert "Landed twice"', {"c.txt": None})
    made.commit("Reapply", {"c.txt": "C\n"})
    made.commit('Revert "Between"', {"a.txt": f"first\n{LINES}end\n"})
    made.commit("Bump to 2", {"v": "2\n"}, by=DEPENDABOT)
    made.commit("Release 1", {"v": "1\n"})
    made.commit(
        f"{HOSTILE}\n\nUpdated lib.py.\n\n- [ ] Test it", {".closeout.toml": POLICY}, hours=99
    )
    return made.write()


@pytest.fixture
def report(closeout, past):
    return lambda *flags, path=past, **how: closeout("report", "--repo-path", path, *flags, **how)


def test_outcomes_agents_and_rules(report, past):
    before = sorted(past.rglob("*"))
    ran = report()
    changes = {change["title"]: change for change in ran["changes"]}

    assert (ran.code, len(changes), ran["unread"], sorted(past.rglob("*"))) == (0, 17, [], before)
    assert {t: c["outcome"] for t, c in changes.items() if c["outcome"] != "merged"} == {
        "Fix nothing (#2)": "merged-empty",
        **dict.fromkeys(("Exact", "Shifted", "Named (#3)", 'Revert "Landed twice"'), "reverted"),
    }
    assert changes["Exact"]["reverted_by"] == changes["Drop the file"]["commit"]
    assert [(c["id"], c["agent"], c["agent_sign"]) for c in changes.values() if c["agent"]] == [
        *((None, "copilot", "account"), ("2", "claude", "trailer"), ("1", "codex", "branch"))
    ]
    assert [(f["kind"], f["path"]) for f in changes["Skip it"]["findings"]] == [
        ("test-skipped", "test_a.py")
    ]
    assert [(b["rule"], b["level"]) for b in changes["Skip it"]["broken"]] == [("tests", "fail")]
    assert {r["rule"]: (r["level"], r["blocked"], r["judged"]) for r in ran["rules"]} == {
        "work": ("fail", 1, 17),
        "tasks": ("warn", 1, 1),
        "claims": ("warn", 1, 1),
        "tests": ("warn", 1, 17),
        "placeholders": ("warn", 0, 17),
        "safeguards": ("off", 0, 0),
    }
    assert (ran["agents"][-1]["changes"], ran["other_bots"]["changes"]) == (13, 1)


@pytest.mark.extra
def test_workers_agree_with_one_process_and_import_nothing_of_the_checkout(
    report, tmp_path, monkeypatch
):
    alone = report()["changes"]
    for name in ("multiprocessing", "pickle", "signal"):
        (tmp_path / "cwd" / f"{name}.py").write_text("raise SystemExit(9)\n")
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(workers, "_FEWEST_FOR_A_WORKER", 1)
    monkeypatch.setattr(workers, "_BATCH", 4)

    assert report()["changes"] == alone
    assert "PYTHONSAFEPATH" not in os.environ


def test_rule_that_crashes_costs_one_change(report, monkeypatch):
    monkeypatch.setattr(judging, "read_description", lambda body: 1 / 0)
    ran = report("--last=3")

    assert [bool(change["passed"]) for change in ran["changes"]] == [False, True, True]
    assert "ZeroDivisionError" in ran["unread"][0]["reason"]


def test_range_config_and_files(report, tmp_path):
    (tmp_path / "policy.toml").write_text('ignore-paths = ["v"]\n')
    files = ("--html", tmp_path / "out/r.html", "--csv", tmp_path / "r.csv")
    ran = report("--last=3", "--config", tmp_path / "policy.toml", *files, text=True)

    assert "Today's policy would have blocked 2 of 3 (67%)." in ran.out
    assert (ran.code, log_commands(ran.out), "\x1b" in ran.out) == (0, [], False)
    page = (tmp_path / "out/r.html").read_text()
    assert ("&lt;b&gt;@octocat" in page, "<b>@octocat" in page) == (True, False)
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 4
    assert len(report("--since=2026-01-08")["changes"]) == 1
    assert [c["title"] for c in report("--base=side")["changes"]] == ["Skip", "Begin"]
    lost = report("--last=1", "--html", tmp_path / "r.csv/r.html")
    assert (lost.code, len(lost["changes"]), "could not be saved" in lost.action) == (1, 1, True)


def test_empty_range_and_empty_repository(report, tmp_path):
    for ran in (report("--since=2999-01-01"), report(path=History(tmp_path / "new.git").write())):
        assert (ran.code, ran["changes"], ran["agents"][0]["changes"]) == (0, [], 0)
        assert "No change lies in this range" in ran.action


def test_shallow_clone_says_what_it_lacks_or_fetches_it_elsewhere(report, past, tmp_path):
    Repo(tmp_path).git("clone", "--quiet", "--depth=2", past.as_uri(), clone := tmp_path / "clone")
    ran = report("--offline", path=clone)

    assert [bool(change["passed"]) for change in ran["changes"]] == [True, False]
    assert [gap["kind"] for gap in ran["unread"]] == ["history", "change"]
    assert (ran.code, "git fetch --unshallow" in ran.warnings) == (0, True)
    assert report(path=clone)["changes"][-1]["title"] == "Begin"
    assert Repo(clone).git("rev-list", "--count", "HEAD") == "2"


@pytest.mark.parametrize("how", ["blob:none", "tree:0"])
def test_partial_clone_calls_nothing_clean_that_it_lacks(report, past, tmp_path, how):
    serving = "--upload-pack=git -c uploadpack.allowFilter=true upload-pack"
    clone = tmp_path / "clone.git"
    Repo(tmp_path).git("clone", "-q", "--bare", f"--filter={how}", serving, past.as_uri(), clone)
    ran = report("--offline", path=clone)

    assert [c["title"] for c in ran["changes"] if c["passed"]] in ([], ["Fix nothing (#2)"])
    assert (len(ran["changes"]), "The clone is partial" in ran.warnings) == (17, True)
    truth = {c["commit"]: c["outcome"] for c in report()["changes"]}
    wrong = [c for c in ran["changes"] if c["outcome"] != truth[c["commit"]]]
    assert "reverted" not in {c["outcome"] for c in wrong}
    assert ran.action.startswith("For a whole report")
    if how == "tree:0":
        assert not any(c["is_proved"] for c in wrong)


def test_merge_whose_commits_are_reverted_one_by_one(report, tmp_path):
    repo = Repo(tmp_path / "merged")
    Repo(tmp_path).git("init", "--quiet", "-b", "main", repo.path)
    repo.commit({"a.txt": LINES}, "Begin")
    for branch, files, undone in (("claude/all", "bc", 2), ("claude/part", "def", 1)):
        repo.git("switch", "--quiet", "-c", branch)
        for name in files:
            repo.commit({f"{name}.txt": f"{name}\n"}, f"Add {name}")
        repo.git("switch", "--quiet", "main")
        repo.git("merge", "--quiet", "--no-ff", "--no-edit", branch)
        repo.git("revert", "--no-edit", f"{branch}~{undone}..{branch}")

    ran = report("--offline", path=repo.path)
    assert {c["title"]: c["outcome"] for c in ran["changes"] if c["agent"]} == {
        "Merge branch 'claude/all'": "reverted",
        "Merge branch 'claude/part'": "merged",
    }
    assert "of merged (main)" in report("--offline", path=repo.path, text=True).out


def test_shards_of_two_repositories_with_one_name_stay_apart(report, closeout, tmp_path):
    for number in (1, 2):
        made = History(tmp_path / str(number) / "api")
        for n in range(number):
            made.commit(f"Step {n} of {number}", {"a.txt": f"{n}\n"})
        report("--envelope", tmp_path / f"{number}.json", path=made.write())

    ran = closeout("report", "--merge", tmp_path / "1.json", tmp_path / "2.json")
    names = [change["repository"] for change in ran["changes"]]
    assert [names.count(row["repository"]) for row in ran["repositories"]] == [1, 2]


def test_repository_by_its_address_with_no_api(closeout, gh):
    names = ("--repository", gh.clone_url, "--repository", f"{gh.url}/acme/none.git")
    header = f"Authorization: Basic {basic_credentials('x-access-token', gh.token)}"
    env = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "http.extraHeader",
        "GIT_CONFIG_VALUE_0": header,
    }
    ran = closeout("report", "--provider=manual", *names, env=env)

    assert (ran.code, len(ran["changes"]), gh.requests) == (2, 3, [])
    assert [row["status"] for row in ran["repositories"]] == ["BlockedManualProvider", "Succeeded"]


def test_envelopes_of_runs_old_and_broken(report, closeout, origin, tmp_path):
    folder, repo = tmp_path / "saved", origin.clone().branch("work")
    shutil.copytree(ROOT / "tests/compatibility/samples/0.1.0/envelopes", folder / "old")
    old = len(list((folder / "old").iterdir()))
    flags = ("finalize", "--workflow=nightly", "--key=docs", "--envelope")
    closeout(*flags, folder / "idle.json", cwd=repo)
    repo.commit({"app.py": "2\n"}, f"Work{BY_CLAUDE}")
    run = closeout(*flags, folder / "done.JSON", cwd=repo)["run"]
    (folder / "copy.json").write_text((folder / "done.JSON").read_text(), encoding="utf-16")
    (folder / "cut.json").write_text('{"schema_version": 1')
    (folder / "list.json").write_text("[]")
    stamped = json.loads((folder / "idle.json").read_text())
    stamped["data"]["run"]["at"] = "soon"
    (folder / "stamp.json").write_text(json.dumps(stamped))

    ran = report("--last=1", "--envelopes", folder)
    assert (run["workflow"], run["key"], run["agent"]) == ("nightly", "docs", "claude")
    assert (ran.code, len(ran["runs"]["envelopes"]), ran["runs"]["unattributed"]) == (
        0,
        old + 2,
        old,
    )
    assert [gap["subject"] for gap in ran["unread"]] == ["cut.json", "list.json", "stamp.json"]
    assert "3 envelopes could not be read" in ran.warnings
    assert "1 HOLLOW_SUCCESS" in report("--last=1", "--envelopes", folder, text=True).out
    assert len(report("--since=2999-01-01", "--envelopes", folder)["runs"]["envelopes"]) == old


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("a.json", "neither a flag nor a file after --merge"),
        ("--merge a.json --last 3", "takes no --last"),
        ("--merge a.json", "a.json could not be read"),
        ("--offline --owner acme", "takes no --repository or --owner"),
        ("--envelopes none", "none is not a folder"),
        ("--html -", "is not a file"),
        ("--html a --csv a", "name the same file"),
        ("--merge a b --html b", "--html and --merge name the same file"),
        ("--since 6M", "nor a number of days or hours"),
        ("--base none", "is not a branch or commit"),
        ("--last 0", "--last"),
        ("--shard 1/10000", "at most"),
    ],
)
def test_bad_usage(report, flags, cause):
    ran = report(*flags.split())
    assert (ran.code, cause in ran["error"]) == (1, True)
