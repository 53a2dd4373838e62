"""The reply to OPTIONS, from which the SDK builds every address."""

_AREA = "{project}/_apis/{area}"
_REPO = _AREA + "/repositories/{repositoryId}"
_PULL = _REPO + "/pullRequests/{pullRequestId}"

# By area: id, resource, resource version, route.
_LOCATIONS = {
    "Location": [("00d9565f-ed9c-4a06-9a50-00e7896ccab4", "ConnectionData", 1, "_apis/{resource}")],
    "IMS": [
        ("28010c54-d0c0-4c89-a5b0-1c9e188b9fb7", "Identities", 1, "_apis/{resource}/{identityId}")
    ],
    "git": [
        (
            "4b6702c7-aa35-4b89-9c96-b9abf6d3e540",
            "pullRequestReviewers",
            1,
            _PULL + "/reviewers/{reviewerId}",
        ),
        (
            "225f7195-f9c7-4d14-ab28-a83f7ff77e1f",
            "repositories",
            1,
            _AREA + "/{resource}/{repositoryId}",
        ),
        ("2d874a60-a811-4f62-9c9f-963a6ea0a55b", "refs", 2, _REPO + "/{resource}/{*filter}"),
        ("c2570c3b-5b3f-41b8-98bf-5407bfde8d58", "commits", 2, _REPO + "/{resource}/{commitId}"),
        ("d5b216de-d8d5-4d32-ae76-51df755b16d3", "branchStats", 2, _REPO + "/stats/branches"),
        ("fb93c0db-47ed-4a31-8c20-47552878fb44", "items", 1, _REPO + "/{resource}/{*path}"),
        ("7b28e929-2c99-405d-9c5c-6167a06e6816", "blobs", 1, _REPO + "/{resource}/{sha1}"),
        (
            "9946fd70-0d40-406e-b686-b4744cbbcc37",
            "pullRequests",
            2,
            _REPO + "/{resource}/{pullRequestId}",
        ),
        (
            "d43911ee-6958-46b0-a42b-8445b8a0d004",
            "pullRequestIterations",
            2,
            _PULL + "/iterations/{iterationId}",
        ),
        (
            "4216bdcf-b6b1-4d59-8b82-c34cc183fc8b",
            "pullRequestIterationChanges",
            1,
            _PULL + "/iterations/{iterationId}/changes",
        ),
        ("52823034-34a8-4576-922c-8d8b77e9e4c4", "pullRequestCommits", 1, _PULL + "/commits"),
        ("0a637fcc-5370-4ce8-b0e8-98091f5f9482", "pullRequestWorkItems", 1, _PULL + "/workitems"),
        (
            "ab6e2e5d-a0b7-4153-b64a-a4efe0d49449",
            "pullRequestThreads",
            1,
            _PULL + "/threads/{threadId}",
        ),
        (
            "965a3ec7-5ed8-455a-bdcb-835a5ea7fe7b",
            "pullRequestThreadComments",
            1,
            _PULL + "/threads/{threadId}/comments/{commentId}",
        ),
        (
            "f22387e3-984e-4c52-9c6d-fbb8f14c812d",
            "pullRequestLabels",
            1,
            _PULL + "/labels/{labelIdOrName}",
        ),
        (
            "b5f6bb4f-8d1e-4d79-8d11-4c9172c99c35",
            "pullRequestStatuses",
            2,
            _PULL + "/statuses/{statusId}",
        ),
    ],
    "build": [
        (
            "dbeaf647-6167-421a-bda9-c9327b25e2e6",
            "Definitions",
            7,
            _AREA + "/{resource}/{definitionId}",
        ),
        (
            "8baac422-4c6e-4de5-8532-db96d92acffa",
            "Timeline",
            2,
            _AREA + "/builds/{buildId}/{resource}/{timelineId}",
        ),
    ],
    "policy": [
        ("c23ddff5-229c-4d04-a80b-0fdce9f360c8", "evaluations", 1, _AREA + "/{resource}"),
        (
            "46aecb7a-5d2c-4647-897b-0209505a9fe4",
            "evaluations",
            1,
            _AREA + "/{resource}/{evaluationId}",
        ),
    ],
    "wit": [
        (
            "9b9f5734-36c8-415e-ba67-f83b45c31408",
            "workItemTypeCategories",
            2,
            _AREA + "/{resource}/{category}",
        ),
        (
            "7c9d7a76-4a09-43e8-b5df-bd792f4ac6aa",
            "workItemTypeStates",
            1,
            _AREA + "/workitemtypes/{type}/states",
        ),
        ("62d3d110-0047-428c-ad3c-4fe872c91c74", "workItems", 3, _AREA + "/{resource}/${type}"),
        ("72c7ddf8-2cdc-4f60-90cd-ab71c14a399b", "workItems", 3, _AREA + "/{resource}/{id}"),
        ("908509b6-4248-4475-a1cd-829139ba419f", "workItemsBatch", 1, _AREA + "/{resource}"),
        (
            "1a9c53f7-f243-4447-b110-35ef023636e4",
            "wiql",
            2,
            "{project}/{team}/_apis/{area}/{resource}",
        ),
    ],
}
PREVIEW_AREAS = ("Location", "policy")


def locations(api_version):
    return [
        {
            "id": identifier,
            "area": area,
            "resourceName": resource,
            "routeTemplate": template,
            "resourceVersion": version,
            "minVersion": "1.0",
            "maxVersion": api_version,
            "releasedVersion": "0.0" if area in PREVIEW_AREAS else api_version,
        }
        for area, rows in _LOCATIONS.items()
        for identifier, resource, version, template in rows
    ]
