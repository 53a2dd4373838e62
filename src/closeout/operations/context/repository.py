"""The repository that a run is about: its checkout and its provider."""

from __future__ import annotations

import os
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec import Struct

from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.errors import CloseoutError
from closeout.git.checkout import Checkout, find_root, is_git_folder
from closeout.git.ssh import real_host
from closeout.operations.context.environment import PROVIDER_FLAGS, Environment, Options
from closeout.providers.detection import Detection, detect, url_of
from closeout.providers.manual import Manual

if TYPE_CHECKING:  # Many commands need none of these, and they are slow to load.
    from closeout.git.history import History
    from closeout.git.span import Span
    from closeout.git.trees import Trees
    from closeout.git.uncommitted.working_tree import WorkingTree
    from closeout.providers.protocol import Provider


class Repository(Struct, frozen=True, dict=True):
    """The checkout, the provider, and the tools that read them.

    Each part is opened when it is first needed, since a gate can do without a checkout.
    """

    options: Options
    environment: Environment
    on_exit: ExitStack
    """Tidies up when the run ends."""

    def __post_init__(self) -> None:
        named = Path(self.options.repo_path)
        if not named.is_dir():
            problem = "is not a folder" if named.exists() else "does not exist"
            raise CloseoutError(
                f"{self.options.repo_path} {problem}.",
                "Pass --repo-path with the checkout that the work was done in.",
            )

    @cached_property
    def is_bare(self) -> bool:
        named = Path(self.options.repo_path)
        return self.options.may_be_bare and is_git_folder(named) and not (named / ".git").exists()

    @cached_property
    def optional_checkout(self) -> Checkout | None:
        named = Path(self.options.repo_path)
        root = named.resolve() if self.is_bare else find_root(named)
        if root is None:
            return None
        checkout = Checkout(root, self.environment.variables)
        self.on_exit.callback(checkout.hand_back)
        # What is left of a worktree that was removed must not pass for the checkout around it.
        if named.resolve() not in (root, Path.cwd()) and not checkout.tracks(named):
            raise CloseoutError(
                f"{named} is not a git repository, nor a tracked part of the one at {root}.",
                "Pass --repo-path with the checkout that the work was done in.",
            )
        return checkout

    @cached_property
    def checkout(self) -> Checkout:
        if self.optional_checkout is None:
            raise CloseoutError(
                f"{Path(self.options.repo_path).resolve()} is not a git repository.",
                "Run this in a checkout, or point --repo-path at one.",
            )
        git = self.optional_checkout.git
        for key, value in self.detection.git_settings():
            git.configure(key, value)
        if self.options.offline:
            git.stay_offline()
        return self.optional_checkout

    @cached_property
    def history(self) -> History:
        from closeout.git.history import History

        return History(self.checkout, self.environment.pipeline.host)

    @cached_property
    def trees(self) -> Trees:
        from closeout.git.trees import Trees

        return Trees.in_scratch(self.checkout, self.scratch)

    @cached_property
    def spans(self) -> dict[tuple[str, str], Span]:
        """The spans that were opened, by base and head, so that each is fetched once."""
        return {}

    @cached_property
    def worktree(self) -> WorkingTree:
        from closeout.git.uncommitted.working_tree import WorkingTree

        return WorkingTree(self.checkout, self.trees)

    @cached_property
    def detection(self) -> Detection:
        environment = self.environment
        return detect(
            self._remote_urls(),
            PROVIDER_FLAGS.get(self.options.provider),
            environment.servers,
            environment.pipeline,
            named=self.options.repository is not None,
            real_host=partial(real_host, environment.variables),
            connections=environment.connections,
        )

    @cached_property
    def provider(self) -> Provider:
        self.require()
        stand_in = None if self.detection.obstacle or self.is_manual else self.environment.stand_in
        return stand_in or self.detection.connect(self.environment.clock)

    @property
    def is_manual(self) -> bool:
        return self.detection.provider is ProviderName.MANUAL

    @property
    def manual(self) -> Manual:
        self.require()
        remote = self.optional_checkout.remote if self.optional_checkout else None
        return Manual(remote, self.detection.repository.remote_url)

    def require(self) -> None:
        """Raises an error unless a remote or a checkout says which repository this is."""
        if not self.detection.repository.remote_url:
            _ = self.checkout

    def path_of(self, name: str) -> str | None:
        """A path as git names it, if it lies in the checkout (or, with none, in --repo-path)."""
        found = self.optional_checkout
        root = found.root if found else Path(self.options.repo_path).resolve()
        path = Path(os.path.normpath(Path(name).absolute()))
        # The path as written comes first, so that a link in the checkout cannot redirect it.
        for candidate in (path, path.parent.resolve() / path.name):
            if name != "-" and candidate.is_relative_to(root):
                return candidate.relative_to(root).as_posix()
        return None

    @cached_property
    def scratch(self) -> Path:
        folder = TemporaryDirectory(prefix="closeout-", ignore_cleanup_errors=True)
        return Path(self.on_exit.enter_context(folder))

    def _remote_urls(self) -> list[str]:
        pipeline = self.environment.pipeline
        if named := self.options.repository:
            provider = PROVIDER_FLAGS.get(self.options.provider) or pipeline.provider
            return [url_of(named, provider, self.environment.servers)]
        if not self.options.follows_event and self.optional_checkout:
            return self.optional_checkout.remote_urls()
        return [pipeline.repository_url] if pipeline.repository_url else []
