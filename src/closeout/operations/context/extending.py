"""Follows a policy's `extends` from file to file, and gives the policy that results."""

from collections.abc import Callable
from functools import partial, reduce

from msgspec import Struct

from closeout.domain.gate.extends import PolicyAddress, UnreadPolicyError, laid_over
from closeout.domain.gate.policy import DEFAULT_POLICY, Policy
from closeout.domain.limits import DEEPEST_EXTENDS
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.operations.context.context import Context
from closeout.parsers.text import Warn

ReadPath = Callable[[str], bytes | None]
"""Gives a file of the repository that is judged, or None if there is none."""
ReadAddress = Callable[[PolicyAddress], bytes | None]


class Extended(Struct, frozen=True):
    """A policy with all that it extends merged in."""

    policy: Policy
    files: tuple[PolicyAddress, ...] = ()
    """The files that were merged in, nearest first."""

    @property
    def own_paths(self) -> tuple[str, ...]:
        return tuple(file.path for file in self.files if file.repository is None)


def load_policy(raw: bytes | None, name: str, warn: Warn) -> Policy:
    """The policy in a file's bytes. With no file it is the default one, and no rule is loaded."""
    if raw is None:
        return DEFAULT_POLICY
    from closeout.rules.engine import policy_file

    return policy_file.load_policy(raw, name, warn)


def extend(
    context: Context, policy: Policy, name: str, here: ReadPath, afar: ReadAddress | None = None
) -> Extended:
    """`name` is the policy's own file. `here` and `afar` read this repository and any other."""
    afar = afar or partial(read_afar, context)
    layers, files = [policy], list[PolicyAddress]()
    while extends := layers[-1].extends:
        file = (files[-1] if files else PolicyAddress("")).follow(extends)
        _check_chain(name, files, file)
        try:
            raw = _read(file, str(files[-1]) if files else name, here, afar)
        except UnreadPolicyError as error:
            if not (file.repository and context.options.partial_policy):
                raise
            context.warn(f"{error.message} The settings in it do not apply here.")
            break
        files.append(file)
        layers.append(load_policy(raw, str(file), context.warn))
    return Extended(reduce(laid_over, reversed(layers)), tuple(files))


def read_afar(context: Context, file: PolicyAddress) -> bytes | None:
    """A file of another repository, through this one's provider, or else through git."""
    repo = context.repo
    if context.options.offline:
        raise BlockedError(
            "It is in another repository, and this run is offline.",
            "Run this online, or pass --config with what `closeout validate policy` prints.",
        )
    if not repo.is_manual:
        return repo.provider.file_in(file.repository, file.ref, file.path)
    from closeout.git.neighbour import file_from, neighbour_url

    url = neighbour_url(repo.detection.repository.remote_url or "", file.repository or "")
    return file_from(url, file.ref, file.path, repo.scratch, context.environment.variables)


def _read(file: PolicyAddress, named_by: str, here: ReadPath, afar: ReadAddress) -> bytes:
    lead = f"{named_by} extends {file}, which"
    try:
        raw = afar(file) if file.repository else here(file.path)
    except CloseoutError as error:
        cause = f"{lead} could not be read. {error.message}"
        raise UnreadPolicyError(cause, error.next_action) from None
    if raw is None:
        raise UnreadPolicyError(f"{lead} does not exist.", "Add that file, or correct `extends`.")
    return raw


def _check_chain(name: str, before: list[PolicyAddress], file: PolicyAddress) -> None:
    chain = " extends ".join(map(str, (name, *before, file)))
    if file in before:
        raise CloseoutError(f"The policies form a cycle: {chain}.", "Remove one `extends`.")
    if len(before) == DEEPEST_EXTENDS:
        raise CloseoutError(
            f"A policy may extend at most {DEEPEST_EXTENDS} files in a row: {chain}.",
            "Merge some of them.",
        )
