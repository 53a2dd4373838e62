"""Where Azure DevOps is, and how to sign in to it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import Struct

from closeout.domain.clock import Clock
from closeout.domain.forge.pipeline import Servers
from closeout.domain.forge.remote import Remote, azure_collection, hosted_organization, parse_remote
from closeout.domain.forge.repository import Repository
from closeout.domain.result.errors import BlockedError
from closeout.domain.secrets.masking import basic_credentials
from closeout.providers.azure.permissions import PermissionScope
from closeout.providers.connections import Connections

if TYPE_CHECKING:  # The protocol names most of the domain, which is slow to load.
    from closeout.providers.protocol import Provider


class AzureAccess(Struct, frozen=True):
    remote: Remote
    repository: Repository
    servers: Servers
    connections: Connections

    @property
    def _place(self) -> PermissionScope:
        named = self.servers.azure_collection
        collection = named or azure_collection(self.remote, self.repository.owner or "")
        return PermissionScope(collection.rstrip("/"), self.repository)

    @property
    def _authorization(self) -> str | None:
        if token := self.servers.azure_job_token:
            return f"Bearer {token}"
        token = self.servers.azure_personal_token
        return f"Basic {basic_credentials('', token)}" if token else None

    def obstacle(self) -> BlockedError | None:
        repository, server = self.repository, parse_remote(self._place.collection)
        if not (repository.owner and repository.project and repository.name):
            return BlockedError(
                "The Azure repository's organization, project and name are not known.",
                "Add a remote that points to it, or pass its clone URL as --repository.",
            )
        if not server.url.lower().startswith(("http://", "https://")):
            return BlockedError("SYSTEM_COLLECTIONURI is not an HTTP URL.", "Correct or unset it.")
        organization = hosted_organization(server)
        if organization and organization.casefold() != repository.owner.casefold():
            return BlockedError(
                f"The repository is in {repository.owner}, but the token is for {organization}.",
                "Set SYSTEM_COLLECTIONURI and a token for the repository's own organization.",
            )
        if not self._authorization:
            return self.servers.azure_sign_in_failure or BlockedError(
                "There is no Azure DevOps token.",
                "In a script step, set SYSTEM_ACCESSTOKEN: $(System.AccessToken) under env. "
                "Elsewhere, set it to a token from Entra, or set AZURE_DEVOPS_EXT_PAT.",
            )
        if not re.fullmatch(r"[ -~]+", self._authorization):
            return BlockedError(
                "The Azure DevOps token holds a line break or a character that no token has.",
                "Set SYSTEM_ACCESSTOKEN to the token alone.",
            )
        return None

    def address(self) -> str:
        return self._place.repository_url

    def git_headers(self) -> dict[str, str]:
        if self.obstacle():
            return {}
        server = parse_remote(self._place.collection)
        servers = [server.origin]
        # An organization answers at both dev.azure.com and its older visualstudio.com name.
        if hosted_organization(server) and hosted_organization(self.remote):
            servers.append(f"https://{self.remote.host}")
        return dict.fromkeys(servers, self._authorization or "")

    def push_advice(self, refusal: str, *, denied: bool) -> str | None:
        place = self._place
        return place.advice(refusal) or (place.grant("GenericContribute") if denied else None)

    def connect(self, clock: Clock) -> Provider:
        from closeout.providers.azure.adapter import AzureDevOps
        from closeout.providers.azure.link import Link
        from closeout.providers.azure.transport import Transport

        # Azure DevOps throttles an identity across the whole organization.
        link = self.connections.to(
            self._place.collection.casefold(),
            lambda: Link(self._authorization or "", clock, self.connections.progress),
        )
        return AzureDevOps(Transport(self._place, link))
