"""A secret that work would publish, and the refusal that names its place but not its value."""

from collections.abc import Sequence

from msgspec import Struct

from closeout.domain.result.errors import RefusedError
from closeout.domain.text.words import listing


class Leak(Struct, frozen=True):
    """A secret that a change adds, by its place and kind but not its value."""

    path: str
    """A file, with any secret in its name masked, or words such as "the commit message"."""
    line: int
    kind: str
    commit: str


class LeakError(RefusedError):
    """Work is refused because it adds secrets."""

    def __init__(self, leaks: Sequence[Leak], fix: str) -> None:
        named = listing(f"{leak.kind} ({leak.path}, line {leak.line})" for leak in leaks)
        super().__init__(
            f"The work holds {named}, so closeout pushes nothing.",
            f"{fix} A test's fixture belongs under allow-secrets in the base's policy.",
        )
