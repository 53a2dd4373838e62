"""A commit as the report reads it, and what its message tells of a pull request."""

import re
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.domain.text.words import logins_in

_GITHUB_MERGE = lazy_pattern(r"Merge pull request #(\d+) from [^/\s]+/?(\S*)")
_AZURE_MERGE = lazy_pattern(r"Merged PR (\d+): (.*)")
_GIT_MERGE = lazy_pattern(r"Merge (?:branch '([^']+)'|remote-tracking branch '[^/']+/([^']+)')")
_BOT = lazy_pattern(r"(?i)[\[ _-]bot\]?$|^(?:dependabot|github[ -]actions?)$| Build Service \(")
_TRAILER = lazy_pattern(r"^[A-Za-z]+(?:-[A-Za-z]+)+: .*", re.MULTILINE)
_SQUASH = lazy_pattern(r"\(#(\d+)\)$")


class Logged(Struct, frozen=True):
    sha: str
    tree: str
    parents: tuple[str, ...]
    written_at: datetime
    committed_at: datetime
    address: str
    name: str
    message: str

    @property
    def names(self) -> list[str]:
        """Its author's address and name, and then the login if the address holds one."""
        return [self.address, self.name, *logins_in(self.address)]

    @property
    def author(self) -> str:
        return self.names[-1] or self.address

    @property
    def is_by_bot(self) -> bool:
        """Whether its author is named like a bot. A commit has nothing else to tell one by."""
        return any(_BOT.search(name) for name in self.names[1:])

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()

    @property
    def identity(self) -> tuple[datetime, str]:
        """What a rebase keeps of a commit."""
        return self.written_at, self.subject


class Heading(NamedTuple):
    """What the message of a commit on the main line says of the change that it brought."""

    title: str
    body: str
    number: str | None = None
    branch: str | None = None

    @property
    def is_described(self) -> bool:
        """Whether the body describes the change. A squash's list of commits tells of drafts too."""
        has_prose = bool(_TRAILER.sub("", self.body).strip("-\r\n "))
        return has_prose and not (self.number and self.body.startswith("* "))


def heading_of(commit: Logged) -> Heading:
    """Reads the messages that GitHub, Azure Repos and git write for a merge or a squash."""
    subject, body = commit.subject, commit.message.partition("\n")[2].strip()
    if found := _GITHUB_MERGE.fullmatch(subject):
        title, _, rest = body.partition("\n")
        return Heading(title.strip() or subject, rest.strip(), found[1], found[2] or None)
    if found := _AZURE_MERGE.fullmatch(subject):
        return Heading(found[2], body, found[1])
    if found := _GIT_MERGE.match(subject):
        return Heading(subject, body, branch=found[1] or found[2])
    found = _SQUASH.search(subject)
    return Heading(subject, body, found[1] if found else None)
