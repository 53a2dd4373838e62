"""Makes Python import a project from the copy of its checkout, however the project is installed.

closeout does not import this file. It is the `sitecustomize` of each Python that the test command
starts, which may be older than closeout's own. It loads as few modules as it can, since a test may
count them.
"""

# ruff: noqa: PTH110, PTH117, PTH120, PTH123

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

_HERE = os.path.dirname(__file__)
_CHECKOUT: str
_COPY: str
_PACKAGES: "dict[str, str]"
"""Each package that the change edits, and the folder of the copy that holds it."""


def _is_installed(path: str) -> bool:
    """The last of these is where setuptools links the files of a strict editable install."""
    return any(part in path for part in ("/site-packages/", "/dist-packages/", "/__editable__."))


def _is_in_checkout(real: str) -> bool:
    return real.startswith(_CHECKOUT) and not real.startswith(_COPY)


def _in_copy(path: str) -> str:
    """The copy's counterpart of a path in the checkout. Any other path stays as it is."""
    real = os.path.realpath(path) + "/"
    if not (os.path.isabs(path) and _is_in_checkout(real)) or _is_installed(real):
        return path
    twin = _COPY + real[len(_CHECKOUT) :]
    # The copy links to large folders, which lead back to the checkout.
    return path if _is_in_checkout(os.path.realpath(twin)) else twin.rstrip("/")


class _Finder:
    """Asks the finders that come after it, and corrects their answer."""

    @classmethod
    def find_spec(
        cls, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :]
        finders = filter(None, (getattr(each, "find_spec", None) for each in later))
        spec = next(filter(None, (find(name, path, target) for find in finders)), None)
        return _corrected(name, spec) if spec else None


def _corrected(name: str, spec: ModuleSpec) -> ModuleSpec:
    origin = spec.origin if spec.has_location and spec.origin else ""
    if name in _PACKAGES and _is_installed(origin):
        return _required(name, PathFinder.find_spec(name, [_COPY + _PACKAGES[name]]))
    twin = _in_copy(origin)
    if twin != origin:
        from importlib.util import spec_from_file_location

        found = spec_from_file_location(name, twin) if os.path.exists(twin) else None
        return _required(name, found)
    folders = list(spec.submodule_search_locations or ())
    if list(map(_in_copy, folders)) != folders:
        spec.submodule_search_locations = list(map(_in_copy, folders))
    return spec


def _required(name: str, spec: "ModuleSpec | None") -> ModuleSpec:
    """A module that this version lacks must not be found in another."""
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return spec


def _run_hidden_sitecustomize() -> None:
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != _HERE])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    with open(f"{_HERE}/places", "rb") as _file:
        _CHECKOUT, _COPY, *_PAIRS = os.fsdecode(_file.read()).split("\0")
    _PACKAGES = dict(pair.split("=", 1) for pair in _PAIRS)
    if os.access(_HERE, os.W_OK):
        open(f"{_HERE}/loaded", "wb").close()
    sys.path[:] = map(_in_copy, sys.path)
    sys.meta_path.insert(0, _Finder)
    _run_hidden_sitecustomize()
