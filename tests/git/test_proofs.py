"""The cleanup's proofs, on real repositories."""

import itertools
import os
import random
import subprocess

import pytest

from closeout.domain.cleanup.proof import InBase
from closeout.git.checkout import Checkout
from closeout.git.proofs import history, store
from closeout.git.proofs.prover import Prover
from support.repos import Repo
from support.selection import seeds

GONE = "1234567890" * 4


def text(*edits, name="line"):
    """Thirty lines, with a mark on each numbered one. A negative number marks it differently."""
    marks = {abs(n): " new" if n > 0 else " other" for n in edits}
    return "".join(f"{name} {n}{marks.get(n, '')}\n" for n in range(1, 31))


class History(Repo):
    """Builds commits from whole files. None deletes one, and (mode, content) sets its mode."""

    def on(self, parent, *changes, merge=None):
        for files in changes:
            script = "commit refs/heads/scratch\nmark :1\ncommitter A <a@example.com> 1 +0000\n"
            script += "data 0\n" + (f"from {parent}\n" if parent else "")
            script += f"merge {merge}\n" if merge else ""
            for path, value in files.items():
                mode, data = value if isinstance(value, tuple) else ("644", value)
                inline = f"M {mode} inline {path}\ndata {len((data or '').encode())}\n{data}\n"
                script += f"D {path}\n" if data is None else inline
            command = ["git", "-C", self.path, "fast-import", "--quiet", "--force"]
            parent = subprocess.check_output(command, input=f"{script}\nget-mark :1\n".encode())
            parent = parent.decode().strip()
        return parent


@pytest.fixture
def repo(tmp_path):
    Repo(tmp_path).git("init", "--quiet", "--template=", "repo")
    made = History(tmp_path / "repo")
    made.root = made.on(None, {"a": text(), "b": text(name="row"), "bin": "\0one"})
    return made


@pytest.fixture
def prover(tmp_path):
    numbers = itertools.count()

    def make(repo=None, url=None, settings=()):
        scratch = tmp_path / f"scratch-{next(numbers)}"
        scratch.mkdir()
        checkout = Checkout(repo.path, os.environ) if repo else None
        return Prover(scratch, os.environ, url=url, settings=settings, checkout=checkout)

    return make


@pytest.fixture(params=["batched", "git 2.38"])
def _either_git(request, monkeypatch):
    if request.param != "batched":
        monkeypatch.setattr(store, "_BATCHED_MERGES", (99, 0))


A, BOTH = {"a": text(5)}, {"a": text(5), "b": text(5, name="row")}
MOVE = {"a": None, "c": text()}
UNION = {".gitattributes": "* merge=ours\nb merge=union\n"}
# The head's commits, the base's, and what is proved. A number is the base commit where it landed.
CASES = {
    "placeholder": ([{}, {}], [A], InBase.HOLLOW),
    "undone by itself": ([A, {"a": text()}], [], InBase.IN_TIP),
    "no commits": ([], [A], InBase.IN_TIP),
    "squashed": ([A, BOTH], [BOTH, {"a": text(5, 20)}], InBase.IN_TIP),
    "not landed": ([A], [{"a": text(20)}], InBase.NO),
    "half landed": ([BOTH], [A, {"a": text(-5)}], InBase.NO),
    "rival": ([A], [{"a": text(-5)}], InBase.NO),
    "edited": ([A], [{"a": text(20)}, {"a": text(5, 20)}, A, {"a": text(-5)}], 1),
    "reverted": ([A], [BOTH, {"a": text()}], InBase.NO),
    "reverted, edited nearby": ([A], [BOTH, {"a": text()}, {"a": text(6)}], InBase.NO),
    "reverted with an edit nearby": ([A], [BOTH, {"a": text(6)}], InBase.NO),
    "landed again": ([A], [BOTH, {"a": text()}, A, {"a": text(5, 6)}], 2),
    "one file reverted": ([A, BOTH], [BOTH, {"a": text(-5), "b": text(name="row")}], InBase.NO),
    "one hunk reverted": (
        [A, {"a": text(5, 20)}],
        [{"a": text(5, 20)}, {"a": text(-5)}],
        InBase.NO,
    ),
    "added line dropped since": (
        [A, {"b": text(name="row") + "added\n"}],
        [A | {"b": text(name="row") + "added\n"}, {"a": text(-5), "b": text(9, name="row")}],
        0,
    ),
    "addition reverted": (
        [A, {"b": text(name="row") + "added\n"}],
        [A | {"b": text(name="row") + "added\n"}, {"a": text(-5), "b": text(name="row")}],
        InBase.NO,
    ),
    "file removed since": ([A], [BOTH, {"a": None}], 0),
    "file removed instead": ([A], [{"a": None}], InBase.NO),
    "deleted file is back": ([{}, {"a": None}], [{"a": None}, {"a": text(9)}], InBase.NO),
    "renamed, edited": ([A], [BOTH, {"a": None, "c": text(5)}, {"c": text(-5)}], 0),
    "renamed, reverted": ([A], [BOTH, {"a": None, "c": text(5)}, MOVE, {"c": text(-5)}], InBase.NO),
    "rename landed": ([{}, MOVE], [MOVE, {"c": text(5)}], InBase.IN_TIP),
    "binary rival": ([{"bin": "\0two"}], [{"bin": "\0three"}], InBase.NO),
    "binary edited": ([{}, {"bin": "\0two"}], [{"bin": "\0two"}, {"bin": "\0three"}], 0),
    "mode not landed": ([{"a": ("755", text(5))}], [A], InBase.NO),
    "mode reverted": (
        [{}, {"a": ("755", text(5))}],
        [{"a": ("755", text(5))}, {"a": text(-5)}],
        InBase.NO,
    ),
    "driver": ([A | UNION], [{"a": text(-5)} | UNION], InBase.NO),
    "odd text": ([{}, {"é x": "A\n=======\nb"}], [{"é x": "A\n=======\nb"}, {"é x": "c"}], 0),
}


