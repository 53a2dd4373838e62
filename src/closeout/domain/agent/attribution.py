"""Tells whose work a change is, by the signs in the table of agents."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from closeout.domain.agent.known import CODING_AGENTS, agent_of
from closeout.domain.text.words import is_account, matches

Sign = Literal["account", "branch", "description", "trailer"]

_TRAILERS = [(name, pattern) for name, agent in CODING_AGENTS.items() for pattern in agent.trailers]
_TRAILER_STARTS = tuple({f"{pattern.partition(':')[0].casefold()}:" for _, pattern in _TRAILERS})


class Attribution(NamedTuple):
    """An agent and the sign that showed it. Both are None where there is no sign of one."""

    agent: str | None = None
    sign: Sign | None = None


def attribute(
    author: str | None,
    branch: str | None,
    description: str = "",
    commit_authors: Iterable[str] = (),
    messages: Sequence[str] = (),
) -> Attribution:
    """The strongest sign decides. Among several agents' trailers, the most frequent one does."""
    if agent := agent_of(author, None):
        return Attribution(agent, "account")
    if agent := agent_of(None, branch):
        return Attribution(agent, "branch")
    for name, known in CODING_AGENTS.items():
        if any(phrase in description for phrase in known.phrases):
            return Attribution(name, "description")
    for who in dict.fromkeys(commit_authors):
        for name, known in CODING_AGENTS.items():
            if any(is_account(each, who) for each in (*known.authors, *known.commit_identities)):
                return Attribution(name, "account")
    credited = Counter(name for message in messages for name in _credited(message))
    return Attribution(credited.most_common(1)[0][0], "trailer") if credited else Attribution()


def _credited(message: str) -> list[str]:
    """Any line counts, since a squash leaves each commit's trailers in the middle of its text."""
    lines = (line for line in message.splitlines() if line.casefold().startswith(_TRAILER_STARTS))
    return [
        name for line in lines for name, pattern in _TRAILERS if matches(pattern, line.rstrip())
    ]
