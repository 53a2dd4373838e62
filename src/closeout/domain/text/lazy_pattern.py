"""Regular expressions that are compiled when they are first used.

A long pattern takes up to a millisecond to compile, and most runs use few of them.
"""

import re
from typing import AnyStr, cast


class LazyPattern:
    """Stands in for a compiled pattern. Call its methods, as `re`'s functions do not take it."""

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):  # `copy` and `pickle` ask for these before there is a pattern.
            raise AttributeError(name)
        method = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return method


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast(re.Pattern[AnyStr], LazyPattern(pattern, flags))
