"""Pull requests, and what people do to them."""

from collections import namedtuple
from dataclasses import dataclass, field, replace
from datetime import datetime

from fakes.azure.checks import Evaluation

AUTHOR = "dev@example.com"
SYSTEM = "Microsoft.VisualStudio.Services.TFS"
_VOTES = {"APPROVED": 10, "SUGGESTIONS": 5, "COMMENTED": 0, "WAITING": -5, "CHANGES_REQUESTED": -10}

Iteration = namedtuple("Iteration", "id head base reason at author")


@dataclass
class Comment:
    id: int
    body: str
    author: str
    created_at: datetime
    updated_at: datetime
    type: str = "text"
    parent: int = 0
    deleted: bool = False
    liked_at: datetime | None = None


@dataclass
class Thread:
    id: int
    status: str | None = None
    context: dict | None = None
    properties: dict = field(default_factory=dict)
    comments: list = field(default_factory=list)
    actor: str | None = None

    def add(self, body, author, at, **details):
        self.comments.append(Comment(len(self.comments) + 1, body, author, at, at, **details))
        return self.comments[-1]


class Pull:
    """A pull request. While it is open, its shas follow the branches of the bare repository.

    A push that bypasses the fake is dated by the next `sync`. Deleting a branch closes nothing.
    """

    def __init__(self, hub, title, body, author, head, base, draft, fork, at=None):
        self._hub = hub
        self.number = hub.next_number()
        self.title = title
        self.body = body
        self.author = author
        self.head = head
        self.base = base
        self.draft = draft
        self.fork = fork
        self.state = "OPEN"
        self.created_at = at or hub.now()
        self.closed_at = self.closed_by = self.merged_at = None
        self.merge_commit = self.merge_method = None
        self.auto_merge = False
        self.completion_options = {}
        self.legacy = False  # it has no iterations
        self.pusher = None  # who makes the later pushes, if not the author
        self.labels = []
        self.threads = []
        self.votes = {}
        self.required_reviewers = set()
        self.iterations = []
        self.policies = []
        self.posted_statuses = []
        self.work_items = []
        # Overrides: MERGEABLE, CONFLICTING or UNKNOWN, and the shas of an out-of-date trial merge.
        self.mergeable = self.lagging_head = self.stale_base = None
        # As of the last sync, which every request starts with.
        self.head_oid = self.base_oid = None
        self._trial_merges = {}

    def __repr__(self):
        return f"<Pull !{self.number} {self.state} {self.title!r}>"

    @property
    def url(self):
        return f"{self._hub.html_url}/pullrequest/{self.number}"

    @property
    def artifact_id(self):
        hub = self._hub
        return f"vstfs:///Git/PullRequestId/{hub.project_id}%2f{hub.repository_id}%2f{self.number}"

    @property
    def source_ref(self):
        return f"refs/pull/{self.number}/source" if self.fork else f"refs/heads/{self.head}"

    @property
    def head_sha(self):
        self._hub.sync()
        return self.head_oid

    @property
    def base_sha(self):
        self._hub.sync()
        return self.base_oid

    @property
    def trial_merge(self):
        return self._trial_merges.get(self.head_oid)

    @property
    def comments(self):
        """What people and bots wrote, without the service's own notes."""
        return [c for thread in self.threads for c in thread.comments if c.author != SYSTEM]

    @property
    def statuses(self):
        iterations = {iteration.head: iteration.id for iteration in self.iterations}
        planted = [s for s in self._hub.statuses if s.sha in iterations]
        placed = [replace(status, iteration=iterations[status.sha]) for status in planted]
        return sorted(placed + self.posted_statuses, key=lambda status: status.id)

    def evaluations(self):
        shas = (self.lagging_head, self.head_oid)
        builds = {job.name: job for sha in shas for job in self._hub.checks if job.sha == sha}
        return [*builds.values(), *self.policies]

    def last_merge(self, head=None):
        """The source, target and result of the trial merge that the service reports."""
        head = head or self.lagging_head or self.head_oid
        return head, self.stale_base or self.base_oid, self._trial_merges.get(head)

    def follow(self, branches):
        """Catch up with the branch tips, and return the refs to write."""
        pinned = self.fork and self.head_oid
        head = self.head_oid if pinned else branches.get(self.head, self.head_oid)
        base = branches.get(self.base, self.base_oid)
        if (head, base) == (self.head_oid, self.base_oid):
            return {}
        previous, self.head_oid, self.base_oid = self.head_oid, head, base
        if previous is None:
            self.iterations.append(Iteration(1, head, base, "create", None, self.author))
        elif previous != head:
            rewritten = self._hub.git.merge_base(previous, head) != previous
            self._pushed(previous, "forcePush" if rewritten else "push")
        self._try_merge(None if previous else self.created_at)
        refs = {f"refs/pull/{self.number}/merge": self.trial_merge}
        return refs | ({self.source_ref: head} if self.fork else {})

    def settle(self, head, base):
        """Take a head that sits on the base's tip, without git, and return the refs to write."""
        self.head_oid, self.base_oid, self._trial_merges[head] = head, base, head
        self.iterations.append(Iteration(1, head, base, "create", None, self.author))
        return {}

    def _pushed(self, previous, reason, at=None, by=None):
        at, head, by = at or self._hub.now(), self.head_oid, by or self.pusher or self.author
        number = len(self.iterations) + 1
        self.iterations.append(Iteration(number, head, self.base_oid, reason, at, by))
        commits = self._hub.git.commits_between(previous, head)
        self.note(
            "RefUpdate",
            f"The reference {self.source_ref} was updated.",
            at,
            actor=("RefUpdatedBy", by),
            RefName=self.source_ref,
            RefNewCommits=";".join(reversed(commits)),
            RefNewCommitsCount=len(commits),
            RefNewHeadCommit=head,
        )

    def _try_merge(self, at):
        git, base, head = self._hub.git, self.base_oid, self.head_oid
        tree = git.merged_tree(base, head) if git.related(base, head) else None
        message = f"Merge pull request {self.number} from {self.head} into {self.base}"
        merge = tree and git.write_commit(tree, [base, head], message, self._hub.now())
        self._trial_merges[head] = merge
        self.note(
            "MergeAttempt",
            f"The trial merge gave {merge or 'conflicts'}.",
            at,
            MergeCommit=merge or "",
            MergeStatus="Succeeded" if merge else "Conflicts",
            SourceCommit=head,
            TargetCommit=base,
        )

    def start_thread(self, **details):
        self.threads.append(Thread(self._hub.next_id(), **details))
        return self.threads[-1]

    def note(self, kind, text, at=None, actor=None, **details):
        """Add a system thread. `actor` is the name of a property, and the person it points at."""
        role, person = actor or (None, None)
        details = {"ThreadType": kind, **details, **({f"{role}Identity": "1"} if role else {})}
        properties = {f"CodeReview{name}": value for name, value in details.items()}
        thread = self.start_thread(properties=properties, actor=person)
        thread.add(text, SYSTEM, at or self._hub.now(), type="system")

    # What people do

    def merge(self, method="merge", at=None, closes=None):
        """Complete it into the base branch of the bare repository, and return the new commit."""
        git, at = self._hub.git, at or self._hub.now()
        with self._hub.lock:
            self._hub.sync()
            if self.state != "OPEN" or not self.trial_merge:
                raise ValueError(f"{self} is closed or has conflicts")
            base, head = self.base_oid, self.head_oid
            parents = {"merge": [base, head], "squash": [base]}[method]
            message = f"Merged PR {self.number}: {self.title}"
            self.merge_commit = git.write_commit(git.merged_tree(base, head), parents, message, at)
            git.set_refs({f"refs/heads/{self.base}": self.merge_commit})
            self.merged_at, self.merge_method = at, method
            self._end("MERGED", "Completed", at, self.author)
            if closes is not None:
                self.link(closes)
                closes.close(at)
            elif self.auto_merge and self.completion_options.get("transitionWorkItems"):
                for number in self.work_items:
                    self._hub.issues[number].close(at)
            self._hub.sync()
        return self.merge_commit

    def close(self, at=None, by=None):
        with self._hub.lock:
            self._hub.sync()
            self._end("CLOSED", "Abandoned", at or self._hub.now(), by or self.author)

    def _end(self, state, status, at, by):
        self.state, self.closed_at, self.closed_by = state, at, by
        self._hub.git.set_refs({f"refs/pull/{self.number}/merge": None})
        self._note_status(status, at, by)

    def reopen(self, by=None, at=None):
        with self._hub.lock:
            self.state, self.closed_at, self.closed_by = "OPEN", None, None
            self._note_status("Active", at, by or self.author)
            self._hub.git.set_refs({f"refs/pull/{self.number}/merge": self.trial_merge})
            self._hub.sync()

    def _note_status(self, status, at, by):
        text = f"{by} updated the pull request status to {status}"
        self.note("StatusUpdate", text, at, ("StatusUpdatedBy", by), Status=status)

    def force_pushed(self, at=None, by=None):
        """Record a force push that left the head where it is."""
        self._pushed(self.head_sha, "forcePush", at, by)

    def label(self, name, by, at=None):
        """Add a label. The service keeps no record of who did, or when."""
        name = self._hub.tag(name)
        if name not in self.labels:
            self.labels.append(name)
        return name

    def unlabel(self, name, by, at=None):
        self.labels[:] = [label for label in self.labels if label.lower() != name.lower()]

    def link(self, item):
        if item.number not in self.work_items:
            self.work_items.append(item.number)

    def review(self, by, state, at=None):
        vote = self.votes[by] = _VOTES[state.upper()]
        self.note("VoteUpdate", f"{by} voted {vote}", at, ("VotedBy", by), VoteResult=str(vote))

    def comment(self, body, by, at=None, status=None):
        """Start a thread on no file. Without a status there is nothing in it to resolve."""
        self._hub.sync()  # An earlier push must not be dated after the comment.
        return self.start_thread(status=status).add(body, by, at or self._hub.now())

    def thread(self, path, resolved=False, line=1, says=("Please look at this.",)):
        position = {"line": line, "offset": 1}
        context = {"filePath": f"/{path}", "rightFileStart": position, "rightFileEnd": position}
        thread = self.start_thread(status="fixed" if resolved else "active", context=context)
        for text in says:
            thread.add(text, "reviewer@example.com", self._hub.now())
        return thread

    def policy(
        self,
        kind="build",
        name=None,
        status="approved",
        blocking=True,
        definition_id=None,
        expired=False,
    ):
        """Add a policy evaluation. A status policy's name is "genre/name" or "name"."""
        evaluation = Evaluation(self._hub, kind, name, blocking, definition_id)
        evaluation.finish(status)
        if expired:
            evaluation.expire()
        self.policies.append(evaluation)
        return evaluation
