"""Routes for what is attached to a pull request: threads, labels, statuses and policy."""

import re

from fakes.azure import bodies, policy_bodies
from fakes.azure.checks import STATES, Status
from fakes.azure.errors import RefusedError, invalid
from fakes.azure.routing import PULL, listing, route
from fakes.server import Reply

MAX_COMMENT = 150_000
# In the order of their numbers.
_THREAD_STATUSES = ("unknown", "active", "fixed", "wontFix", "closed", "byDesign", "pending")
_COMMENT_TYPES = ("unknown", "text", "codeChange", "system")


def _member(names, value):
    """The name of an enum's member, given its number or its name in any case."""
    if isinstance(value, str):
        return {name.lower(): name for name in names}[value.lower()]
    return names[value or 0]


def _content(comment):
    content = comment.get("content") or ""
    if not 0 < len(content.encode("utf-16-le")) // 2 <= MAX_COMMENT:
        raise invalid(f"A comment must have from 1 to {MAX_COMMENT} characters.")
    return content


@route("GET", PULL + "/threads")
def list_threads(call):
    return listing([bodies.thread(call.hub, thread) for thread in call.pull.threads])


@route("POST", PULL + "/threads")
def create_thread(call):
    hub, pull, given = call.hub, call.pull, call.json
    call.require("PullRequestContribute")
    comments = [(_content(comment), comment) for comment in given.get("comments") or [{}]]
    status = _member(_THREAD_STATUSES, given.get("status"))
    properties = {
        name: value["$value"] if isinstance(value, dict) else value
        for name, value in (given.get("properties") or {}).items()
    }
    thread = pull.start_thread(
        status=None if status == "unknown" else status,
        context=given.get("threadContext"),
        properties=properties,
    )
    for content, comment in comments:
        kind = _member(_COMMENT_TYPES, comment.get("commentType") or "text")
        parent = comment.get("parentCommentId") or 0
        thread.add(content, hub.viewer, hub.now(), type=kind, parent=parent)
    return bodies.thread(hub, thread)


@route("PATCH", PULL + r"/threads/(?P<thread>\d+)/comments/(?P<comment>\d+)")
def update_comment(call):
    call.require("PullRequestContribute")
    comments = {(t.id, comment.id): comment for t in call.pull.threads for comment in t.comments}
    comment = comments.get((int(call.path["thread"]), int(call.path["comment"])))
    if comment is None:
        raise RefusedError(404, "CommentNotFoundException", "The comment was not found.")
    if comment.author != call.hub.viewer:
        message = "Only the author of a comment can edit it."
        raise RefusedError(403, "CommentCannotBeUpdatedException", message)
    comment.body, comment.updated_at = _content(call.json), call.hub.now()
    return bodies.comment(call.hub, comment)


@route("GET", PULL + "/labels", "projectId")
def list_labels(call):
    return listing([bodies.label(call.hub, name) for name in call.pull.labels])


@route("POST", PULL + "/labels", "projectId")
def create_label(call):
    pull, name = call.pull, (call.json.get("name") or "").strip()
    call.require("PullRequestContribute")
    if not re.fullmatch("[^,;]{1,400}", name):
        raise RefusedError(400, "InvalidTagNameException", f"The tag name '{name}' is invalid.")
    call.require_tags([name])
    return bodies.label(call.hub, pull.label(name, call.hub.viewer))


@route("DELETE", PULL + "/labels/(?P<label>.+)", "projectId")
def delete_label(call):
    call.require("PullRequestContribute")
    for name in call.pull.labels:
        if call.path["label"].lower() in (name.lower(), bodies.label(call.hub, name)["id"]):
            call.pull.labels.remove(name)
            return Reply(204)
    raise RefusedError(404, "TagDefinitionNotFoundException", "The label was not found.")


@route("GET", "identities", "searchFilter", "filterValue", area="IMS")
def find_identities(call):
    """The hosted service answers this on a host of its own, and a server at its collection."""
    hub, name = call.hub, call.query["filtervalue"]
    if name in hub.strangers:
        return listing([])
    hub.people[hub.guid("identity", name)] = name
    return listing([{"id": hub.guid("identity", name), "providerDisplayName": name}])


