"""Which tests of a change are run, and which side each file is on."""

import pytest

from closeout.domain.proof import command
from closeout.domain.proof.sides import NEW_ON_OLD, OLD_ON_NEW, OLD_ON_OLD, Side, side_of
from closeout.domain.proof.untracked import Treatment, treatment_of
from closeout.domain.proof.variables import moved, passed_on
from support.proving import plan_of

TEST = "from cart import total\n\nROWS = [1]\n\ndef test_a():\n    assert total(1) == 1\n"
CODE = '"""Carts."""\n\ndef total(n):\n    return n\n'


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("== 1", "== 2", "edited"),
        ("[1]", "[1, 2]", "nearby"),
        ("test_a", "test_b", "none"),
        ("from cart import total", "from shop import (\n    total,\n)", "none"),
        ("    assert", "    # One is one.\n    assert", "none"),
        ("== 1", "== 1  # noqa", "none"),
        ("    assert", '    """One is one."""\n    assert', "none"),
    ],
)
def test_what_counts_as_an_edit(old, new, change):
    plan = plan_of({"test_cart.py": (TEST, TEST.replace(old, new))})
    assert [test.change for test in plan.tests] == [change]
    assert plan.files("new") == ([] if change == "none" else ["test_cart.py"])


def test_a_test_that_is_let_run_is_edited():
    skipped = TEST.replace("def", "@pytest.mark.skip\ndef")
    assert plan_of({"test_cart.py": (skipped, TEST)}).tests[0].change == "edited"


def test_a_weakened_helper_or_a_focus_bears_on_the_tests_around_it():
    helper = "def check(n):\n    assert n == 1\n\ndef test_a():\n    check(f())\n\n"
    helper += "def test_b():\n    assert g()\n"
    suite = "it('a', () => { expect(f()).toBe(1) })\nit('b', () => { expect(g()).toBe(2) })\n"
    plan = plan_of(
        {
            "test_cart.py": (helper, helper.replace("== 1", "is not None")),
            "cart.test.js": (suite, suite.replace("it('a'", "it.only('a'")),
        }
    )
    assert {test.name for test in plan.tests if test.lapse} == {"test_a", "b"}


@pytest.mark.parametrize(
    ("path", "new", "is_source"),
    [
        ("cart.py", CODE.replace("return n", "return -n"), True),
        ("cart.py", CODE.replace("Carts", "Baskets") + "# More.\n", False),
        ("examples/cart.py", "x = 1\n", False),
        ("setup.py", "x = 1\n", False),
        (".github/cart.py", "x = 1\n", False),
    ],
)
def test_what_counts_as_changed_source(path, new, is_source):
    assert bool(plan_of({path: (CODE, new)}).source) == is_source


def test_tests_inside_source_and_tests_that_do_not_parse_are_unread():
    rust = "fn f() -> i32 { 1 }\n#[test]\nfn works() { assert_eq!(f(), 1); }\n"
    plan = plan_of(
        {
            "src/lib.rs": (rust, rust.replace("1", "2")),
            "src/same.rs": (rust, rust.replace("{ 1 }", "{ 2 - 1 }")),
            "test_cart.py": (TEST, "def test_a(:\n"),
        }
    )
    assert [each.path for each in plan.unread] == ["src/lib.rs", "test_cart.py"]
    assert plan.files("new") == ["test_cart.py"]


@pytest.mark.parametrize(
    ("side", "paths"),
    [
        (Side.TESTS, "conftest.py tests/helpers.py testdata/go.mod a/__snapshots__/a.snap"),
        (Side.TESTS, "pytest.ini web/vitest.config.ts spec/cart_spec.rb src/__mocks__/fs.js"),
        (Side.CODE, "cart.py src/click/testing.py data/rates.json scripts/contest.sh"),
        (Side.MANIFEST, "go.mod web/package.json uv.lock vendor/x/y.go"),
    ],
)
def test_sides(side, paths):
    assert {side_of(path, has_tests=False) for path in paths.split()} == {side}


def test_a_manifest_is_old_only_with_old_tests_on_old_code():
    ages = [trial.age_of(Side.MANIFEST) for trial in (NEW_ON_OLD, OLD_ON_NEW, OLD_ON_OLD)]
    assert ages == ["new", "new", "old"]


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("t {files} {report}", "t ./-a.py 'b $(c) {report}.py' '/r r'"),
        (
            "cd web && t {files} {report}",
            "cd web && t /copy/-a.py '/copy/b $(c) {report}.py' '/r r'",
        ),
        ("/repo/t ${HOME} {report}", "/copy/t ${HOME} '/r r'"),
    ],
)
def test_file_names_stay_text_in_the_command(text, script):
    files = ["-a.py", "b $(c) {report}.py"]
    assert command.TestCommand(text).script(files, "/r r", "/repo", "/copy") == script


@pytest.mark.parametrize(
    ("text", "taken"),
    [(".venv/bin/pytest", "py"), ("npx jest; go test", "ts go"), ("make check", "py ts go")],
)
def test_a_known_runner_gets_only_its_own_language(text, taken):
    given = command.TestCommand(f"{text} {{report}}")
    assert [
        suffix for suffix in ("py", "ts", "go") if given.can_run(f"a.{suffix}")
    ] == taken.split()


def test_paths_into_the_checkout_move_to_the_copy():
    kept = "/repo2:/x/repo:/repo-b:/repo/.tox/py/bin"
    assert moved(f"/repo:/repo/src:{kept}", "/repo", "/copy") == f"/copy:/copy/src:{kept}"


def test_tokens_and_the_runners_files_are_withheld():
    given = {"GH_TOKEN": "x", "GITHUB_OUTPUT": "/o", "GIT_DIR": "/g", "URL": "pg://u:pass@db"}
    given |= {"COPY": "Bearer canary-1234", "OTHER": "ghp_" + "a1" * 18}
    found = passed_on(given, ["canary-1234"], "/repo", "/copy")
    assert found == {"URL": "pg://u:pass@db", "COPY": "", "OTHER": ""}


@pytest.mark.parametrize(
    ("name", "inside", "beside", "near", "far"),
    [
        ("env", "pyvenv.cfg CACHEDIR.TAG", "", "LINK", "LINK"),
        ("node_modules", "", "", "LINK_EACH", "LINK_EACH"),
        ("dist", "", "", "OMIT_STALE", "COPY"),
        ("target", "", "", "OMIT", "OMIT"),
        ("bin", "", "obj", "OMIT", "OMIT"),
        ("bin", "", "", "COPY", "COPY"),
        ("__pycache__", "", "", "OMIT", "OMIT"),
        ("debug", "CMakeCache.txt", "", "OMIT", "OMIT"),
    ],
)
def test_untracked_folders(name, inside, beside, near, far):
    found = [treatment_of(name, inside.split(), [beside], is_near_change=n) for n in (True, False)]
    assert found == [Treatment[near], Treatment[far]]
