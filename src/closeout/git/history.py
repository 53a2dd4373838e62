"""Finds today's base, and fetches the history that a shallow checkout lacks."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

from msgspec import Struct

from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.git.checkout import Checkout
from closeout.git.fetching import FIRST_DEPTH, MissingHistoryError, fetch, lacks_commit
from closeout.git.runner import UPLOAD_PACK, Output, failure, listed_branches

# Azure Repos has no --deepen. A depth that is counted from the cut commits does the same.
_DEEPENINGS = (f"--depth={FIRST_DEPTH + 1}", "--depth=500", "--depth=5000", "--unshallow")
_HASH = r"[0-9a-fA-F]{40}|[0-9a-fA-F]{64}"


class Base(Struct, frozen=True):
    """The branch or commit that work is compared with."""

    name: str
    sha: str
    is_branch: bool = True
    unconfirmed: str | None = None
    """Why the remote could not show that the branch is still at this commit."""
    dropped: str | None = None
    """A former tip of the branch that HEAD still has, though a forced push took it away."""
    guessed_because: BlockedError | None = None
    """Why the provider could not say which base the branch's pull request has."""

    @property
    def target(self) -> str | None:
        """The branch to look for pull requests into, or None if the base is a commit."""
        if self.guessed_because:
            # By a guess, the pull request could be missed and another opened.
            raise self.guessed_because
        return self.name if self.is_branch else None


