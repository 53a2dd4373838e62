"""The ways in which Azure DevOps differs, and can mislead a client."""

import base64
import os
import subprocess
import sys

import pytest

from closeout.domain.forge.marker import read_marker
from closeout.providers.azure.replies import Person
from support.cleanup import Yard, actions, why_kept

WORK = {"app.py": "2\n"}
BLOCKED = ("BlockedManualProvider", 2)


@pytest.fixture
def repo(origin, az):
    repo = origin.clone().branch("work")
    repo.commit(WORK)
    return repo


@pytest.fixture
def run(closeout, repo):
    return lambda line, *more, **options: closeout(*line.split(), *more, cwd=repo, **options)


@pytest.mark.parametrize("suppressed", [True, False])
def test_sign_in_page_is_blocked(run, az, suppressed):
    az.honours_suppress = suppressed
    ran = run("change-request status", env={"SYSTEM_ACCESSTOKEN": "an-expired-token"})
    assert ((ran.status, ran.code), "sign in" in ran.action, len(az.requests)) == (BLOCKED, True, 1)


@pytest.mark.parametrize("route", ["update_pull", "update_work_item", "create_pull"])
def test_sign_in_page_on_a_write_whose_reply_is_not_needed(run, az, repo, route):
    az.fail(route, times=None, status=203)
    ran = run("change-request publish --draft --issue", az.open_issue("Fix").number)
    if route == "update_pull":
        az.check(repo.head, "tests", "success")
        ran = run("change-request ready")
    assert ((ran.status, ran.code), "sign in" in ran.action) == (BLOCKED, True)


def test_redirect_is_not_followed(run, az):
    az.fail(None, times=None, status=302, headers={"Location": f"{az.url}/_signin"})
    assert (run("change-request status").code, len(az.requests)) == (2, 1)


@pytest.mark.parametrize(
    ("denied", "shown"),
    [
        ("PullRequestContribute", '"Contribute to pull requests"'),
        ("GenericContribute", '"Contribute"'),
        ("CreateBranch", '"Create branch"'),
    ],
)
def test_refusal_names_identity_permission_and_place(run, az, denied, shown):
    az.denied.add(denied)

    ran = run("change-request publish")
    assert (ran.status, ran.code) == BLOCKED
    assert f"Allow {shown} for the identity {az.viewer_account} itself" in ran.action
    assert '"Road Runner Build Service (acme)"' in ran.action
    assert "Project settings > Repositories > widgets > Security" in ran.action
    assert run("finalize --publish").state == ("BLOCKED_MANUAL_PROVIDER", 3)


def test_long_description_keeps_its_owner_and_loses_nothing(run, az, repo):
    body = "\N{ROCKET} " * 3000 + "The end."
    az.fail("create_thread", times=5, status=503)
    for code in (2, 0, 0):
        assert run("change-request publish --draft --workflow nightly --body", body).code == code

    (pull,) = az.pulls.values()
    assert read_marker(pull.body).workflow == read_marker(pull.body[:400]).workflow == "nightly"
    assert [comment.body.endswith(body) for comment in pull.comments] == [True]
    az.check(repo.head, "tests", "success")
    assert run("change-request ready --workflow nightly").outcomes["reviews"] == "pass"


def test_rules_read_past_the_400_characters_of_a_list(run, az, repo):
    az.check(repo.push(), "tests", "success")
    az.open_pull("work", body="Words. " * 100 + "\n\n- [ ] Test it")
    assert run("gate").outcomes["tasks"] == "warn"


def test_lists_are_read_to_their_end(run, az, origin, repo):
    repo.commit({f"m/{number}.py": "1\n" for number in range(2001)})
    repo.push()
    for number in range(120):
        origin.git("branch", f"main-{number}", "main")
    pull = az.open_pull("work", body="Changed m/999.py.")
    for number in range(105):
        pull.policy(name=f"build {number}", status="rejected" if number == 104 else "approved")

    ran = run("gate")
    assert (ran.outcomes["claims"], "2002 files" in ran.detail("work")) == ("pass", True)
    assert "build 104" in ran.detail("checks")
    assert any("continuationToken" in r.query for r in az.requests if r.operation == "list_refs")


@pytest.mark.parametrize("refused", [False, True])
def test_pull_request_without_iterations_is_blocked(run, az, repo, refused):
    """Microsoft does not say whether the list is then empty or refused."""
    repo.push()
    az.open_pull("work").legacy = True
    if refused:
        az.fail("list_iterations", times=None, status=400)

    ran = run("gate")
    assert (ran.state[0], "supportsIterations" in ran["terminal_reason"]) == (
        "BLOCKED_MANUAL_PROVIDER",
        True,
    )


