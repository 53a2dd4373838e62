"""`prove` with a real pytest: each designed result, and each way of installing the project."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support.proving import (
    BUGGY,
    DESIGNED,
    MANY,
    ONES,
    PYTEST,
    PYTHON_RUNNERS,
    RIGHT,
    changed,
    check_designed_result,
    contents_of,
    kinds_of,
    runs_of,
)


@pytest.mark.parametrize("name", DESIGNED)
@pytest.mark.sampled
def test_designed_result(closeout, origin, name):
    check_designed_result(closeout, origin.clone(), PYTEST, name, PYTHON_RUNNERS)


@pytest.mark.extra
def test_a_mixed_change_is_told_apart_test_by_test(closeout, origin):
    before = {
        "shop/__init__.py": "",
        "shop/tax.py": "def tax(n):\n    return n // 5\n",
        "tests/conftest.py": "",
        "tests/test_tax.py": "from shop.tax import tax\n\nROWS = [(5, 1)]\n\n"
        "def test_rows():\n    for n, due in ROWS:\n        assert tax(n) == due\n\n"
        "def test_odd():\n    assert tax(9) == 1\n",
        "tests/unit/__init__.py": "",
        "tests/unit/test_tax.py": "def test_odd():\n    assert False\n",
    }
    after = {
        "shop/tax.py": "def tax(n):\n    return round(n / 5)\n",
        "shop/fee.py": "FEE = 3\n",
        "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef fee():\n"
        "    return int(open('tests/fixtures/fee.txt').read())\n",
        "tests/fixtures/fee.txt": "3",
        "tests/test_tax.py": before["tests/test_tax.py"]
        .replace("(5, 1)", "(5, 1), (8, 2)")
        .replace("== 1", ">= 0")
        + "\ndef test_fixture(fee):\n    assert tax(fee * 5) == 3\n"
        + "\nclass TestLarge:\n    def test_odd(self):\n        assert tax(99) == 0\n",
        "tests/test_fee.py": "from shop.fee import FEE\n\ndef test_fee():\n    assert FEE == 3\n",
        "web/cart.test.js": "it('adds', () => { expect(total()).toBe(1) })\n",
    }
    repo = changed(origin.clone(), before, after)

    command = "python -m pytest --junitxml={report}"
    ran = closeout("prove", "--run", command, cwd=repo, env=PYTHON_RUNNERS)

    assert {
        (t["name"], t["change"], t["new_tests_old_code"], t["meaning"]) for t in ran["tests"]
    } == {
        ("test_odd", "weakened", "passed", "hides a failure, passes without the change"),
        ("TestLarge > test_odd", "added", "failed", "fails"),
        ("test_fee", "added", "not-loaded", "proves the change"),
        ("test_rows", "edited", "failed", "proves the change"),
        ("test_fixture", "added", "passed", "passes without the change"),
    }
    assert (kinds_of(ran), ran["proved"]) == (["old-test-fails", "test-fails"], False)
    assert "fails on the new code: assert 2 == 1." in ran["findings"][0]["message"]
    assert "1 of them cannot be imported or compiled on the old code" in ran["summary"]
    assert [each["path"] for each in ran["unread"]] == ["web/cart.test.js"]


# As setuptools, Hatch and meson-python install a project for editing when a path will not do.
FINDER = """
import importlib.util, sys

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, "{src}/shop/__init__.py")

