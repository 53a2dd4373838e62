"""Reads from a pull request's events what people and the cleanup did. No other state is kept."""

import re
from datetime import datetime, timedelta

from msgspec import Struct

from closeout.domain.cleanup.facts import (
    NOBODY,
    OWN_WORKFLOW,
    Account,
    Candidate,
    Commit,
    Event,
    EventKind,
)
from closeout.domain.cleanup.scope import named, names_of
from closeout.domain.cleanup.settings import CleanupSettings

# What a comment of the cleanup's says. Its marker's key is the head at the time.
STALE, LANDED, CLOSED = "stale", "landed", "closed"
REPLACED = "replaced/"
"""A mark for a likely successor, whose id follows."""
EARLY = "early/"
"""A mark for a `mark-when` reason, whose name follows."""
LIFTED, REVIVED = "lifted", "revived"
"""The cleanup took its own mark off, because its reason fell away or new work was pushed."""

_USUAL_GRACE = timedelta(days=7)
_BOT_NAME = re.compile(r"\[bot\]|^copilot$|build service|@closeout\.invalid$", re.IGNORECASE)


class Activity(Struct, frozen=True):
    """When a pull request was last active, and whether the cleanup's warning still stands."""

    touched_at: datetime
    """When a person last touched it, or else when it was opened."""
    idle_since: datetime
    """The later of `touched_at` and the time when a mark came off because of new work."""
    moved_at: datetime
    """The time of a person's last touch, or of a later push by anyone."""
    mark: Event | None
    """The cleanup's warning, while it stands."""
    outdated: bool
    """It has a warning that nobody answered, about a change that a push may have altered."""
    came_back: bool
    """It still has the label of a warning that a person has answered."""
    reopened: bool
    closing_comment: bool
    closed_at: datetime | None
    disputed: bool
    """A person answered the warning that this head had already landed."""
    vouched_for: bool
    """A person was active after a mark for a `mark-when` reason."""

    @property
    def mark_kind(self) -> str:
        return _kind(self.mark) if self.mark else ""


def _kind(notice: Event) -> str:
    return notice.marker.comment if notice.marker else ""


def _notices(pull: Candidate) -> list[Event]:
    ours = (e for e in pull.events if e.marker and e.marker.workflow == OWN_WORKFLOW)
    return sorted(ours, key=lambda event: event.at)


def last_notice(pull: Candidate) -> Event | None:
    """The cleanup's last warning, unless it took that back itself."""
    last = None
    for notice in _notices(pull):
        if _kind(notice) in (STALE, LANDED) or _kind(notice).startswith((REPLACED, EARLY)):
            last = notice
        elif _kind(notice) in (LIFTED, REVIVED):
            last = None
    return last


def is_person(account: Account, settings: CleanupSettings) -> bool:
    return not account.is_bot and not named(settings.bot_identities, [account.name])


def by_person(commit: Commit, settings: CleanupSettings) -> bool:
    names = names_of(commit)
    bots = (*settings.bot_identities, *settings.commit_identities)
    return not any(map(_BOT_NAME.search, names)) and not named(bots, names)


def _is_personal(event: Event, settings: CleanupSettings) -> bool:
    # With a personal token, closeout's own comments and labels carry a person's name.
    own_label = (
        event.kind is EventKind.LABEL and event.label.casefold() == settings.stale_label.casefold()
    )
    return event.marker is None and not own_label and is_person(event.by, settings)


def last_word(pull: Candidate, settings: CleanupSettings) -> datetime:
    """When a person last did anything to it, apart from the note that our own close leaves."""

    def is_own_note(event: Event) -> bool:
        return event.kind is EventKind.OTHER and (event.by.is_ours or event.by == NOBODY)

    deeds = (e for e in pull.events if _is_personal(e, settings) and not is_own_note(e))
    return max([pull.listed.created_at, *(event.at for event in deeds)])


def pushed_at(pull: Candidate) -> datetime:
    """When anyone last pushed to it, or else when it was opened."""
    pushes = (event.at for event in pull.events if event.kind is EventKind.PUSH)
    return max([pull.listed.created_at, *pushes, *(commit.at for commit in pull.commits)])


def activity_of(pull: Candidate, settings: CleanupSettings, now: datetime) -> Activity:
    listed, events, ours = pull.listed, pull.events, _notices(pull)
    deeds = (event for event in events if event.head not in pull.base_merges)
    personal = [event.at for event in deeds if _is_personal(event, settings)]
    personal += [commit.at for commit in pull.own_commits if by_person(commit, settings)]
    touched = max([listed.created_at, *personal])
    closings = [e for e in ours if _kind(e) == CLOSED]
    mark, labelled = last_notice(pull), listed.has_label(settings.stale_label)
    moved = bool(mark and mark.marker and mark.marker.key != listed.head)
    if mark and touched < mark.at:
        # A commit's date says nothing of when it was pushed, and Azure does not record who took a
        # label off. Either happened after the mark, and most likely before its time ran out.
        pushed = moved and any(
            by_person(c, settings) and c.sha not in pull.base_merges for c in pull.commits[-1:]
        )
        if pushed or not labelled:
            touched = min(now, mark.at + max(settings.grace or _USUAL_GRACE, settings.min_age))
    answered = mark is not None and touched >= mark.at
    outdated = moved and not pull.as_marked and not answered
    return Activity(
        touched_at=touched,
        idle_since=max([touched, *(e.at for e in ours if _kind(e) == REVIVED)]),
        moved_at=max(touched, pushed_at(pull)),
        mark=None if answered or outdated else mark,
        outdated=outdated,
        came_back=answered
        and labelled
        and (now - touched) < (settings.stale_after or timedelta.max),
        reopened=any(
            e.kind is EventKind.REOPEN and (bool(closings) or is_person(e.by, settings))
            for e in events
        ),
        closed_at=closings[-1].at if closings else None,
        disputed=any(
            e.marker
            and (e.marker.comment, e.marker.key) == (LANDED, listed.head)
            and touched >= e.at
            for e in ours
        ),
        vouched_for=any(_kind(e).startswith(EARLY) and touched >= e.at for e in ours),
        closing_comment=any(e.marker and e.marker.key == listed.head for e in closings),
    )
