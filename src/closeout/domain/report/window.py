"""Which changes a report covers."""

from datetime import UTC, datetime

from msgspec import Struct

from closeout.domain.result.errors import CloseoutError
from closeout.domain.text.duration import parse_duration

USUAL_CHANGES, MOST_CHANGES = 200, 100_000


class Window(Struct, frozen=True):
    """The newest `most` changes of each repository, and none from before `since`."""

    most: int
    since: datetime | None = None


def window_of(last: int | None, since: str | None, now: datetime) -> Window:
    if since is None:
        return Window(last or USUAL_CHANGES)
    return Window(last or MOST_CHANGES, _moment(since.strip(), now))


def _moment(text: str, now: datetime) -> datetime:
    try:
        # Here 6m would be meant as months and read as minutes, and 2026 read as seconds.
        if text[-1:].casefold() in ("d", "h"):
            return now - parse_duration(text)
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise CloseoutError(
            f"--since {text} is neither a date nor a number of days or hours.",
            "Write it as 2026-03-01 or as 90d.",
        ) from None
