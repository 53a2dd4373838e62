"""Measures `report`: beside `inspect`, at ten times the size, and in requests to GitHub.

    python bench/report.py [REPOSITORY]

Without a repository it makes histories of 1,000 and 10,000 changes to Python modules and their
tests. With one, it reads the last 1,000 changes, so there must be more than that. Memory is read
from Linux's /proc.
"""

import contextlib
import json
import random
import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from cleanup_meter import measure
from cleanup_scene import serve

from support.history import ANN, BY_CLAUDE, COPILOT, History

CLOSEOUT = [sys.executable, "-m", "closeout"]
SAMPLE = 50
MODULES, FUNCTIONS = 200, 12


class Cost(NamedTuple):
    seconds: float
    processor: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.processor:.1f} s of processor time"


def make_history(path: Path, size: int) -> Path:
    """Each change edits a module and its tests. Of a hundred, one is empty, one skips a test, and
    one takes back the one before."""
    history, dice = History(path), random.Random(1)
    values = [[0] * FUNCTIONS for _ in range(MODULES)]

    def files(module: int, mark: str = "") -> dict[str, str]:
        rows = list(enumerate(values[module]))
        code = (f"def step_{n}(total):\n    return total + {value}\n" for n, value in rows)
        tests = (f"def test_step_{n}():\n    assert step_{n}(0) == {value}\n" for n, value in rows)
        return {
            f"app/part_{module}.py": "\n\n".join(code),
            f"tests/test_part_{module}.py": f"import pytest\n\n{mark}" + "\n\n".join(tests),
        }

    history.commit("Begin", {k: v for module in range(MODULES) for k, v in files(module).items()})
    module = place = before = 0
    for n in range(1, size + 1):
        title, edits = f"Change {n}", {}
        if n % 100 == 50:
            values[module][place] = before
            title, edits = f'Revert "Change {n - 1}"', files(module)
        elif n % 100:
            module, place = dice.randrange(MODULES), dice.randrange(FUNCTIONS)
            before, values[module][place] = values[module][place], n
            edits = files(module, "@pytest.mark.skip\n" if n % 100 == 25 else "")
        message = f"{title} (#{n})\n\nThe step adds another amount.{BY_CLAUDE * (n % 3 == 1)}"
        history.commit(message, edits, by=ANN if n % 3 else COPILOT)
    return history.write()


def resident(pid: int) -> int:
    """The memory of a process and all below it, with a page that they share counted once."""
    total = 0
    with contextlib.suppress(OSError):
        found = re.search(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
        total = int(found[1]) * 1024 if found else 0
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(resident(int(child)) for child in children.read_text().split())
    return total


def run(*flags: str, watch: bool = False) -> Cost:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, before, peak = time.perf_counter(), used(), 0
    with subprocess.Popen([*CLOSEOUT, *flags], stdout=subprocess.DEVNULL) as process:
        while watch and process.poll() is None:
            peak = max(peak, resident(process.pid))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"closeout {' '.join(flags)} exited with {process.returncode}")
    return Cost(time.perf_counter() - started, used() - before, peak)


def report(repository: Path, size: int, folder: Path) -> Cost:
    saved = folder / "report.json"
    files = (f"--envelope={saved}", f"--html={folder / 'report.html'}")
    where = (f"--repo-path={repository}", "--offline", "--base=HEAD", f"--last={size}")
    cost = run("report", *where, *files, watch=True)
    changes = json.loads(saved.read_text())["data"]["changes"]
    judged = sum(bool(change["passed"] or change["broken"]) for change in changes)
    print(f"report, {judged:,} of {size:,} judged: {cost}, {cost.peak_bytes / 1e6:.0f} MB at most")
    return cost


def beside_inspect(repository: Path, folder: Path) -> Cost:
    """`inspect` runs on an evenly spread sample, and its time is scaled to all the changes."""
    ours, step = report(repository, 1000, folder), 1000 // SAMPLE
    costs = [
        run("inspect", f"--repo-path={repository}", f"--base=HEAD~{n + 1}", f"--head=HEAD~{n}")
        for n in range(3, 1000, step)
    ]
    theirs = Cost(*(step * sum(column) for column in zip(*costs, strict=True)))
    print(f"inspect on each, from {SAMPLE} of them: {theirs}")
    shares = ours.seconds / theirs.seconds, ours.processor / theirs.processor
    print("  report takes {:.1%} of the time, and {:.1%} of the processor time".format(*shares))
    return ours


def requests_to_github() -> None:
    with serve("github", 1000, 0) as scene:
        flags = [
            "report",
            "--repository",
            scene.forge.clone_url,
            "--last=1000",
            "--envelope=r.json",
        ]
        cost = measure(scene, [*CLOSEOUT, *flags], {})
        data = json.loads((scene.folder / "r.json").read_text())["data"]
        writes = sum(request.is_write for request in scene.forge.requests)
    print(
        f"GitHub, {len(data['changes']):,} pull requests with {len(data['unread'])} unread: "
        f"{cost.requests} API requests, {writes} of them writes, and {cost.git_requests} by git"
    )


def main(repository: str | None = None) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        if repository:
            beside_inspect(Path(repository), folder)
            return
        small = beside_inspect(make_history(folder / "small.git", 1000), folder)
        large = report(make_history(folder / "large.git", 10_000), 10_000, folder)
        ratios = (big / little for big, little in zip(large, small, strict=True))
        print(
            "  {:.1f} times the time, {:.1f} the processor time, {:.1f} the memory".format(*ratios)
        )
    requests_to_github()


if __name__ == "__main__":
    main(*sys.argv[1:])
