"""Reads from git the facts about a range of commits: its diff, its merge and its RFCs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Self

from msgspec import Struct

from closeout.domain.forge.repository import ChangeRequestFacts
from closeout.domain.gate.diff import Diff
from closeout.domain.gate.findings import from_error
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.rfc.history import RfcHistory
from closeout.domain.work.scope import WorkScope
from closeout.git.checkout import Checkout
from closeout.git.history import History
from closeout.git.partial_copy import ONLY_COMMITS, is_partial
from closeout.git.runner import folder_of
from closeout.git.span import Span
from closeout.operations.context.context import Context
from closeout.rules.registry import is_read_by_a_rule


@contextmanager
def _blocked_on_failure() -> Iterator[None]:
    try:
        yield
    except CloseoutError as error:
        raise BlockedError(error.message, error.next_action) from None


class Commits(Struct, frozen=True, dict=True):
    """The commits from a base to a head. Nothing is fetched until a fact is asked for."""

    context: Context
    base: str
    head: str
    are_local: bool = False
    """Whether they are the checkout's own, and not a pull request's."""

    @classmethod
    def of_pull_request(cls, context: Context, pull: ChangeRequestFacts) -> Self:
        base = pull.base_tip if pull.ref.is_open else pull.summary.base_sha
        return cls(context, base or "", pull.ref.head_sha or "")

    def diff(self, scope: WorkScope) -> Diff:
        with _blocked_on_failure():
            return self._span.diff(scope.counts, is_read_by_a_rule)

    def paths(self) -> list[str]:
        """Every path that the head changes. A file that was moved gives both of its names."""
        with _blocked_on_failure():
            return self._span.paths()

    def trial_merge(self, scope: WorkScope) -> tuple[bool, bool]:
        """Whether merging conflicts, and whether it changes the base."""
        with _blocked_on_failure():
            changed = self._span.changed_by_merging()
        return changed is None, changed is None or any(scope.counts(*each) for each in changed)

    def rfc_history(self, folder: str, branch: str | None, said: Sequence[str]) -> RfcHistory:
        from closeout.operations.rfc.status_history import read_history

        try:
            ends = (self.base, self.head)
            return read_history(self._repository, *ends, folder, branch, said, self.context.warn)
        except BlockedError:
            raise
        except CloseoutError as error:  # An RFC that is too large, say, is the change's own fault.
            return RfcHistory(unclear=[from_error(error)])

    @cached_property
    def are_at_hand(self) -> bool:
        """Whether the checkout has the whole change, or gets it from a folder on this machine."""
        if self.are_local or self.context.options.repository:
            return self.are_local
        try:
            checkout, ends = self.context.repo.checkout, self._ends
            if checkout.remote and folder_of(checkout.git.url_of(checkout.remote), checkout.root):
                return True
            if is_partial(checkout) or len(checkout.present(ends)) < len(set(ends)):
                return False
            cuts = checkout.cuts()
            return not cuts or cuts.isdisjoint(checkout.apart(*ends))
        except CloseoutError:
            return False

    @property
    def _span(self) -> Span:
        spans, ends = self.context.repo.spans, self._ends
        if ends not in spans:
            spans[ends] = self._open_span()
        return spans[ends]

    def _open_span(self) -> Span:
        folder = self.context.repo.scratch / f"trees-{self.head}-{self.base}"
        if not self.are_at_hand:
            # The server may refuse the filter, or only the checkout may hold credentials.
            with suppress(CloseoutError):
                return Span.in_partial_copy(
                    self._copy("partial", ONLY_COMMITS), *self._ends, folder
                )
        return Span(self._repository, *self._ends, folder)

    @cached_property
    def _repository(self) -> Checkout:
        """A repository with both commits: the checkout if it can get them, or a shallow copy."""
        context = self.context
        if self.are_local:
            context.repo.history.connect(self.base, self.head)
            return context.repo.checkout
        with suppress(CloseoutError):
            if not context.options.repository and self._connects(context.repo.history):
                return context.repo.checkout
        return self._copy("commits")

    def _copy(self, name: str, *options: str) -> Checkout:
        """A scratch repository, fetched with these options, that reaches back to the fork."""
        from closeout.git.shallow_copy import shallow_copy

        context, ends = self.context, self._ends
        url = context.repo.detection.repository.remote_url or ""
        folder = context.repo.scratch / f"{name}-{self.head}-{self.base}"
        settings, host = context.repo.detection.git_settings(), context.pipeline.host
        copy = shallow_copy(
            folder, context.environment.variables, url, settings, ends, host, *options
        )
        history = History(copy, host)
        if not self._connects(history):
            raise history.missing("The pull request's commits", "the remote does not have them")
        return copy

    @property
    def _ends(self) -> tuple[str, str]:
        if not (self.base and self.head):
            raise BlockedError("The provider does not name the base's commit.", "Run this again.")
        return self.base, self.head

    def _connects(self, history: History) -> bool:
        if not all(map(history.obtain, self._ends)):
            return False
        history.connect(self.base, self.head)
        return True
