from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict

from closeout.domain.forge.marker import Marker, find_marker, fingerprint, read_marker


@given(st.text(min_size=1), st.text(), st.text())
def test_any_name_survives_and_stays_inside_the_comment(workflow, key, body):
    marker = Marker(workflow, key)
    assert read_marker(marker.stamp(body)) == marker
    assert marker.stamp("").count(">") == 1


def test_stored_form():
    assert read_marker("<!-- closeout:v1 workflow=My%20flow key=a/b -->\r\nText") == Marker(
        "My flow", "a/b"
    )
    assert read_marker("<!-- closeout:v2 workflow=x -->") is None
    full = Marker("w", "k", "c", "a")
    assert asdict(read_marker(full.stamp("Text"))) == asdict(full)
    assert read_marker("<!-- closeout:v1 key=x -->") is None
    assert str(Marker("w", "a/b c")) == "closeout:v1 workflow=w key=a/b%20c"


def test_in_plain_text_the_last_marker_on_a_line_of_its_own_counts():
    text = f"{Marker('quoted')}\n {Marker('ours')}\r\nSee {Marker('mentioned')}"
    assert find_marker(text) == Marker("ours")


def test_a_fingerprint_keeps_its_stored_form_in_any_letter_case():
    assert fingerprint("Agent@Example.com") == "58a95c78e3beee83"


def test_a_name_that_is_not_valid_text_is_no_crash():
    assert (str(Marker("\udcff")), fingerprint("\udcff")) == (str(Marker("?")), fingerprint("?"))


def test_markers_differ_by_whose_they_are_and_not_by_what_was_pushed():
    first, later = Marker("nightly", "deps", head="a1"), Marker("nightly", "deps", head="b2")
    assert (first == later, first != later, len({first, later})) == (True, False, 1)
    for other in (Marker("weekly", "deps"), Marker("nightly"), Marker("nightly", "deps", "gate")):
        assert (first == other, first != other) == (False, True)
