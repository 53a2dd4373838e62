"""Keeps users' text from being taken for markup, a mention or a reference."""

import re

from closeout.domain.text.lazy_pattern import lazy_pattern

CONTROL = lazy_pattern(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
)
_SPAN = lazy_pattern(r"(`[^`\n]+`|https?://[\w./:%#?=&+~-]*[\w/])")
# @name and Azure's @<id>; #12 and GH-12; Azure's !12 for a pull request.
_REFERENCE = lazy_pattern(r"@|#(?=\w)|(?i:GH-)(?=\d)|!(?=\d)")
_INVISIBLE = "&#8203;"


def markdown_safe(text: str) -> str:
    """One line of Markdown that shows `text`. Code spans and plain links stay, and nothing else."""
    parts = _SPAN.split(" ".join(CONTROL.sub(" ", text).split()))
    for index, part in enumerate(parts):
        if index % 2 == 0:
            escaped = re.sub(r"([\\`*_\[\]<>|~&$!#])", r"\\\1", part)
            parts[index] = _REFERENCE.sub(rf"\g<0>{_INVISIBLE}", escaped)
        elif part.startswith("`"):
            # Two spans that touched would be read as one. An entity means nothing inside them.
            gap = _INVISIBLE if parts[index - 1] == "" and index > 1 else ""
            parts[index] = gap + re.sub(r"\\*\|", r"\|", part).replace("@<", "@\u200b<")
        else:
            parts[index] = f"<{part}>"
    # A line of these would make a heading of the one before, or a rule.
    return re.sub(r"^(?=[-= ]+$)", r"\\", "".join(parts))


def is_inert(name: str) -> bool:
    """Whether a name can stand in a commit's message or a title, where nothing can be escaped."""
    return re.fullmatch(r"[\w./-]+", name) is not None and not _REFERENCE.search(name)
