"""The five statuses, the moves between them, and the ways that people spell them."""

import re

from closeout.domain.model import Word
from closeout.domain.text.lazy_pattern import lazy_pattern


class Stage(Word):
    DRAFT = "Draft"
    ACCEPTED = "Accepted"
    IN_PROGRESS = "InProgress"
    IMPLEMENTED = "Implemented"
    SUPERSEDED = "Superseded"

    @property
    def rank(self) -> int:
        return list(Stage).index(self)

    def may_become(self, other: "Stage") -> bool:
        return other.rank == self.rank + 1 or (other is Stage.SUPERSEDED and other is not self)


ORDER = "Draft, Accepted, InProgress, Implemented"

_SPELLINGS = {
    Stage.DRAFT: "draft|proposed|provisional|pending(?: review| approval)?",
    Stage.ACCEPTED: "accepted|approved|implementable",
    Stage.IN_PROGRESS: r"in[ _-]?progress|(?:partially|partly) implemented"
    r"|implemented,? (?:in part\b|partial(?:ly)?\b|\(partial(?:ly)?\))",
    Stage.IMPLEMENTED: "implemented|final|completed?",
    Stage.SUPERSEDED: "super[sc]eded|replaced",
}
_ANY = "|".join(f"(?P<{stage.name}>{words})" for stage, words in _SPELLINGS.items())
# "Superseded by 7" and "Draft (v2)" are statuses. "Final comment period" is not.
_PHRASE = lazy_pattern(
    rf"(?:~~[^~]*~~|[^\w~{{<]|_)*+(?:{_ANY})"
    r"(?=_*(?:$|[^\w\s?-]|\s+(?:\W|v?\d|(?:by|with|in|on|at|as|via|since|for)\b"
    r"|(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w*+\.? \d)))",
    re.IGNORECASE,
)
# An unfilled template lists its choices, and a history lists what the status has been.
_MORE = lazy_pattern(
    rf"[\s*_`\]]*+(?:[|/\u2192]|-+>|(?:,|\bor\b)(?=[\s*_`]*+(?:{_ANY}|rejected|deprecated)"
    r"[\s*_`]*+(?:$|[,\]})]|or\b)))[\s*_`]*+[a-z]",
    re.IGNORECASE,
)
# A note that takes the status back leaves it in doubt.
_RETRACTED = lazy_pattern(
    r"[\s*_`,;(]*+(?:in part|part(?:ial(?:ly)?|ly)|not yet|draft\)"
    r"|(?:now |then |later )?(?:super[sc]eded|replaced|rejected|withdrawn|reverted))(?!\w)",
    re.IGNORECASE,
)


def find_stage(value: str) -> tuple[Stage, int, int] | None:
    """The status that leads a header's value, and where in the value its words are."""
    found = _PHRASE.match(value)
    if found is None or "[ ]" in value[: found.end()]:
        return None
    if _MORE.match(value, found.end()) or _RETRACTED.match(value, found.end()):
        return None
    name = found.lastgroup or ""
    return Stage[name], *found.span(name)


def spelled_like(stage: Stage, old: str) -> str:
    """The status in the letter case of the one that it replaces."""
    words = "In Progress" if stage is Stage.IN_PROGRESS else stage.value
    return words.lower() if old.islower() else words.upper() if old.isupper() else words
