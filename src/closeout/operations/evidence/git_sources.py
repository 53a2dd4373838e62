"""The sources of evidence that git holds. Each counts only what belongs to this run's work."""

import re
from collections.abc import Sequence
from datetime import datetime

from closeout.domain.records import replace
from closeout.domain.text.duration import format_duration
from closeout.domain.text.words import count, listing
from closeout.domain.work.change import Change
from closeout.domain.work.edits import Stray
from closeout.domain.work.evidence import Reading, SourceResult, nothing, reading_of, strongest
from closeout.domain.work.leftovers import Kind, Leftovers
from closeout.domain.work.reflog import Effort
from closeout.domain.work.survey import Survey
from closeout.git.uncommitted.new_files import InTree
from closeout.operations.evidence.run import Run


def working_tree(found: Survey, strays: Sequence[Stray]) -> Reading:
    details = [stray.detail for stray in strays]
    if found.work:
        details.insert(0, f"Uncommitted edits to {Change(tuple(found.paths))}.")
    if details:
        paths = [*found.paths, *(path for stray in strays for path in stray.paths)]
        return Reading(SourceResult.WORK, " ".join(details), Change(tuple(dict.fromkeys(paths))))
    if found.modes_only:
        change = Change(blank=tuple(edit.path for edit in found.modes_only))
        detail = f"Only the mode of {change} changed, which set-up may have done."
        return Reading(SourceResult.NONE, detail, change)
    return nothing("There are no uncommitted edits.")


def own_change(run: Run, base: str, tip: str) -> Change:
    """What `tip` would bring to `base`, less what was there at the start or is someone else's."""
    if tip == run.start:
        return Change()
    changes = run.workspace.changes
    run.workspace.repo.history.fork_point(base, tip)
    earlier = [run.start, *changes.heads_of(_foreign(run, base, tip))]
    if run.base.dropped and run.base.dropped not in run.made_in_repository:
        earlier.append(run.base.dropped)
    change = changes.added(base, tip, earlier)
    if change and run.base.unconfirmed:
        history = run.workspace.repo.history
        if not changes.added(base, tip, [*earlier, *history.unplaced(base, tip)]):
            raise history.missing(f"The base `{run.base.name}`", run.base.unconfirmed)
    return change


def _foreign(run: Run, base: str, tip: str) -> list[str]:
    """Commits that were not made in this repository, and came from another branch."""
    checkout = run.workspace.repo.checkout
    if run.timeline.judges_everything or not (
        run.start or (run.local_branch and run.base.is_branch)
    ):
        return []
    arrivals = checkout.commits(tip, base, run.start or run.inherited)
    unexplained = [sha for sha in arrivals if sha not in run.timeline.made_here]
    unexplained = [sha for sha in unexplained if sha not in run.made_in_repository]
    if not unexplained:
        return []
    history = run.workspace.repo.history
    if newest := history.remote_tips().get(run.base.name):
        history.obtain(newest)  # The remote-tracking base may be older than what was pulled.
    branches = [*checkout.tracking_branches().items(), *history.remote_tips().items()]
    tips = {sha for name, sha in branches if name != run.branch}
    others = checkout.present(tips - run.made_in_repository)
    unshared = set(checkout.outside(unexplained, *others))
    shared = [sha for sha in unexplained if sha not in unshared]
    return shared if run.start else _clearly_foreign(run, shared, others)


def _clearly_foreign(run: Run, shared: list[str], others: list[str]) -> list[str]:
    """The commits that are plainly someone else's, where there is no start commit.

    A branch may have been made just to look at older work, or at one's own.
    """
    checkout = run.workspace.repo.checkout
    default = checkout.recorded_default()
    if default != run.base.name:
        shared = checkout.outside(shared, checkout.tracking_branches().get(default or ""))
    unmerged = set(checkout.outside(shared, *set(others).intersection(shared)))
    me, authors = checkout.own_email(), checkout.authorship(shared)
    return [
        sha
        for sha in shared
        if authors[sha][0] != me
        and (sha not in unmerged or authors[sha][1] >= run.timeline.window_start)
    ]


