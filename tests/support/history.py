"""Long histories, made in one go with git's fast-import."""

import subprocess
from datetime import UTC, datetime, timedelta

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
ANN = "Ann <ann@example.com>"
COPILOT = "Copilot <198982749+Copilot@users.noreply.github.com>"
DEPENDABOT = "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"
BY_CLAUDE = "\n\nCo-Authored-By: Claude Opus <noreply@anthropic.com>"


class History:
    """Commits to be written to a new bare repository. Each is an hour after the one before."""

    def __init__(self, path):
        self.path, self.at, self._stream, self._marks = path, START, [], 0

    def commit(self, message, files=None, by=ANN, branch="main", start=None, merge=None, hours=1):
        """None deletes a file. It returns a name for the commit, for `start` and `merge`."""
        self.at += timedelta(hours=hours)
        self._marks += 1
        lines = [f"commit refs/heads/{branch}", f"mark :{self._marks}"]
        lines += [f"committer {by} {int(self.at.timestamp())} +0000", _data(message)]
        lines += [f"{word} {mark}" for word, mark in (("from", start), ("merge", merge)) if mark]
        for name, text in (files or {}).items():
            lines += [f"D {name}"] if text is None else [f"M 100644 inline {name}", _data(text)]
        self._stream += lines
        return f":{self._marks}"

    def write(self):
        init = ["git", "init", "--quiet", "--bare", "--template=", "-b", "main", self.path]
        subprocess.run(init, check=True)
        stream = "".join(f"{line}\n" for line in self._stream).encode()
        subprocess.run(["git", "-C", self.path, "fast-import", "--quiet"], input=stream, check=True)
        return self.path


def _data(text):
    return f"data {len(text.encode())}\n{text}"
