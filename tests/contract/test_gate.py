"""The gate's rules, with no checkout. These run unchanged against every provider."""

import pytest

from support.selection import OVER_HTTP

WORK = {"app.py": "def run():\n    return 2\n"}
SUCCESS, FAILED, HOLLOW = ("FOLLOWUP_CREATED", 0), ("FAILED", 3), ("HOLLOW_SUCCESS", 3)


@pytest.fixture
def propose(origin, forge):
    def make(*changes, policy=None, check="success", **details):
        if policy is not None:
            origin.push_as_colleague("main", {".closeout.toml": policy})
        origin.push_as_colleague("work", *(changes or [WORK]))
        pull = forge.open_pull("work", **details)
        if check:
            forge.check(pull.head_sha, "tests", check)
        return pull

    return make


@pytest.fixture
def gate(closeout, forge):
    def run(pull, *flags):
        number = getattr(pull, "number", pull)
        return closeout("gate", "--repository", forge.clone_url, "--change-request", number, *flags)

    return run


def test_sound_pull_request_passes_without_a_write_or_a_wait(propose, gate, forge, clock):
    pull = propose(body="Updated `app.py`.\n\n- [x] Test it")
    clock.sleep(60)
    ran = gate(pull)

    assert (ran.state, ran.envelope["warnings"], clock.slept) == (SUCCESS, [], 60)
    assert ran.outcomes == {
        **dict.fromkeys(("work", "change-request", "checks", "reviews", "tasks", "claims"), "pass"),
        **dict.fromkeys(("tests", "placeholders", "safeguards"), "pass"),
        "finalizer": "skip",
        "rfc": "skip",
    }
    assert not any(request.is_write for request in forge.requests)


@pytest.mark.parametrize("changes", [[{}], [{"new.py": "x = 1\n"}, {"new.py": None}]])
def test_empty_diff_is_hollow_at_once(propose, gate, clock, changes):
    ran = gate(propose(*changes, check=None))
    assert (ran.state, ran.outcomes["checks"], clock.slept) == (HOLLOW, "skip", 0)


def test_diff_that_the_base_already_has_is_hollow(propose, gate, origin):
    pull = propose()
    origin.push_as_colleague("main", WORK | {"theirs.py": "x = 1\n"})

    assert "already has" in gate(pull)["terminal_reason"]


def test_only_ignored_paths_is_hollow(propose, gate):
    assert (
        gate(propose({"notes/plan.md": "Think."}, policy='ignore-paths = ["notes/"]')).state
        == HOLLOW
    )


def test_one_run_shows_everything_that_is_wrong(propose, gate, origin):
    pull = propose(check="failure", body="Fixed `lib.py`.\n\n- [ ] Test it")
    pull.review("reviewer", "CHANGES_REQUESTED")
    pull.thread("app.py")
    pull.thread("README.md", resolved=True)
    origin.push_as_colleague("main", {"app.py": "conflict\n"})

    ran = gate(pull)
    assert ran.state == FAILED
    assert [rule for rule, o in ran.outcomes.items() if o == "fail"] == ["change-request", "checks"]
    assert [rule for rule, o in ran.outcomes.items() if o == "warn"] == [
        "reviews",
        "tasks",
        "claims",
    ]
    assert "reviewer" in ran.detail("reviews")
    assert "1 thread (app.py" in ran.detail("reviews")


@pytest.mark.parametrize(
    ("policy", "expected"), [(None, SUCCESS), ('rules.claims = "fail"', FAILED)]
)
def test_claimed_file_that_is_not_in_the_diff(propose, gate, policy, expected):
    ran = gate(propose(policy=policy, body="Updated app.py and tests/test_app.py."))
    assert ran.state == expected
    assert ran.detail("claims").endswith("not in the diff: tests/test_app.py.")


def test_pull_request_is_judged_by_the_bases_policy_not_its_own(propose, gate, forge):
    pull = propose({".closeout.toml": 'rules.checks = "off"'}, policy="", check="failure")

    ran = gate(pull)
    assert (ran.state, ran.outcomes["work"]) == (FAILED, "pass")
    assert "edits .closeout.toml" in ran.warnings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_policy_saved_on_windows(propose, gate, encoding):
    policy = '[rules]\r\nchecks = "OFF"\r\n'.encode(encoding)
    assert gate(propose(policy=policy, check="failure")).state == SUCCESS


