"""A checkout: its refs, its reflogs and its remote's address."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from closeout.domain.work.reflog import Entry
from closeout.git.config_overrides import written_url
from closeout.git.runner import Git, encode, failure

_ONLY_HASHES = re.compile(r"(?:\^?[0-9a-f]{40}(?:[0-9a-f]{24})?(?:\n|\.\.\.|\Z))+")


def find_root(path: Path) -> Path | None:
    folder = path.resolve()
    return next((p for p in (folder, *folder.parents) if (p / ".git").exists()), None)


def is_git_folder(path: Path) -> bool:
    """Whether it holds a repository's own files, as a bare repository does."""
    return (path / "HEAD").is_file() and (path / "objects").is_dir() and (path / "refs").is_dir()


class Checkout:
    """A repository with a working tree, and the plain facts about it."""

    def __init__(self, root: Path, environ: Mapping[str, str], own_dir: Path | None = None) -> None:
        self.root = root
        self._environ = environ
        self._walks: dict[object, list[str]] = {}
        self._logs: dict[tuple[str, bytes], list[Entry]] = {}
        """The entries of each ref's log, for as long as its file stays the same."""
        self._seen: set[str] = set()
        """The commits that git has found here. None goes away during a run."""
        self.git = Git(root, environ, own_dir)
        self.git_dir = self.git.common_dir
        names = [
            m[1] for _, k, _ in self.git.settings if (m := re.fullmatch(r"remote\.(.+)\.url", k))
        ]
        self.remote = "origin" if "origin" in names else next(iter(names), None)

    def submodules(self) -> dict[str, "Checkout"]:
        """The submodules that are checked out. Each has a config of its own to override."""
        if not (self.root / ".gitmodules").is_file():
            return {}
        rows = self.git.run("ls-files", "--stage", "-z").text.split("\0")
        paths = (row.partition("\t")[2] for row in rows if row.startswith("160000"))
        return {path: inner for path in paths if (inner := self.inside(path))}

    def inside(self, folder: str) -> "Checkout | None":
        """The repository whose root is this folder, if there is one."""
        root = self.root / folder
        return Checkout(root, self._environ) if (root / ".git").exists() else None

    def linked(self, root: Path, own_dir: Path) -> "Checkout":
        """Another worktree of this repository."""
        return Checkout(root, self._environ, own_dir)

    @cached_property
    def own_dir(self) -> Path:
        """The folder with this worktree's HEAD and index. `git_dir` has what all of them share."""
        if self.root / ".git" == self.git_dir:
            return self.git_dir
        return Path(self.git.run("rev-parse", "--absolute-git-dir").text)

    def tracks(self, folder: Path) -> bool:
        return bool(self.git.run("ls-files", "--", str(folder.resolve())).raw)

    def remote_urls(self) -> list[str]:
        """The remote's URL as written, then as the user's `url.<base>.insteadOf` rewrites it."""
        if self.remote is None:
            return []
        written = written_url(self.git.settings, self.remote)
        return list(dict.fromkeys([written, self.git.url_of(self.remote)]))

    def commit(self, revision: str) -> str | None:
        if not revision or revision in self._seen:
            return revision or None
        found = self.git.attempt(
            "rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
        if found.code or found.text.startswith("^"):
            return None
        self._seen.add(found.text)
        return found.text

    def tree_of(self, commit: str) -> str:
        return self.git.run("rev-parse", f"{commit}^{{tree}}").text

    def head(self) -> str | None:
        return self._head[0]

    def branch(self) -> str | None:
        return self._head[1]

    def move_head(self, *args: str, env: Mapping[str, str] | None = None) -> None:
        """Runs a git command that moves HEAD. Every such one must, as HEAD is read only once."""
        vars(self).pop("_head", None)
        vars(self).pop("_log_of_head", None)
        self.git.run(*args, env=env)

    @cached_property
    def _head(self) -> tuple[str | None, str | None]:
        both = self.git.attempt("rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--")
        if found := re.fullmatch(r"(\w+)\n(?:HEAD|refs/heads/(.+))\n--", both.text):
            self._seen.add(found[1])
            return found[1], found[2]
        # A branch with no commit yet, or a tag that is named HEAD.
        return self.commit("HEAD"), self.branch_at("HEAD")

    def branch_at(self, head: str) -> str | None:
        name = self.git.attempt("symbolic-ref", "--quiet", head).text
        return name.removeprefix("refs/heads/") or None

    def is_branch_name(self, name: str) -> bool:
        reserved = name.startswith("-") or name in ("HEAD", "@") or "\0" in name
        return not reserved and not self.git.attempt("check-ref-format", f"refs/heads/{name}").code

    def _refs(self, prefix: str, *options: str) -> dict[str, str]:
        rows = self.git.lines("for-each-ref", "--format=%(objectname) %(refname)", *options, prefix)
        pairs = (row.partition(" ") for row in rows)
        return {n: sha for sha, _, ref in pairs if (n := ref.removeprefix(prefix)) != "HEAD"}

    def local_branches(self, *options: str) -> dict[str, str]:
        return self._refs("refs/heads/", *options)

    def tracking_branches(self, *options: str) -> dict[str, str]:
        return self._refs(f"refs/remotes/{self.remote}/", *options) if self.remote else {}

    def cuts(self) -> frozenset[str]:
        """The commits at which a shallow clone's history stops."""
        shallow = self.git_dir / "shallow"
        return frozenset(shallow.read_text().split() if shallow.exists() else ())

    def recorded_default(self) -> str | None:
        if self.remote is None:
            return None
        prefix = f"refs/remotes/{self.remote}/"
        found = self.git.attempt("symbolic-ref", "--quiet", f"{prefix}HEAD")
        return found.text.removeprefix(prefix) or None

    def own_email(self) -> str | None:
        """The address that a commit made here would carry, if the user has set one."""
        found = self.git.attempt("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
        address = re.search(r"<(.+)>", found.text)
        return address[1].casefold() if address else None

    def reflog(self, ref: str) -> list[Entry]:
        """A ref's log, oldest first. It is empty where there is none."""
        if ref == "HEAD":
            return list(self._log_of_head)
        if not ref.startswith("refs/") or (self.git_dir / "reftable").exists():
            return self._log(ref)
        file = self.git_dir / "logs" / ref
        if not file.is_file():
            return []
        key = (ref, file.read_bytes())
        if key not in self._logs:
            self._logs[key] = self._log(ref)
        return list(self._logs[key])

    @cached_property
    def _log_of_head(self) -> list[Entry]:
        return self._log("HEAD")

    def _log(self, ref: str) -> list[Entry]:
        log = self.git.attempt("log", "-g", "-z", "--date=unix", "--format=%H %gd %gs", ref, "--")
        rows = (re.match(r"(\w+) \S*@\{(\d+)\} (.*)", row) for row in log.text.split("\0"))
        return [Entry(m[1], _time(m[2]), m[3]) for m in rows if m][::-1]

    def contains(self, descendant: str, ancestor: str) -> bool:
        if descendant == ancestor:
            return True
        output = self.git.attempt("merge-base", "--is-ancestor", ancestor, descendant)
        if output.code > 1:
            raise failure("merge-base", output)
        return output.code == 0

    def commits(self, tip: str, *without: str | None, options: tuple[str, ...] = ()) -> list[str]:
        """The commits that `tip` has and none of `without` has, newest first."""
        return self._walk([tip], without, "--topo-order", *options)

    def outside(self, commits: Sequence[str], *of: str | None) -> list[str]:
        """Those of the commits that none of `of` has, in the order given."""
        if all(sha in of for sha in commits):
            return []
        if not any(of):
            return list(commits)
        # The order plays no part here. Asking as `commits` does lets the two share a walk.
        beyond = set(self._walk(commits, of, "--topo-order"))
        return [sha for sha in commits if sha in beyond]

    def apart(self, one: str, other: str) -> list[str]:
        """The commits that one of the two has and the other has not."""
        return self._walk([f"{one}...{other}"], [])

    def _walk(self, tips: Sequence[str], without: Sequence[str | None], *options: str) -> list[str]:
        """Runs `git rev-list`, and keeps the answer until the history is deepened."""
        ends = [sha for sha in without if sha]
        revisions = "\n".join([*tips, *(f"^{sha}" for sha in ends)])
        key = (revisions, options, self.cuts())
        if key not in self._walks or not _ONLY_HASHES.fullmatch(revisions):
            self._walks[key] = self.git.lines(
                "rev-list", *options, "--stdin", stdin=encode(revisions)
            )
        return list(self._walks[key])

    def present(self, commits: Iterable[str]) -> list[str]:
        """Those of the commits that are here, in the order given."""
        found = list(commits)
        if not self._seen.issuperset(found):
            rows = self.git.lines("cat-file", "--batch-check", stdin=encode("\n".join(found)))
            found = [row.split()[0] for row in rows if " commit " in row]
            self._seen.update(found)
        return found

    def authorship(self, commits: Sequence[str]) -> dict[str, tuple[str, datetime]]:
        """Each commit's author and commit time."""
        if not commits:
            return {}
        names = encode("\n".join(commits))
        rows = self.git.lines("log", "--no-walk", "--format=%H %ct %ae", "--stdin", stdin=names)
        fields = (row.split(" ", 2) for row in rows)
        return {sha: (email.casefold(), _time(at)) for sha, at, email in fields}

    def parents(self, commit: str) -> list[str]:
        # The object itself still names its parents when a shallow clone hides them.
        header = self.git.run("cat-file", "commit", commit).text.partition("\n\n")[0]
        return re.findall(r"^parent (\w+)$", header, re.MULTILINE)

    def committed_at(self, commit: str) -> datetime:
        return self.authorship([commit])[commit][1]

    def subjects(self, tip: str, base: str) -> list[str]:
        return self.git.lines(
            "log", "--no-merges", "--reverse", "--format=%s", tip, f"^{base}", "--"
        )

    def file_at(self, commit: str, path: str) -> bytes | None:
        entry = self.git.run("ls-tree", commit, "--", path).text.split()
        return self.git.run("cat-file", "blob", entry[2]).raw if entry else None

    def hand_back(self) -> None:
        """Give what root created under `.git` to the checkout's owner, as a container must."""
        if not hasattr(os, "geteuid") or os.geteuid() != 0:
            return
        owner = self.git_dir.stat()
        if owner.st_uid == 0:
            return
        for _, folders, files, directory in os.fwalk(self.git_dir):
            for name in folders + files:
                found = os.stat(name, dir_fd=directory, follow_symlinks=False)
                # A file with a second link may also live outside the checkout.
                if found.st_uid == 0 and (name in folders or found.st_nlink == 1):
                    os.chown(
                        name, owner.st_uid, owner.st_gid, dir_fd=directory, follow_symlinks=False
                    )


def _time(seconds: str) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
