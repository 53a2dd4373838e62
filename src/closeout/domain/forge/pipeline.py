"""What the CI system says about this run, in neutral terms."""

from typing import Literal, NamedTuple

from msgspec import Struct

from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.errors import BlockedError

Event = Literal["pull_request", "merge_group", "schedule", "other"]


class OwnJob(Struct, frozen=True):
    """How to tell the job that closeout runs in from the checks that it judges."""

    run_id: str | None = None
    check_id: str | None = None
    key: str | None = None
    name: str | None = None
    runner: str | None = None
    build_id: str | None = None
    """An Azure build. Checks that link to it are ours, unless they link to another job of it."""


class WakeUp(Struct, frozen=True):
    """An event that says that a commit's checks have changed. It names no pull request."""

    commit: str
    branch: str | None = None
    """A branch that holds the commit. It may be a fork's."""
    queued: str | None = None
    """The pull request for which the merge queue made the commit."""
    status: str | None = None
    """The name of the status that changed, if one did."""


class Pipeline(Struct, frozen=True):
    """The CI run that closeout is a step of. Every field is empty outside CI."""

    host: Literal["github-actions", "azure-pipelines"] | None = None
    event: Event = "other"
    provider: ProviderName | None = None
    repository_url: str | None = None
    workflow: str | None = None
    run: str | None = None
    """Names this run, and this attempt at it, among all that may use one workspace."""
    run_url: str | None = None
    default_branch: str | None = None
    branch: str | None = None
    base: str | None = None
    head_sha: str | None = None
    """The pull request's tip, the merge queue's commit, or the commit that was pushed."""
    built_sha: str | None = None
    """What was checked out, for a CI system that may not name the pull request's tip."""
    change_request_id: str | None = None
    from_fork: bool = False
    job: OwnJob = OwnJob()
    wake_up: WakeUp | None = None


class ServiceConnection(NamedTuple):
    """An Azure DevOps service connection, and what is needed to sign in as its Entra identity."""

    id: str
    tenant: str
    client: str
    token_url: str
    """Where the job asks Azure DevOps to vouch for it."""
    authority: str

    @property
    def is_complete(self) -> bool:
        return all(self)


class Servers(Struct, frozen=True):
    """The servers that the environment names, and the tokens for them."""

    github_url: str | None = None
    github_api_url: str | None = None
    github_graphql_url: str | None = None
    azure_collection: str | None = None
    github_token: str | None = None
    azure_job_token: str | None = None
    """A bearer token: the job's own, or one from Entra."""
    azure_sign_in_failure: BlockedError | None = None
    azure_personal_token: str | None = None
    secrets: tuple[str, ...] = ()
    """Every token in the environment, used or not, so that none is ever shown."""

    def __repr__(self) -> str:
        return "Servers(tokens hidden)"
