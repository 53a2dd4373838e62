"""Reads each changed file of CI or settings with its reader, and compares the two sides."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache

from closeout.domain.gate.diff import Diff, FileChange
from closeout.domain.gate.findings import Defect, Unread
from closeout.domain.limits import KIB, too_deep, too_large
from closeout.domain.records import replace
from closeout.domain.result.errors import CloseoutError
from closeout.domain.safeguards.comparison import loosened
from closeout.domain.safeguards.model import Edit, Safeguards
from closeout.parsers.safeguards import compiled, javascript, leaves, scripts
from closeout.parsers.safeguards import options as o
from closeout.parsers.safeguards.azure import read_pipeline
from closeout.parsers.safeguards.files import Kind, kind_of
from closeout.parsers.safeguards.github import read_workflow
from closeout.parsers.safeguards.objects import json_leaves, object_leaves
from closeout.parsers.safeguards.pre_commit import read_hooks
from closeout.parsers.safeguards.python import read_python
from closeout.parsers.text import decode

LARGEST_SETTINGS = 256 * KIB
MOST_LINES, MOST_CHECKS = 10_000, 1000

_CODECOV = {
    r"coverage\.status\..*\.target": o.floor,
    r"coverage\.status\..*\.threshold": o.ceiling,
    r"coverage\.status\..*\.informational": o.lenient,
    r"coverage\.status\.(?:project|patch)(?:\.default)?(?:\.enabled)?": o.strict(unset=True),
}


def _one_tool(tool: str, table: o.Table) -> Callable[[str, list[leaves.Leaf]], Safeguards]:
    return lambda _, found: o.section(tool, table, found)


_OF_TEXT: dict[Kind, Callable[[str], Safeguards]] = {
    "workflow": read_workflow,
    "pipeline": read_pipeline,
    "pre-commit": read_hooks,
    "makefile": scripts.read_makefile,
    "script": scripts.read_script,
}
_OF_LEAVES: dict[Kind, Callable[[str, list[leaves.Leaf]], Safeguards]] = {
    "python": read_python,
    "package": javascript.read_package,
    "tsconfig": javascript.read_tsconfig,
    "javascript": javascript.read_tool,
    "golangci": compiled.read_golangci,
    "cargo": _one_tool("clippy", compiled.CARGO),
    "maven": _one_tool("Maven", compiled.MAVEN),
    "gradle": _one_tool("Gradle", compiled.GRADLE),
    "msbuild": compiled.read_msbuild,
    "codecov": _one_tool("Codecov", _CODECOV),
    "mkdocs": _one_tool("mkdocs build", {"strict": o.strict()}),
}
_FORMATS: dict[str, Callable[[str], list[leaves.Leaf]]] = {
    r"\.toml$": leaves.toml_leaves,
    r"\.ya?ml$": leaves.yaml_leaves,
    r"\.(?:xml|[cf]sproj|props|targets|runsettings)$": leaves.xml_leaves,
    r"\.gradle(?:\.kts)?$": leaves.gradle_leaves,
    r"\.(?:ini|cfg)$|flake8|coveragerc|pylintrc": leaves.ini_leaves,
    r"\.[cm]?[jt]s$": object_leaves,
    r"": json_leaves,
}


def examine(diff: Diff) -> tuple[tuple[Defect, ...], tuple[Unread, ...]]:
    """The checks that a change loosens, and the files of CI or settings that could not be read."""
    edits, unread = [], []
    for file in diff.files:
        try:
            if edit := _edit(file):
                edits.append(edit)
        except CloseoutError as error:
            unread.append(Unread(file.path, error.message))
        except RecursionError:
            unread.append(Unread(file.path, too_deep("The file").message))
    return tuple(loosened(edits, diff, is_whole=not unread)), tuple(unread)


def _edit(file: FileChange) -> Edit | None:
    kinds = kind_of(file.old_path), kind_of(file.path)
    if kinds == (None, None) or (file.is_read and file.old == file.new and kinds[0] == kinds[1]):
        return None
    if not file.is_read or max(len(file.old or b""), len(file.new or b"")) > LARGEST_SETTINGS:
        raise too_large("The file", LARGEST_SETTINGS)
    folder = "" if kinds[1] in ("workflow", "pipeline") else file.path.rpartition("/")[0]
    old, new = (
        _in_folder(_read(kind, path, raw), folder) if kind and raw is not None else None
        for kind, path, raw in zip(
            kinds, (file.old_path, file.path), (file.old, file.new), strict=True
        )
    )
    return Edit(file.path, old, new, _line_finder(file))


def _line_finder(file: FileChange) -> Callable[[int], int]:
    @cache
    def matcher() -> SequenceMatcher[str]:
        old, new = (decode(raw or b"", "The file").split("\n") for raw in (file.old, file.new))
        return SequenceMatcher(None, old, new)

    def line_now(line: int) -> int:
        """A line that is gone is marked by what replaced it, or else by the line before it."""
        for _, start, end, new_start, new_end in matcher().get_opcodes():
            if start < line <= end:
                return max(min(new_start + line - start, new_end), 1)
        return 1

    return line_now


def _read(kind: Kind, path: str, raw: bytes) -> Safeguards:
    text, name = decode(raw, "The file"), path.rpartition("/")[2].lower()
    if text.count("\n") > MOST_LINES:
        raise CloseoutError(f"The file has more than {MOST_LINES} lines.", "")
    if kind in _OF_TEXT:
        return _OF_TEXT[kind](text)
    parse = next(parse for ending, parse in _FORMATS.items() if re.search(ending, name))
    return _OF_LEAVES[kind](name, parse(text))


def _in_folder(found: Safeguards, folder: str) -> Safeguards:
    if len(found.checks) > MOST_CHECKS:
        raise CloseoutError(f"The file runs more than {MOST_CHECKS} commands.", "")
    checks = (
        replace(check, folder=f"{folder}/{check.folder}".strip("/")) for check in found.checks
    )
    return replace(found, checks=tuple(checks))
