"""The publishing protocol on Azure DevOps."""

import re
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import urlsplit

from closeout.domain.forge.marker import Marker, read_marker
from closeout.domain.forge.publishing import (
    MOST_CLOSED,
    Attached,
    MergeMethod,
    PullDetails,
    UnsupportedError,
    has_name,
)
from closeout.domain.forge.repository import ChangeRequest, ChangeRequestSummary, Proposal
from closeout.domain.gate.checks import Check
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError, RefusedError
from closeout.providers.azure.builds import queue_builds
from closeout.providers.azure.replies import (
    Identified,
    Listing,
    Numbered,
    Person,
    PullRequest,
    add,
)
from closeout.providers.azure.repos import Repos
from closeout.providers.azure.transport import Route, Transport
from closeout.providers.fitting import Limit, fit_markdown, utf16_units
from closeout.providers.protocol import Provider
from closeout.providers.publishing import Signer
from closeout.providers.wire import Named, number_of

DESCRIPTION = Limit(4000, utf16_units)

_CUT = "(Cut to fit. The first comment has all of it.)"
_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_NOBODY = "00000000-0000-0000-0000-000000000000"
_STRATEGIES: dict[MergeMethod, str] = {
    "merge": "noFastForward",
    "squash": "squash",
    "rebase": "rebase",
}


def description_of(proposal: Proposal) -> str:
    description = fit_markdown(proposal.body, DESCRIPTION, _CUT)
    if read_marker(description) != read_marker(proposal.body):
        raise RefusedError(
            f"The marker does not fit in a description of {DESCRIPTION.most} characters.",
            "Pass a shorter --key or --workflow.",
        )
    return description


def identity_service(collection: str) -> str:
    """Where a collection's identities are looked up. The hosted service has a host for that."""
    host = urlsplit(collection).hostname or ""
    if host == "dev.azure.com":
        return re.sub(r"//[^/]+", "//vssps.dev.azure.com", collection, count=1)
    if host.endswith(".visualstudio.com"):
        return f"https://{host.partition('.')[0]}.vssps.visualstudio.com"
    return collection


def _auto_merge_of(pull: PullRequest) -> MergeMethod | None:
    if pull.auto_complete_set_by is None or pull.auto_complete_set_by.id == _NOBODY:
        return None
    strategy = pull.completion_options and pull.completion_options.merge_strategy
    return next((method for method, name in _STRATEGIES.items() if name == strategy), "merge")