class History:
    """The checkout's view of the remote: its branches, and the commits that can be fetched."""

    def __init__(self, checkout: Checkout, host: str | None) -> None:
        """`host` is the CI system, for advice in its own terms."""
        self._checkout = checkout
        self._git = checkout.git
        self._host = host
        self._in_use: set[str] = set()
        self.fork_point = cache(self._fork_point)
        """Takes two commits' hashes, and gives their merge base if they have one."""
        self._cannot_deepen = None if checkout.remote else "there is no remote"

    def base(self, name: str | None, known_default: str | None = None) -> Base:
        if name is not None:
            found = self._current(name) or self._revision(name) or self._fetched(name)
            found = found or self._deep_revision(name)
            if found is None:
                raise CloseoutError(
                    f"The base `{name}` is not a branch or commit here or at the remote.",
                    "Pass --base with the branch that the work is meant for.",
                )
            return found
        default = self.default_branch(known_default)
        for candidate in dict.fromkeys(filter(None, (default, "main", "master"))):
            if found := self._current(candidate) or self._fetched(candidate):
                return found
        raise CloseoutError(
            "No base was found: the remote names no default branch, and there is no `main` or "
            "`master`.",
            "Pass --base with the branch that the work is meant for.",
        )

    def default_branch(self, known: str | None = None) -> str | None:
        """The default branch. The remote is asked first, as `origin/HEAD` dates from the clone."""
        if self._git.is_offline and (noted := known or self._checkout.recorded_default()):
            return noted
        found = re.match(r"ref: refs/heads/(\S+)\tHEAD", self.advertised.text)
        return found[1] if found else known or self._checkout.recorded_default()

    def _fork_point(self, one: str, other: str) -> str | None:
        self.connect(one, other)
        if one == other:
            return one
        output = self._git.attempt("merge-base", one, other)
        if output.code > 1:
            raise failure("merge-base", output)
        return output.text or None

    def remote_tips(self) -> dict[str, str]:
        """The remote's branches as they were when first asked, or none if it cannot be."""
        return listed_branches(self.advertised)

    def remote_tip(self, branch: str) -> Output:
        return self._ask_remote(f"refs/heads/{branch}")

    def obtain(self, revision: str) -> str | None:
        """A commit, fetched if need be. None if the remote was asked and has no such commit."""
        found = self._checkout.commit(revision)
        if not found and self._checkout.remote and re.fullmatch(_HASH, revision):
            output = self._fetch([revision], *self._first_depth())
            if lacks_commit(output):
                return None
            if output.code and not self._checkout.cuts():
                raise self.missing(f"Commit {revision[:7]}", output.cause)
        if not found and (deep := self._deep_revision(revision)):
            found = deep.sha
        self._in_use.update(filter(None, [found]))
        return found

    def connect(self, one: str, other: str) -> None:
        """Deepen until no cut in the history lies between two commits and where they forked."""
        self._in_use |= {one, other}
        steps = list(_DEEPENINGS)
        while one != other and (cuts := self._checkout.cuts()):
            between = self._checkout.apart(one, other)
            in_the_way = [cut for cut in cuts.intersection(between) if self._checkout.parents(cut)]
            if not in_the_way:
                return
            self._deepen(in_the_way, steps)

    def unplaced(self, base: str, tip: str) -> list[str]:
        """Fetched commits of `tip` that no branch here accounts for. The base may have them."""
        branches = self._checkout.tracking_branches()
        # An Azure agent files the commit that it fetches under the commit's own hash.
        by_hash = {sha for name, sha in branches.items() if name == sha}
        named = [sha for name, sha in branches.items() if name != sha]
        fetched = {*by_hash, self._checkout.commit("FETCH_HEAD")}
        return [sha for sha in self._checkout.commits(tip, base, *named) if sha in fetched]

    def missing(self, what: str, cause: str) -> MissingHistoryError:
        return MissingHistoryError(what, cause, self._host)

    @cached_property
    def advertised(self) -> Output:
        return self._ask_remote("HEAD", "refs/heads/*")

    def _ask_remote(self, *patterns: str) -> Output:
        if self._checkout.remote is None:
            return Output(0, b"", "")
        remote = self._git.reach(self._checkout.remote)
        return self._git.attempt("ls-remote", UPLOAD_PACK, "--symref", "--", remote, *patterns)

    def _short(self, name: str) -> str:
        remote = self._checkout.remote
        for prefix in ("refs/heads/", f"refs/remotes/{remote}/", f"{remote}/"):
            name = name.removeprefix(prefix)
        return name

    def _tracking_ref(self, branch: str) -> str:
        return f"refs/remotes/{self._checkout.remote}/{branch}"

    def _branch(self, name: str) -> Base | None:
        short = self._short(name)
        sha = self._checkout.tracking_branches().get(short)
        if sha is None and name in (short, f"refs/heads/{short}"):
            sha = self._checkout.local_branches().get(short)
        return Base(short, sha) if sha and sha != short else None

    def _current(self, name: str) -> Base | None:
        """A branch that is here already, brought to where the remote has it."""
        found = self._branch(name)
        if found is None or self._checkout.remote is None:
            return found
        if not self._git.is_offline:
            output = self.advertised
            if self.remote_tips().get(found.name, found.sha) != found.sha:
                output = self._track(found.name)
                found = self._branch(found.name) or found
            found = replace(found, unconfirmed=output.cause if output.code else None)
        return replace(found, dropped=self._dropped(found))

    def _dropped(self, base: Base) -> str | None:
        former = self._git.attempt("merge-base", "--fork-point", self._tracking_ref(base.name)).text
        return former if former and not self._checkout.contains(base.sha, former) else None

    def _revision(self, name: str) -> Base | None:
        sha = self._checkout.commit(name)
        return Base(name, sha, is_branch=False) if sha else None

    def _fetched(self, name: str) -> Base | None:
        short = self._short(name)
        if self._checkout.remote is None or not self._checkout.is_branch_name(short):
            return None
        output = self._track(short)
        if output.code == 0:
            return self._branch(short)
        if "couldn't find remote ref" in output.errors:
            return None
        if name == "main" and self._branch("master"):
            return None
        raise self.missing(f"The base `{short}`", output.cause)

    def _track(self, branch: str) -> Output:
        """Set the remote-tracking branch, with no fetch if the remote's commit is here in full."""
        ref, tip = self._tracking_ref(branch), self.remote_tips().get(branch)
        is_whole = ("rev-list", "--quiet", "--objects", "--missing=allow-promisor")
        if tip and not self._git.attempt(*is_whole, tip, "--not", "--all").code:
            return self._git.attempt("update-ref", "-m", "fetch: closeout", ref, tip)
        return self._fetch([f"+refs/heads/{branch}:{ref}"], *self._first_depth())

    def _deep_revision(self, name: str) -> Base | None:
        """Deepens the history to find a revision, such as `HEAD~3`, that lies past the cut."""
        may_be_hidden, steps = re.search(r"[~^]|^[0-9a-fA-F]{4,}$", name), list(_DEEPENINGS)
        while not (found := self._revision(name)) and may_be_hidden and self._checkout.cuts():
            self._deepen(list(self._checkout.cuts()), steps)
        return found

    def _first_depth(self) -> list[str]:
        return [f"--depth={FIRST_DEPTH}"] if self._checkout.cuts() else []

    def _deepen(self, cuts: Sequence[str], steps: list[str]) -> None:
        """Fetches more history, a larger step each time."""
        if self._cannot_deepen or not steps:
            cause = self._cannot_deepen or "the remote's own history is cut short"
            raise self.missing("The shallow checkout's history", cause)
        # Asking for the cut commits by hash needs no branch, which a detached checkout lacks.
        # Where a server refuses that, any branch will do: --unshallow removes every cut.
        output = self._fetch(sorted(cuts), steps.pop(0))
        if output.code and (tips := self.remote_tips()):
            branch = self.default_branch()
            branch = branch if branch in tips else next(iter(tips))
            output = self._fetch([f"refs/heads/{branch}"], "--unshallow")
        if output.code:
            self._cannot_deepen = output.cause

    def _fetch(self, refspecs: Sequence[str], *options: str) -> Output:
        return fetch(self._checkout, refspecs, *options, in_use=self._in_use)
