"""`prove` around its runs: the copy, the processes, the tokens, the policy and the report.

The test command is a shell script here, so that these tests are quick.
"""

import json
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support.actions import Step
from support.proving import (
    BUGGY,
    MANY,
    PYTEST,
    RIGHT,
    changed,
    contents_of,
    eventually,
    is_running,
    kinds_of,
    reporting,
    runs_of,
)
from support.running import HOSTILE, log_commands

PASS, FAIL = reporting(("test_many", "")), reporting(("test_many", "<failure/>"))
JUDGE = f"if grep -qF '{RIGHT}' cart.py; then {PASS}; else {FAIL}; fi"
FIX = PYTEST.code(RIGHT) | PYTEST.suite(many=MANY)


@pytest.fixture
def repo(origin):
    return changed(origin.clone(), PYTEST.code(BUGGY), FIX)


def test_the_runs_see_a_dirty_checkout_and_leave_it_as_it_was(closeout, origin, tmp_path):
    before = {".gitignore": "*.gen\ndist\nnode_modules\n", "gone/a.py": "1", "turns": "file"}
    repo = changed(origin.clone(), PYTEST.code(BUGGY) | before, {"gone/a.py": None, "turns": None})
    repo.git("tag", "v1")
    (repo.path / "gone").rmdir()
    repo.write(FIX | {"turns/b.py": "folder", "made.gen": "made", "dist/cart.py": RIGHT})
    repo.write({"node_modules/left/index.js": "left", "../shared.txt": "shared"})
    (repo.path / "node_modules/own").symlink_to(repo.path)
    (repo.path / "node_modules/@shop").mkdir()
    (repo.path / "node_modules/@shop/own").symlink_to("../..")
    was, seen = contents_of(repo.path), tmp_path / "seen"
    look = (
        "{ git describe --tags; ls -d gone turns/b.py dist litter; cat made.gen app.py"
        " ../shared.txt node_modules/left/index.js;"
        " grep -ho 'a + .' node_modules/own/cart.py"
        f' node_modules/@shop/own/cart.py {repo.path}/cart.py "$SOURCE"; }} 2>/dev/null'
    )
    harm = "echo x > app.py; rm made.gen; mkdir litter node_modules/.cache; git add -A"
    command = f"echo $({look}) >> {seen}; {JUDGE}; {harm}"

    ran = closeout("prove", "--run", command, cwd=repo, env={"SOURCE": f"{repo.path}/cart.py"})

    same = "madedef run(): return 1 sharedleft"
    assert seen.read_text().splitlines() == [
        f"v1 turns/b.py {same}" + " ".join([RIGHT] * 4),
        f"v1 gone {same}" + " ".join([BUGGY] * 4),
    ]
    assert (ran["proved"], ran["head"]) == (True, None)
    assert contents_of(repo.path) == was


def test_each_version_of_a_file_has_a_later_second_than_the_last(closeout, repo, tmp_path):
    command = f"date -r cart.py +%s >> {tmp_path}/times; {JUDGE}"
    assert closeout("prove", "--run", command, cwd=repo)["proved"]
    first, second = map(int, (tmp_path / "times").read_text().split())
    assert first < second


def test_a_finding_says_so_if_the_changed_source_was_never_opened(closeout, repo):
    def says_so(command):
        (finding,) = closeout("prove", "--run", command, cwd=repo)["findings"]
        return "never opened the changed source" in finding["message"]

    mount = subprocess.run(["findmnt", "-T", tempfile.gettempdir()], capture_output=True).stdout
    assert (says_so(PASS), says_so(f"cat cart.py; {PASS}")) == (b"noatime" not in mount, False)


def test_a_missing_build_is_named_when_the_tests_fail(closeout, repo):
    repo.write({".git/info/exclude": "dist\n", "dist/cart.js": ""})
    assert "The runs had no dist/" in closeout("prove", "--run", FAIL, cwd=repo).warnings


def _lingering(tmp_path):
    """Starts a process that ignores SIGTERM, and notes its id and the folder that it is in."""
    return (
        f"(trap '' TERM; exec sleep 600) >/dev/null 2>&1 & pwd > {tmp_path}/copy;"
        f" echo $! > {tmp_path}/next; mv {tmp_path}/next {tmp_path}/pid"
    )


def _check_nothing_is_left(tmp_path):
    eventually(lambda: not is_running(int((tmp_path / "pid").read_text())))
    eventually(lambda: not Path((tmp_path / "copy").read_text().strip()).exists())