def test_cleanup_goes_past_one_without_iterations(closeout, origin, az, clock, tmp_path):
    yard = Yard(closeout, origin, az, clock, tmp_path)
    idle, legacy = yard.open("idle"), yard.open("legacy")
    idle.label(f"superseded-by:{legacy.number}", az.bot)
    legacy.legacy = True
    yard.wait(31)

    ran = yard.plan()
    assert (ran.code, actions(ran)) == (0, {idle.number: "WouldMarkStale"})
    assert why_kept(ran, legacy) == "Its facts could not all be read."


def test_thread_needs_neither_a_file_nor_a_line(run, az, repo):
    az.check(repo.push(), "tests", "success")
    pull = az.open_pull("work")
    pull.thread("app.py").context = {}
    pull.thread("app.py").context["rightFileStart"] = {}

    assert run("gate").detail("reviews") == "Unresolved: 2 threads (the overview, app.py)."


@pytest.mark.parametrize(
    ("required", "outcome", "role"),
    [({"lead"}, "fail", " (required)"), ({"owner"}, "warn", " (optional)"), (set(), "fail", "")],
)
def test_required_reviewers_are_told_from_optional_ones(
    run, az, repo, tmp_path, required, outcome, role
):
    az.check(repo.push(), "tests", "success")
    pull = az.open_pull("work")
    pull.review("lead", "CHANGES_REQUESTED")
    pull.review("owner", "APPROVED")
    pull.required_reviewers = required
    (policy := tmp_path / "strict.toml").write_text('[rules]\nreviews = "fail"\n')

    ran = run("gate --config", policy)

    assert ran.outcomes["reviews"] == outcome
    assert ran.detail("reviews").endswith(f"lead{role}.")
    pull.policy("minimum-reviewers", status="rejected")
    assert run("gate --config", policy).outcomes["reviews"] == "fail"


@pytest.mark.parametrize(
    ("name", "account", "descriptor", "is_service"),
    [
        ("Ann Lee (Contoso Build Services)", "CORP\\ann", "", False),
        ("Lab Build Service (Ann)", "CORP\\ann", "win.abc", False),
        ("Lab Build Service (Ann)", "", "aad.abc", False),
        ("Widgets Build Service (acme)", "6f1c", "", True),
    ],
)
def test_a_persons_account_outweighs_a_name_like_a_build_services(
    name, account, descriptor, is_service
):
    fields = {"id": "1", "displayName": name, "uniqueName": account, "descriptor": descriptor}
    assert Person.model_validate(fields).is_service is is_service


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"SYSTEM_ACCESSTOKEN": "two\nlines-of-it"}, "holds a line break"),
        ({"SYSTEM_ACCESSTOKEN": "pasted\u2026short"}, "a character that no token has"),
    ],
)
def test_a_malformed_token_is_named_as_such(closeout, az, repo, variables, cause):
    ran = closeout("cleanup-stale", cwd=repo, env=variables)
    assert (ran.code, cause in ran.out, az.requests) == (2, True, [])


def test_open_pull_request_is_found_behind_a_page_of_others(run, az, origin, repo):
    repo.push()
    origin.git("branch", "other", "main")
    oldest = az.open_pull("work")
    for _ in range(101):
        az.open_pull("work", base="other").close()

    assert run("change-request status")["change_request"]["id"] == str(oldest.number)


@pytest.mark.parametrize(("seconds", "code"), [(3, 0), (3600, 2)])
def test_retry_after_on_a_success_delays_the_next_call(run, az, clock, seconds, code):
    az.retry_after_on_success = seconds

    ran = run("tracking-item ensure --title Fix")
    assert (ran.code, len(az.issues), clock.slept > 0) == (code, 0 if code else 1, not code)
    assert not code or "Wait 1h" in ran.action


def test_trial_merge_commit_does_not_mean_merged(run, az, repo):
    repo.push()
    pull = az.open_pull("work")
    assert (bool(pull.trial_merge), run("change-request status")["change_request"]["state"]) == (
        True,
        "Open",
    )


def test_head_is_the_last_push_not_the_last_trial_merge(run, az, repo):
    before = repo.push()
    pull = az.open_pull("work")
    az.check(before, "tests", "success")
    repo.commit({"more.py": "1\n"})
    repo.push()
    pull.lagging_head = before

    ran = run("gate --checks-timeout 1m")
    assert (ran["change_request"]["head_sha"], ran.state) == (repo.head, ("FAILED", 3))
    assert ran.detail("checks") == "Still pending after 1m: tests."


