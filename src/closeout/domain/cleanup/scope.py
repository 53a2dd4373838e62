"""Decides whether a pull request is in scope. It takes an account and a second sign to say so."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from closeout.domain.agent.known import AGENTS
from closeout.domain.cleanup.facts import Candidate, Commit, ListedPull
from closeout.domain.cleanup.settings import OWN_PRESET, CleanupSettings
from closeout.domain.forge.marker import branch_stem, fingerprint
from closeout.domain.text.name_lists import excludes, exclusions, selects
from closeout.domain.text.words import is_account, logins_in, matches

ANYONE = "*"

_UPDATERS = ("renovate", "dependabot")


class Owner(Struct, frozen=True):
    """One workflow's accounts, and the signs by which its pull requests are recognised."""

    authors: tuple[str, ...] | None
    """The accounts that open its pull requests. None stands for the token's own account."""
    prefixes: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    workflow: str | None = None
    any_marker: bool = False
    commit_identities: tuple[str, ...] = ()
    credits_its_user: bool = False

    def has_marker(self, pull: ListedPull) -> bool:
        marker = pull.marker
        return marker is not None and (self.any_marker or marker.workflow == self.workflow)

    def owns(self, pull: ListedPull) -> bool:
        author = pull.author
        theirs = author.is_ours if self.authors is None else named(self.authors, [author.name])
        return (
            theirs
            and not pull.from_fork
            and not excludes(self.prefixes, pull.branch, match=starts)
            and not excludes(self.labels, *pull.labels, match=is_label)
            and (
                pull.branch.startswith(self.prefixes)
                or any(map(pull.has_label, self.labels))
                or any(phrase in pull.body for phrase in self.phrases)
                or self.has_marker(pull)
            )
        )

    def owns_branch(self, name: str) -> bool:
        """Whether a branch with no pull request is in scope. Its name is its only sign."""
        stems = (branch_stem(self.workflow or ""),) if self.any_marker or self.workflow else ()
        is_named = name.startswith((*self.prefixes, *stems))
        return is_named and not excludes(self.prefixes, name, match=starts)

    def made(self, commit: Commit, first: Commit) -> bool:
        """Whether a commit shows itself to be this workflow's. `first` is the branch's oldest."""
        by_starter = _identity(commit) == _identity(first)
        if by_starter and ANYONE in (self.authors or ()):
            return True
        known = [*self.commit_identities, *(a for a in self.authors or () if a != ANYONE)]
        # A bot that rebases a branch becomes the committer of other people's commits too.
        is_credited = self.credits_its_user and by_starter
        return named(known, names_of(commit)) or (is_credited and named(known, commit.committer))

    def outsider(self, pull: Candidate) -> str | None:
        """The first author of a commit who is not this workflow."""
        anyone = ANYONE in (self.authors or ())
        marker = pull.listed.marker
        published = marker.author if marker else None
        opener = None if anyone else pull.listed.author.name.casefold()
        for commit in pull.own_commits:
            names, address = names_of(commit), commit.names[0]
            ours = (
                self.made(commit, pull.commits[0])
                or (address and fingerprint(address) == published)
                or opener in [name.casefold() for name in names]
            )
            if not ours:
                return author_of(commit)
        return None


def _identity(commit: Commit) -> str | tuple[str, ...]:
    """Identifies a commit's author by address, or by name where git was given an empty address."""
    return commit.names[0] or commit.names


def author_of(commit: Commit) -> str:
    """A commit's author, as a message names them."""
    return commit.names[0] or commit.names[-1] or "an unnamed author"


def names_of(commit: Commit) -> list[str]:
    return [*commit.names, *logins_in(commit.names[0])]


def named(patterns: Sequence[str], names: Iterable[str]) -> bool:
    """Whether a list selects the one account that goes by these names."""
    return selects(patterns, *names, match=is_account)


def starts(prefix: str, branch: str) -> bool:
    return branch.startswith(prefix)


def is_label(wanted: str, label: str) -> bool:
    return wanted.casefold() == label.casefold()


def owners_of(settings: CleanupSettings) -> list[Owner]:
    identities = settings.commit_identities
    owners = [
        Owner(
            (*AGENTS[name].authors, *settings.author),
            (*AGENTS[name].prefixes, *exclusions(settings.branch_prefix)),
            exclusions(settings.label),
            phrases=AGENTS[name].phrases,
            commit_identities=(*AGENTS[name].commit_identities, *identities),
            credits_its_user=AGENTS[name].credits_its_user,
        )
        for name in settings.preset
        if name != OWN_PRESET
    ]
    signs = settings.workflow or settings.branch_prefix or settings.label
    if signs or not owners or OWN_PRESET in settings.preset:
        own = Owner(
            settings.author or None,
            settings.branch_prefix,
            settings.label,
            workflow=settings.workflow,
            any_marker=not signs or OWN_PRESET in settings.preset,
            commit_identities=identities,
        )
        owners.append(own)
    return owners


def owner_of(pull: ListedPull, owners: Sequence[Owner]) -> Owner | None:
    return next((owner for owner in owners if owner.owns(pull)), None)


def updater_of(pull: ListedPull) -> str | None:
    """The dependency bot behind a pull request. To such a bot, a close means "never again"."""
    signs = (pull.author.name, pull.branch)
    return next((u for u in _UPDATERS if any(matches(f"{u}*", sign) for sign in signs)), None)
