"""Signs in to Azure DevOps as the Entra identity of a pipeline's service connection."""

from typing import Any
from urllib.parse import quote

import requests

from closeout.domain.clock import Clock
from closeout.domain.forge.pipeline import Servers, ServiceConnection
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError
from closeout.domain.text.words import sentence, shorten
from closeout.providers.retry import OutageError, Retrier, usable_reply

_AZURE_DEVOPS = "499b84ac-1321-427f-aa17-267ca6975798"
"""The application id of Azure DevOps, which is the same in every tenant."""
_TIMEOUT_SECONDS = 20
_FIX = (
    "Check that the service connection is of the type Azure DevOps, that this pipeline may use "
    "it, and that its identity has the connection's federated credential."
)


def signed_in(servers: Servers, connection: ServiceConnection, clock: Clock) -> Servers:
    """The servers, with the connection's token in place of every other token for Azure DevOps.

    If signing in fails, they have no such token, so that nothing is done under another identity.
    """
    job_token = servers.azure_job_token
    servers = replace(servers, azure_job_token=None, azure_personal_token=None)
    try:
        if not (job_token and connection.is_complete):
            raise BlockedError("The job was given no sign-in for the service connection.", _FIX)
        proof = _federated_token(connection, job_token, clock)
        servers = replace(servers, secrets=(*servers.secrets, proof))
        token = _access_token(connection, proof, clock)
    except BlockedError as error:
        return replace(servers, azure_sign_in_failure=error)
    return replace(servers, azure_job_token=token, secrets=(*servers.secrets, token))


def _federated_token(connection: ServiceConnection, job_token: str, clock: Clock) -> str:
    """Has Azure DevOps vouch that this job may use the connection."""

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {job_token}"
        return request

    return _token(
        "Azure DevOps",
        connection.token_url,
        "oidcToken",
        clock,
        params={"api-version": "7.1", "serviceConnectionId": connection.id},
        headers={"Content-Type": "application/json", "X-TFS-FedAuthRedirect": "Suppress"},
        auth=sign,
    )


def _access_token(connection: ServiceConnection, proof: str, clock: Clock) -> str:
    tenant = f"{connection.authority.rstrip('/')}/{quote(connection.tenant, safe='')}"
    form = {
        "grant_type": "client_credentials",
        "client_id": connection.client,
        "scope": f"{_AZURE_DEVOPS}/.default",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": proof,
    }
    return _token("Entra", f"{tenant}/oauth2/v2.0/token", "access_token", clock, data=form)


def _token(service: str, url: str, key: str, clock: Clock, **request: Any) -> str:
    def send() -> str:
        with usable_reply():
            reply = requests.post(url, timeout=_TIMEOUT_SECONDS, allow_redirects=False, **request)
            if reply.status_code >= 500 or reply.status_code in (408, 429):
                raise OutageError(f"HTTP {reply.status_code}")
            body = reply.json() if "json" in reply.headers.get("Content-Type", "") else None
        fields = body if isinstance(body, dict) else {}
        if reply.status_code == 200 and fields.get(key):
            return str(fields[key])
        said = fields.get("error_description") or fields.get("message")
        cause = sentence(shorten(str(said), 300)) if said else f"HTTP {reply.status_code}."
        raise BlockedError(f"{service} gave no token for the service connection: {cause}", _FIX)

    return Retrier(service, clock).read(send)
