"""Says who needs which Azure DevOps permission, and where to grant it."""

import re
from urllib.parse import quote

from msgspec import Struct

from closeout.domain.forge.repository import Repository

_SETTINGS_NAMES = {
    "PullRequestContribute": "Contribute to pull requests",
    "GenericContribute": "Contribute",
    "GenericRead": "Read",
    "CreateBranch": "Create branch",
    "ForcePush": "Force push (rewrite history, delete branches and tags)",
}


class PermissionScope(Struct, frozen=True):
    collection: str
    repository: Repository

    @property
    def project_url(self) -> str:
        return f"{self.collection}/{quote(self.repository.project or '', safe='')}"

    @property
    def repository_url(self) -> str:
        return f"{self.project_url}/_git/{quote(self.repository.name or '', safe='')}"

    def _who(self, identity: str | None) -> str:
        owner, project = self.repository.owner, self.repository.project
        builds = (
            f'"{project} Build Service ({owner})", or "Project Collection Build Service ({owner})" '
            "if jobs are not limited to their project"
        )
        if identity is None:
            return f"the token's identity (for a pipeline with no service connection, {builds})"
        if identity.startswith("Build\\"):
            # Granting the wrong one of the two, or a group, is the usual mistake.
            return f"the identity {identity} itself (search for its GUID: it is {builds})"
        return f"the identity {identity}"

    def grant(self, permission: str, identity: str | None = None) -> str:
        name = _SETTINGS_NAMES.get(permission)
        where = (
            f"Project settings > Repositories > {self.repository.name} > Security "
            f"({self.project_url}/_settings/repositories)"
        )
        if permission.startswith("WorkItem"):
            name = f"{'Edit' if permission.endswith('Write') else 'View'} work items in this node"
            where = "Project settings > Project configuration > Areas > Security"
        elif permission == "CreateTagDefinition":
            name, where = "Create tag definition", "Project settings > Permissions"
        elif permission == "QueueBuilds":
            name, where = "Queue builds", "Pipelines > the pipeline > Manage security"
        return f'Allow "{name or permission}" for {self._who(identity)}, under {where}.'

    def advice(self, message: str) -> str | None:
        """What to do about a refusal that names its permission, from the API or from git."""
        if "TF401289" in message:
            return self.grant("CreateTagDefinition")
        if "TF215106" in message:
            return self.grant("QueueBuilds")
        permission = re.search(r"TF401027: .*?'(\w+)'", message)
        identity = re.search(r"identity '([^']+)'", message)
        return self.grant(permission[1], identity[1] if identity else None) if permission else None
