"""What a run planned, did and left, across repositories, and the result that this adds up to."""

from datetime import datetime

from msgspec import Struct, field

from closeout.domain.cleanup.actions import Action
from closeout.domain.cleanup.facts import ListedPull
from closeout.domain.cleanup.plan import PlannedAction
from closeout.domain.records import replace
from closeout.domain.result.data.cleanup import (
    ActionRow,
    CleanupData,
    KeptRow,
    RepositoryRow,
    Subject,
)
from closeout.domain.result.envelope import ProviderName, Result, Status
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.result.next_step import NextStep
from closeout.domain.text.words import count, listing


class Ledger(Struct):
    applying: bool
    flags: list[str]
    most: int
    now: datetime
    provider: ProviderName = ProviderName.MANUAL
    actions: list[ActionRow] = field(default_factory=list)
    kept: list[KeptRow] = field(default_factory=list)
    remaining: list[ActionRow | PlannedAction] = field(default_factory=list)
    repositories: list[RepositoryRow] = field(default_factory=list)
    problems: list[tuple[str, CloseoutError]] = field(default_factory=list)
    executed: int = 0
    cancelled: bool = False

    @property
    def is_full(self) -> bool:
        return len(self.actions) >= self.most

    def row(self, repository: str, action: Action, *, done: bool = False) -> ActionRow:
        return ActionRow(
            **dict(self._subject(repository, action.pull)),
            action=action.act.done if done else action.act.planned,
            reason=action.reason,
            head_sha=action.pull.head,
            evidence=list(action.evidence),
            deletes_branch=action.deletes_branch,
        )

    def keep(self, repository: str, pull: ListedPull, reason: str) -> None:
        self.kept.append(KeptRow(**dict(self._subject(repository, pull)), reason=reason))

    def pass_over(self, entry: PlannedAction, reason: str) -> None:
        """Lists as kept a plan's entry that the survey did not come across."""
        name, request_id = entry.repository, entry.change_request_id
        self.kept.append(
            KeptRow(change_request_id=request_id, reason=reason, repository=name, url="")
        )

    def leave(self, rows: list[ActionRow | PlannedAction]) -> None:
        """Lists as remaining what a capped plan left out, which applying it had counted as kept."""
        self.remaining += rows
        left = {(row.repository, row.change_request_id) for row in rows}
        self.kept = [r for r in self.kept if (r.repository, r.change_request_id) not in left]

    def _subject(self, repository: str, pull: ListedPull) -> Subject:
        return Subject(
            change_request_id=pull.id,
            repository=repository,
            url=pull.url,
            title=pull.title,
            author=pull.author.name,
            branch=pull.branch,
            age_days=max((self.now - pull.created_at).days, 0),
        )

    def cover(self, repository: str, url: str, error: CloseoutError | None) -> None:
        self.problems += [(repository, error)] if error else []
        status, detail = (_status([error]), error.explanation) if error else (Status.SUCCEEDED, "")
        self.repositories.append(
            RepositoryRow(repository=repository, url=url, status=status, detail=detail)
        )

    def result(self, apply_step: NextStep | None) -> Result[CleanupData]:
        is_manual = self.provider is ProviderName.MANUAL and self.repositories and not self.problems
        data = CleanupData(
            provider=self.provider,
            mode="Apply" if self.applying else "DryRun",
            actions=self.actions,
            kept=self.kept,
            mutations_executed=self.executed,
            remaining=self.remaining,
            complete=not self.remaining and not self.problems,
            repositories=self.repositories,
            flags=self.flags,
            manual_action=self._manual_steps() if is_manual else None,
        )
        return replace(self._result(data, apply_step), provider=self.provider)

    def _result(self, data: CleanupData, apply_step: NextStep | None) -> Result[CleanupData]:
        left = f"{count(len(self.remaining), 'change')} left over. " if self.remaining else ""
        capped = (
            (f"{left}Run this again, or raise --max-changes.",)
            if left and not self.problems
            else ()
        )
        if self.problems:
            names = listing(dict.fromkeys(name for name, _ in self.problems))
            causes = list(dict.fromkeys(error.explanation for _, error in self.problems))[:5]
            status = _status([error for _, error in self.problems])
            return Result(status, f"Not finished for {names}. {left}{' '.join(causes)}", data)
        if data.manual_action:
            return Result(Status.MANUAL_REQUIRED, data.manual_action, data, warnings=capped)
        if self.actions and not self.applying:
            return Result(
                Status.SUCCEEDED, "Review this plan, then apply it.", data, apply_step, capped
            )
        return Result(
            Status.SUCCEEDED, next(iter(capped), "Nothing more is needed."), data, warnings=capped
        )

    def _manual_steps(self) -> str:
        if not self.actions:
            return "Nothing is needed: no branch is proved dead or has gone stale."
        return (
            "1. Review the branches listed. WouldMarkStale means only old, not merged.\n"
            "2. Spare any that mark a release.\n"
            "3. Delete those that you agree with: `git branch -D NAME`, and "
            "`git push REMOTE --delete NAME`."
        )


def _status(errors: list[CloseoutError]) -> Status:
    if any(isinstance(error, BlockedError) for error in errors):
        return Status.BLOCKED
    return Status.FAILED if errors else Status.SUCCEEDED
