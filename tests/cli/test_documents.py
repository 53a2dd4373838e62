"""What is generated or documented stays true to the code."""

import json
import re
import shlex
import sys

import jsonschema
import pytest
import yaml

from closeout.ci.inputs_outputs import camel
from closeout.cli.commands import COMMANDS
from closeout.cli.parsing import parse
from closeout.domain.text.json_text import walk
from closeout.operations.bundle import ASSETS
from closeout.rules.engine.policy_file import parse_policy
from support.tools import PAGES, ROOT, documented, sh

TASK = json.loads((ROOT / "azure-task/task/task.json").read_text())
TASK_SCHEMA = ROOT.parent / "shared/specs/azure-pipelines/tasks.schema.json"


def test_generated_files_are_current():
    assert sh(sys.executable, ROOT / "scripts/generate.py", "--check") == ""


def shell_lines():
    """Every line of shell in the docs: the blocks, and the scripts of workflows and pipelines."""
    scripts = documented("sh")
    for block in documented("yaml"):
        values = walk(yaml.load(block, yaml.BaseLoader))
        steps = (
            ("steps" in at and at[-1] in ("run", "script", "bash"), text) for at, text in values
        )
        scripts += [
            text for is_script, text in steps if is_script and "schema-version" not in block
        ]
    return [line.strip() for script in scripts for line in script.splitlines()]


def test_documented_commands_parse():
    pattern = r"(?:^|\s)closeout ([a-z-].*)$|\$\(closeout ([^)]*)\)"
    found = ["".join(m) for line in shell_lines() for m in re.findall(pattern, line)]
    commands = [
        shlex.split(re.sub(r"^closeout | (>|\|+) .*", "", text), comments=True) for text in found
    ]

    assert len(commands) > 25
    assert [words for words in commands if parse(words).action.__name__ != "<lambda>"] == []
    assert {words[1] for words in commands if words[0] == "resolve-bundle-asset"} <= ASSETS.keys()


def test_flags_and_files_that_the_docs_name_exist():
    flags = {
        f"--{name}"
        for c in COMMANDS.values()
        for f in c.all_flags
        for name in (f.name, f.alias, "help")
    }
    texts = [page.read_text() for page in PAGES]
    spans = [span for text in texts for span in re.findall(r"(?<!`)`([^`\n]+)`", text)]
    ours = [s for s in spans if s.startswith(("--", "closeout ")) or s.split()[0] in COMMANDS]
    assert {flag for span in ours for flag in re.findall(r"--[a-z-]+", span)} - flags <= {
        "--version"
    }

    pattern = r"(?<![\w./])(?:scripts|bench|tests|\.ci)/[\w./-]*[a-z](?=[\s`])"
    paths = {path for text in texts for path in re.findall(pattern, text)}
    assert (len(paths) > 10, [path for path in paths if not (ROOT / path).exists()]) == (True, [])


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings)}

    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            assert anchor in anchors(page.parent / file if file else page), (page.name, file)
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def test_documented_policies_load_and_one_shows_the_defaults():
    policies = [parse_policy(block, "docs").model_dump() for block in documented("toml")]
    assert parse_policy("", "none").model_dump() in policies


def test_task_has_the_actions_inputs_and_outputs():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {item["name"] for item in TASK["inputs"]}

    assert inputs ^ set(map(camel, action["inputs"])) == {
        "runtime",
        "image",
        "wheels",
        "serviceConnection",
        "checkRunId",
    }
    assert [item["name"] for item in TASK["outputVariables"]] == list(map(camel, action["outputs"]))


@pytest.mark.skipif(not TASK_SCHEMA.exists(), reason="Microsoft's task schema is not at hand")
def test_task_fits_microsofts_schema():
    validator = jsonschema.Draft4Validator(json.loads(TASK_SCHEMA.read_text(encoding="utf-8-sig")))
    assert list(validator.iter_errors(TASK)) == []
    assert not validator.is_valid(
        TASK | {"inputs": [{"name": "a-b", "label": "", "type": "string"}]}
    )
