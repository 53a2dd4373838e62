"""Finds conflict markers, and comments that stand for omitted code, in a file of any language."""

import re
from collections.abc import Callable, Iterator

from closeout.domain.source.model import Marker
from closeout.domain.source.paths import is_code, is_for_tests, is_prose, suffix_of
from closeout.domain.text.lazy_pattern import lazy_pattern

_CONFLICT = lazy_pattern(rb"^(?:(?:<{7}|>{7}|\|{7})(?: [^\n]*)?|={7})$", re.MULTILINE)
# Coding tools describe an edit with markers that look like git's.
_EDIT_FORMAT = lazy_pattern(rb"SEARCH|REPLACE|ORIGINAL|UPDATED|[<>|]{7}.*[<>|]{3}")
_COMMENT = lazy_pattern(
    rb"^[ \t]*+(?:(?:(?:\.\.\.|pass)[ \t]*+)?(?://+|#+)|\{?/\*+|<!--|--|;+|(?=\.\.\.))"
    rb"[ \t]*+([^\n]{5,140})$",
    re.MULTILINE,
)
_DOTS = r"(?:\.\.\.|…)"
_CODE = (
    r"(?:code|file|implementations?|functions?|methods?|class(?:es)?|logic|tests?|cases|content"
    r"|module|component|imports|config\w*|handlers|routes|fields|properties|steps|jobs|styles"
    r"|lines|script|body|definitions|document)"
)
_REST = r"(?:rest|remainder|remaining|existing|previous|original|other|same|everything else)"
_SAME = (
    r"(?:unchanged|unmodified|(?:remains?|stays?|is|are) (?:the same|as is)|as before|as above"
    r"|omitted|goes here|truncated)"
)
_ELISION = lazy_pattern(
    rf"{_DOTS} ?[(\[]?(?:the |all |keep |your )*{_REST}\b"
    rf"|{_DOTS}.*\b{_SAME}"
    rf"|[(\[]?(?:the |all |keep |your )*{_REST}\b(?: [\w'`.()]+){{0,6}} ?"
    rf"(?:{_DOTS}|\b{_SAME}(?: here| for brevity)?\W*$)"
    rf"|[(\[]?(?:the )?(?:rest|remainder) of (?:the |your )?(?:\w+ ){{0,2}}{_CODE}(?: here)?\W*$"
    rf"|[(\[]?(?:keep |your )?(?:existing|previous|original) (?:code|implementation)(?: here)?\W*$"
    rf"|(?:\w+ ){{0,3}}{_CODE} (?:\w+ )?{_SAME}\W*$"
    r"|.*\b(?:omitted|truncated|removed) for brevity|same as before\W*$",
    re.IGNORECASE,
)
_HINT = lazy_pattern(
    rb"(?i)rest|remain|existing|previous|original|other|same|else|unchanged|unmodified|omitted"
    rb"|truncated|brevity|here|as (?:is|before|above)"
)
_OPENS_QUOTE = lazy_pattern(
    rb"^ {0,3}(```|~~~|----$)|(\"\"\")|<(pre)\b|\s<<[<~-]?['\"]?([A-Z]+)['\"]?(?:\s|$)"
)
_MOST_MARKERS = 200


def find_markers(path: str, raw: bytes, kind_at: Callable[[int], str] | None) -> tuple[Marker, ...]:
    """`kind_at` says whether a byte is in a "string", a "comment" or "code", given a parser."""
    found = [*_conflicts(path, raw, kind_at)][:_MOST_MARKERS]
    markers = [("conflict", at, text) for at, text in found]
    markers += [("elision", at, text) for at, text in _elisions(path, raw)][:_MOST_MARKERS]
    if markers and not kind_at:
        quoted = list(_quotations(raw))
        markers = [each for each in markers if not any(each[1] in span for span in quoted)]
    return tuple(
        Marker("conflict" if kind == "conflict" else "elision", raw.count(b"\n", 0, at) + 1, text)
        for kind, at, text in markers
        if not kind_at or kind_at(at) != "string"
    )


def _quotations(raw: bytes) -> Iterator[range]:
    """Where a file with no parser seems to have a code block, a long string or a here-document."""
    closer, start, at = b"", 0, 0
    for line in raw.split(b"\n"):
        if closer and closer in line:
            closer = b""
            yield range(start, at)
        elif not closer and (opener := _OPENS_QUOTE.search(line)):
            sign = b"</pre>" if opener[3] else opener[opener.lastindex or 0]
            closer, start = b"" if sign in line[opener.end() :] else sign, at
        at += len(line) + 1


def _conflicts(
    path: str, raw: bytes, kind_at: Callable[[int], str] | None
) -> Iterator[tuple[int, str]]:
    is_input = is_for_tests(path) and not is_code(path)
    if is_input or not any(sign * 7 in raw for sign in (b"<", b">", b"=")):
        return
    for match in _CONFLICT.finditer(raw):
        # Without a branch's name, such a line may be a heading's underline or a divider.
        is_plain = len(match[0]) > 8 or (kind_at and kind_at(match.start()) == "code")
        if is_plain and not _EDIT_FORMAT.search(match[0]):
            yield match.start(), match[0].decode()


def _elisions(path: str, raw: bytes) -> Iterator[tuple[int, str]]:
    for match in _COMMENT.finditer(raw):
        if _HINT.search(match[1]) and _ELISION.match(match[1].decode(errors="replace")):
            is_heading = is_prose(path) and match[0].lstrip().startswith((b"#", b"--"))
            if not is_heading and suffix_of(path) != "ipynb":
                yield match.start(1), match[0].decode(errors="replace").strip()
