"""Turns Azure Repos' replies into the cleanup's facts. `me` is the id of the token's identity."""

from collections.abc import Iterator, Sequence

from closeout.domain.cleanup.facts import (
    NOBODY,
    Account,
    Candidate,
    Commit,
    Event,
    EventKind,
    ListedPull,
    comment_event,
)
from closeout.providers.azure.replies import AuthoredCommit, Iteration, Person, PullRequest, Thread

_PUSH = "RefUpdate"
# The service writes these notes by itself. Any other kind follows something that somebody did.
_AUTOMATIC = ("MergeAttempt", "PolicyStatusUpdate", _PUSH)


def listed_pull(pull: PullRequest, repository_url: str, me: str, head: str | None) -> ListedPull:
    ref = pull.summary(repository_url, None).ref
    return ListedPull(
        id=ref.id,
        url=ref.url,
        state=ref.state,
        author=_account(pull.created_by, me),
        created_at=pull.creation_date,
        branch=ref.source_branch,
        base=ref.base_branch,
        head=head or pull.merged_head or "",
        from_fork=pull.fork_source is not None,
        title=pull.title,
        body=pull.description,
        labels=tuple(label.name for label in pull.labels),
    )


def candidate(
    pull: PullRequest,
    listed: ListedPull,
    commits: Sequence[AuthoredCommit],
    events: Sequence[Event],
) -> Candidate:
    """`commits` are as Azure lists them, newest first."""
    return Candidate(
        listed=listed,
        commits=tuple(map(_commit, reversed(commits))),
        events=tuple(events),
        approved=any(reviewer.vote > 0 for reviewer in pull.reviewers),
        merging=pull.auto_complete_set_by is not None,
        awaits_review=any(reviewer.vote == 0 for reviewer in pull.reviewers),
        assignees=tuple(reviewer.name for reviewer in pull.reviewers),
    )


def push_events(pushes: Sequence[Iteration], me: str) -> list[Event]:
    return [
        Event(push.created_date, _account(push.author, me), EventKind.PUSH, head=push.head)
        for push in pushes
    ]


def notes_a_push(threads: Sequence[Thread]) -> bool:
    """Whether it was pushed to after it was opened, which the service notes in a thread."""
    return any(thread.noted("CodeReviewThreadType") == _PUSH for thread in threads)


def thread_events(threads: Sequence[Thread], me: str) -> list[Event]:
    return [event for thread in threads for event in _events(thread, me)]


def _events(thread: Thread, me: str) -> Iterator[Event]:
    noted = thread.noted("CodeReviewThreadType")
    for comment in thread.comments:
        at = comment.last_updated_date or comment.published_date
        if comment.comment_type != "system":
            author = _account(comment.author, me)
            yield comment_event(comment.published_date, at, author, comment.content)
        elif noted not in _AUTOMATIC:
            reopened = noted == "StatusUpdate" and thread.noted("CodeReviewStatus") == "Active"
            people: list[Person | None] = [*(thread.identities or {}).values()]
            if not people and comment.author and not comment.author.is_built_in:
                people = [comment.author]
            kind = EventKind.REOPEN if reopened else EventKind.OTHER
            yield from (Event(at, _account(person, me), kind) for person in people or [None])


def _account(person: Person | None, me: str) -> Account:
    if person is None:
        return NOBODY
    return Account(person.name, person.is_service, person.id == me)


def _commit(commit: AuthoredCommit) -> Commit:
    author, committer = ((s.email.casefold(), s.name) for s in (commit.author, commit.committer))
    return Commit(commit.committer.date, author, commit.commit_id, committer)
