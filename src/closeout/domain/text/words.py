"""Small pieces of wording, and the matching of names."""

import re
from collections.abc import Iterable

# GitHub shows this one agent under another login in each of its APIs.
_COPILOT = ("copilot", "copilot-swe-agent", "copilot-swe-agent[bot]")


def with_plain_spaces(text: str) -> str:
    """Turns each no-break space, which Markdown's syntax does not take for a space, into one."""
    return text.replace("\u00a0", " ").replace("\u202f", " ")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listing(names: Iterable[str], most: int = 5) -> str:
    items = list(names)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def sentence(text: str) -> str:
    text = text.strip()
    return text if text.endswith((".", "!", "?")) else f"{text}."


def shorten(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 3] + "..."


def matches(pattern: str, name: str) -> bool:
    """Match in any letter case. Only `*` is special, so `dependabot[bot]` means itself."""
    first, *rest = map(re.escape, re.split(r"\*+", pattern))
    # Each inner part takes its earliest place and keeps it, so nothing is tried twice.
    inner = "".join(f"(?>.*?{part})" for part in rest[:-1])
    expression = first + inner + "".join(f".*{last}" for last in rest[-1:])
    return re.fullmatch(expression, name, re.IGNORECASE | re.DOTALL) is not None


def logins_in(address: str) -> list[str]:
    """The login that a GitHub no-reply address holds. Any other address holds none."""
    found = re.fullmatch(r"(?i)(?:\d+\+)?(.+)@users\.noreply\.github\.com", address)
    return [found[1]] if found else []


def is_account(pattern: str, login: str) -> bool:
    names = _COPILOT if login.casefold() in _COPILOT else (login, login.removesuffix("[bot]"))
    return any(matches(pattern, name) for name in names)
