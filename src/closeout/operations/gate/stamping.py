"""Says when, where and for whom a gate or a finalize ran, for a later report to count."""

from contextlib import suppress
from typing import NamedTuple

from closeout.domain.agent.attribution import attribute
from closeout.domain.forge.marker import read_marker
from closeout.domain.forge.repository import ChangeRequestSummary
from closeout.domain.result.errors import CloseoutError
from closeout.domain.result.terminal import RunStamp
from closeout.domain.text.moments import stamp_of
from closeout.operations.context.context import Context

_MOST_COMMITS = 100


class Origin(NamedTuple):
    """What a command knows of the work without a pull request."""

    workflow: str | None = None
    key: str | None = None
    branch: str | None = None
    commits: tuple[str, str] | None = None
    """The base and the head, where the checkout holds the work."""


def stamp(context: Context, origin: Origin, pull: ChangeRequestSummary | None) -> RunStamp:
    pipeline, repository = context.pipeline, context.repo.detection.repository
    marker, author = (read_marker(pull.body), pull.author) if pull else (None, None)
    branch = pull.ref.source_branch if pull else origin.branch or pipeline.branch
    agent = attribute(author, branch, pull.body if pull else "").agent
    if origin.commits and not (agent and author):
        from closeout.git.log import read_log

        with suppress(CloseoutError):
            base, head = origin.commits
            made = read_log(context.repo.checkout.git.run, [head, f"^{base}"], f"-{_MOST_COMMITS}")
            names = [name for commit in made for name in commit.names]
            agent = agent or attribute(None, None, "", names, [c.message for c in made]).agent
            author = author or (made[0].author if made else None)
    return RunStamp(
        at=stamp_of(context.clock.now()),
        repository=repository.slug or None,
        workflow=origin.workflow or (marker.workflow if marker else pipeline.workflow),
        key=origin.key or (marker.key if marker else None) or None,
        run_id=pipeline.run.partition(".")[0] if pipeline.run else None,
        url=pipeline.run_url,
        author=author or None,
        agent=agent,
    )
