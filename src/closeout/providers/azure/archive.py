"""The report's reads on Azure Repos."""

from collections.abc import Iterator
from datetime import datetime

from closeout.domain.forge.repository import PastPull
from closeout.domain.records import replace
from closeout.domain.text.moments import stamp_of
from closeout.providers.azure.replies import Listing, PullRequest
from closeout.providers.azure.repos import LISTED_DESCRIPTION, MOST_LISTED_PULLS, Repos
from closeout.providers.azure.transport import Route, Transport
from closeout.providers.fitting import utf16_units


class AzureArchive:
    def __init__(self, api: Transport, repos: Repos) -> None:
        self._api, self._repos = api, repos

    def pulls(self, base: str | None, since: datetime | None, most: int) -> Iterator[PastPull]:
        listed = self._newest(base, since, most)
        # A server older than 2022 ignores `minTime`.
        wanted = (pull for pull in listed if since is None or pull.creation_date >= since)
        return map(self._past, sorted(wanted, key=lambda pull: pull.creation_date, reverse=True))

    def _newest(self, base: str | None, since: datetime | None, most: int) -> list[PullRequest]:
        query: dict[str, object] = {"searchCriteria.status": "all"}
        if base:
            query["searchCriteria.targetRefName"] = f"refs/heads/{base}"
        if since:
            query["searchCriteria.minTime"] = stamp_of(since)
        found: dict[int, PullRequest] = {}
        for skip in range(0, most, MOST_LISTED_PULLS):
            size = min(MOST_LISTED_PULLS, most - skip)
            window = {"$top": size, "$skip": skip}
            page = self._api.get(Route.PULLS, Listing[PullRequest], query | window).value
            # Pages go by offset, so one that was opened meanwhile makes another come twice.
            found |= {pull.pull_request_id: pull for pull in page}
            if len(page) < size:
                break
        return list(found.values())

    def _past(self, pull: PullRequest) -> PastPull:
        summary = pull.summary(self._api.place.repository_url, pull.merged_head)
        is_cut = utf16_units(pull.description) >= LISTED_DESCRIPTION
        if is_cut and (whole := self._repos.pull(summary.ref.id)):
            summary = replace(summary, body=whole.description)
        labels = tuple(label.name for label in pull.labels)
        return PastPull(summary, pull.creation_date, labels, pull.created_by.is_service)
