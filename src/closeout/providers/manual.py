"""The manual provider: where closeout has no API to call, it tells a person exactly what to do."""

import shlex
from collections.abc import Sequence

from msgspec import Struct

from closeout.domain.forge.remote import parse_remote


def _steps(steps: Sequence[str]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def _git(*args: str) -> str:
    return f"`{shlex.join(['git', *args])}`"


class Manual(Struct, frozen=True):
    remote: str | None
    remote_url: str | None

    @property
    def _place(self) -> str:
        host = parse_remote(self.remote_url or "").host
        return f"on {host}" if host else "in your review tool"

    def publish(self, branch: str, base: str, title: str, *, create: bool = False) -> str:
        """The steps to publish work by hand. With `create`, they start by making its branch."""
        steps = [f"Put the work on a branch: {_git('switch', '-c', branch)}."] if create else []
        if self.remote is None:
            steps += [
                f"Have someone review the change: {_git('diff', f'{base}...{branch}')}.",
                f"Merge it: {_git('switch', base)}, then {_git('merge', branch)}.",
            ]
        else:
            steps += [
                f"Push the branch: {_git('push', '--set-upstream', self.remote, branch)}.",
                f'Open a pull request {self._place} from {branch} into {base}, titled "{title}".',
                "Have it reviewed and merged there.",
            ]
        return _steps(steps)

    def review(self, branch: str, base: str) -> str:
        return _steps(
            [
                f"Review what is not merged yet: {_git('diff', f'{base}...{branch}')}.",
                f"Check {self._place} that the work passed its checks and its review.",
                "Merge it, unless that has been done.",
            ]
        )

    def look_up(self, what: str) -> str:
        return _steps([f"Find {what} {self._place}.", "Check there that it is open or done."])

    def mark_ready(self, what: str) -> str:
        return _steps(
            [
                f"Find {what} {self._place}.",
                "Check that its diff is not empty and that its checks passed.",
                "Take it out of draft, and ask for a review.",
            ]
        )

    def track(self, title: str, body: str) -> str:
        text = f" Describe it as: {body}" if body else ""
        return _steps(
            [
                f'Search your tracker for an open item titled "{title}".',
                f"If there is none, create one with that title.{text}",
                "Name the item in the pull request's description.",
            ]
        )