def branch_commits(run: Run) -> Reading:
    if run.head is None:
        return nothing("There is no commit yet.")
    base, changes = run.base, run.workspace.changes
    if run.head == run.start:
        return nothing(f"HEAD is still at the start commit, {run.head[:7]}.")
    change = own_change(run, base.sha, run.head)
    number = len(run.workspace.repo.checkout.commits(run.head, base.sha))
    commits = f"{count(number, 'commit')} beyond {base.name}"
    if is_only_generated(run, change):
        detail = f"{commits}, with nothing but dependencies or caches: {change}."
        return nothing(f"{detail} If that is the work, name it with --add-paths.")
    if not number:
        otherwise = f"There is no commit beyond {base.name}."
    elif change.has_paperwork:
        otherwise = f"{commits}, with no change but to its RFC."
    elif change or not changes.net(base.sha, run.head):
        otherwise = f"{commits}, with no net change."
    elif run.start:
        otherwise = f"{commits}, with nothing of this run's own since {run.start[:7]}."
    else:
        otherwise = f"{commits}, all from other people's branches."
    return reading_of(change, f"{commits}: changes to", otherwise)


def is_only_generated(run: Run, change: Change) -> bool:
    """Whether a change adds only leftovers, as an idle agent's `git add -A` does."""
    if not change.real or change.trees is None:
        return False
    leftovers = Leftovers(InTree(run.workspace.repo.trees, *change.trees))
    found = ((path, leftovers.of(path)) for path in change.real)
    return all(
        each and each.kind is Kind.GENERATED and not run.workspace.scope.is_asked_for(path)
        for path, each in found
    )


def merged_in_window(run: Run) -> Reading:
    base, checkout = run.base, run.workspace.repo.checkout
    none = nothing(f"No work of this branch was merged into {base.name}.")
    if run.head is None or (run.head == run.start and not run.efforts):
        return none
    if not base.is_branch:
        return nothing(f"{base.name} is a fixed commit, so nothing is merged into it.")
    if run.on_base and run.start is None:
        return nothing(f"HEAD is {base.name} itself, and no --start-commit says what is new on it.")
    fork = run.workspace.repo.history.fork_point(base.sha, run.head)
    effort = next((e for e in run.efforts if e.branch == run.local_branch), None)
    readings, unrecorded = [none], not run.on_base or not run.timeline.all_moves
    if effort:
        unmerged = checkout.outside(effort.commits, base.sha)
        if merged := [sha for sha in effort.commits if sha not in unmerged]:
            change = run.workspace.changes.made(effort.before, merged[-1], run.timeline.made_here)
            readings.append(_if_recent(run, _landing(run, merged[-1]), change))
    elif fork == run.head and unrecorded and run.inherited not in (None, run.start):
        readings.append(_merged_elsewhere(run, run.inherited or run.head))
    if fork and fork not in (run.head, base.sha):
        readings.append(_squashed(run, fork, run.head, effort) or none)
    return strongest(readings[::-1])


def _landing(run: Run, commit: str) -> str:
    """The commit of the base's own line that brought `commit` in."""
    checkout = run.workspace.repo.checkout
    later = set(checkout.commits(run.base.sha, commit, options=("--ancestry-path",)))
    line = checkout.commits(run.base.sha, commit, options=("--first-parent",))
    first = next((sha for sha in reversed(line) if sha in later), None)
    return commit if first is None or checkout.parents(first)[0] == commit else first


def _if_recent(run: Run, landing: str, change: Change) -> Reading:
    if change and run.workspace.repo.checkout.committed_at(landing) < run.timeline.window_start:
        return _too_old(run)
    merged = f"Merged into {run.base.name} at {landing[:7]}"
    return reading_of(change, f"{merged}: changes to", f"{merged}, with no change of its own.")


def _too_old(run: Run) -> Reading:
    window = format_duration(run.workspace.policy.window)
    return nothing(f"This branch was merged into {run.base.name} more than {window} ago.")


