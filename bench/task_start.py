"""Measures the processor time of the Azure task's first start on the Python route.

    python bench/task_start.py WHEELS VSIX [VSIX ...]

WHEELS is a folder with the dependencies of every extension. Each run starts from an empty tools
folder, installs with no package index, and gates one pull request on the fake Azure DevOps.
"""

import resource
import statistics
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from cleanup_scene import serve

from support.launcher import launch
from support.pipelines import Build

ROUNDS = 7


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def cold_and_warm(vsix: Path, wheels: Path) -> list[float]:
    with serve("azure", 1, 0) as scene, TemporaryDirectory() as name:
        folder, forge = Path(name), scene.forge
        zipfile.ZipFile(vsix).extractall(folder)
        (pull,) = forge.pulls.values()
        forge.check(pull.head_sha, "tests", "success")
        env = {"AGENT_TOOLSDIRECTORY": str(folder / "tools"), "HOME": name}
        env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_CONFIG_FILE": "/dev/null"}
        build = Build(folder / "agent", forge, None, pull, runtime="python", checksTimeout="1s")
        times = []
        for _ in ("cold", "warm"):
            before = processor_seconds()
            process = launch(folder / "task", build, forge, env=env)
            log = process.communicate()[0]
            if process.returncode:
                sys.exit(f"The gate of {vsix} failed:\n{log}")
            times.append(processor_seconds() - before)
        return times


def main() -> str | None:
    if len(sys.argv) < 3:
        return __doc__
    wheels, *extensions = (Path(name).resolve() for name in sys.argv[1:])
    rounds = [[cold_and_warm(vsix, wheels) for vsix in extensions] for _ in range(ROUNDS)]
    for vsix, runs in zip(extensions, zip(*rounds, strict=True), strict=True):
        cold, warm = map(statistics.median, zip(*runs, strict=True))
        print(f"{vsix.name}: {cold:.1f} s cold, {warm:.1f} s warm")
    return None


if __name__ == "__main__":
    sys.exit(main())
