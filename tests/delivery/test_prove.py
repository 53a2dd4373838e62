"""`prove` with real Vitest and Go, by the commands that the docs give."""

import subprocess

import pytest

from support.proving import (
    DESIGNED,
    GO,
    VITEST,
    changed,
    check_designed_result,
    contents_of,
    runs_of,
)
from support.tools import MACHINE, ROOT

# `-m sweep` runs the designed results that do not turn on how a runner reports or stops.
SAMPLED = ("a skip that hides a failure", "a hang")
CHANGES = [
    pytest.param(name, marks=pytest.mark.delivery if name in SAMPLED else pytest.mark.sweep)
    for name in DESIGNED
]
PACKAGES = ROOT / ".tools/runners/node_modules"
TOOLS = {"PATH": MACHINE["PATH"], "GOTOOLCHAIN": "local", "GOPROXY": "off", "CGO_ENABLED": "0"}
TOOLS |= {"npm_config_offline": "true", "npm_config_update_notifier": "false"}


def with_packages(repo):
    assert (PACKAGES / "vitest").is_dir(), ".ci/run installs Vitest"
    copy = ["cp", "-a", *(["-l"] if _can_link(repo) else []), PACKAGES, repo.path]
    subprocess.run(copy, check=True)
    return repo


def _can_link(repo):
    return PACKAGES.stat().st_dev == repo.path.stat().st_dev


@pytest.mark.parametrize("name", CHANGES)
def test_vitest(closeout, origin, name):
    check_designed_result(closeout, with_packages(origin.clone()), VITEST, name, TOOLS)


@pytest.mark.parametrize("name", CHANGES)
def test_go(closeout, origin, name):
    check_designed_result(closeout, origin.clone(), GO, name, TOOLS)


@pytest.mark.delivery
def test_a_workspaces_package_is_loaded_in_the_version_under_test(closeout, origin):
    library = {"packages/cart/package.json": '{"name": "@shop/cart", "main": "index.js"}'}
    library["packages/cart/index.js"] = "export const total = (a, b) => a + a;\n"
    test = VITEST.suite(many=("total(40, 2)", 42))[VITEST.tests_path]
    after = {
        "packages/cart/index.js": "export const total = (a, b) => a + b;\n",
        "packages/app/app.test.js": test.replace("./cart.js", "@shop/cart"),
    }
    repo = with_packages(changed(origin.clone(), VITEST.others | library, after))
    (repo.path / "node_modules/@shop").mkdir()
    (repo.path / "node_modules/@shop/cart").symlink_to("../../packages/cart")
    was = contents_of(repo.path)

    ran = closeout("prove", "--run", VITEST.command, cwd=repo, env=TOOLS)

    assert (ran["proved"], ran["tests"][0]["new_tests_old_code"]) == (True, "failed")
    assert contents_of(repo.path) == was


@pytest.mark.delivery
def test_a_go_test_that_does_not_compile_on_the_old_code_counts_as_failing(closeout, origin):
    before = GO.others | GO.code("a + b") | GO.suite(many=("total(40, 2)", 42))
    after = GO.suite(many=("total(40, 2)", 42), fee=("fee", 3))
    after["cart/fee.go"] = "package cart\n\nconst fee = 3\n"

    ran = closeout(
        "prove", "--run", GO.command, cwd=changed(origin.clone(), before, after), env=TOOLS
    )

    assert (ran["proved"], runs_of(ran)) == (True, "nn no")
    assert [(t["name"], t["new_tests_old_code"]) for t in ran["tests"]] == [
        ("Test_fee", "not-loaded")
    ]
