"""Writes the files that come from the commands' flags and the outputs, and the schemas.

With --check it writes nothing, and fails if any of them is out of date.
"""

import json
import sys
from pathlib import Path

from release import released_image

from closeout import __version__
from closeout.ci.inputs_outputs import OUTPUTS, STEP_INPUTS, Input, camel
from closeout.cli.commands import COMMANDS
from closeout.cli.inputs import flag_inputs
from closeout.operations.bundle import ASSETS, BUNDLE
from closeout.operations.schema import schema
from closeout.rules.engine import reference as rule_reference

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Written by scripts/generate.py from src/closeout/cli/commands and ci/inputs_outputs.py."
PURPOSE = "Decides from evidence whether an agent's work really finished."
INPUTS = (*STEP_INPUTS, *flag_inputs(list(COMMANDS.values())))
VERSION_PARTS = __version__.split(".")
TASK_ID = "4ae47da3-2f60-4a39-9f6a-36462fb70100"  # Pipelines know the task by this.
HANDLERS = ("Node24", "Node20_1", "Node16")  # An agent takes the newest that it has.
RULES_INTRODUCTION = """\
`gate` and `finalize` evaluate every rule, and list each in `data.rules` as `pass`, `fail`, `warn`
or `skip`. A finding at a line of a file is also in `data.annotations`. A rule that does not apply
is skipped. One whose facts could not be read is blocked, which at the level `fail` ends the run in
`BLOCKED_MANUAL_PROVIDER`. The policy can change the levels below."""


def action() -> str:
    lines = [
        f"# {NOTICE}",
        "name: closeout",
        f"description: {PURPOSE}",
        "branding:",
        "  icon: check-circle",
        "  color: green",
        "inputs:",
    ]
    for item in (item for item in INPUTS if item.only != "azure"):
        lines += [f"  {item.name}:", f"    description: {json.dumps(item.description)}"]
        if item.default:
            lines.append(f"    default: {json.dumps(item.default)}")
    lines.append("outputs:")
    for output in OUTPUTS:
        lines += [f"  {output.name}:", f"    description: {json.dumps(output.description)}"]
    released = released_image((ROOT / "action.yml").read_text())
    image = f"docker://{released}" if released else "Dockerfile"
    return "\n".join([*lines, "runs:", "  using: docker", f"  image: {image}", ""])


def _task_input(item: Input) -> dict[str, object]:
    default = item.default if item.default and "{{" not in item.default else ""
    return {
        "name": camel(item.name),
        "label": item.name.replace("-", " ").capitalize(),
        "type": item.type,
        "defaultValue": default or ("false" if item.type == "boolean" else ""),
        "helpMarkDown": item.description,
    }


def task() -> dict[str, object]:
    return {
        "id": TASK_ID,
        "name": "Closeout",
        "friendlyName": "closeout",
        "description": PURPOSE,
        "author": "The closeout contributors",
        "category": "Azure Pipelines",
        "visibility": ["Build"],
        "version": dict(zip(("Major", "Minor", "Patch"), map(int, VERSION_PARTS), strict=True)),
        "minimumAgentVersion": "2.206.1",  # The first agent with Node.js 16.
        "instanceNameFormat": "closeout $(command)",
        "inputs": [_task_input(item) for item in INPUTS if item.only != "github"],
        "outputVariables": [{"name": camel(o.name), "description": o.description} for o in OUTPUTS],
        "execution": {handler: {"target": "launcher.js"} for handler in HANDLERS},
    }


def extension() -> dict[str, object]:
    archives = {
        f"closeout-{__version__}-py3-none-any.whl": "application/zip",
        "image.tgz": "application/gzip",
        "image.txt": "text/plain",
        "runtime.txt": "text/plain",
    }
    sources = sorted(file.name for file in (ROOT / "azure-task/task").glob("*.js"))
    return {
        "manifestVersion": 1,
        "id": "closeout",
        "name": "closeout",
        "version": __version__,
        "publisher": "your-publisher",
        "description": PURPOSE,
        "categories": ["Azure Pipelines"],
        "targets": [{"id": "Microsoft.VisualStudio.Services"}],
        "icons": {"default": "icon.png"},
        "content": {"details": {"path": "overview.md"}},
        "files": [
            *({"path": f"task/{name}"} for name in ("task.json", *sources, "icon.png")),
            *(
                {"path": f"task/payload/{name}", "contentType": kind}
                for name, kind in archives.items()
            ),
        ],
        "contributions": [
            {
                "id": "closeout-task",
                "type": "ms.vss-distributed-task.task",
                "targets": ["ms.vss-distributed-task.tasks"],
                "properties": {"name": "task"},
            }
        ],
    }


def _row(item: Input) -> str:
    github_only = item.default and "{{" in item.default
    default = (
        f" Default{' on GitHub' if github_only else ''}: `{item.default}`." if item.default else ""
    )
    github = "" if item.only == "azure" else f"`{item.name}`"
    azure = "" if item.only == "github" else f"`{camel(item.name)}`"
    return f"| {github} | {azure} | {item.description}{default} |"


def reference() -> str:
    lines = [
        "# Inputs and outputs",
        "",
        f"<!-- {NOTICE} -->",
        "",
        "An empty input is unset. One that the command does not take gives a warning.",
        "",
        "| Action input | Task input | Meaning |",
        "|---|---|---|",
        *map(_row, INPUTS),
        "",
        "Outputs are set on every exit, failures included. One that the command lacks is empty.",
        "",
        "| Action output | Task output | Value |",
        "|---|---|---|",
        *(f"| `{o.name}` | `{camel(o.name)}` | {o.description} |" for o in OUTPUTS),
    ]
    return "\n".join([*lines, ""])


def rules() -> str:
    notice = "<!-- Written by scripts/generate.py from the files in src/closeout/rules. -->"
    return f"# Rules\n\n{notice}\n\n{RULES_INTRODUCTION}\n\n{rule_reference.page()}\n"


def main(check: bool) -> str | None:
    wanted = {
        ROOT / "action.yml": action(),
        ROOT / "docs/inputs.md": reference(),
        ROOT / "docs/rules.md": rules(),
        ROOT / "azure-task/task/task.json": json.dumps(task(), indent=2) + "\n",
        ROOT / "azure-task/vss-extension.json": json.dumps(extension(), indent=2) + "\n",
    }
    for name in (name.removesuffix("-schema") for name in ASSETS if name.endswith("-schema")):
        text = json.dumps(schema(name).data.document, indent=2)
        wanted[BUNDLE / ASSETS[f"{name}-schema"]] = f"{text}\n"
    stale = [p for p, text in wanted.items() if not p.exists() or p.read_text() != text]
    if check and stale:
        names = ", ".join(path.name for path in stale)
        return f"Run `.venv/bin/python scripts/generate.py` to update: {names}"
    for path in stale:
        path.write_text(wanted[path])
    return None


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv))
