"""Chooses the policy. The base branch's copy comes first, so that work cannot loosen its rules."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.extends import PolicyAddress
from closeout.domain.gate.policy import DEFAULT_POLICY, POLICY_FILE, Policy
from closeout.domain.limits import LARGEST_POLICY
from closeout.domain.records import replace
from closeout.git.history import Base
from closeout.operations.context.context import Context
from closeout.operations.context.extending import (
    Extended,
    ReadPath,
    extend,
    load_policy,
    read_afar,
)
from closeout.operations.context.workspace import Workspace, workspace_of


def read_policy(context: Context, name: str) -> Policy:
    """The keys of one file on disk, without those of any that it extends."""
    return load_policy(context.read(name, LARGEST_POLICY), _shown(name), context.warn)


def read_extended(context: Context, name: str) -> Extended:
    """The policy that results from a file on disk, and from the files on disk that it extends."""
    return extend(context, read_policy(context, name), _shown(name), partial(on_disk, context))


def on_disk(context: Context, path: str) -> bytes | None:
    file = _root(context) / path
    return context.read(str(file), LARGEST_POLICY) if file.exists() else None


def policy_path(context: Context) -> str:
    """The file to look for on the base branch."""
    named = context.options.config
    return (context.repo.path_of(named) if named else None) or POLICY_FILE


def _under_base(
    context: Context, on_base: bytes | None, base: str, read: ReadPath, *, committed: bool
) -> Workspace:
    """The context under the base's policy, or under the one that --config names.

    `on_base` is the base's copy of `policy_path`, and `read` gives its copy of any other file.
    `committed` says that the work has a file at `policy_path`.
    """
    named = context.options.config
    inside = context.repo.path_of(named) if named else None
    if inside and on_base is None and committed:
        context.warn(f"{named} is not on {base} yet, so the default policy applies.")
        return workspace_of(context, DEFAULT_POLICY)
    if named and (on_base is None or inside is None):
        found = extend(context, read_policy(context, named), _shown(named), read)
        return _under(context, found, [named])
    name = f"{policy_path(context)} on {base}"
    return _under(context, extend(context, load_policy(on_base, name, context.warn), name, read))


def under_policy_for(context: Context, pull: ChangeRequestFacts) -> Workspace:
    """The same, from a pull request's provider."""
    base = pull.base_tip or pull.summary.base_sha
    committed = policy_path(context) in pull.files or not pull.files_complete

    def read(path: str) -> bytes | None:
        return context.repo.provider.file_at(base, path) if base else None

    return _under_base(context, pull.policy_file, pull.ref.base_branch, read, committed=committed)


def under_policy_of(context: Context, base: Base | None, *, or_local: bool = False) -> Workspace:
    """The same, from the checkout. `or_local` lets its own file stand in for a missing one."""
    checkout, named = context.repo.checkout, context.options.config
    read = partial(checkout.file_at, base.sha) if base else partial(on_disk, context)
    on_base = read(policy_path(context)) if base else None
    if or_local and on_base is None and not named and (checkout.root / POLICY_FILE).is_file():
        own = load_policy(on_disk(context, POLICY_FILE), POLICY_FILE, context.warn)
        return _under(context, extend(context, own, POLICY_FILE, partial(on_disk, context)))
    head = checkout.head() if named and not or_local else None
    committed = head is not None and checkout.file_at(head, policy_path(context)) is not None
    return _under_base(context, on_base, base.name if base else "", read, committed=committed)


class Policies:
    """The policy of each of many repositories: the one that --config names, or else its own."""

    def __init__(self, context: Context) -> None:
        self._context, self._name = context, context.options.config
        self._named = read_policy(context, self._name) if self._name else None
        self._shared: dict[tuple[str, PolicyAddress], bytes | None] = {}

    def of(self, context: Context, read: ReadPath) -> Policy:
        own = self._named or load_policy(read(POLICY_FILE), POLICY_FILE, context.warn)
        here = partial(on_disk, self._context) if self._named else read
        afar = partial(self._read_once, context)
        return extend(context, own, _shown(self._name or POLICY_FILE), here, afar).policy

    def _read_once(self, context: Context, file: PolicyAddress) -> bytes | None:
        """Repositories whose addresses differ only in the name get the same file."""
        key = ((context.repo.detection.repository.remote_url or "").rpartition("/")[0], file)
        if key not in self._shared:
            self._shared[key] = read_afar(context, file)
        return self._shared[key]


def local_policy(context: Context) -> Policy:
    """The file as it lies on disk, for commands that judge no change."""
    name = local_policy_file(context)
    return read_extended(context.with_partial_policy(), name).policy if name else DEFAULT_POLICY


def local_policy_file(context: Context) -> str | None:
    usual = _root(context) / POLICY_FILE
    return context.options.config or (str(usual) if usual.is_file() else None)


def note_policy_edit(workspace: Workspace, changed: Sequence[str], base: str) -> None:
    for path in (policy_path(workspace), *workspace.extended_paths):
        if path in changed:
            workspace.warn(f"This change edits {path}. It is judged by the policy on {base}.")


def _under(context: Context, found: Extended, set_aside: Sequence[str] = ()) -> Workspace:
    return replace(workspace_of(context, found.policy, set_aside), extended_paths=found.own_paths)


def _root(context: Context) -> Path:
    checkout = context.repo.optional_checkout
    return checkout.root if checkout else Path(context.options.repo_path)


def _shown(name: str) -> str:
    return "stdin" if name == "-" else name
