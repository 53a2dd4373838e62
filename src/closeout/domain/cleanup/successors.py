"""Finds the pull requests that could make another one redundant. Titles are never compared."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, takewhile
from typing import Literal

from msgspec import Struct

from closeout.domain.cleanup.facts import ListedPull, Successor
from closeout.domain.cleanup.proof import MergeEffect
from closeout.domain.forge.repository import ChangeRequestState
from closeout.domain.text.words import listing

MOST_TRIES = 5
"""How many leads of one kind a pull request gets. It keeps the cost linear on a busy file."""

_CONFLICTS = "It conflicts with the base."
_LABEL = re.compile(r"superseded-by:\s*[#!]?([1-9][0-9]{0,8})", re.IGNORECASE)


class SuccessorLead(Struct, frozen=True):
    """A possible successor, and the kind of sign that points to it."""

    id: str
    kind: Literal["label", "key", "contains", "issue"]
    head: str | None = None
    """The commit that git showed to contain the change."""


class Vetted(Struct, frozen=True):
    """A pull request, and whether it is fit to succeed any other."""

    listed: ListedPull
    flaw: str | None = None
    paths: frozenset[str] = frozenset()
    """The files in which it does work."""
    unread: bool = False
    """Whether the remote failed while it was being read, in which case it may yet be fit."""


def _key(pull: ListedPull) -> tuple[str, str, str] | None:
    marker = pull.marker
    return (pull.base, marker.workflow, marker.key) if marker and marker.key else None


def has_key(pull: ListedPull) -> bool:
    return _key(pull) is not None


def labelled(pull: ListedPull) -> list[SuccessorLead]:
    return [
        SuccessorLead(found[1], "label")
        for name in pull.labels
        if (found := _LABEL.fullmatch(name))
    ]


class SuccessorIndex:
    """The owned pull requests, open and merged, newest first, by key and by path."""

    def __init__(self, owned: Iterable[ListedPull], paths: Mapping[str, frozenset[str]]) -> None:
        self._paths = paths
        self._by_key: dict[object, list[ListedPull]] = defaultdict(list)
        self._by_path: dict[object, list[ListedPull]] = defaultdict(list)
        for pull in sorted(owned, key=lambda pull: pull.age_order, reverse=True):
            if pull.state is ChangeRequestState.DRAFT:
                continue
            if key := _key(pull):
                self._by_key[key].append(pull)
            for path in paths.get(pull.id, ()):
                self._by_path[pull.base, path].append(pull)

    def same_key(self, pull: ListedPull, named: str = "") -> list[SuccessorLead]:
        """Newer pull requests with the same key. `named`, which the mark points to, comes first."""
        newer = (other.id for other in _newer(self._by_key.get(_key(pull), []), pull))
        ids = sorted(newer, key=lambda other: other != named) if named else newer
        return [SuccessorLead(other, "key") for other in islice(ids, MOST_TRIES)]

    def may_contain(self, pull: ListedPull) -> list[ListedPull]:
        """Newer pull requests that touch every file of this one, and so may contain its change."""
        paths = self._paths.get(pull.id, frozenset())
        groups = (self._by_path.get((pull.base, path), []) for path in paths)
        rarest = islice(_newer(min(groups, key=len, default=[]), pull), 20 * MOST_TRIES)
        return list(islice((o for o in rarest if paths <= self._paths[o.id]), MOST_TRIES))


def _newer(newest_first: list[ListedPull], than: ListedPull) -> Iterator[ListedPull]:
    return takewhile(lambda other: other.age_order > than.age_order, newest_first)


def name_of(pull: ListedPull) -> str:
    """A pull request's number, or the name of a branch that stands in for one."""
    return f"#{pull.id}" if pull.id.isdecimal() else pull.id


def unfit_by_provider(other: Successor) -> str | None:
    state = other.listed.state
    flaws = (
        (state is ChangeRequestState.CLOSED, "It was closed without being merged."),
        (state is ChangeRequestState.DRAFT, "It is a draft."),
        (state.is_open and other.failing, "Its checks fail."),
        (state.is_open and other.conflicts, _CONFLICTS),
        (other.changes_requested, "Changes to it are requested."),
    )
    return next((flaw for applies, flaw in flaws if applies), None)


def unfit_by_git(offer: MergeEffect) -> str | None:
    flaws = (
        (offer.conflicts, _CONFLICTS),
        (offer.reverted, "It was merged, but the base has since lost all or part of its change."),
        (not offer.paths, "It changes nothing in the base."),
        (not offer.real, "It changes only blank space, or files that closeout wrote."),
    )
    return next((flaw for applies, flaw in flaws if applies), None)


def supersedes(
    other: Vetted, pull: ListedPull, lead: SuccessorLead, paths: frozenset[str]
) -> str | None:
    """Why `other` replaces `pull`, or None if the lead does not hold for both as they are now."""
    listed = other.listed
    if other.flaw or listed.id == pull.id or listed.base != pull.base:
        return None
    name = f"{name_of(listed)} ({listed.state.lower()})"
    if lead.kind == "label":
        return f"A label names {name} as its successor." if lead in labelled(pull) else None
    if lead.kind == "contains":
        return f"The newer {name} contains its whole change." if listed.head == lead.head else None
    if lead.kind == "issue":
        return f"The newer {name} closes the same issues."
    shared = sorted(paths & other.paths)
    if shared and has_key(pull) and _key(listed) == _key(pull):
        return f"The newer {name} has the same workflow and key, and changes {listing(shared, 3)}."
    return None
