"""Policy evaluations, and statuses on pull requests."""

from dataclasses import dataclass
from datetime import datetime

POLICY_TYPES = {
    "build": ("0609b952-1397-4640-95ec-e00a01b2c241", "Build"),
    "status": ("cbdc66da-9728-4af8-aada-9a5a32e4a226", "Status"),
    "minimum-reviewers": ("fa4e907d-c16b-4a4c-9dfa-4906e5d171dd", "Minimum number of reviewers"),
    "required-reviewers": ("fd2167ab-b0be-447a-8ec8-39368250530e", "Required reviewers"),
    "comments": ("c6a1889d-b943-4856-b76f-9e46bb6b0df2", "Comment requirements"),
    "work-items": ("40e92b44-2fe1-4dd6-b3d8-74a9c21d0c6e", "Work item linking"),
    "merge-strategy": ("fa4e907d-c16b-4a4c-9dfa-4916e5d171ab", "Require a merge strategy"),
}
# In the order of their numbers.
STATES = ("notSet", "pending", "succeeded", "failed", "error", "notApplicable")

# Azure's words and GitHub's, in lower case.
_STATES = {state.lower(): state for state in STATES} | {"success": "succeeded", "failure": "failed"}
_OUTCOMES = {
    **{word: word for word in ("queued", "running", "approved", "rejected", "broken")},
    **dict.fromkeys(("failure", "cancelled", "timed_out", "action_required"), "rejected"),
    **dict.fromkeys(("notapplicable", "neutral", "skipped"), "notApplicable"),
    "startup_failure": "broken",
    "success": "approved",
}


def split_context(context):
    """Return the genre, or None, and the name."""
    genre, _, name = context.rpartition("/")
    return genre or None, name


@dataclass
class Status:
    """A status. One with a `sha` belongs to whatever is at that commit."""

    id: int
    genre: str | None
    name: str
    state: str
    author: str
    at: datetime
    target_url: str | None = None
    description: str | None = None
    sha: str | None = None
    iteration: int | None = None

    @classmethod
    def planted(cls, hub, sha, context, state, target_url):
        words = (*split_context(context), _STATES[state.lower()], "ci@example.com")
        return cls(hub.next_id(), *words, hub.now(), target_url, sha=sha)

    @property
    def context(self):
        return f"{self.genre}/{self.name}" if self.genre else self.name


class Evaluation:
    """A policy and its verdict.

    For a build, `name` is the pipeline's. `display_name` is the policy's own, which is optional.
    A `build_id` of None is a build that nobody has queued.
    """

    def __init__(self, hub, kind, name, blocking=True, definition_id=None, sha=None):
        self._hub = hub
        self.id = hub.next_id()
        self.kind = kind
        self.type_id, self.type_name = POLICY_TYPES[kind]
        self.name = name or kind
        self.display_name = None
        self.blocking = blocking
        self.enabled = True
        self.requeues = False  # it expires as soon as the base moves, and is then queued again
        self.sha = sha
        self.started_at = hub.now()
        self.definition_id = self.build_id = None
        if kind == "build":
            known = hub.definition_ids
            self.definition_id = definition_id or known.setdefault(self.name, hub.next_id())
            self.build_id = hub.next_id()
        self.issues = []
        self.requeued = 0
        self.finish(None)

    def annotate(self, message, path=None, line=None, level="failure"):
        """Log an issue in the build's one step. The agent keeps the command's keys as its data."""
        kind = "error" if level == "failure" else "warning"
        place = {"sourcepath": path, "linenumber": str(line)} if path else {}
        data = {"type": kind, "logFileLineNumber": "17", **place}
        category = "Code" if path else "General"
        self.issues.append({"type": kind, "category": category, "message": message, "data": data})

    def finish(self, conclusion):
        self.expired = False
        self.status = _OUTCOMES[(conclusion or "running").lower()]
        self.completed_at = None if self.status in ("queued", "running") else self._hub.now()

    def start(self):
        """A new build of the pull request's head begins."""
        self.build_id = self._hub.next_id()
        self.finish(None)

    def expire(self):
        """An expired build goes back to `queued`, and only its context says why."""
        self.expired, self.status = True, "queued"
