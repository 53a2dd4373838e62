"""The JSON of repositories, pull requests and their parts."""

from datetime import UTC

from fakes.azure.pulls import SYSTEM

STATUSES = {"OPEN": "active", "CLOSED": "abandoned", "MERGED": "completed"}
_MERGE_STATUSES = {"MERGEABLE": "succeeded", "CONFLICTING": "conflicts", "UNKNOWN": "queued"}


def present(**fields):
    """The service leaves out most fields that have no value."""
    return {name: value for name, value in fields.items() if value is not None}


def stamp(at):
    """A time with up to seven fractional digits, and no trailing zeros."""
    if at is None:
        return None
    text = at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S")
    return f"{text}.{at.microsecond:06}1Z" if at.microsecond else f"{text}Z"


def project_api(hub):
    return f"{hub.collection_url}{hub.project_id}/_apis"


def repository_api(hub):
    return f"{project_api(hub)}/git/repositories/{hub.repository_id}"


def pull_api(hub, pull):
    return f"{repository_api(hub)}/pullRequests/{pull.number}"


def identity(hub, name):
    identifier = hub.guid("identity", name)
    builders = {hub.viewer: hub.viewer_account, hub.bot: f"Build\\{hub.guid('instance')}"}
    kind = "svc" if name in builders else "s2s" if name == SYSTEM else "aad"
    if name in hub.service_principals:
        kind, builders = "aadsp", {name: ""}
    return {
        "displayName": hub.display_names.get(name, name or ""),
        "id": identifier,
        "uniqueName": (builders | {SYSTEM: ""}).get(name, name or ""),
        "descriptor": f"{kind}.{identifier.replace('-', '')}",
        "url": f"{hub.collection_url}_apis/Identities/{identifier}",
    }


def repository(hub, brief=False):
    """Lists of pull requests carry the brief form, which has no web address."""
    project = {"id": hub.project_id, "name": hub.project, "state": "unchanged"}
    body = {"id": hub.repository_id, "name": hub.name, "url": repository_api(hub)}
    if brief:
        return body | {"project": project | {"lastUpdateTime": "0001-01-01T00:00:00"}}
    return body | {
        "project": project | {"state": "wellFormed", "visibility": "private"},
        "remoteUrl": hub.clone_url,
        "webUrl": hub.html_url,
        "isDisabled": False,
    }


def commit_ref(hub, sha):
    return sha and {"commitId": sha, "url": f"{repository_api(hub)}/commits/{sha}"}


def commit(hub, sha):
    story = hub.git.story(sha)
    author, committer = (
        {"name": name, "email": email, "date": stamp(at)}
        for name, email, at in (story.author, story.committer)
    )
    return commit_ref(hub, sha) | {
        "author": author,
        "committer": committer,
        "comment": story.message,
    }


def pull_request(hub, pull, listed=False):
    source, target, merge = pull.last_merge()
    merge_status = _MERGE_STATUSES[pull.mergeable or ("MERGEABLE" if merge else "CONFLICTING")]
    if pull.state == "MERGED":
        merge, merge_status = pull.merge_commit, "succeeded"
    body = present(
        repository=repository(hub, brief=listed),
        pullRequestId=pull.number,
        codeReviewId=pull.number,
        status=STATUSES[pull.state],
        createdBy=identity(hub, pull.author),
        creationDate=stamp(pull.created_at),
        closedDate=stamp(pull.closed_at),
        title=pull.title,
        description=(pull.body[:400] if listed else pull.body) or None,
        sourceRefName=pull.source_ref,
        targetRefName=f"refs/heads/{pull.base}",
        mergeStatus=None if pull.state == "CLOSED" else merge_status,
        isDraft=pull.draft,
        autoCompleteSetBy=identity(hub, pull.author) if pull.auto_merge else None,
        completionOptions=pull.completion_options or None,
        mergeId=hub.guid("merge", pull.number),
        lastMergeSourceCommit=commit_ref(hub, source),
        lastMergeTargetCommit=commit_ref(hub, target),
        lastMergeCommit=None if merge_status == "conflicts" else commit_ref(hub, merge),
        reviewers=[
            identity(hub, name)
            | {"vote": vote}
            | ({"isRequired": True} if name in pull.required_reviewers else {})
            for name, vote in pull.votes.items()
        ],
        url=pull_api(hub, pull),
        supportsIterations=not pull.legacy,
    )
    if pull.fork:
        fork = {"id": hub.guid("fork", hub.name), "name": f"{hub.name}.fork", "isFork": True}
        body["forkSource"] = {"name": f"refs/heads/{pull.head}", "repository": fork}
    if pull.merge_method:
        strategy = "squash" if pull.merge_method == "squash" else "noFastForward"
        body["completionOptions"] = {"mergeStrategy": strategy}
    if listed:
        return body | present(labels=[label(hub, name) for name in pull.labels] or None)
    closer = pull.closed_by and identity(hub, pull.closed_by)
    return body | present(artifactId=pull.artifact_id, closedBy=closer)


