"""Decides what the copy of a checkout gets of each folder and file that git does not track."""

import re
from collections.abc import Collection
from enum import Enum, auto

_CACHES = re.compile(
    r"__pycache__|\.(?:pytest|mypy|ruff)_cache|\.(?:hypothesis|tox|nox|cache|parcel-cache|turbo)"
    r"|\.(?:nx|vite|vite-temp|vitest|gradle|nyc_output|closeout-results\d*)|htmlcov|TestResults"
)
_BUILT = ("dist", "build", "lib", "out", "esm", "cjs", "_build", ".build", ".next")


class Treatment(Enum):
    COPY = auto()
    LINK = auto()
    """Installed dependencies, which are large and the same for every version."""
    LINK_EACH = auto()
    """A folder of packages, some of which may be links back into the repository."""
    OMIT = auto()
    """A cache, or the output of a tool that builds what it needs before it tests."""
    OMIT_STALE = auto()
    """It may be built from the changed source, and so would hold one version for every run."""


def treatment_of(
    name: str, inside: Collection[str], beside: Collection[str], *, is_near_change: bool
) -> Treatment:
    """`inside` and `beside` are the names in the folder and in its parent.

    It is near the change if changed code lies anywhere beneath its parent.
    """
    if "pyvenv.cfg" in inside or "conda-meta" in inside:
        return Treatment.LINK
    if name == "node_modules":
        return Treatment.LINK_EACH
    is_rebuilt = name in ("target", "obj") or (name == "bin" and "obj" in beside)
    if is_cache(name) or is_rebuilt or "CACHEDIR.TAG" in inside or "CMakeCache.txt" in inside:
        return Treatment.OMIT
    return Treatment.OMIT_STALE if name in _BUILT and is_near_change else Treatment.COPY


def is_cache(folder: str) -> bool:
    return bool(_CACHES.fullmatch(folder))


def is_omitted_file(name: str) -> bool:
    """TypeScript would take its record of the last build to mean that nothing needs building."""
    return name.endswith(".tsbuildinfo")
