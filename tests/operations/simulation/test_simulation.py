"""`simulate-recipe`: each bundled scenario passes, and can fail."""

import json

import jsonschema
import pytest
import yaml

from closeout.domain.cleanup import guards
from closeout.domain.gate.findings import holds
from closeout.domain.result import reduction
from closeout.domain.result.terminal import TerminalState
from closeout.operations.bundle import BUNDLE
from closeout.operations.context.repository import Repository
from closeout.operations.finalize import command
from closeout.providers.detection import Detection
from closeout.providers.memory.world import World
from closeout.rules import work
from support.tools import documented

SCENARIOS = {file.stem: file for file in sorted(BUNDLE.glob("scenarios/*/*.yml"))}
# For each scenario, a policy that changes the rule which it covers, or else the code to break.
BREAKS = {
    "github-success": 'rules.checks = "fail"\nchecks.expected = ["lint"]',
    "azure-success": 'ignore-paths = ["src/"]',
    "hollow-success": 'rules.work = "off"',
    "agent-invalid-json": 'rules.finalizer = "off"',
    "agent-reports-failure": 'rules.finalizer = "warn"',
    "uncommitted-edits": 'ignore-paths = ["src/"]',
    "github-blocked-auth": (Detection, "obstacle", None),
    "azure-blocked-permission": (World, "called", lambda *_: None),
    "manual-provider": (Repository, "is_manual", False),
    "no-diff-success": (command, "_doubt_of_agent", lambda *_: "It failed."),
    "forged-evidence": (
        reduction,
        "_step",
        lambda _: reduction.SavedResult("VerifyWork", "GitHub", None),
    ),
    "sound": 'checks.ignore = ["tests"]',
    "empty": (work, "of_pull_request", lambda *_: holds("Fine.")),
    "failing-check": 'rules.checks = "warn"',
    "false-claim": 'rules.claims = "off"',
    "abandoned": "cleanup.days-before-close = 30",
    "superseded": "cleanup.inactivity-only = true",
    "still-needed": (guards, "hold", lambda *_: None),
}


@pytest.fixture
def folder(closeout, tmp_path):
    return tmp_path / "cwd"


@pytest.fixture
def simulate(closeout, folder):
    def run(text, recipe="default-workflow", encoding="utf-8"):
        (folder / "scenario.yml").write_bytes(text.encode(encoding))
        return closeout("simulate-recipe", recipe, "--scenario", "scenario.yml")

    return run


def failed(ran):
    return [row["name"] for row in ran["assertions"] if not row["passed"]]


def opposite(key, value):
    pairs = {
        "status": ("Failed", "Succeeded"),
        "terminal-state": ("FAILED", "HOLLOW_SUCCESS"),
        "verdict": ("WORK_VERIFIED", "HOLLOW_SUCCESS"),
        "change-request": ("Open", "Closed"),
        "rules": ("pass", "fail"),
        "actions": ("kept", "MarkedStale"),
        "ran": (True, False),
    }
    if isinstance(value, dict):
        return {name: opposite(key, inner) for name, inner in value.items()}
    one, other = pairs.get(key, (77, 78) if isinstance(value, int) else ("x-x", "y-y"))
    return other if value == one else one


@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.sampled
def test_bundled_scenario_passes(closeout, name):
    recipe = SCENARIOS[name].parent.name
    ran = closeout("simulate-recipe", recipe, "--scenario", name)
    assert (ran.code, failed(ran), ran["recipe"], ran["scenario"]) == (0, [], recipe, name)


@pytest.mark.extra
@pytest.mark.parametrize("name", SCENARIOS)
def test_bundled_scenario_fails_once_its_expectation_or_its_rule_changes(
    closeout, simulate, folder, monkeypatch, name
):
    recipe = SCENARIOS[name].parent.name
    ran = closeout("simulate-recipe", recipe, "--scenario", name)

    document = yaml.safe_load(SCENARIOS[name].read_text())
    for step in document["expect"].values():
        step |= {key: opposite(key, value) for key, value in step.items()}
    changed = simulate(json.dumps(document), recipe)
    expected = [row["name"] for row in ran["assertions"] if not row["name"].startswith("forbid")]
    assert (changed.code, failed(changed)) == (1, expected)

    if isinstance(BREAKS[name], str):
        (folder / ".closeout.toml").write_text(BREAKS[name])
    else:
        monkeypatch.setattr(*BREAKS[name])
    broken = closeout("simulate-recipe", recipe, "--scenario", name)
    assert (broken.status, failed(broken) != []) == ("Failed", True)


def test_default_workflow_has_a_scenario_for_every_terminal_state():
    files = (file for file in SCENARIOS.values() if file.parent.name == "default-workflow")
    ends = {yaml.safe_load(file.read_text())["expect"]["end"]["terminal-state"] for file in files}
    assert ends == set(TerminalState) - {TerminalState.PENDING}  # Only a gate can be pending.