@pytest.mark.parametrize(
    ("end", "status"), [(JUDGE, "Succeeded"), ("sleep 600 # {report}", "Failed")]
)
def test_no_process_outlives_its_run(closeout, repo, tmp_path, end, status):
    limit = "1s" if status == "Failed" else "1m"
    ran = closeout("prove", "--run", f"{_lingering(tmp_path)}; {end}", "--timeout", limit, cwd=repo)
    assert ran.status == status
    _check_nothing_is_left(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_a_run_on_the_old_code_loses_nothing(origin, tmp_path, number):
    repo = changed(origin.clone(), PYTEST.code(BUGGY), {})
    repo.write(FIX)
    was = contents_of(repo.path)
    command = f"grep -qF '{RIGHT}' cart.py || {{ {_lingering(tmp_path)}; sleep 600; }}; {PASS}"
    line = [sys.executable, "-m", "closeout", "prove", "--run", command, "--format=json"]

    with subprocess.Popen(line, cwd=repo.path, stdout=subprocess.PIPE) as job:
        eventually((tmp_path / "pid").exists)
        job.send_signal(number)
        out = job.communicate()[0]

    assert number == signal.SIGKILL or "cancelled" in json.loads(out)["next_action"]
    _check_nothing_is_left(tmp_path)
    assert contents_of(repo.path) == was


def test_no_token_reaches_the_command(closeout, repo, tmp_path):
    names = "GITHUB_TOKEN GH_TOKEN SYSTEM_ACCESSTOKEN AZURE_DEVOPS_EXT_PAT ACTIONS_RUNTIME_TOKEN"
    names += " AZURE_DEVOPS_PAT GITHUB_PAT VSS_NUGET_ACCESSTOKEN SECRET_SYSTEM_ACCESSTOKEN"
    env = {name: f"canary-{name}" for name in (*names.split(), "INPUT_GITHUB-TOKEN")}
    env |= {"HEADER": "Bearer canary-GH_TOKEN", "KEPT": "sparrow"}
    repo.git("config", "http.extraheader", "AUTHORIZATION: canary-GH_TOKEN")
    command = f"{{ env; git config --list; }} >> {tmp_path}/seen; {JUDGE}"

    assert closeout("prove", "--run", command, cwd=repo, env=env)["proved"]
    seen = (tmp_path / "seen").read_text()
    assert ("canary" in seen, "KEPT=sparrow" in seen) == (False, True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo '<testsuite><testcase' > {report}", "is cut off"),
        ("truncate -s 1G {report}", "larger than 32 MiB"),
        ("echo '<!DOCTYPE a><testsuite/>' > {report}", "has a DTD"),
        ("echo '<testsuite/>' > {report}", "no test in it"),
        ("mkfifo {report}", "wrote no report"),
        (f"grep -qF '{RIGHT}' cart.py && {PASS}", "no report for the new tests on old code"),
        ("pytest", "has no {report}"),
    ],
)
def test_a_run_with_no_results_fails_with_the_cause(closeout, repo, command, cause):
    ran = closeout("prove", "--run", command, cwd=repo)
    assert (ran.status, ran.code, ran.envelope["data"].get("proved", False)) == ("Failed", 1, False)
    assert cause in ran.action


def test_the_report_may_be_a_folder(closeout, repo):
    command = "mkdir {report}; " + JUDGE.replace("{report}", "{report}/TEST-cart.xml")
    assert closeout("prove", "--run", command, cwd=repo)["proved"]


def test_only_the_end_of_the_output_is_shown_and_it_stays_text(closeout, repo):
    command = 'seq 500000; echo "$NOISE" # {report}'
    ran = closeout("prove", "--run", command, cwd=repo, env={"NOISE": HOSTILE}, text=True)
    shown = ran.out + ran.err
    assert ("| 500000" in ran.err, len(shown) < 5000) == (True, True)
    assert (log_commands(shown), "\x1b" in shown) == ([], False)


@pytest.mark.parametrize(
    ("policy", "status", "kinds", "runs"),
    [
        ('rules.proof = "fail"', "Failed", ["test-fails"], "nn nn"),
        ('rules.proof = "off"', "Succeeded", [], ""),
        ('inspect.ignore-kinds = ["test-fails"]', "Succeeded", [], "nn nn"),
        ('inspect.ignore-paths = ["test_*"]', "Succeeded", [], ""),
    ],
)
def test_the_bases_policy_holds(closeout, origin, policy, status, kinds, runs):
    before = {".closeout.toml": f"{policy}\nprove.run = {json.dumps(FAIL)}"}
    after = FIX | {".closeout.toml": f"prove.run = {json.dumps(JUDGE)}"}
    ran = closeout("prove", cwd=changed(origin.clone(), before, after))
    assert (ran.status, kinds_of(ran), runs_of(ran), ran["proved"]) == (status, kinds, runs, False)


def test_the_report_for_a_reviewer(closeout, repo):
    ran = closeout("prove", "--run", JUDGE, cwd=repo, text=True)
    lines = [" ".join(line.split()) for line in ran.out.splitlines()]
    assert (
        lines[0] == "Proved (Succeeded): 1 new test fails without this change and passes with it."
    )
    assert "test_cart.py: test_many added failed passed proves the change" in lines
    assert "Run 2: new tests on old code (test_cart.py)" in ran.err


def test_a_script_in_a_workflow_annotates_a_shallow_checkout(closeout, origin, tmp_path):
    origin.push_as_colleague("work", FIX)
    repo, step = origin.ci_checkout("refs/heads/work"), Step(tmp_path)
    ran = closeout("prove", "--run", f"git log && {FAIL}", cwd=repo, env=step.env)
    assert "::warning title=closeout,file=test_cart.py,line=5::`test_many` fails" in ran.err
    assert "| `test_cart.py: test_many` | added | failed | fails |" in step.summary
    assert "test_cart.py:5" in Path(step.outputs["feedback-path"]).read_text()


@pytest.mark.parametrize(
    ("words", "env", "cause"),
    [
        (["prove", "--run", PASS], {"GITHUB_EVENT_NAME": "pull_request_target"}, "no secrets"),
        (["ci"], {"INPUT_COMMAND": "prove"}, "your project's own toolchain"),
        (["prove", "--run", PASS, "--timeout=0"], {}, "leaves no time"),
        (["prove"], {}, "No test command was given"),
    ],
)
def test_refusals(closeout, repo, tmp_path, words, env, cause):
    ran = closeout(*words, cwd=repo, env=env | {"GITHUB_WORKSPACE": str(tmp_path)})
    assert (ran.status, ran.envelope["operation"], "Run 1" in ran.err) == ("Failed", "Prove", False)
    assert cause in ran.action
