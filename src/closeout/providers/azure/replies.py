"""The shapes of Azure DevOps's replies. It leaves out any field that is empty, false or zero."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field

from closeout.domain.forge.repository import ChangeRequest, ChangeRequestState, ChangeRequestSummary
from closeout.domain.gate.waivers import asks_for_waiver
from closeout.providers.wire import Named, Node, Sha

T = TypeVar("T")


class Listing(Node, Generic[T]):
    value: list[T]


class Identified(Node):
    id: str


class Numbered(Node):
    id: int


class Viewer(Identified):
    subject_descriptor: str = ""
    custom_display_name: str = ""

    @property
    def is_build_service(self) -> bool:
        by_name = " Build Service (" in self.custom_display_name
        return self.subject_descriptor.startswith("svc.") or by_name


class Connection(Node):
    authenticated_user: Viewer


class GitRepository(Identified):
    name: str
    project: Identified
    default_branch: str | None = None
    is_disabled: bool = False


class Ref(Named):
    object_id: Sha


class RefUpdate(Node):
    success: bool = False
    update_status: str = ""


class Signature(Node):
    name: str = ""
    email: str = ""
    date: datetime


class AuthoredCommit(Node):
    commit_id: Sha
    author: Signature
    committer: Signature


class BranchStats(Named):
    commit: AuthoredCommit
    ahead_count: int = 0


class CommitRef(Node):
    commit_id: Sha


class Commit(Node):
    tree_id: Sha


class Item(Node):
    object_id: Sha


_PEOPLE = ("aad.", "msa.", "win.")
"""How the descriptors of Entra users, Microsoft accounts and Windows accounts start."""


class Person(Identified):
    display_name: str = ""
    unique_name: str = ""
    descriptor: str = ""
    vote: int = 0
    is_required: bool = False

    @property
    def name(self) -> str:
        return self.unique_name if "@" in self.unique_name else self.display_name

    @property
    def is_service(self) -> bool:
        """Whether it is a build service, a service principal or Azure DevOps itself."""
        by_kind = self.descriptor.startswith(("svc.", "aadsp.", "s2s."))
        has_account = self.descriptor.startswith(_PEOPLE) or "@" in self.unique_name
        by_name = " Build Service (" in self.display_name and not has_account
        return by_kind or self.is_built_in or by_name or self.unique_name.startswith("Build\\")

    @property
    def is_built_in(self) -> bool:
        """Whether it is Azure DevOps itself, which writes the notes of what others did."""
        return self.display_name.startswith("Microsoft.VisualStudio.Services")


def branch(ref: str) -> str:
    return ref.removeprefix("refs/heads/")


class CompletionOptions(Node):
    merge_strategy: str | None = None


class PullRequest(Node):
    pull_request_id: int
    repository: GitRepository
    status: Literal["active", "abandoned", "completed"]
    title: str
    description: str = ""
    is_draft: bool = False
    created_by: Person
    creation_date: datetime
    auto_complete_set_by: Identified | None = None
    completion_options: CompletionOptions | None = None
    closed_by: Person | None = None
    labels: list[Named] = Field(default_factory=list)
    closed_date: datetime | None = None
    source_ref_name: str
    target_ref_name: str
    fork_source: Named | None = None
    merge_status: str | None = None
    last_merge_source_commit: CommitRef | None = None
    last_merge_target_commit: CommitRef | None = None
    last_merge_commit: CommitRef | None = None
    """The commit of its merge, which is only a trial merge until the pull request is completed."""
    reviewers: list[Person] = Field(default_factory=list)
    supports_iterations: bool = False

    def first_push(self, head: AuthoredCommit) -> "Iteration":
        """The push that opened it, given that there has been no other."""
        return Iteration.model_construct(
            id=1,
            created_date=self.creation_date,
            author=self.created_by,
            source_ref_commit=CommitRef.model_construct(commit_id=head.commit_id),
        )

    @property
    def merged_head(self) -> str | None:
        """The head as of the last trial merge, which can lag a push."""
        return sha_of(self.last_merge_source_commit)

    def conflicts_at(self, head: str) -> bool:
        """Whether the last trial merge was of this head, and conflicted."""
        return self.merge_status == "conflicts" and self.merged_head == head

    def summary(self, repository_url: str, head: str | None) -> ChangeRequestSummary:
        merged = self.status == "completed"
        state = {
            "completed": ChangeRequestState.MERGED,
            "abandoned": ChangeRequestState.CLOSED,
        }.get(self.status, ChangeRequestState.DRAFT if self.is_draft else ChangeRequestState.OPEN)
        return ChangeRequestSummary(
            ref=ChangeRequest(
                id=str(self.pull_request_id),
                url=f"{repository_url}/pullrequest/{self.pull_request_id}",
                state=state,
                source_branch=branch(
                    self.fork_source.name if self.fork_source else self.source_ref_name
                ),
                base_branch=branch(self.target_ref_name),
                head_sha=head,
            ),
            title=self.title,
            body=self.description,
            author=self.created_by.name,
            from_fork=self.fork_source is not None,
            base_sha=sha_of(self.last_merge_target_commit),
            merged_at=self.closed_date if merged else None,
            merge_sha=sha_of(self.last_merge_commit) if merged else None,
        )


def sha_of(commit: CommitRef | None) -> str | None:
    return commit.commit_id if commit else None


class Iteration(Numbered):
    created_date: datetime
    author: Person | None = None
    source_ref_commit: CommitRef

    @property
    def head(self) -> str:
        return self.source_ref_commit.commit_id


class ChangedItem(Node):
    path: str | None = None
    is_folder: bool = False


class ChangeEntry(Node):
    item: ChangedItem
    original_path: str | None = None

    @property
    def path(self) -> str:
        """The file's path, which for a deleted file is its original path."""
        return (self.item.path or self.original_path or "").removeprefix("/")


