"""Works out which file a report's entry is from. Each runner hints at it in a way of its own."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from closeout.domain.proof.plan import is_titled
from closeout.domain.proof.results import Case
from closeout.domain.source.paths import is_code, language_of

_SEPARATORS = re.compile(r"[/\\.:$+]")


def place_of(path: str) -> str:
    """The most that a report can say of a test in this file. Go's names only the package."""
    return f"{path.rpartition('/')[0]}/" if language_of(path) == "go" else path


class Locator:
    """Knows every test file of the repository, so that a namesake in another is not mistaken."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._packages: set[str] = set()
        for path in sorted(files):
            name = path.rpartition("/")[2]
            self._by_name[name].append(path)
            if language_of(path) == "go":
                self._packages.add(place_of(path))
            elif not is_titled(path):
                self._by_name[name.rpartition(".")[0]].append(path)
        self._named = cache(self._named_by)

    def places(self, case: Case) -> frozenset[str]:
        """The places that fit it best. There is none if the report does not say."""
        # A name such as `Shop.CartTests.Adds` holds the class, where nothing else does.
        hints = (case.owner or case.name, case.file, *case.suites[::-1])
        hints += (case.name,) if is_code(case.name) else ()
        is_go = self._packages and re.match(r"Test|Fuzz|Example|\[", case.name)
        package = self._package(case.owner or "".join(case.suites[-1:])) if is_go else frozenset()
        return next(filter(None, map(self._named, hints)), package)

    def _named_by(self, hint: str) -> frozenset[str]:
        """The files whose path ends most like a path, a module or a class that is given."""
        parts = _SEPARATORS.split(hint)
        names = [re.split(r"[/\\]", hint)[-1], *parts]
        scored = {
            path: _shared_end(path, parts) for name in names for path in self._by_name.get(name, ())
        }
        best = max(scored.values(), default=None)
        return frozenset(path for path, score in scored.items() if score == best)

    def _package(self, import_path: str) -> frozenset[str]:
        parts = import_path.split("/")
        folders = ("/".join(parts[n:]) + "/" for n in range(len(parts) + 1))
        return frozenset([folder for folder in folders if folder in self._packages][:1])


def _shared_end(path: str, parts: list[str]) -> tuple[int, int]:
    """How many of a path's last parts are given in a row, and then how few of them are not."""
    own = _SEPARATORS.split(path)[:-1]
    given = f"/{'/'.join(parts)}/"
    left = next((n for n in range(len(own)) if f"/{'/'.join(own[n:])}/" in given), len(own))
    return len(own) - left, -left
