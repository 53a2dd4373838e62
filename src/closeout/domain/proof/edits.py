"""Tells an edit to code from one to its comments, its imports or its layout."""

import re
from collections import Counter

from closeout.domain.source.model import Function, Revision, Source
from closeout.domain.source.words import code_lines, words_in

_DOCSTRING = re.compile(r"""(?:\A|(?<=:\n))\s*+r?("{3}|'{3}).*?\1""", re.DOTALL)
_LAST_COMMENT = re.compile(r""" (?:#|//) [^'"`\n]{0,200}$""", re.MULTILINE)
_TOKEN = re.compile(r"\w+|[^\s,]")
_IMPORT = re.compile(
    r"""^[ \t]*+(?:(?:from [\w.]+ )?import \([^()]*+\)|import\b[^;'"{\n]*+\{[^{}]*+\}.*"""
    r"|(?:from [\w.]+ import|import|package|using|use) .*|.*\brequire\(['\"].*)",
    re.MULTILINE,
)


def _code(text: str) -> list[str]:
    lines = _LAST_COMMENT.sub("", _DOCSTRING.sub("", text)).split("\n")
    kept = code_lines(lines)
    return [line for line in map(str.strip, lines) if line in kept]


def changes_code(revision: Revision) -> bool:
    return _code(revision.old.text) != _code(revision.new.text)


def is_edited(old: Function, new: Function, old_text: str, new_text: str) -> bool:
    """Whether a test may check something else, or is now let run. Moving or renaming is no edit."""
    if has_rows_beyond(new, old):
        return True
    if len(new.skips) < len(old.skips):
        return True
    if old.digest == new.digest:
        return False
    # A line inside a string may look like a comment, so the assertions are compared too.
    was, now = (f.body and [check.key for check in f.body.checks] for f in (old, new))
    return was != now or _code(old_text) != _code(new_text)


def is_edited_around_tests(revision: Revision) -> bool:
    """Whether it gained code outside its tests, other than imports, as a table of cases is."""
    return bool(_around_tests(revision.new) - _around_tests(revision.old))


def has_rows_beyond(one: Function, other: Function) -> bool:
    """Whether one form of a test has a case in its table that the other lacks."""
    return bool({row.key for row in one.rows} - {row.key for row in other.rows})


def is_trimmed_around_tests(revision: Revision) -> bool:
    """Whether it lost or altered code outside its tests, as when a table of cases loses one."""
    old, new = (" ".join(_around_tests(each).elements()) for each in (revision.old, revision.new))
    return bool(Counter(_TOKEN.findall(old)) - Counter(_TOKEN.findall(new)))


def _around_tests(source: Source) -> Counter[str]:
    inside = {number for test in source.tests for number in test.lines}
    rest = (line for n, line in enumerate(source.text.split("\n"), 1) if n not in inside)
    return Counter(filter(words_in, _code(_IMPORT.sub("", "\n".join(rest)))))