def test_malformed_policy_on_the_base_is_named(propose, gate):
    ran = gate(propose(policy="[checks]\ntimout = 5"))
    assert ran.state == ("FAILED_INVALID_EVIDENCE", 1)
    assert "did you mean `checks.timeout`" in ran.action


@pytest.mark.parametrize(("branches", "outcome"), [("agent/*", "skip"), ("wo*", "fail")])
def test_rule_limited_to_some_branches(propose, gate, branches, outcome):
    policy = f'[rules.tasks]\nlevel = "fail"\nbranches = ["{branches}"]'
    assert gate(propose(policy=policy, body="- [ ] Test")).outcomes["tasks"] == outcome


def test_closed_and_missing_pull_requests_fail(propose, gate):
    pull = propose()
    pull.close()
    assert (gate(pull).state, gate(999).state) == (FAILED, FAILED)


def test_an_expected_check_is_pending_until_it_fails(propose, gate, forge, clock):
    pull = propose(policy='[checks]\nexpected = ["deploy*"]\ntimeout = "5m"')

    ran = gate(pull)
    assert (ran.state, round(clock.slept, -1)) == (FAILED, 300)
    assert "deploy* (not started)" in ran.detail("checks")
    assert "re-run this job" in ran.action

    clock.after(200, lambda: forge.status(pull.head_sha, "deploy/preview", "success"))
    assert gate(pull).state == SUCCESS


@pytest.mark.parametrize(
    ("policy", "expected"), [(None, FAILED), ("checks.allow-none = true", SUCCESS)]
)
def test_having_no_checks_fails_unless_the_policy_allows_it(propose, gate, clock, policy, expected):
    assert (gate(propose(policy=policy, check=None)).state, round(clock.slept, -1)) == (
        expected,
        60,
    )


def test_check_that_appears_while_settling_is_judged(propose, gate, forge, clock):
    pull = propose(policy="checks.allow-none = true", check=None)
    clock.after(20, lambda: forge.check(pull.head_sha, "late", "failure"))

    assert gate(pull).state == FAILED


def test_newest_status_counts_and_ignored_checks_do_not(propose, gate, forge, clock):
    pull = propose(policy='checks.ignore = ["flaky*"]')
    forge.check(pull.head_sha, "flaky-ui", "failure")
    forge.status(pull.head_sha, "ci/lint", "failure")
    assert gate(pull).detail("checks").startswith("1 check did not pass: ci/lint")

    clock.sleep(5)
    forge.status(pull.head_sha, "ci/lint", "success")
    assert gate(pull).state == SUCCESS


def test_push_during_the_wait_voids_the_evidence(propose, gate, forge, origin, clock):
    pull = propose(check=None)
    check = forge.check(pull.head_sha, "tests")
    clock.after(10, lambda: (check.finish("success"), origin.push_as_colleague("work", {})))

    assert gate(pull).state == ("FAILED_INVALID_EVIDENCE", 3)


def test_every_file_is_listed(propose, gate):
    files = {f"src/m{n:03}.py": f"x = {n}\n" for n in range(230)}
    ran = gate(propose(files, body="Changed src/m229.py."))
    assert (ran.outcomes["claims"], "230 files" in ran.detail("work")) == ("pass", True)


def test_sticky_comment_stays_one_and_is_never_someone_elses(propose, gate, forge):
    pull = propose(check=None)
    check = forge.check(pull.head_sha, "tests", "failure")
    pull.comment("<!-- closeout:v1 workflow=closeout comment=gate -->\nMine.", by="prankster")
    gate(pull, "--comment")
    check.finish("success")
    assert gate(pull, "--comment").state == SUCCESS

    theirs, ours = pull.comments
    assert (theirs.body.endswith("Mine."), "FOLLOWUP_CREATED" in ours.body) == (True, True)
    forge.requests.clear()
    gate(pull, "--comment")
    assert not any(request.is_write for request in forge.requests)


