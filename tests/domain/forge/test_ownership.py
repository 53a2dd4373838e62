"""Whose a branch is, from its commits and its pull requests' markers."""

import pytest
from msgspec.structs import asdict, replace

from closeout.domain.forge.marker import Marker, fingerprint, read_marker, restamped
from closeout.domain.forge.ownership import Branch, BranchCommit, is_replaceable

JOB, PAT, OLD = (("job@x",) * 2, ("pat@x",) * 2, ("old@x",) * 2)
FIRST, SECOND = BranchCommit("1" * 40, "a" * 40, JOB), BranchCommit("2" * 40, "b" * 40, JOB)
PATS, OLDS = replace(SECOND, identity=PAT), replace(FIRST, identity=OLD)
RECORDED = Marker("w", change="c", head="1" * 16)
RELEASED = Marker("w", author=fingerprint("old@x"))

OURS = {
    "at the recorded commit": Branch("b", [FIRST], RECORDED),
    "whoever wrote that commit": Branch("b", [OLDS], RECORDED),
    "killed after its push": Branch("b", [SECOND], replace(RECORDED, next="2" * 16)),
    "killed before its push": Branch("b", [FIRST], replace(RECORDED, next="2" * 16)),
    "killed before opening": Branch("b", [SECOND, FIRST]),
    "killed before opening the next": Branch("b", [SECOND], None, [RECORDED]),
    "closed as it was left": Branch("b", [OLDS], None, [RECORDED]),
    "merged with all its commits": Branch("b", [PATS, FIRST], None, [RECORDED], [PATS.sha]),
    "nothing beyond the base": Branch("b", []),
    "0.1.0, by its marker's author": Branch(f"closeout/w-{'a' * 10}", [OLDS], RELEASED),
    "0.1.0, by a default": Branch("b", [replace(FIRST, identity=("bot@x",) * 2)], Marker("w")),
}
THEIRS = {
    "a commit added in the job's name": Branch("b", [SECOND, FIRST], RECORDED),
    "amended in the job's name": Branch("b", [SECOND], RECORDED),
    "added to after it was closed": Branch("b", [SECOND, FIRST], None, [RECORDED]),
    "a person's branch": Branch("b", [PATS]),
    "a person's commit under ours": Branch("b", [FIRST, PATS], Marker("w", change="c")),
    "a person's commit that was published": Branch("b", [OLDS], replace(RELEASED, change="c")),
    "committed by a person": Branch("b", [replace(FIRST, identity=("job@x", "pat@x"))]),
    "rewritten": Branch("b", [replace(FIRST, is_rewritten=True)]),
    "added to after it was merged": Branch("b", [PATS, FIRST], None, [], [FIRST.sha]),
    "0.1.0, amended": Branch("b", [replace(FIRST, identity=("old@x", "pat@x"))], RELEASED),
    "0.1.0, with other files": Branch(f"closeout/w-{'c' * 10}", [OLDS], RELEASED),
}


@pytest.mark.parametrize("name", [*OURS, *THEIRS])
def test_only_a_branch_that_is_all_ours_may_be_replaced(name):
    assert is_replaceable((OURS | THEIRS)[name], lambda: [JOB], ["bot@x"]) is (name in OURS)


def test_new_fields_survive_a_description_and_do_not_change_whose_it_is():
    marker = replace(RECORDED, next="2" * 16, draft="unfinished")
    body = restamped(RELEASED.stamp("Words."), marker)
    assert (asdict(read_marker(body)), body.count("<!--")) == (asdict(marker), 1)
    assert (read_marker(body), body.endswith("-->\n\nWords.")) == (RELEASED, True)