class AzurePublisher:
    def __init__(self, api: Transport, repos: Repos, provider: Provider) -> None:
        self._api, self._repos, self._provider = api, repos, provider

    def marked(self, marker: Marker, base: str) -> list[ChangeRequestSummary]:
        def into_base(status: str) -> dict[str, object]:
            ref = f"refs/heads/{base}"
            return {"searchCriteria.targetRefName": ref, "searchCriteria.status": status}

        shape, latest = Listing[PullRequest], {**into_base("abandoned"), "$top": MOST_CLOSED}
        listed = self._api.paged(Route.PULLS, shape, into_base("active"))
        listed += self._api.get(Route.PULLS, shape, latest).value
        found = []
        for pull in {each.pull_request_id: each for each in listed}.values():
            # A list cuts a description to 400 characters, which a long marker can exceed.
            is_cut = re.fullmatch(r"\s*<!-- closeout:[^>]*", pull.description)
            whole = self._pull(str(pull.pull_request_id)) if is_cut else pull
            if read_marker(whole.description) == marker and self._is_trusted(whole):
                found.append(self._repos.summary(whole))
        return found

    def details(self, request_id: str) -> PullDetails:
        pull = self._pull(request_id)
        return PullDetails(
            self._repos.summary(pull),
            self._is_trusted(pull),
            closed_by_bot=pull.closed_by is not None and pull.closed_by.is_service,
            auto_merge=_auto_merge_of(pull),
        )

    def edit(self, request_id: str, proposal: Proposal) -> None:
        title, description = proposal.title, description_of(proposal)
        marker = read_marker(description)
        if marker and _CUT not in description and _CUT in self._pull(request_id).description:
            text = "This comment held an earlier description, which has been replaced."
            overflow = replace(marker, comment="description")
            self._provider.ensure_comment(request_id, overflow, text, create=False)
        self._patch(
            request_id,
            {"title": title, "description": description},
            lambda now: (now.title, now.description) == (title, description),
        )

    def mark_draft(self, request_id: str) -> None:
        self._patch(request_id, {"isDraft": True}, lambda now: now.is_draft)

    def queue_builds(self, request_id: str, builds: Sequence[Check]) -> None:
        queue_builds(self._api, self._repos, request_id, builds)

    def attached(self, request_id: str) -> Attached:
        """Reviewers are left out, as only their ids tell them apart."""
        return Attached(tuple(label.name for label in self._repos.labels(number_of(request_id))))

    def add_label(self, request_id: str, name: str) -> None:
        ids = {"pullRequestId": number_of(request_id)}
        self._api.retrier.until(
            lambda: self._api.send("POST", Route.LABELS, Named, {"name": name}, **ids),
            lambda: has_name(self.attached(request_id).labels, name),
        )

    def add_reviewer(self, request_id: str, name: str) -> None:
        who, ids = self._identity(name), {"pullRequestId": number_of(request_id)}

        def is_reviewer() -> bool:
            return has_name((person.id for person in self._pull(request_id).reviewers), who)

        def send() -> object:
            return self._api.send("POST", Route.REVIEWERS, Listing[Person], [{"id": who}], **ids)

        if not is_reviewer():
            self._api.retrier.until(send, is_reviewer)

    def add_assignee(self, request_id: str, name: str) -> None:
        raise UnsupportedError(
            "Azure DevOps has no assignees on a pull request.",
            "Pass --reviewer in place of --assignee.",
        )

    def set_auto_merge(self, pull: ChangeRequest, method: MergeMethod | None) -> None:
        request: dict[str, object] = {"autoCompleteSetBy": {"id": _NOBODY}}
        if method:
            # Azure DevOps takes no expected commit, so the head is checked just before.
            if self._repos.summary(self._pull(pull.id)).ref.head_sha != pull.head_sha:
                raise RefusedError(f"Someone pushed to #{pull.id} meanwhile.", "Run this again.")
            options = {"mergeStrategy": _STRATEGIES[method], "transitionWorkItems": True}
            request = {"autoCompleteSetBy": {"id": self._repos.me}, "completionOptions": options}
        self._patch(
            pull.id, request, lambda now: _auto_merge_of(now) == method or now.status == "completed"
        )

    def signer(self) -> Signer:
        raise UnsupportedError(
            "Azure DevOps has no signed commits: it neither signs one nor verifies a signature.",
            "Leave out --sign.",
        )

    def set_fields(self, item_id: str, fields: Mapping[str, str]) -> None:
        steps = [add(f"/fields/{name}", value) for name, value in fields.items()]
        # Setting the same values twice does no harm, so there is nothing to look up.
        self._api.retrier.read(
            lambda: self._api.send("PATCH", Route.WORK_ITEM, Numbered, steps, id=number_of(item_id))
        )

    def _pull(self, request_id: str) -> PullRequest:
        pull = self._repos.pull(request_id)
        if pull is None:
            raise BlockedError(
                f"Azure DevOps does not show pull request {request_id}.",
                "Wait a minute, and run this again.",
            )
        return pull

    def _is_trusted(self, pull: PullRequest) -> bool:
        author = pull.created_by
        return pull.fork_source is None and (author.is_service or author.id == self._repos.me)

    def _patch(
        self, request_id: str, request: object, is_done: Callable[[PullRequest], bool]
    ) -> None:
        def send() -> None:
            ids = {"pullRequestId": number_of(request_id)}
            reply = self._api.send("PATCH", Route.PULLS, PullRequest, request, **ids)
            # Azure DevOps may ignore a change, and still answer with success.
            if not is_done(reply) and not is_done(self._pull(request_id)):
                raise RefusedError(
                    f"Azure DevOps did not make the change to pull request {request_id}.",
                    "Look at the pull request, and run this again.",
                )

        self._api.retrier.until(send, lambda: is_done(self._pull(request_id)))

    def _identity(self, name: str) -> str:
        if _GUID.fullmatch(name):
            return name
        service = self._api.at(identity_service(self._api.place.collection))
        query = {"searchFilter": "General", "filterValue": name}
        try:
            found = service.get(Route.IDENTITIES, Listing[Identified], query).value
        except BlockedError as error:
            raise BlockedError(
                error.message,
                "Pass the reviewer's id to --reviewer, or use a token with the scope Identity "
                "(read).",
            ) from None
        if len(found) != 1:
            raise RefusedError(
                f"Azure DevOps knows {'several people' if found else 'nobody'} by the name {name}.",
                "Pass --reviewer with an email address, `[PROJECT]\\TEAM` or an id.",
            )
        return found[0].id