@route("POST", PULL + "/reviewers")
def add_reviewers(call):
    call.require("PullRequestContribute")
    names = [call.hub.people.get(reviewer["id"]) for reviewer in call.json]
    if None in names:
        raise invalid("The identity is not recognized.")
    for name in names:
        call.pull.votes.setdefault(name, 0)
    return listing([bodies.identity(call.hub, name) | {"vote": 0} for name in names])


def _read_status(call, iteration):
    """The Status in a request's body."""
    hub, given, context = call.hub, call.json, call.json.get("context") or {}
    if not context.get("name"):
        raise invalid("context.name")
    return Status(
        id=hub.next_id(),
        genre=context.get("genre"),
        name=context["name"],
        state=_member(STATES, given.get("state")),
        author=hub.viewer,
        at=hub.now(),
        target_url=given.get("targetUrl"),
        description=given.get("description"),
        iteration=iteration,
    )


@route("GET", PULL + "/statuses")
def list_statuses(call):
    return listing([bodies.status(call.hub, status) for status in call.pull.statuses])


@route("POST", PULL + "/statuses")
def create_status(call):
    pull, iteration = call.pull, call.json.get("iterationId")
    call.require("PullRequestContribute")
    if iteration is not None and not 1 <= iteration <= len(pull.iterations):
        raise invalid("iterationId")
    pull.posted_statuses.append(_read_status(call, iteration))
    return bodies.status(call.hub, pull.posted_statuses[-1])


@route("GET", r"build/builds/(?P<build>\d+)/timeline")
def get_timeline(call):
    call.require_project()
    hub, number = call.hub, int(call.path["build"])
    builds = [*hub.checks, *(policy for pull in hub.pulls.values() for policy in pull.policies)]
    build = next((build for build in builds if build.build_id == number), None)
    if build is None:
        message = f"The requested build {number} could not be found."
        raise RefusedError(404, "BuildNotFoundException", message)
    result = "failed" if build.status == "rejected" else "succeeded"
    job = {"type": "Job", "name": "Job", "state": "completed", "result": result}
    return {"records": [job, job | {"type": "Task", "name": "Run tests", "issues": build.issues}]}


@route("GET", "policy/evaluations", "artifactId", "includeNotApplicable", "$top", "$skip")
def list_evaluations(call):
    call.require_project()
    hub, artifact = call.hub, call.query.get("artifactid", "")
    pattern = rf"vstfs:///CodeReview/CodeReviewId/{hub.project_id}(?:/|%2f)(\d+)"
    match = re.fullmatch(pattern, artifact, re.IGNORECASE)
    number = match and int(match[1])
    hub = next((held for held in hub.repositories if number in held.pulls), hub)
    pull = not hub.hidden and hub.pulls.get(number)
    if not pull:
        message = (
            f"Artifact id '{artifact}' does not exist or you do not have permission to view it."
        )
        raise RefusedError(404, "ArtifactNotFoundException", message)
    everything = call.flag("includeNotApplicable")
    page, _ = call.window(
        [e for e in pull.evaluations() if everything or e.status != "notApplicable"]
    )
    return listing([policy_bodies.evaluation(hub, pull, policy) for policy in page])


@route("PATCH", "policy/evaluations/(?P<evaluation>[^/]+)")
def requeue_evaluation(call):
    """The reply does not name the new build yet."""
    call.require_project()
    call.require("PullRequestContribute")
    hub = call.hub
    for pull in (pull for held in hub.repositories for pull in held.pulls.values()):
        for policy in pull.evaluations():
            if hub.guid("evaluation", pull.number, policy.id) == call.path["evaluation"]:
                policy.requeued += 1
                reply = policy_bodies.evaluation(hub, pull, policy) | {"status": "queued"}
                hub.on_requeue(policy)
                return reply
    raise RefusedError(404, "PolicyEvaluationNotFoundException", "There is no such evaluation.")


@route("GET", r"build/definitions/(?P<definition>\d+)")
def get_definition(call):
    call.require_project()
    names = {number: name for name, number in call.hub.definition_ids.items()}
    if (number := int(call.path["definition"])) not in names:
        raise RefusedError(404, "DefinitionNotFoundException", "There is no such definition.")
    return {"id": number, "name": names[number]}