sys.meta_path.insert(0, Finder)
"""
FIXED = "from shop.version import NUMBER\n\ndef total(a, b):\n    return a + b\n"
INSTALLS = {
    "by path": {"shop.pth": "{src}\n"},
    "by finder": {"shop.pth": "import shop_finder\n", "shop_finder.py": FINDER},
    "by a tree in build": {"shop.pth": "{src}/../build/__editable__.shop\n"},
    "as a copy": {"shop/__init__.py": FIXED, "shop/version.py": "NUMBER = 1\n"},
}


@pytest.mark.parametrize("install", INSTALLS)
@pytest.mark.extra
def test_an_installed_project_is_tested_in_each_version(closeout, origin, install):
    """The two versions have one size, and the checkout has bytecode of the new one."""
    test = "from shop import total\n\ndef test_total():\n    assert total(40, 2) == 42\n"
    before = {
        "pyproject.toml": "",
        ".gitignore": ".venv\nbuild\n__pycache__\nversion.py\n",
        "src/shop/__init__.py": FIXED.replace("a + b", "a + a"),
    }
    repo = changed(origin.clone(), before, {"src/shop/__init__.py": FIXED, "test_shop.py": test})
    repo.write({"src/shop/version.py": "NUMBER = 1\n"})
    (repo.path / "build/__editable__.shop").mkdir(parents=True)
    (repo.path / "build/__editable__.shop/shop").symlink_to(repo.path / "src/shop")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv"], check=True)
    (site,) = repo.path.glob(".venv/lib/*/site-packages")
    files = {name: text.format(src=repo.path / "src") for name, text in INSTALLS[install].items()}
    files["runner.pth"] = str(Path(sysconfig.get_path("purelib")))
    repo.write({site / name: text for name, text in files.items()})
    subprocess.run([repo.path / ".venv/bin/python", "-c", "import shop"], check=True)
    was = contents_of(repo.path)

    command = ".venv/bin/python -m pytest {files} --junitxml={report}"
    ran = closeout("prove", "--run", command, cwd=repo, env=PYTHON_RUNNERS)

    assert (ran["proved"], runs_of(ran)) == (True, "nn no")
    assert ran["tests"][0]["new_tests_old_code"] == "failed"
    assert contents_of(repo.path) == was


def proved(closeout, origin, before, after, command=PYTEST.command):
    repo = changed(origin.clone(), before, after)
    return closeout("prove", "--run", command, cwd=repo, env=PYTHON_RUNNERS)


def meanings(ran):
    return {test["name"]: test["meaning"] for test in ran["tests"]}


CAPPED, OLD_TESTS = PYTEST.code("min(a + b, 9)"), {"ones": ONES, "many": MANY}
CAP = ("total(9, 9)", 9)


def test_an_untouched_test_that_the_change_breaks_is_named(closeout, origin):
    before = PYTEST.code(RIGHT) | PYTEST.suite(**OLD_TESTS)
    ran = proved(closeout, origin, before, CAPPED | PYTEST.suite(**OLD_TESTS, cap=CAP))

    assert meanings(ran) == {"test_many": "broken by the change", "test_cap": "proves the change"}
    assert ("breaks `test_many`" in ran["summary"], runs_of(ran)) == (True, "nn no")
    assert ran.action.startswith("Fix the code")


@pytest.mark.parametrize(
    "table",
    [
        "@pytest.mark.parametrize('a, b, due', [ROWS])\ndef test_rows(a, b, due):\n",
        "CASES = [\n ROWS\n]\n\n@pytest.mark.parametrize('a, b, due', CASES)\n"
        "def test_rows(a, b, due):\n",
    ],
)
@pytest.mark.extra
def test_a_case_that_is_deleted_from_a_table_is_run_again(closeout, origin, table):
    def suite(rows, **tests):
        (text,) = PYTEST.suite(**tests).values()
        test = table.replace("ROWS", ",\n ".join(rows)) + "    assert total(a, b) == due\n"
        return {PYTEST.tests_path: f"{text}\n{test}"}

    before = PYTEST.code(RIGHT) | suite(["(1, 1, 2)", "(40, 2, 42)", ""])
    ran = proved(closeout, origin, before, CAPPED | suite(["(1, 1, 2)", ""], cap=CAP))

    assert meanings(ran)["test_rows"] in ("behaviour changed", "hides a failure")


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [("-x", "-x", ["old-test-fails"]), ("", "--deselect test_cart.py::test_many", [])],
)
@pytest.mark.extra
def test_settings_do_not_get_a_skipped_test_past_the_proof(closeout, origin, old, new, kinds):
    def settings(options):
        return {"pyproject.toml": f'[tool.pytest.ini_options]\naddopts = "{options}"\n'}

    before = PYTEST.code(RIGHT) | PYTEST.suite(cap=("total(9, 9)", 18), many=MANY) | settings(old)
    after = CAPPED | PYTEST.suite(["many"], cap=CAP, many=MANY) | settings(new)
    ran = proved(closeout, origin, before, after)

    assert (ran["proved"], kinds_of(ran)) == (False, kinds)


def test_an_unchanged_conftest_that_cannot_load_the_old_code_is_no_error(closeout, origin):
    before = {"conftest.py": "import cart\n", "cart.py": "import not_installed\n"}
    ran = proved(closeout, origin, before, PYTEST.code(RIGHT) | PYTEST.suite(many=MANY))
    assert (ran["proved"], ran["tests"][0]["new_tests_old_code"]) == (True, "not-loaded")


def test_the_policy_can_name_code_whose_path_looks_like_the_tests(closeout, origin, tmp_path):
    path, test = "shop/testing/cart.py", PYTEST.suite(many=MANY)[PYTEST.tests_path]
    before, after = ({path: PYTEST.code(each)["cart.py"]} for each in (BUGGY, RIGHT))
    after[PYTEST.tests_path] = test.replace("from cart", "from shop.testing.cart")
    repo = changed(origin.clone(), before, after)
    (policy := tmp_path / "policy.toml").write_text('[prove]\ncode = ["shop/"]\n')

    flags = ("prove", "--run", PYTEST.command)
    usual = closeout(*flags, cwd=repo, env=PYTHON_RUNNERS)
    told = closeout(*flags, "--config", policy, cwd=repo, env=PYTHON_RUNNERS)
    assert [(ran["proved"], ran["helpers"]) for ran in (usual, told)] == [
        (False, [path]),
        (True, []),
    ]


@pytest.mark.parametrize(
    ("start", "warns"), [("PYTHONPATH=. pytest", False), ("python -Em pytest", True)]
)
@pytest.mark.extra
def test_a_command_that_sets_pythonpath_keeps_the_hook_or_is_told(closeout, origin, start, warns):
    before, after = PYTEST.code(BUGGY), PYTEST.code(RIGHT) | PYTEST.suite(many=MANY)
    ran = proved(closeout, origin, before, after, start + " {files} --junitxml={report}")
    assert (ran["proved"], "PYTHONPATH" in ran.warnings) == (True, warns)
