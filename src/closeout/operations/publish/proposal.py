"""Writes the title and the description of the pull request for a piece of work."""

from msgspec import Struct

from closeout.domain.forge.marker import Marker
from closeout.domain.forge.publishing import PublishOptions
from closeout.domain.forge.repository import Proposal
from closeout.domain.rfc.document import Rfc
from closeout.domain.rfc.names import BRANCH_PREFIX
from closeout.domain.secrets.masking import redact, without_tokens
from closeout.domain.text.markdown import markdown_safe
from closeout.domain.text.words import shorten
from closeout.git.history import Base
from closeout.operations.context.context import Context
from closeout.operations.publish.write_up import WriteUp, code_block
from closeout.providers.fitting import TextLimits, closed

_MOST_SUBJECTS = 50


class Delivery(Struct, frozen=True):
    """A commit, and the pull request to make of it."""

    base: Base
    branch: str
    tip: str
    marker: Marker
    title: str = ""
    body: str | None = None
    issue: str | None = None
    draft: bool = False
    is_partial: bool = False
    """Whether some of the run's work is not in the commit."""
    caveats: tuple[str, ...] = ()
    """Why a reviewer should not take the work as finished. They may quote an agent."""
    is_unfinished: bool = False
    """Whether the work is partial, or its agent does not vouch for it. It is then a draft."""
    options: PublishOptions = PublishOptions()
    is_named: bool = False
    """Whether --branch named the branch."""


def rfc_of(context: Context, delivery: Delivery) -> Rfc | None:
    """The RFC that the work is for, under whatever name it is pushed. It has to be finished."""
    checkout = context.repo.checkout
    branches = (delivery.branch, checkout.branch() if delivery.tip == checkout.head() else None)
    branch = next((name for name in branches if name and name.startswith(BRANCH_PREFIX)), None)
    if branch is None:
        return None
    from closeout.operations.rfc.publishing import implemented_by

    return implemented_by(context, branch, delivery.base.sha, delivery.tip)


def proposal_of(context: Context, delivery: Delivery, closing: str) -> Proposal:
    checkout, base = context.repo.checkout, delivery.base

    def masked(text: str) -> str:
        return without_tokens(text, context.secrets)

    subjects = checkout.subjects(delivery.tip, base.sha)[-_MOST_SUBJECTS:]
    body = delivery.body
    if body is None:
        lines = (shorten(masked(subject), 200) for subject in subjects)
        body = "Commits:\n\n" + code_block("\n".join(lines))
    usual = subjects[-1] if subjects else delivery.branch
    if rfc := rfc_of(context, delivery):
        usual, body = rfc.title, f"Implements {markdown_safe(f'`{rfc.path}`')}\n\n{body}"
    if delivery.options.template and not context.repo.is_manual:
        from closeout.operations.publish.template import read_template

        body = f"{closed(read_template(context, base.name))}\n\n{body}"
    marker = delivery.marker
    write_up = WriteUp(
        masked(delivery.title.strip() or usual),
        masked(body),
        caveats_in(context, delivery),
        closing,
    )
    limits = TextLimits() if context.repo.is_manual else context.repo.provider.proposal_limits
    title, text = write_up.fitted(limits, marker.stamp(""))
    return Proposal(
        delivery.branch,
        base.name,
        title,
        masked(marker.stamp(text)),
        delivery.draft or delivery.is_unfinished,
        delivery.issue,
    )


def caveats_in(context: Context, delivery: Delivery) -> list[str]:
    """The delivery's caveats, with anything like a secret masked."""
    return [redact(caveat, context.secrets) for caveat in delivery.caveats]


def manual_steps(context: Context, delivery: Delivery) -> str:
    if given := delivery.options.given:
        context.warn(f"The manual provider has no API, so do by hand: {', '.join(given)}.")
    if not delivery.base.is_branch:
        return context.repo.manual.review(delivery.branch, delivery.base.name)
    create = delivery.branch not in context.repo.checkout.local_branches()
    title = proposal_of(context, delivery, "").title
    return context.repo.manual.publish(delivery.branch, delivery.base.name, title, create=create)
