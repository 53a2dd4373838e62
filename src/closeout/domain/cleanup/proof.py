"""What git can prove about whether a branch's work is already in its base."""

from enum import Enum, auto

from msgspec import Struct

from closeout.domain.cleanup.facts import ListedPull
from closeout.domain.cleanup.outlook import Outlook


class InBase(Enum):
    """Whether a branch's work is already in its base."""

    HOLLOW = auto()
    """It has commits beyond the base, and none changed anything, clean merges of the base aside."""
    IN_TIP = auto()
    """Merging it into the base's tip changes nothing."""
    EDITED = auto()
    """That merge conflicts, but it changed nothing at an earlier commit and no revert followed."""
    NO = auto()
    """It has work that the base lacks."""
    UNKNOWN = auto()
    """No proof could be had either way."""


class BaseProof(Struct, frozen=True):
    """The result of checking one head against its base."""

    state: InBase
    commit: str | None = None
    """For `EDITED`, the commit of the base where it landed."""
    paths: frozenset[str] = frozenset()
    """The files of its net change from the fork point."""
    why: str = ""
    """For `UNKNOWN`, one sentence for a user."""
    conflicts: bool = False
    """Whether merging it into the base's tip conflicts."""

    def argument(self, base: str, tip: str | None) -> tuple[str, tuple[str, ...]]:
        """Why nothing of the branch is missing from its base, as a sentence and as evidence."""
        at = f"git.base={tip}"
        if self.state is InBase.HOLLOW:
            return "None of its commits changes anything.", (at, "git.commits=empty")
        if self.state is InBase.EDITED:
            said = f"It landed in {base} at {(self.commit or '')[:12]}, and was edited since."
            return said, (at, f"git.landed={self.commit}")
        said = f"Merging it into {base} at {(tip or '')[:12]} would change nothing."
        return said, (at, "git.merge=no-op")


class MergeEffect(Struct, frozen=True):
    """What merging a pull request would change in its base, or what a merged one changed."""

    paths: tuple[str, ...] = ()
    real: frozenset[str] = frozenset()
    """Those paths whose change is more than blank space or a file that closeout wrote."""
    conflicts: bool = False
    reverted: bool = False
    """It was merged, and the base has since lost all or some of it."""


class Proof(Struct, frozen=True):
    """What git and other pull requests show about this one. It is empty with `inactivity-only`."""

    base_proof: BaseProof | None = None
    base_tip: str | None = None
    successor: ListedPull | None = None
    succession: str = ""
    """Why the successor replaces it. With no successor, why the likeliest one does not."""
    is_hint: bool = False
    """Whether the successor is only likely, because it has the same key and a shared file."""
    duplicate: ListedPull | None = None
    """A pull request that is fit to succeed it, but shares only its issues."""
    outlook: Outlook | None = None
    """The facts for the `mark-when` reasons, if any is on and they could be read."""
