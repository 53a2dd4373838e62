"""What the providers of one run share, however many repositories it covers."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

T = TypeVar("T")


class Connections:
    def __init__(self, progress: Callable[[str], None] = lambda _: None) -> None:
        self.progress = progress
        self._open: dict[str, Any] = {}

    def to(self, address: str, connect: Callable[[], T]) -> T:
        """The run's connection to a server, which is made when it is first asked for."""
        if address not in self._open:
            self._open[address] = connect()
        return cast(T, self._open[address])
