"""Trial merges of a head into a commit of its base, and what each one shows."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct

from closeout.git.proofs.store import ABSENT, FILE_MODES, MARKER_SIZE, Diff, DiffEntry, Store

_OPEN, _MIDDLE, _CLOSE = (sign * MARKER_SIZE for sign in (b"<", b"=", b">"))


class TrialResult(Enum):
    """What a trial merge shows about the commit that the head was merged into."""

    NOTHING = auto()
    """The merge is clean and changes nothing."""
    WORK = auto()
    """The merge is clean, and the commit lacks some part of the change."""
    CONFLICTING_WORK = auto()
    """It conflicts, and the commit lacks some other part of the change."""
    CONFLICT = auto()
    """It conflicts, and nothing beside the conflicts looks undone."""


class Trial(Struct, frozen=True):
    """One merge to try: a head into a commit of its base."""

    onto: str
    head: str
    change: Diff
    """The head's own change, from the fork point."""


def judge(store: Store, trials: Sequence[Trial]) -> list[TrialResult]:
    """Runs the trial merges. A conflict is looked into, so that it cannot hide a revert."""
    trees = store.trees(trial.onto for trial in trials)
    merged = store.merges((trial.onto, trial.head) for trial in trials)
    merges = [merged[trial.onto, trial.head] for trial in trials]
    diffs = store.diffs(
        (trees[t.onto], m.tree) for t, m in zip(trials, merges, strict=True) if not m.clean
    )
    shown: list[TrialResult] = []
    texts: list[tuple[int, tuple[str, ...]]] = []
    for number, (trial, merge) in enumerate(zip(trials, merges, strict=True)):
        if merge.clean:
            shown.append(
                TrialResult.NOTHING if merge.tree == trees[trial.onto] else TrialResult.WORK
            )
            continue
        diff = diffs[trees[trial.onto], merge.tree]
        if _lacks_a_file(trial.change, diff, merge.conflicts):
            shown.append(TrialResult.CONFLICTING_WORK)
            continue
        shown.append(TrialResult.CONFLICT)
        for path, entry in diff.items():
            if _is_edit(entry):
                own = trial.change.get(path)
                texts.append((number, entry.blobs + (own.blobs if own and _is_edit(own) else ())))
    contents = store.contents([blobs for _, blobs in texts])
    for (number, _), (base, result, *sides) in zip(texts, contents, strict=True):
        if shown[number] is TrialResult.CONFLICT and (
            _undone_beside_conflicts(base, result) or (sides and _backed_out(base, *sides))
        ):
            shown[number] = TrialResult.CONFLICTING_WORK
    return shown


def _is_edit(entry: DiffEntry) -> bool:
    return FILE_MODES.issuperset(entry.modes)


def _lacks_a_file(change: Diff, diff: Diff, conflicts: frozenset[str]) -> bool:
    # A file that merges cleanly and has been edited since is left to the test of its lines.
    clean = ((entry, change.get(path)) for path, entry in diff.items() if path not in conflicts)
    if any(not (own and _is_edit(entry)) or entry.blobs[0] == own.blobs[0] for entry, own in clean):
        return True
    if any(ABSENT not in e.modes and e.modes[0] != e.modes[1] for e in diff.values()):
        return True
    # A file that the head deletes and the base has edited: git leaves it as the base has it.
    deleted = (path for path in conflicts if path in change and change[path].modes[1] == ABSENT)
    return any(path not in diff for path in deleted)


def _undone_beside_conflicts(base: bytes, result: bytes) -> bool:
    """Whether lines that the head replaced are back, with each conflict settled for the base.

    Lines that it only added may have been moved or dropped since, which is ordinary editing.
    """
    first, *conflicts = result.split(_OPEN)
    settled = [first]
    for text in conflicts:
        ours, _, rest = text.partition(b"\n")[2].partition(_MIDDLE)
        settled += [ours, rest.partition(_CLOSE)[2].partition(b"\n")[2]]
    lost = Counter(base.splitlines()) - Counter(b"".join(settled).splitlines())
    return any(line.strip() for line in lost)


def _backed_out(base: bytes, fork: bytes, head: bytes) -> bool:
    """Whether all that the head removes is there and none that it adds.

    A revert that shares a commit with an edit to the next line never merges cleanly.
    """
    now, before, after = (Counter(text.splitlines()) for text in (base, fork, head))
    removed = [line for line in before - after if line.strip()]
    return (
        bool(removed)
        and all(now[line] >= before[line] for line in removed)
        and all(now[line] <= before[line] for line in after - before if line.strip())
    )
