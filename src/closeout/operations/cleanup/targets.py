"""Which repositories a run covers."""

import zlib
from collections.abc import Callable, Sequence

from closeout.domain.result.errors import CloseoutError
from closeout.operations.context.context import Context
from closeout.providers.costly import PartlyShown


def parse_shard(text: str) -> tuple[int, int]:
    index, _, total = text.partition("/")
    if not (index.isdecimal() and total.isdecimal() and 1 <= int(index) <= int(total)):
        raise CloseoutError(f"--shard {text} is not I/N, with I from 1 to N.", "Write it as 2/4.")
    return int(index), int(total)


def targets(
    context: Context,
    repositories: Sequence[str],
    owner: str | None,
    shard: str | None,
    warn: Callable[[str], object] | None = None,
) -> list[Context]:
    """`warn` is told, in place of the context, if the owner's list may be incomplete."""
    index, total = parse_shard(shard or "1/1")
    names = list(repositories)
    if owner and "/" in owner:
        raise CloseoutError(
            f"--owner {owner} is not one name.",
            "Give a GitHub organization or user, or an Azure project without its organization.",
        )
    if owner:
        # Listing needs a connection, and a connection is made for a repository of some name.
        source = context.for_repository(f"{owner}/_").repo.provider.cleanup()
        found = source.repositories(owner)
        if isinstance(source, PartlyShown) and (why := source.hiding()):
            (warn or context.warn)(
                f"--owner {owner} may have more repositories than the {len(found)} found. {why}"
            )
        names += found
    contexts = [context.for_repository(name) for name in names] if names or owner else [context]
    unique = {address_of(each).casefold(): each for each in contexts}
    # A hash keeps each repository in its shard when others come and go between plan and apply.
    return [
        unique[address]
        for address in sorted(unique)
        if zlib.crc32(name_of(unique[address]).casefold().encode(errors="replace")) % total
        == index - 1
    ]


def name_of(context: Context) -> str:
    context.repo.require()
    return context.repo.detection.repository.slug or context.repo.checkout.root.name


def address_of(context: Context) -> str:
    """The repository's address, which is the same for every spelling of its remote."""
    context.repo.require()
    access, repository = context.repo.detection.access, context.repo.detection.repository
    return access.address() if access else repository.remote_url or str(context.repo.checkout.root)
