"""Reads files of named scripts: a Makefile, a justfile, or a shell script that runs checks."""

import re
from collections.abc import Iterable, Iterator

from closeout.domain.records import replace
from closeout.domain.safeguards.flags import settings_of_variable
from closeout.domain.safeguards.model import Check, Purpose, Safeguards, at
from closeout.domain.safeguards.programs import Program, purpose_of
from closeout.parsers.safeguards.shell import as_check, read_shell
from closeout.parsers.safeguards.steps import joined, placed

_TARGET = re.compile(r"@?(\w[\w./-]*+)[^:=#\n]*+:(?!=)([^#=]*)")
_VARIABLE = re.compile(r"(?:export )?(\w+) *[:?]?= *(.*)")


def of_scripts(scripts: Iterable[tuple[str, Safeguards]]) -> Safeguards:
    """Joins named scripts. Only one that is named as a check is held to what it ran."""
    names, parts = set(), []
    for name, found in scripts:
        names.add(name)
        is_a_check = purpose_of(name) is not Purpose.UNKNOWN and not re.search("fix|snap", name)
        checks = (
            c if is_a_check else replace(c, purpose=Purpose.UNKNOWN, settings=())
            for c in found.checks
        )
        if purpose_of(name) is Purpose.BUILD:
            checks = (replace(c, guards_changes=_only_checks_types(c, found)) for c in checks)
        parts.append(placed(replace(found, checks=tuple(checks)), name))
    return replace(joined(parts), scripts=frozenset(names))


def _only_checks_types(check: Check, build: Safeguards) -> bool:
    """In a build, `tsc` is the compiler, and any other may replace it, unless a bundler follows."""
    has_a_bundler = any(each.tool == "vite build" for each in build.checks)
    return check.purpose is Purpose.LINT and (has_a_bundler or "--noEmit" in check.words)


def read_makefile(text: str) -> Safeguards:
    settings = (
        setting
        for number, line in enumerate(text.split("\n"), 1)
        if (found := _VARIABLE.match(line))
        for setting in settings_of_variable(found[1], found[2], at(number))
    )
    return of_scripts(_recipes(text)) + Safeguards(settings=tuple(settings))


def _recipes(text: str) -> Iterator[tuple[str, Safeguards]]:
    target, number = "", 1
    for line in re.split(r"(?<!\\)\n", text):
        if line[:1] in ("\t", " ") and target:
            command = line.lstrip("\t @+-")
            is_ignored = "-" in line.removesuffix(command)
            found = read_shell(command.replace("$$", "$"), number)
            lapse = "may now fail, because of the `-` before it" if is_ignored else ""
            checks = tuple(replace(check, lapse=lapse or check.lapse) for check in found.checks)
            yield target, replace(found, checks=checks)
        elif header := _TARGET.match(line):
            target = header[1]
            needs = (Program(f"task {name}", purpose_of(name), ()) for name in header[2].split())
            yield target, Safeguards(tuple(as_check(p, p.tool[5:], at(number)) for p in needs))
        number += line.count("\n") + 1


def read_script(text: str) -> Safeguards:
    return of_scripts([("check", read_shell(text, 1))])
