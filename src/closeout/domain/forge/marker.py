"""Hidden, versioned markers by which closeout knows what it created."""

import hashlib
import re
from urllib.parse import quote, unquote

from msgspec import Struct
from msgspec.structs import asdict

_FIELDS = r"closeout:v1((?: [a-z]+=\S*)+)"


class Marker(Struct, frozen=True, eq=False):
    """The hidden comment by which closeout recognises what it created.

    Two are equal when their workflow, key and kind of comment are. The rest changes with each push.
    """

    workflow: str
    key: str = ""
    comment: str = ""
    """The kind of comment that the marker is on. Empty on anything else."""
    author: str = ""
    """On a pull request, the fingerprint of its first commit's author when it was published."""
    change: str = ""
    """On a pull request, the identity of the change that was published. 0.1.0 wrote none."""
    head: str = ""
    """The start of the hash that closeout left the branch at, if the branch was all its own."""
    next: str = ""
    """The same for a commit that is about to be pushed, in case the run then ends early."""
    draft: str = ""
    """Set while the pull request is a draft only because its work is unfinished."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Marker) and self._identity == other._identity

    def __ne__(self, other: object) -> bool:  # Struct's own does not follow `__eq__`.
        return not self == other

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[str, str, str]:
        return self.workflow, self.key, self.comment

    def records(self, commit: str | None) -> bool:
        """Whether closeout itself put the branch at this commit."""
        return bool(commit) and brief(commit or "") in (self.head, self.next)

    def __str__(self) -> str:
        # Percent-encoding leaves no space or `>` that could end an HTML comment.
        pairs = ((k, quote(v, safe="/", errors="replace")) for k, v in asdict(self).items() if v)
        return "closeout:v1" + "".join(f" {name}={value}" for name, value in pairs)

    def stamp(self, body: str) -> str:
        """Puts the marker at the start of a text, where it survives if the text is cut short."""
        return f"<!-- {self} -->\n\n{body}".rstrip()


def read_marker(body: str) -> Marker | None:
    """Reads the marker at the very start of a text. One elsewhere may be quoted, and is ignored."""
    return _marker(re.match(rf"\s*<!-- {_FIELDS} -->", body))


def find_marker(text: str) -> Marker | None:
    """Finds the last marker on a line of its own, in text that cannot hide one in a comment."""
    lines = (re.fullmatch(_FIELDS, line.strip()) for line in reversed(text.split("\n")))
    return _marker(next(filter(None, lines), None))


def _marker(found: re.Match[str] | None) -> Marker | None:
    pairs = (pair.partition("=") for pair in (found[1].split() if found else ()))
    values = {name: unquote(value) for name, _, value in pairs}
    if not values.get("workflow"):
        return None
    return Marker(*(values.get(name, "") for name in Marker.__struct_fields__))


def restamped(body: str, marker: Marker) -> str:
    """The text with this marker in place of the one that it starts with, if any."""
    return marker.stamp(re.sub(rf"\A\s*<!-- {_FIELDS} -->\s*", "", body))


def branch_stem(workflow: str = "", key: str = "") -> str:
    """How the names of the branches that closeout makes for a workflow and a key start."""
    flow, rest = (re.sub(r"[^a-z0-9]+", "-", word.lower()).strip("-") for word in (workflow, key))
    return "closeout/" + "".join(f"{w}-" for w in ("" if flow == "closeout" else flow, rest) if w)


def brief(commit: str) -> str:
    """As much of a commit's hash as a marker keeps."""
    return commit[:16]


def fingerprint(email: str) -> str:
    return hashlib.sha256(email.casefold().encode(errors="replace")).hexdigest()[:16]