@pytest.mark.parametrize("kind", ["recipe", "scenario"])
def test_bundled_files_fit_the_published_schemas(kind):
    schema = json.loads((BUNDLE / f"schemas/{kind}.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    for file in BUNDLE.glob(f"{kind}s/**/*.yml"):
        assert [
            error.message for error in validator.iter_errors(yaml.safe_load(file.read_text()))
        ] == []
    assert not validator.is_valid({"schema-version": 1, "stepz": []})


def test_forbidden_call_fails_even_in_a_file_saved_by_powershell(simulate):
    text = SCENARIOS["github-success"].read_text().replace("forbid: [", "forbid: [push, read, ")

    ran = simulate(text.replace("\n", "\r\n"), encoding="utf-16")
    assert (ran.code, failed(ran)) == (1, ["forbid.push", "forbid.read"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nexpcet:\n  end: {}", "line 3: unknown key `expcet`: did you mean `expect`?"),
        (
            "expect:\n  end:\n    exit_code: 0",
            "line 4: unknown key `exit_code`: did you mean `exit-",
        ),
        (
            "expect:\n  finalise: {ran: true}",
            "line 3: unknown step `finalise`: did you mean `finalize`",
        ),
        (
            "expect:\n  end:\n    rules: {wrok: pass}",
            "line 4: unknown rule `wrok`: did you mean `work`",
        ),
        ("forbid:\n  - read\n  - psuh", "line 4: unknown value `psuh`: did you mean `push`?"),
        (
            "provider:\n  pull-requests:\n    - brnch: a",
            "line 4: unknown key `brnch`: did you mean",
        ),
        ("repository: {branch: a..b}", "line 2: repository.branch"),
        ("expect:\n  end:\n    actions: {a: WouldMarkStal}", "did you mean `WouldMarkStale`?"),
        ("forbid: [push]\nforbid: []", "line 3: `forbid` appears twice"),
        ("a: &a [1]\nb: *a", "line 3: aliases are not read"),
        ("forbid: [push\n", "not valid YAML"),
        ("description: " + "[" * 99, "nested more than 32"),
        ("expect: {end: {}}", "could not fail"),
        ("agents:\n  worker:\n    edits: {../x: y}", "line 4: agents.worker.edits"),
        ("agents:\n  worker:\n    edits: {.GIT/config: y}", "inside the repository"),
    ],
)
def test_fault_in_a_scenario_is_told_with_its_line(simulate, text, message):
    ran = simulate(f"schema-version: 1\n{text}")
    assert (ran.code, message in ran.action) == (1, True), ran.action


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("run: verify-wrok", "unknown command `verify-wrok`: did you mean `verify-work`?"),
        ("run: lock", "unknown command `lock`"),
        ("run: gate, with: {repo-path: /}", "unknown key `repo-path`"),
        ("run: gate, with: {base: '${a.status}'}", "unknown reference `a.status`"),
        ("run: gate, needs: [later]", "unknown earlier step `later`"),
        ("run: gate, wait: 1d", "exactly one of"),
    ],
)
def test_fault_in_a_recipe_is_told_with_its_line(simulate, folder, step, message):
    (folder / "mine.yml").write_text(f"schema-version: 1\nsteps:\n  - {{id: a, {step}}}\n")

    ran = simulate("", "mine.yml")
    assert ("mine.yml, line 3" in ran.action, message in ran.action) == (True, True), ran.action


@pytest.mark.parametrize("flags", [["--scenario", "empy"], []])
def test_missing_scenario_fails_with_a_step_that_works(closeout, flags):
    ran = closeout("simulate-recipe", "pull-request-gate", *flags)
    assert (ran.status, "false-claim" in ran.action) == ("Failed", True)
    assert closeout(*ran.next_command).status == "Succeeded"


def test_ci_step_runs_a_folder_and_reaches_no_real_provider(closeout, gh, origin, tmp_path):
    repo = origin.clone()
    repo.write({".closeout.toml": 'rules.claims = "fail"'})
    repo.write({f"scenes/{n}.yml": SCENARIOS[n].read_text() for n in ("sound", "false-claim")})
    inputs = {"COMMAND": "simulate-recipe", "RECIPE": "pull-request-gate", "SCENARIO": "scenes"}
    env = {f"INPUT_{name}": text for name, text in inputs.items()}

    ran = closeout("ci", cwd=repo, env=env | {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary")})
    assert failed(ran) == ["scenes/false-claim.yml: gate.rules.claims"]
    assert "Expected warn, but got fail." in (tmp_path / "summary").read_text()
    assert gh.requests == gh.git_requests == []


def test_documented_recipe_and_scenario_pass(simulate, folder):
    recipe, scenario = (block for block in documented("yaml") if "schema-version" in block)
    (folder / "mine.yml").write_text(recipe)

    ran = simulate(scenario, "mine.yml")
    assert (ran.code, len(ran["assertions"])) == (0, 4)


def test_steps_see_the_scenarios_files_and_never_the_users(simulate, folder):
    (folder / "1-a.md").write_text("Status: Accepted")
    scenario = "schema-version: 1\nexpect: {a: {status: Succeeded}}\nrepository: {files: {%s}}"

    def run(file, files="b: b"):
        step = f"{{id: a, run: rfc transition, with: {{file: {file}, status: Superseded}}}}"
        (folder / "mine.yml").write_text(f"schema-version: 1\nsteps: [{step}]")
        return simulate(scenario % files, "mine.yml")

    assert [run(name, "1-a.md: 'Status: Draft'").code for name in ("1-a.md", 1)] == [0, 0]
    assert "does not exist" in run("1-a.md").action
    assert "outside the simulated checkout" in run(folder / "1-a.md").action
    assert (folder / "1-a.md").read_text() == "Status: Accepted"


def test_step_with_bad_input_does_not_pass_for_having_done_nothing(simulate, folder):
    step = "{id: a, run: finalize, with: {publish: maybe}}"
    (folder / "mine.yml").write_text(f"schema-version: 1\nsteps: [{step}]")
    assert failed(simulate("schema-version: 1\nforbid: [push]", "mine.yml")) == ["a.input"]
