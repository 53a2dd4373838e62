"""How an RFC's file, its plan, its number and its branch name each other. Paths use `/`."""

import posixpath
import re
from collections.abc import Collection, Iterable

from closeout.domain.result.errors import CloseoutError
from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.domain.text.words import listing

BRANCH_PREFIX = "implement/"

_SUFFIX = lazy_pattern(r"(\.plan)?\.(md|markdown|mdx)$", re.IGNORECASE)
_NAMED_BY_FOLDER = ("readme", "index", "spec", "tasks", "design", "proposal", "rfc")
_NUMBER = r"(?:[a-z]{1,5}[ _-]?)?#?([0-9]{1,9})"
# Some folders keep a letter for the status in the name, and rename the file as it moves.
_STATUS_LETTER = lazy_pattern(r"(?<=^\d{4})-[DAIS](?=-)")


def is_markdown(path: str) -> bool:
    return _SUFFIX.search(path) is not None


def is_plan(path: str) -> bool:
    found = _SUFFIX.search(path)
    return bool(found and found[1])


def is_inside(path: str, folder: str) -> bool:
    return folder == "." or path.casefold().startswith(f"{folder.casefold()}/")


def _stem(path: str) -> str:
    folder, name = posixpath.split(_SUFFIX.sub("", path))
    if folder and name.casefold() in _NAMED_BY_FOLDER:
        name = posixpath.basename(folder)
    return _STATUS_LETTER.sub("", name)


def branch_of_rfc(path: str) -> str:
    """The name of the branch that implements an RFC. Its plan's path gives the same name."""
    slug = re.sub(r"\W+", "-", _stem(path).lower()).strip("-")[:60].rstrip("-")
    return BRANCH_PREFIX + (slug or "rfc")


class Plans:
    """Finds the file beside an RFC that holds its tasks: NAME.plan.md, or a spec.md's tasks.md."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._present = {path.casefold(): path for path in paths}

    def of(self, path: str) -> str | None:
        folder, name = posixpath.split(_SUFFIX.sub("", path))
        names = [f"{name}.plan.md", f"{_STATUS_LETTER.sub('', name)}.plan.md"]
        names += ["tasks.md"] if name.casefold() == "spec" else []
        found = (self._present.get(posixpath.join(folder, each).casefold()) for each in names)
        return next((plan for plan in found if plan not in (None, path)), None)


def files_of_branch(branch: str | None, paths: Iterable[str]) -> list[str]:
    """The RFC that a branch is named after, with its plan."""
    if not (branch and branch.startswith(BRANCH_PREFIX)):
        return []
    return [path for path in paths if is_markdown(path) and branch_of_rfc(path) == branch]


def is_paperwork(branch: str | None, paths: Collection[str]) -> bool:
    """Whether only the branch's own RFC and plan change, which does not implement the RFC."""
    return bool(paths) and len(files_of_branch(branch, paths)) == len(paths)


def number_in(reference: str) -> int | None:
    """The number in a reference such as `7`, `0007`, `RFC-7` or `ADR 7`, or None."""
    found = re.fullmatch(_NUMBER, reference.strip(), re.IGNORECASE)
    return int(found[1]) if found else None


def numbered(number: int, paths: Iterable[str]) -> list[str]:
    pattern = re.compile(rf"{_NUMBER}(?![0-9a-z])", re.IGNORECASE)
    files = (path for path in paths if is_markdown(path) and not is_plan(path))
    heads = ((path, pattern.match(_stem(path))) for path in files)
    return sorted(
        path
        for path, head in heads
        if head and int(head[1]) == number and not path.casefold().endswith("/tasks.md")
    )


def ambiguous(reference: str, paths: Iterable[str]) -> CloseoutError:
    return CloseoutError(
        f"{reference} could be any of these files: {listing(paths, 20)}.", "Name it by its path."
    )
