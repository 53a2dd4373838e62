"""The user's test command: what is filled into it, and which files it can take."""

import re
import shlex
from collections.abc import Sequence

from msgspec import Struct

from closeout.domain.proof.variables import moved
from closeout.domain.result.errors import CloseoutError
from closeout.domain.source.paths import suffix_of

EXAMPLE = "pytest {files} --junitxml={report}"
_SUFFIXES = {
    r"pytest|unittest": "py",
    r"vitest|jest|mocha|node --test": "js jsx mjs cjs ts mts cts tsx",
    r"go test|gotestsum": "go",
    r"cargo": "rs",
    r"mvnw?|gradlew?": "java kt groovy scala",
    r"dotnet": "cs fs vb",
}


class TestCommand(Struct, frozen=True):
    text: str

    def __post_init__(self) -> None:
        if "{report}" not in self.text:
            raise CloseoutError(
                "The test command has no {report}, so its results cannot be read.",
                f"Have it write JUnit XML or TRX to {{report}}, as in `{EXAMPLE}`.",
            )

    def can_run(self, path: str) -> bool:
        """False for a file that would only make the runner stop, as Go's would pytest."""
        named = [
            suffixes
            for runner, suffixes in _SUFFIXES.items()
            if re.search(rf"(?<![\w.-])(?:{runner})(?![\w./-])", self.text)
        ]
        return not named or suffix_of(path) in " ".join(named).split()

    def script(self, files: Sequence[str], report: str, checkout: str, copy: str) -> str:
        """The command for one run in the copy of the checkout."""
        if re.search(r"(?:^|[\s;&(])cd\s", self.text):
            files = [f"{copy}/{path}" for path in files]
        names = (f"./{path}" if path.startswith(("-", "@", "+")) else path for path in files)
        values = {"{files}": shlex.join(names), "{report}": shlex.quote(report)}
        text = moved(self.text, checkout, copy)
        return re.sub(r"\{(?:files|report)\}", lambda found: values[found[0]], text)
