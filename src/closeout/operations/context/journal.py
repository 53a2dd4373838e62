"""What a run notes along the way, so that its envelope has it even after an error."""

from pathlib import Path

from msgspec import Struct, field


class Journal(Struct, frozen=True):
    """A run's warnings and saved files. Its lists are only ever added to."""

    warnings: list[str] = field(default_factory=list)
    attachments: list[Path] = field(default_factory=list)
    """Files that belong with the envelope."""
    patches: list[Path] = field(default_factory=list)
    """Where `finalize` saved unpublished work."""

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
