"""Reads many commits in full, with one git process."""

from collections.abc import Iterable
from datetime import UTC, datetime

from closeout.domain.report.commits import Logged
from closeout.git.blobs import Run
from closeout.git.runner import encode

_FIELDS = ("%H", "%T", "%P", "%at", "%ct", "%ae", "%an", "%B")
_LATEST = 2**35
"""In the year 3058. git takes dates that Python does not."""


def read_log(run: Run, revisions: Iterable[str], *options: str) -> list[Logged]:
    """The commits that `git log` lists for these hashes, of which a `^` excludes one."""
    lines = list(revisions)
    if all(line.startswith("^") for line in lines):
        return []
    how = ("-z", "--encoding=UTF-8", f"--format={'%x00'.join(_FIELDS)}", *options, "--stdin")
    raw = run("log", *how, stdin=encode("".join(f"{line}\n" for line in lines))).raw
    fields = iter(raw.decode(errors="replace").split("\0"))
    return [
        Logged(sha, tree, tuple(parents.split()), _time(written), _time(made), address, name, text)
        for sha, tree, parents, written, made, address, name, text in zip(
            *[fields] * len(_FIELDS), strict=False
        )
    ]


def _time(seconds: str) -> datetime:
    return datetime.fromtimestamp(min(int(seconds or 0), _LATEST), UTC)
