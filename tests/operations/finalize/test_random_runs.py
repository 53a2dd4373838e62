"""Random set-up, random agents and faults at the push. Every run has to keep the four promises."""

import random

from fakes.server import Reply
from support.agent import FAILED, HOLLOW, SIGN_IN, SUCCESS, files_in, patch_of, shell
from support.repos import Repo
from support.selection import seeds

NOISE = "from-set-up"
TRACKED = {"deps.lock": "a 1\n", "gradlew": "true\n", "unused.txt": "x\n"}
LEFTOVERS = [
    {"node_modules/pad/index.js": NOISE},
    {"pkg/__pycache__/a.pyc": NOISE},
    {"env/pyvenv.cfg": NOISE, "env/lib/a.py": NOISE},
    {".gemini/settings.json": NOISE},
    SIGN_IN,
]
ONLY_BEGIN_KNOWS = [
    f"echo {NOISE} > deps.lock",
    f"echo {NOISE} > build.log",
    f"mkdir out; echo {NOISE} > out/a.js; git add out",
    "chmod +x gradlew",
    "rm unused.txt",
    f"echo {NOISE} >> README.md; git stash push README.md",
    f"git worktree add ../old; cd ../old; echo {NOISE} > a; git add a; git commit -m A; mv a b",
]


class Agent:
    """Each thing that it makes is a line of its own, which no later step of its own discards."""

    def __init__(self, repo, chance, *, may_sweep):
        self.repo, self.chance, self.made = repo, chance, {}
        self._all = "-A" if may_sweep else "-- app.py lib.py 'new-*' || git add -u"
        self._start, self._branches, self._steps = repo.head, [], 0

    def act(self, idle):
        self._steps += 1
        ways = [self.stage, self.commit, self.stash, self.branch, self.go_back]
        ways += [] if idle else [self.edit] * 4 + [self.amend, self.worktree, self.commit]
        self.chance.choice(ways)()

    def edit(self, repo=None):
        name = self.chance.choice(["app.py", "lib.py", f"new-{self._steps}.py"])
        line, file = f"made in step {self._steps}.\n", (repo or self.repo).path / name
        file.write_text((file.read_text() if file.exists() else "") + line)
        self.made[line] = name

    def stage(self):
        shell(self.repo, f"git add {self._all}")

    def commit(self):
        shell(self.repo, f"git add {self._all}; git commit --allow-empty -m Step{self._steps}")

    def amend(self):
        shell(self.repo, f"git add {self._all}; git commit --amend --allow-empty --no-edit")

    def stash(self):
        shell(self.repo, self.chance.choice(["git stash", "git stash -u"]))

    def branch(self):
        self._branches.append(self.repo.git("branch", "--show-current") or self.repo.head)
        self.repo.branch(f"branch-{self._steps}")

    def go_back(self):
        if self._branches:
            shell(self.repo, f"git checkout {self.chance.choice(self._branches)}")

    def worktree(self):
        folder = self.chance.choice(["..", ".claude/worktrees"]) + f"/tree-{self._steps}"
        self.repo.git("worktree", "add", "--quiet", folder)
        self.edit(other := Repo(self.repo.path / folder))
        shell(
            other, self.chance.choice(["true", "git add -A; git commit -m There", "git stash -u"])
        )

    def pause_a_rebase(self):
        shell(self.repo, f"git rebase --autostash --force-rebase --exec false {self._start}")


def spoil_the_push(job, fault, monkeypatch):
    respond = job.forge.respond

    def spoiled(request):
        if not request.path.endswith("/git-receive-pack"):
            return respond(request)
        if fault == "reply lost":
            respond(request)
        return Reply(403 if fault == "denied" else 502, "No.")

    if fault:
        monkeypatch.setattr(job.forge, "respond", spoiled)


def play(job, seed, monkeypatch):
    chance = random.Random(f"{seed} {job.on_azure}")
    begun, idle = chance.random() < 0.75, chance.random() < 0.2
    job.origin.push_as_colleague("main", TRACKED)
    repo = job.start()
    for script in (each for each in ONLY_BEGIN_KNOWS if begun and chance.random() < 0.4):
        job.sh(script)
    for files in (each for each in LEFTOVERS if chance.random() < 0.4):
        repo.write(files)
    if begun:
        job.begin()
    agent = Agent(repo, chance, may_sweep=begun and chance.random() < 0.6)
    for _ in range(chance.randint(1, 9)):
        agent.act(idle)
    if not idle and chance.random() < 0.15:
        agent.pause_a_rebase()
    spoil_the_push(job, chance.choice([None] * 5 + ["denied", "down", "reply lost"]), monkeypatch)
    return agent.made, job.finalize()


def check(job, made, ran):
    pushed = {}
    if job.pulls:
        pushed = files_in(job.origin.clone("--branch", job.pulls[0].head))
    saved = files_in(job.restored(ran)) if patch_of(ran) else {}
    missing = {line for line, name in made.items() if line not in pushed.get(name, "")}

    assert {line for line in missing if line not in saved.get(made[line], "")} == set()
    assert (ran.state == SUCCESS) <= (not missing and bool(made))
    assert all(pull.draft for pull in job.pulls) or not missing
    assert set(job.published or ()) <= set(made.values())
    # A rebase that leaves conflict markers in one of set-up's files has made that file the agent's.
    has_conflicts = bool(job.repo.git("ls-files", "--unmerged"))
    assert NOISE not in job.pushed_text + ("" if has_conflicts else patch_of(ran))
    assert "PRIVATE KEY" not in job.pushed_text + patch_of(ran)
    assert (ran.state == HOLLOW) == (not made) or (has_conflicts and ran.state == FAILED)
    assert len(job.pulls) <= 1


@seeds(usual=4, in_ci=15, in_all=300)
def test_nothing_is_lost_and_nothing_of_set_ups_is_published(job, seed, monkeypatch):
    check(job, *play(job, seed, monkeypatch))
