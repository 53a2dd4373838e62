"""Reads a pull request's description as Markdown, leaving out code, quotes and comments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from closeout.domain.gate.choices import are_choices, is_optional
from closeout.domain.gate.description import Description
from closeout.domain.limits import MARKDOWN_NESTING
from closeout.domain.rfc.claims import implemented_in
from closeout.domain.rfc.names import is_markdown
from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.domain.text.statements import claims_in
from closeout.domain.text.words import with_plain_spaces

if TYPE_CHECKING:
    from markdown_it.token import Token

_BOX = lazy_pattern(r"\[([ xX])\]\s")
_LISTS_CHANGES = lazy_pattern(r"(?i)\b(changes|changed|modified|edited|touched)\b|^\W*files\W*$")
_LISTS_OTHERS = lazy_pattern(
    r"\b(no|not|un\w+ed|related|future|next|todo|follow.?ups?|out of scope)\b", re.IGNORECASE
)
_IS_NOT_ABOUT_THE_CHANGE = lazy_pattern(
    r"(?i)\b(?:checklist|how to|steps|reproduc\w+|usage|examples?|instructions|migrat\w+|before"
    r"|background|context|problem|alternatives?|test plan|manual\w*|verif\w+)\b"
)
_QUOTES_OTHERS = lazy_pattern(
    r"(?i)\brelease notes\b|\bchangelog\W*$|\boriginal (?:prompt|issue)\b"
)
# The subjects that GitHub's editor gives a commit, and those that take back an earlier one.
_PASSING_STEP = lazy_pattern(r"(?:Update|Create) \S+$|(?:\w+(?:\(\S*\))?: )?(?i:remove|delete) ")
_DETAILS = lazy_pattern(r"(?i)<(/?)details\b|<summary>(.{0,300}?)</summary>")
_LONGEST_LEAD = 500


class _Block(NamedTuple):
    """A run of prose."""

    token: "Token"
    text: str
    place: str
    heading: str
    """The heading above it, or the paragraph that ends in a colon."""
    lead: str
    """For an item, what introduces its list, comments included."""
    group: int
    """The same for all items of one list."""
    is_quoted: bool
    """Whether it is part of another text, such as a dependency's release notes."""
    may_be_a_commit: bool
    """Whether it is an item of a list with stars and blank lines, as in a squash's message."""

    @property
    def box(self) -> str:
        """What is between the brackets, if it is a checkbox."""
        found = _BOX.match(self.token.content) if self.place == "item" else None
        return found[1] if found else ""

    @property
    def words(self) -> str:
        return self.text[3:].strip() if self.box else self.text


def read_description(body: str) -> Description:
    blocks = list(_blocks(body))
    done = [b for b in blocks if b.box != " " and not _LISTS_OTHERS.search(b.heading)]
    tasks = list(_tasks(blocks))
    return Description(
        tuple(task.words for task in tasks if task.box != " "),
        tuple(task.words for task in tasks if task.box == " "),
        claims_in(
            (b.words, b.place in ("item", "row") and _LISTS_CHANGES.search(b.heading) is not None)
            for b in done
            if not (b.is_quoted or _is_boilerplate(b) or _may_be_undone(b))
        ),
        tuple(rfc for b in done for rfc in implemented_in(_plain(b.token, following_links=True))),
    )


def _tasks(blocks: list[_Block]) -> Iterator[_Block]:
    boxes = [block for block in blocks if block.box and not block.is_quoted]
    groups = defaultdict(list)
    for box in boxes:
        groups[box.group, box.lead].append(box.words)
    choices = {group for (group, lead), texts in groups.items() if are_choices(lead, texts)}
    for box in boxes:
        # A bot finds its own box by a comment at its start.
        is_control = box.token.content[3:].lstrip().startswith("<!--")
        if not (box.group in choices or is_control or (box.box == " " and is_optional(box.words))):
            yield box


def _is_boilerplate(block: _Block) -> bool:
    is_a_pledge = block.box and re.match(r"(?:I|My)\b", block.words)
    return bool(is_a_pledge or _IS_NOT_ABOUT_THE_CHANGE.search(block.heading))


def _may_be_undone(block: _Block) -> bool:
    return block.may_be_a_commit and _PASSING_STEP.match(block.words) is not None


def _blocks(body: str) -> Iterator[_Block]:
    if not body.strip():
        return
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": MARKDOWN_NESTING})
    tokens = parser.enable(["table", "strikethrough"]).parse(with_plain_spaces(body))
    quoted, heading, lead = 0, "", ""
    lists: list[tuple[str, int]] = []
    folds = _Folds()
    for index, token in enumerate(tokens):
        quoted += token.nesting if token.tag == "blockquote" else 0
        if token.tag in ("ul", "ol"):
            lists = [*lists, (lead, index)] if token.nesting > 0 else lists[:-1]
        if token.type == "html_block":
            lead = f"{lead}\n{token.content}"[-_LONGEST_LEAD:]
        if token.type in ("html_block", "inline") and not quoted:
            folds.read(token.content)
        if token.type != "inline" or quoted:
            continue
        text, opener = _plain(token), tokens[index - 1]
        outer = tokens[max(index - 2, 0)].type
        place = {"list_item_open": "item", "tr_open": "row"}.get(outer, "paragraph")
        if opener.type == "heading_open":
            folds.enter(text)
        if opener.type == "heading_open" or (place == "paragraph" and text.endswith(":")):
            heading, lead = text[:_LONGEST_LEAD], ""
        lead = (f"{lead}\n{text}" if place == "paragraph" else text)[-_LONGEST_LEAD:]
        is_starred = place == "item" and tokens[index - 2].markup == "*" and not opener.hidden
        group = (lists or [("", 0)])[-1]
        yield _Block(token, text, place, heading, *group, folds.is_quoted, is_starred)


class _Folds:
    """Follows the sections and the `<details>` that hold other people's words."""

    def __init__(self) -> None:
        self._open = self._quoted_from = 0
        self._section = ""

    @property
    def is_quoted(self) -> bool:
        return bool(self._quoted_from or "release notes" in self._section.lower())

    def enter(self, title: str) -> None:
        if not self._open:
            self._section = title

    def read(self, markup: str) -> None:
        for tag in _DETAILS.finditer(markup):
            if tag[2] is None:
                self._open = max(self._open + (-1 if tag[1] else 1), 0)
                self._quoted_from *= self._open >= self._quoted_from
            elif _QUOTES_OTHERS.search(tag[2]) or _QUOTES_OTHERS.search(self._section):
                self._quoted_from = self._quoted_from or self._open


def _plain(token: "Token", *, following_links: bool = False) -> str:
    """`following_links` puts the Markdown file that a link leads to in place of its text."""
    parts, struck, linked = [], 0, False
    for child in token.children or []:
        struck += child.nesting if child.tag == "s" else 0
        if child.tag == "a":
            target = unquote(str(child.attrGet("href") or "").partition("#")[0])
            linked = following_links and not struck and is_markdown(target)
            parts += [target] if linked else []
        elif child.type in ("text", "code_inline") and not (struck or linked):
            parts.append(child.content)
        elif child.type.endswith("break"):
            parts.append(" ")
    return "".join(parts).strip()
