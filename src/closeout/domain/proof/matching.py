"""Turns one run's report and output into an outcome for each test of the change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from closeout.domain.proof import loading
from closeout.domain.proof.locating import Locator, place_of
from closeout.domain.proof.naming import Namer
from closeout.domain.proof.plan import OpenFile, Plan, Test
from closeout.domain.proof.results import Case, Outcome, Run
from closeout.domain.proof.sides import Side, Trial
from closeout.domain.source.paths import is_code, language_of


def read_run(
    plan: Plan, trial: Trial, cases: Sequence[Case], output: str, test_files: Iterable[str]
) -> Run:
    """`test_files` are all that the repository has. `output` is empty if the command succeeded."""
    age, files = trial.tests, plan.files(trial.tests)
    locator, namer = Locator({*test_files, *files}), Namer(plan.tests, age)
    paths = ((file.old if age == "old" else file.new, file) for file in plan.open_files)
    opened = {place_of(path): file for path, file in paths if path}
    found: dict[Test, list[Case]] = defaultdict(list)
    errors: dict[str, str] = {}
    for case in cases:
        places = locator.places(case)
        if _is_named_as_file(case, places) or loading.stands_for_file(case):
            errors |= dict.fromkeys(places if case.state == "failed" else (), case.message)
            continue
        for test in namer.tests(case, places) or _unlisted(case, places, opened):
            found[test].append(case)
    ran = {form.path for test in found if (form := test.form(age))}
    not_loaded = {
        path: error
        for path in files
        if path not in ran and (error := _load_error(path, errors.get(place_of(path)), output))
    }
    outcomes = {test: _outcome(own) for test, own in found.items()}
    listed = {test.new.path for test in plan.tests if test.new}
    for file in plan.open_files if age == "new" else ():
        if file.new in not_loaded and file.new not in listed:
            whole = OpenFile(None, file.new).test(file.new)
            outcomes[whole] = Outcome("not-loaded", not_loaded[file.new])
    return Run(trial, outcomes, not_loaded)


def unreported_run(
    plan: Plan, trial: Trial, output: str, test_files: Iterable[str] = ()
) -> Run | None:
    """The run of a command that wrote no report, if that is because the tests do not compile.

    Where the tests and the code are of different ages, any file of the tests may be the cause, such
    as a `conftest.py`. Otherwise an error outside the changed tests is a fault of the set-up.
    """
    errors, files = loading.errors_in(output), plan.files(trial.tests)
    changed = (path for path, side in plan.sides.items() if side is Side.TESTS)
    suspects = files if trial.tests == trial.code else [*changed, *test_files]
    if any(loading.mentions(errors, path) for path in suspects):
        return Run(trial, {}, dict.fromkeys(files, errors))
    return None


def _is_named_as_file(case: Case, places: frozenset[str]) -> bool:
    """Whether the entry stands for a whole file, which has no tests or could not be loaded."""
    name = f"/{case.name}"
    return is_code(name) and any(f"/{p}".endswith(name) or name.endswith(f"/{p}") for p in places)


def _unlisted(case: Case, places: frozenset[str], opened: dict[str, OpenFile]) -> list[Test]:
    """The test for an entry that reading the change did not show, if it is from a changed file."""
    files = [opened[place] for place in sorted(places) if place in opened]
    # Go's report cannot say which file of a package it is from.
    files = [file for file in files if language_of(file.new) != "go"]
    if not places:
        files = [file for file in opened.values() if not language_of(file.new)]
    if len(files) > 1:  # It is only known to be new if the old tests lack it.
        files = [file for file in files if file.old] or files
    return [file.test(case.name) for file in files[:1]]


def _load_error(path: str, reported: str | None, output: str) -> str:
    """Why a file with no results could not be loaded, if that is why it has none."""
    if reported is not None:
        return loading.errors_in(reported) or loading.errors_in(output) or reported or "It failed."
    return loading.errors_in(output) if loading.mentions(output, path) else ""


def _outcome(cases: Sequence[Case]) -> Outcome:
    names = frozenset(case.name for case in cases)
    if failed := next((case for case in cases if case.state == "failed"), None):
        return Outcome("failed", failed.message, names)
    ran = any(case.state == "passed" for case in cases)
    return Outcome("passed" if ran else "skipped", "", names)
