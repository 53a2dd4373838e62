"""Measures the stale cleanup against the fake GitHub and Azure DevOps, on loopback.

    python bench/cleanup.py [--sizes 100 1000] [--providers github] [--paced] [--every-reason]
                            [--proofs] [--earlier CHECKOUT] [--peer INDEX_JS]

Every pull request is in scope, and one in ten is stale. Of the rest, half were opened yesterday,
and half are old with a person's comment from yesterday. The phases are a dry run, an apply that
marks, and an apply that closes ten days later. An apply's figures leave out the dry run that made
its plan. What was marked or closed is read from the fake.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from cleanup_meter import Cost, FailedRunError
from cleanup_scene import PROVIDERS, Scene, serve
from cleanup_tools import Closeout, Peer

Tool = Closeout | Peer
_COLUMNS = {
    "Provider": "<8",
    "Open": ">6",
    "Tool": "<15",
    "Phase": "<7",
    "Requests": ">8",
    "Git": ">3",
    "Points": ">6",
    "Seconds": ">7",
    "Peak MB": ">7",
    "Result": "<22",
}


def phases(tool: Tool, scene: Scene) -> Iterator[tuple[str, Cost, str, set[int]]]:
    cost, planned = tool.plan(scene)
    if any(request.is_write for request in scene.forge.requests):
        raise FailedRunError(f"The dry run of {tool.name} sent a write.")
    yield "dry run", cost, "planned", planned
    yield "mark", tool.apply(scene), "marked", scene.marked()
    scene.age_marks(days=10)
    tool.prepare(scene)
    yield "close", tool.apply(scene), "closed", scene.closed()


def show(*cells: object) -> None:
    padded = (format(str(cell), form) for cell, form in zip(cells, _COLUMNS.values(), strict=True))
    print(f"| {' | '.join(padded)} |", flush=True)


def run(tool: Tool, provider: str, size: int, delay: float) -> bool:
    """Print a row for each phase. Return whether each took the stale ones and no others."""
    exact = True
    with serve(provider, size, delay) as scene:
        for phase, cost, verb, taken in phases(tool, scene):
            result = f"{len(taken & scene.stale)} of {len(scene.stale)} {verb}"
            if wrong := taken - scene.stale:
                result += f", and {len(wrong)} not stale"
            exact &= taken == scene.stale
            counts = (cost.requests, cost.git_requests, cost.points or "-")
            figures = (f"{cost.seconds:.2f}", f"{cost.peak_bytes / 1e6:.0f}")
            show(provider, size, tool.name, phase, *counts, *figures, result)
    return exact


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1000, 10000])
    parser.add_argument("--providers", nargs="+", choices=PROVIDERS, default=list(PROVIDERS))
    parser.add_argument("--delay", type=float, default=0.05, help="seconds for each request")
    parser.add_argument("--paced", action="store_true", help="also run with writes paced")
    parser.add_argument("--every-reason", action="store_true", help="also run with all of them on")
    parser.add_argument("--proofs", action="store_true", help="also run with git's proofs on")
    parser.add_argument("--earlier", type=Path, help="a checkout of another version, to run too")
    parser.add_argument("--peer", type=Path, help="the entry script of actions/stale")
    options = parser.parse_args()
    if options.peer and not options.peer.is_file():
        parser.error(f"{options.peer} is not a file")
    return options


def main() -> int:
    options, exact = parse(), True
    show(*_COLUMNS)
    show(*("-" * int(form[1:]) for form in _COLUMNS.values()))
    with TemporaryDirectory() as bytecode:
        ours = [Closeout(bytecode), *([Closeout(bytecode, paced=True)] if options.paced else [])]
        ours += [Closeout(bytecode, every_reason=True)] if options.every_reason else []
        ours += [Closeout(bytecode, proofs=True)] if options.proofs else []
        if options.earlier:
            source = options.earlier.resolve() / "src"
            ours += [replace(tool, source=source) for tool in ours if not tool.every_reason]
        for provider in options.providers:
            for tool in ours:
                with serve(provider, 10, 0) as scene:  # compiles every module that a run loads
                    list(phases(tool, scene))
            for size in options.sizes:
                for tool in ours:
                    exact &= run(tool, provider, size, options.delay)
                if options.peer and provider == "github":
                    run(Peer(options.peer.resolve()), provider, size, options.delay)
    return 0 if exact else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FailedRunError as failure:
        sys.exit(str(failure))