@pytest.mark.usefixtures("_either_git")
def test_landings(repo, prover):
    pairs, expected = [], {}
    for name, (own, theirs, outcome) in CASES.items():
        line = list(itertools.accumulate(theirs, repo.on, initial=repo.root))
        pairs.append((line[-1], repo.on(repo.root, *own)))
        edited = isinstance(outcome, int)
        expected[name] = (InBase.EDITED, line[outcome + 1]) if edited else (outcome, None)
    ours = [("merge.default", "ours"), ("merge.ours.driver", "true"), ("merge.text.driver", "true")]
    found = dict(zip(CASES, prover(repo, settings=ours).base_proofs(pairs), strict=True))
    assert {name: (each.state, each.commit) for name, each in found.items()} == expected
    assert found["rename landed"].paths == {"a", "c"}
    assert found["odd text"].paths == {"é x"}


def test_merges_in_either_history(repo, prover):
    base, empty = repo.on(repo.root, A), repo.on(repo.root, {})
    side = repo.on(repo.root, {"side": "1\n"})
    joined = repo.on(base, {"side": "1\n"}, merge=side)
    work = {"b": text(9, name="row")}
    pairs = [
        (base, repo.on(empty, A, merge=base)),
        (base, repo.on(empty, BOTH, merge=base)),
        (base, repo.on(empty, {}, merge=base)),
        (repo.on(joined, work, {"b": text(-9, name="row")}), repo.on(side, work)),
        (base, repo.on(None, A)),
    ]
    states = [base_proof.state for base_proof in prover(repo).base_proofs(pairs)]
    assert states == [InBase.HOLLOW, InBase.NO, InBase.NO, InBase.EDITED, InBase.UNKNOWN]


@pytest.mark.parametrize("limit", ["FURTHEST", "MOST_TRIALS"])
def test_a_look_back_that_is_cut_short_proves_nothing(repo, prover, monkeypatch, limit):
    monkeypatch.setattr(history, limit, 2)
    base = repo.on(repo.root, BOTH, {"a": text(-5)}, {"a": text(-5, 6)})
    [base_proof] = prover(repo).base_proofs([(base, repo.on(repo.root, A))])
    assert base_proof.state is InBase.UNKNOWN


@pytest.mark.usefixtures("_either_git")
def test_contains(repo, prover):
    base, older = repo.on(repo.root, {"a": text(20)}), repo.on(repo.root, A)
    expected = {
        (repo.on(repo.root, BOTH), older): True,
        (repo.on(base, {"a": text(5, 20)}), older): True,
        (older, repo.on(base, {"a": text(5, 20)})): True,
        (older, repo.on(repo.root, BOTH)): False,
        (repo.on(older, {"a": text()}), older): False,
        (repo.on(older, {"a": text(-5)}), older): False,
        (older, repo.on(repo.root, {})): False,
        # It reverts a commit that the newer one merely predates.
        (repo.on(repo.root, {"c": "1\n"}), repo.on(base, {"a": text()})): False,
        (GONE, older): False,
    }
    assert prover(repo).contains([(base, *pair) for pair in expected]) == list(expected.values())


