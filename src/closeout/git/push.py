"""Pushes one commit to one branch, by force only with a lease, and says why when that fails."""

import re

from closeout.domain.result.errors import BlockedError
from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.domain.text.words import shorten
from closeout.git.checkout import Checkout
from closeout.git.history import History
from closeout.git.lfs.outgoing import outgoing_pointers
from closeout.git.lfs.upload import upload
from closeout.git.runner import Output, folder_of, listed_branches

_DENIED = lazy_pattern(
    r"error: 40[13]|denied|authentication failed|could not read username|not found"
    r"|authorization error|TF401027",
    re.IGNORECASE,
)
# A checkout can name a folder as its remote, and the hooks there would run with the job's token.
_DISARMED_RECEIVER = (
    "git -c core.hooksPath=/dev/null -c core.alternateRefsCommand=true -c receive.autogc=false "
    "-c receive.denyCurrentBranch=refuse receive-pack"
)


class PushError(BlockedError):
    """A push failed. The provider says which permission is missing, if any."""

    def __init__(self, branch: str, output: Output) -> None:
        rejection = re.search(r"^!\t\S+\t(.*)$", output.text, re.MULTILINE)
        cause = shorten(f"{rejection[1] if rejection else ''} {output.cause}", 600)
        super().__init__(
            f"The branch {branch} could not be pushed: {cause}.",
            "Check that the remote can be reached, wait a minute, and run this again.",
        )
        self.rejected = rejection is not None or "submodule" in output.errors
        self.is_overtaken = re.search("stale info|fetch first|but expected", cause) is not None
        self.denied = not self.rejected and _DENIED.search(output.errors) is not None


def remote_tip(history: History, branch: str) -> str | None:
    # Without the first list, neither the default branch nor a twin of this one is known.
    output = history.advertised if history.advertised.code else history.remote_tip(branch)
    if output.code:
        raise PushError(branch, output)
    return listed_branches(output).get(branch)


def push(
    checkout: Checkout,
    history: History,
    commit: str,
    branch: str,
    *,
    base: str,
    lease: str | None = None,
    dry_run: bool = False,
) -> None:
    """Pushes a commit, after its Git LFS content.

    With a `lease`, the branch is replaced if it is still at that commit, or is absent for "".
    A `dry_run` uploads the LFS content and makes git's checks, but sends no commit.
    """
    git, remote = checkout.git, checkout.remote or ""
    pointers = outgoing_pointers(checkout, commit, base, history.remote_tips().values())
    if pointers and (failed := upload(checkout, pointers, commit, base, branch)):
        raise PushError(branch, Output(failed.code, b"", f"its LFS upload failed: {failed.errors}"))
    is_folder = folder_of(git.url_of(remote, pushing=True), checkout.root) is not None
    output = git.attempt(
        *("push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=check"),
        *([] if lease is None else [f"--force-with-lease=refs/heads/{branch}:{lease}"]),
        *(["--dry-run"] if dry_run else []),
        f"--receive-pack={_DISARMED_RECEIVER if is_folder else 'git-receive-pack'}",
        *("--", git.reach(remote), f"{commit}:refs/heads/{branch}"),
    )
    # The push may have landed though its reply was lost.
    if output.code and listed_branches(history.remote_tip(branch)).get(branch) != commit:
        raise PushError(branch, output)
