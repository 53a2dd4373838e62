"""Required builds that Azure will not start by itself."""

import pytest


@pytest.fixture
def run(closeout, origin, az):
    repo = origin.clone().branch("work")
    repo.commit({"app.py": "2\n"})
    return lambda line: closeout(*line.split(), cwd=repo)


@pytest.fixture
def draft(run, az):
    run("change-request publish --draft")
    return az.pulls[1]


def unqueued(pull, name, **options):
    policy = pull.policy(name=name, status="queued", **options)
    policy.build_id = None
    return policy


def test_gate_fails_at_once_on_a_manual_trigger_and_says_what_to_queue(run, az, clock):
    run("change-request publish")
    unqueued(az.pulls[1], "End to end")

    ran = run("gate")
    assert (ran.state, clock.slept) == (("FAILED", 3), 0)
    assert "Queue End to end under the checks on the pull request's page" in ran.action
    assert "its trigger is manual" in ran["terminal_reason"]


@pytest.mark.parametrize("name", ["End to end", "pipeline *"])
def test_build_that_was_never_queued_can_be_ignored_by_either_name(run, az, tmp_path, name):
    run("change-request publish")
    unqueued(az.pulls[1], "End to end")
    (tmp_path / "p.toml").write_text(f'[checks]\nignore = ["{name}"]\nallow-none = true\n')

    assert run(f"gate --config {tmp_path}/p.toml").code == 0


@pytest.mark.parametrize(("result", "is_draft"), [("success", False), ("failure", True)])
def test_ready_queues_each_required_build_once_and_waits(run, az, clock, draft, result, is_draft):
    builds = [unqueued(draft, "CI"), draft.policy(name="Lint", expired=True)]
    others = [unqueued(draft, "Optional", blocking=False), draft.policy(name="Passed")]

    def start_a_little_later(policy):
        clock.after(3, policy.start)
        clock.after(300, lambda: policy.finish(result))

    az.on_requeue = start_a_little_later
    assert ("--queue-builds" in run("change-request ready").action, draft.draft) == (True, True)
    ran = run("change-request ready --queue-builds")
    assert (ran.code, draft.draft) == (int(is_draft), is_draft)
    assert [policy.requeued for policy in (*builds, *others)] == [1, 1, 0, 0]


def test_lost_reply_does_not_cancel_the_build(run, az, draft):
    build = unqueued(draft, "CI")
    az.on_requeue = lambda policy: (policy.start(), policy.finish("success"))
    az.fail("requeue_evaluation", after=True, drop=True)

    assert (run("change-request ready --queue-builds").code, build.requeued) == (0, 1)


@pytest.mark.parametrize("obstacle", ["failed check", "conflict"])
def test_nothing_is_queued_for_a_draft_that_fails_anyway(run, origin, draft, obstacle):
    build = unqueued(draft, "CI")
    if obstacle == "conflict":
        origin.push_as_colleague("main", {"app.py": "3\n"})
    else:
        draft.policy(name="Lint", status="rejected")

    assert (run("change-request ready --queue-builds").code, build.requeued) == (1, 0)


def test_build_that_never_appears_is_blocked(run, az, draft):
    unqueued(draft, "CI")
    az.on_requeue = lambda _: None

    ran = run("change-request ready --queue-builds")
    assert (ran.code, draft.draft, "to queue CI, but shows no build" in ran.action) == (
        2,
        True,
        True,
    )


def test_flag_says_that_it_is_for_azure(closeout, origin):
    ran = closeout("change-request", "ready", "--queue-builds", cwd=origin.clone())
    assert "for Azure DevOps only" in ran.warnings
