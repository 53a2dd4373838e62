"""A policy that extends another, wherever a policy is read."""

import json
import tomllib

import pytest

from support.repos import Origin
from support.selection import OVER_HTTP
from support.statuses import posted

STRICT = 'ignore-paths = ["notes/"]\n[[overrides]]\nagents = true\nrules.tasks = "fail"\n'
WORK, NOTES = {"app.py": "2\n"}, {"notes/plan.md": "Think.\n"}


def extends(address):
    return {".closeout.toml": f'extends = "{address}"\n'}


def beside(origin, path, files):
    """Another bare repository, whose main has these files."""
    other = Origin(path.parent / "scratch")
    other.path = path
    origin.git("clone", "--quiet", "--bare", origin.path, path)
    other.push_as_colleague("main", files)
    return other


@pytest.fixture
def share(origin, forge, tmp_path):
    """Puts files in the repository `policies`, and gives its name as `extends` takes it."""

    def make(files, ref="@main"):
        if hasattr(forge, "world"):
            forge.world.elsewhere = {f"a/policies:{p}{ref}": t.encode() for p, t in files.items()}
            return "a/policies"
        other = beside(origin, tmp_path / "policies.git", files)
        other.git("tag", "v1", "main")
        forge.add_repository(other.path, "policies")
        make.commit = other.sha("main")
        return f"{getattr(forge, 'project', 'acme')}/policies"

    return make


@pytest.fixture
def gate(closeout, origin, forge):
    def run(on_base, change=WORK, flags=(), labels=()):
        origin.push_as_colleague("main", on_base)
        origin.push_as_colleague("codex/fix", change)
        pull = forge.open_pull("codex/fix", body="- [ ] Test it")
        forge.check(pull.head_sha, "tests", "success")
        for label in labels:
            pull.label(label, "anyone")
        run.pull, named = pull, ("--repository", forge.clone_url, "--change-request", pull.number)
        return closeout("gate", *named, *flags)

    return run


def test_gate_follows_a_chain_into_another_repository(gate, share):
    name = share({"all.toml": 'extends = "agents.toml"', "agents.toml": STRICT})
    own = extends("ci/base.toml") | {"ci/base.toml": f'extends = "{name}:all.toml@main"'}
    ran = gate(own, {"ci/base.toml": 'rules.tasks = "off"'})

    assert (ran.state, ran.outcomes["tasks"]) == (("FAILED", 3), "fail")
    assert "This change edits ci/base.toml" in ran.warnings


@pytest.mark.parametrize("forge", ["gh"], indirect=True)
@pytest.mark.parametrize(("text", "reads"), [("", 0), ('extends = "acme/policies:a.toml"', 1)])
def test_only_an_extended_file_costs_a_request(gate, share, forge, text, reads):
    share({"a.toml": ""})
    gate({".closeout.toml": text})
    assert sum(str(r.operation).startswith("File") for r in forge.requests) == reads


@OVER_HTTP
def test_a_ref_is_a_branch_a_tag_a_commit_or_left_out(closeout, origin, share):
    name, repo = share({"a.toml": "window = 60".encode("utf-16")}), origin.clone()

    def validate(ref):
        text = f'extends = "{name}:a.toml{ref}"'.encode()
        return closeout("validate", "policy", "-", stdin=text, cwd=repo)

    for ref in ("", "@v1", "@refs/tags/v1", "@refs/heads/main", f"@{share.commit}"):
        assert validate(ref)["policy"] == {"window": "1m"}
    assert "a.toml@v2, which does not exist" in validate("@v2").action


def test_a_missing_file_blocks_the_gate(gate, share):
    ran = gate(extends(f"{share({'a.toml': ''})}:b.toml@main"))

    assert (ran.status, ran.outcomes["work"]) == ("BlockedManualProvider", "fail")
    assert "policies:b.toml@main, which does not exist" in ran["terminal_reason"]


