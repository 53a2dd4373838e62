"""Reading JUnit XML and TRX."""

import pytest

from closeout.domain.result.errors import CloseoutError
from closeout.parsers.runner_report import read_cases

JUNIT = """<?xml version="1.0" encoding="utf-8"?>
<testsuites name="all">
  <testcase name="café"/>
  <testsuite name="cart" file="cart.js"><testsuite name="sums">
    <testcase name="a" classname="C"><failure message="No">at line 1</failure></testcase>
    <testcase name="b"><error/></testcase>
    <testcase name="c"><skipped/></testcase>
    <testcase name="d" status="notrun"/>
    <testcase name="e"><flakyFailure/><system-out>failure</system-out></testcase>
  </testsuite></testsuite>
</testsuites>
"""
TRX = """<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
  <Results>
    <UnitTestResult testId="1" testName="Shop.CartTests.Sums(n: 1)" outcome="Passed"/>
    <UnitTestResult testId="1" testName="It adds up" outcome="Failed">
      <Output><ErrorInfo><Message>No</Message></ErrorInfo></Output>
    </UnitTestResult>
    <UnitTestResult testId="2" testName="Later" outcome="NotExecuted"/>
  </Results>
  <TestDefinitions>
    <UnitTest id="1"><TestMethod className="Shop.CartTests, Shop" name="Sums"/></UnitTest>
  </TestDefinitions>
</TestRun>
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_junit(encoding):
    cases = read_cases(JUNIT.replace("\n", "\r\n").encode(encoding), "It")
    assert " ".join(f"{case.name}:{case.state}" for case in cases) == (
        "café:passed a:failed b:failed c:skipped d:skipped e:passed"
    )
    assert cases[1][2:] == ("C", "cart.js", ("cart", "sums"), "No\nat line 1")


def test_trx():
    assert [(c.name, c.state, c.owner, c.message) for c in read_cases(TRX.encode(), "It")] == [
        ("Shop.CartTests.Sums(n: 1)", "passed", "Shop.CartTests", ""),
        ("Sums(It adds up)", "failed", "Shop.CartTests", "No"),
        ("Later", "skipped", "", ""),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (JUNIT[:200], "is cut off"),
        ("", "is empty"),
        ('{"tests": 1}', "is not XML"),
        ("<html/>", "neither JUnit XML nor TRX"),
        ("<!DOCTYPE testsuite><testsuite/>", "has a DTD"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><testsuite name="&b;"/>', "has a DTD"),
        ("<testsuite>" * 100 + "</testsuite>" * 100, "nested more than"),
    ],
)
def test_a_bad_report_is_refused_with_the_cause(text, cause):
    with pytest.raises(CloseoutError, match=cause):
        read_cases(text.encode(), "It")
