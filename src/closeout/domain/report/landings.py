"""Cuts a base's first-parent line into the changes that landed on it."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from closeout.domain.report.commits import Heading, Logged, heading_of


class Landing(Struct, frozen=True):
    """One change on the line: a commit, a merge, or all the commits of a rebased pull request."""

    last: Logged
    before: str | None
    """The commit that it was made on. None where the history begins, or is cut short."""
    heading: Heading
    commits: tuple[Logged, ...]
    """The commits that hold its work. For a merge, they are those that it brought in."""


class Merged(Struct, frozen=True):
    """What the provider and git say of a merged pull request."""

    heading: Heading
    head: str | None
    base: str | None
    """The base's commit as the provider last noted it, which may be older than the merge."""
    own: Sequence[Logged]
    """The head's commits that the base lacks, since they were squashed or rebased."""


def landings_of(
    line: Sequence[Logged], side: Mapping[str, Logged], merged: Mapping[str, Merged]
) -> list[Landing]:
    """`line` and the result are newest first. `merged` is keyed by the commit of each merge.

    `side` holds the commits that the line's merges brought in.
    """
    places, seen = {commit.sha: n for n, commit in enumerate(line)}, {c.sha for c in line}
    brought = {}
    for commit in reversed(line):
        brought[commit.sha] = reached(side, commit.parents[1:], seen)
        seen.update(each.sha for each in brought[commit.sha])
    found, start = [], 0
    while start < len(line):
        last, end = line[start], start + 1
        if pull := merged.get(last.sha):
            end = _end_of(pull, line, start, places, merged.keys())
        heading, first = pull.heading if pull else heading_of(last), line[end - 1]
        commits = tuple(brought[last.sha] or line[start:end])
        found.append(Landing(last, next(iter(first.parents), None), heading, commits))
        start = end
    return found


def reached(
    graph: Mapping[str, Logged], tips: Sequence[str], without: Collection[str] = ()
) -> list[Logged]:
    """The commits of the graph that these tips lead to."""
    found: dict[str, Logged] = {}
    waiting = list(tips)
    while waiting:
        sha = waiting.pop()
        if sha in graph and sha not in found and sha not in without:
            found[sha] = graph[sha]
            waiting += graph[sha].parents
    return list(found.values())


def _end_of(
    pull: Merged,
    line: Sequence[Logged],
    start: int,
    places: Mapping[str, int],
    ends: Collection[str],
) -> int:
    """The place after a pull request's oldest commit. A rebase or a fast-forward leaves several."""
    last, end = line[start], start + 1
    copies = {commit.identity for commit in pull.own}
    forwarded_from = places.get(pull.base or "", 0) if last.sha == pull.head else 0
    if len(last.parents) > 1 or not (forwarded_from or last.identity in copies):
        return end
    while end < len(line) and line[end].sha not in ends:
        if end >= forwarded_from and line[end].identity not in copies:
            break
        end += 1
    return end
