"""Reads a git remote's URL. The parsed host decides the provider, never a substring."""

import re
from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct

from closeout.domain.forge.repository import Repository
from closeout.domain.records import replace
from closeout.domain.result.envelope import ProviderName

_SCP = re.compile(r"(?:(?P<user>[^/]*)@)?(?P<host>\[[^\]/]+\]|[^@/:]{2,}):(?P<path>.*)", re.DOTALL)
_LATER_HOST = re.compile(r"@[\w-]++\.[\w.-]++[:/]")
_GITHUB_HOSTS = ("github.com", "www.github.com", "ssh.github.com")
_AZURE_HOSTS = ("dev.azure.com", "ssh.dev.azure.com", "vs-ssh.visualstudio.com")
_OTHER_FORGES = ("gitlab.com", "bitbucket.org", "codeberg.org", "git.sr.ht", "gitee.com")


class Remote(Struct, frozen=True):
    """A git remote's URL, taken apart."""

    url: str
    """The URL as it is configured, without any credentials."""
    host: str = ""
    origin: str = ""
    """The web server's address: exact for an HTTP remote, and a guess for SSH."""
    segments: tuple[str, ...] = ()

    @property
    def possible_alias(self) -> str | None:
        """An SSH remote's host in its written letter case, which is how ssh matches an alias."""
        scheme, separator, rest = self.url.partition("://")
        if not self.host or self.host in _OTHER_FORGES or (separator and "ssh" not in scheme):
            return None
        address = (rest or scheme).partition("/")[0].rpartition("@")[2]
        return address.partition(":")[0]

    def at(self, host: str) -> "Remote":
        """The same remote, on the host that its alias stands for."""
        return replace(self, host=host, origin=f"https://{host}")


def parse_remote(url: str) -> Remote:
    url = url.strip()
    if "://" in url:
        scheme, _, rest = url.partition("://")
        authority, slash, path = rest.partition("/")
        user, _, address = authority.rpartition("@")
        web = scheme.lower() in ("http", "https")
        # An SSH user is part of the address. Over HTTP a user name alone can be a token.
        shown = f"{user.partition(':')[0]}@" if user and not web else ""
        # A password with a slash in it spills into the path, so none of that may be shown.
        spilled = Remote(f"{scheme}://{rest.rpartition('@')[2]}")
        if ":" in authority and _LATER_HOST.search(path):
            return spilled
        path = re.split(r"[?#]", path)[0]
        try:
            parts = urlsplit(f"{scheme}://{authority}")
            host, _ = (parts.hostname or "").rstrip("."), parts.port
        except ValueError:
            return spilled
        if re.search(r"[?#\\]", authority):
            return Remote(f"{scheme}://{'***' if ':' in user else host}")
        origin = f"{scheme.lower()}://{address.lower()}" if web else f"https://{host}"
        return Remote(f"{scheme}://{shown}{address}{slash}{path}", host, origin, _segments(path))
    if scp := _SCP.fullmatch(url):
        shown = f"{scp['user'].partition(':')[0]}@" if scp["user"] else ""
        host = scp["host"].strip("[]").lower().rstrip(".")
        clean = f"{shown}{scp['host']}:{scp['path']}"
        return Remote(clean, host, f"https://{host}", _segments(scp["path"]))
    return Remote(url, segments=tuple(part for part in re.split(r"[/\\]", url) if part))


def _segments(path: str) -> tuple[str, ...]:
    return tuple(unquote(part) for part in path.split("/") if part)


def alias_advice(remote: Remote) -> str | None:
    """How to name the repository behind an SSH remote whose host is no provider's."""
    if not remote.possible_alias:
        return None
    parts, name = remote.segments, "URL"
    if len(parts) == 4 and parts[0] == "v3":
        owner, project, repository = (quote(part, safe="") for part in parts[1:])
        name = f"https://dev.azure.com/{owner}/{project}/_git/{repository}"
    elif re.fullmatch(r"\w[\w.-]*/[\w.-]+", "/".join(parts)):
        name = "/".join(parts).removesuffix(".git")
    return (
        f"If the SSH host {remote.possible_alias} is an alias for GitHub or Azure DevOps, "
        f"name the repository: pass `--repository {name}`."
    )


