"""What GitHub's workflows and Azure's pipelines have in common: steps, in YAML."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from closeout.domain.records import replace
from closeout.domain.safeguards.flags import settings_of_variable
from closeout.domain.safeguards.model import Safeguards, Setting, at
from closeout.domain.safeguards.programs import purpose_of
from closeout.parsers.safeguards.shell import read_shell
from closeout.parsers.yaml_text import read_yaml

Path = tuple[str | int, ...]


class Pipeline:
    """A YAML file of CI."""

    def __init__(self, text: str) -> None:
        self._document = read_yaml(text, "The file", "", aliases=True)
        self._lines = text.split("\n")
        self.root = mapping(self._document.value)

    def line_of(self, path: Path) -> int:
        return self._document.line_of(path)

    def script(self, text: object, path: Path, label: str, *, pipes_fail: bool) -> Safeguards:
        line = self.line_of(path)
        starts_below = re.search(
            r":\s*[|>][-+\d]*\s*(?:#.*)?$", "".join(self._lines[line - 1 : line])
        )
        first = line + bool(starts_below)
        return read_shell(str(text), first, pipes_fail=pipes_fail, named=purpose_of(label))

    def variables(self, values: object, path: Path) -> Iterator[Setting]:
        for name, value in mapping(values).items():
            if settings := list(settings_of_variable(name, str(value), at(0))):
                line = at(self.line_of((*path, name)))
                yield from (replace(setting, line=line) for setting in settings)


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def is_true(value: object) -> bool:
    return re.sub(r"[${}\s]", "", str(value)).lower() == "true"


def placed(
    found: Safeguards, place: str, label: str = "", folder: str = "", lapse: str = ""
) -> Safeguards:
    """Puts what a script holds in its job or target."""
    checks = (
        replace(
            check,
            place=place,
            label=label,
            folder="/".join(filter(None, (folder.strip("./"), check.folder))),
            lapse=lapse or check.lapse,
        )
        for check in found.checks
    )
    return replace(found, checks=tuple(checks))


def joined(parts: Iterable[Safeguards]) -> Safeguards:
    every = list(parts)
    return Safeguards(
        tuple(check for part in every for check in part.checks),
        tuple(setting for part in every for setting in part.settings),
    )
