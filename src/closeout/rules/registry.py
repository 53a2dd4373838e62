"""Every rule, in the order in which reports show them."""

from importlib import import_module

from closeout.rules import proof
from closeout.rules.engine.facts import DIFF
from closeout.rules.engine.rule import Rule

_FILES = (
    "work",
    "change_request",
    "finalizer",
    "checks",
    "reviews",
    "tasks",
    "claims",
    "tests",
    "placeholders",
    "safeguards",
    "rfc",
)

RULES: tuple[Rule, ...] = tuple(import_module(f"closeout.rules.{name}").RULE for name in _FILES)
"""The rules that `gate` and `finalize` evaluate."""
EVERY_RULE = (*RULES, proof.RULE)
"""The rules that a policy can name. Only `prove` evaluates the last."""


def is_read_by_a_rule(path: str) -> bool:
    """Whether the diff has to hold the contents of a file with this path."""
    return any(DIFF in rule.facts and rule.reads(path) for rule in RULES)
