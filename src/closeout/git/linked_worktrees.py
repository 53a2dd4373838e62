"""The worktrees of a repository: listing them, and adding one."""

import os
from pathlib import Path

from msgspec import Struct

from closeout.domain.result.errors import RefusedError
from closeout.git.checkout import Checkout


class WorktreeEntry(Struct, frozen=True):
    """One worktree as `git worktree list` gives it."""

    path: Path
    branch: str | None

    @property
    def exists(self) -> bool:
        return (self.path / ".git").exists()


def list_worktrees(checkout: Checkout) -> list[WorktreeEntry]:
    """Every worktree, the main one first. One whose folder was deleted is still listed."""
    records = checkout.git.run("worktree", "list", "--porcelain", "-z").text.split("\0\0")
    fields = (dict(row.partition(" ")[::2] for row in record.split("\0")) for record in records)
    return [
        WorktreeEntry(
            Path(each["worktree"]), each.get("branch", "").removeprefix("refs/heads/") or None
        )
        for each in fields
        if "worktree" in each and "bare" not in each
    ]


def worktree_of(checkout: Checkout, branch: str) -> Path | None:
    return next((p.path for p in list_worktrees(checkout) if p.branch == branch and p.exists), None)


def add_worktree(checkout: Checkout, path: Path, branch: str) -> None:
    """Adds a worktree. Its branch is made at HEAD, unless it exists here or at the remote."""
    git = checkout.git
    for gone in (p.path for p in list_worktrees(checkout) if p.branch == branch and not p.exists):
        git.attempt("worktree", "remove", "--", str(gone))
    start = checkout.tracking_branches().get(branch) or "HEAD"
    how = ["--no-track", "-b", branch, "--", str(path), start]
    if existed := branch in checkout.local_branches():
        how = ["--", str(path), branch]
    output = git.attempt("worktree", "add", "--quiet", *how)
    if output.code:
        if not existed:  # git leaves it behind, and a second try would take it for earlier work.
            git.attempt("update-ref", "-d", f"refs/heads/{branch}")
        raise RefusedError(
            f"The worktree could not be made: {output.cause}.",
            "Clear that up, or pass --worktree with another folder.",
        )


class Sibling(Struct, frozen=True):
    """Another worktree of the same repository."""

    name: str
    """Its folder's name inside the git folder. The main worktree's is empty."""
    own_dir: Path
    path: Path
    branch: str | None
    head: str | None

    @property
    def head_ref(self) -> str:
        return _head_ref(self.name)

    def open(self, checkout: Checkout) -> Checkout | None:
        """The worktree as a checkout, or None if its folder is gone or out of sight."""
        return checkout.linked(self.path, self.own_dir) if (self.path / ".git").exists() else None


def own_name(checkout: Checkout) -> str:
    return "" if checkout.own_dir == checkout.git_dir else checkout.own_dir.name


def siblings(checkout: Checkout) -> list[Sibling]:
    pointers = sorted((checkout.git_dir / "worktrees").glob("*/gitdir"))
    found = {file.parent.name: (file.parent, _folder_of(checkout, file)) for file in pointers}
    if checkout.git_dir.name == ".git":
        found[""] = (checkout.git_dir, checkout.git_dir.parent)
    return [
        Sibling(name, *where, checkout.branch_at(_head_ref(name)), checkout.commit(_head_ref(name)))
        for name, where in found.items()
        if name != own_name(checkout)
    ]


def folders_inside(checkout: Checkout) -> frozenset[str]:
    """The paths of the linked worktrees that lie inside this one."""
    pointers = (checkout.git_dir / "worktrees").glob("*/gitdir")
    folders = (_folder_of(checkout, pointer) for pointer in pointers)
    inside = (folder for folder in folders if checkout.root in folder.parents)
    return frozenset(folder.relative_to(checkout.root).as_posix() for folder in inside)


def linked_name(checkout: Checkout, folder: Path) -> str | None:
    """The name under which the repository knows a folder as one of its linked worktrees."""
    if not (folder / ".git").is_file():
        return None
    target = Path(os.fsdecode((folder / ".git").read_bytes()).strip())
    known = target.parent.name == "worktrees" and (checkout.git_dir / "worktrees" / target.name)
    return target.name if known and known.is_dir() else None


def _head_ref(name: str) -> str:
    return f"worktrees/{name}/HEAD" if name else "main-worktree/HEAD"


def _folder_of(checkout: Checkout, pointer: Path) -> Path:
    """A worktree's folder.

    A container has the checkout at another path than the one that git wrote down.
    """
    written = (pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).parent
    moved = (checkout.root.joinpath(*written.parts[n:]) for n in range(1, len(written.parts)))
    name = pointer.parent.name
    return next((p for p in (written, *moved) if linked_name(checkout, p) == name), written)
