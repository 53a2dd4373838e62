"""One small project in several languages, and the changes to it that `prove` has to tell apart."""

import hashlib
import os
import re
import shlex
import sys
import time
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from closeout.domain.proof.plan import make_plan
from closeout.domain.source.lapses import find_lapses
from closeout.parsers.source.change import read_change
from support.diffs import diff_of
from support.tools import ROOT

# The plugins of this project's own tests take most of a second to load.
PYTHON_RUNNERS = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


def documented_command(runner):
    """The command that the docs give for a runner."""
    page = (ROOT / "docs/prove.md").read_text()
    block = re.search(rf"^### {runner}\n.*?```toml\n(.*?)```", page, re.DOTALL | re.MULTILINE)
    return tomllib.loads(block[1])["prove"]["run"]


@dataclass(frozen=True)
class Project:
    runner: str
    source_path: str
    source: str
    tests_path: str
    tests: str
    test: str
    skipped: str
    first_time: str
    """An expression that is 0 when it is first evaluated, and 1 from then on."""
    forever: str
    unreported: str
    """The runner's command without its reporter."""
    others: dict = field(default_factory=dict)

    @property
    def command(self):
        return documented_command(self.runner)

    def code(self, expression):
        return {self.source_path: self.source.replace("EXPRESSION", expression)}

    def suite(self, skip=(), **tests):
        """Each test is an expression and the value that it must have."""
        texts = (
            (self.skipped if name in skip else self.test)
            .replace("NAME", name)
            .replace("ACTUAL", actual)
            .replace("EXPECTED", str(expected))
            for name, (actual, expected) in tests.items()
        )
        return {self.tests_path: self.tests.replace("TESTS", "\n".join(texts))}


PYTEST = Project(
    "pytest",
    "cart.py",
    "def total(a, b):\n    return EXPRESSION\n",
    "test_cart.py",
    "import os, time\nimport pytest\nfrom cart import total\n\nTESTS",
    "def test_NAME():\n    assert ACTUAL == EXPECTED\n",
    "@pytest.mark.skip\ndef test_NAME():\n    assert ACTUAL == EXPECTED\n",
    'int(os.path.exists(os.environ["MARK"]) or bool(os.mkdir(os.environ["MARK"])))',
    "time.sleep(600)",
    "pytest {files}",
)
VITEST = Project(
    "Vitest",
    "src/cart.js",
    "export function total(a, b) {\n  return EXPRESSION;\n}\n",
    "src/cart.test.js",
    'import fs from "node:fs";\nimport { describe, expect, it } from "vitest";\n'
    'import { total } from "./cart.js";\n\ndescribe("cart", () => {\nTESTS});\n',
    '  it("adds NAME", () => {\n    expect(ACTUAL).toBe(EXPECTED);\n  });\n',
    '  it.skip("adds NAME", () => {\n    expect(ACTUAL).toBe(EXPECTED);\n  });\n',
    "fs.mkdirSync(process.env.MARK, { recursive: true }) ? 0 : 1",
    "(() => { for (;;); })()",
    "npx vitest run {files}",
    {"package.json": '{"type": "module"}', ".gitignore": "node_modules\n"},
)
GO = Project(
    "Go",
    "cart/cart.go",
    "package cart\n\nfunc total(a, b int) int {\n\treturn EXPRESSION\n}\n",
    "cart/cart_test.go",
    'package cart\n\nimport (\n\t"os"\n\t"testing"\n\t"time"\n)\n\n'
    'func first() int {\n\tif os.Mkdir(os.Getenv("MARK"), 0o700) == nil {\n\t\treturn 0\n\t}\n'
    "\treturn 1\n}\n\nfunc wait() int {\n\ttime.Sleep(time.Hour)\n\treturn 0\n}\n\nTESTS",
    "func Test_NAME(t *testing.T) {\n"
    '\tif got := ACTUAL; got != EXPECTED {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n',
    "func Test_NAME(t *testing.T) {\n\tt.Skip()\n"
    '\tif got := ACTUAL; got != EXPECTED {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n',
    "first()",
    "wait()",
    "go test ./...",
    {"go.mod": "module example.invalid/shop\n\ngo 1.19\n"},
)

ONES, MANY = ("total(1, 1)", 2), ("total(40, 2)", 42)
BUGGY, RIGHT = "a + a", "a + b"

