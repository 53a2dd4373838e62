"""Works out which of the tests in the source a report's entry is about, going by its name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from closeout.domain.proof.locating import place_of
from closeout.domain.proof.plan import Form, Test, is_titled
from closeout.domain.proof.results import Case
from closeout.domain.proof.sides import Age
from closeout.domain.source.paths import language_of
from closeout.domain.source.words import words_in
from closeout.domain.text.words import matches

_FILLED_IN = re.compile(
    r"""\$\{[^}]*\}|\$[\w.#]+|%[sdifjoOpc#$%]|\\[ux]\{?[0-9a-fA-F]+\}?|\\.|['"`]\s*\+.*"""
)
_BETWEEN_TITLES = re.compile(r"\s+(?:[>\u203a]\s+)*")

Fit = tuple[int, int]
"""How much of a test's scope an entry bears out, and how much of its name. More is better."""


class Namer:
    def __init__(self, tests: Iterable[Test], age: Age) -> None:
        self._by_name: dict[str, list[tuple[Test, Form]]] = defaultdict(list)
        self._by_pattern: list[tuple[Test, Form]] = []
        for test in tests:
            if form := test.form(age):
                name = _title(form) if is_titled(form.path) else form.names[-1]
                (self._by_pattern if "*" in name else self._by_name[name]).append((test, form))

    def tests(self, case: Case, places: frozenset[str]) -> list[Test]:
        """The tests that fit it best, among those in `places` if any is known."""
        named = (each for name in _names_in(case) for each in self._by_name.get(name, ()))
        fits = {
            test: fit
            for test, form in (*named, *self._by_pattern)
            if not places or place_of(form.path) in places
            if (fit := _fit(form, case, is_placed=bool(places)))
        }
        best = max(fits.values(), default=None)
        return [test for test, fit in fits.items() if fit == best]


def _plain(title: str) -> str:
    return _BETWEEN_TITLES.sub(" ", title).strip()


def _pattern(title: str) -> str:
    """A title, with a `*` for each part that is filled in when it runs."""
    return _plain(_FILLED_IN.sub("*", title))


def _title(form: Form) -> str:
    return "*" if form.is_computed else _pattern(form.names[-1])


def _head(case: Case) -> str:
    """A function's name with its class, but without the arguments of one case."""
    return re.split(r"[\[({]", case.name, maxsplit=1)[0]


def _names_in(case: Case) -> Iterator[str]:
    for word in words_in(_head(case)):
        yield word
        if numbered := re.match(r"(\w+?)_\d+(?:_|$)", word):  # As `parameterized` names a case.
            yield numbered[1]
    words = _plain(case.name[-1000:]).split(" ")
    yield from (" ".join(words[n:]) for n in range(len(words)))


def _fit(form: Form, case: Case, *, is_placed: bool) -> Fit | None:
    return _fit_title(form, case, is_placed) if is_titled(form.path) else _fit_function(form, case)


def _fit_function(form: Form, case: Case) -> Fit | None:
    *scope, name = form.names
    own = words_in(_head(case))
    if language_of(form.path) == "go":  # A suite's method runs as a subtest of some function.
        own = own[1:] if scope else own[:1]
    if not any(word == name or re.match(rf"{re.escape(name)}_\d", word) for word in own):
        return None
    around = {*own, *words_in(" ".join((case.owner, *case.suites)))}
    # A class that inherits a test runs it under its own name.
    return (len(scope) if around.issuperset(scope) else -1), len(name)


def _fit_title(form: Form, case: Case, is_placed: bool) -> Fit | None:
    title, name = _title(form), _plain(case.name)
    if not (matches(title, name) or matches(f"* {title}", name)):
        return None
    scope = [_pattern(each) for each in form.names[:-1]]
    whole = _plain(" ".join((*case.suites, name)))
    if not is_placed and not matches("*".join(("", *scope, title)), whole):
        return None
    # The title of a suite may be an expression too, so a miss only counts against the test.
    borne_out = [len(each.replace("*", "")) for each in scope if matches(f"*{each}*", whole)]
    is_whole = matches(" ".join((*scope, title)), name)
    length = len(title.replace("*", ""))
    return int(is_whole and length > 0), length + sum(borne_out) - (len(scope) - len(borne_out))
