"""Requests to Azure DevOps, with each failure named and each reply checked."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from enum import Enum
from typing import Any, TypeVar
from urllib.parse import unquote

import requests
from msrest.exceptions import ClientException

from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.domain.text.words import sentence
from closeout.providers.azure.link import BadReplyError, Link, seconds_in
from closeout.providers.azure.permissions import PermissionScope
from closeout.providers.azure.replies import Listing
from closeout.providers.retry import (
    OutageError,
    RateLimitError,
    Retrier,
    broken_connection,
    usable_reply,
)
from closeout.providers.wire import read_as

T = TypeVar("T")
Values = Mapping[str, object]

PAGE = 100
_MOST_PAGES = 1000
_THROTTLED_SECONDS = 60


class Route(Enum):
    """The SDK's id for each route. It lowers the version to what an older server has."""

    CONNECTION = ("00d9565f-ed9c-4a06-9a50-00e7896ccab4", "7.1-preview.1")
    REPOSITORY = ("225f7195-f9c7-4d14-ab28-a83f7ff77e1f", "7.1-preview.1")
    REFS = ("2d874a60-a811-4f62-9c9f-963a6ea0a55b", "7.1-preview.1")
    BRANCH_STATS = ("d5b216de-d8d5-4d32-ae76-51df755b16d3", "7.1-preview.1")
    COMMIT = ("c2570c3b-5b3f-41b8-98bf-5407bfde8d58", "7.1-preview.1")
    ITEM = ("fb93c0db-47ed-4a31-8c20-47552878fb44", "7.1-preview.1")
    BLOB = ("7b28e929-2c99-405d-9c5c-6167a06e6816", "7.1-preview.1")
    PULLS = ("9946fd70-0d40-406e-b686-b4744cbbcc37", "7.1-preview.1")
    ITERATIONS = ("d43911ee-6958-46b0-a42b-8445b8a0d004", "7.1-preview.1")
    CHANGES = ("4216bdcf-b6b1-4d59-8b82-c34cc183fc8b", "7.1-preview.1")
    THREADS = ("ab6e2e5d-a0b7-4153-b64a-a4efe0d49449", "7.1-preview.1")
    COMMENTS = ("965a3ec7-5ed8-455a-bdcb-835a5ea7fe7b", "7.1-preview.1")
    LABELS = ("f22387e3-984e-4c52-9c6d-fbb8f14c812d", "7.1-preview.1")
    REVIEWERS = ("4b6702c7-aa35-4b89-9c96-b9abf6d3e540", "7.1-preview.1")
    IDENTITIES = ("28010c54-d0c0-4c89-a5b0-1c9e188b9fb7", "7.1-preview.1")
    STATUSES = ("b5f6bb4f-8d1e-4d79-8d11-4c9172c99c35", "7.1-preview.1")
    PULL_COMMITS = ("52823034-34a8-4576-922c-8d8b77e9e4c4", "7.1-preview.1")
    PULL_ITEMS = ("0a637fcc-5370-4ce8-b0e8-98091f5f9482", "7.1-preview.1")
    EVALUATIONS = ("c23ddff5-229c-4d04-a80b-0fdce9f360c8", "7.1-preview.1")
    EVALUATION = ("46aecb7a-5d2c-4647-897b-0209505a9fe4", "7.1-preview.1")
    DEFINITION = ("dbeaf647-6167-421a-bda9-c9327b25e2e6", "7.1-preview.7")
    TIMELINE = ("8baac422-4c6e-4de5-8532-db96d92acffa", "7.1-preview.2")
    CATEGORY = ("9b9f5734-36c8-415e-ba67-f83b45c31408", "7.1-preview.2")
    STATES = ("7c9d7a76-4a09-43e8-b5df-bd792f4ac6aa", "7.1-preview.1")
    NEW_WORK_ITEM = ("62d3d110-0047-428c-ad3c-4fe872c91c74", "7.1-preview.3")
    WORK_ITEM = ("72c7ddf8-2cdc-4f60-90cd-ab71c14a399b", "7.1-preview.3")
    WORK_ITEMS = ("908509b6-4248-4475-a1cd-829139ba419f", "7.1-preview.1")
    WIQL = ("1a9c53f7-f243-4447-b110-35ef023636e4", "7.1-preview.2")


_BOARDS = (
    *(Route.CATEGORY, Route.STATES, Route.NEW_WORK_ITEM),
    *(Route.WORK_ITEM, Route.WORK_ITEMS, Route.WIQL),
)


class NotFoundError(BlockedError):
    """A 404, which is also what Azure DevOps says of anything that the token may not see."""