@pytest.mark.parametrize("az", [{"collection_path": "tfs/Default Collection"}], indirect=True)
def test_older_server_with_a_personal_token_and_spaces_in_names(run, az, repo, origin, tmp_path):
    az.api_version = "6.0"
    repo.git("config", "--unset", origin.credentials[0])
    repo.git("branch", "--move", "a+b#c&d")
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password else\n")
    env = {"SYSTEM_ACCESSTOKEN": "", "SYSTEM_COLLECTIONURI": "", "AZURE_DEVOPS_EXT_PAT": az.token}

    for _ in range(2):
        ran = run(
            "finalize --publish --provider azure-devops",
            env=env | {"NETRC": str(tmp_path / "netrc")},
        )
        assert (ran.code, ran["change_request"]["url"]) == (0, az.pulls[1].url)
    basic = base64.b64encode(f":{az.token}".encode()).decode()
    assert {request.headers["Authorization"] for request in az.requests} == {f"Basic {basic}"}
    assert len(az.pulls) == 1


def test_token_of_another_organization_is_not_used(closeout, origin):
    origin.url = "https://dev.azure.com/other/project/_git/repo"
    env = {
        "SYSTEM_COLLECTIONURI": "https://dev.azure.com/acme/",
        "SYSTEM_ACCESSTOKEN": "a-job-token",
    }

    assert (
        "the token is for acme" in closeout("detect-provider", cwd=origin.clone(), env=env).action
    )


@pytest.mark.parametrize(
    ("az", "kind"),
    [
        ({"process": "Basic"}, "Issue"),
        ({"process": "Agile"}, "User Story"),
        ({"process": "Scrum"}, "Product Backlog Item"),
        ({"process": "CMMI"}, "Requirement"),
    ],
    indirect=["az"],
)
def test_work_item_type_comes_from_the_process_or_the_flag(run, az, kind):
    item = run("tracking-item ensure --title Fix --body <b>a</b>")["tracking_item"]
    run("tracking-item ensure --title Other --item-type Task")

    assert (item["kind"], item["display_ref"]) == ("WorkItem", f"AB#{item['id']}")
    assert [found.type for found in az.issues.values()] == [kind, "Task"]
    assert "&lt;b&gt;" in az.issues[int(item["id"])].body
    assert kind in run("tracking-item ensure --title Third --item-type Saga").action


def test_identity_that_may_not_create_tags_or_items(run, az):
    az.denied.add("CreateTagDefinition")
    assert [run("tracking-item ensure --key k --title", title)["created"] for title in "AB"] == [
        True,
        False,
    ]
    assert '"Create tag definition"' in run("tracking-item ensure --title C --label new").action

    az.denied.add("WorkItemWrite")
    assert '"Edit work items in this node"' in run("tracking-item ensure --title D").action


@pytest.mark.parametrize(
    "loss", [{"status": 503}, {"status": 503, "after": True}, {"drop": True, "after": True}]
)
def test_unknown_outcome_is_looked_up_before_it_is_sent_again(run, az, repo, loss):
    az.check(repo.push(), "tests", "success")
    for route, line in (
        ("create_work_item", "tracking-item ensure --title Fix"),
        ("create_pull", "change-request publish --draft"),
        ("update_work_item", "change-request publish --issue AB#501"),
        ("update_pull", "change-request ready"),
        ("create_thread", "gate --comment"),
    ):
        az.requests.clear()
        az.fail(route, **loss)
        code = run(line).code
        assert (code, sum(r.is_write for r in az.requests)) == (0, 1 if loss.get("after") else 2), (
            line
        )

    (pull,) = az.pulls.values()
    assert (pull.draft, len(pull.comments), pull.work_items, len(az.issues)) == (False, 1, [501], 1)


def test_each_provider_imports_only_its_own_sdk(origin, forge, tmp_path):
    repo = origin.clone().branch("work")
    repo.commit(WORK)
    command = [sys.executable, "-X", "importtime", "-m", "closeout", "finalize", "--publish"]
    env = os.environ | {"HOME": "/dev/null/home"}

    done = subprocess.run(command, cwd=repo.path, env=env, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    expected = {"azure", "msrest"} if hasattr(forge, "collection_url") else {"github"}
    assert (done.returncode, imported & {"azure", "msrest", "github"}) == (0, expected)


def test_ready_does_not_wait_for_a_build_that_a_draft_never_gets(run, az, clock):
    run("change-request publish --draft")
    az.pulls[1].policy(name="CI", status="queued").build_id = None

    assert ("(not queued" in run("change-request ready").action, clock.slept) == (True, 0)


def test_given_token_wins_over_the_one_that_the_checkout_stored(run, az, repo):
    repo.git("config", f"http.{az.clone_url}.extraheader", "AUTHORIZATION: bearer cannot-push")
    assert run("change-request publish").code == 0
