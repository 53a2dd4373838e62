"""How a flag is declared, and the flags that every command takes.

One declaration gives the parser's option, its help, the CI input and the recipe input.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from closeout.operations.context.environment import PROVIDER_FLAGS


class Flag(Struct, frozen=True):
    """An option, a switch or a positional argument of a command."""

    name: str
    """Without its dashes, such as `change-request`. The CI input has the same name."""
    help: str
    metavar: str | None = None
    kind: Literal["option", "switch", "argument"] = "option"
    is_duration: bool = False
    bounds: tuple[int, int | None] | None = None
    """For a whole number, the least and the most that it may be."""
    choices: Callable[[], Sequence[str]] | None = None
    alias: str | None = None
    required: bool = False
    repeats: bool = False
    takes_commas: bool = False
    """Whether one value may hold several, so that a CI input needs only one line."""
    is_prose: bool = False
    """Whether one value may run over several lines."""
    may_be_empty: bool = False
    """Most may not, since an unset shell variable must not quietly mean the default."""
    sets_aside: bool = False
    """Whether it names a file that is handed to closeout, and so does not count as work."""
    in_ci: bool = True
    """Whether the Action and the task offer it as an input."""
    in_recipes: bool = True
    """Whether a recipe's step may give it. None may that would reach outside the simulation."""

    @property
    def key(self) -> str:
        """Its name among the parsed flags, and in an operation's request."""
        return self.name.replace("-", "_")

    @property
    def label(self) -> str:
        """Its name as a message shows it."""
        return self.name.upper() if self.kind == "argument" else f"--{self.name}"

    @property
    def is_file(self) -> bool:
        return "FILE" in (self.metavar, self.label)


def switch(name: str, text: str, *, in_ci: bool = True) -> Flag:
    """A flag that takes no value."""
    return Flag(name, text, kind="switch", in_ci=in_ci)


FORMAT = Flag(
    "format",
    "For people, or for programs. Default: text.",
    choices=lambda: ("text", "json"),
    in_recipes=False,
)
ENVELOPE = Flag(
    "envelope",
    "Also save the JSON envelope here. Default in CI: a file in a .closeout-results folder.",
    "FILE",
    in_recipes=False,
)
OUTPUT_FLAGS = (FORMAT, ENVELOPE)
"""They say how one run's result is handed over, so they hold even when the rest is bad usage."""

REPOSITORY = Flag(
    "repository",
    "The repository, or its URL, in place of the remote's.",
    "OWNER/NAME",
    in_recipes=False,
)
COMMON_FLAGS = (
    REPOSITORY,
    FORMAT,
    Flag(
        "repo-path",
        "The checkout to judge. Default: the current folder, which in CI is the workspace.",
        "DIR",
        in_recipes=False,
    ),
    Flag(
        "provider",
        "Where the repository lives. Default: auto, from the remote.",
        choices=lambda: ("auto", *PROVIDER_FLAGS),
        in_recipes=False,
    ),
    Flag("config", "A policy file to use in place of .closeout.toml.", "FILE", in_recipes=False),
    ENVELOPE,
)