def iteration(hub, pull, push):
    at = stamp(push.at or pull.created_at)
    return present(
        id=push.id,
        author=identity(hub, push.author),
        createdDate=at,
        updatedDate=at,
        sourceRefCommit={"commitId": push.head},
        targetRefCommit={"commitId": push.base},
        commonRefCommit=commit_ref(hub, hub.git.merge_base(push.base, push.head)),
        hasMoreCommits=False,
        reason=push.reason,
    )


def change(number, changed, originals):
    """A deleted file has no path: its name is only in originalPath."""
    old_path = changed.previous or changed.path
    old = None if changed.status == "A" else originals[old_path].oid
    kind = {"A": "add", "D": "delete", "R": "rename"}.get(changed.status, "edit")
    item = present(objectId=None if kind == "delete" else changed.oid, originalObjectId=old)
    return present(
        changeTrackingId=number,
        changeId=number,
        item=item | {"path": None if kind == "delete" else f"/{changed.path}"},
        changeType="edit, rename" if kind == "rename" and old != changed.oid else kind,
        originalPath=f"/{old_path}" if kind in ("delete", "rename") else None,
    )


def label(hub, name):
    return {"id": hub.guid("tag", name.lower()), "name": name, "active": True}


def typed(properties):
    return {
        name: {"$type": "System.Int32" if type(value) is int else "System.String", "$value": value}
        for name, value in properties.items()
    }


def comment(hub, remark):
    return present(isDeleted=remark.deleted or None) | {
        "id": remark.id,
        "parentCommentId": remark.parent,
        "author": identity(hub, remark.author),
        "content": remark.body,
        "publishedDate": stamp(remark.created_at),
        "lastUpdatedDate": stamp(remark.liked_at or remark.updated_at),
        "lastContentUpdatedDate": stamp(remark.updated_at),
        "commentType": remark.type,
        "usersLiked": [],
    }


def thread(hub, talk):
    return present(status=talk.status) | {
        "id": talk.id,
        "publishedDate": stamp(talk.comments[0].created_at),
        "lastUpdatedDate": stamp(max(remark.updated_at for remark in talk.comments)),
        "comments": [comment(hub, remark) for remark in talk.comments],
        "threadContext": talk.context,
        "pullRequestThreadContext": None,
        "properties": typed(talk.properties) or None,
        "identities": talk.actor and {"1": identity(hub, talk.actor)},
        "isDeleted": False,
    }


def status(hub, posted):
    return present(
        id=posted.id,
        iterationId=posted.iteration,
        state=None if posted.state == "notSet" else posted.state,  # zero values are left out
        description=posted.description,
        context=present(name=posted.name, genre=posted.genre),
        creationDate=stamp(posted.at),
        updatedDate=stamp(posted.at),
        createdBy=identity(hub, posted.author),
        targetUrl=posted.target_url,
    )


def work_item_refs(hub, pull):
    api = f"{hub.collection_url}_apis/wit/workItems"
    return [{"id": str(number), "url": f"{api}/{number}"} for number in pull.work_items]
