"""Writes what a copy of a checkout needs from git: old versions of files, and a repository."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from closeout.domain.work.edits import Version
from closeout.git.checkout import Checkout
from closeout.git.runner import encode
from closeout.git.trees import Trees


def export(trees: Trees, versions: Mapping[str, Version], folder: Path) -> None:
    """Writes these files under `folder` as a checkout would, with its modes and line ends."""
    if versions:
        index = trees.new_index()
        trees.set_entries(versions, index)
        trees.run("checkout-index", "--all", f"--prefix={folder}/", env=index)


def lend_history(checkout: Checkout, head: str, folder: Path) -> None:
    """Makes `folder` a repository at `head`, for tests and builds that ask git about theirs.

    It borrows the checkout's objects and has its tags. It has no remote and no credentials.
    """
    git, own = checkout.git.using({"GIT_WORK_TREE": str(folder)}), folder / ".git"
    git = git.using({"GIT_DIR": str(own)})
    git.run("init", "--template=", f"--object-format={'sha1' if len(head) == 40 else 'sha256'}")
    (own / "objects/info/alternates").write_bytes(encode(f"{checkout.git_dir / 'objects'}\n"))
    if checkout.cuts():
        shutil.copyfile(checkout.git_dir / "shallow", own / "shallow")
    tags = checkout.git.run("for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")
    git.run("update-ref", "--stdin", stdin=tags.raw)
    git.run("update-ref", "--no-deref", "HEAD", head)
    git.run("read-tree", head)
