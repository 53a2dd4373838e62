"""The report's reads on GitHub: one query for each hundred pull requests."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile

from closeout.domain.forge.repository import PastPull
from closeout.providers.github import replies
from closeout.providers.github.queries import BASICS, MORE, of_repository
from closeout.providers.github.replies import Nodes, Page
from closeout.providers.github.transport import Transport
from closeout.providers.wire import Named

_LISTING = of_repository(
    "PastPullRequests",
    ", $base: String, $size: Int!, $after: String",
    f"""pullRequests(
        baseRefName: $base, first: $size, after: $after,
        orderBy: {{field: CREATED_AT, direction: DESC}}
    ) {{
        nodes {{
            {BASICS} title createdAt baseRefOid mergedAt mergeCommit {{ oid }}
            labels(first: 100) {{ nodes {{ name }} }}
        }}
        {MORE}
    }}""",
)


class _Listed(replies.PullRequest):
    changed_files: int = 0
    """It is not asked for, since it costs GitHub a diff."""
    created_at: datetime
    labels: Nodes[Named]

    def past(self) -> PastPull:
        labels = tuple(label.name for label in self.labels.nodes)
        by_bot = self.author is not None and self.author.kind == "Bot"
        return PastPull(self.summary(), self.created_at, labels, by_bot)


class GitHubArchive:
    def __init__(self, api: Transport) -> None:
        self._api = api

    def pulls(self, base: str | None, since: datetime | None, most: int) -> Iterator[PastPull]:
        def page(after: str | None) -> Page[_Listed] | None:
            def fetch(size: int) -> Page[_Listed] | None:
                variables = {"base": base, "size": min(size, most), "after": after}
                found: Page[_Listed] | None = self._api.execute(
                    _LISTING,
                    variables,
                    "repository.pullRequests",
                    Page[_Listed],
                    "pull-requests: read",
                )
                return found

            return self._api.shrinking("archive", fetch)

        newest = map(_Listed.past, islice(self._api.rest_of(page(None), page), most))
        return takewhile(lambda pull: since is None or pull.opened_at >= since, newest)
