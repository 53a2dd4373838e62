import base64
import gc
import io
import os
import re
import socket
import tempfile
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from closeout.cli.main import Environment, main
from closeout.providers.memory.adapter import MemoryProvider
from fakes.azure import FakeAzure
from fakes.github import FakeGitHub
from support.copies import Copy
from support.memory import URL, MemoryForge
from support.repos import AGENT, Origin
from support.running import FakeClock, Ran
from support.selection import SERVERS, marks_of, repeats

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.register_profile("long", database=None, deadline=None, max_examples=10_000)
settings.load_profile("seeded")

_AMBIENT = re.compile(
    r"(GIT|GITHUB|GH|INPUT|ACTIONS|RUNNER|SYSTEM|BUILD|AZURE|TF|AGENT|ENDPOINT)_|(https?|all)_proxy",
    re.IGNORECASE,
)
_NEEDED = re.compile(r"(PATH|HOME|LANG|TMPDIR)$|(LC|LD|DYLD|XDG|PYTEST)_|PYTHON")
_SEPARATE = {"delivery", "sweep", "live"}
_MEMORY = "/dev/shm"


def pytest_configure(config):
    # The schemas and the collected tests live to the end, and each full collection walks them all.
    gc.set_threshold(50_000, 20, 100)
    # The delivery tests write gigabytes.
    if "TMPDIR" not in os.environ and config.option.markexpr != "delivery" and _has_room(_MEMORY):
        os.environ["TMPDIR"] = tempfile.tempdir = _MEMORY


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    for item in repeats([item for item in items if not marks_of(item) & {*_SEPARATE, "extra"}]):
        item.add_marker("extra")
    yield
    if _leaves_out_extras(config):
        config.hook.pytest_deselected(items=[item for item in items if "extra" in marks_of(item)])
        items[:] = [item for item in items if "extra" not in marks_of(item)]


def pytest_terminal_summary(terminalreporter, config):
    if _leaves_out_extras(config):
        terminalreporter.line("The extra tests were left out. `scripts/test -m extra` runs them.")


def _leaves_out_extras(config):
    """Whether the run names no path, and selects by no marker of its own."""
    is_usual = config.option.markexpr in config.getini("addopts")
    return is_usual and config.args_source is config.ArgsSource.TESTPATHS


def _has_room(folder):
    """Whether the tests' repositories fit there, and their hooks may run."""
    if not os.access(folder, os.W_OK):
        return False
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize > 2**31 and not disk.f_flag & os.ST_NOEXEC


def _git_config(folder):
    """The user's settings. They spare git its sample hooks, syncing, upkeep and threads."""
    for name in ("hooks", "info"):
        (folder / "template" / name).mkdir(parents=True)
    (folder / "template/info/exclude").touch()
    (folder / "config").write_text(
        f"[user]\nname = {AGENT[0]}\nemail = {AGENT[1]}\n"
        f"[init]\ntemplateDir = {folder / 'template'}\n"
        "[core]\nfsync = none\n[maintenance]\nauto = false\n[pack]\nthreads = 1\n"
    )
    return folder / "config"


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory, request):
    """No test sees the machine's git settings, its CI variables, or any host but this one."""
    config = _git_config(tmp_path_factory.mktemp("git"))
    resolve = socket.getaddrinfo
    uses_tools = any(marks_of(item) & _SEPARATE for item in request.session.items)

    def loopback_only(host, *args, **kwargs):
        assert host in ("127.0.0.1", "localhost"), f"a test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            # Each git process and each request goes through all variables, so few are kept.
            if _AMBIENT.match(name) or not (uses_tools or _NEEDED.match(name)):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("CLOSEOUT_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setattr(socket, "getaddrinfo", loopback_only)
        gc.freeze()
        yield


@pytest.fixture(scope="session")
def _template(tmp_path_factory, _isolated):
    return Copy(Origin.create(tmp_path_factory.mktemp("template")).path)


@pytest.fixture
def origin(tmp_path, _template):
    made = Origin(tmp_path)
    _template.write_to(made.path)
    return made


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def closeout(tmp_path, clock, capsys):
    """Runs a command line, by default in an empty folder and with --format json."""
    empty = tmp_path / "cwd"
    empty.mkdir()

    def run(*args, cwd=empty, env=None, stdin=b"", text=False):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(getattr(cwd, "path", cwd))
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
            for name, value in (env or {}).items():
                patch.setenv(name, value)
            code = main([*map(str, args), *([] if text else ["--format", "json"])], clock)
        return Ran(code, *capsys.readouterr())

    return run


def _serve(fake, origin, monkeypatch, authorization):
    """Put a fake in front of `origin`. Clones made after this point at it."""
    with fake:
        for name, value in fake.env.items():
            monkeypatch.setenv(name, value)
        origin.url = fake.clone_url
        origin.credentials = (f"http.{fake.url}/.extraheader", f"AUTHORIZATION: {authorization}")
        yield fake
    assert fake.violations == []


@pytest.fixture
def gh(origin, clock, monkeypatch):
    fake = FakeGitHub(origin.path, now=clock.now)
    basic = base64.b64encode(f"x-access-token:{fake.token}".encode()).decode()
    yield from _serve(fake, origin, monkeypatch, f"basic {basic}")


@pytest.fixture
def az(origin, clock, monkeypatch, request):
    """Parametrize it indirectly to pass options to the fake."""
    fake = FakeAzure(origin.path, now=clock.now, **getattr(request, "param", {}))
    yield from _serve(fake, origin, monkeypatch, f"bearer {fake.token}")


@pytest.fixture
def memory(origin, clock, monkeypatch, tmp_path):
    config = tmp_path / "gitconfig"
    usual = Path(os.environ["GIT_CONFIG_GLOBAL"]).read_text()
    config.write_text(f'{usual}[url "{origin.path.as_uri()}"]\ninsteadOf = {URL}\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.invalid")
    monkeypatch.setenv("GITHUB_API_URL", "https://github.invalid/api/v3")
    monkeypatch.setenv("GITHUB_TOKEN", "token-of-a-simulation")
    origin.url, forge = URL, MemoryForge(origin, clock)
    stand_in = MemoryProvider(forge.world)
    monkeypatch.setattr("closeout.cli.main.Environment", partial(Environment, stand_in=stand_in))
    return forge


@pytest.fixture(params=SERVERS)
def forge(request):
    """Each fake server in turn."""
    return request.getfixturevalue(request.param)
