"""The README's first command, from a fresh clone, a built wheel and a git URL."""

import json
import shlex
import shutil

import pytest

from support.repos import Repo
from support.tools import ROOT, documented, install, offline, sh


@pytest.fixture
def clone(tmp_path):
    """The files as they are now, in a repository of their own."""
    repo = Repo(tmp_path / "closeout")
    Repo(tmp_path).git("init", repo.path)
    listed = Repo(ROOT).git("ls-files", "--cached", "--others", "--exclude-standard")
    for name in filter(lambda name: (ROOT / name).exists(), listed.splitlines()):
        (repo.path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, repo.path / name)
    repo.commit()
    return repo.path


@pytest.mark.parametrize("source", ["clone", "wheel", "git URL"])
def test_first_command_makes_a_page_with_no_token(clone, wheels, origin, tmp_path, request, source):
    program, *args = shlex.split(documented("sh")[0], comments=True)
    if source == "clone":
        program = clone / "scripts/run"
    elif source == "wheel":
        program = request.getfixturevalue("installed")
    else:
        program = install(f"git+{clone.as_uri()}", tmp_path, wheels)

    own, env = origin.clone().path, offline(tmp_path, wheels)
    envelope = json.loads(sh(program, *args, "--format=json", cwd=own, env=env))
    assert [change["outcome"] for change in envelope["data"]["changes"]] == ["merged"] * 3
    assert "3 changes" in (own / "report.html").read_text(encoding="utf-8")
