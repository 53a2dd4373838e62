"""Tells a checkbox that is a task from one that is a choice, an option, or a bot's control."""

from collections.abc import Sequence

from closeout.domain.text.lazy_pattern import lazy_pattern

_ASKS_TO_CHOOSE = lazy_pattern(
    r"(?i)\b(?:types?|kinds?|nature|category|categories) of\b|\b(?:change|pr"
    r"|request) (?:types?|kind)\b"
    r"|\b(?:choose|select|pick|tick|check|mark)\b.{0,30}\b(?:one|1|appl(?:y|ies|icable)|relevant)\b"
    r"|\bone of\b|\baffected\b|^\W*(?:type|category|scope|areas?|components?|platforms?"
    r"|risk\b.*)\W*$"
)
_ANSWER = lazy_pattern(
    r"(?i)\W*(?:yes|no|n/a|none|not applicable|other|unsure)\b(?:\W*$|\s*[,:(-])"
)
_KIND_OF_CHANGE = lazy_pattern(
    r"(?i)\W*(?:bug ?fix|bug|(?:new )?feature|(?:non-)?breaking(?: change)?|enhancement|chore"
    r"|doc(?:s|umentation)(?: update| only)?|refactor(?:ing)?|major|minor|patch|low|medium|high)"
    r"(?:\W*$|\s*[:(/\u2013\u2014-])"
)
_NOT_A_TASK = lazy_pattern(
    r"(?i)\b(?:check|tick|click) (?:this|the|here)(?: (?:check)?box| to\b)"
    r"|\b(?:if|where|when|as) (?:applicable|appropriate|relevant)\b|\(optional\)|\bn/a\b"
)


def are_choices(lead: str, boxes: Sequence[str]) -> bool:
    """Whether the boxes of one list are alternatives. `lead` is the text that introduces them."""
    if len(boxes) < 2:
        return False
    answers = sum(1 for text in boxes if _ANSWER.match(text) or _KIND_OF_CHANGE.match(text))
    return answers >= max(2, len(boxes) / 3) or _ASKS_TO_CHOOSE.search(lead) is not None


def is_optional(box: str) -> bool:
    """Whether a box may stay empty: it works a bot, need not apply, or is struck out."""
    return not box.strip() or _NOT_A_TASK.search(box) is not None
