"""The repository's stashes, which all of its worktrees share."""

import re
from datetime import datetime

from msgspec import Struct

from closeout.git.checkout import Checkout
from closeout.git.trees import Trees


class Stash(Struct, frozen=True):
    """One entry of `git stash list`."""

    name: str
    commit: str
    at: datetime
    branch: str | None
    """The branch that it was made on."""


def stashes(checkout: Checkout) -> list[Stash]:
    """The stashes, newest first."""
    return [
        Stash(f"stash@{{{number}}}", entry.sha, entry.at, _branch(entry.message))
        for number, entry in enumerate(reversed(checkout.reflog("refs/stash")))
    ]


def _branch(message: str) -> str | None:
    found = re.match(r"(?:WIP on|On) ([^\s:]+):", message)
    return found[1] if found else None


def stashed_change(checkout: Checkout, trees: Trees, stash: str) -> tuple[str, str, set[str]]:
    """The commit that a stash was made on, all that it holds, and which files were untracked."""
    before, _, *untracked = checkout.parents(stash)
    loose = {each.path: each.new for tree in untracked for each in trees.differences(None, tree)}
    return before, trees.changed(stash, loose) if loose else stash, set(loose)
