"""The functions, tests and assertions of a source file, whatever its language."""

from enum import Enum, auto
from typing import Literal, NamedTuple

from msgspec import Struct

from closeout.domain.gate.findings import Unread


class Relation(Enum):
    """What an assertion demands of its subject."""

    EQUALS = auto()
    NEAR = auto()
    ONE_OF = auto()
    CONTAINS = auto()
    ABOVE = auto()
    BELOW = auto()
    DIFFERS = auto()
    HAS_TYPE = auto()
    EXISTS = auto()
    """It is not null, or not empty."""
    HOLDS = auto()
    """It is true, or counts as true."""
    CALLED = auto()
    RAISES = auto()
    ANY = auto()
    """One of the check's `options` holds."""
    OTHER = auto()


class Check(Struct, frozen=True):
    """One assertion. Its subject and expected values are spelt without layout."""

    relation: Relation
    subject: str
    expected: tuple[str, ...] = ()
    tolerance: float | None = None
    options: tuple["Check", ...] = ()
    is_idle: bool = False
    """Whether it cannot fail: it is always true, is never reached, or its failure is caught."""
    is_guarded: bool = False
    """Whether it runs only if a condition holds, with no check for the other case."""
    line: int = 0
    text: str = ""

    @property
    def key(self) -> tuple[object, ...]:
        """The same for two checks that demand the same thing."""
        options = tuple(option.key for option in self.options)
        return (self.relation, self.subject, self.expected, self.tolerance, options, self.is_idle)


class Skip(NamedTuple):
    """Something that keeps a test from running, or from failing."""

    line: int
    text: str
    how: Literal["always", "sometimes", "on request", "by the build", "by returning"]
    """A test that runs "on request" is one that is opted in to, or is expected to fail."""


class Row(NamedTuple):
    """One case of a parametrised test."""

    line: int
    text: str
    key: str
    """The same text without its layout."""


class Body(Struct, frozen=True):
    """What a function does."""

    checks: tuple[Check, ...] = ()
    skips: tuple[Skip, ...] = ()
    rows: tuple[Row, ...] = ()
    calls: tuple[str, ...] = ()
    """The name in each of its calls, less assertions and logging."""
    words: frozenset[str] = frozenset()
    """The words of its code, less comments."""
    shape: Literal["empty", "logs", "constant", "refuses", "works"] = "works"
    """A "constant" body returns a fixed value. One that "refuses" only raises or panics."""
    refusal: str = ""
    """The statement with which it refuses."""
    remarks: str = ""
    """Its comments, its docstring and what it logs, unless it "works"."""


class Function(Struct, frozen=True, eq=False):
    name: str
    scope: tuple[str, ...]
    """The classes, modules or suites around it, from the outermost."""
    line: int
    lines: range
    """All of its lines, with its decorators. `line` is the one that names it."""
    digest: int
    """The same for two functions whose bodies differ only in layout."""
    body: Body | None
    """None if the change leaves it as it was, or if it is long and no part of the tests."""
    is_test: bool = False
    """Whether its framework would collect it."""
    is_for_tests: bool = False
    """Whether it is a test, or a helper or a double for tests."""
    is_abstract: bool = False
    """Whether it is declared to be filled in elsewhere, or to stay empty."""
    may_be_abstract: bool = False
    """Whether refusing to run is a usual way to leave it to a subclass."""
    needs_body: bool = False
    """Whether it is a plain function that takes input, and so has no usual reason to be empty."""
    skips: tuple[Skip, ...] = ()
    """Those of its decorators, its scope and its file. `body` has the rest."""
    rows: tuple[Row, ...] = ()

    @property
    def qualified_name(self) -> tuple[str, ...]:
        return (*self.scope, self.name)


class Marker(NamedTuple):
    """A line that stands where code should be."""

    kind: Literal["conflict", "elision"]
    line: int
    text: str


class Source(Struct, frozen=True):
    """One side of a changed file. An absent side is empty."""

    path: str
    raw: bytes = b""
    """In UTF-8, with LF line ends."""
    functions: tuple[Function, ...] = ()
    focuses: tuple[Skip, ...] = ()
    """Each `.only`, which skips every other test."""
    markers: tuple[Marker, ...] = ()

    @property
    def text(self) -> str:
        return self.raw.decode()

    @property
    def tests(self) -> list[Function]:
        return [function for function in self.functions if function.is_test]


class Revision(Struct, frozen=True, eq=False):
    """A changed file, before and after."""

    old: Source
    new: Source
    is_deleted: bool = False
    is_parsed: bool = False
    """If not, neither side lists any function."""


class Reading(Struct, frozen=True):
    """A whole change, as far as it could be read."""

    revisions: tuple[Revision, ...] = ()
    unread: tuple[Unread, ...] = ()
