"""Reads the event that started a workflow run."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from closeout.ci.github.wake_up import WAKING_EVENTS, ChecksEvent
from closeout.ci.inputs_outputs import read_input
from closeout.ci.merge_queue import in_merge_queue
from closeout.domain.forge.pipeline import OwnJob, Pipeline
from closeout.domain.limits import LARGEST_INPUT, too_large
from closeout.domain.model import Model, describe
from closeout.domain.records import replace
from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.errors import CloseoutError
from closeout.domain.text import json_text
from closeout.parsers.text import decode

M = TypeVar("M", bound=Model)

_GATED_EVENTS = ("pull_request", "pull_request_target", "pull_request_review")


class _Repository(Model):
    full_name: str | None = None
    default_branch: str | None = None


class _Side(Model):
    ref: str | None = None
    sha: str | None = None
    repo: _Repository | None = _Repository.model_construct()


class _PullRequest(Model):
    number: int | None = None
    head: _Side = _Side.model_construct()
    base: _Side = _Side.model_construct()


class _MergeGroup(Model):
    head_sha: str
    head_ref: str
    base_ref: str


class _Issue(Model):
    number: int
    pull_request: object = None


class _Event(Model):
    number: int | None = None
    repository: _Repository | None = None
    pull_request: _PullRequest | None = None
    merge_group: _MergeGroup | None = None
    issue: _Issue | None = None


def _load(path: str | None, shape: type[M]) -> M:
    if not path:
        return shape()
    try:
        if Path(path).stat().st_size > LARGEST_INPUT:
            raise too_large(path, LARGEST_INPUT)
        return shape.model_validate(json_text.parse(decode(Path(path).read_bytes(), path)))
    except OSError as error:
        cause = str(error.strerror)
    except ValidationError as error:
        cause = describe(error)
    except json_text.JsonError as error:
        cause = f"it is not valid JSON: {error}"
    raise CloseoutError(
        f"The event file {path} could not be read: {cause}.", "Correct or unset GITHUB_EVENT_PATH."
    )


def read_event(environ: Mapping[str, str]) -> Pipeline:
    def variable(name: str) -> str | None:
        return environ.get(f"GITHUB_{name}") or None

    event, name = _load(variable("EVENT_PATH"), _Event), variable("EVENT_NAME")
    slug, ref, run = variable("REPOSITORY"), variable("REF") or "", variable("RUN_ID")
    server = (variable("SERVER_URL") or "https://github.com").rstrip("/")
    pipeline = Pipeline(
        host="github-actions",
        event="schedule" if name == "schedule" else "other",
        provider=ProviderName.GITHUB,
        repository_url=slug and f"{server}/{slug}",
        workflow=variable("WORKFLOW"),
        run=run and f"{run}.{variable('RUN_ATTEMPT') or 1}",
        run_url=slug and run and f"{server}/{slug}/actions/runs/{run}",
        default_branch=event.repository.default_branch if event.repository else None,
        branch=ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None,
        head_sha=variable("SHA"),
        job=OwnJob(
            run_id=run,
            check_id=read_input(environ, "check-run-id"),
            key=variable("JOB"),
            runner=environ.get("RUNNER_NAME"),
        ),
    )
    if name in WAKING_EVENTS:
        return replace(pipeline, wake_up=_load(variable("EVENT_PATH"), ChecksEvent).wake_up(slug))
    if pull := event.pull_request:
        # GitHub gives no repository for a fork that has been deleted.
        home = pull.head.repo and (pull.head.repo.full_name or slug)
        number = pull.number or event.number
        return replace(
            pipeline,
            event="pull_request" if name in _GATED_EVENTS else "other",
            branch=pull.head.ref,
            base=pull.base.ref,
            head_sha=pull.head.sha,
            change_request_id=str(number) if number else None,
            from_fork=(home or "").casefold() != (slug or home or "").casefold(),
        )
    if group := event.merge_group:
        return replace(
            in_merge_queue(pipeline, group.head_ref),
            event="merge_group",
            branch=None,
            base=group.base_ref.removeprefix("refs/heads/"),
            head_sha=group.head_sha,
        )
    if event.issue and event.issue.pull_request is not None:
        return replace(pipeline, change_request_id=str(event.issue.number))
    return replace(pipeline, event="pull_request") if name in _GATED_EVENTS else pipeline
