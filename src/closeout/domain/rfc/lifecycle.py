"""What each step of an RFC's life needs, and which step comes next."""

from enum import Enum, auto

from msgspec import Struct

from closeout.domain.rfc.document import ENOUGH_PERCENT, Rfc
from closeout.domain.rfc.status import ORDER, Stage
from closeout.domain.text.words import shorten


class NextMove(Enum):
    """The command that comes next in an RFC's life."""

    ACCEPT = auto()
    PLAN = auto()
    BEGIN = auto()
    COMPLETE = auto()
    PUBLISH = auto()
    LOOK = auto()
    """Nothing comes next, short of an edit by hand."""


class Advice(Struct, frozen=True):
    move: NextMove
    action: str
    hint: str


class Lifecycle(Struct, frozen=True):
    """Where an RFC is in its life. Each `bars_` method says why a step is refused, or is None."""

    rfc: Rfc
    workplace: str | None
    """The place where it is being worked on: its worktree, or in CI its branch."""
    branch: str

    @property
    def name(self) -> str:
        return f'"{shorten(self.rfc.title, 80)}"'

    def bars_move(self, target: Stage) -> str | None:
        rfc = self.rfc
        if rfc.stage is None:
            return f"{self.name} is {rfc.status_text}, which allows no move."
        if rfc.stage is target:
            return f"{self.name} is {target} already."
        if not rfc.stage.may_become(target):
            return f"{self.name} is {rfc.stage}, and cannot become {target}. The order is {ORDER}."
        if target in (Stage.IN_PROGRESS, Stage.IMPLEMENTED) and not rfc.tasks:
            return f"{self.name} has no tasks."
        if target is Stage.IN_PROGRESS and not self.workplace:
            return f"{self.name} has no worktree."
        if target is Stage.IMPLEMENTED and not rfc.has_enough_done:
            return f"{self.name} has {rfc.progress}, and needs {ENOUGH_PERCENT}%."
        return None

    def bars_worktree(self) -> str | None:
        if self.rfc.stage is not Stage.ACCEPTED:
            return f"{self.name} is {self.rfc.status_text}, and only an Accepted RFC is begun."
        return None if self.rfc.tasks else f"{self.name} has no tasks."

    def bars_planning(self) -> str | None:
        closed = self.rfc.stage in (Stage.IMPLEMENTED, Stage.SUPERSEDED)
        return f"{self.name} is {self.rfc.stage}, so its plan is closed." if closed else None

    def bars_publishing(self) -> str | None:
        rfc = self.rfc
        if rfc.stage is not Stage.IMPLEMENTED:
            return f"{self.name} is {rfc.status_text}, and only an Implemented RFC is published."
        if not rfc.has_enough_done:
            return f"{self.name} says Implemented, but has {rfc.progress}."
        return None if self.workplace else f"{self.name} has no worktree."

    @property
    def advice(self) -> Advice:
        rfc, name = self.rfc, self.name
        if rfc.stage is None:
            hint = f"{name} has no status that closeout knows. Give it one, then look again."
            action = f"To work on it, give it a status by hand: {ORDER} or Superseded."
            return Advice(NextMove.LOOK, action, hint)
        if rfc.stage is Stage.SUPERSEDED:
            hint = f"{name} has been replaced, so the work belongs with its successor."
            return Advice(NextMove.LOOK, "Nothing more is done on a superseded RFC.", hint)
        if rfc.stage is Stage.DRAFT:
            hint = f"{name} is still a draft. Mark it accepted only once its reviewers agree."
            return Advice(NextMove.ACCEPT, "Have it reviewed, and then accept it.", hint)
        if rfc.stage is Stage.IMPLEMENTED:
            return self._when_implemented()
        if not rfc.tasks:
            hint = f"{name} needs a plan before work on it can begin. Add its tasks."
            return Advice(NextMove.PLAN, "Add its tasks, with one --task for each.", hint)
        if rfc.stage is Stage.ACCEPTED:
            hint = f"{name} is accepted and has a plan. This begins it in a worktree."
            return Advice(NextMove.BEGIN, "Begin it in a worktree of its own.", hint)
        return self._in_progress()

    @property
    def _by_hand(self) -> str:
        """Advice to make the branch by hand, since `rfc worktree` begins only an accepted RFC."""
        switch = f" To publish it, put its work on its branch: `git switch -c {self.branch}`."
        return "" if self.workplace else switch

    def _in_progress(self) -> Advice:
        rfc, where = self.rfc, f" in {self.workplace}" if self.workplace else ""
        if rfc.has_enough_done:
            hint = f"{self.name} has {rfc.progress}, which is enough. This marks it implemented."
            return Advice(
                NextMove.COMPLETE, f"Commit the work, and complete the RFC.{self._by_hand}", hint
            )
        return Advice(
            NextMove.COMPLETE,
            f"Do the tasks that remain: {rfc.left}.{self._by_hand}",
            f"Work{where}, and tick each task as you finish it. Then commit, and complete the RFC.",
        )

    def _when_implemented(self) -> Advice:
        rfc = self.rfc
        left = f" These tasks remain: {rfc.left}." if rfc.remaining else ""
        if not self.workplace:
            hint = f"{self.name} has no worktree. It can be published once it is on its branch."
            return Advice(NextMove.BEGIN, f"{self._by_hand.strip()}{left}", hint)
        if not rfc.has_enough_done:
            hint = f"{self.name} has only {rfc.progress}. Finish and tick more, then publish it."
            return Advice(
                NextMove.PUBLISH, f"Do the tasks that remain: {rfc.left or 'add some'}.", hint
            )
        hint = f"{self.name} is implemented. This opens its pull request."
        return Advice(NextMove.PUBLISH, f"Open its pull request.{left}", hint)
