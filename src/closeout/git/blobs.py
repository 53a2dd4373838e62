"""Reads many of git's objects in one go."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TypeVar

from closeout.domain.limits import MIB
from closeout.domain.result.errors import CloseoutError
from closeout.git.runner import Output, encode

_BATCH = 32 * MIB

T = TypeVar("T")
Run = Callable[..., Output]
"""Takes git's arguments, and `stdin`."""


def sizes_of(run: Run, blobs: Iterable[str]) -> dict[str, int]:
    """The size of each object. One that is missing is left out."""
    names = encode("".join(f"{blob}\n" for blob in blobs))
    text = run("cat-file", "--batch-check", "--buffer", stdin=names).text if names else ""
    rows = map(str.split, text.split("\n"))
    return {row[0]: int(row[2]) for row in rows if len(row) == 3}


def read_all(run: Run, objects: Collection[str]) -> dict[str, bytes]:
    """The contents of objects that are known to fit in memory together."""
    names = encode("".join(f"{name}\n" for name in objects))
    raw = run("cat-file", "--batch", "--buffer", stdin=names).raw if names else b""
    read, position = {}, 0
    for name in objects:
        start = raw.index(b"\n", position) + 1
        size = raw[position:start].split()[-1]
        if not size.isdigit():
            raise _missing(name)
        end = start + int(size)
        read[name], position = raw[start:end], end + 1
    return read


def contents_of(run: Run, objects: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each object's content, with no more in memory than a batch or one large object."""
    names = dict.fromkeys(objects)
    sizes = sizes_of(run, names)
    if missing := names.keys() - sizes.keys():
        raise _missing(min(missing))
    for batch in batches(sizes, sizes.__getitem__):
        yield from read_all(run, batch).items()


def _missing(name: str) -> CloseoutError:
    return CloseoutError(
        f"git's object {name} is missing.", "Repair the checkout, or make a fresh one."
    )


def batches(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Groups that are small enough to read in one go."""
    batch: list[T] = []
    total = 0
    for item in items:
        if batch and total + size(item) > _BATCH:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch
