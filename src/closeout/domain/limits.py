"""How large and how deep each input may be. Each is far above real use."""

from closeout.domain.result.errors import CloseoutError

KIB, MIB = 1024, 1024 * 1024

LARGEST_INPUT = 64 * MIB
"""An agent's transcript, a plan, an envelope, or a CI event."""
LARGEST_DOCUMENT = MIB
"""An RFC, a recipe, a scenario, or a description."""
LARGEST_TEST_REPORT = 32 * MIB
LARGEST_POLICY = 256 * KIB
LONGEST_ANSWER = 256 * KIB
"""In characters: what is left of an agent's output once its wrapper is off."""

DEEPEST_EXTENDS = 4
"""Files that one policy may extend, each through the one before."""
DEEPEST_JSON = 64
DEEPEST_DOCUMENT = 32
"""Levels of TOML tables, of YAML, or of Markdown's lists and quotes."""
MARKDOWN_NESTING = 2 * DEEPEST_DOCUMENT + 4
"""The parser counts a list and its item as two levels, and drops unasked what lies too deep."""


def too_large(name: str, most: int) -> CloseoutError:
    size = f"{most // MIB} MiB" if most >= MIB else f"{most // KIB} KiB"
    return CloseoutError(
        f"{name} is larger than {size}.", "Check that it is the right file, and trim it."
    )


def too_deep(name: str) -> CloseoutError:
    return CloseoutError(
        f"{name} is nested more than {DEEPEST_DOCUMENT} levels deep.", "Flatten it."
    )
