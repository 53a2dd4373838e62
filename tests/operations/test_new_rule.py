"""A rule is one file and one line of the registry. This adds one to a copy of the project."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from closeout.rules.registry import EVERY_RULE
from fakes.server import Reply
from support.running import Ran
from support.tools import ROOT

RULE = """
from closeout.domain.gate.findings import broken, holds
from closeout.domain.gate.policy import Level
from closeout.rules.engine.facts import DIFF
from closeout.rules.engine.rule import Rule


def check(facts):
    added = [f.path for f in facts[DIFF].files if b"TODO" in (f.new or b"") and f.old != f.new]
    return broken(f"A TODO is added to {added}.", "Do it.") if added else holds("No TODO.")


RULE = Rule(
    id="no-todo",
    summary="No TODO is added.",
    gate=Level.WARN,
    finalize=Level.WARN,
    needs=(DIFF,),
    check=check,
    details="It reads each changed file.",
    example="A function is left for later.",
    fix="Write the function.",
)
"""
WORK = {"app.py": "# TODO\n"}
FOUND = "A TODO is added to ['app.py']."


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    for folder in ("src", "scripts", "docs", "azure-task/task"):
        shutil.copytree(ROOT / folder, root / folder)
    shutil.copy(ROOT / "action.yml", root)
    (root / "src/closeout/rules/no_todo.py").write_text(RULE)
    registry = root / "src/closeout/rules/registry.py"
    registry.write_text(registry.read_text().replace('"rfc",\n', '"rfc",\n    "no_todo",\n'))
    return root


@pytest.fixture
def python(project, tmp_path):
    def run(*args, cwd=tmp_path):
        env = os.environ | {"PYTHONPATH": str(project / "src")}
        command = [sys.executable, *map(str, args)]
        return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)

    return run


@pytest.fixture
def extended(python):
    def run(*args, **where):
        done = python("-m", "closeout", *args, "--format", "json", **where)
        return Ran(done.returncode, done.stdout, done.stderr)

    return run


@pytest.mark.extra
def test_it_runs_in_both_jobs_at_a_provider(extended, origin, forge):
    origin.push_as_colleague("main", {".closeout.toml": '[rules]\nno-todo = { gate = "fail" }'})
    repo = origin.ci_checkout()
    repo.write(WORK)

    ran = extended("finalize", "--commit", "--publish", cwd=repo.path)
    assert (ran.code, ran.outcomes["no-todo"], ran.detail("no-todo")) == (0, "warn", FOUND)
    forge.check(repo.head, "tests", "success")
    with_no_checkout = ("gate", "--repository", forge.clone_url, "--change-request", 1)
    ran = extended(*with_no_checkout)
    assert (ran.state, ran["terminal_reason"]) == (("FAILED", 3), FOUND)

    respond, down = forge.respond, Reply(503, "Down.")
    forge.respond = lambda r: down if "upload-pack" in r.path + r.query_string else respond(r)
    ran = extended(*with_no_checkout)
    assert (ran.state, ran.outcomes["no-todo"]) == (("BLOCKED_MANUAL_PROVIDER", 3), "fail")


def test_it_runs_in_both_jobs_on_plain_git(extended, origin):
    repo = origin.clone().branch("work")
    repo.commit(WORK)

    details = [extended(job, cwd=repo.path).detail("no-todo") for job in ("gate", "finalize")]
    assert details == [FOUND, FOUND]


def test_it_is_in_the_schema_the_template_and_the_docs(extended, python, project, origin):
    assert '"no-todo"' in json.dumps(extended("schema", "policy")["schema"]["$defs"]["Rules"])
    repo = origin.clone()
    extended("init", cwd=repo.path)
    assert 'No TODO is added.\n# no-todo = "warn"' in (repo.path / ".closeout.toml").read_text()

    assert python(project / "scripts/generate.py").returncode == 0
    assert "## no-todo\n\nIt reads each changed file." in (project / "docs/rules.md").read_text()


def test_every_rules_file_is_in_the_registry():
    files = {path.stem for path in (ROOT / "src/closeout/rules").glob("*.py")}
    assert files - {"__init__", "registry"} == {rule.id.replace("-", "_") for rule in EVERY_RULE}
