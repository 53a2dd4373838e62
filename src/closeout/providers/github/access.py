"""Where GitHub is, and how to sign in to it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import Struct

from closeout.domain.clock import Clock
from closeout.domain.forge.pipeline import Servers
from closeout.domain.forge.remote import Remote, github_origin, host_of, parse_remote
from closeout.domain.forge.repository import Repository
from closeout.domain.result.errors import BlockedError
from closeout.domain.secrets.masking import basic_credentials

if TYPE_CHECKING:  # The protocol names most of the domain, which is slow to load.
    from closeout.providers.protocol import Provider


def configured_server(servers: Servers) -> str:
    """The address of the GitHub server that the environment names, or an empty string."""
    if url := servers.github_url:
        return url.rstrip("/")
    api = servers.github_api_url or servers.github_graphql_url or ""
    return parse_remote(api).origin.replace("://api.", "://", 1)


class GitHubAccess(Struct, frozen=True):
    remote: Remote
    repository: Repository
    servers: Servers

    @property
    def _server(self) -> str:
        """The one server that the token may go to. What the environment names comes first."""
        if self.remote.host.endswith(".ghe.com"):
            return configured_server(self.servers) or f"https://{self.remote.host}"
        return configured_server(self.servers) or github_origin(self.remote) or "https://github.com"

    def obstacle(self) -> BlockedError | None:
        if not (self.repository.owner and self.repository.name):
            return BlockedError(
                "The GitHub repository's owner and name are not known.",
                "Add a remote that points to it, or pass --repository OWNER/NAME.",
            )
        if not self.servers.github_token:
            return BlockedError(
                "There is no GitHub token.",
                "Set GITHUB_TOKEN or GH_TOKEN, or the step's input github-token (githubToken on "
                "Azure Pipelines).",
            )
        return None

    def address(self) -> str:
        return f"{self._server}/{self.repository.slug}"

    def git_headers(self) -> dict[str, str]:
        token = self.servers.github_token
        return (
            {self._server: f"Basic {basic_credentials('x-access-token', token)}"} if token else {}
        )

    def push_advice(self, refusal: str, *, denied: bool) -> str | None:
        if re.search(r"refusing to allow .* workflow", refusal):
            return "Use an App token or a personal token with the `workflows` permission."
        return "Give the token `contents: write` on this repository." if denied else None

    def connect(self, clock: Clock) -> Provider:
        from closeout.providers.github.adapter import GitHub
        from closeout.providers.github.transport import Transport

        server = self._server
        hosted = host_of(server) == "github.com" or host_of(server).endswith(".ghe.com")
        derived = server.replace("://", "://api.", 1) if hosted else f"{server}/api/v3"
        api = (self.servers.github_api_url or derived).rstrip("/")
        graphql = self.servers.github_graphql_url or f"{api.removesuffix('/v3')}/graphql"
        token = self.servers.github_token or ""
        return GitHub(Transport(self.repository, api, graphql, token, clock))
