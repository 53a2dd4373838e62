"""The shapes of tokens and private keys that are sure enough to stop a push.

The prefixes and lengths follow gitleaks/gitleaks: config/gitleaks.toml. `secrets.py` has looser
shapes, for masking and for an agent's output, where a false match costs little.
"""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from closeout.domain.text.lazy_pattern import lazy_pattern

Span = tuple[int, int]


class ShapeMatch(Struct, frozen=True):
    kind: str
    value: bytes
    spans: tuple[Span, ...]
    """Where the value is. A key has a span for each line."""

    def __repr__(self) -> str:
        return f"ShapeMatch({self.kind!r})"


class _Shape(Struct, frozen=True):
    """A token's pattern, split at one character because `re` finds a literal first one quickly."""

    kind: str
    before: str
    """The pattern up to and including that character."""
    after: str
    width: int = 0
    """How many characters `before` matches, if that is not its own length."""

    @property
    def lead(self) -> int:
        return (self.width or len(self.before)) - 1


_KEY, _GOOGLE, _AWS = "a private key", "a Google API key", "an AWS access key"
_ALNUM, _END = "[A-Za-z0-9]", "(?![A-Za-z0-9])"
_SHAPES = (
    _Shape("a GitHub token", "ghs_", r"[0-9]{1,20}_eyJ[\w-]{8,200}+\.[\w-]{8,4000}+\.[\w-]{16,}"),
    _Shape("a GitHub token", "gh[pousr]_", _ALNUM + "{36,}", width=4),
    _Shape("a GitHub token", "github_pat_", r"\w{82,}"),
    _Shape("a GitLab token", "glpat-", r"(?=.{0,19}[A-Z])[\w-]{20,}(?:\.[0-9a-z]{2,9}){0,2}"),
    _Shape("an Azure DevOps token", _ALNUM + "{76}A", f"ZDO{_ALNUM}{{4}}{_END}", width=77),
    _Shape("an Entra client secret", r"[\w~.-]{3}[78]Q~", r"[\w~.-]{31,34}(?![\w~-])", width=6),
    _Shape(_AWS, "A", "(?:KIA|SIA(?=[A-Z]{0,15}[0-9]))[A-Z0-9]{16}" + _END),
    _Shape(_GOOGLE, "A", r"Iza[\w-]{35}(?![\w-])"),
    _Shape("an Anthropic key", "sk-", r"ant-[a-z]{3,5}[0-9]{2}-[\w-]{80,}"),
    _Shape("an OpenAI key", "sk-", r"(?:proj|svcacct|admin)-[\w-]{80,}"),
    _Shape("an OpenAI key", "sk-", f"{_ALNUM}{{20}}T3BlbkFJ{_ALNUM}{{20}}"),
    _Shape("a Hugging Face token", "hf_", "[A-Za-z]{34}" + _END),
    _Shape("an npm token", "npm_", _ALNUM + "{36}" + _END),
    _Shape("a PyPI token", "pypi-", r"AgEIcHlwaS5vcmc[\w-]{50,}"),
    _Shape("a RubyGems key", "rubygems_", "[0-9a-f]{48}" + _END),
    _Shape("a Slack token", "xox[bp]-", f"(?:[0-9]{{10,13}}-){{2,3}}{_ALNUM}{{24,}}", width=5),
    _Shape("a Stripe key", "[sr]k_live_", _ALNUM + "{24,}", width=8),
    _Shape("a DigitalOcean token", "do[opr]_v1_", "[0-9a-f]{64}" + _END, width=7),
    _Shape(_KEY, "-----", "BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"),
)
# Every shape that is split at the character passes its sieve, which saves trying each in turn.
_SIEVES = {
    "_": r"(?<=[a-z1]_)(?=\w{5}[\w-]{19})",
    "-": r"(?:(?<=[a-z]-)(?=[\w-]{20})|(?=BEGIN))",
    "A": "(?=[IKSZ][IDz])",
}

