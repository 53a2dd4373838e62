"""A net change between two trees, and what in it counts as work."""

from collections import Counter

from msgspec import Struct

from closeout.domain.text.words import count, listing

PATCH_HEADER = b"# closeout: work that was not published. Restore it with `git apply`.\n"


class Change(Struct, frozen=True):
    """The paths that a change touches, sorted by whether they are real work."""

    real: tuple[str, ...] = ()
    blank: tuple[str, ...] = ()
    """Files whose change is only blank lines, trailing space, or being empty."""
    trees: tuple[str, str] | None = None
    has_paperwork: bool = False
    """All else that changed is the RFC which the branch is meant to implement."""

    def __bool__(self) -> bool:
        return bool(self.real or self.blank)

    @property
    def paths(self) -> tuple[str, ...]:
        return self.real + self.blank

    @property
    def is_blank(self) -> bool:
        return bool(self.blank) and not self.real

    def __str__(self) -> str:
        return f"{count(len(self.paths), 'file')} ({listing(self.paths, 3)})"


def only_blanks_differ(old: bytes, new: bytes) -> bool:
    if b"\0" in old:
        return old == new
    if not (old and new):
        return not (old or new).strip()
    return _content(old) == _content(new)


def _content(raw: bytes) -> list[bytes]:
    return [kept for line in raw.splitlines() if (kept := line.rstrip())]


def has_lines_of(text: bytes, old: bytes, new: bytes) -> bool:
    """Whether a text has gained and lost every line that the change from `old` to `new` does."""
    if b"\0" in old + new + text:
        return False
    before, after, now = (Counter(each.splitlines()) for each in (old, new, text))
    gained, lost = after - before, before - after
    has_gained = all(now[line] >= after[line] for line in gained)
    return bool(gained or lost) and has_gained and all(now[line] <= after[line] for line in lost)
