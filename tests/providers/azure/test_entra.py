"""Signing in through a service connection."""

import pytest

from fakes.entra import CLIENT, CONNECTION, TENANT, FakeEntra
from fakes.server import Reply


@pytest.fixture
def entra(az):
    with FakeEntra(az) as fake:
        yield fake


@pytest.fixture
def ensure_item(closeout, az, entra):
    def run(title="Fix", **changed):
        env = entra.env | {
            "INPUT_SERVICECONNECTION": CONNECTION,
            "AZURE_TENANT_ID": TENANT,
            "AZURE_CLIENT_ID": CLIENT,
            "SYSTEM_ACCESSTOKEN": entra.job_token,
        }
        command = ("tracking-item", "ensure", "--title", title, "--repository", az.clone_url)
        return closeout(*command, env=env | changed)

    return run


def test_the_identitys_token_is_used_and_no_token_is_shown(ensure_item, az, entra):
    entra.replies = [Reply(503, "Busy"), None, Reply(429, {})]
    tokens = (az.token, entra.proof, entra.job_token)

    ran = ensure_item(" ".join(tokens))
    (item,) = az.issues.values()
    assert ran.code == 0
    assert [token for token in tokens if token in f"{ran.envelope} {item.title}"] == []


@pytest.mark.parametrize(
    ("changed", "replies", "cause"),
    [
        ({"AZURE_CLIENT_ID": "another"}, [], "Entra gave no token for the service connection: AAD"),
        ({"INPUT_SERVICECONNECTION": "another"}, [], "No service connection found"),
        ({"SYSTEM_OIDCREQUESTURI": ""}, [], "no sign-in for the service connection"),
        ({}, [Reply(203, "<html>Sign in</html>")], "HTTP 203"),
        ({}, [None, Reply(200, [])], "Entra gave no token"),
        ({}, [Reply(500, "")] * 5, "Azure DevOps gave no usable answer"),
    ],
)
def test_failed_sign_in_blocks_and_no_other_token_stands_in(
    ensure_item, az, entra, changed, replies, cause
):
    entra.replies = list(replies)

    ran = ensure_item(AZURE_DEVOPS_EXT_PAT=az.token, **changed)
    assert (ran.code, az.requests) == (2, [])
    assert cause in ran.action
