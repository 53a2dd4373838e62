"""Finds the functions that a change leaves with only a placeholder for a body."""

import re
from collections.abc import Iterator

from closeout.domain.gate.findings import Defect
from closeout.domain.source import paths
from closeout.domain.source.model import Body, Function, Reading, Revision
from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.domain.text.words import shorten

_UNFINISHED = lazy_pattern(
    r"\b(?:TODO|FIXME|XXX)\b|(?i:(?:#|//)\s*todo\b|\btodo[:!]|not[ _]yet[ _]implemented"
    r"|implemented yet|(?:to|will) be implemented|implement (?:me|this|later)"
    r"|(?:placeholder|stub) (?:implementation|for now)|(?:#|//)\s*(?:placeholder|stub)\W*$"
    r"|(?:code|logic|implementation) (?:goes )?here|in a real implementation)",
    re.MULTILINE,
)
_NOT_IMPLEMENTED = lazy_pattern(r"(?i)not[ _]?implemented|unimplemented")
_ON_PURPOSE = lazy_pattern(
    r"(?i)support(?:s|ed)?\b|sub-?class|overrid|abstract|must |should |cannot|can't|instead"
    r"|deprecated|on purpose|intentional|by design|never|not (?:available|applicable|needed|used)"
    r"|read-?only|implemented (?:by|in|for|on)\b"
)
_MEANT = lazy_pattern(
    r"(?i)supported|n[o']t support|sub-?class|overrid|abstract|deprecated|on purpose|intentional"
    r"|by design|never|not (?:available|applicable|needed|used|required)|unused|no-?op|nothing"
    r"|compatib|\bhook"
)
_HOOK = lazy_pattern(
    r"^_|^on_|hook|callback|ignore|nothing|^(?:set_?up|tear_?down|(?:up|down)grade)"
)
_DOUBLE = lazy_pattern(r"(?i:mock|fake|stub|dummy|no_?op|unimplemented|unsupported)|Null[A-Z]")


def find_stubs(reading: Reading) -> Iterator[Defect]:
    moved = {
        (function.name, function.digest)
        for revision in reading.revisions
        for function in revision.old.functions
        if function.body and function.body.shape != "works"
    }
    for revision in reading.revisions:
        if paths.is_sample(revision.new.path):
            continue
        before = {function.qualified_name: function for function in revision.old.functions}
        for function in revision.new.functions:
            old = before.get(function.qualified_name)
            if (function.name, function.digest) in moved or (
                old and old.body and _mark(old, None, revision)
            ):
                continue
            if mark := _mark(function, old, revision):
                message = f"`{shorten('.'.join(function.qualified_name), 100)}` {mark}."
                old_line = old.line if old else None
                yield Defect("stub", revision.new.path, function.line, message, old_line)


def _mark(function: Function, old: Function | None, revision: Revision) -> str | None:
    """What shows that it is a placeholder, as the rest of a sentence."""
    body = function.body
    if not body or body.shape == "works" or function.is_for_tests or function.is_abstract:
        return None
    if _DOUBLE.search(" ".join(function.qualified_name)):
        return None
    did_work = old is not None and (old.body or Body()).shape == "works"
    if body.shape == "refuses":
        is_usual = function.may_be_abstract and not did_work
        return f"is only `{body.refusal}`" if _refuses_for_now(body, is_usual) else None
    if _UNFINISHED.search(body.remarks):
        does = "returns a fixed value" if body.shape == "constant" else "does nothing"
        return f"{does}, and says that it is unfinished"
    if body.shape != "empty" or _MEANT.search(body.remarks):
        return None
    if did_work and body.remarks.encode() in revision.old.raw:
        return None if _may_be_empty(function, revision) else "lost its body, and now does nothing"
    is_needed = function.needs_body and not _HOOK.search(function.name)
    return "takes arguments, and does nothing" if is_needed and not old else None


def _may_be_empty(function: Function, revision: Revision) -> bool:
    """Whether it is an event's handler, or is declared to be deprecated."""
    heading = revision.new.text.split("\n")[function.lines[0] - 1 : function.line]
    is_retired = re.search(r"(?i)deprecated|obsolete", "".join(heading))
    return bool(is_retired or re.match(r"on(?:_|[A-Z])", function.name))


def _refuses_for_now(body: Body, is_usual: bool) -> bool:
    if "todo!" in body.refusal:
        return True
    if _ON_PURPOSE.search(body.refusal) and not _UNFINISHED.search(body.refusal):
        return False
    if _UNFINISHED.search(f"{body.remarks}\n{body.refusal}"):
        return True
    is_meant = is_usual or _MEANT.search(body.remarks)
    return bool(_NOT_IMPLEMENTED.search(body.refusal)) and not is_meant
