"""The words and lines of code, for comparing texts without parsing them."""

from collections import Counter
from collections.abc import Iterable

from closeout.domain.text.lazy_pattern import lazy_pattern

_WORD = lazy_pattern(r"\w+")
_STRING = lazy_pattern(r"""["']([^"'\n]{3,60})["']""")
_PART = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_COMMENT = lazy_pattern(r"//|/\*|\*(?: |/|$)|#(?![\[!])|--\s|<!--|\{/\*")
_COMMON = """
    and any are args assert async await bool boolean break can case catch class const context
    continue ctx def default does else err error errorf exception expect expected false fatalf fmt
    for from func function get got has import int interface len let mut new nil none not null
    object override package pass private pub public raise range result return returns self set
    should some static str string struct task test tests that the this throw throws true try type
    undefined unwrap use using value var void want when while with
"""
COMMON = frozenset(_COMMON.split())
"""Words that any code may hold, and that therefore tie no test to any code."""


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def terms_in(text: str) -> list[str]:
    """The words, and also each short string as a whole."""
    return [*_WORD.findall(text), *_STRING.findall(text)]


def telling(words: Iterable[str]) -> set[str]:
    return {word for word in words if len(word) > 2 and word.lower() not in COMMON}


def parts_of(names: Iterable[str]) -> set[str]:
    """The telling words within names such as `parseHeaders`, in lower case and the singular."""
    parts = {part.lower() for name in names for part in _PART.findall(name)}
    return {part.removesuffix("s") for part in telling(parts)}


def code_lines(lines: Iterable[str]) -> Counter[str]:
    """How often each line occurs, less indentation, blank lines and comments."""
    return Counter(line for line in map(str.strip, lines) if line and not _COMMENT.match(line))


def share(part: frozenset[str] | set[str], whole: frozenset[str] | set[str]) -> float:
    """How much of `part` is in `whole`, from 0 to 1."""
    return len(part & whole) / len(part) if part else 0.0
