"""The commands that set closeout up, or describe it."""

from closeout.cli.flags import Flag, switch
from closeout.cli.registry import COMMANDS, Command, Flags
from closeout.domain.result.envelope import Data, Operation, Result
from closeout.operations.context.context import Context


@Command(
    "init",
    Operation.INIT,
    data=["setup.InitData"],
    examples=["", "--action acme/closeout@v1.2.3", "--post-status"],
    flags=[
        Flag(
            "action", "Where a GitHub workflow takes closeout from.", "OWNER/NAME@REF", in_ci=False
        ),
        switch(
            "post-status", "Write a gate that posts a status, and holds no runner.", in_ci=False
        ),
    ],
    in_recipes=False,
)
def _init(context: Context, flags: Flags) -> Result[Data]:
    """Write a policy and a pipeline that gates."""
    from closeout.operations.init import init

    return init(context, flags["action"], post_status=flags["post_status"])


@Command(
    "detect-provider",
    Operation.DETECT_PROVIDER,
    data=["setup.ProviderData"],
    examples=["--format json", "--probe"],
    flags=[switch("probe", "Ask the provider what the token may read.")],
)
def _detect_provider(context: Context, flags: Flags) -> Result[Data]:
    """Name the provider and what it can automate."""
    from closeout.operations.detect_provider import detect_provider

    return detect_provider(context, probe=flags["probe"])


@Command(
    "resolve-bundle-asset",
    Operation.RESOLVE_BUNDLE_ASSET,
    data=["setup.AssetData"],
    examples=["hooks-dir", "verifier-prompt"],
    flags=[Flag("name", "The bundled asset to find.", kind="argument", required=True)],
    detects_provider=False,
    prints_value=True,
    errors_to_stderr=True,
)
def _resolve(_: Context, flags: Flags) -> Result[Data]:
    """Print the path of a shipped hook or prompt."""
    from closeout.operations.bundle import resolve

    return resolve(flags["name"])


def _commands_by_schema_name() -> dict[str, Command]:
    return {name.replace(" ", "-"): command for name, command in COMMANDS.items()}


def _schema_names() -> tuple[str, ...]:
    from closeout.operations.schema import MODELS

    return (*MODELS, *_commands_by_schema_name())


@Command(
    "schema",
    Operation.SCHEMA,
    data=["setup.SchemaData"],
    examples=[
        "policy",
        "finalization --strict > finalization.schema.json",
        "change-request-publish",
    ],
    flags=[
        Flag(
            "name",
            "The format or the command whose schema to print.",
            "NAME",
            kind="argument",
            required=True,
            choices=_schema_names,
        ),
        switch("strict", "Print a contract as Codex and Claude take it for structured output."),
    ],
    detects_provider=False,
    prints_value=True,
)
def _schema(_: Context, flags: Flags) -> Result[Data]:
    """Print the JSON Schema of a format.

    NAME is envelope, terminal-record, policy, recipe, scenario, or an agent's contract:
    finalization, stale-cleanup-decision or review-readiness. A command's name, with a hyphen for
    its space, gives the schema of that command's `data`.
    """
    from closeout.operations.schema import data_schema, schema

    command = _commands_by_schema_name().get(flags["name"])
    if command and not flags["strict"]:
        return data_schema(flags["name"], command.operation, command.data)
    return schema(flags["name"], strict=flags["strict"])
