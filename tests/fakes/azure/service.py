"""The fake itself: its settings, the calls that set a scene, and the front door."""

import base64
import functools
import itertools
import secrets
import threading
import uuid
from urllib.parse import quote

from fakes import lfs
from fakes.azure import (  # noqa: F401 - importing a routes_ module registers its handlers
    contract,
    errors,
    git_access,
    routes_boards,
    routes_pulls,
    routes_repository,
    routes_review,
)
from fakes.azure.boards import PROCESSES, WorkItem
from fakes.azure.checks import Evaluation, Status
from fakes.azure.pulls import AUTHOR, Pull
from fakes.azure.routing import Call
from fakes.forge import Forge
from fakes.server import Reply


@functools.cache
def _guid(*names):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, repr(names)))


class FakeAzure(Forge):
    """One project and its repository, as a pipeline's build service sees it.

    denied: permissions that the token lacks, of PullRequestContribute, GenericContribute,
        CreateBranch, ForcePush, WorkItemWrite and CreateTagDefinition.
    tags: the project's tags by lower-case name. Labels and work items share them.
    """

    fault_type = errors.AzureFault
    pull_type = Pull
    lfs_tickets = False

    def __init__(
        self,
        bare_repo_path,
        organization="acme",
        project="Road Runner",
        name="widgets",
        now=None,
        process="Agile",
        collection_path=None,
    ):
        super().__init__(now)
        self.organization = organization
        self.collection_path = (collection_path or organization).strip("/")
        self.project = project
        self.process = PROCESSES[process]
        self.project_id = self.guid("project", project)
        self.token = secrets.token_hex(26)
        self.viewer = f"{project} Build Service ({self.collection_path.rpartition('/')[2]})"
        self.viewer_account = f"Build\\{self.project_id}"
        self.bot = f"Project Collection Build Service ({organization})"
        self.denied = set()
        self.display_names = {}  # by sign-in name, for those who have chosen one
        self.service_principals = set()
        self.strangers = set()  # names that no identity has
        self.people = {}  # the names that were looked up, by id
        self.honours_suppress = True
        self.api_version = "7.1"
        self.retry_after_on_success = None
        self.most_at_once = None  # any request beyond this many is turned away
        self.at_once = self.peak_at_once = self.turned_away = 0
        self._counting = threading.Lock()
        self.on_requeue = Evaluation.start
        self.tags = {}
        self.checks = []
        self.statuses = []
        self.definition_ids = {}
        # The two sequences are unrelated. They start apart, so that a mix-up shows.
        self.next_number = itertools.count(1).__next__
        self.next_item_number = itertools.count(501).__next__
        self.next_id = itertools.count(7001).__next__
        self._hold(bare_repo_path, name)

    def _hold(self, bare_path, name):
        super()._hold(bare_path, name)
        self.repository_id = self.guid("repository", name)

    def __enter__(self):
        # Loaded now, so that the first request does not eat into a client's timeout.
        for area in ("git", "policy", "wit"):
            contract.swagger(area)
        super().__enter__()
        self.collection_url = f"{self.url}/{quote(self.collection_path)}/"
        self.project_url = self.collection_url + quote(self.project)
        self._locate()
        return self

    def _locate(self):
        self.clone_url = self.html_url = f"{self.project_url}/_git/{quote(self.name)}"

    @property
    def viewer_id(self):
        return self.guid("identity", self.viewer)

    @property
    def env(self):
        return {"SYSTEM_COLLECTIONURI": self.collection_url, "SYSTEM_ACCESSTOKEN": self.token}

    # Setting the scene

    def open_pull(
        self,
        head,
        base="main",
        title="A change",
        body="",
        author=AUTHOR,
        draft=False,
        fork=False,
        at=None,
    ):
        """Open a pull request. With `fork`, the branch moves to refs/pull/N/source."""
        return self._open(title, body, author, head, base, draft, fork, at)

    def open_issue(self, title, body="", author=AUTHOR, type=None, tags=()):
        """Add a work item, by default of the process's backlog type."""
        item = WorkItem(self, type or self.process.backlog_type, title, body, author)
        item.tags = [self.tag(name) for name in tags]
        return item.save()

    def check(self, sha, name, conclusion=None):
        """Run a blocking build policy for pull requests at a commit. A repeat is a re-run."""
        self.checks.append(Evaluation(self, "build", name, sha=sha))
        self.checks[-1].finish(conclusion)
        return self.checks[-1]

    def status(self, sha, context, state, target_url=None, description=None):
        """Post a status on each pull request iteration, present or future, that is at a commit."""
        self.statuses.append(Status.planted(self, sha, context, state, target_url))
        self.statuses[-1].description = description

    # Shared by the API and git front ends

    def guid(self, *names):
        return _guid(self.collection_path, *names)

    def tag(self, name):
        """Define a tag if it is new, and return its first spelling."""
        return self.tags.setdefault(name.lower(), name)

    def is_project(self, name):
        return name.lower() in (self.project.lower(), self.project_id)

    def is_named(self, name):
        return name.lower() in (self.name.lower(), self.repository_id)

    def admits(self, request):
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "basic":
            return (scheme.lower(), secret) == ("bearer", self.token)
        try:
            return base64.b64decode(secret).decode().partition(":")[2] == self.token
        except ValueError:
            return False

    def respond(self, request):
        if git_access.ROUTE.fullmatch(request.path) or lfs.TRANSFER.fullmatch(request.path):
            return self._serve_git(request, git_access)
        call = Call(self, request)
        with self._counting:
            self.at_once += 1
            self.peak_at_once = max(self.peak_at_once, self.at_once)
            is_too_many = self.at_once > (self.most_at_once or self.at_once)
            self.turned_away += is_too_many
        try:
            if is_too_many:
                return self.fault_type(status=429, headers={"Retry-After": "1"}).reply()
            return self._serve_api(request, lambda _: self._perform(call))
        finally:
            with self._counting:
                self.at_once -= 1

    def _perform(self, call):
        if not self.admits(call.request):
            return self._turn_away(call.request)
        self.sync_all()
        reply = call.answer()
        if reply.status == 200 and self.retry_after_on_success is not None:
            reply.headers["Retry-After"] = self.retry_after_on_success
        return reply

    def _turn_away(self, request):
        suppressed = request.headers.get("X-TFS-FedAuthRedirect", "").lower() == "suppress"
        if request.method == "PATCH" or (suppressed and self.honours_suppress):
            return errors.unauthorized().reply
        return Reply(203, errors.SIGN_IN_PAGE)
