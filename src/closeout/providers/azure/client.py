"""The SDK's client, which finds routes and negotiates versions, with its unsafe defaults off.

This is the only file that touches the SDK's private members.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests
from msrest.authentication import Authentication
from msrest.universal_http import ClientRequest

from closeout import __version__
from closeout.domain.result.errors import BlockedError

# Importing the SDK creates a cache folder in the home folder, and fails if it cannot. Naming a
# folder that exists prevents both, and nothing is written there, as routes are kept in memory.
_CACHE_VARIABLE = "AZURE_DEVOPS_CACHE_DIR"
_users_cache = os.environ.get(_CACHE_VARIABLE)
os.environ[_CACHE_VARIABLE] = str(Path(__file__).parent)
try:
    from azure.devops.client import Client
finally:
    del os.environ[_CACHE_VARIABLE]
    if _users_cache is not None:
        os.environ[_CACHE_VARIABLE] = _users_cache

_CONNECT_SECONDS = 20
_REPLY_SECONDS = 38
"""Azure DevOps throttles by holding a request back for up to 30 seconds."""

Hook = Callable[[requests.Response], None]


class _Credentials(Authentication):
    def __init__(self, header: str) -> None:
        self._header = header

    def signed_session(self, session: requests.Session | None = None) -> requests.Session:
        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = self._header
            return request

        session = session or requests.Session()
        session.auth = sign  # A plain header would be replaced by an entry in .netrc.
        return session


class SdkClient(Client):  # type: ignore[misc]
    """A client that returns raw replies, since the typed ones drop paging tokens and statuses."""

    def __init__(
        self, collection: str, authorization: str, before: Callable[[], None], check: Hook
    ) -> None:
        """`before` is called ahead of each request, and `check` with each reply."""
        super().__init__(collection, _Credentials(authorization))
        self.add_user_agent(f"closeout/{__version__}")
        retry = self.config.retry_policy.policy
        retry.total, retry.status_forcelist, retry.respect_retry_after_header = 0, (), False
        self.config.redirect_policy.allow = False
        self.config.connection.timeout = (_CONNECT_SECONDS, _REPLY_SECONDS)
        self.config.hooks.append(lambda response, *_, **__: check(response))
        self._before = before
        self._routes: dict[str, Any] = {}

    def call(
        self,
        method: str,
        location: tuple[str, str],
        route: Mapping[str, object],
        query: Mapping[str, object],
        body: object,
        accept: str,
    ) -> requests.Response:
        """Sends one request. `location` is the SDK's id for the route, and its newest version."""
        is_patch = isinstance(body, list) and all("op" in step for step in body)
        response: requests.Response = self._send(
            method,
            *location,
            # The SDK pastes both into the URL as they are.
            route_values={name: quote(str(value), safe="") for name, value in route.items()},
            query_parameters={name: quote(str(value), safe="") for name, value in query.items()},
            content=body,
            media_type="application/json-patch+json" if is_patch else "application/json",
            accept_media_type=accept,
        )
        return response

    def _send_request(self, *args: Any, **kwargs: Any) -> Any:
        self._before()
        return super()._send_request(*args, **kwargs)

    def _get_resource_location(self, url: str, location_id: str) -> Any:
        if not self._routes:
            request = ClientRequest("OPTIONS", self._client.format_url("/_apis"))
            headers = {"Accept": "application/json", "X-TFS-FedAuthRedirect": "Suppress"}
            listed = self._send_request(request, headers=headers).json()["value"]
            found = self._base_deserialize("[ApiResourceLocation]", listed)
            self._routes = {location.id: location for location in found}
        if location_id not in self._routes:
            raise BlockedError(
                f"This Azure DevOps server has no API with the id {location_id}.",
                "Check that SYSTEM_COLLECTIONURI names a collection, on Server 2020 or newer.",
            )
        return self._routes[location_id]
