"""What the two sources of changes share: pull requests, and the commits of a main line."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from closeout.domain.forge.remote import parse_remote
from closeout.domain.gate.policy import Policy
from closeout.domain.report.commits import Logged
from closeout.domain.report.landings import Landing, Merged, landings_of
from closeout.domain.result.data.report import Past
from closeout.domain.result.errors import BlockedError
from closeout.domain.text.words import listing
from closeout.git.log import read_log
from closeout.git.partial_copy import is_partial
from closeout.git.proofs.prover import Prover
from closeout.git.proofs.reverts import Reverts
from closeout.git.proofs.store import NoProofError
from closeout.operations.context.context import Context
from closeout.operations.report.judging import Case

LONGEST_TITLE = 300


class Entry(Struct, frozen=True):
    """A change whose outcome is known, and that is yet to be judged."""

    past: Past
    case: Case | None
    problem: str | None = None
    """Why there is no case, or why the outcome could not be proved."""


class Reading(Struct):
    """All that was read of one repository."""

    policy: Policy
    entries: list[Entry] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """What is missing from its history, each as a sentence or two."""
    lacks_files: bool = False
    base: str | None = None
    obstacle: BlockedError | None = None


def prover_for(context: Context, scratch: Path) -> Prover:
    """A prover that borrows the checkout's objects, and fetches into a repository of its own."""
    repo = context.repo
    checkout = None if context.options.repository else repo.optional_checkout
    urls = checkout.remote_urls() if checkout else [repo.detection.repository.remote_url or ""]
    is_whole = checkout is not None and not checkout.cuts() and not is_partial(checkout)
    stays_here = context.options.offline or (repo.is_manual and is_whole)
    return Prover(
        scratch,
        context.environment.variables,
        url=None if stays_here or not urls else parse_remote(urls[-1]).url,
        settings=repo.detection.git_settings(),
        checkout=checkout,
    )


def unreachable(cause: str) -> BlockedError:
    return BlockedError(
        f"git could not fetch from the repository: {cause}.",
        "Let git read the repository, or pass --offline in a full clone.",
    )


def read_landings(
    prover: Prover, line: Sequence[Logged], merged: Mapping[str, Merged]
) -> list[Landing]:
    joined = [parent for commit in line for parent in commit.parents[1:]]
    older = [f"^{parent}" for commit in line[-1:] for parent in commit.parents[:1]]
    side = read_log(prover.store.run, [*joined, *older])
    return landings_of(line, {commit.sha: commit for commit in side}, merged)


class Undone(NamedTuple):
    """What git shows of the reverts on a main line."""

    by: Mapping[str, str]
    """The revert of each reverted commit."""
    unproved: frozenset[str]
    """The commits of which git could not tell."""


def find_reverts(prover: Prover, landings: Sequence[Landing], gaps: list[str]) -> Undone:
    """What git could not tell is also added to `gaps`."""
    try:
        reverts = Reverts(prover, landings)
        found = reverts.find()
    except NoProofError as error:
        gaps.append(f"Reverts were not looked for, since {error}")
        return Undone({}, frozenset(each.last.sha for each in landings))
    if doubtful := [each.last.sha for each in reverts.unproved if each.last.sha not in found]:
        names = listing(sha[:7] for sha in doubtful)
        gaps.append(f"git could not tell whether these were reverted: {names}.")
    return Undone(found, frozenset(doubtful))
