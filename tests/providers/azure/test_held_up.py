"""Throttling can put minutes between the cleanup's last read and its close."""

import pytest

from support.cleanup import PERSON, Yard


@pytest.fixture
def yard(closeout, origin, az, clock, tmp_path):
    yard = Yard(closeout, origin, az, clock, tmp_path)
    yard.flags += ["--exempt-labels", "keep-open", "--delete-branch"]
    return yard


@pytest.fixture
def pull(yard):
    """One that is planned to be closed."""
    pull = yard.open("idle")
    yard.make_stale()
    yard.plan()
    return pull


DEEDS = {
    "comment": lambda _, pull: pull.comment("I need this.", PERSON),
    "approval": lambda _, pull: pull.review(PERSON, "APPROVED"),
    "vote": lambda _, pull: pull.review(PERSON, "CHANGES_REQUESTED"),
    "exempt label": lambda _, pull: pull.label("keep-open", PERSON),
    "mark removed": lambda _, pull: pull.unlabel("stale", PERSON),
    "push": lambda yard, pull: yard.push(pull.head, {"more.txt": "More\n"}),
    "stacked": lambda yard, pull: yard.open("next", base=pull.head, author=PERSON, body=""),
}


def just_before_the_close(az, deed):
    def watch(request):
        if request.operation == "update_pull":
            az.before_request = None
            deed()

    az.before_request = watch


@pytest.mark.parametrize("deed", DEEDS)
@pytest.mark.sampled
def test_one_that_is_claimed_meanwhile_is_reopened(yard, az, pull, deed):
    az.retry_after_on_success = "30"
    just_before_the_close(az, lambda: DEEDS[deed](yard, pull))

    ran = yard.apply()
    assert (ran.code, ran["actions"], pull.state) == (0, [], "OPEN")
    assert ("so it was reopened" in ran.warnings, pull.head in yard.origin.branches) == (True, True)


def test_one_that_nobody_claims_stays_closed(yard, az, pull):
    az.retry_after_on_success = "30"
    ran = yard.apply()
    assert (pull.state, ran["actions"][0]["evidence"][-1]) == ("CLOSED", "branch=deleted")


def test_a_reopening_that_fails_is_told_and_keeps_the_branch(yard, az, pull):
    def claim_and_refuse():
        pull.comment("I need this.", PERSON)
        az.fail(lambda request: request.is_write and pull.state == "CLOSED", status=403)

    az.retry_after_on_success = "30"
    just_before_the_close(az, claim_and_refuse)

    ran = yard.apply()
    assert (pull.state, ran["actions"][0]["evidence"][-1]) == ("CLOSED", "branch=kept")
    assert "somebody may have claimed it" in ran.warnings


@pytest.mark.parametrize("deed", ["comment", "approval", "exempt label"])
@pytest.mark.sampled
def test_a_claim_that_only_just_misses_a_prompt_close_keeps_the_branch(yard, az, pull, deed):
    just_before_the_close(az, lambda: DEEDS[deed](yard, pull))
    assert yard.apply()["actions"][0]["evidence"][-1] == "branch=kept"
