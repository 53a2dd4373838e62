"""The environment of the test command: closeout's own, less its tokens and its place."""

import re
from collections.abc import Collection, Mapping

from closeout.domain.proof.untracked import is_cache
from closeout.domain.secrets.masking import kind_of_secret

_WITHHELD = re.compile(
    # Tokens, and the inputs and service connections of a CI step.
    r"(?:GITHUB|GH|AZURE_DEVOPS|AZDO|ADO)_(?:\w+_)?(?:TOKEN|PAT)|(?:\w+_)?(?:SYSTEM|NUGET)_ACCESSTOKEN"
    r"|ACTIONS_(?:RUNTIME|ID)_TOKEN\w*|INPUT_.*TOKEN|ENDPOINT_AUTH_.*"
    # The files through which a step speaks to the runner and to later steps.
    r"|GITHUB_(?:OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)"
    # A git hook sets these, and they would lead a test's git back to the checkout.
    r"|GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)",
    re.IGNORECASE,
)
_OUR_TOKENS = ("this job's own token", "a GitHub token", "an Azure DevOps token")


def moved(text: str, checkout: str, copy: str) -> str:
    """The text with each path in the checkout replaced by the same one in the copy.

    A path into a cache stays, since the copy has none.
    """

    def replacement(found: re.Match[str]) -> str:
        return found[0] if any(map(is_cache, found[1].split("/"))) else copy + found[1]

    return re.sub(rf"(?<![\w.~$}})-]){re.escape(checkout)}(?![\w.-])([\w./-]*)", replacement, text)


def passed_on(
    variables: Mapping[str, str], secrets: Collection[str], checkout: str, copy: str
) -> dict[str, str]:
    """A variable that only holds a token is kept empty, as git needs each that it has counted."""
    return {
        name: "" if kind_of_secret(value, secrets) in _OUR_TOKENS else moved(value, checkout, copy)
        for name, value in variables.items()
        if not _WITHHELD.fullmatch(name)
    }
