"""The providers and seeds that a test runs with, and which of those runs are extra tests."""

import re
import zlib
from collections import defaultdict

import pytest

SERVERS = ["gh", "az"]
"""The names of the fixtures that serve a fake provider."""

OVER_HTTP = pytest.mark.parametrize("forge", SERVERS, indirect=True)
"""For a test that needs what only the fake servers have, such as pages or a failing request."""


def seeds(*, usual, in_ci, in_all=0):
    """Parametrizes `seed` from 0 up. Those that even CI leaves out belong to the sweep."""
    marks = [()] * usual + [pytest.mark.extra] * (in_ci - usual)
    marks += [pytest.mark.sweep] * (in_all - in_ci)
    return pytest.mark.parametrize("seed", [pytest.param(n, marks=m) for n, m in enumerate(marks)])


def marks_of(item):
    return {mark.name for mark in item.iter_markers()}


def repeats(items):
    """The runs that repeat a test on another provider, or a sampled test with another case."""
    tests = defaultdict(list)
    for item in items:
        tests[_test_of(item)].append(item)
    usual = {_usual(test, runs) for test, runs in tests.items()}
    return [item for item in items if item not in usual]


def _provider_of(item):
    return item.callspec.params.get("forge") if hasattr(item, "callspec") else None


def _test_of(item):
    """The run's name, without what it may differ in from its repeats."""
    name, _, case = item.nodeid.partition("[")
    if "sampled" in marks_of(item):
        return name
    provider = _provider_of(item)
    return name + (re.sub(rf"\b{provider}\b", "", case, count=1) if provider else case)


def _usual(test, runs):
    """A decision runs in memory where it can. The other tests are spread over their providers."""
    providers = list(dict.fromkeys(map(_provider_of, runs)))
    chosen = providers[zlib.crc32(test.encode()) % len(providers)]
    if "memory" in providers and "/contract/" not in test:
        chosen = "memory"
    return next(run for run in runs if _provider_of(run) == chosen)
