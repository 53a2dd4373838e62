"""Shortens titles and Markdown to what a provider takes. Mask tokens before anything is cut."""

import re
from bisect import bisect_right
from collections.abc import Callable

from msgspec import Struct

_ELLIPSIS = "..."
_RAW_HTML = re.compile(r" {0,3}<(!--|(?:pre|script|style|textarea)\b)", re.IGNORECASE)
# How much text may be given up so that a cut falls between lines, or between words.
_LINE, _WORD = 400, 120


def utf16_units(text: str) -> int:
    """The length of a text as .NET counts it, where an emoji takes two."""
    return len(text.encode("utf-16-le", "replace")) // 2


class Limit(Struct, frozen=True):
    most: int
    measure: Callable[[str], int] = len

    def allows(self, text: str) -> bool:
        return self.measure(text) <= self.most

    def less(self, text: str) -> "Limit":
        """The room that is left beside `text`."""
        return Limit(self.most - self.measure(text), self.measure)

    def start_of(self, text: str) -> str:
        """As much of the text as fits. It ends between words, so that #123 never becomes #12."""
        sizes = range(1, min(len(text), self.most) + 1)
        size = bisect_right(sizes, self.most, key=lambda n: self.measure(text[:n]))
        if size == len(text):
            return text
        for gap, reach in (("\n", _LINE), (" ", _WORD)):
            if (at := text.rfind(gap, max(size - reach, size // 4), size + 1)) > 0:
                return text[:at].rstrip()
        return text[:size]


class TextLimits(Struct, frozen=True):
    """The longest title and description of one kind of thing. The defaults are GitHub's."""

    title: Limit = Limit(256)
    body: Limit = Limit(65_536)


def fit_line(text: str, limit: Limit) -> str:
    line = " ".join(text.split())
    return line if limit.allows(line) else limit.less(_ELLIPSIS).start_of(line) + _ELLIPSIS


def fit_markdown(text: str, limit: Limit, notice: str = "(Cut to fit.)") -> str:
    """The text, or its start with no code left open and then the notice."""
    if limit.allows(text):
        return text
    ending = f"\n\n{notice}"
    room = limit = limit.less(ending)
    while room.most > 0:
        kept = closed(_without_open_span(room.start_of(text)))
        if limit.allows(kept):
            return kept + ending
        room = Limit(room.most - max(limit.measure(kept) - limit.most, _WORD), limit.measure)
    return ""


def _without_open_span(text: str) -> str:
    """Drops a code span that was cut in half, since a name in it would become a mention."""
    line = text[text.rfind("\n") + 1 :]
    opened = re.search(r"(?<!`)`[^`]*$", line) if line.count("`") % 2 else None
    return text[: len(text) - len(opened[0])].rstrip() if opened else text


def closed(text: str) -> str:
    """Ends any Markdown block that is left open, so that it cannot swallow the text after it."""
    if not re.search(r"```|~~~|<", text):
        return text
    from markdown_it import MarkdownIt

    lines = re.split(r"\r\n?|\n", text.rstrip())
    blocks = MarkdownIt("commonmark").disable("inline").parse("\n".join([*lines, ""]))
    last = next((block for block in reversed(blocks) if block.nesting == 0), None)
    if last is None or last.map is None:
        return text
    first = last.map[0]
    if last.type == "fence" and last.content.count("\n") == len(lines) - first - 1:
        indent = re.sub(r"[^>\s]", " ", lines[first].partition(last.markup)[0])
        return f"{text.rstrip()}\n{indent}{last.markup}"
    if last.type == "html_block" and (tag := _RAW_HTML.match(last.content)):
        end = "-->" if tag[1] == "!--" else f"</{tag[1].lower()}>"
        return text if end in last.content.lower() else f"{text.rstrip()}\n{end}"
    return text
