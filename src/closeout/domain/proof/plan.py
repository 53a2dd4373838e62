"""Picks from a change the tests that are worth running, and the files that hold them."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from closeout.domain.gate.findings import Unread
from closeout.domain.proof.edits import (
    changes_code,
    has_rows_beyond,
    is_edited,
    is_edited_around_tests,
    is_trimmed_around_tests,
)
from closeout.domain.proof.sides import Age, Side, is_named_as_tests, side_of
from closeout.domain.records import replace
from closeout.domain.source import paths
from closeout.domain.source.lapses import Lapse
from closeout.domain.source.model import Function, Reading, Revision, Source
from closeout.domain.source.pairing import Placed, pair_tests
from closeout.domain.source.words import words_in

Change = Literal["added", "edited", "removed", "nearby", "none"]
"""A test is "nearby" if it reads as it did, in a file whose tables or helpers were edited."""

_TOOL_SETTINGS = re.compile(r"(?:^|/)(?:\.[^/]*|[^/]*\.config\.\w+|setup\.py|noxfile\.py)(?:/|$)")
_INSIDE_SOURCE = "Its tests share the file with the code, so neither can be swapped alone."


class Form(Struct, frozen=True):
    """A test as it stands on one side of the change."""

    path: str
    names: tuple[str, ...]
    """Its classes or suites, and then its own name."""
    line: int | None = None
    words: frozenset[str] = frozenset()
    is_computed: bool = False
    """Whether its title is an expression, which only a run can tell the value of."""


class Test(Struct, frozen=True):
    old: Form | None
    new: Form | None
    change: Change
    lapse: Lapse | None = None
    """How the `tests` rule finds it removed, skipped or weakened, if it does."""
    is_trimmed: bool = False
    """Whether its old form may have had cases that its new one lacks."""

    def form(self, age: Age) -> Form | None:
        return self.old if age == "old" else self.new

    @property
    def latest(self) -> Form:
        form = self.new or self.old
        assert form
        return form

    @property
    def name(self) -> str:
        return " > ".join(self.latest.names)

    def is_watched(self, age: Age) -> bool:
        """Whether the result of its form of this age can bear on the proof."""
        is_touched = self.change in ("added", "edited", "nearby")
        had_more = age == "old" and (self.lapse or self.is_trimmed)
        return bool(self.form(age) and (is_touched or had_more))


class OpenFile(Struct, frozen=True):
    """A changed file in which a report may list tests that reading it did not show."""

    old: str | None
    new: str

    def test(self, name: str) -> Test:
        old = Form(self.old, (name,)) if self.old else None
        return Test(old, Form(self.new, (name,)), "nearby" if old else "added")


class Plan(Struct, frozen=True):
    tests: tuple[Test, ...]
    """Every test of the changed files, since the others are needed to tell names apart."""
    open_files: tuple[OpenFile, ...]
    sides: Mapping[str, Side]
    """The side of each changed path."""
    source: tuple[str, ...]
    """The files of the product whose code changed, in more than comments and indentation."""
    unread: tuple[Unread, ...]
    """The files whose changed tests cannot be run, or could not be read."""

    def files(self, age: Age) -> list[str]:
        """The test files that a run of the old or of the new tests is given."""
        forms = (test.form(age) for test in self.tests if test.is_watched(age))
        opened = (file.old if age == "old" else file.new for file in self.open_files)
        return sorted({*(form.path for form in forms if form), *filter(None, opened)})

    @property
    def helpers(self) -> list[str]:
        """The changed code that holds no test, and that its path alone puts with the tests."""
        forms = (form for test in self.tests for form in (test.old, test.new) if form)
        holders = {form.path for form in forms}
        others = (path for path in self.changed(Side.TESTS) if path not in holders)
        return sorted(
            path for path in others if paths.is_code(path) and not is_named_as_tests(path)
        )

    def changed(self, side: Side) -> list[str]:
        """The changed paths on this side, other than documents."""
        return [path for path, s in self.sides.items() if s is side and not _is_document(path)]


def _is_document(path: str) -> bool:
    return paths.is_prose(path) and paths.suffix_of(path) != "txt"


def make_plan(
    reading: Reading,
    lapses: Sequence[Lapse],
    changed: Mapping[str, bool],
    is_ignored: Callable[[str], bool],
    can_run: Callable[[str], bool],
    is_product: Callable[[str], bool] = lambda _: False,
) -> Plan:
    """`changed` has every path that differs, and whether the old version has it.

    `can_run` says whether the command takes a test file. `is_product` is true of a file that the
    policy calls code, whatever its path suggests.
    """
    holders = {s.path for each in reading.revisions if _has_tests(each) for s in _both(each)}
    sides = {path: side_of(path, has_tests=path in holders) for path in {*changed, *holders}}
    sides |= {path: Side.CODE for path in sides if path not in holders and is_product(path)}

    def obstacle(path: str) -> str | None:
        if sides[path] is not Side.TESTS:
            return _INSIDE_SOURCE
        return None if can_run(path) else "The command's runner is for another language."

    revisions = [each for each in reading.revisions if not is_ignored(each.new.path)]
    unread = {
        each.path: each.reason
        for each in reading.unread
        if is_named_as_tests(each.path) and not is_ignored(each.path)
    }
    loose = {
        each
        for each in revisions
        if sides.get(each.new.path) is Side.TESTS and not each.is_deleted
        if each.new.path in unread or is_edited_around_tests(each)
    }
    tests = list(_tests(revisions, lapses, loose))
    edited = {test.new.path for test in tests if test.new and test.is_watched("new")}
    opened = [
        OpenFile(each.old.path if changed.get(each.old.path) else None, each.new.path)
        for each in revisions
        if each.new.path in edited or (each in loose and is_named_as_tests(each.new.path))
    ]
    # An edit to the code beside a test is no edit of the test.
    meant = [t for t in tests if t.lapse or t.change in ("added", "edited")]
    named = {(t.old if t.lapse and t.old else t.latest).path for t in meant}
    named |= {file.new for file in opened if sides[file.new] is Side.TESTS}
    unread |= {path: why for path in named if (why := obstacle(path))}
    return Plan(
        tuple(test for test in tests if not obstacle(test.latest.path)),
        tuple(file for file in opened if not obstacle(file.new)),
        sides,
        tuple(each.new.path for each in revisions if _is_changed_source(each, sides)),
        tuple(Unread(*each) for each in sorted(unread.items())),
    )


def _both(revision: Revision) -> tuple[Source, Source]:
    return revision.old, revision.new


def _has_tests(revision: Revision) -> bool:
    return bool(revision.old.tests or revision.new.tests)


def _is_changed_source(revision: Revision, sides: Mapping[str, Side]) -> bool:
    path = revision.new.path
    is_product = paths.is_code(path) and not (paths.is_sample(path) or _TOOL_SETTINGS.search(path))
    return sides.get(path) is Side.CODE and is_product and changes_code(revision)


def _tests(
    revisions: Sequence[Revision], lapses: Sequence[Lapse], loose: Collection[Revision]
) -> Iterator[Test]:
    pairing, found = pair_tests(revisions), _Lapses(revisions, lapses)
    lines = {id(s): s.text.split("\n") for r in revisions if _has_tests(r) for s in _both(r)}

    def text(test: Placed, source: Source) -> str:
        span = test.function.lines
        return "\n".join(lines[id(source)][span[0] - 1 : span[-1]])

    def form(test: Placed, source: Source) -> Form:
        return _form(test.function, source.path, text(test, source))

    trimmed = {each for each in revisions if _has_tests(each) and is_trimmed_around_tests(each)}
    for old, new in pairing.pairs:
        change: Change = "nearby" if new.revision in loose else "none"
        texts = text(old, old.revision.old), text(new, new.revision.new)
        if is_edited(old.function, new.function, *texts):
            change = "edited"
        test = Test(form(old, old.revision.old), form(new, new.revision.new), change)
        lapse = found.of(new) or found.around(test)
        if any(skip.how == "always" for skip in (*new.function.skips, *new.body.skips)):
            test = replace(test, change="none")  # Its new form has no result to give.
        is_trimmed = old.revision in trimmed or has_rows_beyond(old.function, new.function)
        yield replace(test, lapse=lapse, is_trimmed=is_trimmed)
    for old in pairing.gone:
        yield Test(form(old, old.revision.old), None, "removed", found.of(old))
    for new in pairing.new:
        yield Test(None, form(new, new.revision.new), "added")


def _form(test: Function, path: str, text: str) -> Form:
    is_computed = is_titled(path) and not any(quote + test.name in text for quote in "'\"`")
    return Form(path, test.qualified_name, test.line, frozenset(words_in(text)), is_computed)


def is_titled(path: str) -> bool:
    """Whether tests in its language have titles, where the others have functions' names."""
    return paths.language_of(path) in ("javascript", "typescript", "tsx")


class _Lapses:
    """Finds the lapse that bears on a test."""

    def __init__(self, revisions: Sequence[Revision], lapses: Sequence[Lapse]) -> None:
        self._named = {
            (each.path, each.test): each for each in lapses[::-1] if each.kind != "test-vacuous"
        }
        tests = {
            (r.new.path, t.qualified_name) for r in revisions for s in _both(r) for t in s.tests
        }
        self._wider = [lapse for key, lapse in self._named.items() if key not in tests]

    def of(self, test: Placed) -> Lapse | None:
        return self._named.get((test.revision.new.path, test.function.qualified_name))

    def around(self, test: Test) -> Lapse | None:
        """A weakened helper that the test calls, or an `.only` elsewhere in its file."""
        form = test.latest
        for lapse in self._wider:
            if lapse.test and lapse.test[-1] in form.words and test.change != "edited":
                return lapse
            if not lapse.test and lapse.path == form.path and "only" not in form.words:
                return lapse
        return None
