"""Starts git so that nothing in the checkout runs: no hook, filter, driver or helper of its own."""

import copy
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.text.words import shorten
from closeout.git import config_overrides

OLDEST_GIT = (2, 38)
TIMEOUT_SECONDS = 600
UPLOAD_PACK = "--upload-pack=git-upload-pack"
FETCH = (
    *("fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules"),
    *("--no-write-fetch-head", UPLOAD_PACK),
)

# A git hook that calls closeout has these set, and they would override --repo-path.
_LOCATION_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "PREFIX"),
        *("ALTERNATE_OBJECT_DIRECTORIES", "SHALLOW_FILE", "GRAFT_FILE", "NAMESPACE", "CONFIG"),
    )
)
_ALWAYS = (
    ("core.hooksPath", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("log.showSignature", "false"),
    ("push.gpgSign", "false"),
    ("submodule.recurse", "false"),
)
_NETWORK_COMMANDS = ("fetch", "lfs", "ls-remote", "push")
_STALLED = re.compile(r"Operation too slow|Timeout was reached|Connection timed out")
_MOST_STALLS = 2
_INCLUDE = r"^include(if\..*)?\.path$"
_VERSIONS: dict[str, str] = {}
"""What each git program says that it is. One run opens several repositories."""


class Output(Struct, frozen=True):
    """What a git command printed, and its exit code."""

    code: int
    raw: bytes
    errors: str

    @property
    def text(self) -> str:
        return self.raw.decode("utf-8", "surrogateescape").removesuffix("\n")

    @property
    def cause(self) -> str:
        lines = [line for line in self.errors.splitlines() if not line.startswith("hint:")]
        return shorten(" ".join(lines), 400).rstrip(".") or f"exit code {self.code}"


_NO_ANSWER = Output(128, b"", "no answer within the time limit")


def find_program(name: str, environ: Mapping[str, str]) -> str | None:
    """A program's full path.

    Never from the current folder, which Windows or a relative entry in PATH would search.
    """
    name += ".exe" if os.name == "nt" else ""
    places = (Path(folder, name) for folder in environ.get("PATH", os.defpath).split(os.pathsep))
    return next((str(p) for p in places if p.is_absolute() and shutil.which(p)), None)


class Git:
    """Runs git in one folder, with the checkout's unsafe settings overridden."""

    def __init__(self, root: Path, environ: Mapping[str, str], own_dir: Path | None = None) -> None:
        program = find_program("git", environ)
        if program is None:
            raise BlockedError("git is not installed.", "Install git 2.38 or newer.")
        self.root = root
        self._given = environ
        self.is_offline = False
        self._program = program
        self._stalls = 0
        self._stand_ins: dict[str, str] = {}
        self._environ = {k: v for k, v in environ.items() if k not in _LOCATION_VARIABLES} | {
            "LC_ALL": "C",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_NO_REPLACE_OBJECTS": "1",
            "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
        }
        if own_dir:
            self._environ |= {"GIT_DIR": str(own_dir), "GIT_WORK_TREE": str(root)}
        # Trusting another user's checkout is safe only because its programs are disarmed below.
        for key, value in (("safe.directory", root.as_posix()), *_ALWAYS):
            self.configure(key, value)
        self.version = self._supported_version()
        self.settings, dormant = self._read_settings()
        self._known = [*self.settings, *dormant]
        self._disarm()

    @property
    def lfs_program(self) -> str | None:
        return find_program("git-lfs", self._given)

    def at(self, root: Path) -> "Git":
        """git in another folder, with nothing of what was configured for this one."""
        return Git(root, self._given)

    @cached_property
    def common_dir(self) -> Path:
        """The git folder that all of the repository's worktrees share."""
        found = self.attempt("rev-parse", "--path-format=absolute", "--git-common-dir")
        if found.code:
            raise CloseoutError(
                f"{self.root} is not a usable git repository: {found.cause}.",
                "Point --repo-path at a checkout.",
            )
        return Path(found.text)

    def configure(self, key: str, value: str) -> None:
        """Set an option through the environment, so that it is in no file or process listing."""
        count = self._environ.get("GIT_CONFIG_COUNT") or "0"
        if not count.isdecimal():
            raise CloseoutError("GIT_CONFIG_COUNT is not a number.", "Correct or unset it.")
        index = int(count)
        self._environ |= {
            f"GIT_CONFIG_KEY_{index}": key,
            f"GIT_CONFIG_VALUE_{index}": value,
            "GIT_CONFIG_COUNT": str(index + 1),
        }

    def using(self, variables: Mapping[str, str]) -> "Git":
        """The same git, with more in its environment."""
        other = copy.copy(self)
        other._environ = {**self._environ, **variables}
        return other

    def stay_offline(self) -> None:
        self.is_offline = True
        self._allow_only("file")

    def url_of(self, remote: str, *, pushing: bool = False) -> str:
        written = config_overrides.written_url(self.settings, remote)
        return config_overrides.rewritten(self.settings, written, pushing=pushing)

    def reach(self, remote: str) -> str:
        """The name to fetch from or push to, so as to arrive at `url_of(remote)`."""
        if not config_overrides.diverts(self._known, remote):
            return remote
        if remote not in self._stand_ins:
            # No setting undoes a rewrite. But git rewrites once, by the longest prefix, and the
            # checkout cannot have a rule for a name that is made up now.
            name = self._stand_ins[remote] = f"closeout-{os.urandom(8).hex()}"
            self.configure(f"remote.{name}.fetch", f"+refs/heads/*:refs/remotes/{remote}/*")
            for key in ("url", "pushurl"):
                alias, url = f"{name}-{key}:", self.url_of(remote, pushing=key == "pushurl")
                self.configure(f"remote.{name}.{key}", alias)
                self.configure(f"url.{url}.insteadOf", alias)
        return self._stand_ins[remote]

    def attempt(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> Output:
        online = args[0] in _NETWORK_COMMANDS
        if online and self._stalls >= _MOST_STALLS:
            return _NO_ANSWER
        command = [self._program, "-C", str(self.root), *args]
        output = _execute(command, stdin, {**self._environ, **(env or {})}, online)
        if online and output.code and (output is _NO_ANSWER or _STALLED.search(output.errors)):
            self._stalls += 1
            return _NO_ANSWER
        return output

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Output:
        output = self.attempt(*args, stdin=stdin, env=env)
        if output.code:
            raise failure(args[0], output)
        return output

    def lines(self, *args: str, stdin: bytes = b"") -> list[str]:
        return [line for line in self.run(*args, stdin=stdin).text.split("\n") if line]

    def _supported_version(self) -> tuple[int, ...]:
        if self._program not in _VERSIONS:
            _VERSIONS[self._program] = self.run("version").text
        said = _VERSIONS[self._program]
        version = tuple(map(int, re.findall(r"\d+", said)[:2]))
        if version < OLDEST_GIT:
            raise BlockedError(f"{said} is too old.", "Install git 2.38 or newer.")
        return version

    def _read_settings(
        self,
    ) -> tuple[list[config_overrides.Setting], list[config_overrides.Setting]]:
        """The settings in force, and those that the checkout includes under a condition."""
        fields = self.run("config", "--list", "--show-scope", "--show-origin", "-z").text.split(
            "\0"
        )
        settings, files = [], []
        for scope, origin, pair in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            key, _, value = pair.partition("\n")
            settings.append((scope, key, value))
            if scope in config_overrides.THEIR_SCOPES and key.startswith("includeif."):
                files.append(self.root / origin.removeprefix("file:"))
        return settings, self._included_by(files)

    def _included_by(self, files: list[Path]) -> list[config_overrides.Setting]:
        found, seen = [], set()
        while files:
            # An include is relative to the folder that its file was named in, even through a link.
            named = files.pop()
            if (file := Path(os.path.realpath(named.parent), named.name)) in seen:
                continue
            seen.add(file)
            for _, path in self._pairs(file, "--type=path", "--get-regexp", _INCLUDE):
                files.append(file.parent / path)
                found += [("local", *pair) for pair in self._pairs(files[-1], "--list")]
        return found

    def _pairs(self, file: Path, *query: str) -> list[tuple[str, str]]:
        rows = self.attempt("config", f"--file={file}", "-z", *query).text.split("\0")
        return [(key, value) for key, _, value in (row.partition("\n") for row in rows if row)]

    def _disarm(self) -> None:
        for key, value in config_overrides.overrides(self._known, self._environ):
            self.configure(key, value)
        if config_overrides.user_filters_lfs(self.settings):
            for key, value in config_overrides.lfs_filter(self.settings, self.lfs_program).items():
                self.configure(key, value)
        theirs = config_overrides.their_keys(self._known)
        if "core.gitproxy" in theirs:
            self._environ["GIT_PROXY_COMMAND"] = ""
        if "core.worktree" in theirs:
            self._environ["GIT_WORK_TREE"] = str(self.root)
        names = {key.rpartition(".")[2] for key in theirs}
        if "uploadpack" in names and names & {"promisor", "partialclone", "partialclonefilter"}:
            # A partial clone fetches by itself, and would start that program for a local remote.
            self._allow_only("git", "http", "https", "ssh")

    def _allow_only(self, *protocols: str) -> None:
        allowed = self._environ["GIT_ALLOW_PROTOCOL"].split(":")
        self._environ["GIT_ALLOW_PROTOCOL"] = ":".join(p for p in allowed if p in protocols)


def _execute(command: Sequence[str], stdin: bytes, env: Mapping[str, str], online: bool) -> Output:
    # git's transport helpers can outlive it, unless they are stopped as a group. That cuts them
    # off from the terminal, though, where ssh may have to ask for a passphrase.
    apart, pipe = online and os.name == "posix" and not os.isatty(2), subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=apart
    ) as process:
        try:
            raw, errors = process.communicate(stdin, TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return _NO_ANSWER
        finally:
            if process.returncode is None:
                _stop(process, apart)
    return Output(process.returncode, raw, errors.decode("utf-8", "replace"))


def _stop(process: subprocess.Popen[bytes], as_group: bool) -> None:
    """Ends a git process. It is asked first, so that it removes its lock files."""
    with suppress(OSError, subprocess.TimeoutExpired):
        if as_group:
            os.killpg(process.pid, signal.SIGTERM)
        process.terminate()
        process.wait(1)
    process.kill()


def failure(command: str, output: Output) -> CloseoutError:
    message = f"git {command} failed: {output.cause}."
    if "promisor remote" in output.errors:
        return BlockedError(message, "Let this partial clone reach its remote, or make a full one.")
    return CloseoutError(message, "Repair the checkout, or make a fresh one.")


def folder_of(url: str, root: Path) -> Path | None:
    """The folder that a remote's URL names, if it names one. `root` is the checkout's."""
    if url.startswith("file://"):
        return Path(unquote(re.sub(r"^file://(/(?=[A-Za-z]:))?", "", url)))
    return None if re.match(r"[^/]{2,}:", url) else root / Path(url).expanduser()


def listed_branches(ls_remote: Output) -> dict[str, str]:
    rows = re.findall(r"^(\w+)\trefs/heads/(.+)$", ls_remote.text, re.MULTILINE)
    return {name: sha for sha, name in rows}


def acting_as(name: str, email: str) -> dict[str, str]:
    """The variables that make someone the author and the committer."""
    fields = {"NAME": name, "EMAIL": email}
    return {f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in fields.items()}


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
