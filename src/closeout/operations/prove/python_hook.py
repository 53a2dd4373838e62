"""Makes Python import a project from the copy of its checkout, however the project is installed.

closeout does not import this file. It is the `sitecustomize` of each Python that the test command
starts, which may be an older one than closeout's own.
"""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_HERE = Path(__file__).parent
_PLACES = json.loads((_HERE / "places.json").read_text())
_CHECKOUT, _COPY = _PLACES["checkout"] + os.sep, _PLACES["copy"] + os.sep


def _in_copy(path: str) -> str:
    """The copy's counterpart of a path in the checkout. Any other path stays as it is."""
    real = os.path.realpath(path) + os.sep
    if not (Path(path).is_absolute() and real.startswith(_CHECKOUT)):
        return path
    twin = (_COPY + real[len(_CHECKOUT) :]).rstrip(os.sep)
    # The copy links to installed dependencies, which lead back to the checkout.
    return path if os.path.realpath(twin).startswith(_CHECKOUT) else twin


class _Finder:
    """Asks the finders that come after it, and corrects their answer."""

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :]
        finders = filter(None, (getattr(each, "find_spec", None) for each in later))
        spec = next(filter(None, (find(name, path, target) for find in finders)), None)
        return _corrected(name, spec) if spec else None


def _corrected(name: str, spec: ModuleSpec) -> ModuleSpec:
    origin = spec.origin if spec.has_location and spec.origin else ""
    if name in _PLACES["packages"] and "-packages" + os.sep in origin:
        return _required(name, PathFinder.find_spec(name, [_COPY + _PLACES["packages"][name]]))
    twin = _in_copy(origin)
    if twin != origin:
        return _required(name, spec_from_file_location(name, twin) if Path(twin).exists() else None)
    folders = list(spec.submodule_search_locations or ())
    if list(map(_in_copy, folders)) != folders:
        spec.submodule_search_locations = list(map(_in_copy, folders))
    return spec


def _required(name: str, spec: ModuleSpec | None) -> ModuleSpec:
    """A module that this version lacks must not be found in another."""
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return spec


def _run_hidden_sitecustomize() -> None:
    others = [entry for entry in sys.path if Path(entry) != _HERE]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


sys.path[:] = map(_in_copy, sys.path)
sys.meta_path.insert(0, _Finder)
_run_hidden_sitecustomize()
