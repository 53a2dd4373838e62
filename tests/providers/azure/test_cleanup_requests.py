"""The cleanup saves requests on Azure, and decides as it would with all of them."""

from collections import Counter

import pytest

from support.cleanup import PERSON, Yard, actions, by_branch, why_kept

OUTSIDER = ("Ann", PERSON)


@pytest.fixture
def yard(closeout, origin, az, clock, tmp_path):
    return Yard(closeout, origin, az, clock, tmp_path)


def asked_about(az):
    paths = (request.path.partition("/pullRequests/")[2] for request in az.requests)
    return {az.pulls[int(path.partition("/")[0])].head for path in paths if path}


def test_young_pull_request_costs_no_request_unless_git_has_a_lead(yard, az):
    yard.open("live")
    yard.open("hollow", {})
    yard.open("part", {"a.txt": "a\n"})
    yard.open("whole", {"a.txt": "a\n", "b.txt": "b\n"})
    yard.open("old-key", {"c.txt": "1\n"}, key="k")
    yard.open("new-key", {"c.txt": "2\n"}, key="k")
    yard.open("named").label("superseded-by:1", PERSON)
    yard.wait(3)

    assert by_branch(yard.plan()) == {
        "hollow": "WouldCloseAsHollow",
        "part": "WouldCloseAsSuperseded",
        "old-key": "WouldMarkStale",
        "named": "WouldCloseAsSuperseded",
    }
    yard.open("unrelated")
    yard.wait(3)
    yard.plan()
    assert "unrelated" not in asked_about(az)


def test_branch_statistics_give_the_same_plan_as_reading_each_one(yard, az):
    for number in range(5):
        yard.open(f"idle/{number}")
    yard.open("two-commits", {"a": "1"}, {"a": "2"})
    yard.push("outsiders", {"b": "1"}, who=OUTSIDER)
    yard.open("outsiders", {"b": "2"})
    yard.push("only-outsiders", {"c": "1"}, who=OUTSIDER)
    template = az.pulls[1]
    az.open_pull("only-outsiders", author=template.author, body=template.body)
    yard.open("legacy").legacy = True
    lagging, amended = yard.open("lagging"), yard.open("amended")
    yard.wait(31)
    lagging.lagging_head = lagging.head_sha
    yard.push("lagging", {"d": "1"}, who=OUTSIDER)
    amended.pusher = PERSON
    yard.origin.git("branch", "-D", "amended")
    yard.push("amended", {"e": "1"})

    quick = yard.plan("--inactivity-only")
    kinds = Counter(request.operation for request in az.requests)
    az.fail("list_branch_stats", times=None, status=500)
    slow = yard.plan("--inactivity-only")

    assert (quick.code, quick["actions"], quick["kept"]) == (0, slow["actions"], slow["kept"])
    assert by_branch(quick).keys() == {*(f"idle/{n}" for n in range(5)), "two-commits"}
    assert (kinds["list_iterations"], kinds["list_pull_commits"]) == (3, 3)


def test_requests_for_a_change(yard, az):
    yard.open("idle")
    yard.wait(31)
    yard.plan("--inactivity-only")
    surveying = len(az.requests)
    az.requests.clear()

    assert yard.apply("--inactivity-only")["mutations_executed"] == 1
    assert len(az.requests) - surveying == 7


def test_commit_that_a_rewound_base_exposes_is_seen_before_the_write(yard, origin, az):
    start = origin.sha("main")
    yard.push("main", {"theirs": "1"}, who=OUTSIDER)
    pull = yard.open("idle")
    yard.wait(31)
    yard.plan("--inactivity-only")

    surveyed = []

    def rewind(request):
        if request.operation == "list_pull_commits":
            surveyed.append(request)
        elif surveyed:
            with az.lock:
                origin.git("update-ref", "refs/heads/main", start)

    az.before_request = rewind
    ran = yard.apply("--inactivity-only")
    assert (pull.labels, f"a commit by {PERSON}" in why_kept(ran, pull)) == ([], True)


@pytest.mark.parametrize("is_principal", [True, False])
def test_service_principal_is_not_a_person(yard, az, is_principal):
    pull = yard.open("idle")
    yard.wait(31)
    az.service_principals = {"deploy-preview"} if is_principal else set()
    pull.comment("The preview is up.", "deploy-preview")

    assert bool(actions(yard.plan("--inactivity-only"))) == is_principal


@pytest.mark.parametrize("is_jobs", [True, False])
def test_owner_warns_of_what_a_jobs_token_may_hide(closeout, az, is_jobs):
    if not is_jobs:
        az.viewer = "closeout-app"
        az.service_principals = {az.viewer}

    ran = closeout("cleanup-stale", "--owner", "Road%20Runner")
    assert (ran.code, "than the 1 found" in ran.warnings) == (0, is_jobs)


@pytest.mark.parametrize("name", ["Road Runner/widgets", "Road%20Runner/widget%73"])
def test_project_name_may_be_encoded(closeout, yard, az, name):
    pull = yard.open("work")
    ran = closeout("change-request", "status", "--repository", name, "--change-request", "1")
    assert ran["change_request"]["url"] == pull.url


def test_a_services_own_system_comment_is_no_persons_activity(
    closeout, origin, az, clock, tmp_path
):
    yard = Yard(closeout, origin, az, clock, tmp_path)
    pull = yard.open("idle")
    yard.wait(31)
    pull.start_thread().add("Coverage is 80%.", az.bot, az.now(), type="system")
    assert actions(yard.plan()) == {1: "WouldMarkStale"}
