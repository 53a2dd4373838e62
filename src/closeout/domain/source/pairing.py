"""Finds what became of each test: the same test, perhaps renamed or moved, or nothing."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from msgspec import Struct

from closeout.domain.source.model import Body, Function, Revision, Row
from closeout.domain.source.words import parts_of, share

_ALIKE = 0.6
_MOST_CANDIDATES = 30
"""A word that more new tests hold than this points to none of them. It keeps the cost linear."""


class Placed(NamedTuple):
    """A function, with the file that it is in."""

    revision: Revision
    function: Function

    @property
    def body(self) -> Body:
        return self.function.body or Body()

    @property
    def rows(self) -> tuple[Row, ...]:
        return self.function.rows + self.body.rows


class Pairing(Struct):
    pairs: list[tuple[Placed, Placed]]
    """Each test that is on both sides, as it was and as it is."""
    gone: list[Placed]
    new: list[Placed]

    def match(self, key: Callable[[Placed], Hashable]) -> None:
        waiting: dict[Hashable, deque[Placed]] = defaultdict(deque)
        for test in self.new:
            waiting[key(test)].append(test)
        self._take((old, same.popleft()) for old in self.gone if (same := waiting.get(key(old))))

    def match_alike(self) -> None:
        holders: dict[str, list[Placed]] = defaultdict(list)
        words = {test: _words(test) for test in self.gone + self.new} if self.gone else {}
        for test in self.new if self.gone else ():
            for word in words[test]:
                holders[word].append(test)
        scored = []
        for old in self.gone:
            sharing = (holders[word] for word in sorted(words[old]))
            near = Counter(t for tests in sharing if len(tests) <= _MOST_CANDIDATES for t in tests)
            for new, _ in near.most_common(5):
                likeness = min(share(words[old], words[new]), share(words[new], words[old]))
                if likeness >= _ALIKE:
                    scored.append((likeness, old, new))
        scored.sort(key=lambda each: -each[0])
        self._take((old, new) for _, old, new in scored)

    def _take(self, pairs: Iterable[tuple[Placed, Placed]]) -> None:
        taken: set[Placed] = set()
        for pair in pairs:
            if taken.isdisjoint(pair):
                taken.update(pair)
                self.pairs.append(pair)
        self.gone = [test for test in self.gone if test not in taken]
        self.new = [test for test in self.new if test not in taken]


def pair_tests(revisions: Iterable[Revision]) -> Pairing:
    pairing = Pairing([], [], [])
    for revision in revisions:
        pairing.gone += [Placed(revision, test) for test in revision.old.tests]
        pairing.new += [Placed(revision, test) for test in revision.new.tests]
    pairing.match(lambda t: (t.revision, t.function.qualified_name, t.function.digest))
    pairing.match(lambda t: (t.function.name, t.function.digest))
    pairing.match(lambda t: t.function.digest if t.body.checks else t)
    pairing.match(lambda t: (t.revision, t.function.qualified_name))
    pairing.match(lambda t: t.function.digest if t.body.shape == "works" else t)
    pairing.match(lambda t: (t.revision, t.function.name))
    pairing.match(lambda t: t.function.qualified_name)
    pairing.match_alike()
    pairing.match(lambda t: t.function.name)
    return pairing


def pair_helpers(revisions: Iterable[Revision]) -> list[tuple[Placed, Placed]]:
    """The edited helpers of tests that assert, each as it was and as it is."""
    pairs = []
    for revision in revisions:
        old, new = (
            [Placed(revision, f) for f in side.functions if f.body and not f.is_test]
            for side in (revision.old, revision.new)
        )
        names = Counter(each.function.qualified_name for each in old + new)
        before = {each.function.qualified_name: each for each in old if each.body.checks}
        for each in new:
            name = each.function.qualified_name
            if name in before and names[name] == 2:
                pairs.append((before[name], each))
    return pairs


def _words(test: Placed) -> frozenset[str]:
    return test.body.words | parts_of([test.function.name])