@OVER_HTTP
@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ({"status": 401}, "token"),
        ({"status": 403}, "ead"),
        ({"status": 429, "headers": {"Retry-After": "600"}}, "Wait 10m"),
        ({"status": 503}, "Wait about"),
        ({"drop": True}, "Wait about"),
        ({"status": 200, "body": '{"data": {"repos'}, "Wait about"),
        ({"status": 200, "body": "{}"}, "Wait about"),
    ],
)
def test_provider_that_cannot_be_asked_is_blocked(propose, gate, forge, clock, fault, advice):
    pull = propose()
    forge.fail(None, times=None, **fault)

    ran = gate(pull)
    assert (ran.state, ran.status) == (("BLOCKED_MANUAL_PROVIDER", 3), "BlockedManualProvider")
    assert advice in ran.action
    assert (len(forge.requests) <= 5, clock.slept < 60) == (True, True)


@OVER_HTTP
def test_short_outage_and_short_rate_limit_are_waited_out(propose, gate, forge, clock):
    pull = propose(policy="checks.settle = 0")
    forge.fail(None, times=2, status=502)
    assert gate(pull).state == SUCCESS

    forge.fail(None, status=429, headers={"Retry-After": "20"})
    assert (gate(pull).state, clock.slept) == (SUCCESS, pytest.approx(21.5, abs=0.25))


def test_pull_request_cannot_bring_the_file_that_config_names(propose, gate, tmp_path):
    loose = 'rules.checks = "off"'
    (tmp_path / "cwd/policy.toml").write_text(loose)

    ran = gate(propose({"policy.toml": loose}, check="failure"), "--config", "policy.toml")
    assert (ran.state, "default policy applies" in ran.warnings) == (FAILED, True)


def test_pull_request_that_adds_only_an_envelope_is_hollow(propose, gate, closeout, origin):
    pull = propose({"result.json": closeout("verdict", "pass").out})
    assert gate(pull).state == HOLLOW

    origin.push_as_colleague("work", {"settings.json": "{}"})
    assert gate(pull).outcomes["work"] == "pass"


@OVER_HTTP
def test_a_quick_status_does_not_pass_before_ci_starts(propose, gate, forge, clock):
    pull = propose(check=None)
    clock.after(40, lambda: forge.status(pull.head_sha, "cla", "success"))
    clock.after(90, lambda: forge.check(pull.head_sha, "tests", "failure"))

    assert gate(pull).detail("checks").startswith("1 check did not pass: tests")


def test_change_of_base_during_the_wait_voids_the_evidence(propose, gate, origin, clock):
    origin.push_as_colleague("release", {"notes.txt": "1\n"})
    pull = propose()
    clock.after(10, lambda: setattr(getattr(pull, "inner", pull), "base", "release"))

    ran = gate(pull)
    assert ran.state == ("FAILED_INVALID_EVIDENCE", 3)
    assert "from main to release" in ran["terminal_reason"]


@pytest.mark.parametrize("forge", ["gh"], indirect=True)
def test_a_file_that_moves_into_an_exempt_path_still_needs_its_checks(propose, gate, origin):
    policy = """[checks]
        exempt-paths = ["docs/"]
        when = [{ paths = ["api/"], expected = ["api"] }]"""
    origin.push_as_colleague("main", {"api/a.py": "x = 1\n"})
    pull = propose({"docs/a.py": "x = 1\n"}, policy=policy, check=None)
    assert "only checks.exempt-paths" in gate(pull, "--checks-timeout", "1s").detail("checks")

    origin.push_as_colleague("work", {"api/a.py": None})
    assert "api (not started)" in gate(pull, "--checks-timeout", "1s").detail("checks")


def test_diff_of_only_blanks_is_a_warning(propose, gate, origin):
    origin.push_as_colleague("main", {"a.txt": "one\ntwo\n"})
    ran = gate(propose({"a.txt": "one  \n\ntwo\n", "empty.txt": ""}))
    assert (ran.state, ran.outcomes["work"]) == (SUCCESS, "warn")
