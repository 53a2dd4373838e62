"""The copy of the checkout in which the tests run. The checkout itself is only ever read."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from closeout.domain.proof.plan import Plan
from closeout.domain.proof.sides import Age, Side, Trial
from closeout.domain.source.paths import is_code, is_for_tests
from closeout.domain.work.scope import folders_of
from closeout.git.exporting import export, lend_history
from closeout.git.trees import Difference
from closeout.operations.inspect.local import LocalChange
from closeout.operations.prove.inventory import Inventory, Item
from closeout.operations.prove.mirror import Mirror

_MOST_NEIGHBOURS = 500


class Stage:
    """Holds any of the four combinations of old or new tests with old or new code."""

    def __init__(self, change: LocalChange, differences: Sequence[Difference], plan: Plan) -> None:
        repo = change.workspace.repo
        self._plan, self.checkout = plan, repo.checkout.root
        self.scratch = repo.scratch.resolve() / "prove"
        self.root = self.scratch / "copy" / (self.checkout.name or "root")
        self.root.mkdir(parents=True)
        tracked = repo.trees.folders(change.fork) | repo.trees.folders(change.tree)
        near = {folder for path in plan.changed(Side.CODE) for folder in ("", *folders_of(path))}
        self._inventory = Inventory(self.checkout, self.root, tracked, near, self.scratch.parent)
        self._inventory.add_folder()
        old = {each.path: each.old for each in differences if each.old}
        export(repo.trees, old, self.scratch / "old")
        self._changed = {each.path for each in differences}
        self._versions: dict[Age, dict[str, Item]] = {
            "old": {p: self._inventory.item_for(p, self.scratch / "old" / p) for p in old},
            "new": self._kept_aside([each.path for each in differences if each.new]),
        }
        if change.head:
            lend_history(repo.checkout, change.head, self.root)
        self._link_neighbours()
        self._mirror = Mirror(self.root, self.scratch / "trash")

    @property
    def stale(self) -> list[str]:
        return self._inventory.stale

    @property
    def test_files(self) -> list[str]:
        files = (path for path, item in self._inventory.items.items() if item.kind == "file")
        return [path for path in files if is_for_tests(path) and is_code(path)]

    def set_for(self, trial: Trial) -> None:
        """Also undoes whatever the last run wrote, so that no build outlives its source."""
        items = {p: item for p, item in self._inventory.items.items() if p not in self._changed}
        for path in self._changed:
            if item := self._versions[trial.age_of(self._plan.sides[path])].get(path):
                items[path] = item
        self._mirror.show(items, self._changed)

    def shunned_source(self, trial: Trial) -> bool:
        """Whether the last run is known to have read none of the changed source."""
        return self._mirror.shunned(
            [p for p in self._plan.source if p in self._versions[trial.code]]
        )

    def _kept_aside(self, paths: Sequence[str]) -> dict[str, Item]:
        """The new versions as they are now, since the user may go on editing during the runs."""
        items = {path: item for path in paths if (item := self._inventory.items.get(path))}
        for path, item in items.items():
            if item.kind == "file":
                aside = self.scratch / "new" / path
                aside.parent.mkdir(parents=True, exist_ok=True)
                items[path] = Item("file", str(shutil.copy(item.source, aside)))
        return items

    def _link_neighbours(self) -> None:
        """Keeps a path such as `../shared` working."""
        with suppress(PermissionError):
            names = {entry.name for entry in os.scandir(self.checkout.parent)}
            for name in names - {self.root.name} if len(names) <= _MOST_NEIGHBOURS else ():
                (self.root.parent / name).symlink_to(self.checkout.parent / name)
