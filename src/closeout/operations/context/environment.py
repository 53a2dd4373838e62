"""What the command line hands to a run: the common options, and the process's environment."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

from msgspec import Struct

from closeout.domain.clock import Clock
from closeout.domain.forge.pipeline import Pipeline, Servers
from closeout.domain.result.envelope import ProviderName
from closeout.providers.connections import Connections

if TYPE_CHECKING:  # The protocol names most of the domain, which is slow to load.
    from closeout.providers.protocol import Provider

PROVIDER_FLAGS = {
    "github": ProviderName.GITHUB,
    "azure-devops": ProviderName.AZURE_DEVOPS,
    "manual": ProviderName.MANUAL,
}


class Options(Struct, frozen=True):
    """What is settled before any command starts."""

    repo_path: str = "."
    provider: str = "auto"
    repository: str | None = None
    config: str | None = None
    envelope: str | None = None
    offline: bool = False
    given_files: tuple[str, ...] = ()
    """Files that flags hand to closeout, and that do not count as work."""
    follows_event: bool = False
    """Whether to judge the repository that raised the CI event, whichever one is checked out."""
    partial_policy: bool = False
    """Whether to go on, with a warning, without a policy that another repository holds."""
    may_be_bare: bool = False
    """Whether a repository with no working tree will do."""


class Environment(Struct, frozen=True, dict=True):
    """The process's variables, CI system, clock and streams."""

    variables: Mapping[str, str]
    pipeline: Pipeline
    servers: Servers
    clock: Clock
    stdin: BinaryIO
    progress: Callable[[str], None]
    meter: Callable[[str, int, int | None], None]
    """Shows how many of a total are done, where somebody is watching."""
    streams: tuple[os.stat_result, ...] = ()
    """The files that stdout and stderr go to."""
    stand_in: Provider | None = None
    """Answers in place of the provider's API."""

    @cached_property
    def connections(self) -> Connections:
        return Connections(self.progress)
