"""`gate --post-status`: judges the pull requests that share a status, and posts the worst verdict.

Neither provider can post a status on condition that no newer one has come. So a run reads the
statuses back, and if another run posted while this one was looking, it looks again.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from closeout.domain.forge.pipeline import WakeUp
from closeout.domain.gate.findings import Finding, Kind, Outcome, from_error
from closeout.domain.gate.status import (
    CONTEXT,
    WORST_FIRST,
    GateStatus,
    came_between,
    state_of,
)
from closeout.domain.records import replace
from closeout.domain.result.choosing_state import GradedRun, decide
from closeout.domain.result.data.gate import PostedStatus
from closeout.domain.result.errors import BlockedError, CloseoutError, RefusedError
from closeout.domain.result.terminal import TerminalState
from closeout.domain.secrets.masking import redact
from closeout.domain.text.words import count
from closeout.operations.context.context import Context
from closeout.operations.gate import subjects
from closeout.operations.gate.subjects import NothingToJudgeError, Subject

_MOST_POSTS = 10
"""A run posts again only if another overlapped it and the verdict has changed as well."""
_CROWDED = GateStatus("pending", "Other runs of the gate kept posting. Run it again.")
_CRASHED = GateStatus("failure", "closeout hit an internal error. See the run's log.")


class Judges(Struct, frozen=True):
    """How one pull request is judged, and how an error that leaves none to judge is."""

    of_subject: Callable[[Subject], GradedRun]
    of_error: Callable[[BlockedError | RefusedError], GradedRun]


class Posting(Struct, frozen=True):
    """The verdict to report, and the status that stands for it."""

    graded_run: GradedRun
    status: PostedStatus | None = None
    is_done: bool = True
    """False if a status was due, and could not be posted."""


def worst(graded_runs: Sequence[GradedRun]) -> GradedRun:
    return min(graded_runs, key=lambda run: WORST_FIRST.index(state_of(decide(run).state)))


def status_of(graded_run: GradedRun, *, is_shared: bool = False) -> GateStatus:
    """The status for a verdict. One that several pull requests share names the one that decided."""
    ending, found = decide(graded_run), graded_run.change_request
    text = ending.reason
    if ending.state.is_success:
        warnings = sum(each.outcome is Outcome.WARN for each in graded_run.rules)
        text = (
            f"No rule fails, with {count(warnings, 'warning')}." if warnings else "No rule fails."
        )
    elif ending.state is TerminalState.BLOCKED_MANUAL_PROVIDER:
        text = f"Not judged. {text}"
    lead = f"#{found.id}: " if is_shared and found else ""
    return GateStatus(state_of(ending.state), lead + text)


class Poster:
    """Keeps one status true: that of a commit whose checks changed, or of one pull request."""

    def __init__(self, context: Context, about: WakeUp | Subject, judges: Judges) -> None:
        self._context, self._about, self._judges = context, about, judges
        if isinstance(about, WakeUp):
            self._request_id, self._commit = None, about.commit or None
        else:
            self._request_id, self._commit = about.request_id, about.queue_commit or about.head
        self._seen: str | None = None
        self._posted: PostedStatus | None = None

    def run(self) -> Posting:
        try:
            return self._until_it_stands()
        except NothingToJudgeError as error:
            return Posting(GradedRun([], stale=from_error(error)), self._posted)
        except (BlockedError, RefusedError) as error:
            return self._withdraw_success(self._judges.of_error(error))
        except CloseoutError as error:
            malformed = Finding(Kind.MALFORMED, error.message, error.next_action, error.next_step)
            return self._withdraw_success(GradedRun([], stale=malformed))
        except Exception:
            with suppress(CloseoutError):
                self._post_on_head(_CRASHED)
            raise

    def _until_it_stands(self) -> Posting:
        board = self._context.repo.provider.statuses()
        for _ in range(_MOST_POSTS):
            shown, status = self._look()
            if status is None or (self._posted and self._posted.state == status.state):
                return Posting(shown, self._posted)
            try:
                posted = self._post(status)
            except (BlockedError, RefusedError) as error:
                return _unposted(shown, error)
            is_blocked = decide(shown).state is TerminalState.BLOCKED_MANUAL_PROVIDER
            if (is_blocked and status.state == "failure") or not came_between(
                board.history(self._request_id, self._commit or ""), self._seen, posted
            ):
                return Posting(shown, self._posted)
        if self._posted and self._posted.state == "success":
            self._post(_CROWDED)
        return Posting(shown, self._posted)

    def _look(self) -> tuple[GradedRun, GateStatus | None]:
        """The verdict to report, and the status to post unless every pull request has moved on."""
        context, about = self._context, self._about
        if isinstance(about, WakeUp):
            standing, found = subjects.on_commit(context, about)
        else:
            standing, found = subjects.beside(context, about)
        self._commit, self._seen = self._commit or standing.commit, standing.last_status
        judged = [_fully_read(self._judges.of_subject(subject)) for subject in found]
        current = [run for run in judged if not run.stale]
        if not current or standing.commit != self._commit:
            return judged[0], None
        still_open = [
            run for run in current if not run.change_request or run.change_request.is_open
        ]
        deciding = worst(still_open or current)
        shown = deciding if isinstance(about, WakeUp) else judged[0]
        status = status_of(deciding, is_shared=len(judged) > 1)
        if status.state != state_of(decide(shown).state):
            context.warn(f"Another pull request shares this status. {status.description}")
        return shown, status

    def _withdraw_success(self, failed: GradedRun) -> Posting:
        """Posts a failure, so that no earlier success stands for what could not be judged."""
        try:
            self._post_on_head(status_of(failed))
        except CloseoutError as error:
            return _unposted(failed, error)
        return Posting(failed, self._posted)

    def _post_on_head(self, status: GateStatus) -> None:
        board = self._context.repo.provider.statuses()
        if self._request_id and not self._posted:
            with suppress(BlockedError, RefusedError):
                head = board.head_of(self._request_id)
                self._commit = self._commit or head
        self._post(status)

    def _post(self, status: GateStatus) -> str:
        context = self._context
        text = redact(status.description, context.secrets)
        sent = GateStatus(status.state, text, context.pipeline.run_url)
        posted = context.repo.provider.statuses().post(self._request_id, self._commit, sent)
        self._posted = PostedStatus(context=CONTEXT, state=status.state, commit=self._commit)
        return posted


def _fully_read(graded_run: GradedRun) -> GradedRun:
    """A success stands for good, so it needs all that the rules read, even those that only warn."""
    unread = [each.finding for each in graded_run.rules if each.finding.kind is Kind.BLOCKED]
    is_success = decide(graded_run).state.is_success
    return replace(graded_run, obstacles=unread) if is_success else graded_run


def _unposted(graded_run: GradedRun, error: CloseoutError) -> Posting:
    detail = f"The status {CONTEXT} could not be posted. {error.message}"
    is_blocked = any(obstacle.kind is Kind.BLOCKED for obstacle in graded_run.obstacles)
    kind = Kind.BLOCKED if is_blocked or not graded_run.obstacles else Kind.BROKEN
    obstacle = Finding(kind, detail, error.next_action)
    return Posting(replace(graded_run, obstacles=[*graded_run.obstacles, obstacle]), is_done=False)