def snapshot(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize("clone", [None, "--no-tags", "--depth=1", "--filter=blob:none"])
def test_any_checkout_will_do_and_is_left_alone(origin, prover, clone):
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.push_as_colleague("old", {"lib.py": "LIMIT = 2\n"})
    head = origin.push_as_colleague("old", {"lib.py": "LIMIT = 3\n"})
    origin.push_as_colleague("main", {"lib.py": "LIMIT = 3\n"}, {"lib.py": "LIMIT = 4\n"})
    checkout = origin.clone(clone) if clone else None
    base = origin.push_as_colleague("main", {"new.py": "\n"})
    before = checkout and snapshot(checkout)
    proofs = prover(checkout, origin.url)
    assert proofs.fetch(["main", "vanished"], [GONE, head, "--upload-pack=x"]) == {"main": base}
    later = origin.push_as_colleague("later", {"more.py": "1\n"})
    proofs.fetch([], [later])
    lost, edited, unlanded = proofs.base_proofs([(base, GONE), (base, head), (base, later)])
    assert (lost.state, edited.state, unlanded.state) == (InBase.UNKNOWN, InBase.EDITED, InBase.NO)
    assert "not our ref" in lost.why
    assert before == (checkout and snapshot(checkout))


def test_an_unreachable_remote_is_explained(origin, prover, tmp_path):
    proofs = prover(url=(tmp_path / "nowhere").as_uri())
    assert proofs.fetch(["main"], [origin.head]) == {}
    assert proofs.unreachable in proofs.base_proofs([(origin.head, origin.head)])[0].why


@pytest.mark.parametrize("credentials", ["stored", "given"])
def test_fetching_over_http(forge, origin, prover, credentials):
    checkout = origin.ci_checkout() if credentials == "stored" else None
    head = origin.push_as_colleague("work", {"new.py": "1\n"})
    origin.git("update-ref", "refs/pull/1/head", head)
    origin.git("branch", "-D", "work")
    proofs = prover(checkout, origin.url, [] if checkout else [origin.credentials])
    base = proofs.fetch(["main"], [GONE, head])["main"]
    assert proofs.base_proofs([(base, head)])[0].state is InBase.NO


@pytest.mark.parametrize("clone", ["--depth=1", "--filter=blob:none"])
def test_gaps_with_no_remote_spoil_only_their_own_proof(origin, prover, clone):
    origin.git("config", "uploadpack.allowFilter", "true")
    head = origin.push_as_colleague("work", {"lib.py": "LIMIT = 2\n"})
    base = origin.push_as_colleague("main", {"lib.py": "LIMIT = 3\n"})
    checkout = origin.clone(clone, "--no-single-branch")
    gap, whole = prover(checkout).base_proofs([(base, head), (base, checkout.commit())])
    assert (gap.state, whole.state) == (InBase.UNKNOWN, InBase.HOLLOW)
    assert gap.why


def naive(repo, base, head):
    """The rule as the manual words it: every commit of the base, one process a step."""
    for commit in repo.git("rev-list", "--first-parent", base, f"^{head}").split():
        command = ["git", "-C", repo.path, "merge-tree", "--write-tree", commit, head]
        merge = subprocess.run(command, capture_output=True, text=True)
        if merge.returncode == 0:
            if merge.stdout.strip() != repo.sha(f"{commit}^{{tree}}"):
                break
            return InBase.IN_TIP if commit == base else InBase.EDITED
    return InBase.NO


@seeds(usual=1, in_ci=4)
def test_never_looser_than_the_naive_rule(repo, prover, seed):
    chance = random.Random(seed)

    def edit():
        content = text(*chance.sample([5, -5, 6, 20], chance.randint(0, 2)))
        return chance.choice(
            [{"a": content}] * 4
            + [{"a": None, "c": content}, {"c": None, "a": content}, {"c": content}, {"a": None}]
            + [{"b": text(chance.choice([5, -5]), name="row")}]
        )

    edits = [edit() for _ in range(9)]
    line = list(itertools.accumulate(edits, repo.on, initial=repo.root))
    forks = [chance.randrange(6) for _ in range(10)]
    heads = [repo.on(line[n], {}, chance.choice(edits[n : n + 2])) for n in forks]
    pairs = [(base, head) for base in line[-3:] for head in heads]
    states = [base_proof.state for base_proof in prover(repo).base_proofs(pairs)]
    for pair, state in zip(pairs, states, strict=True):
        ours, theirs = InBase.IN_TIP if state is InBase.HOLLOW else state, naive(repo, *pair)
        assert ours is theirs or (ours, theirs) == (InBase.NO, InBase.EDITED), pair
    assert InBase.EDITED in states
