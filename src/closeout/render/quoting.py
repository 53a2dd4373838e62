"""Sets other people's text into a prompt, so that it cannot pass for the prompt's own words."""

import re
from collections.abc import Collection

from msgspec import Struct

from closeout.domain.secrets.masking import redact_foreign
from closeout.domain.text.markdown import CONTROL
from closeout.domain.text.words import shorten
from closeout.render.escaping import log_safe, scrubbed

LONGEST_QUOTE, _MOST_LINES = 1500, 30
_LONGEST_NAME, _LONGEST_LINE = 200, 600
# A terminal's colours, and characters that a model reads but a person does not see.
_UNSEEN = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f\U000e0100-\U000e01ef]"
)


class Quoter(Struct, frozen=True):
    """Each method masks secrets before it cuts, since a token that is cut is not recognised."""

    secrets: Collection[str]

    def block(self, text: str) -> str:
        """A code block inside a quotation: every line is marked, and none can end the block."""
        whole = self._cleaned(text).strip("\n").rstrip()
        shown = "\n".join(whole[:LONGEST_QUOTE].split("\n")[:_MOST_LINES])
        lines = shown.split("\n") + ([] if shown == whole else ["[cut short]"])
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", shown)), default=0))
        return "\n".join(f"> {line}".rstrip() for line in (fence, *lines, fence))

    def name(self, text: str) -> str:
        """A code span, for a name, a path or an address."""
        return "`" + shorten(self._cleaned(text), _LONGEST_NAME).replace("`", "'") + "`"

    def line(self, text: str) -> str:
        """closeout's own sentences, kept to one line because they can hold a path or a branch."""
        return shorten(self._cleaned(text), _LONGEST_LINE)

    def _cleaned(self, text: str) -> str:
        visible = CONTROL.sub(" ", "\n".join(_UNSEEN.sub("", text).splitlines()))
        return log_safe(redact_foreign(scrubbed(visible, self.secrets)))
