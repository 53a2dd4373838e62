"""The one place where the cleanup writes. Each write follows a fresh read that still agrees."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from closeout.domain.cleanup import guards
from closeout.domain.cleanup.actions import Action, ActionKind, Decision, Kept
from closeout.domain.cleanup.activity import activity_of
from closeout.domain.cleanup.comments import confirms, writes_for
from closeout.domain.cleanup.facts import FreshRead, WriteReply
from closeout.domain.cleanup.scope import owner_of
from closeout.domain.forge.repository import ChangeRequestState
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, CloseoutError, RefusedError
from closeout.operations.cleanup.pacer import Pacer
from closeout.operations.cleanup.survey import Survey
from closeout.operations.context.context import Context
from closeout.providers.costly import CostlySource, PacedWriter
from closeout.providers.protocol import CleanupProvider

_TRIES = 3
_RESUMABLE = timedelta(hours=6)
_PROMPT = timedelta(seconds=10)
"""A close that takes longer than this, from its last read on, is checked again afterwards."""
_UNSEEN = timedelta(hours=1)
"""How long before its close a person may have acted on a pull request without being seen."""


def _unconfirmed(what: str) -> BlockedError:
    return BlockedError(
        f"The provider does not confirm {what}.", "Wait about 5m, then apply the plan again."
    )


class Executor:
    def __init__(
        self,
        context: Context,
        provider: CleanupProvider,
        survey: Survey,
        pacer: Pacer,
        default_branch: str | None,
    ) -> None:
        self._context = context
        self._provider = provider
        self._survey = survey
        self._settings = survey.decider.settings
        self._pacer = pacer if provider.paces_writes else Pacer(context.clock, timedelta())
        self._default_branch = default_branch
        self.trouble: CloseoutError | None = None
        """What went wrong with part of an action that still took effect."""

    def apply(self, action: Action) -> Decision:
        """Carries out an action. It returns an Action only once the provider has confirmed it."""
        began, read = self._context.clock.now(), list[FreshRead]()
        done = self._carry_out(action, read.append)
        is_late = self._context.clock.now() - began > _PROMPT
        if isinstance(done, Action) and done.act.closes and is_late:
            return self._unless_overtaken(done, read[-1])
        return done

    def _unless_overtaken(self, closed: Action, before: FreshRead) -> Decision:
        """Reopens one that somebody claimed while the server held the close up."""
        if not isinstance(self._provider, PacedWriter):
            return closed
        pull = closed.pull
        try:
            after = self._fresh(pull.id, pull.branch)
            if not (after and guards.was_overtaken(before, after, self._settings)):
                return closed
            self._provider.reopen(pull.id)
        except CloseoutError as error:
            self._context.warn(
                f"#{pull.id} was closed after a delay, in which somebody may have claimed it. "
                f"Look at it, since closeout could not: {error.message}"
            )
            return closed
        reason = "It changed while the close was held up, so it was reopened."
        self._context.warn(f"#{pull.id}: {reason}")
        return Kept(pull, reason)

    def _carry_out(self, action: Action, on_write: Callable[[FreshRead], None]) -> Decision:
        """`on_write` is given the read that each write rests on."""
        pull = action.pull
        for attempt in range(_TRIES + 1):
            self._pacer.wait()
            self._survey.read_signs_again(action)
            fresh = self._fresh(pull.id, pull.branch, self._survey.rests_on_git(action))
            if fresh is None:
                return Kept(pull, "Its facts could not all be read.")
            now = fresh.candidate.listed
            if attempt and self._shows(action, fresh):
                return self._confirmed(action, WriteReply(now.state, now.labels))
            again = self._survey.decide_again(action, fresh)
            if not isinstance(again, Action) or again.act is not action.act:
                return Kept(now, f"It changed just before the write. {again.reason}")
            if attempt == _TRIES:
                break
            action, seen = (
                again,
                activity_of(fresh.candidate, self._settings, self._context.clock.now()),
            )
            on_write(fresh)
            try:
                reply = self._provider.write(now, writes_for(again, seen, self._settings))
            except CloseoutError as error:
                return self._despite(error, again)
            finally:
                self._pacer.wrote()
            if reply is not None:
                return self._confirmed(again, reply)
        raise _unconfirmed(f"the change to #{pull.id}")

    def _fresh(self, request_id: str, branch: str, with_base: bool = False) -> FreshRead | None:
        if isinstance(self._provider, CostlySource) and not with_base:
            return self._provider.fresh_without_base(request_id, branch)
        return self._provider.fresh(request_id, branch)

    def _despite(self, error: CloseoutError, action: Action) -> Decision:
        """The outcome of a failed write whose effect is there anyway. Otherwise it raises."""
        pull, refused = action.pull, isinstance(error, RefusedError)
        with suppress(CloseoutError):
            fresh = self._fresh(pull.id, pull.branch) if refused or action.act.closes else None
            if fresh and refused and self._shows(action, fresh):
                return Kept(pull, "Another run has just done this.")
            # GitHub goes on to close when the comment before it fails, and that has to be reported.
            if (
                fresh
                and action.act.closes
                and fresh.candidate.listed.state is ChangeRequestState.CLOSED
            ):
                now, self.trouble = fresh.candidate.listed, error
                return self._confirmed(action, WriteReply(now.state, now.labels))
        raise error

    def tidy(self, request_id: str, head: str, branch: str | None) -> bool:
        """Delete the branch of one that the cleanup closed, now or in a run that was cut short."""
        if branch is None:
            found = self._provider.successor(request_id)
            branch = found.listed.branch if found else None
        for attempt in range(_TRIES + 1):
            self._pacer.wait()
            fresh = self._fresh(request_id, branch) if branch else None
            if branch is None or fresh is None or not self._may_delete(fresh, head):
                return False
            if (tip := self._provider.branch_tip(branch)) != head:
                return tip is None
            if attempt < _TRIES:
                self._delete(branch, head)
        raise _unconfirmed(f"that the branch of #{request_id} is deleted")

    def delete_orphan(self, action: Action, decide_again: Callable[[Action], Decision]) -> Decision:
        """Deletes a branch that has no pull request. It returns an Action once that is gone."""
        branch = action.pull
        for _ in range(_TRIES):
            self._pacer.wait()
            again = decide_again(action)
            if isinstance(again, Kept):
                return again
            self._delete(branch.branch, branch.head)
            if self._provider.branch_tip(branch.branch) is None:
                return replace(again, evidence=(*again.evidence, "branch=deleted"))
        raise _unconfirmed(f"that the branch {branch.branch} is deleted")

    def _delete(self, branch: str, head: str) -> None:
        try:
            self._provider.delete_branch(branch, head)
        except RefusedError:
            # The provider also refuses when another run has just deleted it.
            if self._provider.branch_tip(branch) is not None:
                raise
        finally:
            self._pacer.wrote()

    def _may_delete(self, fresh: FreshRead, head: str) -> bool:
        pull = fresh.candidate.listed
        seen = activity_of(fresh.candidate, self._settings, self._context.clock.now())
        unseen = min(_UNSEEN, self._settings.min_age)
        return (
            self._settings.delete_branch
            and seen.closed_at is not None
            # Any later, a branch that is there may be one that somebody restored.
            and self._context.clock.now() - seen.closed_at < _RESUMABLE
            and (pull.state, pull.head) == (ChangeRequestState.CLOSED, head)
            and seen.closing_comment
            and not seen.reopened
            and not guards.is_claimed(fresh.candidate, self._settings, seen.closed_at - unseen)
            and owner_of(pull, self._survey.decider.owners) is not None
            and not (fresh.stacked or fresh.sharing or pull.branch == self._default_branch)
        )

    def _shows(self, action: Action, fresh: FreshRead) -> bool:
        """Whether a write whose reply was lost went through."""
        pull = fresh.candidate.listed
        seen = activity_of(fresh.candidate, self._settings, self._context.clock.now())
        shown = confirms(
            WriteReply(pull.state, pull.labels), action.act, self._settings.stale_label
        )
        if action.act is ActionKind.MARK:
            return shown and seen.mark_kind == action.mark_kind
        return shown and (seen.closing_comment or not action.act.closes)

    def _confirmed(self, action: Action, reply: WriteReply) -> Action:
        if not confirms(reply, action.act, self._settings.stale_label):
            raise RefusedError(
                f"The reply does not show the change: #{action.pull.id} is {reply.state}.",
                "Look at the pull request.",
            )
        shown = (f"provider.state={reply.state}", f"provider.labels={','.join(reply.labels)}")
        return replace(action, evidence=(*action.evidence, *shown))
