"""The Azure task, from the unpacked extension, through Node and a virtual environment."""

import json
import re
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from closeout import __version__
from support.launcher import finish, launch
from support.pipelines import OWN_DEFINITION, Build, outputs_of
from support.running import HOSTILE
from support.tools import ROOT, documented, sh

TASK = f"Closeout@{__version__.partition('.')[0]}"


@pytest.fixture(scope="module")
def agent(tmp_path_factory, wheels):
    """One agent's variables. It has no home folder that can be written."""
    return {
        "AGENT_TOOLSDIRECTORY": str(tmp_path_factory.mktemp("tools")),
        "HOME": "/dev/null/home",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
    }


@pytest.fixture
def start(task, az, agent, tmp_path):
    def run(repo=None, pull=None, env=None, **inputs):
        build = Build(tmp_path / "agent", az, repo, pull, **({"runtime": "python"} | inputs))
        return launch(task, build, az, env=agent | (env or {}))

    return run


def test_agent_job_ends_with_one_pull_request_and_a_linked_work_item(start, origin, az, agent):
    repo = origin.ci_checkout()
    repo.git("checkout", "--detach")
    repo.git("config", "--unset", origin.credentials[0])
    repo.write({"click.py": "raise SystemExit('The checkout was imported.')\n"})
    began = {"BUILD_SOURCEVERSION": repo.head}
    code, commands, _ = finish(start(repo, command="tracking-item ensure", title=HOSTILE))
    item = outputs_of(commands)["trackingItemId"]
    assert (code, [name for name, *_ in commands].count("task.complete")) == (0, 1)

    for _ in range(2):
        # With the wheels gone, only the cached environment can serve.
        env = began | {"PIP_FIND_LINKS": "/nowhere"}
        code, commands, log = finish(
            start(repo, env=env, commit="true", publish="true", issue=item)
        )
        outputs = outputs_of(commands)
        assert (code, outputs["terminalState"], az.token in log) == (0, "FOLLOWUP_CREATED", False)

    (pull,) = az.pulls.values()
    assert (pull.head_sha, pull.work_items) == (repo.head, [int(item)])
    assert (outputs["changeRequestId"], outputs["changeRequestUrl"]) == (str(pull.number), pull.url)
    data = {name: text for name, _, text in commands}
    assert (
        json.loads(Path(data["artifact.upload"]).read_text())["next_action"]
        == outputs["nextAction"]
    )
    assert "FOLLOWUP_CREATED" in Path(data["task.uploadsummary"]).read_text()
    assert commands[-1][:2] == ["task.complete", {"result": "Succeeded"}]
    assert len(list(Path(agent["AGENT_TOOLSDIRECTORY"]).glob("closeout/*"))) == 1


def test_microsofts_parser_reads_awkward_values_back(start, origin):
    repo = origin.clone().branch("100%0A;x")
    repo.commit({"app.py": "2\n"})
    inputs = {"command": "change-request publish", "provider": "manual", "artifactName": "a;b]c%25"}

    _, commands, _ = finish(start(repo, **inputs))
    outputs = outputs_of(commands)
    action = json.loads(Path(outputs["envelopePath"]).read_text())["next_action"]
    assert (outputs["nextAction"], "\n" in action, "100%0A;x" in action) == (action, True, True)
    assert commands[0][1]["artifactname"] == "a;b]c%25"


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_cancellation_and_the_exit_code_are_passed_on(start, origin, az, sent):
    origin.push_as_colleague("work", {"app.py": "2\n"})
    pull = az.open_pull("work")
    pull.policy(name="Gate", status="running", definition_id=OWN_DEFINITION)
    az.check(pull.head_sha, "slow")

    process = start(pull=pull)
    assert next(line for line in process.stdout if "Waiting" in line).startswith(
        "Waiting for slow ("
    )
    process.send_signal(sent)
    code, commands, _ = finish(process)
    assert (code, "cancelled" in outputs_of(commands)["nextAction"]) == (3, True)


def test_agent_with_no_engine(start, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/docker").symlink_to("/bin/false")
    env = {"PATH": f"{tmp_path}/bin:{sh('printenv', 'PATH').strip()}"}
    inputs = {"command": "verdict", "word": "pass"}

    assert finish(start(env=env, runtime="auto", **inputs))[0] == 0
    for runtime, cause in (("container", "no engine"), ("podman", "must be auto")):
        code, commands, _ = finish(start(env=env, runtime=runtime, **inputs))
        assert (code, commands[0][0], cause in commands[0][2]) == (1, "task.logissue", True)


def test_all_that_is_built_has_the_packages_version(task):
    declared = json.loads((task / "task.json").read_text())["version"]
    manifest = ElementTree.parse(task.parent / "extension.vsixmanifest")
    (wheel,) = task.parent.glob("*.whl")

    assert "{Major}.{Minor}.{Patch}".format_map(declared) == __version__
    assert manifest.find(".//{*}Identity").get("Version") == __version__
    assert wheel.name == f"closeout-{__version__}-py3-none-any.whl"
    assert wheel.read_bytes() == (task / "payload" / wheel.name).read_bytes()
    pages = "".join([*documented("yaml"), (ROOT / "azure-task/overview.md").read_text()])
    assert set(re.findall(r"Closeout@\w+", pages)) == {TASK}


def test_pipelines_in_the_docs_and_from_init_fit_the_schema_and_the_task(
    task, closeout, origin, tmp_path
):
    repo = origin.clone()
    written = closeout("init", "--provider=azure-devops", cwd=repo)["written"][-1]
    known = {item["name"] for item in json.loads((task / "task.json").read_text())["inputs"]}
    texts = [text for text in documented("yaml") if TASK in text]
    texts.append((repo.path / written).read_text())
    assert TASK in texts[-1]
    pipelines = [yaml.load(text, yaml.BaseLoader) for text in texts]  # Azure has only strings.
    assert len(pipelines) >= 2
    for pipeline in pipelines:
        stages = pipeline.get("stages", [pipeline])
        for job in (job for stage in stages for job in stage.get("jobs", [stage])):
            ours = [step for step in job["steps"] if step.get("task") == TASK]
            assert {name for step in ours for name in step.get("inputs", {})} <= known
            # The schema knows only Microsoft's own tasks.
            job["steps"] = [{"script": "ours"} if s in ours else s for s in job["steps"]]
        (tmp_path / "pipeline.yml").write_text(yaml.safe_dump(pipeline))
        sh(
            "check-jsonschema",
            "--builtin-schema=vendor.azure-pipelines",
            "--data-transform=azure-pipelines",
            "--regex-variant=nonunicode",
            tmp_path / "pipeline.yml",
        )