# A token does not start inside a word, but it may follow an escape such as `\n` or `%3A`.
_WORD_START = lazy_pattern(
    rb"(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})|(?<=\\u00[0-9A-Fa-f]{2})"
)
_PLACEHOLDER = lazy_pattern(
    rb"(?i:example|sample|dummy|placeholder|redacted|xxxxxx|abcdefg|1234567)"
    rb"|0{8}|fake|FAKE|your|YOUR|test|TEST"
)
_FEWEST_CHARACTERS = 4
# A signed URL names its AWS key without the secret half. Firebase and Maps keys are made to ship.
_IN_SIGNED_URL = (b"Credential=", b"AWSAccessKeyId=")
_SHIPPED_KEY = lazy_pattern(rb"(?i)firebase|mobilesdk_app_id|GOOGLE_APP_ID|authDomain|maps\.google")
_NEARBY = 1000

_KEY_WORD = lazy_pattern(
    rb"\\{1,4}[nrt]|&#\w{2,3};|((?:[A-Za-z0-9+/=]|\\{1,4}(?:/|u00(?:2[BbFf]|3[Dd])))++)"
)
_ESCAPED = lazy_pattern(rb"\\+(?:u00(..))?")
_SHORTEST_LINE, _SHORTEST_KEY, _LONGEST_KEY = 48, 60, 64 * 1024
_LONGEST_GAP = 300
"""Room between two lines of a key for its headers, indentation and a language's quoting."""
_LONGEST_EXCERPT = 200
"""The longest part of a key that is let through, since documentation often shows its start."""


@cache
def _searches() -> list[re.Pattern[bytes]]:
    """One search for each character that shapes are split at. Group `sN` is shape number N."""
    choices: dict[str, list[str]] = {}
    for number, shape in enumerate(_SHAPES):
        choice = f"(?<={shape.before})(?P<s{number}>{shape.after})"
        choices.setdefault(shape.before[-1], []).append(choice)
    return [
        re.compile(f"{at}{_SIEVES.get(at, '')}(?:{'|'.join(some)})".encode())
        for at, some in choices.items()
    ]


def sightings(text: bytes) -> Iterator[ShapeMatch]:
    for search in _searches():
        for match in search.finditer(text):
            shape = _SHAPES[int((match.lastgroup or "")[1:])]
            start, end = match.start() - shape.lead, match.end()
            if shape.kind == _KEY:
                yield from _key_after(text, end)
            elif _is_token(text, start, end, shape.kind):
                yield ShapeMatch(shape.kind, text[start:end], ((start, end),))


def _is_token(text: bytes, start: int, end: int, kind: str) -> bool:
    if not _WORD_START.match(text, start) or _is_placeholder(text[start:end]):
        return False
    if kind == _AWS:
        return not text.endswith(_IN_SIGNED_URL, 0, start)
    return kind != _GOOGLE or not _SHIPPED_KEY.search(text, max(0, start - _NEARBY), end + _NEARBY)


def _is_placeholder(token: bytes) -> bool:
    # Only the start is read, as the odds of a word by chance grow with a token's length.
    return bool(_PLACEHOLDER.search(token, 0, 64)) or len(set(token[-16:])) < _FEWEST_CHARACTERS


def _key_after(text: bytes, start: int) -> Iterator[ShapeMatch]:
    """The key whose BEGIN line ends at `start`, if a body follows, however it is quoted."""
    marker = text.find(b"-----", start, start + _LONGEST_KEY)
    lines: list[Span] = []
    tail: list[Span] = []
    reached = start
    for word in _KEY_WORD.finditer(text, start, marker if marker >= 0 else start + _LONGEST_KEY):
        if word.start() - reached > _LONGEST_GAP:
            break
        if len(word[1] or b"") >= _SHORTEST_LINE:
            lines.append(word.span())
            tail, reached = [], word.end()
        elif len(word[1] or b"") >= 4:
            tail.append(word.span())
    body = _ESCAPED.sub(_unescaped, b"".join(text[first:last] for first, last in lines))
    is_closed = 0 <= marker - reached <= _LONGEST_GAP and text.startswith(b"-----END", marker)
    is_cut_short = not is_closed or b"..." in text[start:marker]
    is_long = len(body) >= (_LONGEST_EXCERPT if is_cut_short else _SHORTEST_KEY)
    if is_long and all(re.search(kind, body) for kind in (b"[A-Z]", b"[a-z]", b"[0-9]")):
        yield ShapeMatch(_KEY, body, (*lines, *(tail if is_closed else tail[:1])))


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)]) if escape[1] else b""
