"""Builds the wheel and the Azure DevOps extension."""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tarfile
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

from release import ReleaseError, numbers, released_image, require_digest

from closeout import __version__

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "azure-task"
_IMAGE_SOURCES = (
    *("Dockerfile", "LICENSE", "README.md", "pyproject.toml"),
    *("requirements/build.txt", "requirements/runtime.txt", "src"),
)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/build-extension", description=__doc__)
    add = parser.add_argument
    add("publisher", nargs="?", default="your-publisher", help="your id on the Marketplace")
    add("folder", nargs="?", type=Path, default=ROOT / "dist", help="where the files go")
    add(
        "--version",
        default=__version__,
        metavar="X.Y.Z",
        help="the version of the extension and its task; the Marketplace takes each only once",
    )
    add(
        "--task-id",
        metavar="GUID",
        help="another id for the task, if a publisher holds the usual one; `own` derives one from "
        "your publisher id, so that it is the same in every build",
    )
    add(
        "--image",
        default=released_image((ROOT / "action.yml").read_text(encoding="utf-8")),
        metavar="NAME@DIGEST",
        help="the image that the task pulls; on a release's tag, the default is that release's",
    )
    return parser.parse_args()


def task_id(usual: str, wanted: str | None, publisher: str) -> str:
    if wanted == "own":
        return str(uuid.uuid5(uuid.UUID(usual), publisher.casefold()))
    try:
        return str(uuid.UUID(wanted or usual))
    except ValueError:
        raise ReleaseError(f"--task-id {wanted} is neither a GUID nor `own`.") from None


def check(options: argparse.Namespace) -> None:
    major = numbers(__version__)[0]
    if numbers(options.version)[0] != major:
        raise ReleaseError(f"--version must start with {major}, or Closeout@{major} would break.")
    if max(numbers(options.version)) >= 2**31:
        raise ReleaseError(f"--version {options.version} has a number too large for Azure DevOps.")
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", options.publisher):
        raise ReleaseError(f"`{options.publisher}` is not a publisher's id. Its name will not do.")


def write_manifests(stage: Path, options: argparse.Namespace) -> None:
    task = json.loads((SOURCE / "task/task.json").read_bytes())
    task["id"] = task_id(task["id"], options.task_id, options.publisher)
    task["version"] = dict(zip(task["version"], numbers(options.version), strict=True))
    (stage / "task/task.json").write_text(json.dumps(task, indent=2))
    extension = json.loads((SOURCE / "vss-extension.json").read_bytes())
    extension |= {"version": options.version, "publisher": options.publisher}
    (stage / "vss-extension.json").write_text(json.dumps(extension))


def write_payload(folder: Path, image: str | None) -> Path:
    """Writes what the launcher installs, pulls or builds from, and returns the wheel."""
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}")
    (wheel,) = folder.glob("*.whl")
    own = f"./{wheel.name} --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}\n"
    (folder / "runtime.txt").write_text((ROOT / "requirements/runtime.txt").read_text() + own)
    (folder / "image.txt").write_text(f"{require_digest(image) if image else ''}\n")
    with tarfile.open(folder / "image.tgz", "w:gz") as context:
        for name in _IMAGE_SOURCES:
            context.add(ROOT / name, name, filter=lambda m: None if "__pycache__" in m.name else m)
    return wheel


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    done = subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode:
        raise ReleaseError(done.stdout)
    return done.stdout


def build(options: argparse.Namespace, stage: Path) -> None:
    check(options)
    shutil.copytree(
        SOURCE, stage, ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True
    )
    write_manifests(stage, options)
    wheel = write_payload(stage / "task/payload", options.image)
    output = options.folder.resolve()
    output.mkdir(parents=True, exist_ok=True)
    log = run(
        *(SOURCE / "node_modules/.bin/tfx", "extension", "create", "--no-prompt", "--no-color"),
        *("--manifest-globs", "vss-extension.json", "--output-path", output),
        cwd=stage,
    )
    if re.search(r"(?im)^warning", log):  # tfx only warns about a broken task.json.
        raise ReleaseError(log)
    shutil.copy(wheel, output)
    print(log)


def main() -> str | None:
    try:
        with TemporaryDirectory() as stage:
            build(parse(), Path(stage))
    except ReleaseError as error:
        return str(error)
    return None


if __name__ == "__main__":
    sys.exit(main())
