"""Random repositories, with people and pushes landing between the plan and any of its writes."""

import random
from functools import partial

from support.cleanup import EVERY_REASON, PERSON, actions
from support.selection import OVER_HTTP, seeds

CHANGES = [{}, {"lib.py": "LIMIT = 2\n"}, {"lib.py": "LIMIT = 3\n"}, {"app.py": "2\n"}]
KINDS = {
    "ours": {},
    "another workflow's": {"workflow": "other"},
    "a person's": {"author": PERSON},
    "unmarked": {"body": ""},
    "a fork's": {"fork": True},
}


@seeds(usual=4, in_ci=8)
def test_nothing_that_is_needed_is_ever_closed(yard, seed):
    chance, forge = random.Random(seed), yard.forge
    yard.flags += ["--workflow", "nightly"]
    kinds = {}
    for number in range(8):
        kind = chance.choices(list(KINDS), [10, 1, 1, 1, 1])[0]
        change, key = (
            (CHANGES[0], "") if number == 0 else (chance.choice(CHANGES), chance.choice(["", "k"]))
        )
        kinds[yard.open(f"b{number}", change, key=key, **KINDS[kind if number else "ours"])] = (
            kind if number else "ours"
        )
    pulls = list(kinds)
    for pull in chance.sample(pulls, 2):
        pull.label(f"superseded-by:{chance.choice(pulls).number}", forge.bot)
    if chance.random() < 0.3:
        yard.push("main", chance.choice(CHANGES))
    yard.wait(3)
    if chance.random() < 0.5:
        yard.make_stale("--inactivity-only")
    planned = actions(yard.plan())
    needed = set()

    def meddle(pull):
        if pull.state == "OPEN" and kinds[pull] != "a fork's":
            needed.add(pull)
            chance.choice(
                [
                    lambda: pull.comment("Wait.", PERSON),
                    lambda: pull.review(PERSON, "APPROVED"),
                    lambda: yard.origin.push_as_colleague(pull.head, {}),
                ]
            )()

    def between_requests(request):
        # No provider has a conditional close, so one that is being closed is past meddling with.
        closing = [
            p for p in pulls if p.number in planned and p.state == "OPEN" and p not in needed
        ][:1]
        busy = (
            {pull for pull in pulls if pull.number in planned} if request.is_write else set(closing)
        )
        if chance.random() < 0.08 and (free := [pull for pull in pulls[1:] if pull not in busy]):
            meddle(chance.choice(free))

    meddle(chance.choice(pulls[1:]))
    forge.before_request = between_requests
    ran = yard.apply()

    closed = {pull for pull in pulls if pull.state == "CLOSED"}
    assert (ran.code, pulls[0] in closed) == (0, True)
    assert {kinds[pull] for pull in closed} == {"ours"}
    assert all(planned.get(pull.number, "").startswith("WouldClose") for pull in closed)
    assert not closed & needed
    evidence = [line for row in ran["actions"] for line in row["evidence"]]
    successors = {int(line.partition("=")[2]) for line in evidence if line.startswith("successor=")}
    assert all(forge.pulls[number].state == "OPEN" for number in successors)


FLAWS = ["ignored", "blank", "landed", "conflicting", "objected to", "reverted", "half reverted"]


def befall(yard, chance, n, old, new, mishap):
    code, more = f"{n}.py", f"{n}.txt"
    if mishap in ("merged", "reverted", "half reverted"):
        new.merge(chance.choice(["merge", "squash"]))
    pushes = {
        "ignored": (new.head, {code: None, more: None}),
        "blank": (new.head, {code: "\n", more: ""}),
        "landed": ("main", {f"{n}.log": "1\n", more: "more\n"}),
        "conflicting": ("main", {more: "other\n"}),
        "reverted": ("main", {code: None, more: None, f"{n}.log": None}),
        "half reverted": ("main", {code: None}),
        "reworked": (old.head, {f"{n}-test.py": "1\n"}),
    }
    if mishap in pushes:
        yard.push(*pushes[mishap])
    if mishap == "landed":
        yard.push(new.head, {code: None})
    if mishap == "objected to":
        new.review(PERSON, "CHANGES_REQUESTED")
    if mishap == "wanted":
        old.comment("I prefer this one.", PERSON)


def replaced(lead, mishap, late):
    if mishap == "reworked":
        return lead == "label" or (lead == "key" and not late)
    return lead == "label" if mishap == "wanted" else mishap not in FLAWS


