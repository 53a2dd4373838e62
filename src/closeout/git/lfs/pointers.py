"""Git LFS in a checkout: its filter, its pointers, and the stored content that they stand for."""

import hashlib
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.git import config_overrides
from closeout.git.runner import Git

LARGEST_POINTER = 1023
_POINTER = lazy_pattern(
    rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-\d-\S+ \S+\r?\n)*"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize (\d+)"
)


class Pointer(Struct, frozen=True):
    oid: str
    size: int

    @classmethod
    def parse(cls, blob: bytes) -> "Pointer | None":
        found = _POINTER.fullmatch(blob.strip()) if len(blob) <= LARGEST_POINTER else None
        return cls(found[1].decode(), int(found[2])) if found else None

    @property
    def text(self) -> str:
        version = "https://git-lfs.github.com/spec/v1"
        return f"version {version}\noid sha256:{self.oid}\nsize {self.size}\n"

    def file_in(self, storage: Path) -> Path:
        return storage / "objects" / self.oid[:2] / self.oid[2:4] / self.oid


def enable_lfs(git: Git) -> bool:
    """Turns on the LFS filter for later commands. False with no git-lfs, or with LFS extensions."""
    settings = config_overrides.lfs_filter(git.settings, git.lfs_program)
    for key, value in settings.items():
        git.configure(key, value)
    return bool(settings["filter.lfs.process"])


def lfs_content(git: Git, blob: bytes) -> Path | None:
    """The file that a pointer stands for. None if it is no pointer, or the file is not here."""
    pointer = Pointer.parse(blob)
    storage = pointer and storage_of(git, pointer)
    return pointer.file_in(storage) if pointer and storage else None


def storages(git: Git) -> list[Path]:
    """Where git-lfs keeps content by default, and where `lfs.storage` has it kept."""
    named = [value for _, key, value in git.settings if key == "lfs.storage"]
    return [git.common_dir / name for name in ("lfs", *named[-1:])]


def storage_of(git: Git, pointer: Pointer) -> Path | None:
    """The storage folder that has a pointer's content, checked by size and hash, or None."""
    for storage in storages(git):
        file = pointer.file_in(storage)
        with suppress(OSError):
            if file.is_file() and file.stat().st_size == pointer.size:
                with file.open("rb") as stream:
                    if hashlib.file_digest(stream, "sha256").hexdigest() == pointer.oid:
                        return storage
    return None
