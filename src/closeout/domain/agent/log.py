"""Finds the JSON that an agent's CLI printed, among log lines, warnings and terminal codes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from closeout.domain.text.json_text import value_at
from closeout.domain.text.lazy_pattern import lazy_pattern

# Colours and cursor moves; window titles; the choice of a character set, and other short codes.
_TERMINAL_CODE = lazy_pattern(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[ -/]*+[0-Z\\^-~])"
)
_OPENING = r'(?:\[\s*+)?\{\s*+(?:"|\Z)'
# What is indented, or has words before it, is part of something else: a log's quotation, say.
# The exception is a message that was printed with no line end after its full stop.
_AT_LINE_START = lazy_pattern(rf"(?:^|(?<=\.)){_OPENING}", re.MULTILINE)
_NEXT = lazy_pattern(_OPENING)
_BLANKS = lazy_pattern(r"[ \t]*+")
_FENCE_AFTER = lazy_pattern(r"\s*+(?:```|~~~)")
# Past this many, reading ends on a broken value, as it does in a transcript that was cut off.
_MOST_BROKEN = 10_000


class PrintedJson(Struct, frozen=True):
    """An object, or a list of objects, that starts a line."""

    start: int
    value: Any = None
    """The decoded JSON, or None if it is broken."""
    fenced: bool = False


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODE.sub("", text)


def printed_in(text: str) -> Iterator[PrintedJson]:
    position = len(text) - len(text.lstrip())
    found = _NEXT.match(text, position) or _AT_LINE_START.search(text, position)
    broken = 0
    while found and broken < _MOST_BROKEN:
        start = found.start()
        try:
            value, position = value_at(text, start)
        except json.JSONDecodeError as error:
            broken += 1
            yield PrintedJson(start)
            found = _AT_LINE_START.search(text, start + max(error.pos, 1))
        except (RecursionError, ValueError):
            yield PrintedJson(start)
            # These errors have no position, so only a value that kept to its line can be passed.
            end = text.find("\n", start)
            found = _AT_LINE_START.search(text, end) if end > 0 and text[end - 1] == "}" else None
        else:
            before = text[max(start - 20, 0) : start].rstrip().rpartition("\n")[2]
            fenced = before.startswith(("```", "~~~")) and _FENCE_AFTER.match(text, position)
            yield PrintedJson(start, value, bool(fenced))
            blanks = _BLANKS.match(text, position)
            found = _NEXT.match(text, blanks.end() if blanks else position)
            found = found or _AT_LINE_START.search(text, position)
