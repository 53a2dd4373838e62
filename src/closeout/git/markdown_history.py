"""The Markdown files that each commit of a range changes, with renames followed."""

import re
from collections.abc import Sequence

from msgspec import Struct

from closeout.git.checkout import Checkout
from closeout.git.runner import encode

_MARKDOWN = tuple(f":(icase)*.{suffix}" for suffix in ("md", "markdown", "mdx"))
_PATTERNS = {"GIT_LITERAL_PATHSPECS": "0"}
_FILE_MODES = ("100644", "100755")
_RECORD = re.compile(
    r"(?P<commit>\w+)\0|:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0(?P<old>[^\0]*)|\w)\0(?P<new>[^\0]*)\0"
)


class Version(Struct, frozen=True):
    """One content of one file."""

    path: str
    blob: str


class Revision(Struct, frozen=True):
    """One file before and after a commit. A side is None where it is absent, or a link."""

    before: Version | None
    after: Version | None


def commits_between(checkout: Checkout, base: str, head: str) -> dict[str, list[str]]:
    """Each commit that `head` adds, oldest first, with its parents."""
    walk = ("rev-list", "--topo-order", "--reverse", "--parents", head, f"^{base}", "--")
    return {commit: parents for commit, *parents in map(str.split, checkout.git.lines(*walk))}


def revisions(checkout: Checkout, pairs: Sequence[tuple[str, str]]) -> list[list[Revision]]:
    """For each (commit, the commit to compare it with or else ""), what differs."""
    text = checkout.git.run(
        *("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "-M", "--no-abbrev"),
        *("--", *_MARKDOWN),
        stdin=encode("".join(f"{' '.join(filter(None, pair))}\n" for pair in pairs)),
        env=_PATTERNS,
    ).text
    found: list[list[Revision]] = []
    for m in _RECORD.finditer(text):
        if m["commit"]:
            found.append([])
        else:
            before = Version(m["old"] or m["new"], m[4]) if m[2] in _FILE_MODES else None
            after = Version(m["new"], m[5]) if m[3] in _FILE_MODES else None
            found[-1].append(Revision(before, after))
    return found


def markdown_files(checkout: Checkout) -> list[str]:
    """The Markdown files on disk that git tracks, or does not ignore."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *_MARKDOWN)
    return checkout.git.run(*listing, env=_PATTERNS).text.split("\0")[:-1]


def files_at(checkout: Checkout, commit: str) -> dict[str, Version]:
    rows = re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)", checkout.git.run("ls-tree", "-rz", commit).text)
    return {path: Version(path, blob) for mode, blob, path in rows if mode in _FILE_MODES}
