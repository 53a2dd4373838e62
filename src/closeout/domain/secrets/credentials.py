"""Finds tokens and private keys in a file's bytes, and masks them."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from closeout.domain.secrets.masking import SHORTEST_TOKEN
from closeout.domain.secrets.shapes import ShapeMatch, Span, sightings

_LIVE = "this job's token"
_MASK = "***"


class Secret(Struct, frozen=True):
    """A token or a private key, and where it stands in a content."""

    kind: str
    line: int
    is_live: bool
    """Whether it is one of the job's own tokens."""
    value: bytes
    """The secret itself, which is the same however the file encodes, indents or quotes it."""
    spans: tuple[Span, ...]
    encoding: str

    def __repr__(self) -> str:
        return f"Secret({self.kind!r} on line {self.line})"


def secrets_in(content: bytes, live: Collection[str]) -> list[Secret]:
    """The secrets in text or binary content, in order. `live` is the job's own tokens."""
    found = _read(content, content, live, "latin-1")
    if b"\0" in content:
        # In UTF-16, every other byte spells the ASCII text.
        found += _read(content, content[0::2], live, "utf-16-le")
        found += _read(content, content[1::2], live, "utf-16-be")
        found.sort(key=lambda secret: secret.spans)
    return found


def added_secrets(content: bytes, before: Sequence[bytes], live: Collection[str]) -> list[Secret]:
    """The secrets that no earlier version of the content holds, and any of the job's own."""
    found = secrets_in(content, live)
    known = {old.value for version in before for old in secrets_in(version, ())} if found else ()
    return [secret for secret in found if secret.is_live or secret.value not in known]


def masked(content: bytes, secrets: Sequence[Secret]) -> bytes:
    """The content with `***` for each of its secrets, and for each line of a key's body."""
    pieces, reached = [], 0
    for (start, end), encoding in sorted((at, s.encoding) for s in secrets for at in s.spans):
        if start >= reached:
            pieces += [content[reached:start], _MASK.encode(encoding)]
        reached = max(reached, end)
    return b"".join([*pieces, content[reached:]])


def _read(content: bytes, text: bytes, live: Collection[str], encoding: str) -> list[Secret]:
    """Finds the secrets in one encoding. `text` has a byte for each character of the content."""
    seen = {each.spans: each for each in (*sightings(text), *_live_in(text, live))}
    if not seen:
        return []
    width = len(" ".encode(encoding))
    secrets, line, counted = [], 1, 0
    for places, each in sorted(seen.items()):
        spans = tuple((start * width, end * width) for start, end in places)
        line += content[counted : spans[0][0]].decode(encoding, "replace").count("\n")
        counted = spans[0][0]
        secrets.append(Secret(each.kind, line, each.kind == _LIVE, each.value, spans, encoding))
    return secrets


def _live_in(text: bytes, live: Collection[str]) -> Iterator[ShapeMatch]:
    for token in live:
        value, end = token.encode(errors="replace"), 0
        while len(value) >= SHORTEST_TOKEN and (start := text.find(value, end)) >= 0:
            end = start + len(value)
            yield ShapeMatch(_LIVE, value, ((start, end),))