def _merged_elsewhere(run: Run, tip: str) -> Reading:
    """Reads a branch that is all in the base, and was not made in this worktree."""
    checkout, changes = run.workspace.repo.checkout, run.workspace.changes
    landing = _landing(run, tip)
    if landing != tip:
        before = checkout.parents(landing)[0]
        return _if_recent(run, landing, changes.added(before, tip, [run.start]))
    if run.start is None:
        return nothing(f"This branch is only a point on {run.base.name}'s own line.")
    # After a fast-forward, only authorship tells work that was merged from a base pulled in.
    run.workspace.repo.history.fork_point(run.start, tip)
    authors, me = checkout.authorship(checkout.commits(tip, run.start)), checkout.own_email()
    if me is None and authors:
        detail = f"The branch moved along {run.base.name}, and git cannot tell whose work that is."
        return Reading(SourceResult.UNAVAILABLE, detail)
    own = [sha for sha, (email, _) in authors.items() if email == me]
    return _if_recent(run, tip, changes.made(run.start, tip, own) if own else Change())


def _squashed(run: Run, fork: str, tip: str, effort: Effort | None) -> Reading | None:
    """Reads a branch whose commits are not in the base, though all that they change is."""
    changes, base = run.workspace.changes, run.base
    if not changes.absorbs(base.sha, tip):
        return None
    change = own_change(run, fork, tip)
    if not change:
        return None

    def landed_by(moment: datetime) -> bool:
        until = ("--first-parent", "--max-count=1", f"--until={moment.isoformat()}")
        then = run.workspace.repo.checkout.commits(base.sha, fork, options=until)
        return bool(then) and changes.absorbs(then[0], tip)

    if effort and effort.last_pick and landed_by(effort.last_pick):
        return nothing(f"This branch only picks what {base.name} already had.")
    if landed_by(run.timeline.window_start):
        return _too_old(run)
    return reading_of(change, f"Squashed or rebased into {base.name}: changes to", "")


def sibling_branches(run: Run) -> Reading:
    checkout = run.workspace.repo.checkout
    if not run.timeline.all_moves:
        tips = list(checkout.local_branches().values())
        if checkout.outside(tips, run.head, run.base.sha):
            detail = "This worktree keeps no reflog, to tell whose commits its other branches hold."
            return Reading(SourceResult.UNAVAILABLE, detail)
    readings = [reading for effort in run.efforts if (reading := _sibling(run, effort))]
    if not readings:
        return nothing("No other branch holds a commit that this run made.")
    working = (reading for reading in readings if reading.finding is SourceResult.WORK)
    names = dict.fromkeys(reading.branches[0] for reading in working)
    return replace(strongest(readings), branches=tuple(names))


def _sibling(run: Run, effort: Effort) -> Reading | None:
    checkout = run.workspace.repo.checkout
    if effort.branch in (run.local_branch, run.base.name):
        commits = checkout.outside(effort.commits, run.head, run.base.sha)
    else:
        commits = list(effort.commits)
    for commit in reversed(commits):
        holds = f"--contains={commit}"
        holders = {*checkout.local_branches(holds), *checkout.tracking_branches(holds)}
        if holders := holders - ({run.branch} - {run.base.name}):
            names = sorted(holders, key=lambda n: (n != effort.branch, n == run.base.name, n))
            change = run.workspace.changes.made(effort.before, commit, run.timeline.made_here)
            subject = f"This run's commits on {listing(names, 2)}"
            reading = reading_of(change, f"{subject}: changes to", f"{subject} leave no change.")
            return replace(reading, branches=(names[0],))
    detached = commits and effort.branch and re.fullmatch(r"[0-9a-f]{40,}", effort.branch)
    if detached and run.workspace.changes.made(effort.before, commits[-1], run.timeline.made_here):
        rescue = f"git branch rescued {commits[-1][:12]}"
        return Reading(
            SourceResult.UNAVAILABLE, f"This run left commits on no branch. Run `{rescue}`."
        )
    return None
