"""Reads an RFC's title, status and tasks. A Markdown parser says what is prose."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from markdown_it import MarkdownIt
from msgspec import Struct

from closeout.domain.limits import (
    DEEPEST_DOCUMENT,
    LARGEST_DOCUMENT,
    MARKDOWN_NESTING,
    too_deep,
    too_large,
)
from closeout.domain.rfc.document import Rfc, StatusField, Task
from closeout.domain.rfc.status import find_stage
from closeout.domain.text.words import shorten, with_plain_spaces
from closeout.parsers.text import Warn, decode

_BOX = re.compile(r"\[([ xX~/-])\]\*?\s+(?=\S)")
_MARKERS = r"(?:[\s>]|[-+*](?=\s)|\d{1,9}[.)](?=\s))*+"
_ENDLESS_LIST = re.compile(r"(?:[\s>]*+(?:[-+*]|\d{1,9}[.)])\s){1000}")
_STATUS = r"[*_]{0,2}(?:(?:rfc|adr|current) )?status(?::[*_]{1,2}(?=\s|$)|[*_]{0,2} ?:)"
_STATUS_LINE = re.compile(rf"{_MARKERS}(?:#{{1,6}} +)?{_STATUS}", re.IGNORECASE)
_LATER_FIELD = re.compile(r"\s[|\u00b7\u2022]\s{1,9}(?=[*_]{0,2}[\w ]{1,30}[*_]{0,2}:)")
_STATUS_NAME = re.compile(r"[\s*_]*+(?:(?:rfc|adr|current|\d\.?) )?status[\s*_:]*", re.IGNORECASE)
_METADATA = re.compile(
    r"\W*+(meta(data)?|header|(document )?info(rmation)?|front matter)\W*", re.IGNORECASE
)
_COLUMN = re.compile(
    r"\W*+(status|title|date|created|updated|authors?|owners?|deciders|rfc|adr|id|number|version)\W*",
    re.IGNORECASE,
)


class Block(Struct, frozen=True):
    """A heading, a paragraph, or a whole table."""

    kind: str
    first: int
    end: int
    text: str = ""
    depth: int = 0
    """How many list items it is inside."""
    item_end: int | None = None
    """Where the list item that it opens ends."""


class _Value(Struct, frozen=True):
    line: int
    column: int
    text: str


class Page:
    """An RFC's Markdown file, from which its status and its tasks are read."""

    def __init__(self, raw: bytes, name: str, warn: Warn | None = None) -> None:
        if len(raw) > LARGEST_DOCUMENT:
            raise too_large(name, LARGEST_DOCUMENT)
        self.name = name
        self.lines = with_plain_spaces(decode(raw, name, warn)).split("\n")
        self._front = _front_matter(self.lines)
        body = ["" for _ in self._front] + self.lines[len(self._front) :]
        self.blocks = list(_blocks(body, name))

    def rfc(self) -> Rfc:
        return Rfc(self.name, self._title(), self._status(), self.tasks)

    @property
    def task_blocks(self) -> list[Block]:
        return [block for block in self.blocks if block.item_end and _BOX.match(block.text)]

    @property
    def tasks(self) -> tuple[Task, ...]:
        texts = (block.text for block in self.task_blocks)
        return tuple(Task(" ".join(_BOX.sub("", t, 1).split()), t[1] in "xX") for t in texts)

    def _title(self) -> str:
        named = (re.match(r"title: +(.*)", line, re.IGNORECASE) for line in self._front)
        heading = self._title_block
        title = heading.text if heading else next((m[1] for m in named if m), "")
        return _plain(title) or posixpath.basename(self.name)

    @property
    def _title_block(self) -> Block | None:
        first = next((block for block in self.blocks if block.kind.startswith("h")), None)
        if first is None or _STATUS_NAME.fullmatch(first.text):
            return None
        return (
            first if first.kind == "h1" or (first is self.blocks[0] and not self._front) else None
        )

    def _status(self) -> StatusField | None:
        value = next(self._values(), None)
        if value is None:
            return None
        stage, start, end = find_stage(value.text) or (None, 0, 0)
        columns = (value.column + start, value.column + end)
        return StatusField(shorten(_plain(value.text), 200), value.line + 1, stage, columns)

    def _values(self) -> Iterator[_Value]:
        """Front matter, then the header's lines and tables, then a section named Status."""
        for number, line in enumerate(self._front):
            if found := re.match(r"[\"']?status[\"']? *[:=]([^#]*)", line, re.IGNORECASE):
                yield _Value(number, found.start(1), found[1].rstrip())
        title = self._title_block

        def in_header(block: Block) -> bool:
            heading = block.kind.startswith("h") and block is not title
            return not heading or bool(
                _METADATA.fullmatch(block.text) or _STATUS_LINE.match(block.text)
            )

        for block in takewhile(in_header, self.blocks):
            if block is not title and block.depth < 2:
                yield from self._fields(block)
        # Deeper down, a heading of that name is about the section that it is in.
        headings = [b for b in self.blocks if b.kind.startswith("h") and b is not title]
        top = max(min((heading.kind for heading in headings), default=""), "h2")
        sections = {heading for heading in headings if heading.kind <= top}
        for heading, block in zip(self.blocks, self.blocks[1:], strict=False):
            named = heading in sections and _STATUS_NAME.fullmatch(heading.text)
            if named and not block.kind.startswith("h"):
                yield from self._fields(block)
                if block.kind == "p" and not _BOX.match(block.text):
                    yield _Value(block.first, 0, self._source(block)[0])

    def _source(self, block: Block) -> list[str]:
        """A block's lines, with its comments blanked out so that columns stay where they are."""
        text = "\n".join(self.lines[block.first : block.end])
        comment = r"<!--(?:.*?-->|.*)"
        return re.sub(comment, lambda m: re.sub(".", " ", m[0]), text, flags=re.DOTALL).split("\n")

    def _fields(self, block: Block) -> Iterator[_Value]:
        lines = list(enumerate(self._source(block), block.first))
        if block.kind == "table":
            names = _cells(*lines[0])
            if len(lines) == 3 and all(_COLUMN.fullmatch(name.text) for name in names):
                pairs = zip(names, _cells(*lines[2]), strict=False)
                yield from (value for name, value in pairs if _STATUS_NAME.fullmatch(name.text))
        for number, line in lines:
            cells = _cells(number, line)
            is_row = block.kind == "table" or line.lstrip().startswith("|")
            if is_row and len(cells) == 2 and _STATUS_NAME.fullmatch(cells[0].text):
                yield cells[1]
            edges = [0, *(at for m in _LATER_FIELD.finditer(line) for at in m.span()), len(line)]
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                if label := _STATUS_LINE.match(line, start, end):
                    value = _Value(number, label.end(), line[label.end() : end].rstrip())
                    below = dict(lines).get(number + 1, "") if not value.text else ""
                    yield _Value(number + 1, 0, below) if find_stage(below) else value


