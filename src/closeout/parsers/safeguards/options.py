"""The kinds of option that a tool can have, and how a table of them turns leaves into settings."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from closeout.domain.records import replace
from closeout.domain.safeguards.flags import NEVER, number, settings_in
from closeout.domain.safeguards.model import TESTS, THRESHOLD, Purpose, Safeguards, Setting
from closeout.parsers.safeguards.leaves import OPAQUE, Leaf

Option = Callable[[str, Leaf], Iterable[Setting]]
"""Takes the tool's name, and a leaf whose path starts inside the tool's section."""
Table = Mapping[str, Option]
"""A tool's options, by a pattern for the whole path. The first that matches is used."""

_TRUTH = {"true": 1, "yes": 1, "on": 1, "1": 1, "false": 0, "no": 0, "off": 0, "0": 0}
_IS_SUPPORT = re.compile(
    r"(?i)test|spec|conf|setup|script|stories|migration|version|types?\b|index|main|__|\.d\.ts|\*\."
)
_LEVELS = {
    **dict.fromkeys(("error", "deny", "forbid", "2", "true"), 2),
    **dict.fromkeys(("warn", "warning", "1"), 1),
    **dict.fromkeys(("off", "allow", "none", "ignore", "0", "false"), 0),
}


def section(tool: str, table: Table, leaves: Iterable[Leaf], prefix: str = "") -> Safeguards:
    """The settings of one tool. `prefix` is a pattern for the path of its section."""
    settings: list[Setting] = []
    tools = set() if prefix else {tool}
    for leaf in leaves:
        if not (start := re.match(prefix, leaf.path)):
            continue
        tools.add(tool)
        inner = leaf._replace(path=leaf.path[start.end() :])
        option = next(
            (o for pattern, o in table.items() if re.fullmatch(pattern, inner.path)), None
        )
        if leaf.value.startswith(OPAQUE):
            settings += inherits(tool, inner) + inherits(THRESHOLD, inner)
        elif option and leaf.value:
            settings += option(tool, inner)
    return Safeguards(settings=tuple(settings), tools=frozenset(tools))


def _setting(
    group: str, leaf: Leaf, strictness: float | None, unset: float | None
) -> list[Setting]:
    shown = f"{'.'.join(leaf.path.split('.')[-2:])} = {leaf.value}"
    return (
        []
        if strictness is None
        else [Setting(group, leaf.path, strictness, unset, shown, leaf.line)]
    )


def _members(group: str, leaf: Leaf, strictness: float) -> Iterator[Setting]:
    for member in filter(None, map(str.strip, re.split(r"[,;](?![^{]*\})", leaf.value))):
        name = f"{leaf.path} {member}"
        shown = f"{'.'.join(leaf.path.split('.')[-2:])}: {member}"
        yield Setting(group, name, strictness, 0, shown, leaf.line)


def floor(_: str, leaf: Leaf) -> list[Setting]:
    """The least coverage that passes."""
    return _setting(THRESHOLD, leaf, number(leaf.value), 0)


def ceiling(tool: str, leaf: Leaf) -> list[Setting]:
    """The most faults that pass."""
    amount = number(leaf.value)
    return _setting(tool, leaf, None if amount is None else -amount, NEVER if amount == 0 else None)


def strict(unset: bool | None = False) -> Option:
    """A switch that is stricter when it is on. `unset` is its default."""
    return lambda tool, leaf: _setting(tool, leaf, _TRUTH.get(leaf.value.lower()), unset)


def lenient(tool: str, leaf: Leaf) -> list[Setting]:
    """A switch that is off by default, and more lenient when it is on."""
    return _setting(tool, leaf, -_TRUTH.get(leaf.value.lower(), 0), 0)


def skips_tests(_: str, leaf: Leaf) -> list[Setting]:
    return lenient(TESTS, leaf)


def ranked(*values: str, unset: str | None = None) -> Option:
    """A choice among values, which are given from the most lenient to the strictest."""
    ranks = {value: rank for rank, value in enumerate(values)}
    return lambda tool, leaf: _setting(
        tool, leaf, ranks.get(leaf.value.lower()), ranks.get(unset or "")
    )


def level(tool: str, leaf: Leaf) -> list[Setting]:
    """A lint's level. Nobody turns off a lint that was not on, so `off` is taken as a change."""
    rank = _LEVELS.get(leaf.value.lower())
    return _setting(tool, leaf, rank, 1 if rank == 0 else None)


def enables(tool: str, leaf: Leaf) -> Iterator[Setting]:
    return _members(tool, leaf, 1)


def disables(tool: str, leaf: Leaf) -> Iterator[Setting]:
    return (setting for setting in _members(tool, leaf, -1) if "$(" not in setting.name)


def excludes_tests(_: str, leaf: Leaf) -> Iterator[Setting]:
    return (replace(s, excludes=s.name.partition(" ")[2]) for s in _members(TESTS, leaf, -1))


def excludes_source(tool: str, leaf: Leaf) -> Iterator[Setting]:
    """Paths that a tool leaves out. Only those that look like the program's own source count."""
    for setting in _members(f"{tool} paths", leaf, -1):
        path = setting.name.partition(" ")[2]
        if re.search(r"\w\.(?:py|[jt]sx?)\$?$|src/\w", path) and not _IS_SUPPORT.search(path):
            yield replace(setting, excludes=path)


def inherits(tool: str, leaf: Leaf) -> list[Setting]:
    """A preset, or code, into which any setting may have moved."""
    return [Setting(tool, f"{leaf.path} {leaf.value}", 1, 0, "", leaf.line, is_reported=False)]


def flags(tool: str, leaf: Leaf) -> Iterator[Setting]:
    """The flags of a test runner, as one text."""
    words = [word.strip("\"'") for word in re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", leaf.value)]
    return settings_in(tool, Purpose.TEST, words, leaf.line)
