"""The release workflow's decisions and its tag. Run it at the root of a full clone.

    python3 scripts/release.py plan BRANCH IMAGE   check that HEAD may be released
    python3 scripts/release.py tag IMAGE@DIGEST    push the tag, and print its commit

The tag's commit is a child of HEAD, on no branch, whose action.yml names the image. So the default
branch goes on building its own code. Only the standard library is used, as `tag` can write.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SAMPLES = "tests/compatibility/samples"
_VERSION = r"(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)"
_IMAGE = r"[a-z0-9][a-z0-9.:-]*(/[a-z0-9][a-z0-9._-]*)+"
_IDENTITY = ("-c", "user.name=closeout release", "-c", "user.email=release@closeout.invalid")


class ReleaseError(Exception):
    pass


def numbers(version: str) -> tuple[int, ...]:
    if not re.fullmatch(_VERSION, version):
        raise ReleaseError(f"The version {version} is not three numbers, as an Azure task needs.")
    return tuple(map(int, version.split(".")))


def require_newer(version: str, released: list[str]) -> None:
    wanted = numbers(version)
    if later := [other for other in released if numbers(other) >= wanted]:
        raise ReleaseError(
            f"{max(later, key=numbers)} is released. Raise the version in src/closeout/__init__.py."
        )


def require_digest(image: str) -> str:
    if not re.fullmatch(rf"{_IMAGE}@sha256:[0-9a-f]{{64}}", image):
        raise ReleaseError(f"{image} is not REGISTRY/NAME@sha256:DIGEST.")
    return image


def released_image(action: str) -> str | None:
    """The image that an action.yml names, which it does only on a release's tag."""
    found = re.search(r"(?m)^  image: docker://(\S+)$", action)
    return found[1] if found else None


def pinned(action: str, image: str) -> str:
    line = f"  image: docker://{require_digest(image)}"
    text, found = re.subn(r"(?m)^  image: Dockerfile$", line, action)
    if found != 1:
        raise ReleaseError("action.yml does not build the Dockerfile. Is HEAD a release already?")
    return text


def git(*args: str, stdin: str | None = None, **env: str) -> str:
    done = subprocess.run(
        ["git", *_IDENTITY, *args],
        input=stdin,
        env=os.environ | env,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise ReleaseError(f"git {args[0]} failed: {done.stderr.strip()}")
    return done.stdout.strip()


def current_version() -> str:
    if git("status", "--porcelain"):
        raise ReleaseError("The checkout has changes that are not committed.")
    return str(runpy.run_path("src/closeout/__init__.py")["__version__"])


def released_versions() -> list[str]:
    return [name[1:] for name in git("tag").split() if re.fullmatch(f"v{_VERSION}", name)]


def plan(branch: str, image: str) -> str:
    version, released = current_version(), released_versions()
    require_newer(version, released)
    if git("rev-list", "-1", f"refs/remotes/origin/{branch}..HEAD"):
        raise ReleaseError(f"HEAD is not on {branch}. Only merged work is released.")
    if not git("ls-files", f"{SAMPLES}/{version}"):
        raise ReleaseError(f"{SAMPLES}/{version} is missing. See docs/contributing.md to add it.")
    for earlier in released:
        folder = f"{SAMPLES}/{earlier}"
        if git("diff", "--name-only", f"refs/tags/v{earlier}", "HEAD", "--", folder):
            raise ReleaseError(f"{folder} has changed since that release. Restore it.")
    if not re.fullmatch(_IMAGE, image.lower()):
        raise ReleaseError(f"{image} is not REGISTRY/NAME. Set the variable IMAGE_REGISTRY.")
    return f"version={version}\nimage={image.lower()}"


def tree_with(action: str) -> str:
    """HEAD's tree with another action.yml. The checkout is left as it is."""
    blob = git("hash-object", "-w", "--stdin", stdin=action)
    with TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        git("read-tree", "HEAD", **index)
        git("update-index", "--cacheinfo", f"100644,{blob},action.yml", **index)
        return git("write-tree", **index)


def tag(image: str) -> str:
    version, released = current_version(), released_versions()
    tree = tree_with(pinned(Path("action.yml").read_text(encoding="utf-8"), image))
    ref = f"refs/tags/v{version}"
    if version in released and git("rev-parse", f"{ref}^{{tree}}") == tree:
        commit = git("rev-parse", f"{ref}^{{commit}}")  # The job failed later on, and runs again.
    else:
        require_newer(version, released)
        commit = git("commit-tree", tree, "-p", "HEAD", "-m", f"Release {version}", "-m", image)
    git("push", "origin", f"{commit}:{ref}")
    return commit


def main(arguments: list[str]) -> str | None:
    try:
        match arguments:
            case ["plan", branch, image]:
                print(plan(branch, image))
            case ["tag", image]:
                print(tag(image))
            case _:
                return __doc__
    except ReleaseError as error:
        return str(error)
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
