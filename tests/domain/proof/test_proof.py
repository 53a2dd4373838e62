"""Which runs are made, and what is concluded from them."""

import pytest

from closeout.domain.proof.matching import read_run
from closeout.domain.proof.proof import Proof
from closeout.domain.proof.results import Case
from closeout.domain.proof.wording import defects_of, unread_of
from support.proving import plan_of

A, B = "def test_a():\n    assert total(1) == 1\n", "def test_b():\n    assert fee(2) == 7\n"
CODE = {"cart.py": ("x = total(fee)\n", "x = 2 * total(fee)\n")}
CHANGES = {
    "added": CODE | {"test_cart.py": (A, A + B)},
    "added alone": {"test_cart.py": (A, A + B)},
    "edited": CODE | {"test_cart.py": (A + B, A + B.replace("7", "8"))},
    "removed": CODE | {"test_cart.py": (A + B, A)},
    "removed alone": {"test_cart.py": (A + B, A)},
    "table": CODE | {"test_cart.py": ("ROWS = [1]\n" + B, "ROWS = [1, 2]\n" + B)},
    "ruby": CODE | {"spec/cart_spec.rb": ("it 'a'\n", "it 'a'\nit 'b'\n")},
}
STATES = {"+": "passed", "-": "failed", "~": "skipped"}


def entry(word):
    """`+b` says that `test_b` passed, and `!fee` that the file could not import `fee`."""
    if word[0] == "!":
        error = f"collection failure\nImportError: cannot import name '{word[1:]}'"
        return Case("test_cart", "failed", message=error)
    return Case(f"test_{word[1:]}", STATES[word[0]])


@pytest.mark.parametrize(
    ("change", "runs", "conclusion"),
    [
        ("added", "nn +b, no -b", "proving"),
        ("added", "nn +b, no !fee", "proving"),
        ("added", "nn +b, no +b, no +b", "passes-without-change"),
        ("added", "nn -a +b, no -a +b, no -a +b", "passes-without-change"),
        ("added", "nn +b, no +b, no -b", ""),
        ("added", "nn +b, no ~b", ""),
        ("added", "nn ~b", ""),
        ("added", "nn +a", "unread"),
        ("added", "nn -b, nn -b", "test-fails"),
        ("added", "nn !fee, nn !fee", "test-fails"),
        ("added", "nn -b, nn +b", ""),
        ("added alone", "nn +b", ""),
        ("edited", "nn +b, no -b, on +b", "proving"),
        ("edited", "nn +b, no -b, on -b, oo +b", "proving behaviour"),
        ("edited", "nn +b, no -b, on -b, oo -b", "proving"),
        ("removed", "on +b", ""),
        ("removed", "on -b, on -b, oo +b", "old-test-fails"),
        ("removed", "on -b, on -b, oo -b", ""),
        ("removed", "on -b, on -b, oo ~b", ""),
        ("removed", "on -b, on +b", ""),
        ("removed", "on !fee, on !fee, oo +b", "old-test-fails"),
        ("removed", "on !total, oo +b", "unread"),
        ("removed", "on +a", "unread"),
        ("removed alone", "", ""),
        ("table", "nn +b[1] +b[2], no +b[1] -b[2], oo +b[1]", "proving"),
        ("table", "nn +b, no -b, oo +b", "proving"),
        ("table", "nn +b, no -b, oo -b", ""),
        ("table", "nn +b, no +b, oo +b", ""),
        ("table", "nn -b, oo -b", ""),
        ("table", "nn -b, oo +b, nn -b", "test-fails"),
        ("ruby", "nn +a +b, no +a -b, oo +a", "proving"),
        ("ruby", "nn +a +b, no +a +b, oo +a, no +a +b", "passes-without-change"),
    ],
)
def test_runs_and_conclusion(change, runs, conclusion):
    plan, made = plan_of(CHANGES[change]), []
    for short, *words in map(str.split, filter(None, runs.split(","))):
        trial = Proof(plan, made).next_trial()
        assert trial.tests[0] + trial.code[0] == short
        made.append(read_run(plan, trial, list(map(entry, words)), "", []))

    proof = Proof(plan, made)
    signs = {"proving": proof.proving, "behaviour": proof.changed_behaviour}
    signs["unread"] = unread_of(proof)
    found = [word for word, holds in signs.items() if holds] + [d.kind for d in defects_of(proof)]
    assert (proof.next_trial(), found) == (None, conclusion.split())
