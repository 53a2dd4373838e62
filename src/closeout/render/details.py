"""The part of a report that is particular to one command."""

from collections.abc import Sequence
from functools import singledispatch

from msgspec import Struct

from closeout.domain.result.envelope import Data, ProviderName
from closeout.render.tables import Table

Fact = tuple[str, str]
"""A label and its text."""


class LineNote(Struct, frozen=True):
    """A message about one line of a file, for the CI system to show there."""

    path: str
    line: int
    message: str
    is_failure: bool
    kind: str | None = None
    """Set for a defect, which reports show too."""
    code: Sequence[str] = ()
    """The lines around it, each after its sign and its number."""


class Details(Struct, frozen=True):
    """What a renderer makes of a command's data."""

    reason: str = ""
    """One sentence that follows the outcome."""
    facts: Sequence[Fact] = ()
    tables: Sequence[Table] = ()
    line_notes: Sequence[LineNote] = ()
    plain_output: str | None = None
    """What a success prints in place of the report, for a program to read."""
    headline: str = ""
    """The outcome in plain words, where its own name is not plain."""
    is_doubtful: bool = False
    """Whether a success should not be shown as all well."""


@singledispatch
def renderer(data: Data, provider: ProviderName) -> Details:
    """Renders data by its model. Each model's function is added with `@renderer.register`."""
    raise TypeError(f"{type(data).__name__} has no renderer")
