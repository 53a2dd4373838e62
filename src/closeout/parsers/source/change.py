"""Reads each file of a change once, for every rule that looks at source code."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from closeout.domain.gate.diff import Diff, FileChange
from closeout.domain.gate.findings import Unread
from closeout.domain.records import replace
from closeout.domain.result.errors import CloseoutError
from closeout.domain.source import paths
from closeout.domain.source.model import Reading, Revision, Source
from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.parsers.source.markers import find_markers
from closeout.parsers.text import decode

if TYPE_CHECKING:
    from closeout.parsers.source.syntax import File

_GENERATED = lazy_pattern(
    rb"(?im)^\W*(?:code generated .*do not edit|@generated|<auto-?generated"
    rb"|(?:this (?:file|code) (?:is|was) )?(?:auto-?|automatically )?"
    rb"generated (?:by|from|code|file))"
)
MOST_NODES = 400_000
"""In one syntax tree. Usual code has fewer in 1 MiB; a table of numbers may have more."""
_HEADER = 600
_LONGEST_AVERAGE_LINE = 500


class _UnreadableError(Exception):
    """Its message says why."""


@lru_cache(maxsize=1)
def read_change(diff: Diff) -> Reading:
    revisions, unread = [], []
    for change in diff.files:
        revision, reason = read_file(change)
        if change.is_read or change.status != "added":  # Else there is nothing to compare.
            revisions.append(revision)
        if reason and (paths.is_code(change.path) or paths.is_settings(change.path)):
            unread.append(Unread(change.path, reason))
    return Reading(tuple(revisions), tuple(unread))


def read_nearby(diff: Diff, beside: Sequence[str]) -> list[Source]:
    """The unchanged files in which a test from these paths may have a duplicate."""
    files = diff.nearby(beside).items()
    return [_outline(path, raw) for path, raw in files]


def _outline(path: str, raw: bytes) -> Source:
    from closeout.parsers.source.functions import Outline, grammar_of
    from closeout.parsers.source.syntax import File, TooSlowError

    with suppress(_UnreadableError, TooSlowError, RecursionError):
        if language := paths.language_of(path):
            outline = Outline(File(path, _as_utf8(raw, path), grammar_of(language)))
            return Source(path, functions=outline.functions({*outline.identities}))
    return Source(path)


def read_file(change: FileChange) -> tuple[Revision, str | None]:
    """As much of a file as can be read, and the reason if that is not all."""
    revision = Revision(Source(change.old_path), Source(change.path), change.status == "deleted")
    try:
        old, new = _texts(change)
    except _UnreadableError as error:
        return revision, str(error)
    revision = replace(revision, old=Source(change.old_path, old), new=Source(change.path, new))
    if paths.is_fixture(change.path) and paths.is_fixture(change.old_path):
        return revision, None
    if not (paths.language_of(change.path) or paths.language_of(change.old_path)):
        markers = find_markers(change.path, new, None)
        return replace(revision, new=replace(revision.new, markers=markers)), None
    return _parse(revision)


def _texts(change: FileChange) -> tuple[bytes, bytes]:
    if not change.is_read:
        raise _UnreadableError("It is too large.")
    old, new = _as_utf8(change.old, change.path), _as_utf8(change.new, change.path)
    # The old file decides, so that a change cannot hide an edit by calling the file generated.
    first = old or new
    is_packed = len(first) > _LONGEST_AVERAGE_LINE * (first.count(b"\n") + 10)
    if paths.is_generated(change.old_path) or _GENERATED.search(first[:_HEADER]) or is_packed:
        raise _UnreadableError("It is generated.")
    return old, new


def _as_utf8(raw: bytes | None, path: str) -> bytes:
    if not raw or (raw.isascii() and b"\r" not in raw and b"\0" not in raw):
        return raw or b""
    try:
        text = decode(raw, path)
    except CloseoutError:
        raise _UnreadableError("It is binary.") from None
    return text.encode(errors="replace")


def _can_be_trusted(files: list[File | None]) -> bool:
    """The grammars of TypeScript and C# lag behind. A line that they trip on does no harm, as
    long as the change did not write it and the parser found its way again at once."""
    old, new = (file.faults() if file else set() for file in files)
    may_lag = all(not file or file.path.endswith((".ts", ".tsx", ".cs")) for file in files)
    return not (old or new) or (may_lag and new <= old and all(f.count(b"\n") < 3 for f in old))


def _parse(revision: Revision) -> tuple[Revision, str | None]:
    # Many changes hold no source, and should not pay for loading tree-sitter.
    from closeout.parsers.source.functions import Outline, grammar_of
    from closeout.parsers.source.syntax import File, TooSlowError

    def parse(source: Source) -> File | None:
        language = paths.language_of(source.path)
        return File(source.path, source.raw, grammar_of(language)) if language else None

    sides = [revision.old, revision.new]
    is_parked = paths.is_parked(revision.new.path) and not paths.is_parked(revision.old.path)
    try:
        files = [parse(side) for side in sides]
        markers = find_markers(sides[1].path, sides[1].raw, files[1].kind_at if files[1] else None)
        sides[1] = replace(sides[1], markers=markers)
        revision = replace(revision, new=sides[1])
        if any(file and file.root.descendant_count > MOST_NODES for file in files):
            return revision, "It is too large."
        if not _can_be_trusted(files):
            return revision, "It does not parse."
        outlines = [Outline(file) if file else None for file in files]
        old, new = ({*outline.identities} if outline else set() for outline in outlines)
        if is_parked or paths.is_fixture(revision.new.path):
            new = set()
        for n, outline in enumerate(outlines):
            if outline and not paths.is_fixture(sides[n].path) and not (n and is_parked):
                functions, focuses = outline.functions(old & new), tuple(outline.file.focuses)
                sides[n] = replace(sides[n], functions=functions, focuses=focuses)
    except TooSlowError:
        return revision, "It takes too long to parse."
    except RecursionError:
        return revision, "It is nested too deeply."
    return replace(revision, old=sides[0], new=sides[1], is_parsed=True), None
