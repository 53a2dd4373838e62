"""The data of `report`. That of a shard is read back by `--merge`."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from closeout.domain.agent.attribution import Sign
from closeout.domain.model import Model
from closeout.domain.result.data.findings import FindingRow, UnreadRow
from closeout.domain.result.envelope import Data, Omitted, Status
from closeout.domain.result.terminal import RunStamp
from closeout.domain.text.moments import restamped

Outcome = Literal[
    "merged", "merged-empty", "reverted", "landed-elsewhere", "hollow", "closed", "open"
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
Moment = Annotated[str, AfterValidator(restamped)]


class BrokenRule(Model):
    """A rule that a change breaks, and so would be blocked by at the level `fail`."""

    rule: str
    level: Literal["fail", "warn"] = Field(description="Its level for this change today.")
    detail: str


class Judged(Model):
    """What the gate's rules say of one change. A rule that was not run is in neither list."""

    findings: list[FindingRow] = Field(default_factory=list)
    broken: list[BrokenRule] = Field(default_factory=list)
    passed: list[str] = Field(default_factory=list)
    unread: list[UnreadRow] = Field(default_factory=list, description="Files that were not read.")

    @property
    def is_judged(self) -> bool:
        return bool(self.broken or self.passed)


class Past(Model):
    """One pull request, or one commit of the main line, and what became of it."""

    id: str | None = Field(description="The pull request's number, if one is known.")
    commit: str | None = Field(description="The commit that merged it, or else its head.")
    title: str
    agent: str | None
    outcome: Outcome
    is_open: bool = Field(default=False, description="An open one can be hollow or landed too.")
    is_proved: bool = Field(default=True, description="Whether git could check the outcome.")
    repository: str
    url: str | None
    author: str
    agent_sign: Sign | None = Field(description="What showed the agent.")
    by_bot: bool = Field(description="Whether a bot that is no coding agent made it.")
    at: Moment = Field(description="When the pull request was opened, or the commit was made.")
    hours_to_merge: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    reverted_by: str | None = None

    @property
    def name(self) -> str:
        return f"#{self.id}" if self.id else (self.commit or "")[:7]


class ChangeRow(Judged, Past):
    """A change, what became of it, and what the gate would have said."""


class Tally(Model):
    """The counts for a group of changes."""

    changes: int
    outcomes: dict[Outcome, int]
    judged: int = Field(description="How many of them the rules could read.")
    with_findings: int
    median_hours_to_merge: float | None


class AgentRow(Tally):
    """The counts for one agent. Those for people have no agent."""

    agent: str | None


class RuleCount(Model):
    """How many changes one rule would have blocked at the level `fail`."""

    rule: str
    level: str = Field(description="Its level today: fail, warn, off, or mixed.")
    judged: int
    blocked: int
    blocked_of_agents: int
    blocked_but_merged: int


class SavedRun(Model):
    """One saved envelope."""

    file: str
    digest: str = Field(description="The same for two copies of one envelope.")
    operation: str
    state: str = Field(description="Its terminal state, or else its status.")
    change_request: str | None
    run: RunStamp | None


class Runs(Model):
    """The saved envelopes that were read."""

    envelopes: list[SavedRun]
    unattributed: int = Field(description="How many of them have no `data.run`.")


class Gap(Model):
    """Something that could not be read, and so is not called clean."""

    kind: Literal["owner", "repository", "history", "change", "envelope", "shard"]
    subject: str
    reason: str


class RepositoryRow(Model):
    """A repository that the report covers."""

    repository: str
    url: str
    status: Status
    source: Literal["pull-requests", "commits"]
    base: str | None = Field(default=None, description="The branch that was read, if only one was.")
    levels: dict[str, str] = Field(description="The general level of each rule in its policy.")


class ReportData(Data):
    """How each agent delivers, and what the gate would have said of past changes."""

    at: Moment
    shard: Annotated[str, Field(pattern=r"^[1-9]\d{0,3}/[1-9]\d{0,3}$")] | None
    repositories: list[RepositoryRow]
    changes: list[ChangeRow]
    agents: list[AgentRow]
    other_bots: Tally = Field(description="Bots that are no coding agents, such as Dependabot.")
    rules: list[RuleCount]
    runs: Runs | None
    unread: list[Gap]
    html: Omitted[str] = None
    csv: Omitted[str] = None
