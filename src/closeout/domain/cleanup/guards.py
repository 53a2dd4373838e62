"""Everything that keeps a pull request open, whatever the proof and whatever an agent says."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from closeout.domain.cleanup.activity import Activity, is_person, last_word
from closeout.domain.cleanup.facts import Candidate, FreshRead, ListedPull
from closeout.domain.cleanup.scope import Owner, is_label, named
from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.cleanup.successors import SuccessorLead
from closeout.domain.forge.repository import ChangeRequestState
from closeout.domain.text.duration import format_duration
from closeout.domain.text.name_lists import excludes, inclusions, selects
from closeout.domain.text.words import listing


def exemption(pull: ListedPull, settings: CleanupSettings) -> str | None:
    """Why a pull request is exempt from the cleanup, as far as its listing shows, or None."""
    draft = pull.state is ChangeRequestState.DRAFT
    exempt = [n for n in pull.labels if selects(settings.exempt_labels, n)]
    lacking = [name for name in inclusions(settings.only_labels) if not pull.has_label(name)]
    barred = [n for n in pull.labels if excludes(settings.only_labels, n, match=is_label)]
    early = settings.start_date is not None and pull.created_at < settings.start_date
    reasons = (
        (exempt, f"It has the exempt label {listing(exempt)}."),
        (lacking, f"It lacks the label {listing(lacking)}."),
        (barred, f"It has the excluded label {listing(barred)}."),
        (named(settings.exempt_authors, [pull.author.name]), "Its author is exempt."),
        (settings.exempt_drafts and draft, "Drafts are exempt."),
        (settings.only_drafts and not draft, "It is not a draft."),
        (early, "It was opened before the start date."),
    )
    return next((reason for applies, reason in reasons if applies), None)


def plainly_active(pull: ListedPull, settings: CleanupSettings, now: datetime) -> str | None:
    """Why no action could apply, if that shows without reading the pull request in full."""
    quiet = timedelta.max if settings.stale_after is None else settings.stale_after
    if settings.mark_when or not settings.inactivity_only:
        quiet = min(quiet, settings.min_age)
    comment = pull.last_comment
    if pull.has_label(settings.stale_label):
        return None
    if now - pull.created_at < quiet:
        return opened(pull, now)
    if comment and not comment.by.is_ours and is_person(comment.by, settings):
        return f"A person was active {ago(now, comment.at)}." if now - comment.at < quiet else None
    return None


def goes_only_by_proof(pull: ListedPull, settings: CleanupSettings, now: datetime) -> bool:
    """Whether it is too young to be stale, so that any action would need a proof from git."""
    is_young = settings.stale_after is None or now - pull.created_at < settings.stale_after
    other_reasons = settings.mark_when or pull.has_label(settings.stale_label)
    return is_young and bool(pull.head) and not (other_reasons or settings.inactivity_only)


def opened(pull: ListedPull, now: datetime) -> str:
    return f"It was opened {ago(now, pull.created_at)}."


def hold(
    pull: Candidate, owner: Owner, seen: Activity, stacked: Sequence[str], settings: CleanupSettings
) -> str | None:
    """Why a pull request must stay open whatever the proof, or None."""
    outsider = owner.outsider(pull)
    in_milestone = pull.milestone and selects(settings.exempt_milestones, pull.milestone)
    is_assigned = any(named(settings.exempt_assignees, [name]) for name in pull.assignees)
    reasons = (
        (seen.reopened, "It was reopened, so it stays open."),
        (pull.approved, "It has an approval."),
        (pull.locked, "Its conversation is locked, so it cannot be told why."),
        (pull.merging, "It is set to merge."),
        (stacked, f"#{listing(stacked)} is stacked on it."),
        (
            outsider,
            f"It has a commit by {outsider}. If that is the workflow, add it to commit-identities.",
        ),
        (is_assigned, "Its assignee is exempt."),
        (in_milestone, "Its milestone is exempt."),
        (settings.exempt_awaiting_review and pull.awaits_review, "It awaits a review."),
    )
    return exemption(pull.listed, settings) or next(
        (why for applies, why in reasons if applies), None
    )


def is_claimed(pull: Candidate, settings: CleanupSettings, since: datetime) -> bool:
    """Whether one that the cleanup has closed turns out to be wanted, by a deed after `since`."""
    is_exempt = any(selects(settings.exempt_labels, name) for name in pull.listed.labels)
    return is_exempt or pull.approved or pull.merging or last_word(pull, settings) > since


def was_overtaken(before: FreshRead, after: FreshRead, settings: CleanupSettings) -> bool:
    """Whether somebody showed that they need it between the last read and the close."""
    old, new = before.candidate, after.candidate
    return (
        is_claimed(new, settings, last_word(old, settings))
        or (old.listed.head, old.listed.base) != (new.listed.head, new.listed.base)
        or old.listed.has_label(settings.stale_label) > new.listed.has_label(settings.stale_label)
        or bool(after.stacked)
    )


def against_succession(
    pull: ListedPull,
    seen: Activity,
    lead: SuccessorLead,
    other: ListedPull,
    settings: CleanupSettings,
) -> str | None:
    """Why a successor that is fit still does not replace this pull request."""
    active = seen.touched_at > pull.created_at and seen.touched_at >= other.created_at
    if active and lead.kind != "label":
        return "A person was active here after it was opened."
    # One that is itself on its way out replaces only another that is.
    if other.is_open and other.has_label(settings.stale_label) and not seen.mark:
        return "It is marked itself."
    return None


def too_recent(seen: Activity, settings: CleanupSettings, now: datetime) -> str | None:
    """Why it is too soon to act on a pull request that was active within `min-age`, or None."""
    if now - seen.moved_at >= settings.min_age:
        return None
    return f"It had a push or a person's activity within {format_duration(settings.min_age)}."


def ago(now: datetime, then: datetime) -> str:
    days = max((now - then).days, 0)
    return {0: "within the last day", 1: "1 day ago"}.get(days, f"{days} days ago")
