"""The providers and seeds that a test runs with, and which of those runs are extra tests."""

import re
import zlib
from collections import defaultdict

import pytest

OVER_HTTP = pytest.mark.parametrize("forge", ["gh", "az"], indirect=True)
"""For a test that needs what only the fake servers have, such as pages or a failing request."""


def seeds(*, usual, in_ci, in_all=0):
    """Parametrizes `seed` from 0 up. Those that even CI leaves out belong to the sweep."""
    marks = [()] * usual + [pytest.mark.extra] * (in_ci - usual)
    marks += [pytest.mark.sweep] * (in_all - in_ci)
    return pytest.mark.parametrize("seed", [pytest.param(n, marks=m) for n, m in enumerate(marks)])


def repeats(items):
    """The runs that repeat a test on another provider. One run of each test is not among them."""
    runs = defaultdict(dict)
    for item in items:
        spec = getattr(item, "callspec", None)
        if spec and "forge" in spec.params:
            provider = spec.params["forge"]
            runs[re.sub(rf"\b{provider}\b(?=[]-])", "", item.nodeid, count=1)][provider] = item
    return [
        item
        for test, by_provider in runs.items()
        for provider, item in by_provider.items()
        if provider != _usual(test, sorted(by_provider))
    ]


def _usual(test, providers):
    """A decision runs in memory where it can. The other tests are spread over their providers."""
    if "memory" in providers and "/contract/" not in test:
        return "memory"
    return providers[zlib.crc32(test.encode()) % len(providers)]
