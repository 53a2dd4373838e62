import pytest
from msgspec.structs import replace

from closeout.domain.forge.repository import LabelHistory, WaiverComment
from closeout.domain.gate.waivers import asks_for_waiver, flaw_of, waives
from support.facts import ago

COMMENT = WaiverComment(
    "lead@example.com", ("id-1", "lead@example.com"), False, False, ago(1), ago(2)
)


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("/closeout waive", True),
        (" /Closeout\u00a0waive: it only starts CI\r\n", True),
        ("/closeout waived", False),
        ("/closeout waive?", False),
        ("> /closeout waive", False),
        ("Do not /closeout waive", False),
    ],
)
def test_the_command_opens_the_comment(text, asks):
    assert asks_for_waiver(text) is asks


@pytest.mark.parametrize(
    ("changes", "authors", "flaw"),
    [
        ({}, ["Lead@Example.com"], None),
        ({}, ["id-1"], None),
        ({}, [], "its author is not in waiver-authors"),
        ({}, ["!other@example.com"], "its author is not in waiver-authors"),
        ({}, ["*@example.com", "!id-1"], "its author is not in waiver-authors"),
        ({"by_service": True}, ["*"], "only a person can waive"),
        ({"is_edited": True}, ["*"], "it was edited, so write a new one"),
        ({"made_at": ago(2)}, ["*"], "it was made before the last push"),
    ],
)
def test_which_comments_count(changes, authors, flaw):
    assert flaw_of(replace(COMMENT, **changes), authors) == flaw


@pytest.mark.parametrize(
    ("authors", "counts"), [(["lead"], True), (["!other"], True), (["other"], False)]
)
def test_waiver_authors_narrows_who_may_apply_the_label(authors, counts):
    assert waives(LabelHistory("lead", True, ago(1), ago(2)), authors) is counts
