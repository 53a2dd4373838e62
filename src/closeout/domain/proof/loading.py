"""Recognises a runner's word that a test file could not be imported or compiled."""

import re

from closeout.domain.proof.results import Case

_ERROR = re.compile(
    r"\b(?:Import|ModuleNotFound|Syntax|Load)Error\b|Cannot find (?:module|package)"
    r"|Failed to (?:load|resolve)|suite failed to run|\berror (?:CS|TS|FS|BC)\d+|\berror\[E\d+\]"
    r"|\.go:\d+:\d+: |\.java:\[\d+,\d+\]|:\d+(?::\d+)?: (?:fatal )?error: |undefined reference"
    r"|Unresolved reference"
)
_STAND_IN = re.compile(r"\[(?:build|setup) failed\]|suite failed to run")
_MISSING = re.compile(
    r"(?:cannot import name|has no attribute|export named|exported member|undefined:"
    r"|symbol: +\w+|definition for|cannot find \w+) ['\"`]?(?:\w+\.)?(\w+)|(\w+) undefined \("
)
_TELLING = (_ERROR, _MISSING, re.compile(r"^--> "))  # Rust gives the place a line of its own.
_MOST_LINES = 20


def stands_for_file(case: Case) -> bool:
    """Whether a runner made this entry up, to report on a file that it could not load."""
    is_pytests = case.message.startswith("collection failure")
    is_gotestsums = case.name == "TestMain"
    return case.state == "failed" and bool(
        is_pytests or is_gotestsums or _STAND_IN.search(case.name)
    )


def errors_in(text: str) -> str:
    """The lines that tell of a failure to import or compile. It is empty if there is none."""
    lines = (line[:500].strip() for line in text.split("\n"))
    telling = [line for line in lines if any(each.search(line) for each in _TELLING)]
    is_error = any(map(_ERROR.search, telling))
    return "\n".join(list(dict.fromkeys(telling))[:_MOST_LINES]) if is_error else ""


def missing_names(errors: str) -> set[str]:
    """The functions, classes and members that these errors say do not exist."""
    return {one or other for one, other in _MISSING.findall(errors)}


def mentions(text: str, path: str) -> bool:
    return path.rpartition("/")[2] in text
