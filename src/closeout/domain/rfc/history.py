"""What a change does to RFCs, and which RFC each of its claims names."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from closeout.domain.gate.findings import Finding, Kind, broken
from closeout.domain.rfc import names
from closeout.domain.rfc.document import Rfc

MOST_CLAIMS = 100


class RfcEdit(Struct, frozen=True):
    """One commit's version of an RFC."""

    commit: str
    before: tuple[Rfc, ...]
    """Its version in each parent that has one."""
    after: Rfc
    final: Rfc | None
    """Its version at the head, under whatever name it has there."""


class RfcHistory(Struct, frozen=True):
    """How a range of commits changes the RFCs, and which RFCs it claims to implement."""

    edits: Sequence[RfcEdit] = ()
    net: Sequence[tuple[Rfc | None, Rfc]] = ()
    """Each changed RFC where the work forked from the base, and at the head."""
    claimed: Sequence[Rfc] = ()
    unclear: Sequence[Finding] = ()
    """Claims that name no RFC, or several."""
    changes_more: bool = True
    """Something besides the folder's Markdown files changes."""


def resolve_all(
    references: Sequence[str], paths: Collection[str], folder: str
) -> list[str | Finding | None]:
    distinct = list(dict.fromkeys(references))
    if len(distinct) > MOST_CLAIMS:
        detail = f"It says that it implements more than {MOST_CLAIMS} RFCs."
        return [broken(detail, "Split the pull request.")]
    return [resolve(reference, paths, folder) for reference in distinct]


def resolve(reference: str, paths: Collection[str], folder: str) -> str | Finding | None:
    """The RFC that a claim names. None for a path that is about something else."""
    number = names.number_in(reference)
    if number is None:
        wanted = f"/{reference.removeprefix('./').lstrip('/').casefold()}"
        found = [p for p in paths if f"/{p.casefold()}".endswith(wanted)]
        found = found or [p for p in paths if wanted.endswith(f"/{p.casefold()}")]
    else:
        found = names.numbered(number, paths)
    if len(found) > 1:
        error = names.ambiguous(reference, found)
        return broken(error.message, "Name it by its path in the description.")
    if found:
        return found[0]
    missing = f"It says that it implements {reference}, but {folder} has no such file."
    if number is not None:
        return Finding(Kind.DOUBTFUL, missing)  # It may well mean one of the IETF's.
    if names.is_inside(reference, folder):
        return broken(missing, "Correct the description, or add the RFC.")
    return None
