"""A run's connection to one organization, with the pace that the organization asks for."""

import re
from collections.abc import Callable, Mapping

import requests

from closeout.domain.clock import Clock
from closeout.domain.text.words import shorten
from closeout.providers.azure.client import SdkClient
from closeout.providers.pacing import PACING_SECONDS, Pace

_STRAIN = ("Retry-After", "X-RateLimit-Resource", "X-RateLimit-Remaining", "X-RateLimit-Delay")
_SLOWING = (
    "Azure DevOps is throttling this token. closeout goes on at the pace that it asks for, "
    f"for up to {PACING_SECONDS // 60} minutes."
)


class BadReplyError(Exception):
    def __init__(self, response: requests.Response) -> None:
        self.status, self.headers = response.status_code, response.headers
        try:
            self.message = shorten(response.json()["message"], 400)
        except (ValueError, LookupError, TypeError, AttributeError):
            self.message = f"HTTP {self.status}"


def seconds_in(headers: Mapping[str, str], name: str) -> float | None:
    text = headers.get(name, "").strip()
    return float(text) if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", text) else None


class Link:
    def __init__(self, authorization: str, clock: Clock, progress: Callable[[str], None]) -> None:
        self.clock = clock
        self.pace = Pace(clock, lambda: progress(_SLOWING))
        self._authorization = authorization
        self._clients: dict[str, SdkClient] = {}

    def client(self, address: str) -> SdkClient:
        """The client for one of the organization's services."""
        if address not in self._clients:
            made = SdkClient(address, self._authorization, self.pace.wait, self._check)
            self._clients[address] = made
        return self._clients[address]

    def _check(self, response: requests.Response) -> None:
        headers, status = response.headers, response.status_code
        # A refusal's own Retry-After is for the retry, and counts as a failure's pause.
        if status not in (429, 503) and any(name in headers for name in _STRAIN):
            pause, delay = (seconds_in(headers, n) for n in ("Retry-After", "X-RateLimit-Delay"))
            self.pace.slow_down(pause or 0, delay or 0)
        # The SDK takes the 203 sign-in page for success, and for a call with no result it never
        # looks further.
        if status == 203 or status >= 300:
            raise BadReplyError(response)
