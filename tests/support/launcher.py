"""Starts the Azure task as an agent does, and reads its log with Microsoft's own parser."""

import json
import subprocess
import sys
from pathlib import Path

from support.tools import MACHINE, ROOT

_PARSE = """
const { commandFromString } = require("azure-pipelines-task-lib/taskcommand");
const log = require("fs").readFileSync(0, "utf8");
const lines = log.split("\\n").filter((line) => line.includes("##vso["));
const commands = lines.map((line) => commandFromString(line.slice(line.indexOf("##vso["))));
console.log(JSON.stringify(commands.map((c) => [c.command, c.properties, c.message])));
"""


def microsoft_reads(log):
    command, folder = ["node", "-e", _PARSE], ROOT / "azure-task"
    return json.loads(subprocess.check_output(command, input=log, cwd=folder, text=True))


def launch(task, build, az, path=None, env=None):
    """The job's token comes as a task gets it, with no set-up by the user."""
    handlers = json.loads((task / "task.json").read_text())["execution"]
    folders = filter(None, (path, Path(sys.executable).parent, MACHINE["PATH"]))
    variables = build.env | {
        "PATH": ":".join(map(str, folders)),
        "ENDPOINT_AUTH_PARAMETER_SYSTEMVSSCONNECTION_ACCESSTOKEN": az.token,
        **(env or {}),
    }
    return subprocess.Popen(
        ["node", task / handlers["Node20_1"]["target"]],
        cwd=task,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process):
    """The exit code, the logging commands and the whole log."""
    log = process.communicate(timeout=300)[0]
    return process.returncode, microsoft_reads(log), log
