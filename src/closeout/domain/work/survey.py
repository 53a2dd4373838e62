"""Sorts a worktree's uncommitted edits into the run's work and what is left out."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from msgspec import Struct

from closeout.domain.secrets.leaks import Leak
from closeout.domain.work.edits import (
    Edit,
    Version,
    changes_only_mode,
    intended,
    is_only_in_index,
)
from closeout.domain.work.leftovers import Kind, Leftover, Leftovers, Tree, is_agent_config
from closeout.domain.work.scope import WorkScope, folders_of

SET_UP = "It was like this before the run began."
_IGNORED = "The policy's ignore-paths covers it."
_WORKTREE = "It is a linked worktree of this repository."
_CLONE = "It is a clone of another repository, with no work in it."
_UNTRACKED = "It was kept out of git on purpose."
_LINE_ENDS = "Only its line ends differ, as they do in a fresh checkout."
_RESET = "It only puts an agent's configuration back to the base's version."
_NOT_ASKED_FOR = "No --add-paths matches it."
_MODE = "Only its mode changed, and no `begin` shows that the run did that."
_FEW_FILES = 20
"""More than this in one folder were hardly written by hand."""
_SOURCE = (
    *(".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".scala"),
    *(".cs", ".rb", ".php", ".swift", ".c", ".cc", ".cpp", ".h", ".sh", ".ps1", ".md"),
)


class Disk(Tree, Protocol):
    """What has to be looked up in the worktree. Each is asked as seldom as can be."""

    def versions(self, edits: Sequence[Edit]) -> Mapping[str, Version]: ...

    def versions_at(self, commit: str, paths: Sequence[str]) -> Mapping[str, Version]: ...

    def as_checked_out(self, edits: Sequence[Edit]) -> Collection[str]:
        """The edits whose bytes are what a checkout writes, though git calls them modified."""
        ...

    def is_forced_in(self, path: str) -> bool:
        """Whether a file is staged although git would ignore it."""
        ...

    def is_worktree(self, folder: str) -> bool: ...

    def is_untouched_clone(self, folder: str) -> bool: ...

    def predates(self, path: str, moment: datetime) -> bool: ...

    def read(self, edits: Sequence[Edit]) -> tuple[Collection[str], Mapping[str, Leak]]:
        """The files that are closeout's own output, and the secret that each other one adds."""
        ...


class Survey(Struct, frozen=True):
    """A working tree's edits, sorted into work and what is left out."""

    work: tuple[Edit, ...] = ()
    left_out: tuple[tuple[str, str], ...] = ()
    """Each path or folder, with the reason."""
    worth_saving: tuple[Edit, ...] = ()
    """Edits that are left out, though they may be the run's work."""
    doubtful: tuple[tuple[str, str], ...] = ()
    """Leftovers that may have been written on purpose, each with the reason."""
    beside_work: tuple[Edit, ...] = ()
    """Leftovers in a folder that committing the work turns into a tracked one."""
    modes_only: tuple[Edit, ...] = ()
    """Changes of mode that may be set-up's, when nothing else is uncommitted."""
    only_in_index: tuple[Edit, ...] = ()
    credentials: tuple[tuple[str, str], ...] = ()
    """New files that are left out for what they hold, each with the reason."""
    source_with_secrets: tuple[str, ...] = ()
    """Those of them that are source code, which the rest of the work probably needs."""
    leaks: tuple[Leak, ...] = ()
    """Secrets that `work` adds to tracked files."""

    @property
    def paths(self) -> list[str]:
        return [edit.path for edit in self.work]


def survey(edits: Iterable[Edit], scope: WorkScope, disk: Disk) -> Survey:
    return _Sorting(edits, scope, disk).run()


