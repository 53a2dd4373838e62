"""Reads and writes the work items of Azure Boards."""

import html
import re
from threading import Lock
from urllib.parse import quote, unquote

from closeout.domain.forge.marker import find_marker
from closeout.domain.forge.repository import ItemDraft, TrackingItem
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.providers.azure import replies
from closeout.providers.azure.replies import Listing, WorkItem, add
from closeout.providers.azure.transport import NotFoundError, Route, Transport
from closeout.providers.fitting import Limit, TextLimits, utf16_units

TAG = "closeout"

_BATCH = 200
_DONE = ("Resolved", "Completed")
_PULL_REQUEST_LINK = "vstfs:///Git/PullRequestId/"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _html(text: str) -> str:
    return html.escape(text).replace("\n", "<br>")


ITEM_LIMITS = TextLimits(
    Limit(255, utf16_units), Limit(1_000_000, lambda text: utf16_units(_html(text)))
)


class Boards:
    def __init__(self, api: Transport) -> None:
        self._api = api
        self._states: dict[tuple[str, str], dict[str, str]] = {}
        self._reading_states = Lock()

    def read(self, number: int) -> WorkItem | None:
        query = {"$expand": "relations"}
        return self._api.find(Route.WORK_ITEM, WorkItem, "TF401232", query, id=number)

    def describe(self, item: WorkItem) -> TrackingItem:
        project = quote(item.fields.project, safe="")
        return TrackingItem(
            kind="WorkItem",
            id=str(item.id),
            display_ref=f"AB#{item.id}",
            url=f"{self._api.place.collection}/{project}/_workitems/edit/{item.id}",
            state="Closed" if self._is_closed(item) else "Open",
            title=item.fields.title,
        )

    def default_type(self) -> str:
        """The process's backlog item: User Story, Product Backlog Item, Issue or Requirement."""
        found = self._api.get(
            Route.CATEGORY, replies.Category, category="Microsoft.RequirementCategory"
        )
        return found.default_work_item_type.name

    def ensure(self, draft: ItemDraft) -> tuple[WorkItem, bool]:
        if existing := self._look_up(draft):
            return existing, False
        kind = draft.kind or self.default_type()
        try:
            return self._create(draft, kind, (TAG, *draft.labels)), True
        except NotFoundError as error:
            if "VS402323" not in error.message:
                raise
            raise RefusedError(
                f"The project has no work item type `{kind}`.",
                f"Correct --item-type, or leave it out to get {self.default_type()}.",
            ) from None
        except BlockedError as error:
            # A build identity may not be allowed to create tags, and ours is only an aid.
            if "TF401289" not in error.message:
                raise
            return self._create(draft, kind, draft.labels), True

    def merged_links(self, item: WorkItem, repository_id: str) -> list[int]:
        """The pull requests of this repository that a finished item is linked to."""
        if self.category(item) not in _DONE:
            return []
        links = (unquote(relation.url).casefold() for relation in item.relations)
        pattern = (
            rf"{_PULL_REQUEST_LINK.casefold()}[^/]+/{re.escape(repository_id.casefold())}/(\d+)"
        )
        return [int(found[1]) for link in links if (found := re.fullmatch(pattern, link))]

    def linked_to(self, pull: int) -> list[str]:
        """The ids of a pull request's work items."""
        items = self._api.get(Route.PULL_ITEMS, Listing[replies.Identified], pullRequestId=pull)
        return [item.id for item in items.value]

    def link(self, number: int, repository: replies.GitRepository, pull: int) -> None:
        url = f"{_PULL_REQUEST_LINK}{repository.project.id}%2F{repository.id}%2F{pull}"
        relation = {"rel": "ArtifactLink", "url": url, "attributes": {"name": "Pull Request"}}

        def linked() -> object:
            return str(number) in self.linked_to(pull) or None

        def patch() -> object:
            steps = [add("/relations/-", relation)]
            return self._api.send("PATCH", Route.WORK_ITEM, replies.Numbered, steps, id=number)

        try:
            if not linked():
                self._api.retrier.write(patch, linked)
        except RefusedError as error:
            if "already exists" not in error.message:
                raise

    def _create(self, draft: ItemDraft, kind: str, tags: tuple[str, ...]) -> WorkItem:
        # Descriptions are HTML with the comments taken out, so the marker has to be visible.
        description = f"<p>{_html(draft.body)}</p><p><small>{draft.marker}</small></p>"
        steps = [
            add("/fields/System.Title", draft.title),
            add("/fields/System.Description", description),
            *(add(f"/fields/{name}", value) for name, value in draft.fields),
        ]
        if tags:
            steps.append(add("/fields/System.Tags", "; ".join(tags)))
        return self._api.retrier.write(
            lambda: self._api.send("POST", Route.NEW_WORK_ITEM, WorkItem, steps, type=kind),
            lambda: self._look_up(draft),
        )

    def _look_up(self, draft: ItemDraft) -> WorkItem | None:
        tests = [f"[System.Title] = {_quoted(draft.title)}"]
        if draft.marker.key:
            # The title may have changed. Text search lags behind writes, and the tag does not.
            tests += [f"[System.{field}] CONTAINS '{TAG}'" for field in ("Tags", "Description")]
        numbers = sorted({number for test in tests for number in self._query(test)})
        for start in range(0, len(numbers), _BATCH):
            for item in self._batch(numbers[start : start + _BATCH]):
                text = html.unescape(re.sub(r"<[^>]*>", "\n", item.fields.description))
                if find_marker(text) == draft.marker and not self._is_closed(item):
                    return item
        return None

    def _query(self, test: str) -> list[int]:
        text = f"SELECT [System.Id] FROM WorkItems WHERE [System.TeamProject] = @project AND {test}"
        found = self._api.retrier.read(
            lambda: self._api.send("POST", Route.WIQL, replies.QueryResult, {"query": text})
        )
        return [item.id for item in found.work_items]

    def _batch(self, numbers: list[int]) -> list[WorkItem]:
        fields = [field.alias for field in replies.Fields.model_fields.values()]
        request = {"ids": numbers, "fields": fields, "errorPolicy": "omit"}
        found = self._api.retrier.read(
            lambda: self._api.send("POST", Route.WORK_ITEMS, Listing[WorkItem | None], request)
        )
        return [item for item in found.value if item]

    def _is_closed(self, item: WorkItem) -> bool:
        return self.category(item) in ("Completed", "Removed")

    def category(self, item: WorkItem) -> str | None:
        """The fixed category of an item's state. The states themselves differ by process."""
        project, kind = key = item.fields.project, item.fields.type
        with self._reading_states:  # Readers that overlap would each ask.
            if key not in self._states:
                shape = Listing[replies.State]
                found = self._api.get(Route.STATES, shape, project=project, type=kind)
                self._states[key] = {state.name: state.category for state in found.value}
        return self._states[key].get(item.fields.state)
