"""What a `mark-when` reason declares."""

from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec import Struct

from closeout.domain.cleanup.facts import ListedPull
from closeout.domain.cleanup.outlook import Outlook
from closeout.domain.cleanup.signs import Sign

PATIENCE = timedelta(days=7)
"""How long a fault that a push could mend has to last."""


class Cause(Struct, frozen=True):
    """Why a reason holds, in a sentence and as evidence."""

    text: str
    evidence: tuple[str, ...]
    successor: ListedPull | None = None


class EarlyReason(Struct, frozen=True):
    name: str
    needs: Sign
    holds: Callable[[Outlook, datetime], Cause | None]