class _Sorting:
    def __init__(self, edits: Iterable[Edit], scope: WorkScope, disk: Disk) -> None:
        self._scope, self._disk = scope, disk
        self._edits = [edit for edit in edits if edit.path not in scope.given]
        self._reasons: dict[str, str] = {}
        self._credentials: dict[str, str] = {}
        self._doubtful: dict[Leftover, list[Edit]] = {}
        self._saved: list[Edit] = []
        self._leftovers = Leftovers(disk)

    def run(self) -> Survey:
        scope, disk = self._scope, self._disk
        self._leave_out(_IGNORED, lambda e: scope.is_ignored(e.path))
        self._leave_out(_WORKTREE, lambda e: e.is_folder and disk.is_worktree(e.path))
        self._leave_out(_WORKTREE, lambda e: e.is_new and e.path in scope.worktrees)
        self._leave_out_leftovers()
        only_in_index = self._take_only_in_index()
        self._leave_out_what_was_there()
        self._leave_out(
            _CLONE, lambda e: e.is_folder and e.is_new and disk.is_untouched_clone(e.path)
        )
        self._leave_out_doubtful_leftovers()
        self._leave_out_what_tools_changed()
        leaks = self._leave_out_by_content()
        limited = scope.add_paths is not None
        unasked = self._leave_out(
            _NOT_ASKED_FOR, lambda e: limited and not scope.is_asked_for(e.path)
        )
        modes_only = self._leave_out(_MODE, lambda _: True) if self._only_modes_changed() else []
        return Survey(
            work=tuple(self._edits),
            left_out=folded(self._reasons, [e.path for e in self._edits], disk),
            worth_saving=(*unasked, *modes_only, *self._saved),
            doubtful=tuple((found.path, found.reason) for found in self._doubtful),
            beside_work=self._beside_work(),
            modes_only=tuple(modes_only),
            only_in_index=tuple(only_in_index),
            credentials=tuple(self._credentials.items()),
            source_with_secrets=tuple(filter(_is_source, self._credentials)),
            leaks=tuple(leaks[edit.path] for edit in self._edits if edit.path in leaks),
        )

    def _take(self, test: Callable[[Edit], bool]) -> list[Edit]:
        taken: list[Edit] = []
        kept: list[Edit] = []
        for edit in self._edits:
            (taken if test(edit) else kept).append(edit)
        self._edits = kept
        return taken

    def _leave_out(self, reason: str, test: Callable[[Edit], bool]) -> list[Edit]:
        taken = self._take(test)
        self._reasons |= {edit.path: reason for edit in taken}
        return taken

    def _leave_out_leftovers(self) -> None:
        scope, leftovers = self._scope, self._leftovers

        def is_leftover(edit: Edit) -> bool:
            found = leftovers.of(edit.path) if edit.is_new else None
            if found is None or found.kind is Kind.DOUBTFUL:
                return False
            if found.kind is Kind.CREDENTIALS:
                if scope.allows_secrets(edit.path):
                    return False
                self._credentials[found.path] = found.reason
            elif scope.is_asked_for(edit.path) or (
                edit.is_staged
                and (found.kind is Kind.TOOL_FILE or self._disk.is_forced_in(edit.path))
            ):
                return False
            self._reasons[found.path] = found.reason
            return True

        self._take(is_leftover)

    def _leave_out_doubtful_leftovers(self) -> None:
        """Leaves out the files that are probably leftovers.

        One that was staged, or that has the name of a deleted file, is there on purpose.
        """
        moved = {_name(edit.path) for edit in self._edits if not edit.on_disk}
        groups = self._doubtful
        for edit in (e for e in self._edits if e.is_new and not e.is_staged):
            found = self._leftovers.of(edit.path)
            if found and not (_name(edit.path) in moved or self._scope.is_asked_for(edit.path)):
                groups.setdefault(found, []).append(edit)
        for found, edits in groups.items():
            self._reasons[found.path] = found.reason
            self._saved += edits if found.path.endswith("/") and len(edits) <= _FEW_FILES else []
        taken = {edit.path for edits in groups.values() for edit in edits}
        self._take(lambda edit: edit.path in taken)

    def _beside_work(self) -> tuple[Edit, ...]:
        return tuple(
            edit
            for found, edits in self._doubtful.items()
            if any(work.path.startswith(found.path) for work in self._edits)
            for edit in edits
        )

    def _take_only_in_index(self) -> list[Edit]:
        scope = self._scope
        on_disk = self._disk.versions([e for e in self._edits if e.is_staged and e.unstaged])
        taken = self._take(lambda e: e.path in on_disk and is_only_in_index(e, on_disk[e.path]))
        wanted = (e for e in taken if scope.add_paths is None or scope.is_asked_for(e.path))
        return [
            edit for edit in wanted if not scope.is_swept_in(edit.path, edit.head, edit.in_index)
        ]

    def _leave_out_what_was_there(self) -> None:
        scope, disk = self._scope, self._disk
        recorded = scope.set_up.files if scope.set_up else {}
        known = [e for e in self._edits if e.path in recorded or e.path in scope.untracked]
        on_disk = disk.versions(known)
        now = {edit.path: intended(edit, on_disk[edit.path]) for edit in known}

        def is_set_ups(edit: Edit) -> bool:
            if edit.path in recorded:
                return now[edit.path] in recorded[edit.path]
            unread = edit.is_new and not edit.is_staged and scope.was_there_unread(edit.path)
            return bool(unread and scope.set_up and disk.predates(edit.path, scope.set_up.at))

        def stayed_on_disk(edit: Edit) -> bool:
            loose = edit.is_new and not edit.is_staged and edit.path in scope.untracked
            return loose and now[edit.path] == scope.untracked[edit.path]

        self._leave_out(SET_UP, is_set_ups)
        self._leave_out(_UNTRACKED, stayed_on_disk)

    def _leave_out_what_tools_changed(self) -> None:
        scope, disk = self._scope, self._disk
        unasked = [edit for edit in self._edits if not scope.is_asked_for(edit.path)]
        fresh = disk.as_checked_out([e for e in unasked if not (e.is_new or e.is_staged)])
        self._leave_out(_LINE_ENDS, lambda edit: edit.path in fresh)
        configs = [edit for edit in unasked if is_agent_config(edit.path)]
        on_disk, paths = disk.versions(configs), [edit.path for edit in configs]
        bases = [disk.versions_at(base, paths) for base in scope.bases()] if paths else []
        reset = {path for path in paths for base in bases if base[path] == on_disk[path]}
        # Where HEAD has the base's version too, an edit is no way back to it.
        reset -= {edit.path for edit in configs if on_disk[edit.path] == edit.head}
        self._leave_out(_RESET, lambda edit: edit.path in reset)

    def _leave_out_by_content(self) -> Mapping[str, Leak]:
        ours, leaks = self._disk.read(self._edits)
        self._take(lambda edit: edit.path in ours)
        for edit in self._take(lambda edit: edit.is_new and edit.path in leaks):
            leak = leaks[edit.path]
            reason = f"It holds {leak.kind}, on line {leak.line}."
            self._reasons[edit.path] = self._credentials[edit.path] = reason
            # Any other file may hold more secrets than those that can be recognised and masked.
            self._saved += [edit] if _is_source(edit.path) else []
        return leaks

    def _only_modes_changed(self) -> bool:
        scope, edits = self._scope, self._edits
        if scope.set_up or scope.add_paths or any(e.is_new or e.is_staged for e in edits):
            return False
        on_disk = self._disk.versions(edits)
        return all(changes_only_mode(edit, on_disk[edit.path]) for edit in edits)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_source(path: str) -> bool:
    return path.lower().endswith(_SOURCE)


def folded(
    reasons: Mapping[str, str], kept: Iterable[str], tree: Tree
) -> tuple[tuple[str, str], ...]:
    """One entry for each new folder of several files that is left out whole, for one reason."""
    if not reasons:
        return ()
    within: defaultdict[str, list[str | None]] = defaultdict(list)
    for path, reason in [*reasons.items(), *((path, None) for path in kept)]:
        for folder in folders_of(path):
            within[folder].append(reason)
    whole = {
        folder
        for folder, each in within.items()
        if len(each) > 1 and len(set(each)) == 1 and each[0] and not tree.is_tracked(folder[:-1])
    }
    entries = {
        next((folder for folder in folders_of(path) if folder in whole), path): reason
        for path, reason in reasons.items()
    }
    return tuple(sorted(entries.items()))
