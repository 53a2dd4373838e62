"""Counts a repository's merged, empty and reverted changes with git alone, beside `report`.

    python bench/report_counts.py REPOSITORY [COUNT] [ENVELOPE]

It imports nothing of closeout. It takes a revert's message at its word, and finds the others by
`git patch-id`, where closeout merges trees. ENVELOPE is a saved report of the same commits.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

MONTH = 30 * 86400


def git(folder: str, *args: str, stdin: bytes = b"") -> bytes:
    return subprocess.check_output(["git", "-C", folder, *args], input=stdin)


def patch_ids(folder: str, line: list[str], *options: str) -> dict[str, str]:
    patches = git(folder, "log", *line, "-U0", "--no-prefix", "--no-renames", *options)
    rows = git(folder, "patch-id", "--stable", stdin=patches).decode().splitlines()
    return {commit: patch for patch, commit in map(str.split, rows)}


def by_git(folder: str, count: int) -> dict[str, str]:
    line = ["--first-parent", f"-{count}", "--format=commit %H", "HEAD"]
    forward, backward = patch_ids(folder, line), patch_ids(folder, line, "-R")
    log = git(folder, "log", *line, "-z", "--format=%H %B").decode(errors="replace")
    messages = dict(entry.split(" ", 1) for entry in log.split("\0") if entry)
    commits = list(messages)
    dates = git(folder, "log", *line, "--format=%ct").split()
    times = dict(zip(commits, map(int, dates), strict=True))
    numbers = {}
    for commit, message in messages.items():
        own = re.search(r"^Merge pull request #(\d+)|\(#(\d+)\)$", message.partition("\n")[0])
        numbers[commit] = own and (own[1] or own[2])
    outcomes = {commit: "merged" if commit in forward else "merged-empty" for commit in commits}
    for place, commit in enumerate(commits):
        if outcomes[commit] != "merged":
            continue
        older, subject = commits[place + 1 :], messages[commit].partition("\n")[0]
        undone = [other for other in older if forward.get(other) == backward[commit]][:1]
        if not re.search("(?i)revert", subject):
            is_release = re.search("(?i)bump|release|version", subject)
            undone = [o for o in undone if times[commit] - times[o] <= MONTH and not is_release]
        named = re.findall(r"This reverts commit (\w{7,})", messages[commit])
        undone += [other for other in older if other.startswith(tuple(named))]
        if subject.lower().startswith("revert") and not undone:
            undone = [other for other in older if numbers[other] in re.findall(r"#(\d+)", subject)]
            title = re.findall(r'^Revert "(.+)"', subject)
            undone += [other for other in older if messages[other].startswith(tuple(title))][:1]
        outcomes |= dict.fromkeys(undone, "reverted")
    return outcomes


def by_closeout(folder: str, count: int, saved: str | None) -> dict[str, str]:
    flags = ["--repo-path", folder, "--offline", "--base=HEAD", f"--last={count}", "--format=json"]
    command = [sys.executable, "-m", "closeout", "report", *flags]
    envelope = json.loads(Path(saved).read_text() if saved else subprocess.check_output(command))
    return {change["commit"]: change["outcome"] for change in envelope["data"]["changes"]}


def main(folder: str, count: str = "500", saved: str | None = None) -> int:
    expected, found = by_git(folder, int(count)), by_closeout(folder, int(count), saved)
    print("git     ", dict(sorted(Counter(expected.values()).items())))
    print("closeout", dict(sorted(Counter(found.values()).items())))
    for commit in expected.keys() | found.keys():
        if expected.get(commit) != found.get(commit):
            subject = git(folder, "log", "-1", "--format=%h %s", commit).decode().strip()
            print(f"{subject}: git says {expected.get(commit)}, closeout {found.get(commit)}")
    return int(expected != found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
