"""Compares what a change's files enforced before with what they enforce after."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from closeout.domain.gate.diff import Diff
from closeout.domain.gate.findings import Defect
from closeout.domain.safeguards.model import (
    TESTS,
    THRESHOLD,
    Check,
    Edit,
    Purpose,
    Safeguards,
    Setting,
)
from closeout.domain.text.words import shorten

KIND = "check-loosened"

_NOTHING = Safeguards()
_FILES_OF_A_COMPONENT = 15
"""A change that deletes this many files may well take their checks with them."""
_NOT_SOURCE = re.compile(
    r"(?i)(?<![a-z])(?:node_modules|dist|build|out|target|vendor|third.party|generated|gen|venv"
    r"|coverage|fixtures?|testdata|mocks?|examples?|docs?|tmp|cache|worktrees|bench\w*|egg|sandbox)"
    r"(?![a-z])|(?:^|/)\.\w"
)
_VAGUE = re.compile(r"|tests?|spec|src|py|[cm]?[jt]sx?|java|class|go")


class _Held(NamedTuple):
    """A check, with the file that holds it."""

    edit: Edit
    check: Check


class _Shift(NamedTuple):
    """A setting that differs between the two sides. At most one side is None."""

    edit: Edit
    old: Setting | None
    new: Setting | None
    check: Check | None = None

    @property
    def setting(self) -> Setting:
        return next(side for side in (self.new, self.old) if side)

    @property
    def gain(self) -> float:
        """Above zero if it became stricter, and below zero if it became more lenient."""
        unset = self.setting.unset
        old, new = (side.strictness if side else unset for side in (self.old, self.new))
        if old is None or new is None:
            return 1 if self.new else 0
        return (new > old) - (new < old)


# From the surest sign that two checks are the same one to the least sure.
_LIKENESSES: tuple[Callable[[str, Check], object], ...] = (
    lambda path, c: (path, c.place, c.folder, c.words, c.lapse),
    lambda path, c: (path, c.place, c.folder, c.words),
    lambda path, c: (path, c.place, c.folder, c.label, c.skips),
    lambda path, c: (c.folder, c.words, c.lapse),
    lambda path, c: (path, c.place, c.folder, c.label),
    lambda path, c: (c.folder, c.words),
    lambda path, c: (path, c.place, c.folder),
)


def loosened(edits: Sequence[Edit], diff: Diff, *, is_whole: bool) -> list[Defect]:
    """Each way in which the edits make a check more lenient, and nothing makes up for it.

    Unless they are the whole change, a check that is gone may have moved to a file not among them.
    """
    change = _Change(edits, diff, *_paired(edits))
    found = [*change.lapsed_checks(), *change.loosened_settings()]
    found += change.removed_checks() if is_whole else ()
    return sorted(dict.fromkeys(found), key=lambda defect: (defect.path or "", defect.line or 0))


def _paired(edits: Sequence[Edit]) -> tuple[list[tuple[_Held, _Held]], list[_Held], list[_Held]]:
    """The checks that are on both sides, those that were lost, and those that were gained."""
    lost = [_Held(edit, check) for edit in edits for check in (edit.old or _NOTHING).checks]
    gained = [_Held(edit, check) for edit in edits for check in (edit.new or _NOTHING).checks]
    pairs = []
    for likeness in _LIKENESSES:
        waiting: dict[object, deque[_Held]] = defaultdict(deque)
        for new in gained:
            waiting[new.check.tool, likeness(new.edit.path, new.check)].append(new)
        unpaired = []
        for old in lost:
            if alike := waiting.get((old.check.tool, likeness(old.edit.path, old.check))):
                pairs.append((old, alike.popleft()))
            else:
                unpaired.append(old)
        lost, gained = unpaired, [new for alike in waiting.values() for new in alike]
    return pairs, lost, gained


class _Change(Struct, frozen=True, dict=True):
    edits: Sequence[Edit]
    diff: Diff
    pairs: list[tuple[_Held, _Held]]
    lost: list[_Held]
    gained: list[_Held]

    def lapsed_checks(self) -> Iterator[Defect]:
        """Checks that are still there, and no longer stop what they did."""
        for (_, old), (edit, new) in self.pairs:
            if not old.is_enforced or new.purpose is Purpose.UNKNOWN:
                continue
            if new.lapse and (new.tool, _targets(new)) not in self._gained_runs:
                problem = new.lapse
            elif new.skips and old.guards_changes and not self._is_replaced(edit, old):
                problem = f"no longer runs its tests, because of {_code(new.skips)}"
            elif _is_narrowed(old, new) and not self._is_accounted_for(edit, old, but=new):
                problem = f"runs only a part of what {_code(old.shown)} ran"
            else:
                continue
            yield Defect(KIND, edit.path, new.line(), f"{_code(new.shown)} {problem}.", old.line())

    def removed_checks(self) -> Iterator[Defect]:
        for edit, old in self.lost:
            is_a_check = old.purpose in (Purpose.TEST, Purpose.LINT, Purpose.ANY)
            if not (is_a_check and old.is_enforced and old.guards_changes):
                continue
            is_a_script = edit.old and edit.old.scripts is not None
            if is_a_script and old.place not in ((edit.new or _NOTHING).scripts or ()):
                continue
            if self._is_accounted_for(edit, old):
                continue
            where = f" in {_code(old.place)}" if old.place else ""
            message = f"{_code(old.shown)} no longer runs{where}, and nothing here takes its place."
            yield Defect(KIND, edit.path, edit.line_now(old.line()), message, old.line())

    def loosened_settings(self) -> Iterator[Defect]:
        shifts = list(self._shifts())
        tightened = {shift.setting.group for shift in shifts if shift.gain > 0}
        for shift in shifts:
            edit, old, new, check = shift
            setting = shift.setting
            if shift.gain >= 0 or not setting.is_reported or not (edit.old and edit.new):
                continue
            if old and new:
                message = f"{_code(old.shown)} became {_code(new.shown)}, which is more lenient."
            elif setting.group in tightened or self._is_harmless(shift):
                continue
            else:
                place = f" {'to' if new else 'from'} {_code(check.tool)}" if check else ""
                verb = "added" if new else "removed"
                message = f"{_code(setting.shown)} was {verb}{place}, which is more lenient."
            line = new.line() if new else check.line() if check else edit.line_now(setting.line())
            yield Defect(KIND, edit.path, line, message, old.line() if old else None)

    def _shifts(self) -> Iterator[_Shift]:
        for edit in self.edits:
            yield from _shifts(
                edit, (edit.old or _NOTHING).settings, (edit.new or _NOTHING).settings
            )
        for (_, old), (edit, new) in self.pairs:
            if old.is_enforced and new.is_enforced:
                yield from _shifts(edit, old.settings, new.settings, new)
        # A check that came or went as a whole can only make up for a setting elsewhere.
        for edit, check in self.gained:
            yield from (s for s in _shifts(edit, (), check.settings) if s.gain > 0)
        for edit, check in self.lost:
            yield from (s for s in _shifts(edit, check.settings, ()) if s.gain > 0)

    def _is_harmless(self, shift: _Shift) -> bool:
        """Whether a setting that came or went leaves everything checked that was checked."""
        edit, setting = shift.edit, shift.setting
        had, has = (
            setting.group.removesuffix(" paths") in (side or _NOTHING).tools
            for side in (edit.old, edit.new)
        )
        if had != has and setting.group not in (TESTS, THRESHOLD):
            return True  # The tool itself was taken up or given up.
        if setting.group == TESTS and shift.new and self._gained_purposes & {Purpose.TEST}:
            return True  # The tests were split between commands.
        names = _names(setting.excludes)
        is_new = bool(setting.excludes and self._new_names) and names <= self._new_names
        return is_new or bool(_NOT_SOURCE.search(setting.excludes))

    def _is_accounted_for(self, edit: Edit, old: Check, but: Check | None = None) -> bool:
        return self._is_replaced(edit, old, but) or self._lost_its_subject(old)

    def _is_replaced(self, edit: Edit, old: Check, but: Check | None = None) -> bool:
        if self._gained_purposes & {old.purpose, Purpose.ANY, Purpose.UNKNOWN}:
            return True
        if old.purpose is Purpose.ANY and self._gained_purposes - {Purpose.BUILD}:
            return True
        return any(
            new is not but and (_covers(new, old) or _may_have_absorbed(was, new, old))
            for was, new in self._survivors.get(edit.path if edit.new else "", ())
        )

    def _lost_its_subject(self, old: Check) -> bool:
        """Whether the folder, the script or the settings that a check names were deleted too."""
        names = _names(" ".join([old.folder, old.tool, *_targets(old)])) | _names(old.place)
        is_named = not (names - {"task", "lint", "check", "ci"}).isdisjoint(self._deleted_names)
        return is_named or len(self._deleted) >= _FILES_OF_A_COMPONENT

    @cached_property
    def _deleted(self) -> list[str]:
        read = {edit.path for edit in self.edits}
        return [f.path for f in self.diff.files if f.status == "deleted" and f.path not in read]

    @cached_property
    def _deleted_names(self) -> frozenset[str]:
        return _names(" ".join(self._deleted))

    @cached_property
    def _survivors(self) -> dict[str, list[tuple[Check, Check]]]:
        """By file, and all under "": each check that stays, as it was and as it is."""
        found = defaultdict(list)
        for (_, old), (edit, new) in self.pairs:
            for path in (edit.path, "") if new.is_enforced else ():
                found[path].append((old, new))
        return found

    @cached_property
    def _gained_purposes(self) -> set[Purpose]:
        return {check.purpose for _, check in self.gained if check.is_enforced}

    @cached_property
    def _gained_runs(self) -> set[tuple[str, frozenset[str]]]:
        return {(check.tool, _targets(check)) for _, check in self.gained if check.is_enforced}

    @cached_property
    def _new_names(self) -> frozenset[str]:
        paths = (f.path for f in self.diff.files if f.status in ("added", "renamed"))
        return _names(" ".join(paths))


def _shifts(
    edit: Edit, old: Iterable[Setting], new: Iterable[Setting], check: Check | None = None
) -> Iterator[_Shift]:
    """Where a name stands more than once, those that are the same on both sides are left out."""
    sides: dict[tuple[str, str], tuple[list[Setting], list[Setting]]] = {}
    for index, settings in enumerate((old, new)):
        for setting in settings:
            sides.setdefault((setting.group, setting.name), ([], []))[index].append(setting)
    for before, after in sides.values():
        both = {s.strictness for s in before} & {s.strictness for s in after}
        was, now = (
            next((s for s in side if s.strictness not in both), None) for side in (before, after)
        )
        if (was and now) or ((was or now) and not both):
            yield _Shift(edit, was, now, check)


def _targets(check: Check) -> frozenset[str]:
    """The words that are neither flags nor their values: paths, packages and goals."""
    plain = (word for before, word in pairwise(("", *check.words)) if _is_a_target(word, before))
    return frozenset(re.sub(r"^\./|/?\.\.\.$|/$|^\.$", "", word) for word in plain) - {"", "run"}


def _is_a_target(word: str, before: str) -> bool:
    if re.match(r"-|/\w+:", word):
        return False
    if re.match(r"(?:\./)?tests?(?:/|$)", word) and before.startswith("--"):
        return not re.search("ignore|deselect|exclude|cov|dir|conf|file|path|project", before)
    return not re.fullmatch(r"--[\w-]{2,}|-[^vqxs]", before)


def _covers(new: Check, old: Check) -> bool:
    """Whether a check that stays does all that a removed one did."""
    if new.purpose is Purpose.ANY and old.purpose is Purpose.LINT:
        return True
    strict = {setting.name for setting in old.settings if setting.strictness > 0}
    return (
        (new.tool, new.folder) in ((old.tool, old.folder), (old.tool, ""))
        and (_targets(new) <= _targets(old) or _targets(new) >= _targets(old) > frozenset())
        and strict <= {setting.name for setting in new.settings}
    )


def _may_have_absorbed(was: Check, new: Check, removed: Check) -> bool:
    if new.tool == removed.tool:
        return was.words != new.words
    return new.purpose is removed.purpose and _targets(was) != _targets(new)


def _is_narrowed(old: Check, new: Check) -> bool:
    """Whether a test command now names only files or folders inside what it used to run."""
    before, after = _targets(old), _targets(new)
    if new.purpose is not Purpose.TEST or not after or "$" in "".join(before | after):
        return False
    if after < before:
        return all(re.search(r"tests?\b", path) and "/" in path for path in before - after)
    if before:
        return all(any(path.startswith(f"{folder}/") for folder in before) for path in after)
    is_a_part = re.compile(r"(?:.*/)?tests?/.+|.*(?:test_\w+\.py|\.(?:test|spec)\.\w+)(?:::.+)?")
    return "./..." in old.words or all(is_a_part.fullmatch(path) for path in after)


def _names(text: str) -> frozenset[str]:
    return frozenset(w for w in re.split(r"[^a-z0-9]+", text.lower()) if not _VAGUE.fullmatch(w))


def _code(text: str) -> str:
    return f"`{shorten(text.replace('`', ''), 80)}`"
