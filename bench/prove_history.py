"""Runs `prove` on a repository's latest merged changes that touch both source and tests.

Usage: python bench/prove_history.py CLONE COMMAND COUNT [SKIP]

CLONE is a spare clone with its dependencies installed, since each change is checked out in it.
The changes are the commits on the first-parent line of `origin/HEAD`, less the first SKIP.
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from closeout.domain.source.paths import is_for_tests, is_sample, language_of

PROGRAM = Path(sys.executable).with_name("closeout")


def git(clone: str, *args: str) -> str:
    return subprocess.run(
        ["git", *args], cwd=clone, capture_output=True, check=True
    ).stdout.decode()


def changes(clone: str) -> Iterator[tuple[str, str]]:
    for line in git(clone, "log", "--first-parent", "--format=%h %s", "origin/HEAD").splitlines():
        commit, _, subject = line.partition(" ")
        paths = git(clone, "diff", "--name-only", f"{commit}^", commit).splitlines()
        code = [path for path in paths if language_of(path) and not is_sample(path)]
        if {is_for_tests(path) for path in code} == {True, False}:
            yield commit, subject


def main(clone: str, command: str, number: str, skip: str = "0") -> None:
    totals: Counter[str] = Counter()
    for commit, subject in islice(changes(clone), int(skip), int(skip) + int(number)):
        git(clone, "checkout", "--quiet", "--detach", commit)
        line = [PROGRAM, "prove", "--base=HEAD^", "--run", command, "--format=json"]
        envelope = json.loads(subprocess.run(line, cwd=clone, capture_output=True).stdout)
        data = envelope["data"]
        runs, findings = len(data.get("runs", ())), data.get("findings", ())
        result = "failed" if "error" in data else "proved" if data["proved"] else "not proved"
        totals.update([result, *(finding["kind"] for finding in findings), *["runs"] * runs])
        print(f"{commit} {result}, {runs} runs | {subject[:70]}")
        print(f"    {data.get('summary') or data['error']}")
        for each in findings:
            print(f"    {each['kind']} {each['path']}:{each['line']} {each['message']}")
        for each in data.get("unread", ()):
            print(f"    unread {each['path']}: {each['reason']}")
        sys.stdout.flush()
    print(dict(totals))


if __name__ == "__main__":
    main(*sys.argv[1:])
