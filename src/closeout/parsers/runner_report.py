"""Reads the report of a test runner, in JUnit XML or in Visual Studio's TRX."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from closeout.domain.limits import DEEPEST_DOCUMENT, too_deep
from closeout.domain.proof.results import Case
from closeout.domain.result.errors import CloseoutError
from closeout.domain.text.words import shorten
from closeout.parsers.text import decode

_FIX = "Have the command write JUnit XML or TRX to {report}."
_LONGEST_MESSAGE = 20_000
_TRX_FAILURES = ("Failed", "Error", "Timeout", "Aborted")


def read_cases(raw: bytes, name: str) -> list[Case]:
    text = decode(raw, name).strip()
    if not text:
        raise CloseoutError(f"{name} is empty.", _FIX)
    try:
        root = fromstring(text, forbid_dtd=True)
    except DefusedXmlException:
        raise CloseoutError(f"{name} has a DTD, which closeout does not read.", _FIX) from None
    except ParseError as error:
        fault = "is cut off or is not well-formed XML" if text[0] == "<" else "is not XML"
        raise CloseoutError(f"{name} {fault}: {error}.", _FIX) from None
    if _tag(root) == "TestRun":
        return list(_trx_cases(root))
    if _tag(root) in ("testsuites", "testsuite"):
        return list(_junit_cases(root, (), "", name))
    found = shorten(_tag(root), 40)
    raise CloseoutError(f"{name} is neither JUnit XML nor TRX: its root is `{found}`.", _FIX)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _junit_cases(suite: Element, around: tuple[str, ...], file: str, name: str) -> Iterator[Case]:
    if len(around) > DEEPEST_DOCUMENT:
        raise too_deep(name)
    suites = (*around, suite.get("name", "") if _tag(suite) == "testsuite" else "")
    file = suite.get("file") or suite.get("filepath") or file
    for child in suite:
        if _tag(child) in ("testsuite", "testsuites"):
            yield from _junit_cases(child, suites, file, name)
        elif _tag(child) == "testcase":
            yield _junit_case(child, tuple(filter(None, suites)), file)


def _junit_case(element: Element, suites: tuple[str, ...], file: str) -> Case:
    owner, file = element.get("classname", ""), element.get("file") or file
    case = Case(element.get("name", ""), "passed", owner, file, suites)
    parts = {_tag(child): child for child in element}
    if (fault := parts.get("failure", parts.get("error"))) is not None:
        message = f"{fault.get('message', '')}\n{fault.text or ''}".strip()
        return case._replace(state="failed", message=message[:_LONGEST_MESSAGE])
    is_skipped = "skipped" in parts or element.get("status") in ("notrun", "disabled", "skipped")
    return case._replace(state="skipped") if is_skipped else case


def _trx_cases(run: Element) -> Iterator[Case]:
    methods = {
        test.get("id"): method
        for test in run.iterfind("{*}TestDefinitions/{*}UnitTest")
        for method in test.iterfind("{*}TestMethod")
    }
    for result in run.iterfind("{*}Results/{*}UnitTestResult"):
        method = methods.get(result.get("testId"), Element(""))
        name, shown = method.get("name", ""), result.get("testName", "")
        # A test may be shown under any title, but the source knows it by its method.
        title = shown if name in shown else f"{name}({shown})"
        case = Case(title, "skipped", method.get("className", "").partition(",")[0])
        if result.get("outcome") in _TRX_FAILURES:
            message = result.findtext("{*}Output/{*}ErrorInfo/{*}Message", "")
            yield case._replace(state="failed", message=message[:_LONGEST_MESSAGE])
        else:
            yield case._replace(state="passed") if result.get("outcome") == "Passed" else case
