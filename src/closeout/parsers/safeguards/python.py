"""Reads the settings of Python's test, coverage, lint and type tools."""

import re
from collections.abc import Iterator
from itertools import groupby

from closeout.domain.records import replace
from closeout.domain.safeguards.model import TESTS, Check, Purpose, Safeguards, Setting
from closeout.parsers.safeguards import options as o
from closeout.parsers.safeguards.leaves import Leaf
from closeout.parsers.safeguards.scripts import of_scripts
from closeout.parsers.safeguards.shell import read_shell

_IN_STRICT_MYPY = (
    r"disallow_(?:untyped_\w+|incomplete_defs|any_generics|subclassing_any)|check_untyped_defs"
    r"|warn_return_any|strict_equality"
)


def _fails_on_warnings(_: str, leaf: Leaf) -> list[Setting]:
    shown = "filterwarnings = error"
    return [Setting(TESTS, shown, 1, 0, shown, leaf.line)] if leaf.value == "error" else []


_PYTEST = {
    "addopts": o.flags,
    "norecursedirs": lambda tool, leaf: o.excludes_tests(
        tool, leaf._replace(value=",".join(leaf.value.split()))
    ),
    # pytest 9 renamed this, and has `strict` turn it on too.
    "xfail_strict|strict_xfail|strict": lambda tool, leaf: (
        replace(setting, name="strict_xfail") for setting in o.strict()(tool, leaf)
    ),
    "filterwarnings": _fails_on_warnings,
}
_MYPY = {
    "strict": o.strict(),
    "strict_optional": o.strict(unset=True),
    r"(?:.*\.)?ignore_errors": o.lenient,
    "disable_error_code": o.disables,
    "exclude": o.excludes_source,
    "enable_error_code": o.enables,
}
_PYRIGHT = {
    "typeCheckingMode": o.ranked("off", "basic", "standard", "strict", unset="standard"),
    r"report\w+": o.level,
    "exclude|ignore": o.excludes_source,
    "extends": o.inherits,
}
_COVERAGE = {r"report\.fail_under": o.floor, r"(?:run|report)\.omit": o.excludes_source}
_LINTER = {
    r"(?:lint\.)?(?:extend[-_])?select": o.enables,
    r"(?:lint\.)?(?:extend[-_])?ignore|(?:.*\.)?disable": o.disables,
    r"(?:.*\.)?fail[-_]under": o.floor,
    "extend": o.inherits,
}
# For each tool: its options, its section in a shared file, and the files that are its alone.
_TOOLS: dict[str, tuple[o.Table, str, str]] = {
    "pytest": (_PYTEST, r"(?:tool[.:])?pytest\.(?:ini_options\.)?", ""),
    "coverage": (_COVERAGE, r"(?:tool\.)?coverage[.:]", ".coveragerc"),
    "mypy": (_MYPY, r"(?:tool\.)?mypy[.-]", ""),
    "pyright": (_PYRIGHT, r"tool\.(?:based)?pyright\.", "pyrightconfig.json"),
    "ruff": (_LINTER, r"tool\.ruff\.", "ruff.toml .ruff.toml"),
    "tox": ({"ignore_outcome": o.lenient}, r"testenv\.", ""),
    "flake8": (_LINTER, r"(?:tool\.)?flake8\.", ""),
    "pylint": (_LINTER, r"(?:tool\.)?pylint\.", "pylintrc .pylintrc"),
}
_TOX_COMMANDS = re.compile(r"testenv(?::(.+))?\.commands")
_TASK = re.compile(
    r"tool\.(?:poe\.tasks|pdm\.scripts|taskipy\.tasks|hatch\.envs\..+\.scripts)\.([^.]+)(?:\.cmd|\.shell)?"
)


def read_python(name: str, leaves: list[Leaf]) -> Safeguards:
    found = of_scripts(_scripts(leaves)) + _test_paths(leaves)
    leaves = list(_with_addopts_joined(leaves))
    values = {(leaf.path.rpartition(".")[2], leaf.value.lower()) for leaf in leaves}
    for tool, (table, prefix, own_files) in _TOOLS.items():
        if tool == "mypy":  # `strict` turns these on, so they change nothing unless they are off.
            table = {**table, _IN_STRICT_MYPY: o.strict(unset=("strict", "true") in values)}
        if tool == "ruff" and ("select", "all") in values:  # Each release adds rules to opt out of.
            table = {r"(?:lint\.)?select": o.enables}
        found += o.section(tool, table, leaves, "" if name in own_files.split() else prefix)
    return found


def _test_paths(leaves: list[Leaf]) -> Safeguards:
    """pytest's `testpaths` are what its command would otherwise name."""
    found = [leaf for leaf in leaves if leaf.path.endswith(".testpaths")]
    if not found:
        return Safeguards()
    paths = tuple(path for leaf in found for path in leaf.value.split())
    check = Check("testpaths", Purpose.TEST, paths, f"testpaths = {' '.join(paths)}", found[0].line)
    return Safeguards((replace(check, guards_changes=False),))


def _with_addopts_joined(leaves: list[Leaf]) -> Iterator[Leaf]:
    """In a list, a flag and its value can be two members."""
    for path, group in groupby(leaves, lambda leaf: leaf.path):
        members = list(group)
        if path.endswith(".addopts"):
            words = (f'"{m.value}"' if re.match(r"[^-\"]*$", m.value) else m.value for m in members)
            members = [members[0]._replace(value=" ".join(words))]
        yield from members


def _scripts(leaves: list[Leaf]) -> Iterator[tuple[str, Safeguards]]:
    for leaf in leaves:
        if named := _TOX_COMMANDS.fullmatch(leaf.path) or _TASK.fullmatch(leaf.path):
            command = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", leaf.value)
            found = read_shell(command.lstrip("- "), 1)
            lapse = (
                "may now fail, because of the `-` before it"
                if re.match(r"- ?[a-z]", command)
                else ""
            )
            checks = (
                replace(
                    check,
                    line=leaf.line,
                    lapse=lapse or check.lapse,
                    settings=tuple(replace(setting, line=leaf.line) for setting in check.settings),
                )
                for check in found.checks
            )
            yield named[1] or "test", Safeguards(tuple(checks))