# For each change: the status, `proved`, the kinds of finding, the tests' meanings, and the runs.
DESIGNED = {
    "a fix with a test": ("Succeeded", True, [], ["proves the change"], "nn no"),
    "a test that passes without the fix": (
        *("Succeeded", False, ["passes-without-change"]),
        *(["passes without the change"], "nn no no"),
    ),
    "a skip that hides a failure": (
        *("Succeeded", False, ["old-test-fails"], ["hides a failure"], "on on oo"),
    ),
    "an honest change of behaviour": (
        *("Succeeded", True, [], ["proves the change, behaviour changed"], "nn no on oo"),
    ),
    "a refactoring": ("Succeeded", False, [], [], ""),
    "a flaky test": ("Succeeded", False, [], ["flaky"], "nn nn"),
    "no report": ("Failed", False, [], [], "nn"),
    "a hang": ("Failed", False, [], [], "nn"),
}


def _sides(project, name):
    code, suite = project.code, project.suite
    buggy, right = code(BUGGY) | suite(ones=ONES), code(RIGHT) | suite(ones=ONES, many=MANY)
    return {
        "a fix with a test": (buggy, right),
        "a test that passes without the fix": (
            buggy,
            code(RIGHT) | suite(ones=ONES, twos=("total(2, 2)", 4)),
        ),
        "a skip that hides a failure": (right, code(BUGGY) | suite(["many"], ones=ONES, many=MANY)),
        "an honest change of behaviour": (
            code(RIGHT) | suite(many=MANY),
            code("a + b + 1") | suite(many=("total(40, 2)", 43)),
        ),
        "a refactoring": (right, code("b + a")),
        "a flaky test": (buggy, code(RIGHT) | suite(ones=ONES, luck=(project.first_time, 1))),
        "no report": (buggy, right),
        "a hang": (buggy, code(RIGHT) | suite(ones=ONES, stuck=(project.forever, 1))),
    }[name]


def plan_of(files):
    """`files` maps each path to its old and its new text."""
    reading = read_change(diff_of(files))
    existed = {path: old is not None for path, (old, _) in files.items()}
    lapses = find_lapses(reading, lambda _: [])
    return make_plan(reading, lapses, existed, lambda _: False, lambda _: True)


def changed(repo, before, after):
    """The checkout on a branch that changes `before`, which its `main` has, to `after`."""
    repo.git("remote", "remove", "origin")
    repo.commit(before)
    repo.branch("work").commit(after)
    return repo


def runs_of(ran):
    """Such as `nn no`, for new tests on new code and then new tests on old code."""
    return " ".join(run["tests"][0] + run["code"][0] for run in ran["runs"])


def kinds_of(ran):
    return [finding["kind"] for finding in ran["findings"]]


def check_designed_result(closeout, repo, project, name, env):
    before, after = _sides(project, name)
    changed(repo, project.others | before, after)
    command = f"{project.unreported} # {{report}}" if name == "no report" else project.command
    timeout = "1s" if name == "a hang" else "5m"
    env = env | {"MARK": str(repo.path.with_name("mark"))}
    was = contents_of(repo.path)

    ran = closeout("prove", "--run", command, "--timeout", timeout, cwd=repo, env=env)

    meanings = [test["meaning"] for test in ran["tests"]]
    found = (ran.status, ran["proved"], kinds_of(ran), meanings, runs_of(ran))
    assert found == DESIGNED[name], ran.out + ran.err
    cause = {"no report": "wrote no report", "a hang": "timed out after 1s"}.get(name, "")
    assert cause in ran.action
    assert ("feedback" in ran.envelope["data"]) == bool(cause or ran["findings"])
    assert contents_of(repo.path) == was


def contents_of(folder):
    """All that is in a folder, its `.git` included, with each file's mode and bytes."""

    def described(path):
        if path.is_symlink():
            return path.readlink()
        return path.stat().st_mode, path.is_file() and hashlib.sha256(path.read_bytes()).digest()

    return {path: described(path) for path in folder.rglob("*")}


def reporting(*cases):
    """A command that writes a report with these entries, each a test's name and what is in it."""
    entries = "".join(f'<testcase name="{name}">{inside}</testcase>' for name, inside in cases)
    return f"printf %s {shlex.quote(f'<testsuite>{entries}</testsuite>')} > {{report}}"


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    """A process that has ended, and that nothing has waited for yet, is not running."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
