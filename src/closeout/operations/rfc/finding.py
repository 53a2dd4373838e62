"""Finds the file that a user means by an RFC, and the copy of it that counts."""

import os
from pathlib import Path

from msgspec import Struct

from closeout.domain.limits import LARGEST_DOCUMENT
from closeout.domain.result.data.rfc import RfcRow
from closeout.domain.result.errors import CloseoutError
from closeout.domain.rfc import names
from closeout.domain.rfc.document import Rfc, likeliest
from closeout.domain.rfc.lifecycle import Lifecycle
from closeout.domain.rfc.status import Stage
from closeout.git.checkout import find_root
from closeout.git.linked_worktrees import worktree_of
from closeout.git.markdown_history import markdown_files
from closeout.operations.context.context import Context
from closeout.operations.context.policy import local_policy
from closeout.operations.evidence.run import branch_of
from closeout.parsers.rfc import Page


class RfcFile(Struct, frozen=True):
    """An RFC that was found on disk, with its plan, its branch and its worktree."""

    context: Context
    """Its checkout, if it has one, is the one that holds `file`."""
    file: Path
    plan: Path | None
    """The file beside it, if that has the tasks or is where they belong."""
    rfc: Rfc
    branch: str
    worktree: Path | None

    @property
    def lifecycle(self) -> Lifecycle:
        if self.worktree:
            return Lifecycle(self.rfc, str(self.worktree), self.branch)
        in_ci = has_branch_in_ci(self.context, self.branch)
        return Lifecycle(self.rfc, self.branch if in_ci else None, self.branch)

    @property
    def paths(self) -> list[str]:
        """Its file and its plan, as git names them."""
        root = self.context.repo.checkout.root
        return [file.relative_to(root).as_posix() for file in (self.file, self.plan) if file]

    def row(self, file: str | None = None) -> RfcRow:
        return RfcRow(
            file=file,
            path=self.rfc.path,
            title=self.rfc.title,
            status=self.rfc.stage,
            raw_status=self.rfc.raw_status,
            tasks_total=len(self.rfc.tasks),
            tasks_done=self.rfc.done,
            tasks_remaining=self.rfc.remaining,
            branch=self.branch,
            worktree=str(self.worktree) if self.worktree else None,
        )


def has_branch_in_ci(context: Context, branch: str) -> bool:
    """Whether this is a CI job that has the branch, which there stands in for a worktree."""
    checkout = context.repo.optional_checkout
    return bool(context.pipeline.host and checkout) and (
        branch == branch_of(context)
        or branch
        in context.repo.checkout.local_branches() | context.repo.checkout.tracking_branches()
    )


def path_of(context: Context, name: str) -> Path:
    """The path that a user means by an RFC's number, or by a path from --repo-path or here."""
    number = names.number_in(name)
    for path in (Path(context.options.repo_path, name), *([Path(name)] if number is None else [])):
        if os.path.exists(path):  # noqa: PTH110 - it does not raise for a name that is too long
            return _followed(path)
    if number is None:
        raise CloseoutError(f"{name} does not exist.", "Pass an RFC's path or its number.")
    checkout = context.repo.optional_checkout
    root = checkout.root if checkout else Path(context.options.repo_path).resolve()
    folder = root / (local_policy(context).rfc.folder or ".")
    found = names.numbered(number, (p.relative_to(root).as_posix() for p in markdown_in(folder)))
    if len(found) > 1:
        raise names.ambiguous(name, found)
    if not found:
        raise CloseoutError(f"No file in {folder} has the number {number}.", "Pass its path.")
    return _followed(root / found[0])


def _followed(path: Path) -> Path:
    """Resolves a path's links, and refuses one that leads out of the checkout's files."""
    written, real = Path(os.path.normpath(path.absolute())), path.resolve()
    root = next((folder for folder in written.parents if (folder / ".git").exists()), None)
    if root and (not real.is_relative_to(root.resolve()) or ".git" in real.parts):
        raise CloseoutError(f"{path} is a link out of the checkout.", "Name the file itself.")
    return real


def markdown_in(folder: Path) -> list[Path]:
    """The Markdown files in a folder, without those of nested checkouts and installed packages."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if name not in (".git", "node_modules", "site-packages")
            and not Path(parent, name, ".git").exists()
        ]
        found += [Path(parent, name) for name in files if names.is_markdown(name)]
    return sorted(path for path in found if path.is_file())


def locate(context: Context, name: str) -> RfcFile:
    file = path_of(context, name)
    if not file.is_file():
        raise CloseoutError(f"{name} is not a file.", "Pass one RFC's path or its number.")
    if names.is_plan(file.name):
        raise CloseoutError(f"{name} is an RFC's plan.", "Pass the RFC that lies beside it.")
    root = find_root(file.parent)
    if root is None:
        return read(context, file, names.branch_of_rfc(file.as_posix()), None)
    context, relative = context.at(root), file.relative_to(root)
    branch = names.branch_of_rfc(relative.as_posix())
    here = read(context, file, branch, None)
    worktree = worktree_of(context.repo.checkout, branch)
    copy = copy_in(context, worktree, relative) if worktree else None
    if worktree is None or copy is None:
        return here
    there = read(context.at(worktree), copy, branch, worktree)
    ended = (Stage.IMPLEMENTED, Stage.SUPERSEDED)
    merged = copy != file and here.rfc.stage in ended and there.rfc.stage is Stage.IMPLEMENTED
    return here if merged else there


def copy_in(context: Context, worktree: Path, relative: Path) -> Path | None:
    """The RFC's file in a worktree, even if renamed. None if the worktree is another RFC's."""
    files = markdown_files(context.at(worktree).repo.checkout)
    own = names.files_of_branch(names.branch_of_rfc(relative.as_posix()), files)
    paths = sorted((Path(p) for p in own if not names.is_plan(p)), key=lambda p: p != relative)
    inside = (
        file
        for path in paths
        if (file := worktree / path).is_file() and file.resolve().is_relative_to(worktree.resolve())
    )
    found = likeliest(_page(context, file) for file in inside)
    if found is None:
        return None
    chosen = Path(found.path).relative_to(worktree)
    is_another = chosen != relative and (context.repo.checkout.root / chosen).exists()
    return None if is_another else Path(found.path)


def read(
    context: Context,
    file: Path,
    branch: str,
    worktree: Path | None,
    plans: names.Plans | None = None,
) -> RfcFile:
    plans = plans or names.Plans(path.as_posix() for path in file.parent.iterdir())
    rfc, beside = _page(context, file), plans.of(file.as_posix())
    plan = _page(context, _followed(Path(beside))) if beside else None
    if plan and rfc.tasks and not plan.tasks:
        plan = None
    return RfcFile(
        context, file, Path(plan.path) if plan else None, rfc.planned_in(plan), branch, worktree
    )


def _page(context: Context, file: Path) -> Rfc:
    return Page(context.read(str(file), LARGEST_DOCUMENT), str(file), context.warn).rfc()
