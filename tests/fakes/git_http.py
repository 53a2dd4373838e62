"""Git's smart HTTP protocol. `respond` adds GitHub's rules on credentials."""

import base64
import re
import subprocess

from fakes import lfs
from fakes.bare import ENVIRONMENT, GIT, open_repository
from fakes.server import Reply

ENDPOINTS = f"(info/refs|git-upload-pack|git-receive-pack|{lfs.BATCH})"
ROUTE = re.compile(rf"/([^/]+/[^/]+?)(?:\.git)?/{ENDPOINTS}")
_LISTINGS = {}


def respond(hub, request):
    repository, endpoint = ROUTE.fullmatch(request.path).groups()
    pushing = is_pushing(endpoint, request)
    request.is_write = endpoint == "git-receive-pack"
    credentials = request.headers.get_all("Authorization", [""])
    if len(credentials) > 1:
        return refuse(400, 'Duplicate header: "Authorization"')
    scheme, _, secret = credentials[0].partition(" ")
    expected = base64.b64encode(f"x-access-token:{hub.token}".encode()).decode()
    if (scheme.lower(), secret) != ("basic", expected):
        challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'}
        return refuse(401, "Invalid username or token.", challenge)
    hub = hub.find(repository)
    if hub is None:
        return refuse(404, "Repository not found.")
    if not hub.allows("contents", "write" if pushing else "read"):
        return refuse(403, f"Permission to {repository}.git denied to {hub.viewer}.")
    return serve(hub, endpoint, request)


def is_pushing(endpoint, request):
    services = (endpoint, request.query.get("service"))
    return "git-receive-pack" in services or lfs.is_upload(endpoint, request)


def serve(hub, endpoint, request):
    """Answer a request that has been let in."""
    if endpoint == lfs.BATCH:
        return lfs.batch(hub, request)
    with hub.lock:
        hub.sync()
        reply = _answer(hub.git, endpoint, request)
        if request.is_write:
            hub.sync()
    return reply


def refuse(status, message, headers=None):
    return Reply(status, f"{message}\n", {"Content-Type": "text/plain", **(headers or {})})


def packet(data):
    return b"%04x" % (len(data) + 4) + data


def _answer(git, endpoint, request):
    """Reply as `git http-backend` does, with one process fewer."""
    advertising = endpoint == "info/refs"
    service = request.query.get("service") if advertising else endpoint
    if service not in ("git-upload-pack", "git-receive-pack"):
        return refuse(403, "Only the smart protocol is served.")
    program, config = service.removeprefix("git-"), open_repository(git.path).config
    if (switch := f"http.{program.replace('-', '')}") in config and not config.get_bool(switch):
        return refuse(403, f"Service not enabled: '{program}'")
    protocol = request.headers.get("Git-Protocol", "")
    command = (program, "--stateless-rpc", *(["--advertise-refs"] if advertising else []))
    if advertising and program == "upload-pack" and "version=2" in protocol:
        body = _listing(git, command, protocol, b"", refs={})
    elif advertising:
        heading = packet(f"# service={service}\n".encode()) + b"0000"
        body = heading + _listing(git, command, protocol, b"", git.refs())
    elif request.body[4:].startswith(b"command=ls-refs"):
        body = _listing(git, command, protocol, request.body, git.refs())
    elif program == "upload-pack":
        body = _pack(git, command, protocol, request.body)
    else:
        body = _run(git, command, protocol, request.body)
    kind = "advertisement" if advertising else "result"
    headers = {"Content-Type": f"application/x-{service}-{kind}", "Cache-Control": "no-cache"}
    return Reply(200, body, headers)


def _listing(git, command, protocol, body, refs):
    """A list of capabilities or refs. Repositories with the same refs and settings share it."""
    key = (command, protocol, body, *_state(git, refs))
    if key not in _LISTINGS:
        _LISTINGS[key] = _run(git, command, protocol, body)
    return _LISTINGS[key]


def _pack(git, command, protocol, body):
    """The answer to a fetch. A pack is sent again while the repository stays as it is."""
    key = (protocol, body, *_state(git, git.refs()))
    reply = git.packs.get(key) or _run(git, command, protocol, body)
    if b"PACK" in reply:
        git.packs[key] = reply
    return reply


def _state(git, refs):
    return git.head(), (git.path / "config").read_bytes(), *refs.items()


def _run(git, command, protocol, body):
    env = ENVIRONMENT | {"GIT_PROTOCOL": protocol}
    argv = [GIT, *command, "."]
    return subprocess.run(argv, input=body, cwd=git.path, env=env, capture_output=True).stdout
