"""Routes for the service itself, the repository and its git objects."""

import re

from fakes.azure import bodies
from fakes.azure.errors import RefusedError, ViolationError, invalid
from fakes.azure.locations import locations
from fakes.azure.routing import REPO, listing, route

_ABSENT = "0" * 40


@route("OPTIONS", "", "allHostTypes", reads_only=True)
def options(call):
    return listing(locations(call.hub.api_version))


@route("GET", "ConnectionData", "connectOptions", "lastChangeId", "lastChangeId64", area="Location")
def connection_data(call):
    hub = call.hub
    user = {
        "id": hub.viewer_id,
        "providerDisplayName": hub.project_id,
        "customDisplayName": hub.viewer,
        "subjectDescriptor": bodies.identity(hub, hub.viewer)["descriptor"],
        "isActive": True,
        "properties": bodies.typed({"Account": hub.project_id}),
    }
    return {
        "authenticatedUser": user,
        "authorizedUser": user,
        "instanceId": hub.guid("instance"),
        "deploymentType": "hosted" if hub.collection_path == hub.organization else "onPremises",
    }


@route("GET", "git/repositories")
def list_repositories(call):
    return listing([_describe(repository) for repository in call.hub.repositories])


@route("GET", REPO)
def get_repository(call):
    return _describe(call.hub)


def _describe(hub):
    default = f"refs/heads/{hub.git.default_branch()}" if hub.git.branches() else None
    return bodies.repository(hub) | bodies.present(defaultBranch=default)


@route("GET", REPO + "/refs", "filter", "filterContains", "$top", "continuationToken")
def list_refs(call):
    """The filter is a prefix, without refs/: heads/fix also finds heads/fix-2."""
    prefix, part = f"refs/{call.query.get('filter', '')}", call.query.get("filtercontains", "")
    refs = [
        {"name": name, "objectId": oid}
        for name, oid in call.hub.git.refs().items()
        if name.startswith(prefix) and part in name
    ]
    return call.continued(refs, dict, default=1000)


@route("POST", REPO + "/refs", "projectId")
def update_refs(call):
    """Each ref has its own outcome. The reply is 200 even if all of them fail."""
    hub, results = call.hub, []
    for update in call.json:
        name, old, new = (update[key] for key in ("name", "oldObjectId", "newObjectId"))
        if new != _ABSENT:
            raise ViolationError("the fake models only the deletion of a ref")
        current = hub.git.refs().get(name)
        if "ForcePush" in hub.denied:
            status = "forcePushRequired"
        elif current is None:
            status = "succeededNonExistentRef"
        elif current != old:
            status = "staleOldObjectId"
        else:
            status = "succeeded"
            hub.git.set_refs({name: None})
        outcome = {"success": status.startswith("succeeded"), "updateStatus": status}
        results.append(update | outcome | {"repositoryId": hub.repository_id})
    return listing(results)


def _object(call, sha, kind):
    if not re.fullmatch("[0-9a-fA-F]{40}", sha):
        raise invalid(f"An object ID must be 40 characters long and only have hex digits: {sha}")
    if call.hub.git.resolve(sha) != (sha.lower(), kind):
        key = (
            "GitCommitDoesNotExistException"
            if kind == "commit"
            else "GitObjectDoesNotExistException"
        )
        raise RefusedError(404, key, f"TF401035: The object {sha} does not exist.")
    return sha.lower()


@route("GET", REPO + "/commits/(?P<sha>[^/]+)")
def get_commit(call):
    sha = _object(call, call.path["sha"], "commit")
    commit = call.hub.git.commit(sha)
    return bodies.commit(call.hub, sha) | {"treeId": commit.tree, "parents": commit.parents}


def _wants_json(call):
    wanted = call.query.get("$format") or call.request.headers.get("Accept", "")
    return "json" in wanted.lower()


def _version(call):
    git = call.hub.git
    kind = call.query.get("versiondescriptor.versiontype", "branch").lower()
    name = call.query.get("versiondescriptor.version") or git.default_branch()
    if kind == "commit":
        found = re.fullmatch("[0-9a-fA-F]{40}", name) and git.resolve(f"{name}^{{commit}}")
    else:
        found = git.resolve(f"refs/{'tags' if kind == 'tag' else 'heads'}/{name}^{{commit}}")
    if not found:
        message = (
            f"TF401175:The version descriptor <{kind.title()}: {name}> could not be resolved to "
            f"a version in the repository {call.hub.name}"
        )
        raise RefusedError(404, "GitUnresolvableToCommitException", message)
    return found[0]


@route(
    "GET",
    REPO + "/items",
    *("path", "includeContent", "download", "$format"),
    *("versionDescriptor.version", "versionDescriptor.versionType"),
)
def get_item(call):
    if "path" not in call.query:
        raise ViolationError("the fake serves items only by path")
    git, sha, path = call.hub.git, _version(call), call.query["path"].strip("/")
    entry = git.entries(sha).get(path) if path else ("040000", "tree", git.commit(sha).tree)
    if entry is None:
        message = (
            f"TF401174: The item '/{path}' could not be found in the repository "
            f"'{call.hub.name}' at the version specified (resolved to commit '{sha}')."
        )
        raise RefusedError(404, "GitItemNotFoundException", message)
    mode, kind, oid = entry
    if kind == "blob" and not _wants_json(call):
        return git.blob(oid)
    with_content = kind == "blob" and call.flag("includeContent")
    return bodies.present(
        objectId=oid,
        gitObjectType=kind,
        commitId=sha,
        path=f"/{path}",
        isFolder=kind == "tree" or None,
        isSymLink=mode == "120000" or None,
        content=git.blob(oid).decode(errors="replace") if with_content else None,
    )


@route("GET", REPO + "/blobs/(?P<sha>[^/]+)", "download", "$format")
def get_blob(call):
    oid = _object(call, call.path["sha"], "blob")
    content = call.hub.git.blob(oid)
    return {"objectId": oid, "size": len(content)} if _wants_json(call) else content


@route(
    "GET",
    REPO + "/stats/branches",
    *("baseVersionDescriptor.version", "baseVersionDescriptor.versionType"),
)
def list_branch_stats(call):
    hub, branches = call.hub, call.hub.git.branches()
    base = call.query["baseversiondescriptor.version"]
    if base not in branches:
        message = f"TF401175: The version descriptor <Branch: {base}> could not be resolved."
        raise RefusedError(404, "GitUnresolvableToCommitException", message)

    def stats(name, tip):
        ahead = len(hub.git.commits_between(branches[base], tip))
        commit = bodies.commit(hub, tip)
        return {"name": name, "commit": commit, "aheadCount": ahead, "isBaseVersion": name == base}

    return listing([stats(*branch) for branch in branches.items()])