@OVER_HTTP
def test_a_repository_that_the_token_cannot_see_blocks_the_gate(gate, share, forge):
    name = share({"a.toml": ""})
    forge.repositories[-1].hidden = True
    ran = gate(extends(f"{name}:a.toml"))

    assert ran.status == "BlockedManualProvider"
    assert f"{name}:a.toml, which could not be read" in ran["terminal_reason"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": 'extends = "b"', "b": 'extends = "./a"'}, "stdin extends a extends b extends a"),
        ({"a": 'rules.task = "off"'}, "a has an unknown key `rules.task`"),
        ({"a": "[rules"}, "a is not valid TOML"),
        ({"a": 'extends = "b"'}, "a extends b, which does not exist"),
        ({"a/b": ""}, "extends a, which could not be read"),
        ({n: f'extends = "{n}a"' for n in ("a", "aa", "aaa", "aaaa")}, "at most 4 files"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(closeout, tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    ran = closeout("validate", "policy", "-", stdin=b'extends = "a"', cwd=tmp_path)
    assert (ran.code > 0, message in ran.action) == (True, True)


def test_validate_prints_the_policy_that_results(closeout, tmp_path):
    (tmp_path / "a.toml").write_text(f'window = "1h"\n{STRICT}')
    own = b'extends = "a.toml"\nwindow = "2h"'
    ran = closeout("validate", "policy", "-", stdin=own, cwd=tmp_path, text=True)

    _, note, text = ran.out.split("\n", 2)
    assert note == "# It includes a.toml."
    assert tomllib.loads(text) == {
        "ignore-paths": ["notes/"],
        "window": "2h",
        "overrides": [{"agents": True, "rules": {"tasks": "fail"}}],
    }


def test_plain_git_fetches_from_the_same_server(closeout, origin, tmp_path):
    beside(origin, tmp_path / "policies.git", {"a.toml": STRICT}).git("tag", "-am.", "v1", "main")
    origin.push_as_colleague("main", extends(f"{tmp_path.name}/policies:a.toml@v1"))
    repo = origin.clone()
    repo.git("switch", "--quiet", "-c", "work")
    repo.commit(NOTES)

    assert closeout("gate", cwd=repo).state == ("HOLLOW_SUCCESS", 3)
    offline = closeout("verify-work", "--offline", cwd=repo)
    assert (offline.status, "offline" in offline.action) == ("BlockedManualProvider", True)
    (row,) = closeout("verify-worktrees", cwd=repo)["worktrees"]
    assert (row["verdict"], "a.toml" in row["detail"]) == ("INSUFFICIENT_EVIDENCE", True)


def test_a_checkout_reads_an_extended_file_from_the_base(closeout, origin):
    origin.push_as_colleague("main", extends("notes/a.toml") | {"notes/a.toml": STRICT})
    repo = origin.clone()
    repo.git("switch", "--quiet", "-c", "work")
    repo.commit({"notes/a.toml": "# Nothing is ignored.\n"})

    assert closeout("verify-work", "--offline", cwd=repo)["verdict"] == "HOLLOW_SUCCESS"


def test_finalize_saves_the_work_when_the_policy_cannot_be_read(closeout, origin):
    origin.push_as_colleague("main", extends("gone.toml"))
    repo = origin.clone()
    repo.write(WORK)
    ran = closeout("finalize", "--commit", cwd=repo)

    assert (ran.status, "gone.toml" in ran.action) == ("BlockedManualProvider", True)
    assert ran["patch"]


def test_the_hooks_go_on_without_another_repositorys_file_and_say_so(closeout, origin):
    origin.push_as_colleague("main", extends("acme/policies:a.toml"))
    repo = origin.clone()
    repo.git("switch", "--quiet", "-c", "work")
    closeout("lock", cwd=repo)
    pushed = f"refs/heads/work {repo.head} refs/heads/work {'0' * 40}\n".encode()
    push = closeout("hook", "pre-push", stdin=pushed, cwd=repo)
    stop = closeout("hook", "stop", stdin=b"{}", cwd=repo)

    assert (push["hollow"], stop["reply"]["decision"]) == (["work"], "block")
    assert all("acme/policies:a.toml" in ran.warnings for ran in (push, stop))


def test_cleanup_takes_its_settings_from_the_extended_file(closeout, origin, forge, share):
    name = share({"a.toml": 'cleanup = { branch-prefix = "bot/", exempt-labels = "mine" }'})
    origin.push_as_colleague(
        "main", extends("b.toml") | {"b.toml": f'extends = "{name}:a.toml@main"'}
    )
    origin.push_as_colleague("bot/fix", WORK)
    forge.open_pull("bot/fix", author=forge.viewer).label("mine", "maintainer")
    ran = closeout("cleanup-stale", "--repository", forge.clone_url)

    assert "exempt label mine" in json.dumps(ran["kept"])


def test_a_simulation_uses_the_extended_policy(closeout, tmp_path):
    (tmp_path / ".closeout.toml").write_text('extends = "a.toml"')
    (tmp_path / "a.toml").write_text('rules.checks = "off"')
    scenario = ("pull-request-gate", "--scenario", "failing-check")
    ran = closeout("simulate-recipe", *scenario, cwd=tmp_path)

    assert "skip" in [row["actual"] for row in ran["assertions"] if not row["passed"]]


def test_a_scenario_can_hold_another_repositorys_policy(closeout):
    scenario = {
        "schema-version": 1,
        "repository": {"files": extends("a/b:c.toml")},
        "provider": {
            "policies": {"a/b:c.toml": 'rules.work = "off"'},
            "pull-requests": [{"branch": "work", "commits": [{}]}],
        },
        "expect": {"gate": {"rules": {"work": "skip"}}},
    }
    given = json.dumps(scenario).encode()
    ran = closeout("simulate-recipe", "pull-request-gate", "--scenario", "-", stdin=given)
    assert ran.status == "Succeeded"


@pytest.mark.parametrize("forge", ["memory"], indirect=True)
@pytest.mark.parametrize("files", [{}, {"a.toml": "typo = 1"}], ids=["missing", "broken"])
def test_a_policy_that_does_not_load_is_posted_as_a_failure(gate, forge, files):
    gate(extends("a.toml") | files, flags=["--post-status"])
    assert posted(forge, gate.pull) == ["failure"]


@OVER_HTTP
def test_the_gate_sees_the_labels_that_an_override_names(gate):
    policy = '[[overrides]]\nlabels = ["strict"]\nrules = { tasks = "fail", work = "off" }'
    outcomes = gate({".closeout.toml": policy}, labels=["Strict"]).outcomes
    assert (outcomes["tasks"], outcomes["work"]) == ("fail", "pass")


def test_inspect_knows_an_agents_branch_however_it_is_named(closeout, origin, tmp_path):
    override = '[[overrides]]\nagents = true\nrules.claims = "fail"'
    origin.push_as_colleague("main", extends("a.toml") | {"a.toml": override})
    origin.push_as_colleague("codex/fix", WORK)
    repo, body = origin.clone(), tmp_path / "body.md"
    repo.git("switch", "--quiet", "codex/fix")
    body.write_text("Fixed `lib.py`.")

    for head in ("HEAD", "origin/codex/fix"):
        ran = closeout("inspect", "--head", head, "--body-file", body, cwd=repo)
        assert ran.outcomes["claims"] == "fail"