def _front_matter(lines: Sequence[str]) -> list[str]:
    """The values in the front matter.

    It is read line by line, not as YAML: templates put placeholders in it that do not parse.
    """
    fence = lines[0].rstrip()
    if fence not in ("---", "+++"):
        return []
    ends = (n for n, line in enumerate(lines) if n and line.rstrip() in (fence, "..."))
    front = list(lines[: next(ends, -1) + 1])
    return front if any(re.match(r"[\"']?\w[\w \"'-]*[:=]", line) for line in front) else []


def _blocks(lines: Sequence[str], name: str) -> Iterator[Block]:
    # The parser would read such a line once for each level before it gave up.
    if any(len(line) > 2000 and _ENDLESS_LIST.match(line) for line in lines):
        raise too_deep(name)
    parser = MarkdownIt("commonmark", {"maxNesting": MARKDOWN_NESTING})
    tokens = parser.enable("table").disable("inline").parse("\n".join(lines))
    depth = quotes = 0
    for index, token in enumerate(tokens):
        depth += token.nesting if token.tag == "li" else 0
        quotes += token.nesting if token.tag == "blockquote" else 0
        if depth + quotes > DEEPEST_DOCUMENT:
            raise too_deep(name)
        first, end = token.map or (0, 0)
        if token.type == "table_open":
            yield Block("table", first, end, depth=depth)
        elif token.type in ("heading_open", "paragraph_open"):
            outer = tokens[index - 1]
            item = outer.map if token.tag == "p" and outer.type == "list_item_open" else None
            text = tokens[index + 1].content
            yield Block(token.tag, first, end, text, depth, item[1] if item else None)


def _cells(number: int, line: str) -> list[_Value]:
    cells = [_Value(number, m.start(), m[0].rstrip()) for m in re.finditer(r"(?:\\.|[^|])+", line)]
    return [cell for cell in cells if cell.text.strip(" >")]


def _plain(source: str) -> str:
    (inline,) = MarkdownIt("commonmark").parseInline(source[:1000].strip())
    shown = (t.content for t in inline.children or [] if t.type in ("text", "code_inline"))
    text = " ".join("".join(shown).split())
    return text[1:-1] if text[:1] in "\"'" and text[1:].endswith(text[:1]) else text