def host_of(url: str | None) -> str:
    return parse_remote(url).host if url else ""


def provider_of(remote: Remote, github_hosts: set[str], collection: str | None) -> ProviderName:
    """The provider of a remote. `github_hosts` and `collection` name self-hosted servers."""
    host = remote.host
    if not host:
        return ProviderName.MANUAL
    if _is_hosted_azure(remote):
        return ProviderName.AZURE_DEVOPS
    if host == host_of(collection) and (_azure_marker(remote) or host not in github_hosts):
        return ProviderName.AZURE_DEVOPS
    if host in _GITHUB_HOSTS or host.endswith(".ghe.com") or host in github_hosts:
        return ProviderName.GITHUB
    return ProviderName.MANUAL


def github_origin(remote: Remote) -> str:
    return "https://github.com" if remote.host in _GITHUB_HOSTS else remote.origin


def github_repository(remote: Remote) -> Repository:
    if not remote.host or len(remote.segments) < 2:
        return Repository(remote_url=remote.url or None)
    owner, name = remote.segments[-2:]
    return Repository(remote_url=remote.url, owner=owner, name=name.removesuffix(".git"))


def _is_hosted_azure(remote: Remote) -> bool:
    return remote.host in _AZURE_HOSTS or remote.host.endswith(".visualstudio.com")


def hosted_organization(address: Remote) -> str | None:
    """The organization in a web address of Azure DevOps Services."""
    if address.host == "dev.azure.com":
        return next(iter(address.segments), None)
    old_style = _is_hosted_azure(address) and address.host not in _AZURE_HOSTS
    return address.host.partition(".")[0] if old_style else None


def azure_collection(remote: Remote, owner: str) -> str:
    """The address of the organization or collection that a remote is in."""
    if _is_hosted_azure(remote) or owner not in remote.segments:
        return f"https://dev.azure.com/{quote(owner, safe='')}"
    through = remote.segments[: remote.segments.index(owner) + 1]
    return "/".join([remote.origin, *(quote(part, safe="") for part in through)])


def _azure_marker(remote: Remote) -> int | None:
    """The position just after `_git` or `_ssh` in a remote's path, or None. It is never zero."""
    found = (i + 1 for i, part in enumerate(remote.segments) if part.lower() in ("_git", "_ssh"))
    return next(found, None)


def azure_repository(remote: Remote, collection: str | None) -> Repository:
    parts = [part for part in remote.segments if part not in ("_optimized", "_full")]
    marker = _azure_marker(remote)
    if marker is None and len(parts) == 4 and parts[0] == "v3":
        return Repository(remote_url=remote.url, owner=parts[1], project=parts[2], name=parts[3])
    if not remote.host or marker is None or marker >= len(parts):
        return Repository(remote_url=remote.url or None)
    before, name = parts[: marker - 1], parts[marker]
    owner, project = _azure_owner(remote, before, collection)
    return Repository(remote_url=remote.url, owner=owner, project=project or name, name=name)


def _azure_owner(
    remote: Remote, before: list[str], collection: str | None
) -> tuple[str | None, str | None]:
    """The organization or collection, and the project where the URL has one."""
    if remote.host.endswith(".visualstudio.com"):
        rest = [part for part in before if part.lower() != "defaultcollection"]
        user = re.search(r"//([^@/]+)@", remote.url)
        ssh_owner = user[1] if user and remote.host.startswith("vs-ssh.") else None
        return ssh_owner or remote.host.partition(".")[0], rest[-1] if rest else None
    known = parse_remote(collection).segments if collection else ()
    size = 2 if len(before) > 1 and before[0].lower() == "tfs" else 1
    if remote.host in _AZURE_HOSTS:
        size = 1
    elif known and [p.lower() for p in before[: len(known)]] == [p.lower() for p in known]:
        size = len(known)
    elif len(before) > 2:
        size = len(before) - 1
    return (before[size - 1] if before else None), (before[size] if len(before) > size else None)
