"""Measures what `prove` itself costs in a large repository, apart from the test command's time.

Usage: python bench/prove.py

The command is a shell script that reports on one test. Each figure is the median of five runs.
"""

import json
import resource
import statistics
import subprocess
import time
from pathlib import Path

from limits import PROGRAM, commit, imported

COMMAND = (
    'grep -q "$(grep -o "== .*" tests/test_cart.py | cut -c4-)" cart.py || fault="<failure/>"; '
    "echo \"<testsuite><testcase name='test_total'>$fault</testcase></testsuite>\" > {report}"
)
CODE = "def total():\n    return {}\n"
TEST = "def test_total():\n    assert total() == {}\n"
FILLER = "def f{0}(value):\n    return value + {0}\n\n\n"


def version(total: int) -> dict[str, str]:
    return {"cart.py": CODE.format(total), "tests/test_cart.py": TEST.format(total)}


def overhead(clone: Path) -> tuple[float, float]:
    """Seconds on the clock less the command's, and seconds of the processor."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    line = [PROGRAM, "prove", "--base=origin/main", "--run", COMMAND, "--format=json"]
    data = json.loads(subprocess.run(line, cwd=clone, capture_output=True).stdout)["data"]
    wall, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert (data["proved"], len(data["runs"])) == (True, 4), data
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return wall - sum(run["seconds"] for run in data["runs"]), used


def main() -> None:
    for size in (100, 10_000):
        files = {f"src/{n // 400}/{n // 20}/m{n}.py": FILLER.format(n) * 100 for n in range(size)}
        history = [commit("main", 0, files | version(1))]
        with imported([*history, commit("work", 1, version(2), "refs/heads/main")]) as folder:
            clone = ["git", "clone", "-qb", "work", "origin.git", "clone"]
            subprocess.run(clone, cwd=folder, check=True)
            # git reads every file again until its index is a second newer than they are.
            time.sleep(1)
            subprocess.run(["git", "status"], cwd=folder / "clone", capture_output=True, check=True)
            times = zip(*(overhead(folder / "clone") for _ in range(5)), strict=True)
            wall, used = map(statistics.median, times)
            print(f"{size:,} files, 4 runs: {wall:.2f} s, {used:.2f} s of processor", flush=True)


if __name__ == "__main__":
    main()
