"""The policy's `[inspect]` table, checked against the kinds of defect that the rules declare."""

from typing import Annotated

from pydantic import AfterValidator, Field

from closeout.domain.gate.policy import InspectPolicy
from closeout.domain.model import nearest, squash
from closeout.domain.text.words import shorten
from closeout.rules.registry import EVERY_RULE

KINDS = [kind for rule in EVERY_RULE for kind in rule.kinds]


def _known(name: str) -> str:
    if found := next((kind for kind in KINDS if squash(kind) == squash(name)), None):
        return found
    guess = nearest(name, KINDS, likeness=0.7)
    advice = f"did you mean `{guess}`" if guess else f"use one of {', '.join(KINDS)}"
    raise ValueError(f"`{shorten(name, 40)}` is not a kind of finding: {advice}")


_Kind = Annotated[str, Field(json_schema_extra={"enum": [*KINDS]}), AfterValidator(_known)]


class InspectTable(InspectPolicy):
    """The findings that no rule reports."""

    ignore_kinds: tuple[_Kind, ...] = ()
