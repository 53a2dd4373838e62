"""A seeded run of 60 nights, with a moving base, merges, declines, pushes and killed runs."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from closeout.domain.simulation.calls import Call
from closeout.operations.publish import pushing
from fakes.bare import open_repository
from support.nightly import Nightly, is_open
from support.repos import hours_ago

NIGHTS = 60
EVENTS = {"base": 5, "merge": 2, "decline": 2, "meddle": 2, "nothing": 4}


class Killed(BaseException):
    """Ends a run as a signal would, past every handler of errors."""


class Killer:
    """Ends a run just before its Nth write, or just after its push."""

    def __init__(self, world, monkeypatch):
        self.left, called, push = None, world.called, pushing.push

        def counted(call):
            if call not in (Call.READ, Call.READ_CHECKS):
                self._step()
            called(call)

        def pushed(*args, **options):
            self._step()
            push(*args, **options)
            self._step()

        world.called = counted
        monkeypatch.setattr(pushing, "push", pushed)

    def _step(self):
        if self.left == 0:
            raise Killed
        self.left = self.left and self.left - 1


class Season:
    def __init__(self, night, killer, seed, command, flags):
        self.night, self.origin, self.killer = night, night.origin, killer
        self.dice, self.command = random.Random(seed), command
        self.flags = ("--update", "--label", "data", "--auto-merge", "squash", *flags)
        self.declined, self.peoples, self.seen = set(), {}, Counter()
        self.value, self.clone = 0, self.origin.clone()

    def play(self, number):
        event = self.dice.choices(list(EVENTS), list(EVENTS.values()))[0]
        if event == "base":
            self.origin.push_as_colleague("main", {"lib.py": f"LIMIT = {number + 2}\n"})
        elif event != "nothing" and (pulls := self.night.open):
            getattr(self, event)(self.dice.choice(pulls), number)
            self.seen[event] += 1
        # The data often stays as it is, and often goes back to what a person declined.
        self.value = self.dice.choice([self.value, number, number, *list(self.declined)[-1:]])
        self.killer.left = self.dice.randrange(6) if self.dice.random() < 0.3 else None
        before, ran = {pull.number: pull.head_sha for pull in self.night.open}, None
        with suppress(Killed):
            ran = self.run(number)
        self.seen["killed" if ran is None else ran.status] += 1
        self.check(ran, before)

    def run(self, number):
        files = {f"data/{self.value}.txt": "Tonight's data.\n"}
        if self.command == "finalize":
            return self.night(files, *self.flags)
        self.clone.git("fetch", "--quiet")
        self.clone.git("checkout", "--quiet", "--detach", "origin/main")
        self.clone.commit(files, at=hours_ago(80 - number))
        words = ("change-request", "publish", "--key", "data", *self.flags)
        return self.night.closeout(*words, cwd=self.clone)

    def value_of(self, commit):
        """What a commit's data adds to the base's, or None."""
        bare = open_repository(self.origin.path)
        new, old = (bare.revparse_single(name).tree for name in (commit, "main"))
        names = [{f.name for f in tree["data"]} if "data" in tree else set() for tree in (new, old)]
        return next((int(name[:-4]) for name in names[0] - names[1]), None)

    def merge(self, pull, _):
        pull.merge(self.dice.choice(["merge", "squash"]))
        self.peoples.pop(pull.head, None)
        self.tidy(pull)

    def decline(self, pull, _):
        self.declined |= {self.value_of(pull.head_sha)} - {None}
        self.night.decline(pull)
        self.tidy(pull)

    def tidy(self, pull):
        if self.dice.random() < 0.5:
            self.origin.git("branch", "--delete", "--force", pull.head)
            self.peoples.pop(pull.head, None)

    def meddle(self, pull, number):
        self.origin.push_as_colleague("main", {"other.py": f"x = {number}\n"})
        how = self.dice.choice(["add", "amend", "rebase", "merge"])
        self.peoples[pull.head] = self.night.meddle(pull.head, how)

    def check(self, ran, before):
        tips = {branch: self.origin.sha(branch) for branch in self.peoples}
        assert tips == self.peoples, "a person's commit was lost"
        pulls = self.night.open
        assert len([p for p in pulls if p.head not in self.peoples]) <= 1, "a second pull request"
        new = [p for p in pulls if before.get(p.number) != p.head_sha]
        assert not {self.value_of(p.head_sha) for p in new} & self.declined, "a declined change"
        if ran is None:
            assert not any(pull.auto_merge for pull in new), "unjudged work may merge"
        elif ran.code == 0:
            pull = self.night.forge.pulls[int(ran["change_request"]["id"])]
            assert self.value_of(pull.head_sha) == self.value or not is_open(pull)
            assert pull.labels == ["data"]
            assert pull.auto_merge or pull.head in self.peoples
        else:
            self.check_refusal(ran)

    def check_refusal(self, ran):
        """A run fails only for a cause. In particular, a killed run does not hold up the next."""
        landed = self.origin.git("ls-tree", "--name-only", "main", f"data/{self.value}.txt")
        is_held_up = "--branch" in self.flags and "bot/data" in self.peoples
        assert landed or is_held_up or self.value in self.declined, ran.action
        self.seen["stayed declined"] += self.value in self.declined


def seasons():
    yield pytest.param(1, "publish", (), marks=pytest.mark.extra, id="1-publish")
    for seed in range(2, 10):
        command, flags = ("finalize", "publish")[seed % 2], ("--branch", "bot/data") * (seed > 6)
        yield pytest.param(seed, command, flags, marks=pytest.mark.sweep, id=f"{seed}-{command}")


@pytest.mark.parametrize(("seed", "command", "flags"), list(seasons()))
def test_sixty_nights(closeout, origin, memory, monkeypatch, seed, command, flags):
    night = Nightly(closeout, origin, memory)
    season = Season(night, Killer(memory.world, monkeypatch), seed, command, flags)
    for number in range(NIGHTS):
        season.play(number)

    wanted = ("merge", "decline", "meddle", "killed", "stayed declined", "Succeeded")
    assert all(season.seen[each] for each in wanted) or seed > 1, season.seen
    assert season.seen["Succeeded"], season.seen
