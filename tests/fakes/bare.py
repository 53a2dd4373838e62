"""Git plumbing on the bare repository behind the fake.

libgit2 reads and writes refs and objects, which spares a process each time. git itself merges and
finds renames, where the two could disagree.
"""

import functools
import os
import shutil
import subprocess
from collections import namedtuple
from contextlib import suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

import pygit2
from pygit2.enums import ConfigLevel, RepositoryOpenFlag, SortMode

for _level in (ConfigLevel.SYSTEM, ConfigLevel.XDG, ConfigLevel.GLOBAL):
    pygit2.settings.search_path[_level] = ""

# Fixed at import and built from nothing, so that no test's environment reaches the fake's git.
GIT = shutil.which("git")
_MERGER = ("GitHub", "noreply@github.invalid")
_CONFIG = {
    "core.fsync": "none",
    "gc.auto": "0",
    "pack.threads": "1",
    "receive.autogc": "false",
    "receive.hideRefs": "refs/pull",
    "uploadpack.allowAnySHA1InWant": "true",
    "uploadpack.allowFilter": "true",
    "user.email": _MERGER[1],
    "user.name": _MERGER[0],
}
ENVIRONMENT = {
    "PATH": os.environ.get("PATH", os.defpath),
    "LC_ALL": "C",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": str(len(_CONFIG)),
    **{f"GIT_CONFIG_KEY_{index}": key for index, key in enumerate(_CONFIG)},
    **{f"GIT_CONFIG_VALUE_{index}": value for index, value in enumerate(_CONFIG.values())},
}

Commit = namedtuple("Commit", "tree parents date")
Story = namedtuple("Story", "author committer message")
Entry = namedtuple("Entry", "mode type oid")
Change = namedtuple("Change", "status path previous oid additions deletions")

_DIFFS = {}  # by the ids of two trees, so that they hold for every repository


def open_repository(path):
    """libgit2's view of a repository. Open it anew for each use, as git changes it meanwhile."""
    return pygit2.Repository(path, RepositoryOpenFlag.NO_SEARCH)


def _remembered(method):
    """Cache a method whose arguments are object ids, and whose answer so never changes."""

    @functools.wraps(method)
    def wrapper(self, *arguments):
        key = (method.__name__, *arguments)
        if key not in self._memory:
            self._memory[key] = method(self, *arguments)
        return self._memory[key]

    return wrapper


