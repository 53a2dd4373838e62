"""Points in time, as envelopes write them."""

from datetime import UTC, datetime


def stamp_of(moment: datetime) -> str:
    """A time such as `2026-03-01T09:30:00Z`. Such texts sort in the order of their times."""
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def restamped(text: str) -> str:
    """A stored time in that form. It raises ValueError for a text that is none."""
    try:
        return stamp_of(datetime.fromisoformat(text))
    except OverflowError:
        raise ValueError("is out of range") from None
