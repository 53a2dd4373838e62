"""What an RFC's file says."""

from collections.abc import Iterable

from msgspec import Struct

from closeout.domain.records import replace
from closeout.domain.rfc.status import Stage
from closeout.domain.text.words import count, listing, shorten

ENOUGH_PERCENT = 70


class Task(Struct, frozen=True):
    text: str
    done: bool


class StatusField(Struct, frozen=True):
    raw: str
    line: int
    """The number of the status's line, counted from 1."""
    stage: Stage | None = None
    columns: tuple[int, int] = (0, 0)
    """Where in the line the words that name the stage are."""


class Rfc(Struct, frozen=True):
    path: str
    title: str
    field: StatusField | None
    tasks: tuple[Task, ...] = ()

    @property
    def stage(self) -> Stage | None:
        return self.field.stage if self.field else None

    @property
    def line(self) -> int:
        return self.field.line if self.field else 1

    @property
    def status_text(self) -> str:
        """Its status as words for a message, to follow "is" or stand on either side of "to"."""
        if self.field is None:
            return "without a status"
        return self.stage or f'"{shorten(self.field.raw, 60)}"'

    @property
    def remaining(self) -> list[str]:
        return [task.text for task in self.tasks if not task.done]

    @property
    def done(self) -> int:
        return len(self.tasks) - len(self.remaining)

    @property
    def has_enough_done(self) -> bool:
        return bool(self.tasks) and 100 * self.done >= ENOUGH_PERCENT * len(self.tasks)

    @property
    def progress(self) -> str:
        return f"{self.done} of {count(len(self.tasks), 'task')} done"

    @property
    def left(self) -> str:
        return listing((f'"{shorten(text, 80)}"' for text in self.remaining), 20)

    def planned_in(self, plan: "Rfc | None") -> "Rfc":
        return replace(self, tasks=plan.tasks) if plan and plan.tasks else self

    @property
    def raw_status(self) -> str | None:
        return self.field.raw if self.field else None


def likeliest(namesakes: Iterable[Rfc]) -> Rfc | None:
    """Picks the RFC that is being worked on, among those that share a branch's name."""
    order = (Stage.IN_PROGRESS, Stage.IMPLEMENTED, Stage.ACCEPTED)
    return min(
        namesakes,
        key=lambda r: order.index(r.stage) if r.stage in order else len(order),
        default=None,
    )
