"""Requests to GitHub through PyGithub, with its retries and throttles off and replies checked."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from github import Auth, Github, GithubException

from closeout import __version__
from closeout.domain.clock import Clock
from closeout.domain.forge.repository import Repository
from closeout.domain.result.errors import BlockedError
from closeout.providers.github.failures import graphql_failure, http_failure
from closeout.providers.github.replies import Page
from closeout.providers.retry import OutageError, Retrier, usable_reply
from closeout.providers.wire import read_as

T = TypeVar("T")

API_VERSION = "2022-11-28"
TIMEOUT_SECONDS = 20


def _client(base_url: str, token: str) -> Github:
    parts = urlsplit(base_url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise BlockedError(
            f"GitHub's address `{base_url}` is not an HTTP URL.",
            "Correct GITHUB_API_URL and GITHUB_GRAPHQL_URL.",
        )
    return Github(
        auth=Auth.Token(token),
        base_url=base_url,
        api_version=API_VERSION,
        user_agent=f"closeout/{__version__}",
        timeout=TIMEOUT_SECONDS,
        per_page=100,
        lazy=True,
        retry=None,
        seconds_between_requests=None,
        seconds_between_writes=None,
    )


class Transport:
    def __init__(
        self, repository: Repository, api_url: str, graphql_url: str, token: str, clock: Clock
    ) -> None:
        self.retrier = Retrier("GitHub", clock)
        self._clock = clock
        self._sizes: dict[str, int] = defaultdict(lambda: 100)
        self._point_at(repository)
        self._rest = _client(api_url, token).requester
        # GraphQL's address is set apart from REST's, so it gets a client of its own.
        address = urlsplit(graphql_url)
        self._graphql = _client(f"{address.scheme}://{address.netloc}", token).requester
        self._graphql_path = address.path or "/"

    def of(self, full_name: str) -> "Transport":
        """The same connection, about the repository OWNER/NAME."""
        owner, _, name = full_name.partition("/")
        other = copy(self)
        other._point_at(Repository(owner=owner, name=name))
        return other

    def _point_at(self, repository: Repository) -> None:
        self._slug = repository.slug
        self._names = {"owner": repository.owner, "name": repository.name}
        self._root = "/repos/" + "/".join(quote(n or "", safe="") for n in self._names.values())

    def send(self, method: str, path: str, shape: type[T], needs: str, body: Any = None) -> T:
        """One REST request under the repository. The caller decides whether to repeat it."""
        with self._translated(needs):
            _, reply = self._rest.requestJsonAndCheck(method, self._root + path, input=body)
            return read_as(shape, reply)

    def get(self, path: str, shape: type[T], needs: str) -> T:
        return self.retrier.read(lambda: self.send("GET", path, shape, needs))

    def execute(
        self, document: str, variables: Mapping[str, Any], at: str, shape: Any, needs: str
    ) -> Any:
        """Sends one GraphQL request, and returns what is at the dotted path `at`, or None.

        An empty path stands for all of the reply's data.
        """
        names = self._names if "$owner" in document else {}
        request = {"query": document, "variables": {**names, **variables}}
        with self._translated(needs):
            headers, reply = self._graphql.requestJsonAndCheck(
                "POST", self._graphql_path, input=request
            )
            errors = reply.get("errors") if isinstance(reply, dict) else None
            if failure := graphql_failure(
                errors or [], headers, slug=self._slug, needs=needs, now=self._clock.now()
            ):
                raise failure
            for depth, key in enumerate(["data", *filter(None, at.split("."))]):
                if reply is None and (
                    depth > 2 or (depth == 2 and at.startswith("repositoryOwner"))
                ):
                    return None
                if not isinstance(reply, dict) or key not in reply:
                    raise OutageError("its reply was not the JSON that was asked for")
                reply = reply[key]
            return None if reply is None and at else read_as(shape, reply)

    def query(
        self, document: str, at: str, shape: type[T], needs: str, **variables: Any
    ) -> T | None:
        found: T | None = self.retrier.read(
            lambda: self.execute(document, variables, at, shape, needs)
        )
        return found

    def pages(
        self,
        document: str,
        at: str,
        shape: type[Page[T]],
        needs: str,
        first: Page[T] | None = None,
        **variables: Any,
    ) -> list[T]:
        """Every node of a connection. `first` is a page that is already at hand."""

        def fetch(after: str | None) -> Page[T] | None:
            return self.query(document, at, shape, needs, **variables, after=after)

        return list(self.rest_of(first or fetch(None), fetch))

    def shrinking(self, kind: str, fetch: Callable[[int], T]) -> T:
        """Fetches a page, and halves its size on each failure: GitHub ends a query after 10 s."""

        def attempt() -> T:
            try:
                return fetch(self._sizes[kind])
            except OutageError:
                self._sizes[kind] = max(self._sizes[kind] // 2, 1)
                raise

        return self.retrier.read(attempt)

    def rest_of(self, page: Page[T] | None, fetch: Callable[[str], Page[T] | None]) -> Iterator[T]:
        seen: set[str | None] = {None}
        while page is not None:
            yield from page.nodes
            if not page.page_info.has_next_page:
                return
            cursor = page.page_info.end_cursor
            page = None if cursor is None or cursor in seen else fetch(cursor)
            seen.add(cursor)
        raise BlockedError(
            "GitHub did not give the whole of a list that was asked for.",
            "Wait a minute, and run this again.",
        )

    @contextmanager
    def _translated(self, needs: str) -> Iterator[None]:
        try:
            with usable_reply():
                yield
        except GithubException as error:
            raise http_failure(
                error.status,
                error.headers or {},
                error.data,
                slug=self._slug,
                needs=needs,
                now=self._clock.now(),
            ) from None
        except (AssertionError, RuntimeError):
            # PyGithub raises these for a redirect to another server, which it does not follow.
            raise BlockedError(
                "GitHub redirected the request to another server, which gets no token.",
                "Correct GITHUB_API_URL and GITHUB_GRAPHQL_URL.",
            ) from None
