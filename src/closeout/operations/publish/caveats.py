"""Tells a pull request's reviewers that its work may be unfinished, and later that it is not."""

from closeout.domain.forge.marker import read_marker
from closeout.domain.forge.repository import Proposal
from closeout.domain.records import replace
from closeout.domain.result.errors import CloseoutError
from closeout.operations.context.context import Context
from closeout.operations.publish.proposal import Delivery, caveats_in
from closeout.operations.publish.write_up import caveats_block, without_caveats

_WITHDRAWN = "An earlier run left this work unfinished. A later run has succeeded since."


def comment_caveats(context: Context, delivery: Delivery, request_id: str) -> None:
    """Keep the caveats in one comment on a pull request, unless its description has them."""
    if not (block := caveats_block(caveats_in(context, delivery))):
        return
    marker = replace(delivery.marker, comment="caveats")
    try:
        found = context.repo.provider.change_request(request_id)
        if not (found and block in found.body):
            text = f"{block}\n\nThis is about the run that ended at commit {delivery.tip[:7]}."
            context.repo.provider.ensure_comment(request_id, marker, text)
    except CloseoutError as error:
        context.warn(f"The comment on unfinished work could not be written. {error.explanation}")


def withdraw_caveats(context: Context, delivery: Delivery, request_id: str) -> None:
    """After a success, takes back what an earlier run said in the comment or the description."""
    provider, marker = context.repo.provider, replace(delivery.marker, comment="caveats")
    try:
        provider.ensure_comment(request_id, marker, _WITHDRAWN, create=False)
        found = provider.change_request(request_id)
        if found is None or read_marker(found.body) != delivery.marker:
            return
        if (body := without_caveats(found.body)) != found.body:
            branches = found.ref.source_branch, found.ref.base_branch
            provider.publishing().edit(request_id, Proposal(*branches, found.title, body))
    except CloseoutError as error:
        context.warn(f"An earlier run's comment could not be taken back. {error.explanation}")
