"""The variables that keep each language's tools on the copy's source, and out of the checkout."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from closeout.operations.prove.stage import Stage

_HOOK = Path(__file__).with_name("python_hook.py")
_PYTHON_PROJECTS = ("pyproject.toml", "setup.py", "setup.cfg")
_PYTEST_GOES_ON = "--continue-on-collection-errors --maxfail=0"
"""Otherwise a file that cannot be imported, or with `-x` a failure, stops the other tests."""


def toolchain_variables(
    stage: Stage, code: Iterable[str], given: Mapping[str, str]
) -> dict[str, str]:
    """`code` has the changed paths of the product. `given` is the rest of the environment."""
    hook = _hook_folder(stage)
    hook.mkdir()
    (hook / "sitecustomize.py").write_bytes(_HOOK.read_bytes())
    packages = dict(filter(None, (_package_of(stage.checkout, path) for path in code)))
    places = (f"{stage.checkout}/", f"{stage.root}/", *map("=".join, packages.items()))
    (hook / "places").write_bytes(os.fsencode("\0".join(places)))
    return {
        "PWD": str(stage.root),
        "PYTHONPATH": os.pathsep.join(filter(None, (str(hook), given.get("PYTHONPATH")))),
        # A virtual environment is linked, so bytecode would be written into the checkout.
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_ADDOPTS": f"{given.get('PYTEST_ADDOPTS', '')} {_PYTEST_GOES_ON}",
        # Otherwise `uv run` would point the user's environment at the copy.
        "UV_NO_SYNC": "1",
        # Cargo keeps its dependencies built from run to run, but never in a folder of the user's.
        "CARGO_TARGET_DIR": str(stage.scratch / "cargo"),
    }


def keeping_hook(script: str, stage: Stage) -> str:
    """The command with the hook put first in any PYTHONPATH that it sets for itself."""
    first = f"PYTHONPATH={shlex.quote(str(_hook_folder(stage)))}{os.pathsep}"
    return re.sub(r"(?<![\w${])PYTHONPATH=", lambda _: first, script)


def was_hook_loaded(stage: Stage) -> bool:
    return (_hook_folder(stage) / "loaded").exists()


def _hook_folder(stage: Stage) -> Path:
    return stage.scratch / "python"


def _package_of(checkout: Path, path: str) -> tuple[str, str] | None:
    """The name of the installable Python package that a file is in, and the folder around it."""
    file = Path(path)
    inner = (folder for folder in file.parents[-2::-1] if _has(checkout / folder, "__init__.py"))
    top = next(inner, None) or (file.with_suffix("") if file.suffix == ".py" else None)
    project = next((f for f in file.parents if _has(checkout / f, *_PYTHON_PROJECTS)), None)
    if top is None or project is None or project not in top.parents:
        return None
    parts = top.relative_to(project).parts
    return ".".join(parts[1:] if parts[0] in ("src", "lib") else parts), str(top.parent)


def _has(folder: Path, *names: str) -> bool:
    return any((folder / name).is_file() for name in names)
