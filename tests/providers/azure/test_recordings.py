"""Our reply models and the fake against real traffic from Azure/azure-devops-cli-extension."""

import functools
import json
import re

import pytest
import yaml

from closeout.providers.azure import replies
from closeout.providers.azure.replies import Listing
from closeout.providers.azure.transport import Route
from fakes.azure import bodies
from fakes.azure.contract import SPECS
from fakes.azure.locations import locations

FILES = sorted(SPECS.glob("recordings/*.yaml")) if SPECS else []
pytestmark = pytest.mark.skipif(not FILES, reason="Microsoft's recordings are not at hand")

REPOSITORY = "git/repositories/[^/]+"
PULL = rf"(GET|PATCH) (git|{REPOSITORY})/pullRequests/\d+"
PULLS = f"GET {REPOSITORY}/pullRequests"


@functools.cache
def traffic():
    """Each successful JSON reply, after its request's method and its path below _apis/."""
    found = []
    for file in FILES:
        for each in yaml.load(file.read_bytes(), yaml.CSafeLoader)["interactions"]:
            request, reply = each["request"], each["response"]
            path = request["uri"].partition("?")[0].partition("_apis")[2].lstrip("/")
            if reply["status"]["code"] in (200, 201) and reply["body"]["string"][:1] == "{":
                found.append((f"{request['method']} {path}", json.loads(reply["body"]["string"])))
    return found


def recorded(pattern):
    return [body for request, body in traffic() if re.fullmatch(pattern, request)]


@pytest.mark.parametrize(
    ("pattern", "shape"),
    [
        ("GET ConnectionData", replies.Connection),
        ("GET git/repositories", Listing[replies.GitRepository]),
        (f"GET {REPOSITORY}", replies.GitRepository),
        (f"{PULL}|POST {REPOSITORY}/pullRequests", replies.PullRequest),
        (PULLS, Listing[replies.PullRequest]),
        (r"PUT .*/reviewers/[^/]+", replies.Person),
        (f"GET {REPOSITORY}/refs", Listing[replies.Ref]),
        (f"POST {REPOSITORY}/refs", Listing[replies.RefUpdate]),
        (r"\w+ policy/configurations/\d+", replies.PolicyConfiguration),
        (r"\w+ wit/workItems/(\d+|\$Task)", replies.WorkItem),
    ],
)
def test_every_recorded_reply_is_understood(pattern, shape):
    assert [shape.model_validate(body) for body in recorded(pattern)]


def test_recorded_people_are_people_and_lists_say_that_pushes_are_kept():
    (connection,) = map(replies.Connection.model_validate, recorded("GET ConnectionData"))
    listed = [pull for page in recorded(PULLS) for pull in page["value"]]
    pulls = list(map(replies.PullRequest.model_validate, listed))

    assert not connection.authenticated_user.is_build_service
    assert {(p.created_by.is_service, p.supports_iterations) for p in pulls} == {(False, True)}


def test_fake_gives_a_pull_request_no_field_that_the_real_one_lacks(origin, az):
    origin.push_as_colleague("work", {"app.py": "2\n"})
    pull = az.open_pull("work", body="Text")
    listed = [each for page in recorded(PULLS) for each in page["value"]]

    for real, is_listed in ((recorded(PULL), False), (listed, True)):
        fake = bodies.pull_request(az, pull, listed=is_listed)
        assert fake.keys() - {name for body in real for name in body} == set()


def test_routes_have_the_real_addresses():
    listed = json.loads((SPECS / "options-apis.json").read_bytes())["value"]
    real = {each["id"]: each["routeTemplate"] for each in listed}
    fake = {each["id"]: each["routeTemplate"] for each in locations("7.1")}
    ids = {route.value[0] for route in Route} & real.keys()

    assert len(ids) >= len(Route) - 3  # The file leaves out the areas of builds and identities.
    assert {id_: fake[id_] for id_ in ids} == {id_: real[id_] for id_ in ids}
