"""Fills a copy that has only commits with the folders and files that one change touches.

git would fetch a missing folder by itself, but with all that lies below it. Asking level by level
keeps the transfer in step with the change, however large the repository is.
"""

import re
from collections.abc import Collection

from closeout.git.blobs import read_all
from closeout.git.checkout import Checkout
from closeout.git.runner import FETCH, encode

ONLY_COMMITS = "--filter=tree:0"
"""GitHub and Azure Repos both offer this filter. An object that is asked for by name passes it."""

_Pair = tuple[str | None, str | None]


class PartialCopy:
    def __init__(self, copy: Checkout) -> None:
        self._git = copy.git.using({})
        # To have a commit is not to have its files, so the server is told of none.
        self._git.configure("fetch.negotiationAlgorithm", "noop")

    def fetch_folders(self, old: str | None, new: str) -> None:
        """Gets each folder that differs between two commits."""
        commits = read_all(self._git.run, {name for name in (old, new) if name})
        roots = {name: raw.split()[1].decode() for name, raw in commits.items()}
        pairs: set[_Pair] = {(roots.get(old or ""), roots[new])}
        while pairs:
            names = {name for pair in pairs for name in pair if name}
            self.fetch(names)
            trees = read_all(self._git.run, names)
            inner = {name: _folders(name, raw) for name, raw in trees.items()}
            sides = [(inner.get(one or "", {}), inner.get(other or "", {})) for one, other in pairs]
            below = {(a.get(name), b.get(name)) for a, b in sides for name in a | b}
            pairs = {(one, other) for one, other in below if one != other}

    def fetch(self, objects: Collection[str]) -> None:
        """Gets these objects and no others. A server with no filters has sent them already."""
        if not objects:
            return
        here = self._git.lines("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
        if absent := sorted(set(objects) - set(here)):
            names = encode("\n".join(absent))
            self._git.run(*FETCH, ONLY_COMMITS, "--stdin", "--", "origin", stdin=names)


def is_partial(checkout: Checkout) -> bool:
    """Whether it is a clone that fetches what it lacks by itself, one file at a time."""
    return any(key.endswith((".promisor", ".partialclone")) for _, key, _ in checkout.git.settings)


def _folders(name: str, raw: bytes) -> dict[bytes, str]:
    """The folders in a tree object, whose entries hold hashes as long as its own."""
    entries = re.findall(rb"(?s)([0-7]+) ([^\0]*)\0(.{%d})" % (len(name) // 2), raw)
    return {entry: sha.hex() for mode, entry, sha in entries if int(mode, 8) == 0o40000}
