"""One run of closeout: its options, its environment, its repository and its journal."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from closeout.domain.clock import Clock
from closeout.domain.forge.pipeline import Pipeline
from closeout.domain.limits import LARGEST_INPUT, too_large
from closeout.domain.records import replace
from closeout.domain.result.errors import CloseoutError
from closeout.operations.context.environment import Environment, Options
from closeout.operations.context.journal import Journal
from closeout.operations.context.repository import Repository
from closeout.parsers.text import decode

T = TypeVar("T")


class Context(Struct, frozen=True):
    """What every command is given.

    It holds no policy. A command that judges work adds one, and gets a `Workspace`.
    """

    options: Options
    environment: Environment
    journal: Journal
    repo: Repository

    @property
    def pipeline(self) -> Pipeline:
        return self.environment.pipeline

    @property
    def clock(self) -> Clock:
        return self.environment.clock

    @property
    def secrets(self) -> tuple[str, ...]:
        return self.environment.servers.secrets

    def for_repository(self, name: str) -> "Context":
        """The same run, about another repository."""
        return self._with(replace(self.options, repository=name))

    def at(self, path: Path) -> "Context":
        """The same run, in another checkout."""
        if self.repo.optional_checkout and self.repo.optional_checkout.root == path.resolve():
            return self
        return self._with(replace(self.options, repo_path=str(path)))

    def offline(self) -> "Context":
        """The same run, with no network."""
        return self._with(replace(self.options, offline=True))

    def of_objects(self) -> "Context":
        """The same run, for a command that can do with a bare repository."""
        return self._with(replace(self.options, may_be_bare=True))

    def with_partial_policy(self) -> "Context":
        """The same run, for a command that passes no work and so can do with part of a policy."""
        return replace(self, options=replace(self.options, partial_policy=True))

    def warn(self, warning: str) -> None:
        self.journal.warn(warning)

    def counting(self, label: str, items: Iterable[T], total: int | None = None) -> Iterator[T]:
        """The same items, with a progress bar."""
        for done, item in enumerate(items):
            self.environment.meter(label, done, total)
            yield item

    def read(self, name: str, most: int = LARGEST_INPUT) -> bytes:
        """A file that the user named, or stdin for `-`."""
        try:
            with ExitStack() as stack:
                stream = self.environment.stdin
                if name != "-":
                    stream = stack.enter_context(Path(name).open("rb"))
                raw = stream.read(most + 1)
        except OSError as error:
            raise CloseoutError(
                f"{name} could not be read: {error.strerror or error}.",
                "Check the path, and that the step which writes this file has run.",
            ) from None
        if len(raw) > most:
            raise too_large(name, most)
        return raw

    def read_text(self, name: str, most: int = LARGEST_INPUT) -> str:
        return decode(self.read(name, most), "stdin" if name == "-" else name, self.warn)

    def _with(self, options: Options) -> "Context":
        repo = Repository(options, self.environment, self.repo.on_exit)
        return Context(options, self.environment, self.journal, repo)
