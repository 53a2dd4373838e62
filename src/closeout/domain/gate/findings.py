"""What a rule found, and the outcome that the policy gives it."""

from collections.abc import Sequence
from enum import Enum, StrEnum, auto

from msgspec import Struct
from msgspec.structs import asdict

from closeout.domain.result.data.findings import FindingRow, UnreadRow
from closeout.domain.result.data.gate import AnnotationRow, CodeLine, JudgedData, RuleRow
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.result.next_step import NextStep


class Kind(Enum):
    HOLDS = auto()
    SKIPPED = auto()
    DOUBTFUL = auto()
    """Worth a warning at any level."""
    PENDING = auto()
    """It is too early to say, since checks are still running."""
    BROKEN = auto()
    BLOCKED = auto()
    MALFORMED = auto()


class Annotation(Struct, frozen=True):
    path: str
    line: int
    message: str
    kind: str | None = None
    code: tuple[CodeLine, ...] | None = None


class Defect(Struct, frozen=True):
    """One thing that a rule found by reading the change, as `data.findings` lists it."""

    kind: str
    """Such as `test-skipped`."""
    path: str | None
    line: int | None
    """Counted from 1 in the new file. Both are None for a defect of the description."""
    message: str
    old_line: int | None = None
    """Where the code that was lost or changed stood in the old file."""


class Unread(Struct, frozen=True):
    """A changed file that a rule could not examine, and so does not call clean."""

    path: str
    reason: str


class Finding(Struct, frozen=True):
    kind: Kind
    detail: str
    fix: str = ""
    next_step: NextStep | None = None
    annotations: tuple[Annotation, ...] = ()
    defects: tuple[Defect, ...] = ()
    unread: tuple[Unread, ...] = ()
    agent_fix: str = ""
    """What the agent is told in place of `fix`, where that is advice for whoever runs it."""


def holds(detail: str) -> Finding:
    return Finding(Kind.HOLDS, detail)


def skipped(detail: str) -> Finding:
    return Finding(Kind.SKIPPED, detail)


def broken(
    detail: str, fix: str, next_step: NextStep | None = None, *, agent_fix: str = ""
) -> Finding:
    return Finding(Kind.BROKEN, detail, fix, next_step, agent_fix=agent_fix)


def from_error(error: CloseoutError) -> Finding:
    kind = Kind.BLOCKED if isinstance(error, BlockedError) else Kind.BROKEN
    return Finding(kind, error.message, error.next_action, error.next_step)


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    WARN = "warn"
    SKIP = "skip"
    PENDING = "pending"


class Graded(Struct, frozen=True):
    rule: str
    outcome: Outcome
    finding: Finding
    note: str = ""

    @property
    def detail(self) -> str:
        return f"{self.finding.detail} {self.note}".strip()

    def row(self) -> RuleRow:
        return RuleRow(rule=self.rule, outcome=self.outcome.value, detail=self.detail)

    def marks(self) -> list[AnnotationRow]:
        return [
            AnnotationRow(rule=self.rule, outcome=self.outcome.value, **asdict(annotation))
            for annotation in self.finding.annotations
        ]


def judged_data(rules: Sequence[Graded]) -> JudgedData:
    """The rules' results as an envelope lists them."""
    unread = {each.path: each.reason for graded in rules for each in graded.finding.unread}
    return JudgedData.model_construct(
        rules=[graded.row() for graded in rules],
        annotations=[mark for graded in rules for mark in graded.marks()] or None,
        findings=[
            FindingRow(rule=graded.rule, kind=d.kind, path=d.path, line=d.line, message=d.message)
            for graded in rules
            for d in graded.finding.defects
        ],
        unread=[UnreadRow(path=path, reason=reason) for path, reason in unread.items()],
    )
