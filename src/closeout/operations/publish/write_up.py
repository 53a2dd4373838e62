"""Lays out the title and the description of a new pull request or tracking item."""

import re
from collections.abc import Sequence

from msgspec import Struct

from closeout.domain.text.markdown import CONTROL, markdown_safe
from closeout.providers.fitting import (
    Limit,
    TextLimits,
    closed,
    fit_line,
    fit_markdown,
    utf16_units,
)

# Together these leave room for the marker in the shortest description, which is Azure's 4,000.
_CAVEATS_ROOM, _TITLE_ROOM = 2000, 1500
_MOST_CAVEATS = 8
_UNFINISHED = "**This work may not be finished.**"
# After a word such as "fixes", an issue's address closes it just as its number does.
_ISSUE_ADDRESS = re.compile(r"://(?=\S{0,300}/(?:issues|pull)/\d)")


class WriteUp(Struct, frozen=True):
    """A title and a description, at any length and with their tokens masked."""

    title: str
    body: str = ""
    caveats: Sequence[str] = ()
    closing: str = ""

    def fitted(self, limits: TextLimits, stamp: str) -> tuple[str, str]:
        """The title, and a description that fits after the marker's `stamp`."""
        title = fit_line(self.title, limits.title)
        whole = "" if title == " ".join(self.title.split()) else _verbatim(self.title)
        opening = [whole, caveats_block(self.caveats)]
        if utf16_units(whole) > _TITLE_ROOM:
            opening.reverse()
        room = limits.body.less(f"{stamp}\n\n\n\n{self.closing}")
        body = closed(self.body.strip()) if self.closing else self.body.strip()
        return title, _paragraphs(fit_markdown(_paragraphs(*opening, body), room), self.closing)


def code_block(text: str) -> str:
    """Text as a code block, in which it can neither mention anyone nor close an issue."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    # Azure DevOps finds its own form of mention even there.
    return "\n".join([fence, text.replace("@<", "@\u200b<"), fence])


def caveats_block(caveats: Sequence[str]) -> str:
    """The caveats as a quotation, which the `tasks` and `claims` rules do not read."""
    said = list(dict.fromkeys(caveat for caveat in caveats if caveat.strip()))[:_MOST_CAVEATS]
    if not said:
        return ""
    share = Limit(_CAVEATS_ROOM // len(said), lambda text: utf16_units(_inert(text)))
    lines = (_inert(fit_line(caveat[: 2 * _CAVEATS_ROOM], share)) for caveat in said)
    return "\n>\n".join(f"> {line}" for line in (_UNFINISHED, *lines))


def without_caveats(description: str) -> str:
    block = rf"^> {re.escape(_UNFINISHED)}(?:\r?\n>.*)*\s*"
    return re.sub(block, "", description, count=1, flags=re.MULTILINE)


def _inert(text: str) -> str:
    return markdown_safe(_ISSUE_ADDRESS.sub(":\u200b//", text))


def _verbatim(title: str) -> str:
    """A title, letter for letter. It is often the task, whose boxes and files claim nothing."""
    text = "\n".join(CONTROL.sub(" ", line).rstrip() for line in title.strip().splitlines())
    return f"> {text}" if _inert(text) == text else code_block(text)


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
