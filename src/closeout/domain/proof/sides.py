"""Divides a change into its tests and its code, so that either half can be old or new."""

import re
from enum import Enum, auto
from typing import Literal, NamedTuple

from closeout.domain.source import paths

Age = Literal["old", "new"]

_RUNNER_SETTINGS = re.compile(
    r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|\.mocharc\.\w+|\.rspec|phpunit\.xml(?:\.dist)?"
    r"|(?:jest|vitest|playwright|karma|ava)[.-](?:config|conf|setup|workspace)\b[^/]*"
    r"|setupTests\.\w+|[^/]*\.runsettings)$"
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:package(?:-lock)?\.json|pnpm-(?:lock|workspace)\.yaml|pyproject\.toml|setup\.cfg"
    r"|requirements[^/]*\.txt|go\.(?:mod|sum|work)|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?"
    r"|Directory\.Packages\.props|Gemfile|composer\.json|[^/]*\.lock)$|^vendor/"
)
# A library may offer such a module to its users, as `click/testing.py` is.
_MAY_BE_PRODUCT = re.compile(r"/(?:tests?|testing)\.\w+$")
_NAMED_AS_TESTS = re.compile(
    r"(?:^|/)test[_-][^/]*$|(?:[._-](?:tests?|spec)|[a-z0-9](?:Tests?|Spec))\.\w+$|\.(?:bats|t)$"
)
_NAMED_AS_HELPER = re.compile(r"(?i)(?:^|/)(?:test|spec)[_-](?:helper|util|setup)s?\.(?!py$)\w+$")


class Side(Enum):
    TESTS = auto()
    """Tests, and their helpers, fixtures and runner's settings."""
    CODE = auto()
    MANIFEST = auto()
    """It lists the dependencies, which new tests may need as much as new code does."""


class Trial(NamedTuple):
    """One of the four ways to combine the tests with the code."""

    tests: Age
    code: Age

    def age_of(self, side: Side) -> Age:
        if side is Side.MANIFEST:
            return "new" if "new" in self else "old"
        return self.tests if side is Side.TESTS else self.code

    def __str__(self) -> str:
        return f"{self.tests} tests on {self.code} code"


NEW_ON_NEW, NEW_ON_OLD = Trial("new", "new"), Trial("new", "old")
OLD_ON_NEW, OLD_ON_OLD = Trial("old", "new"), Trial("old", "old")


def side_of(path: str, *, has_tests: bool) -> Side:
    if paths.is_fixture(path) or _RUNNER_SETTINGS.search(path):
        return Side.TESTS
    if _MANIFEST.search(path):
        return Side.MANIFEST
    if has_tests:
        # Rust and Vitest also allow tests inside a file of the product.
        stands_apart = paths.language_of(path) in ("python", "go", "java", "csharp")
        return Side.TESTS if stands_apart or paths.is_for_tests(path) else Side.CODE
    is_for_tests = paths.is_for_tests(_MAY_BE_PRODUCT.sub("/", path))
    return Side.TESTS if is_for_tests or is_named_as_tests(path) else Side.CODE


def is_named_as_tests(path: str) -> bool:
    """Whether a runner would take it for a file of tests, going by its name alone."""
    is_program = paths.is_code(path) or paths.suffix_of(path) in ("bats", "t")
    is_aside = paths.is_fixture(path) or paths.is_parked(path) or _NAMED_AS_HELPER.search(path)
    return is_program and not is_aside and bool(_NAMED_AS_TESTS.search(path))
