"""Works out which landed changes were taken back. Words only suggest one, and git has to agree."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import timedelta

from closeout.domain.report.landings import Landing

_SHORT_HASH = 7
_COMMIT = re.compile(r"\breverts commit\s+([0-9a-f]{7,64})\b", re.IGNORECASE)
_PULL = re.compile(r"^Reverts (?:[\w.-]+/[\w.-]+)?[#!](\d+)", re.MULTILINE)
_QUOTED = re.compile(r'Revert "(.*)"')
_NUMBER = re.compile(r"[#!](\d+)")
_SUFFIX = re.compile(r" \(#\d+\)$")
_UNDOING = re.compile(r"\b(?:revert|roll(?:ed|s)? ?back|undo|back(?:ed|s)? out)", re.IGNORECASE)
_RELEASING = re.compile(r"\b(?:bump|release|version)", re.IGNORECASE)
_SOON = timedelta(days=30)

Mirror = tuple[Hashable, Hashable]
"""What identifies a change, and what would identify its exact opposite."""


def named_targets(landings: Sequence[Landing]) -> dict[int, list[int]]:
    """For each landing's place, the places of the older ones that it says it reverts.

    A landing of several commits is named once at least half of those commits have been.
    """
    known: dict[str, int] = {}
    parts: dict[str, int] = {}
    wanting: dict[int, int] = {}
    found = {}
    for place in reversed(range(len(landings))):
        landing, named = landings[place], []
        for name in _said(landing):
            if name in known:
                named.append(known[name])
            elif (whole := parts.pop(name, None)) is not None:
                wanting[whole] -= 1
                named += [whole] * (wanting[whole] <= 0)
        if named:
            found[place] = list(dict.fromkeys(named))
        heading = landing.heading
        known[landing.last.sha[:_SHORT_HASH]] = known[f'"{_plain(heading.title)}"'] = place
        if heading.number:
            known[f"#{heading.number}"] = place
        own = [commit.sha[:_SHORT_HASH] for commit in landing.commits if len(commit.parents) < 2]
        parts |= dict.fromkeys(own, place)
        wanting[place] = (len(own) + 1) // 2
    return found


def mirrored_targets(mirrors: Mapping[int, Mirror]) -> dict[int, int]:
    """For each place, that of the nearest older landing whose exact opposite it is."""
    known: dict[Hashable, int] = {}
    found = {}
    for place in sorted(mirrors, reverse=True):
        change, opposite = mirrors[place]
        if opposite in known:
            found[place] = known[opposite]
        known[change] = place
    return found


def is_taking_back(opposite: Landing, change: Landing) -> bool:
    """Whether a change's exact opposite is a revert.

    One that does not say so may be a version that moves on, or a workaround that has had its day.
    """
    title, gap = opposite.heading.title, opposite.last.committed_at - change.last.committed_at
    return bool(_UNDOING.search(title)) or (gap <= _SOON and not _RELEASING.search(title))


def with_an_opposite(mirrors: Mapping[int, Mirror]) -> list[int]:
    """The places of those changes that have an opposite among the others."""
    places = defaultdict(set)
    for place, (change, _) in mirrors.items():
        places[change].add(place)
    return [
        place
        for place, (change, opposite) in mirrors.items()
        if len(places.get(opposite, ())) > (change == opposite)
    ]


def standing(
    targets: Mapping[int, Sequence[int]], undoes: Callable[[int, int], bool]
) -> dict[int, int]:
    """The place of each reverted landing's revert. A revert that was itself reverted is void."""
    undone: dict[int, int] = {}
    for place in sorted(targets):
        if place not in undone:
            fresh = [target for target in targets[place] if target not in undone]
            undone |= {target: place for target in fresh if undoes(place, target)}
    return undone


def _said(landing: Landing) -> Iterator[str]:
    title = landing.heading.title
    for text in (landing.heading.body, landing.last.message, *(c.message for c in landing.commits)):
        if "evert" in text:
            yield from (sha[:_SHORT_HASH].lower() for sha in _COMMIT.findall(text))
            yield from (f"#{number}" for number in _PULL.findall(text))
    if re.search(r"\brevert", title, re.IGNORECASE):
        yield from (f"#{number}" for number in _NUMBER.findall(title))
        yield from (f'"{_plain(quoted)}"' for quoted in _QUOTED.findall(title))


def _plain(title: str) -> str:
    return _SUFFIX.sub("", title)
