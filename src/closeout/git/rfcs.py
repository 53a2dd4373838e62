"""RFCs as a commit holds them."""

from collections.abc import Iterable

from closeout.domain.limits import LARGEST_DOCUMENT, too_large
from closeout.domain.rfc import names
from closeout.domain.rfc.document import Rfc, likeliest
from closeout.git.blobs import read_all, sizes_of
from closeout.git.checkout import Checkout
from closeout.git.markdown_history import Version, files_at
from closeout.parsers.rfc import Page
from closeout.parsers.text import Warn

_BATCH = 64


class RfcsAtCommit:
    """The Markdown files of one commit, and the means to read any version of any file."""

    def __init__(self, checkout: Checkout, commit: str, warn: Warn | None = None) -> None:
        self._run, self._warn = checkout.git.run, warn
        every = files_at(checkout, commit)
        self.files = {path: file for path, file in every.items() if names.is_markdown(path)}
        self._plans = names.Plans(self.files)

    def read(self, versions: Iterable[Version]) -> dict[Version, Rfc]:
        """Parses these versions of RFC files, without the tasks of any plan beside them."""
        wanted, found = list(dict.fromkeys(versions)), dict[Version, Rfc]()
        sizes = sizes_of(self._run, (version.blob for version in wanted))
        if large := [version for version in wanted if sizes[version.blob] > LARGEST_DOCUMENT]:
            raise too_large(large[0].path, LARGEST_DOCUMENT)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            raw = read_all(self._run, {version.blob for version in batch})
            for version in batch:
                found[version] = Page(raw[version.blob], version.path, self._warn).rfc()
        return found

    def with_plans(self, paths: Iterable[str]) -> dict[str, Rfc]:
        plans = {path: self._plans.of(path) for path in paths}
        read = self.read(self.files[path] for pair in plans.items() for path in pair if path)
        return {
            path: read[self.files[path]].planned_in(read[self.files[plan]] if plan else None)
            for path, plan in plans.items()
        }

    def of_branch(self, branch: str | None) -> Rfc | None:
        """The RFC that a branch is named after. Among several, one that has been begun wins."""
        paths = [p for p in names.files_of_branch(branch, self.files) if not names.is_plan(p)]
        found = [rfc for rfc in self.with_plans(paths).values() if rfc.field]
        return likeliest(found)
