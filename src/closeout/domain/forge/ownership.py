"""Decides whether a branch holds only what closeout put there, so that it may be replaced.

The evidence is a commit's hash, which closeout writes in the pull request's marker before it
pushes. Any amend, rebase, merge or added commit gives another hash, whoever's name it carries.
Names count only where no hash could be kept: for a pull request of 0.1.0, and for a branch whose
run ended before its pull request was opened.
"""

import re
from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from closeout.domain.forge.marker import Marker, fingerprint

Identity = tuple[str, str]
"""The addresses of a commit's author and of its committer."""

# 0.1.0 ended a branch's name with the start of its tree's hash.
_NAMED_FOR_TREE = re.compile(r"closeout/(?:.*-)?([0-9a-f]{10})")


class BranchCommit(Struct, frozen=True):
    sha: str
    tree: str
    identity: Identity
    is_rewritten: bool = False
    """Whether it is a merge, or was committed at another time than it was written."""


class Branch(Struct, frozen=True):
    """A branch of the remote, and what its pull requests say of it."""

    name: str
    commits: Sequence[BranchCommit]
    """Those that the base lacks, newest first."""
    open_marker: Marker | None = None
    closed_markers: Sequence[Marker] = ()
    merged_heads: Collection[str] = ()


def is_replaceable(
    branch: Branch, own: Callable[[], Collection[Identity]], defaults: Collection[str] = ()
) -> bool:
    """`own` gives this job's identities. `defaults` are the addresses that 0.1.0 fell back on."""
    if not branch.commits or branch.commits[0].sha in branch.merged_heads:
        return True
    tip, marker = branch.commits[0], branch.open_marker
    if marker and (marker.head or marker.next):
        return marker.records(tip.sha)
    for closed in branch.closed_markers:
        if any(closed.records(commit.sha) for commit in branch.commits):
            return any(each.records(tip.sha) for each in branch.closed_markers)
    if any(commit.is_rewritten for commit in branch.commits):
        return False
    identities = {commit.identity for commit in branch.commits}
    if marker and not marker.change:
        named = _NAMED_FOR_TREE.fullmatch(branch.name)
        if named and marker.author and not tip.tree.startswith(named[1]):
            return False
        identities -= {
            (author, committer)
            for author, committer in identities
            if author == committer and (fingerprint(author) == marker.author or author in defaults)
        }
    return not identities or identities <= set(own())
