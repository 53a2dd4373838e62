"""A token goes to the configured server, and shows up nowhere else."""

import pytest

from closeout.domain.forge.pipeline import Servers
from closeout.domain.secrets.credentials import secrets_in
from closeout.domain.secrets.masking import basic_credentials, redact
from closeout.domain.secrets.shapes import sightings
from closeout.domain.text.words import shorten
from fakes.artifacts import FakeArtifacts
from fakes.server import Reply
from support.actions import Step
from support.pipelines import Build
from support.running import finalization
from support.secrets import github_token

PUBLISH = ("finalize", "--commit", "--publish")
BLOCKED = ("BLOCKED_MANUAL_PROVIDER", 3)


@pytest.fixture
def repo(origin, forge):
    origin.credentials = None
    repo = origin.ci_checkout()
    repo.write({"app.py": "2\n"})
    return repo


def provider_of(forge):
    return "azure-devops" if hasattr(forge, "collection_url") else "github"


def credentials_seen(server):
    return [r.headers["Authorization"] for r in server.requests if "Authorization" in r.headers]


def test_remote_on_another_server_gets_no_token(closeout, forge, repo, bystander):
    repo.git("remote", "set-url", "origin", forge.clone_url.replace(forge.url, bystander.url))

    ran = closeout(*PUBLISH, "--provider", provider_of(forge), cwd=repo)
    assert (ran.state, credentials_seen(bystander)) == (BLOCKED, [])
    assert bystander.requests


def test_remote_does_not_choose_the_server_in_a_pipeline(
    closeout, forge, repo, bystander, tmp_path
):
    """Each CI system is silent about the other provider's server."""
    repo.git("remote", "set-url", "origin", forge.clone_url.replace(forge.url, bystander.url))
    on_github = provider_of(forge) == "github"
    env = Build(tmp_path, forge, repo).env if on_github else Step(tmp_path / "step").env
    env |= {name: "" for name in forge.env if "TOKEN" not in name}

    ran = closeout(*PUBLISH, "--provider", provider_of(forge), cwd=repo, env=env)
    assert (ran.state, credentials_seen(bystander)) == (BLOCKED, [])
    assert bool(forge.requests) if on_github else "SYSTEM_COLLECTIONURI" in ran.action


@pytest.mark.parametrize("status", [301, pytest.param(307, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("whom", ["api", "git"])
def test_redirect_takes_no_token_along(closeout, forge, repo, bystander, monkeypatch, whom, status):
    respond, redirected = forge.respond, []

    def redirect(request):
        if request.headers.get("User-Agent", "").startswith("git/") != (whom == "git"):
            return respond(request)
        redirected.append(request)
        target = f"{bystander.url}{request.path.replace(' ', '%20')}?{request.query_string}"
        return Reply(status, headers={"Location": target})

    monkeypatch.setattr(forge, "respond", redirect)
    # The longer a key's URL, the higher it ranks.
    repo.git("config", f"http.{forge.clone_url}/.followRedirects", "true")

    assert (closeout(*PUBLISH, cwd=repo).state, bystander.requests) == (BLOCKED, [])
    assert redirected


def test_canary_shows_up_nowhere(closeout, forge, repo, tmp_path):
    """git's trace has the arguments of each process that it is or starts."""
    token, trace = forge.token, tmp_path / "trace"
    spellings = [token, basic_credentials("x-access-token", token)[20:], token[:16]]
    (tmp_path / "body.md").write_text(f"It ran with {token}.")
    (tmp_path / "said.json").write_text(finalization(reason=f"I used {token}."))
    inputs = {"BODY-FILE": tmp_path / "body.md", "FINALIZER": tmp_path / "said.json"}
    inputs |= {"COMMIT": "true", "PUBLISH": "true", "COMMENT": "true", "COMMAND": "finalize"}
    step = Step(tmp_path / "step", sha=repo.head, **inputs)

    with FakeArtifacts() as artifacts:
        env = step.env | artifacts.env | {"GIT_TRACE": str(trace)}
        runs = [closeout("ci", cwd=repo, env=env)]
        for padding in (0, 275, 375):
            forge.fail(None, status=403, body={"message": f"{'x' * padding} {token}"})
            runs += [closeout("cleanup-stale", cwd=repo, env=env, text=True)]
        uploaded = [artifacts.files(name) for name in artifacts.names]

    (pull,) = forge.pulls.values()
    files = (path for folder in (repo.path, step.folder) for path in folder.rglob("*"))
    seen = {
        "logs": runs,
        "artifacts": uploaded,
        "arguments": trace.read_text(),
        "provider": [pull.title, pull.body, [comment.body for comment in pull.comments]],
        "files": [path.read_bytes() for path in files if path.is_file()],
    }
    assert [place for place in seen if any(s in repr(seen[place]) for s in spellings)] == []
    assert "It ran with ***." in pull.body
    assert "send-pack" in seen["arguments"]
    assert any("x ***..." in ran.out for ran in runs)


@pytest.mark.parametrize("where", ["file", "message", "history"])
def test_work_that_holds_the_token_is_not_pushed(closeout, origin, gh, where):
    repo = origin.clone().branch("work")
    content, message = ("", gh.token) if where == "message" else (gh.token, "Work")
    repo.commit({"app.py": "2\n", ".env": f"TOKEN={content}\n"}, message)
    if where == "history":
        repo.commit({".env": None})

    ran = closeout(*PUBLISH, cwd=repo)
    assert (ran.state, origin.branches) == (("FAILED", 3), ["main"])
    assert "holds this job's token" in ran["terminal_reason"]


@pytest.mark.parametrize("kept", [8, 20, 39])
def test_token_that_was_cut_short_is_masked(kept):
    token = "0123456789abcdefghijABCDEFGHIJ!?()[]{}<>"
    assert redact(f"({shorten(f'Bad: {token} and more', kept + 8)})", [token]) == "(Bad: ***...)"


def test_records_that_hold_a_token_do_not_print_it():
    token = github_token()
    servers = Servers(
        github_token=token, azure_job_token=token, azure_personal_token=token, secrets=(token,)
    )
    (secret,), (shape,) = secrets_in(token.encode(), []), sightings(token.encode())
    assert secret.value == shape.value == token.encode()
    assert token not in repr([servers, secret, shape])