@seeds(usual=1, in_ci=3)
def test_only_a_fit_successor_replaces_anything_and_a_hint_only_after_its_grace(yard, seed):
    """Each pair has a random lead and a random mishap, which comes before or after the mark."""
    chance, forge = random.Random(seed), yard.forge
    yard.push("main", {".closeout.toml": 'ignore-paths = ["*.log"]\n'})
    pairs = []
    for n, mishap in enumerate([*chance.sample([*FLAWS, "wanted", "reworked"], 6), None, "merged"]):
        lead = chance.choice(["label", "contains", "key"])
        mine = {f"{n}.py": "old\n", f"{n}.log": "1\n"}
        theirs = (
            mine | {f"{n}.txt": "more\n"} | ({} if lead == "contains" else {f"{n}.py": "new\n"})
        )
        old = yard.open(f"old{n}", mine, key=f"k{n}" if lead == "key" else "")
        new = yard.open(f"new{n}", theirs, key=f"k{n}")
        if lead == "label":
            old.label(f"superseded-by:{new.number}", forge.bot)
        pairs.append((n, old, new, lead, mishap, lead == "key" and chance.random() < 0.6))

    def round_of(is_late, days):
        for n, old, new, _, mishap, late in pairs:
            if late is is_late:
                befall(yard, chance, n, old, new, mishap)
        yard.wait(days)
        assert yard.night().code == 0
        return {old for _, old, *_ in pairs if old.state == "CLOSED"}

    expected = {old: lead for _, old, _, lead, *rest in pairs if replaced(lead, *rest)}
    assert round_of(False, 3) == {old for old, lead in expected.items() if lead != "key"}
    assert round_of(True, 8) == set(expected)


RESCUES = ["comment", "approval", "keep-open", "push", "mended"]


def doom(yard, n, reason):
    """A pull request for which the reason will hold, and a function that ends the reason."""
    forge, issue = yard.forge, yard.forge.open_issue(f"Task {n}")
    pull = yard.solving(f"agent/{n}", issue, change={f"{n}.py": "mine\n"})
    if reason == "issue-closed":
        yard.open(f"fix{n}", author=PERSON).merge("squash", closes=issue)
        return pull, issue.reopen
    if reason == "duplicate":
        return pull, yard.solving(f"agent/again{n}", issue).close
    if reason == "failing":
        forge.check(pull.head_sha, "tests", "failure")
        return pull, lambda: forge.check(pull.head_sha, "tests", "success")
    yard.push("main", {f"{n}.py": "theirs\n"})
    return pull, lambda: yard.push("main", {f"{n}.py": None})


@seeds(usual=1, in_ci=3)
@OVER_HTTP
def test_an_early_reason_closes_only_what_nothing_rescued_in_time(yard, seed):
    """A rescue comes before the plan, after it, or once the apply has made its first write."""
    chance, forge = random.Random(seed), yard.forge
    yard.flags += ["--mark-when", EVERY_REASON, "--orphan-branches", "--delete-branch"]
    yard.flags += ["--branch-prefix", "agent/"]
    reasons = EVERY_REASON.split(",")
    doomed = [doom(yard, n, why) for n, why in enumerate([chance.choice(reasons), *reasons])]
    orphans = {f"agent/orphan{n}": yard.push(f"agent/orphan{n}", {}) for n in range(3)}
    spared = chance.sample(list(orphans), 2)
    rescues = {"before": [], "after": [], "during": []}
    for pull, mend in chance.sample(doomed[1:], 3):
        rescue = {
            "comment": partial(pull.comment, "Wait.", PERSON),
            "approval": partial(pull.review, PERSON, "APPROVED"),
            "keep-open": partial(pull.label, "keep-open", forge.bot),
            "push": partial(yard.push, pull.head, {"more.py": "1\n"}),
            "mended": mend,
        }[chance.choices(RESCUES, [1, 1, 1, 1, 5])[0]]
        rescues[chance.choice(["before", "after", "during", "during"])].append((pull, rescue))
    needed = {pull for each in rescues.values() for pull, _ in each}
    yard.wait(8)
    yard.night("--min-age", "1h", "--branch-prefix", "!agent/orphan")
    assert all(pull.labels == ["stale"] for pull, _ in doomed)
    yard.wait(8)

    def rescue_all(moment):
        while rescues[moment]:
            rescues[moment].pop()[1]()

    def at_the_first_write(request):
        if request.is_write:
            forge.before_request = None
            rescue_all("during")
            yard.push(spared[0], {"late.py": "1\n"})
            forge.open_pull(spared[1], author=PERSON)

    rescue_all("before")
    yard.plan()
    rescue_all("after")
    forge.before_request = at_the_first_write
    ran = yard.apply()

    assert ran.code == 0
    assert {pull for pull, _ in doomed if pull.state == "OPEN"} == needed
    assert orphans.keys() & forge.git.branches().keys() == set(spared)