class Transport:
    def __init__(self, place: PermissionScope, link: Link) -> None:
        self.place = place
        self.clock = link.clock
        self.retrier = Retrier("Azure DevOps", link.clock, link.pace)
        self._link = link
        self._sdk = link.client(place.collection)

    def at(self, address: str) -> "Transport":
        """The same connection, to another of the organization's services."""
        other = copy(self)
        other._sdk = self._link.client(address)
        return other

    def of(self, full_name: str) -> "Transport":
        """The same connection, about the organization's repository PROJECT/NAME."""
        project, _, name = map(unquote, full_name.partition("/"))
        repository = self.place.repository.model_copy(update={"project": project, "name": name})
        other = copy(self)
        other.place = replace(self.place, repository=repository)
        return other

    def send(self, method: str, route: Route, shape: type[T], body: object, **ids: object) -> T:
        """One request with a body. The caller decides whether to repeat it."""
        with self._translated(route, writing=route not in (Route.WIQL, Route.WORK_ITEMS)):
            return read_as(shape, self._call(method, route, ids, {}, body).json())

    def delete(self, route: Route, **ids: object) -> None:
        with self._translated(route, writing=True):
            reply = self._call("DELETE", route, ids, {}, None)
        if reply.content:
            raise OutageError("its reply was not the empty one that confirms a deletion")

    def get(self, route: Route, shape: type[T], query: Values | None = None, **ids: object) -> T:
        return self._get(route, shape, query or {}, ids)[0]

    def get_once(
        self, route: Route, shape: type[T], query: Values | None = None, **ids: object
    ) -> T:
        """A read that no verdict depends on, and that is not worth a second try."""
        return self.retrier.attempt(lambda: self._send_get(route, shape, query or {}, ids))[0]

    def find(
        self, route: Route, shape: type[T], absent: str, query: Values | None = None, **ids: object
    ) -> T | None:
        """Reads one thing, or gives None for the error code `absent`. Any other 404 is an error."""
        try:
            return self.get(route, shape, query, **ids)
        except NotFoundError as error:
            if absent in error.message:
                return None
            raise

    def blob(self, sha: str) -> bytes:
        def send() -> bytes:
            with self._translated(Route.BLOB, writing=False):
                query = {"$format": "octetstream"}
                content = self._call("GET", Route.BLOB, {"sha1": sha}, query, None).content
            # Raw bytes have no syntax to show that they are cut off, or a proxy's own page.
            stored = b"blob %d\0%b" % (len(content), content)
            if hashlib.sha1(stored, usedforsecurity=False).hexdigest() != sha.lower():
                raise OutageError("its reply was not the file that was asked for")
            return content

        return self.retrier.read(send)

    def paged(
        self, route: Route, shape: type[Listing[T]], query: Values, size: int = PAGE
    ) -> list[T]:
        """Reads all of a list that pages by offset, and that does not say whether there is more."""
        found: list[T] = []
        for _ in range(_MOST_PAGES):
            page = self.get(route, shape, {**query, "$top": size, "$skip": len(found)}).value
            found += page
            if len(page) < size:
                return found
        raise endless()

    def continued(
        self, route: Route, shape: type[Listing[T]], query: Values, **ids: object
    ) -> list[T]:
        """Reads all of a list that pages by a token in a header."""
        found: list[T] = []
        more: Values = {}
        for _ in range(_MOST_PAGES):
            page, token = self._get(route, shape, {**query, "$top": PAGE, **more}, ids)
            found += page.value
            if not token:
                return found
            more = {"continuationToken": token}
        raise endless()

    def _get(
        self, route: Route, shape: type[T], query: Values, ids: Values
    ) -> tuple[T, str | None]:
        return self.retrier.read(lambda: self._send_get(route, shape, query, ids))

    def _send_get(
        self, route: Route, shape: type[T], query: Values, ids: Values
    ) -> tuple[T, str | None]:
        with self._translated(route, writing=False):
            reply = self._call("GET", route, ids, query, None)
            return read_as(shape, reply.json()), reply.headers.get("x-ms-continuationtoken")

    def _call(
        self, method: str, route: Route, ids: Values, query: Values, body: Any
    ) -> requests.Response:
        repository = self.place.repository
        values = {"project": repository.project, "repositoryId": repository.name, **ids}
        values = {name: value for name, value in values.items() if value is not None}
        accept = "application/octet-stream" if route is Route.BLOB else "application/json"
        return self._sdk.call(method, route.value, values, query, body, accept)

    @contextmanager
    def _translated(self, route: Route, *, writing: bool) -> Iterator[None]:
        needs = "PullRequestContribute" if writing else "GenericRead"
        if route in _BOARDS:
            needs = "WorkItemWrite" if writing else "WorkItemRead"
        try:
            with usable_reply():
                yield
        except BadReplyError as reply:
            raise self._failure(reply, needs) from None
        except (LookupError, TypeError):
            raise OutageError("its reply was not the JSON that was asked for") from None
        except ClientException as error:
            raise broken_connection(error.inner_exception or error) from None

    def _failure(self, reply: BadReplyError, needs: str) -> Exception:
        status, said = reply.status, sentence(reply.message)
        if advice := self.place.advice(said):
            return BlockedError(f"Azure DevOps refused the request: {said}", advice)
        wait = seconds_in(reply.headers, "Retry-After")
        if status == 429:
            return RateLimitError(_THROTTLED_SECONDS if wait is None else wait)
        if status >= 500 or status == 408:
            return OutageError(f"HTTP {status}", wait or 0)
        if status < 400 or status == 401:
            return BlockedError(
                f"Azure DevOps asks to sign in ({status}): the token is not accepted.",
                "Set SYSTEM_ACCESSTOKEN to the job's token or a fresh one from Entra, or "
                "AZURE_DEVOPS_EXT_PAT to a personal token with the scopes Code and Work Items "
                "(read and write). A service connection's identity must be in the organization.",
            )
        if status == 403:
            return BlockedError(
                f"Azure DevOps refused the request: {said}", self.place.grant(needs)
            )
        if status == 404:
            fix = (
                f"Check the name {self.place.repository.slug}, and that the job checks it out or "
                f"lists it under `uses`. {self.place.grant(needs)}"
            )
            return NotFoundError(f"Azure DevOps does not show this to the token: {said}", fix)
        if "out of range for this server" in said:
            return BlockedError(said, "Use Azure DevOps Server 2020 or newer.")
        return RefusedError(
            f"Azure DevOps declined the request ({status}): {said}",
            "Correct what it names, and run this again.",
        )


def endless() -> BlockedError:
    return BlockedError(
        "Azure DevOps did not give the end of a list.", "Wait a minute, and run this again."
    )
