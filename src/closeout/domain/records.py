"""`replace` copies a Struct with some of its fields changed."""

from typing import TYPE_CHECKING

# mypy checks the names and the types of the fields only for the standard library's function.
if TYPE_CHECKING:
    from dataclasses import replace
else:
    from msgspec.structs import replace

__all__ = ["replace"]
