"""Writes the rules' part of the policy's template, and their page of the docs."""

import textwrap

from closeout.rules.engine.rule import Rule
from closeout.rules.registry import EVERY_RULE

_WIDTH = 100


def template_lines() -> str:
    """Each rule with its default level, as comments for `.closeout.toml`."""
    return "\n".join(f"## {rule.summary}\n# {rule.id} = {_setting(rule)}" for rule in EVERY_RULE)


def waivable() -> str:
    return ", ".join(f"`{rule.id}`" for rule in EVERY_RULE if rule.can_be_waived)


def page() -> str:
    rows = [
        f"| [`{r.id}`](#{r.id}) | {r.summary} | {r.gate} | {r.finalize} |"
        f" {'yes' if r.can_be_waived else 'no'} |"
        for r in EVERY_RULE
    ]
    table = [
        "| Rule | Holds when | In `gate` | In `finalize` | Waivable |",
        "|---|---|---|---|---|",
    ]
    return "\n\n".join(["\n".join([*table, *rows]), *map(_section, EVERY_RULE)])


def _setting(rule: Rule) -> str:
    if rule.gate is rule.finalize:
        return f'"{rule.gate}"'
    return f'{{ gate = "{rule.gate}", finalize = "{rule.finalize}" }}'


def _section(rule: Rule) -> str:
    texts = [*rule.details.split("\n\n"), f"**Example.** {rule.example}", f"**Fix.** {rule.fix}"]
    wrapper = textwrap.TextWrapper(_WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n\n".join([f"## {rule.id}", *(wrapper.fill(" ".join(t.split())) for t in texts)])
