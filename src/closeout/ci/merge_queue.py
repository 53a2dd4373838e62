"""The branches of GitHub's merge queue, which any CI system may be asked to build."""

import re

from closeout.domain.forge.pipeline import Pipeline
from closeout.domain.records import replace

_BRANCH = re.compile(r"(?:refs/heads/)?gh-readonly-queue/(.+)/pr-([0-9]+)-[0-9a-f]+")


def in_merge_queue(pipeline: Pipeline, ref: str) -> Pipeline:
    """The run as one for the queued pull request, if `ref` names one. Nothing else does."""
    queued = _BRANCH.fullmatch(ref)
    if queued is None:
        return pipeline
    base, number = queued.groups()
    return replace(pipeline, event="merge_group", branch=None, base=base, change_request_id=number)


def queued_number(ref: str) -> str | None:
    """The pull request that a branch of the queue was made for."""
    queued = _BRANCH.fullmatch(ref)
    return queued[2] if queued else None
