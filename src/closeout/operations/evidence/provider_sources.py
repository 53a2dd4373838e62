"""The sources of evidence that only the provider holds."""

from closeout.domain.forge.repository import ChangeRequestSummary, own_change_request
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.work.change import Change
from closeout.domain.work.evidence import Reading, nothing, reading_of, strongest
from closeout.git.fetching import MissingHistoryError
from closeout.operations.context.policy import policy_path
from closeout.operations.evidence.git_sources import own_change
from closeout.operations.evidence.run import Run, candidates


def linked_issue(run: Run, issue: str) -> Reading:
    closers = run.workspace.repo.provider.closers_of(issue)
    name = issue if "#" in issue else f"#{issue}"
    if closers is None:
        raise CloseoutError(f"There is no issue {name} in this repository.", "Correct --issue.")
    since = run.timeline.window_start
    if run.timeline.began_at and (run.start or not run.on_base):
        since = min(since, run.timeline.began_at)
    readings = [
        _reading(closer, _listed_change(run, closer), f"#{closer.ref.id} closed {name}")
        for closer in closers
        if closer.merged_at and closer.merged_at >= since and not _merged_before_start(run, closer)
    ]
    return strongest([*readings, nothing(f"No pull request merged during this run closed {name}.")])


def recent_change_requests(run: Run) -> Reading:
    _ = run.workspace.repo.provider
    if run.branch is None or run.on_base:
        return nothing("HEAD is on no branch of its own, so no pull request comes from it.")
    base = run.base.target
    recent = [
        found
        for found in candidates(run.workspace, run.branch, base)
        if found.ref.is_open or (found.merged_at and found.merged_at >= run.timeline.window_start)
    ]
    if any(found.ref.is_open for found in recent):
        recent = list(filter(None, [own_change_request(recent)]))
    readings = [
        _reading(found, _run_change(run, found), f"#{found.ref.id} ({found.ref.state})")
        for found in recent
    ]
    none = nothing(f"No pull request from {run.branch} is open or was merged within the window.")
    return strongest([*readings, none])


def _reading(found: ChangeRequestSummary, change: Change, subject: str) -> Reading:
    reading = reading_of(change, f"{subject}: changes to", f"{subject} has no change by this run.")
    return replace(reading, change_request=found)


def _listed_change(run: Run, found: ChangeRequestSummary) -> Change:
    workspace = run.workspace
    facts = workspace.repo.provider.change_request_facts(found.ref.id, policy_path(workspace))
    if facts is None or facts.changes_base is False:
        return Change()
    paths = tuple(path for path in facts.files if workspace.scope.covers(path))
    if not paths and not facts.files_complete:
        raise BlockedError(
            f"The provider lists only some files of #{found.ref.id}, and all those are ignored.",
            "Look at the rest by hand.",
        )
    return Change(paths)


def _merged_before_start(run: Run, found: ChangeRequestSummary) -> bool:
    if run.start is None or found.merge_sha is None:
        return False
    merge = run.workspace.repo.history.obtain(found.merge_sha)
    return merge is not None and run.workspace.repo.history.fork_point(run.start, merge) == merge


def _run_change(run: Run, found: ChangeRequestSummary) -> Change:
    """What this run added to a pull request.

    Git gives the exact answer. The provider's list will do only if there is no start commit.
    """
    if found.ref.head_sha == run.start:
        return Change()
    history = run.workspace.repo.history
    try:
        head = history.obtain(found.ref.head_sha or "")
        base = run.base.sha if found.ref.is_open else history.obtain(found.base_sha or "")
        if head is None or base is None:
            raise history.missing(f"#{found.ref.id}", "the remote does not have its commits")
        if _merged_before_start(run, found) or _predates_run(run, base, head):
            return Change()
        return own_change(run, base, head)
    except MissingHistoryError:
        if run.start:
            raise
        return _listed_change(run, found)


def _predates_run(run: Run, base: str, head: str) -> bool:
    if run.start is None:
        return False
    checkout, history = run.workspace.repo.checkout, run.workspace.repo.history
    if history.fork_point(run.start, head) == head:
        return True
    began_at = run.timeline.began_at
    if history.fork_point(base, run.start) != run.start or began_at is None:
        return False
    # The run began on the base, which says nothing of what an earlier run left on this branch.
    local = run.head is not None and history.fork_point(run.head, head) == head
    return not local and checkout.committed_at(head) <= began_at
