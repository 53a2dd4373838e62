"""Reads the changes on a base's first-parent line, with no provider."""

from functools import partial

from closeout.domain.agent.attribution import attribute
from closeout.domain.forge.repository import ChangeRequest, ChangeRequestState, ChangeRequestSummary
from closeout.domain.report import outcomes
from closeout.domain.report.landings import Landing
from closeout.domain.report.window import Window
from closeout.domain.result.data.report import Past
from closeout.domain.result.errors import CloseoutError
from closeout.domain.text.moments import stamp_of
from closeout.domain.text.words import count, shorten
from closeout.git.log import read_log
from closeout.git.partial_copy import is_partial
from closeout.git.proofs.prover import Prover
from closeout.git.runner import UPLOAD_PACK
from closeout.operations.context.context import Context
from closeout.operations.context.policy import Policies
from closeout.operations.report.judging import Case
from closeout.operations.report.source import (
    LONGEST_TITLE,
    Entry,
    Reading,
    Undone,
    find_reverts,
    read_landings,
    unreachable,
)

_CUT = "The clone is shallow, and lacks the commit before this one."


def read_commits(
    context: Context,
    name: str,
    prover: Prover,
    policies: Policies,
    window: Window,
    base: str | None,
) -> Reading:
    if context.options.repository:
        tip = _tip_afar(context, prover, base)
    else:
        base, tip = _tip(context, base)
    if tip is None:
        return Reading(policies.of(context, lambda _: None))
    prover.fetch([], [tip])
    if not prover.store.present([tip]):
        raise unreachable(prover.unreachable or f"it has no commit {tip[:7]}")
    checkout = None if context.options.repository else context.repo.checkout
    lacks_files = bool(checkout and is_partial(checkout) and context.options.offline)
    read = partial(prover.file_at, tip)
    reading = Reading(policies.of(context, read), lacks_files=lacks_files, base=base)
    # A plain --since would stop at the first commit with a wrong date.
    seconds = int(window.since.timestamp()) if window.since else 0
    since = [f"--since-as-filter=@{seconds} +0000"] if seconds > 0 else []
    line = read_log(prover.store.run, [tip], "--first-parent", f"-{window.most}", *since)
    landings = read_landings(prover, line, {})
    reverts = find_reverts(prover, landings, reading.gaps)
    trees = prover.store.trees(each.before for each in landings if each.before)
    access = context.repo.detection.access
    pages = f"{access.address()}/commit/" if access else None
    for landing in landings:
        sha = landing.last.sha
        if checkout and sha in prover.store.cuts and checkout.parents(sha):
            start = None
            reading.gaps.append(
                f"The clone is shallow, so its history ends after {count(len(line), 'commit')}. "
                "Run `git fetch --unshallow`, or leave out --offline."
            )
        else:
            start = trees[landing.before] if landing.before else prover.store.run("mktree").text
        past = _past(landing, start, reverts, name, pages and pages + sha)
        case = _case(landing, past, base or "the base", start) if start else None
        reading.entries.append(Entry(past, case, None if case else _CUT))
    if lacks_files:
        reading.gaps.append(
            "The clone is partial, and a change or a policy that it lacks is not read. "
            "Make a full clone, or leave out --offline."
        )
    return reading


def _tip(context: Context, base: str | None) -> tuple[str, str | None]:
    """The base's name, and its commit as the checkout has it. That is None if there is none."""
    repo = context.offline().repo
    checkout = repo.checkout
    if base:
        return base, repo.history.base(base).sha
    branches = checkout.local_branches() | checkout.tracking_branches()
    usual = (checkout.recorded_default(), context.pipeline.default_branch, "main", "master")
    found = next(((name, branches[name]) for name in usual if name and name in branches), None)
    return found or ("HEAD", checkout.head())


def _tip_afar(context: Context, prover: Prover, base: str | None) -> str | None:
    url, ref = context.repo.detection.repository.remote_url or "", base or "HEAD"
    output = prover.store.attempt("ls-remote", UPLOAD_PACK, "--", url, ref)
    if output.code:
        raise unreachable(output.cause)
    listed = {name: sha for sha, name in map(str.split, output.text.splitlines())}
    tip = listed.get(f"refs/heads/{ref}") or listed.get(ref)
    if base and not tip:
        raise CloseoutError(f"It has no branch `{base}`.", "Correct --base, or leave it out.")
    return tip


def _past(landing: Landing, start: str | None, reverts: Undone, name: str, url: str | None) -> Past:
    last, heading, commits = landing.last, landing.heading, landing.commits
    author, revert = commits[0].author, reverts.by.get(last.sha)
    names = [each for commit in commits for each in commit.names]
    messages = [commit.message for commit in dict.fromkeys([last, *commits])]
    agent, sign = attribute(author, heading.branch, heading.body, names, messages)
    return Past(
        id=heading.number,
        commit=last.sha,
        title=shorten(heading.title, LONGEST_TITLE),
        agent=agent,
        outcome=outcomes.of_merged(is_empty=start == last.tree, is_reverted=revert is not None),
        is_proved=start is not None and last.sha not in reverts.unproved,
        repository=name,
        url=url,
        author=author,
        agent_sign=sign,
        by_bot=agent is None and commits[0].is_by_bot,
        at=stamp_of(last.committed_at),
        reverted_by=revert,
    )


def _case(landing: Landing, past: Past, base: str, start: str) -> Case:
    """The commit stands in for a pull request, and its message for the description."""
    ref = ChangeRequest(
        id=past.name,
        url=past.name,
        state=ChangeRequestState.MERGED,
        source_branch=landing.heading.branch or "",
        base_branch=base,
        head_sha=past.commit,
    )
    summary = ChangeRequestSummary(ref, past.title, landing.heading.body, past.author)
    return Case(summary, (start, landing.last.tree), is_described=landing.heading.is_described)
