"""Reads the hooks in a `.pre-commit-config.yaml`."""

from collections.abc import Iterator

from closeout.domain.records import replace
from closeout.domain.safeguards.model import Check, Purpose, Safeguards, at
from closeout.domain.safeguards.programs import Program, programs_in
from closeout.parsers.safeguards.shell import as_check, read_shell
from closeout.parsers.safeguards.steps import Pipeline, mapping, sequence


def read_hooks(text: str) -> Safeguards:
    return Safeguards(tuple(_checks(Pipeline(text))))


def _checks(file: Pipeline) -> Iterator[Check]:
    for outer, repository in enumerate(map(mapping, sequence(file.root.get("repos")))):
        for inner, hook in enumerate(map(mapping, sequence(repository.get("hooks")))):
            line = file.line_of(("repos", outer, "hooks", inner))
            name, words = str(hook.get("id")), [str(word) for word in sequence(hook.get("args"))]
            if "entry" in hook:
                checks = read_shell(" ".join([str(hook["entry"]), *words]), line).checks
            else:
                programs = programs_in([name.removesuffix("-check"), *words])
                checks = tuple(as_check(program, name, at(line)) for program in programs)
            unknown = as_check(Program(name, Purpose.UNKNOWN, ()), name, at(line))
            is_manual = hook.get("stages") == ["manual"]
            lapse = "now runs only by hand, because of `stages: [manual]`" if is_manual else ""
            yield from (replace(c, lapse=lapse or c.lapse, label=name) for c in checks or [unknown])
