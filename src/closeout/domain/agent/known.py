"""The agents that closeout knows, and the signs by which their work is recognised."""

from msgspec import Struct

from closeout.domain.text.words import is_account


class KnownAgent(Struct, frozen=True, kw_only=True):
    authors: tuple[str, ...] = ()
    """The accounts that open its pull requests, where it does not use its user's."""
    prefixes: tuple[str, ...] = ()
    """How its branches start, unless it is configured otherwise."""
    phrases: tuple[str, ...] = ()
    """Text that it puts in each description."""
    commit_identities: tuple[str, ...] = ()
    """The other logins and addresses that it commits as."""
    credits_its_user: bool = False
    """Whether it is only the committer of its commits, whose author is whoever started the run."""
    trailers: tuple[str, ...] = ()
    """Patterns for the trailers that it adds to commit messages."""
    is_generic: bool = False
    """Whether any workflow can use its account and branches, so that they show no coding agent."""
    sources: tuple[str, ...]
    """Where this is written down. "Observed" marks what the tool's maker does not document."""


def _co_author(address: str) -> str:
    return f"Co-authored-by:*<{address}>"


AGENTS = {
    "claude": KnownAgent(
        authors=("claude[bot]", "anthropic-code-agent[bot]"),
        prefixes=("claude/",),
        commit_identities=("claude[bot]", "noreply@anthropic.com"),
        trailers=(_co_author("noreply@anthropic.com"), "Claude-Session:*"),
        sources=(
            "anthropics/claude-code-action: action.yml and src/github/constants.ts",
            "anthropics/claude-code: issues 29999 and 77830 (the trailers)",
            "Observed: the hosted account",
        ),
    ),
    "codex": KnownAgent(
        authors=("openai-code-agent[bot]",),
        prefixes=("codex/",),
        trailers=(_co_author("noreply@openai.com"),),
        sources=(
            "openai/codex: pull request 11617 (the trailer) and issue 21112 (the prefix)",
            "Observed: the hosted account",
        ),
    ),
    "copilot": KnownAgent(
        authors=("Copilot",),
        prefixes=("copilot/",),
        trailers=(
            _co_author("*+Copilot@users.noreply.github.com"),
            _co_author("copilot@github.com"),
        ),
        sources=(
            "github/gh-aw: its guide to Copilot's pull requests (the account and the prefix)",
            "microsoft/vscode: pull request 309951 (the trailers, which the editor adds too)",
        ),
    ),
    "create-pull-request": KnownAgent(
        authors=("github-actions[bot]",),
        prefixes=("create-pull-request/",),
        credits_its_user=True,
        is_generic=True,
        sources=("peter-evans/create-pull-request: action.yml",),
    ),
    "cursor": KnownAgent(
        authors=("cursor[bot]",),
        prefixes=("cursor/",),
        commit_identities=("cursoragent", "cursoragent@cursor.com"),
        trailers=(_co_author("cursoragent@cursor.com"), "Made-with: Cursor"),
        sources=("Observed: chaoss/disclosure, detection/constants.go",),
    ),
    "devin": KnownAgent(
        authors=("devin-ai-integration[bot]",),
        prefixes=("devin/",),
        trailers=(_co_author("*+devin-ai-integration[bot]@users.noreply.github.com"),),
        sources=(
            "The GitHub App devin-ai-integration",
            "Observed: chaoss/disclosure, detection/constants.go (the prefix and the address)",
        ),
    ),
    "gh-aw": KnownAgent(
        authors=("github-actions[bot]",),
        phrases=("gh-aw-workflow-id",),
        is_generic=True,
        sources=("github/gh-aw: actions/setup/js/generate_footer.cjs",),
    ),
    "jules": KnownAgent(
        authors=("google-labs-jules[bot]",),
        phrases=("jules.google.com/task/",),
        trailers=(_co_author("*+google-labs-jules[bot]@users.noreply.github.com"),),
        sources=(
            "Observed: aavetis/PRarena issue 56 (the account), and Jules's public pull requests",
        ),
    ),
}
CODING_AGENTS = {name: agent for name, agent in AGENTS.items() if not agent.is_generic}


def agent_of(author: str | None, branch: str | None) -> str | None:
    """The coding agent that an account belongs to, or else the one that a branch is named for."""
    for name, agent in CODING_AGENTS.items():
        if author and any(is_account(a, author) for a in agent.authors):
            return name
    start = (branch or "").casefold()
    return next(
        (name for name, agent in CODING_AGENTS.items() if start.startswith(agent.prefixes)), None
    )
