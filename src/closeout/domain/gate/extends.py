"""Where an extended policy is, and how a policy's own keys are laid over it."""

import posixpath
from typing import Any, TypeVar

from msgspec import Struct

from closeout.domain.model import Table
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError
from closeout.domain.text.lazy_pattern import lazy_pattern

T = TypeVar("T", bound=Table)

_NAME = r"[^/\\:@.\s][^/\\:@]*|\.\w[^/\\:@]*"
_ELSEWHERE = lazy_pattern(
    rf"(?P<repository>(?:{_NAME})/(?:{_NAME})):(?P<path>[^:@]+)(?:@(?P<ref>\w[^\s:~^?*\[\\{{]*))?"
)


class UnreadPolicyError(BlockedError):
    """A policy extends a file that could not be read."""


class PolicyAddress(Struct, frozen=True):
    path: str
    repository: str | None = None
    """OWNER/NAME, or PROJECT/NAME on Azure. None is the repository that is judged."""
    ref: str | None = None
    """A branch, a tag or a commit of that repository. None is its default branch."""

    def __str__(self) -> str:
        where = f"{self.repository}:" if self.repository else ""
        return where + self.path + (f"@{self.ref}" if self.ref else "")

    def follow(self, extends: str) -> "PolicyAddress":
        """The file that this one extends. A bare path stays in its repository, at its ref."""
        named = parse_address(extends)
        return named if named.repository else replace(self, path=named.path)


def parse_address(text: str) -> PolicyAddress:
    text = text.strip()
    found = _ELSEWHERE.fullmatch(text)
    if not text.isprintable() or (":" in text and not found):
        raise ValueError('must be a path in this repository, or "OWNER/NAME:PATH@REF"')
    path = posixpath.normpath((found["path"] if found else text).replace("\\", "/").lstrip("/"))
    if path.split("/")[0] in (".", ".."):
        raise ValueError("must name a file inside the repository")
    return PolicyAddress(path, found["repository"], found["ref"]) if found else PolicyAddress(path)


def laid_over(extended: T, own: T) -> T:
    """Tables merge key by key, and any other value replaces the extended one.

    A rule that is given a `level` is replaced whole. Overrides are added after the extended ones,
    unless the list is empty.
    """
    if "level" in own.model_fields_set:
        return own
    changes: dict[str, Any] = {}
    for key in own.model_fields_set:
        before, value = getattr(extended, key), getattr(own, key)
        if isinstance(before, Table) and key in extended.model_fields_set:
            value = laid_over(before, value)
        elif key == "overrides" and value:
            value = (*before, *value)
        changes[key] = value
    return extended.model_copy(update=changes)
