"""Carries out as much of a plan as today's decisions agree with, and records each outcome."""

from collections.abc import Mapping, Sequence

from closeout.domain.cleanup.actions import Action, ActionKind, Decision, Kept
from closeout.domain.cleanup.plan import PlannedAction
from closeout.domain.cleanup.successors import name_of
from closeout.domain.records import replace
from closeout.domain.result.data.cleanup import ActionRow
from closeout.domain.result.errors import RefusedError
from closeout.operations.cleanup import targets
from closeout.operations.cleanup.executor import Executor
from closeout.operations.cleanup.ledger import Ledger
from closeout.operations.cleanup.orphans import Orphans
from closeout.operations.context.context import Context

_NOT_PLANNED = (
    "This run has --delete-branch, but the plan was made without it, so no branch is deleted "
    "for its closes. Make the plan with --delete-branch too."
)


class Application:
    def __init__(
        self, context: Context, ledger: Ledger, executor: Executor, orphans: Orphans
    ) -> None:
        self._context, self._ledger = context, ledger
        self._executor, self._orphans = executor, orphans
        self._name = targets.name_of(context)

    def carry_out(
        self,
        planned: Mapping[tuple[bool, str], PlannedAction],
        decisions: Sequence[Decision],
        first: int,
    ) -> None:
        """`first` is where this repository's entries start in the ledger's `remaining`."""
        ledger, context, wanted = self._ledger, self._context, dict(planned)
        pairs = [(d, wanted.pop((d.pull.is_branch, d.pull.id), None)) for d in decisions]
        agreed = [action for pair in pairs if (action := self._agreed(*pair))]
        ledger.remaining[first:] = [ledger.row(self._name, action) for action in agreed]
        for (is_branch, request_id), entry in wanted.items():
            reason = "It is no longer open, or is not in scope."
            if is_branch:
                reason = "It is gone, is used by an open pull request, or is not in scope."
            elif entry.deletes_branch and not ledger.is_full:
                reason += f" {self._tidy(request_id, entry.head_sha, None)}"
            ledger.pass_over(entry, reason)
        for action in context.counting("Applying", agreed, len(agreed)):
            if ledger.is_full:
                break
            done, pull = self._do(action), action.pull
            del ledger.remaining[first]
            if self._executor.trouble:
                context.warn(f"{self._name} #{pull.id} may be closed without its comment.")
                raise self._executor.trouble
            if done and action.deletes_branch and action.act.closes:
                done.evidence.append(self._tidy(pull.id, pull.head, pull.branch))

    def _do(self, action: Action) -> ActionRow | None:
        ledger, pull = self._ledger, action.pull
        try:
            if action.act is ActionKind.DELETE_BRANCH:
                outcome = self._executor.delete_orphan(action, self._orphans.decide_again)
            else:
                outcome = self._executor.apply(action)
        except RefusedError as error:
            ledger.problems.append((self._name, error))
            outcome = Kept(pull, error.message)
        if isinstance(outcome, Kept):
            ledger.keep(self._name, pull, outcome.reason)
            return None
        done = replace(outcome, deletes_branch=action.deletes_branch)
        ledger.actions.append(ledger.row(self._name, done, done=True))
        ledger.executed += 1
        return ledger.actions[-1]

    def _tidy(self, request_id: str, head: str, branch: str | None) -> str:
        try:
            is_gone = self._executor.tidy(request_id, head, branch)
        except RefusedError as error:
            self._context.warn(error.explanation)
            return "branch=kept"
        return "branch=deleted" if is_gone else "branch=kept"

    def _agreed(self, decision: Decision, entry: PlannedAction | None) -> Action | None:
        """The action to take, if the plan and the decision made now are the same."""
        pull, reason = decision.pull, decision.reason
        if isinstance(decision, Action):
            if entry and (entry.action, entry.head_sha) == (decision.act.planned, pull.head):
                if entry.deletes_branch or not decision.deletes_branch:
                    return decision
                if decision.act.closes:
                    self._context.warn(_NOT_PLANNED)
                    return replace(decision, deletes_branch=False)
            reason = (
                f"A dry run would now give {decision.act.planned}, which the plan does not list."
            )
        if entry:
            if entry.head_sha != pull.head:
                reason = f"The plan is for {entry.head_sha[:12]}, but its head is {pull.head[:12]}."
            self._context.warn(
                f"{self._name} {name_of(pull)}: the plan's {entry.action} is not done. {reason}"
            )
        self._ledger.keep(self._name, pull, reason)
        return None
