"""The commands, in a file for each capability. An operation is imported only when it is to run."""

# Importing a file registers its commands. The CI inputs are listed in this order.
from closeout.cli.commands import (  # noqa: F401, I001
    gate,
    finalize,
    evidence,
    publish,
    rfc,
    simulation,
    setup,
    hooks,
    inspect,
    prove,
    cleanup,
    report,
)
from closeout.cli.registry import COMMANDS

__all__ = ["COMMANDS", "GROUPS"]

GROUPS = {
    "": (
        "Did this work really finish? closeout answers from evidence.",
        [
            "verify-work --base HEAD~1 --offline",
            "finalize --commit --publish",
            "gate --change-request 12",
        ],
    ),
    "change-request": ("Publish or look up a pull request.", ["publish --draft"]),
    "tracking-item": ("Create or look up an issue.", ["ensure --title 'Fix CI'"]),
    "rfc": ("Take an RFC from draft to pull request.", ["status docs/rfcs"]),
    "hook": ("What the bundled hooks run.", ["stop"]),
}
"""The help and the examples of closeout itself, and of each first word that commands share."""
