"""Reads the servers, the tokens and the CI system from the environment."""

import re
from collections.abc import Mapping

from closeout.ci.inputs_outputs import read_input
from closeout.domain.forge.pipeline import Pipeline, Servers, ServiceConnection
from closeout.domain.secrets.masking import basic_credentials

_GITHUB_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")


def _first(environ: Mapping[str, str], *names: str) -> str | None:
    return next(filter(None, (environ.get(name, "").strip() for name in names)), None)


def read_servers(environ: Mapping[str, str]) -> Servers:
    github = (read_input(environ, "github-token"), *(_first(environ, n) for n in _GITHUB_TOKENS))
    github_token = next(filter(None, github), None)
    job, personal = _first(environ, "SYSTEM_ACCESSTOKEN"), _first(environ, "AZURE_DEVOPS_EXT_PAT")
    encoded = (
        github_token and basic_credentials("x-access-token", github_token),
        personal and basic_credentials("", personal),
    )
    secrets = (*encoded, *github, job, personal, _first(environ, "ACTIONS_RUNTIME_TOKEN"))
    return Servers(
        github_url=_first(environ, "GITHUB_SERVER_URL"),
        github_api_url=_first(environ, "GITHUB_API_URL"),
        github_graphql_url=_first(environ, "GITHUB_GRAPHQL_URL"),
        azure_collection=_first(environ, "SYSTEM_COLLECTIONURI"),
        github_token=None if is_undefined_macro(github_token) else github_token,
        azure_job_token=None if is_undefined_macro(job) else job,
        azure_personal_token=None if is_undefined_macro(personal) else personal,
        secrets=tuple(secret for secret in secrets if secret and not is_undefined_macro(secret)),
    )


def read_service_connection(environ: Mapping[str, str]) -> ServiceConnection | None:
    """The connection that the Azure task was given, with what its launcher passes on about it."""
    named = read_input(environ, "service-connection")
    if named is None:
        return None
    return ServiceConnection(
        named,
        tenant=environ.get("AZURE_TENANT_ID", ""),
        client=environ.get("AZURE_CLIENT_ID", ""),
        token_url=environ.get("SYSTEM_OIDCREQUESTURI", ""),
        authority=_first(environ, "AZURE_AUTHORITY_HOST") or "https://login.microsoftonline.com",
    )


def is_undefined_macro(text: str | None) -> bool:
    """Whether the text is `$(name)`, as Azure Pipelines leaves a variable that is not defined."""
    return re.fullmatch(r"\$\([\w.-]+\)", text or "") is not None


def is_azure_pipelines(environ: Mapping[str, str]) -> bool:
    return _first(environ, "TF_BUILD") is not None


def read_pipeline(environ: Mapping[str, str]) -> Pipeline:
    if is_azure_pipelines(environ):
        from closeout.ci.azure.build import read_build

        return read_build(environ)
    if _first(environ, "GITHUB_ACTIONS", "GITHUB_EVENT_NAME", "GITHUB_REPOSITORY"):
        from closeout.ci.github.event import read_event

        return read_event(environ)
    return Pipeline()
