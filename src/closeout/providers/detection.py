"""Works out the provider from a remote's URL and the environment, with no request."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from msgspec import Struct

from closeout.domain.clock import Clock
from closeout.domain.forge import remote as remotes
from closeout.domain.forge.pipeline import Pipeline, Servers
from closeout.domain.forge.remote import Remote, host_of, parse_remote
from closeout.domain.forge.repository import Capabilities, Capability, Repository
from closeout.domain.records import replace
from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.providers.azure.access import AzureAccess
from closeout.providers.connections import Connections
from closeout.providers.github.access import GitHubAccess, configured_server

if TYPE_CHECKING:  # The protocol names most of the domain, which is slow to load.
    from closeout.providers.protocol import Access, Provider


class Detection(Struct, frozen=True):
    provider: ProviderName
    repository: Repository
    access: Access | None
    """How to reach the provider's API. None for the manual provider."""
    unvouched: bool = False
    """Whether only the checkout's remote names the server, which an agent could have changed."""
    advice: str | None = None
    """How to name the repository, when its host may be an SSH alias that hides the provider."""

    @property
    def obstacle(self) -> BlockedError | None:
        if self.unvouched:
            on_github = self.provider is ProviderName.GITHUB
            variable = "GITHUB_SERVER_URL" if on_github else "SYSTEM_COLLECTIONURI"
            host = host_of(self.repository.remote_url)
            return BlockedError(
                f"Only the checkout's remote names {host}, so it gets no token.",
                f"Name the server in {variable}.",
            )
        return self.access.obstacle() if self.access else None

    @property
    def capabilities(self) -> Capabilities:
        if self.access is None:
            return Capabilities.all(Capability.MANUAL_REQUIRED)
        return Capabilities.all(Capability.BLOCKED if self.obstacle else Capability.AUTOMATED)

    def git_settings(self) -> list[tuple[str, str]]:
        """Git options that send the token to the provider's server and nowhere else."""
        headers = self.access.git_headers() if self.access and not self.unvouched else {}
        # A header stored for the repository's own address would win over one for its server.
        address = (self.repository.remote_url or "").rstrip("/")
        if server := next((s for s in headers if address.startswith(f"{s}/")), None):
            headers[address] = headers[server]
        return [
            setting
            for server, header in headers.items()
            for setting in (
                # The empty value drops the header that a checkout step stored: two are refused.
                (f"http.{server}.extraHeader", ""),
                (f"http.{server}.extraHeader", f"Authorization: {header}"),
                (f"http.{server}.followRedirects", "false"),
            )
        ]

    def connect(self, clock: Clock) -> Provider:
        if self.access is None or self.obstacle:
            raise self.obstacle or BlockedError("The provider is manual.", "Do this step by hand.")
        return self.access.connect(clock)


def url_of(name: str, provider: ProviderName | None, servers: Servers) -> str:
    """The URL of a repository given as a URL, GitHub's OWNER/NAME, or Azure's PROJECT/NAME."""
    if ":" in name:
        return name
    # No host allows a percent sign in a name, so one is always part of an encoding.
    parts = [quote(unquote(part), safe="") for part in name.split("/")]
    if len(parts) != 2 or not all(parts):
        raise CloseoutError(
            f"The repository {name} is neither OWNER/NAME nor a URL.", "Correct it."
        )
    only_azure = servers.azure_collection and not (provider or servers.github_token)
    if provider is not ProviderName.AZURE_DEVOPS and not only_azure:
        return "/".join([(servers.github_url or "https://github.com").rstrip("/"), *parts])
    if not servers.azure_collection:
        raise CloseoutError(
            f"The organization of {name} is not known.", "Set SYSTEM_COLLECTIONURI, or give a URL."
        )
    return f"{servers.azure_collection.rstrip('/')}/{parts[0]}/_git/{parts[1]}"


def _unaliased(
    remote: Remote,
    real_host: Callable[[str], str | None],
    kind_of: Callable[[Remote], ProviderName],
) -> Remote:
    host = remote.possible_alias and real_host(remote.possible_alias)
    if not host:
        return remote
    # A server's own name may lead ssh to a gateway, while its API answers at the name.
    is_gateway = "." in remote.host and kind_of(remote.at(host)) is ProviderName.MANUAL
    return remote if is_gateway else remote.at(host)


def detect(
    urls: Sequence[str],
    forced: ProviderName | None,
    servers: Servers,
    pipeline: Pipeline,
    *,
    named: bool = False,
    real_host: Callable[[str], str | None] = lambda _: None,
    connections: Connections | None = None,
) -> Detection:
    """Works out the provider of a remote. `urls` are its spellings; `named` means the user gave it.

    The first that names a provider decides. If none does, `real_host` is asked about SSH aliases.
    """
    api_host = host_of(servers.github_api_url)
    hosts = {host_of(servers.github_url), api_host, api_host.removeprefix("api.")} - {""}
    if pipeline.provider is ProviderName.GITHUB:
        hosts.add(host_of(pipeline.repository_url))
    candidates = [parse_remote(url) for url in urls]

    def kind_of(remote: Remote) -> ProviderName:
        return remotes.provider_of(remote, hosts, servers.azure_collection)

    known = [remote for remote in candidates if kind_of(remote) is not ProviderName.MANUAL]
    if not known and forced is not ProviderName.MANUAL:
        candidates = [_unaliased(remote, real_host, kind_of) for remote in candidates]
        known = [remote for remote in candidates if kind_of(remote) is not ProviderName.MANUAL]
    remote = next(iter(known or candidates), Remote(""))
    kind = kind_of(remote)
    provider = forced or kind
    if provider is pipeline.provider and not remote.host and pipeline.repository_url:
        remote = parse_remote(pipeline.repository_url)
    suspect = pipeline.host is not None and not named
    unknown = suspect and bool(remote.host) and kind is not provider
    if provider is ProviderName.AZURE_DEVOPS:
        repository = remotes.azure_repository(remote, servers.azure_collection)
        azure = AzureAccess(remote, repository, servers, connections or Connections())
        return Detection(provider, repository, azure, unknown and not servers.azure_collection)
    repository = remotes.github_repository(remote)
    if provider is not ProviderName.GITHUB:
        advice = None if forced or named else remotes.alias_advice(remote)
        return Detection(provider, repository, None, advice=advice)
    server = configured_server(servers)
    if suspect and not server and pipeline.provider is provider:
        server = remotes.github_origin(parse_remote(pipeline.repository_url or ""))
        servers = replace(servers, github_url=server)
    github = GitHubAccess(remote, repository, servers)
    return Detection(provider, repository, github, unknown and not server)
