"""Lists what is uncommitted in a worktree."""

import os
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from closeout.domain.work.edits import Edit
from closeout.git.runner import Git
from closeout.git.trees import version

_MOST_PATHSPECS = 100


class Status(Struct, frozen=True):
    """What `git status` shows."""

    edits: list[Edit]
    ignored: list[str]


def read_status(
    git: Git,
    keep_whole: Callable[[str], bool],
    *,
    with_ignored: bool = False,
    env: Mapping[str, str] | None = None,
) -> Status:
    """Runs `git status`.

    A new folder is listed file by file, unless `keep_whole` says that it is of no interest.
    """
    rows = git.run(
        *("status", "--porcelain=v2", "-z", "--untracked-files=normal", "--no-renames"),
        *("--ignore-submodules=dirty", f"--ignored={'matching' if with_ignored else 'no'}"),
        env=env,
    ).text.split("\0")
    edits = {edit.path: edit for edit in (_tracked(row) for row in rows if row[:2] in ("1 ", "u "))}
    untracked = [row[2:] for row in rows if row.startswith("? ")]
    folders = {path for path in untracked if path.endswith("/") and not keep_whole(path)}
    # git does not mention a folder that has the name of a file in the index.
    folders |= {f"{path}/" for path, e in edits.items() if not e.on_disk and _is_folder(git, path)}
    files = [path for path in untracked if path not in folders] + _files_in(git, sorted(folders))
    for path in files:
        known = edits.get(path)
        edits[path] = known._replace(on_disk=True, unstaged=True) if known else Edit(path)
    return Status(sorted(edits.values()), [row[2:] for row in rows if row.startswith("! ")])


def _tracked(row: str) -> Edit:
    if row.startswith("u"):
        _, _, _, _, mode, _, disk_mode, _, ours, _, path = row.split(" ", 10)
        head = version(mode, ours)
        return Edit(path, head, head, on_disk=int(disk_mode) > 0, unmerged=True)
    _, codes, _, head_mode, index_mode, disk_mode, head, index, path = row.split(" ", 8)
    versions = (version(head_mode, head), version(index_mode, index))
    return Edit(path, *versions, on_disk=int(disk_mode) > 0, unstaged=codes[1] != ".")


def _is_folder(git: Git, path: str) -> bool:
    place = git.root / path
    return os.path.isdir(place) and not place.is_symlink()  # noqa: PTH112 - it never raises


def _files_in(git: Git, folders: Sequence[str]) -> list[str]:
    """The files in a new folder. A repository inside it is listed as a folder."""
    if not folders:
        return []
    named = folders if len(folders) <= _MOST_PATHSPECS else ()
    listing = git.run("ls-files", "-z", "--others", "--exclude-standard", "--", *named)
    within = tuple(folders)
    return [path for path in listing.text.split("\0") if path and path.startswith(within)]
