"""A CI step's own inputs, and its outputs. The other inputs come from the commands' flags."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Literal

from msgspec import Struct

from closeout.domain.result.envelope import Envelope

InputType = Literal["string", "multiLine", "boolean", "connectedService:WorkloadIdentityUser"]


class Input(Struct, frozen=True):
    """An input of the Action and the task."""

    name: str
    description: str
    default: str | None = None
    """The value that the CI system fills in. One in `${{ }}` is for GitHub alone."""
    only: Literal["github", "azure"] | None = None
    type: InputType = "string"
    """The kind of field that Azure Pipelines shows for it."""


STEP_INPUTS = (
    Input(
        "command",
        "What to run, such as gate, finalize or `change-request ready`. Default: gate on a pull "
        "request or merge group, cleanup-stale on a schedule, and otherwise finalize.",
    ),
    Input(
        "github-token",
        "The token for a repository on GitHub, for its API and for git.",
        "${{ github.token }}",
    ),
    Input(
        "fail-on-error",
        "Set to false to report a failure without failing the step.",
        "true",
        type="boolean",
    ),
    Input(
        "upload-artifact",
        "Set to false to keep the envelope out of the artifacts.",
        "true",
        type="boolean",
    ),
    Input("artifact-name", "The artifact's name. Default: closeout-JOB-COMMAND."),
    Input(
        "check-run-id",
        "This job's own check. Leave it as it is.",
        "${{ job.check_run_id }}",
        "github",
    ),
    Input(
        "runtime",
        "auto, container or python. auto takes a container where it can, and otherwise Python.",
        "auto",
        "azure",
    ),
    Input(
        "image", "A copy of closeout's image, to use in place of the released one.", only="azure"
    ),
    Input(
        "wheels",
        "A folder with the wheels of closeout's dependencies, for an agent with no package index.",
        only="azure",
    ),
    Input(
        "service-connection",
        "An Azure DevOps service connection, whose Entra identity acts in place of the job's.",
        only="azure",
        type="connectedService:WorkloadIdentityUser",
    ),
)


class SavedFiles(Struct, frozen=True):
    """The paths of a step's files, as later steps can open them. One that is missing is empty."""

    envelope: str = ""
    feedback: str = ""


class Output(Struct, frozen=True):
    """An output of the Action and the task."""

    name: str
    description: str
    read: Callable[[Envelope, SavedFiles], Any]


def _datum(*path: str) -> Callable[[Envelope, SavedFiles], Any]:
    def read(envelope: Envelope, _: SavedFiles) -> Any:
        found: Any = envelope.data
        for key in path:
            found = found.get(key) if isinstance(found, Mapping) else None
        return found

    return read


def _schema(envelope: Envelope, _: SavedFiles) -> str | None:
    found = envelope.data.get("schema")
    return json.dumps(found) if found else None


OUTPUTS = (
    Output(
        "status",
        "Succeeded, ManualRequired, BlockedManualProvider or Failed.",
        lambda e, _: e.status,
    ),
    Output("provider", "GitHub, AzureDevOps or Manual.", lambda e, _: e.provider),
    Output("operation", "The operation that ran, such as Gate.", lambda e, _: e.operation),
    Output("next-action", "What to do next, or why nothing is needed.", lambda e, _: e.next_action),
    Output(
        "terminal-state", "The terminal state, such as FOLLOWUP_CREATED.", _datum("terminal_state")
    ),
    Output("terminal-success", "true or false.", _datum("terminal_success")),
    Output("verdict", "WORK_VERIFIED, HOLLOW_SUCCESS or INSUFFICIENT_EVIDENCE.", _datum("verdict")),
    Output("change-request-id", "The pull request's number.", _datum("change_request", "id")),
    Output("change-request-url", "The pull request's page.", _datum("change_request", "url")),
    Output(
        "tracking-item-id", "The issue's number, from tracking-item.", _datum("tracking_item", "id")
    ),
    Output(
        "mutations-executed",
        "How many changes of a cleanup the provider confirmed.",
        _datum("mutations_executed"),
    ),
    Output("schema", "The JSON Schema on one line, from schema.", _schema),
    Output(
        "envelope-path",
        "The envelope's file, as later steps can open it.",
        lambda _, files: files.envelope,
    ),
    Output(
        "feedback-path",
        "A Markdown file with the agent's next prompt, if gate or finalize did not succeed.",
        lambda _, files: files.feedback,
    ),
)


def output_values(envelope: Envelope, files: SavedFiles) -> dict[str, str]:
    """Every output. One that the command does not have is empty."""
    values = {output.name: output.read(envelope, files) for output in OUTPUTS}
    return {
        name: str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)
        for name, value in values.items()
    }


def camel(name: str) -> str:
    """A name as Azure Pipelines spells it."""
    first, *rest = name.split("-")
    return first + "".join(word.capitalize() for word in rest)


def read_input(environ: Mapping[str, str], name: str) -> str | None:
    """An input's value, or None if it is empty.

    Some shells drop a variable whose name has a hyphen, so other spellings are read too.
    """
    spellings = (f"INPUT_{name.upper().replace('-', joint)}" for joint in ("-", "_", ""))
    return next(filter(None, (environ.get(spelling, "").strip() for spelling in spellings)), None)