class Changes(Node):
    change_entries: list[ChangeEntry]
    next_skip: int = 0


class Comment(Numbered):
    author: Person
    content: str = ""
    comment_type: str = "text"
    published_date: datetime
    last_updated_date: datetime | None = None
    last_content_updated_date: datetime | None = None
    is_deleted: bool = False

    @property
    def asks_for_waiver(self) -> bool:
        is_written = self.comment_type == "text" and not self.is_deleted
        return is_written and asks_for_waiver(self.content)


class Position(Node):
    line: int = 0


class ThreadContext(Node):
    file_path: str | None = None
    right_file_start: Position | None = None


class Thread(Numbered):
    status: str | None = None
    is_deleted: bool = False
    comments: list[Comment]
    thread_context: ThreadContext | None = None
    properties: dict[str, Any] | None = None
    identities: dict[str, Person] | None = None

    def noted(self, name: str) -> object:
        found = (self.properties or {}).get(name)
        return found.get("$value") if isinstance(found, dict) else found

    @property
    def is_unresolved(self) -> bool:
        """Every new thread starts active, but one that only asks for a waiver is no review."""
        said = [comment.asks_for_waiver for comment in self.comments if not comment.is_deleted]
        is_waiver = bool(said) and all(said)
        return self.status in ("active", "pending") and not (self.is_deleted or is_waiver)

    @property
    def place(self) -> str:
        context = self.thread_context
        if context is None or not context.file_path:
            return "the overview"
        line = context.right_file_start and context.right_file_start.line
        return context.file_path.removeprefix("/") + (f":{line}" if line else "")


class StatusContext(Named):
    genre: str | None = None


class Status(Numbered):
    state: str = "notSet"
    context: StatusContext
    creation_date: datetime
    iteration_id: int | None = None
    target_url: str | None = None
    description: str | None = None


class PolicySettings(Node):
    build_definition_id: int | None = None
    display_name: str | None = None
    manual_queue_only: bool = False
    queue_on_source_update_only: bool = True
    status_genre: str | None = None
    status_name: str | None = None

    @property
    def requeues(self) -> bool:
        """Whether a build that a move of the base expires is started again by itself."""
        return not (self.manual_queue_only or self.queue_on_source_update_only)


class PolicyConfiguration(Numbered):
    type: Identified
    is_enabled: bool = False
    is_blocking: bool = False
    settings: PolicySettings


class BuildContext(Node):
    build_id: int | None = None
    build_definition_name: str | None = None
    last_merge_source_commit_id: str | None = None
    is_expired: bool = False


class Evaluation(Node):
    evaluation_id: str = ""
    configuration: PolicyConfiguration
    status: str = "queued"
    started_date: datetime | None = None
    completed_date: datetime | None = None
    context: BuildContext | None = None


class Category(Node):
    default_work_item_type: Named


class State(Named):
    category: str


class QueryResult(Node):
    work_items: list[Numbered]


class Fields(Node):
    project: str = Field(alias="System.TeamProject")
    type: str = Field(alias="System.WorkItemType")
    state: str = Field(alias="System.State")
    title: str = Field(alias="System.Title")
    description: str = Field("", alias="System.Description")


class Relation(Node):
    url: str


class WorkItem(Numbered):
    fields: Fields
    relations: list[Relation] = Field(default_factory=list)


def add(path: str, value: Any) -> dict[str, Any]:
    """One step of a JSON patch."""
    return {"op": "add", "path": path, "value": value}
