"""Reads from Azure DevOps the signs that the `mark-when` reasons need."""

from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from functools import cache

from closeout.domain.cleanup.signs import Ending, LinkedIssue, Sign, Signs
from closeout.providers.azure.boards import Boards
from closeout.providers.azure.repos import NoPushesError, Repos
from closeout.providers.azure.transport import Transport
from closeout.providers.wire import number_of

_ENDINGS = {"Completed": Ending.CLOSED, "Removed": Ending.NOT_PLANNED}


class SignSource:
    def __init__(self, api: Transport, repos: Repos, boards: Boards) -> None:
        self._api, self._repos, self._boards = api, repos, boards

    def read(self, heads: Iterable[tuple[str, str]], wanted: Set[Sign]) -> dict[str, Signs]:
        """The signs of each pull request, given as its id and its head."""
        item = cache(self._item)

        def signs_of(pull: tuple[str, str]) -> tuple[str, Signs] | None:
            request_id, head = pull
            with suppress(NoPushesError):
                return request_id, Signs(
                    head,
                    self._issues(request_id, item) if Sign.ISSUES in wanted else (),
                    self._repos.checks(request_id).checks if Sign.CHECKS in wanted else (),
                    self._conflicts(request_id, head) if Sign.CONFLICT in wanted else None,
                )
            return None

        return dict(filter(None, self._api.retrier.each(signs_of, heads)))

    def _conflicts(self, request_id: str, head: str) -> bool | None:
        """Azure does not try the merge again each time that the base moves, so git has its say."""
        pull = self._repos.pull(request_id)
        return True if pull and pull.conflicts_at(head) else None

    def _issues(
        self, request_id: str, item: Callable[[str], LinkedIssue | None]
    ) -> tuple[LinkedIssue, ...]:
        linked = self._boards.linked_to(number_of(request_id))
        issues = tuple(filter(None, map(item, linked)))
        return issues if len(issues) == len(linked) else ()

    def _item(self, item_id: str) -> LinkedIssue | None:
        item = self._boards.read(number_of(item_id))
        if item is None:
            return None
        ending = _ENDINGS.get(self._boards.category(item) or "", Ending.OPEN)
        closers = self._boards.merged_links(item, self._repos.repository.id)
        return LinkedIssue(f"AB#{item.id}", ending, tuple(map(str, closers)))
