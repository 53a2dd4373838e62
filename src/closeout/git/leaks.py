"""Finds the secrets that pushing some commits would publish.

It reads objects and not diffs, and the files that Git LFS keeps beside them, so that no git
attribute hides a file.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from msgspec import Struct

from closeout.domain.secrets.credentials import Secret, masked, secrets_in
from closeout.domain.secrets.leaks import Leak
from closeout.git.blobs import contents_of
from closeout.git.lfs.pointers import lfs_content
from closeout.git.runner import Git, encode

_NO_BLOB = ("000000", "160000")


class _Edit(Struct, frozen=True):
    commit: str
    path: str
    is_new: bool
    blob: str | None
    earlier: tuple[str, ...]
    """The blobs that the commit's parents have at this path."""


_Found = tuple[str, str, Secret]
"""A commit, a place in it, and what is there."""


def leaks_in(
    git: Git, commits: Sequence[str], live: Collection[str], allowed: Callable[[str], bool]
) -> list[Leak]:
    """The secrets that the commits, given newest first, add to those that they stand on.

    A secret is listed once for each place, with the first commit that put it there. `allowed`
    paths are exempt from all but the job's own tokens, which are `live`.
    """
    if not commits:
        return []
    order = {commit: number for number, commit in enumerate(reversed(commits))}
    edits = list(_edits(git, order))
    found = [*_in_commits(git, order, live), *_in_files(git, edits, live, allowed)]
    new = _unpublished(git, {secret.value for _, _, secret in found}, edits, order)
    leaks: dict[tuple[str, bytes], Leak] = {}
    for commit, place, secret in sorted(found, key=lambda row: order[row[0]]):
        if secret.is_live or secret.value in new:
            leak = Leak(_printable(place, live), secret.line, secret.kind, commit)
            leaks.setdefault((place, secret.value), leak)
    return list(leaks.values())


def _edits(git: Git, commits: Iterable[str]) -> Iterator[_Edit]:
    """The files that each commit changes. For a merge, those that differ from every parent."""
    options = ("--stdin", "--root", "-r", "-c", "--raw", "--no-renames", "--no-abbrev", "-z")
    fields = iter(git.run("diff-tree", *options, stdin=_lines(commits)).text.split("\0"))
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        words = field.lstrip(":").split()
        sides = len(words) // 2
        *earlier, blob = (
            None if mode in _NO_BLOB else name
            for mode, name in zip(words[:sides], words[sides:-1], strict=True)
        )
        is_new = all(mode == "000000" for mode in words[: sides - 1])
        yield _Edit(commit, next(fields), is_new, blob, tuple(filter(None, earlier)))


def _in_commits(git: Git, commits: Iterable[str], live: Collection[str]) -> Iterator[_Found]:
    for commit, content in contents_of(git.run, commits):
        header, _, message = content.partition(b"\n\n")
        for place, text in (("the commit's author", header), ("the commit message", message)):
            yield from ((commit, place, secret) for secret in secrets_in(text, live))


def _in_files(
    git: Git, edits: Sequence[_Edit], live: Collection[str], allowed: Callable[[str], bool]
) -> Iterator[_Found]:
    held: dict[str, list[Secret]] = {}
    for blob, content in _files(git, (edit.blob for edit in edits if edit.blob)):
        if found := secrets_in(content, live):
            held.setdefault(blob, []).extend(found)
    any_name_has_one = secrets_in(_lines(edit.path for edit in edits), live)
    for edit in edits:
        places = [(edit.path, secret) for secret in held.get(edit.blob or "", ())]
        if any_name_has_one and edit.is_new:
            places += [(f"the name of {edit.path}", s) for s in secrets_in(encode(edit.path), live)]
        for place, secret in places:
            if secret.is_live or not allowed(edit.path):
                yield edit.commit, place, secret


def _unpublished(
    git: Git, values: set[bytes], edits: Sequence[_Edit], commits: Collection[str]
) -> set[bytes]:
    """Those of the values that are nowhere in the commits that these stand on."""
    if not values:
        return values
    rows = git.lines("rev-list", "--no-walk", "--parents", "--stdin", stdin=_lines(commits))
    blobs: set[str] = set()
    for parent in {sha for row in rows for sha in row.split() if sha not in commits}:
        listing = git.run("ls-tree", "-r", "-z", "--full-tree", parent)
        values = values - _values(listing.raw.replace(b"\0", b"\n"))
        entries = (row.split(maxsplit=3) for row in listing.text.split("\0") if row)
        blobs.update(entry[2] for entry in entries if entry[1] == "blob")
    # The files that were edited or moved nearly always explain it, and spare reading the rest.
    touched = blobs.intersection(blob for edit in edits for blob in edit.earlier)
    for group in (touched, blobs - touched):
        for _, content in _files(git, group if values else ()):
            if not (values := values - _values(content)):
                break
    return values


def _values(content: bytes) -> set[bytes]:
    return {secret.value for secret in secrets_in(content, ())}


def _files(git: Git, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each blob, and then the LFS object that it points to. One that is not here is not sent."""
    for blob, content in contents_of(git.run, blobs):
        yield blob, content
        if file := lfs_content(git, content):
            yield blob, file.read_bytes()


def _printable(place: str, live: Collection[str]) -> str:
    raw = encode(place)
    return masked(raw, secrets_in(raw, live)).decode("utf-8", "surrogateescape")


def _lines(items: Iterable[str]) -> bytes:
    return encode("".join(f"{item}\n" for item in items))
