"""How the Azure task starts with no internet, a proxy, an old Node.js or a poor engine."""

import json
import re
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest

from fakes.entra import CLIENT, CONNECTION, TENANT, FakeEntra
from fakes.proxy import InspectingProxy
from support.launcher import finish, launch
from support.pipelines import Build, outputs_of
from support.tools import ROOT, sh

IMAGE = f"registry.example/acme/closeout@sha256:{'a' * 64}"
MIRRORED = "mirror.example/closeout:1"
NOWHERE = "http://127.0.0.1:1"

# Stands in for an engine that has no image yet. It writes down each call, and fails some verbs.
DOCKER = """#!{python}
import json, os, sys
verb = sys.argv[1]
with open(sys.argv[0] + ".calls", "a") as record:
    print(json.dumps([sys.argv[1:], dict(os.environ)]), file=record)
print("linux")
sys.exit({codes}.get(verb, 0))
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory, task):
    """The task of an extension that was built with every option. `task` has installed the tools."""
    folder = tmp_path_factory.mktemp("released")
    options = ("--version=0.9.7", "--task-id=own", f"--image={IMAGE}")
    sh(ROOT / "scripts/build-extension", "Acme", folder, *options)
    zipfile.ZipFile(*folder.glob("*.vsix")).extractall(folder)
    return folder / "task"


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    return tmp_path_factory.mktemp("tools")


@pytest.fixture
def pull(origin, az):
    origin.push_as_colleague("work", {"app.py": "2\n"})
    pull = az.open_pull("work")
    az.check(pull.head_sha, "tests", "success")
    return pull


@pytest.fixture
def gate(task, az, pull, tools, wheels, tmp_path):
    """Runs the gate on an agent whose package index does not answer."""

    def run(env=None, path=None, task=task, **inputs):
        inputs = {"runtime": "python", "wheels": wheels, "checksTimeout": "1s"} | inputs
        agent = {"AGENT_TOOLSDIRECTORY": str(tools), "HOME": "/dev/null/home"}
        agent |= {"PIP_CONFIG_FILE": "/dev/null", "PIP_INDEX_URL": NOWHERE, "PIP_RETRIES": "0"}
        build = Build(tmp_path / "agent", az, None, pull, **inputs)
        return finish(launch(task, build, az, path, agent | (env or {})))

    return run


@pytest.fixture
def engine(tmp_path):
    """Gives a folder for PATH with a docker whose verbs end with these codes, and its calls."""
    docker = tmp_path / "bin/docker"

    def install(**codes):
        docker.parent.mkdir()
        docker.write_text(DOCKER.format(python=sys.executable, codes={"image": 1} | codes))
        docker.chmod(0o755)
        # The tests may themselves run in a container, which `auto` would notice.
        (docker.parent / "host.js").write_text(
            "const fs = require('fs'), exists = fs.existsSync;\n"
            "fs.existsSync = (file) => !/(docker|container)env$/.test(file) && exists(file);\n"
        )
        return docker.parent, {"NODE_OPTIONS": f"--require={docker.parent}/host.js"}

    def calls():
        recorded = map(json.loads, docker.with_suffix(".calls").read_text().splitlines())
        return [call for call in recorded if call[0][0] in ("pull", "build", "run")]

    return install, calls


def passed(ran):
    code, commands, log = ran
    assert code == 0, log
    return outputs_of(commands)["terminalSuccess"] == "true"


def test_gate_runs_from_a_folder_of_wheels_and_says_what_to_do_without_one(gate, tmp_path):
    cold = {"AGENT_TOOLSDIRECTORY": str(tmp_path / "tools")}
    for folder, advice in (("", "PIP_INDEX_URL"), ("none", "not exist"), (".", "has every wheel")):
        code, commands, _ = gate(cold, wheels=folder)
        assert (code, commands[-1][0], advice in commands[-1][2]) == (1, "task.logissue", True)
    assert list(tmp_path.glob("tools/closeout/*")) == []

    assert passed(gate(cold))


def test_tools_folder_that_cannot_be_made_is_named(gate):
    code, commands, _ = gate({"AGENT_TOOLSDIRECTORY": "/dev/null/tools"})
    assert (code, "Let the agent write to its tools folder" in commands[-1][2]) == (1, True)


def test_variable_that_the_pipeline_lacks_does_not_hide_the_jobs_token(gate):
    assert passed(gate({"AZURE_DEVOPS_EXT_PAT": "$(MyPat)"}))


def test_python_with_no_pip_of_its_own(gate, tmp_path):
    sh(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    cold = {"AGENT_TOOLSDIRECTORY": str(tmp_path / "tools")}

    assert passed(gate(cold, path=tmp_path / "bare/bin"))
    assert len(list(tmp_path.glob("tools/closeout/*/bin/pip"))) == 1


@pytest.mark.parametrize("version", ["16", "24"])
def test_oldest_and_newest_handler(gate, task, version):
    folder = ROOT / f".tools/node{version}/bin"
    assert sh(folder / "node", "--version").startswith(f"v{version}.")
    assert f"Node{version}" in json.loads((task / "task.json").read_text())["execution"]
    assert passed(gate({"AGENT_PROXYURL": NOWHERE, "AGENT_PROXYBYPASSLIST": '["127"]'}, folder))


def test_api_and_git_go_through_the_agents_proxy_and_trust_its_authority(gate, az, tmp_path):
    password = "p@ss:w/rd 100%"
    with InspectingProxy(az, tmp_path, f"corp\\ann:{password}") as proxy:
        # Nothing listens on this port, so only the proxy leads to the server.
        env = {
            "SYSTEM_COLLECTIONURI": az.collection_url.replace(az.url, "https://localhost:1"),
            "BUILD_REPOSITORY_URI": az.clone_url.replace(az.url, "https://localhost:1"),
            "AGENT_PROXYURL": proxy.url,
            "AGENT_PROXYUSERNAME": "corp\\ann",
            "SECRET_AGENT_PROXYPASSWORD": password,
            "AGENT_PROXYBYPASSLIST": json.dumps([r"github\.com", "(?<unfinished"]),
            "AGENT_CAINFO": str(proxy.authority),
        }
        ran = gate(env)

    assert passed(ran)
    assert any(request.path.endswith("git-upload-pack") for request in az.git_requests)
    assert (re.search("p(@|%40)ss", ran[2]), "is not understood" in ran[2]) == (None, True)


def test_service_connection_signs_in_for_the_api_and_for_git(gate, az):
    with FakeEntra(az) as entra:
        env = entra.env | {
            "ENDPOINT_AUTH_PARAMETER_SYSTEMVSSCONNECTION_ACCESSTOKEN": entra.job_token,
            f"ENDPOINT_AUTH_PARAMETER_{CONNECTION}_TENANTID": TENANT,
            f"ENDPOINT_AUTH_PARAMETER_{CONNECTION}_SERVICEPRINCIPALID": CLIENT,
        }
        ran = gate(env, serviceConnection=CONNECTION)

    assert passed(ran)
    assert {request.headers["Authorization"] for request in az.git_requests} == {
        f"Bearer {az.token}"
    }


@pytest.mark.parametrize(
    ("is_released", "inputs", "codes", "verbs", "ending"),
    [
        (True, {}, {"run": 3}, "pull run", 3),
        (True, {}, {"image": 0, "run": 3}, "run", 3),
        (True, {}, {"pull": 1}, "pull", "python"),
        (True, {}, {"run": 125}, "pull run", "python"),
        (True, {"runtime": "container"}, {"pull": 1, "run": 3}, "pull build run", 3),
        (True, {"runtime": "container", "image": MIRRORED}, {"pull": 1}, "pull", 1),
        (False, {"image": MIRRORED}, {"run": 3}, "pull run", 3),
        (False, {"image": "--privileged"}, {}, "", 1),
        (False, {}, {"build": 1}, "build", "python"),
    ],
)
def test_order_of_routes(
    gate, engine, task, released, wheels, is_released, inputs, codes, verbs, ending
):
    install, calls = engine
    path, env = install(**codes)
    env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
    inputs = {"runtime": "auto", "wheels": ""} | inputs

    ran = gate(env, path, released if is_released else task, **inputs)
    assert passed(ran) if ending == "python" else ran[0] == ending
    assert " ".join(words[0] for words, _ in calls()) == verbs
    pulled = {words[-1] for words, _ in calls() if words[0] == "pull"}
    assert pulled <= {inputs.get("image", IMAGE)}


def test_container_gets_the_proxy_the_authority_and_the_index(gate, engine, az, tmp_path):
    install, calls = engine
    path, env = install()
    authority = InspectingProxy(az, tmp_path, "").authority
    env |= {"AGENT_PROXYURL": NOWHERE, "AGENT_CAINFO": str(authority)}
    env |= {"AGENT_PROXYUSERNAME": "ann", "SECRET_AGENT_PROXYPASSWORD": "hunter2"}

    assert gate(env, path, runtime="container")[0] == 0
    (build, while_building), (run, while_running) = calls()
    for name in ("https_proxy", "PIP_INDEX_URL", "EXTRA_AUTHORITIES"):
        assert f"--build-arg={name}" in build
    assert while_building["EXTRA_AUTHORITIES"] == authority.read_text()
    assert az.token not in repr(while_building)
    assert "hunter2" not in repr([build, run])
    assert while_running["https_proxy"] == "http://ann:hunter2@127.0.0.1:1/"
    bundle = while_running["REQUESTS_CA_BUNDLE"]
    wanted = {"--env=https_proxy", "--env=REQUESTS_CA_BUNDLE", "--env=GIT_SSL_CAINFO"}
    assert wanted | {f"--volume={bundle}:{bundle}:ro"} <= set(run)
    trusted = sh("cat", bundle)
    assert (authority.read_text() in trusted, trusted.count("BEGIN") > 100) == (True, True)


def test_version_and_task_id_can_be_chosen(task, released):
    usual, own = (json.loads((each / "task.json").read_text()) for each in (task, released))
    manifest = ElementTree.parse(released.parent / "extension.vsixmanifest")

    assert usual["id"] == "4ae47da3-2f60-4a39-9f6a-36462fb70100"
    assert own["id"] == "f2603193-12ad-5cbf-9054-a68201fe5fea"
    assert list(own["version"].values()) == [0, 9, 7]
    assert manifest.find(".//{*}Identity").get("Version") == "0.9.7"


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--version=1.2", "three numbers"),
        ("--version=9.0.0", "Closeout@0"),
        ("--version=0.2.9999999999", "too large"),
        ("--task-id=7", "GUID"),
        ("--image=a/b:1", "DIGEST"),
    ],
)
def test_bad_option_builds_nothing(task, tmp_path, option, cause):
    command = [ROOT / "scripts/build-extension", "acme", tmp_path, option]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, cause in done.stderr, list(tmp_path.iterdir())) == (1, True, [])