class BareRepository:
    def __init__(self, path):
        self.path = Path(path).resolve()
        self.packs = {}  # see fakes.git_http
        self._memory = {}

    def _run(self, *arguments, stdin="", check=True):
        done = subprocess.run(
            [GIT, f"--git-dir={self.path}", *arguments],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            cwd=self.path,
            env=ENVIRONMENT,
            capture_output=True,
        )
        if check and done.returncode:
            raise RuntimeError(f"git {' '.join(arguments)}: {done.stderr.decode(errors='replace')}")
        return done

    def _text(self, *arguments, **options):
        return self._run(*arguments, **options).stdout.decode(errors="replace").rstrip("\n")

    def branches(self):
        """Map each branch name to its tip."""
        heads = self.refs("refs/heads").items()
        return {name.removeprefix("refs/heads/"): oid for name, oid in heads}

    def refs(self, folder="refs"):
        """Map each full ref name to its object id, in order of name."""
        # Every request starts with this, so it reads the files and spares a git process.
        root, found = str(self.path), {}
        if os.access(packed := f"{root}/packed-refs", os.F_OK):
            rows = (line.split(" ") for line in Path(packed).read_text().splitlines())
            found = {row[1]: row[0] for row in rows if row[0][0] not in "#^"}
        found |= _loose_refs(root, folder)
        return {name: found[name] for name in sorted(found) if name.startswith(f"{folder}/")}

    def head(self):
        """The full name of the ref that HEAD names."""
        return (self.path / "HEAD").read_text().strip().removeprefix("ref: ")

    def default_branch(self):
        """The branch that HEAD names, or main if there is no such branch."""
        name = self.head().removeprefix("refs/heads/")
        return name if name in self.branches() else "main"

    def set_refs(self, refs):
        """Point each ref at its object id; None deletes it."""
        references = open_repository(self.path).references if refs else None
        for ref, oid in refs.items():
            if oid:
                references.create(ref, oid, force=True)
            elif ref in references:
                references.delete(ref)

    def unpack(self, pack):
        """Store the objects of a pack, and move no ref."""
        self._run("unpack-objects", "-q", stdin=pack)

    def resolve(self, expression):
        """Return (object id, type) for a revision expression, or None."""
        try:
            found = open_repository(self.path).revparse_single(expression)
        except (KeyError, ValueError, pygit2.GitError):
            return None
        return str(found.id), found.type_str

    @_remembered
    def blob(self, oid):
        return open_repository(self.path)[oid].data

    @_remembered
    def commit(self, oid):
        commit = open_repository(self.path)[oid]
        parents = [str(parent) for parent in commit.parent_ids]
        return Commit(str(commit.tree_id), parents, datetime.fromtimestamp(commit.commit_time, UTC))

    @_remembered
    def story(self, oid):
        """Who made a commit and why. Each person is a name, an address and a time."""
        commit = open_repository(self.path)[oid]
        people = [
            (person.name, person.email, datetime.fromtimestamp(person.time, UTC))
            for person in (commit.author, commit.committer)
        ]
        return Story(*people, commit.message.rstrip("\n"))

    @_remembered
    def entries(self, commit):
        """Map every path in a commit, folders included, to its Entry."""
        return dict(_entries_of(open_repository(self.path)[commit].tree))

    @_remembered
    def commits_between(self, base, head):
        """The commits that head adds to base, oldest first."""
        walk = open_repository(self.path).walk(head, SortMode.TOPOLOGICAL | SortMode.REVERSE)
        walk.hide(base)
        return [str(commit.id) for commit in walk]

    @_remembered
    def merge_base(self, base, head):
        found = open_repository(self.path).merge_base(base, head)
        return found and str(found)

    def related(self, base, head):
        return self.merge_base(base, head) is not None

    def changes(self, base, head):
        """The three-dot diff, with renames detected."""
        trees = self.commit(self.merge_base(base, head)).tree, self.commit(head).tree
        if trees not in _DIFFS:
            _DIFFS[trees] = self._diff(*trees)
        return list(_DIFFS[trees])

    def hunks(self, fork, change):
        """A file's patch without its header. A binary file has none."""
        before = self.resolve(f"{fork}:{change.previous or change.path}")
        old = self.blob(before[0]) if before and before[1] == "blob" else None
        is_blob = change.status != "D" and self.resolve(change.oid) == (change.oid, "blob")
        patch = pygit2.Patch.create_from(old, self.blob(change.oid) if is_blob else None)
        return "".join((patch.text or "").partition("@@")[1:])

    def _diff(self, before, after):
        listing = self._text("diff", "-M", "-z", "--raw", "--numstat", "--no-abbrev", before, after)
        words = iter(listing.split("\0")[:-1])
        files, counts = [], []
        for word in words:
            if word.startswith(":"):
                _, _, old, new, status = word.split()
                previous = next(words) if status[0] == "R" else None
                files.append((status[0], next(words), previous, old if status == "D" else new))
            else:
                added, deleted, path = word.split("\t", 2)
                counts.append((0, 0) if added == "-" else (int(added), int(deleted)))
                if not path:  # a rename: its two names follow
                    next(words), next(words)
        return [Change(*file, *count) for file, count in zip(files, counts, strict=True)]

    @_remembered
    def merged_tree(self, base, head):
        """The tree that merging gives, or None on a conflict."""
        if self.merge_base(base, head) == base:
            return self.commit(head).tree
        done = self._run("merge-tree", "--write-tree", base, head, check=False)
        if done.returncode > 1:
            raise RuntimeError(f"git merge-tree needs git 2.38 and a common history: {done.stderr}")
        return None if done.returncode else done.stdout.split()[0].decode()

    def write_commit(self, tree, parents, message, at):
        who = pygit2.Signature(*_MERGER, int(at.timestamp()), 0)
        return str(open_repository(self.path).create_commit(None, who, who, message, tree, parents))


def _loose_refs(root, folder):
    with suppress(FileNotFoundError), os.scandir(f"{root}/{folder}") as entries:
        for entry in entries:
            if entry.is_dir():
                yield from _loose_refs(root, f"{folder}/{entry.name}")
            elif not entry.name.endswith(".lock"):
                with suppress(OSError), FileIO(entry.path) as ref:
                    yield f"{folder}/{entry.name}", ref.read(1024).decode().strip()


def _entries_of(tree, folder=""):
    for item in tree:
        path = folder + item.raw_name.decode(errors="replace")
        yield path, Entry(f"{item.filemode:06o}", item.type_str, str(item.id))
        if item.type_str == "tree":
            yield from _entries_of(item, f"{path}/")
