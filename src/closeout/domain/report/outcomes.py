"""Names what became of a change, from what git proved of it."""

from closeout.domain.cleanup.proof import BaseProof, InBase
from closeout.domain.result.data.report import Outcome


def of_merged(*, is_empty: bool, is_reverted: bool) -> Outcome:
    return "merged-empty" if is_empty else "reverted" if is_reverted else "merged"


def of_unmerged(proof: BaseProof, *, is_open: bool, has_own_commits: bool) -> Outcome:
    """Commits that cancel each other out landed nowhere, so they count as hollow too."""
    if proof.state is InBase.HOLLOW:
        return "hollow"
    if proof.state in (InBase.IN_TIP, InBase.EDITED):
        return "hollow" if has_own_commits and not proof.paths else "landed-elsewhere"
    return "open" if is_open else "closed"
