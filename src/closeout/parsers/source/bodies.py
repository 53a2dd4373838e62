"""Walks a function's body for its assertions, its skips and what else it does."""

import re
import sys
from collections import Counter
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct, field

from closeout.domain.records import replace
from closeout.domain.source.model import Body, Check, Relation, Row, Skip
from closeout.domain.source.words import words_in
from closeout.parsers.source.assertions import assertion
from closeout.parsers.source.conditions import condition, is_constant, truth, value
from closeout.parsers.source.syntax import Code, Declared, File

_LOGS = re.compile(
    r"e?print(?:ln)?|pprint|dbg|(?:console|_?log(?:ger|ging)?|LOG(?:GER)?|tracing|slog)\.\w+"
    r"|(?:self|this)\._?log(?:ger)?\.\w+|fmt\.Print\w*|[tb]\.(?:Logf?|Parallel|Helper)"
    r"|System\.(?:out|err)\.print\w*|(?:Console|Debug|Trace|TestContext|_?\w*[oO]utput\w*)\.Write\w*"
    r"|\w+\.printStackTrace|warnings\.warn|info|warn|debug|trace"
)
_FAILS = re.compile(
    r"(?:t|b|tb|tt|f)\.(?:Error|Fatal|Fail)(?:f|Now)?|panic|unreachable"
    r"|(?:(?:pytest|self|assert|require|expect|Assert|Assertions|t|done)\.)?[fF]ail(?:Now)?"
)
_IDLE_CALLS = ("expect", "len", "isinstance", "type", "bool")
_PANICS = ("panic", "todo", "unimplemented")
_CATCHES_FAILURE = re.compile(r"\b(?:(?:Base)?Exception|Throwable|Assert\w+|Error|Xunit\w+)\b")
_WRAPS_VALUE = re.compile(
    r"Ok|Some|vec|(?:Promise\.resolve|\w+\.(?:FromResult|new|default|empty\w*|of|Empty))"
    r"|dict|list|set|ArrayList|HashMap|Task\.CompletedTask|string\.Empty"
)
_UNFINISHED = re.compile(r"(?i)not[ _]?(?:yet )?implemented|unimplemented|\btodo\b")
_TABLE = re.compile(r"(?i)\w*(?:tests|cases|table|scenarios)|tcs|tts?")
_COMMENT = re.compile(r"(?://|#(?![\[!])).*|/\*(?s:.*?)\*/")
_LONGEST_REMARKS = 5000

Shape = Literal["empty", "logs", "constant", "refuses", "works"]


class _Place(NamedTuple):
    """What the code around a statement means for it."""

    is_idle: bool = False
    is_guarded: bool = False
    is_conditional: bool = False
    is_nested: bool = False
    assumed: tuple[object, ...] = ()
    """The keys of the checks that the nearest condition has already made."""


def read_body(file: File, declared: Declared) -> Body:
    code = file.code(declared.body) if declared.body else file.make("block", declared.node)
    leaves = (
        part.text if part.kind in ("literal", "template") else part.name
        for part in code.walk()
        if part.kind != "catch"
    )
    mentions = Counter(words_in(" ".join(leaves)) if declared.is_for_tests else ())
    walk = _Walk(file, mentions)
    if declared.raises:
        walk.add([Check(Relation.RAISES, "", (declared.raises.plain,))], declared.raises, _Place())
    if declared.is_for_tests:
        walk.visit(code, _Place())
    shape, refusal = _shape(code.statements)
    remarks = []
    if shape != "works":
        remarks = _COMMENT.findall(file.text(declared.node)[:_LONGEST_REMARKS])
        remarks += [s.text for s in code.statements if _is_log(s) or _is_docstring(s)]
    return Body(
        *(tuple(walk.checks), tuple(walk.skips), tuple(walk.rows), tuple(walk.calls)),
        words=_shared(frozenset(map(sys.intern, mentions))),
        shape=shape,
        refusal=refusal,
        remarks="\n".join(remarks),
    )


@lru_cache(maxsize=1024)
def _shared(words: frozenset[str]) -> frozenset[str]:
    """One copy of a set that repeats, as a test's does on both sides. It saves much memory."""
    return words


def _is_log(code: Code) -> bool:
    return code.kind == "call" and bool(_LOGS.fullmatch(code.dotted))


def _is_docstring(code: Code) -> bool:
    return code.kind == "literal" and code.file.path.endswith(".py")


def _is_fixed(code: Code) -> bool:
    if code.kind in ("call", "member") and _WRAPS_VALUE.fullmatch(code.dotted):
        return all(map(_is_fixed, code.arguments))
    if code.kind in ("list", "return", "keyword"):
        return all(map(_is_fixed, code.parts))
    is_statement = code.kind in ("try", "loop", "if", "with")
    return is_constant(code) or (code.plain.endswith("{}") and not is_statement)


def _shape(statements: list[Code]) -> tuple[Shape, str]:
    def is_filler(code: Code) -> bool:
        is_discard = code.kind == "assign" and code.name == "_"
        is_discard = is_discard and all(part.kind != "call" for part in code.walk())
        return code.kind == "pass" or _is_docstring(code) or is_discard

    said = [code for code in statements if not is_filler(code)]
    done = [code for code in said if not _is_log(code)]
    if not done:
        return "logs" if said else "empty", ""
    if len(done) > 1:
        return "works", ""
    last = done[0]
    if last.kind == "throw" or (last.kind == "call" and last.name in _PANICS):
        return "refuses", last.brief
    if _is_fixed(last):
        return "constant", ""
    is_error = re.search(r"errors\.New|Errorf|^(?:return )?Err\(|Promise\.reject", last.text)
    if is_error and last.kind in ("return", "call") and _UNFINISHED.search(last.text):
        return "refuses", last.brief
    return "works", ""


def _fails(code: Code) -> bool:
    if code.kind == "throw":
        return "Skip" not in code.text[:60]
    return code.kind == "call" and bool(_FAILS.fullmatch(code.dotted))


def _can_fail(code: Code) -> bool:
    """Whether there is anything in it that may make a test fail on purpose."""
    return any(
        part.kind == "assert"
        or _fails(part)
        or part.name in ("done", "reject")
        or (part.kind == "call" and not all(check.is_idle for check in assertion(part)))
        for part in code.walk()
    )


class _Walk(Struct):
    file: File
    mentions: Counter[str]
    """How often each word occurs in the body's code."""
    constants: dict[str, Code] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)

    def add(self, checks: list[Check], code: Code, place: _Place) -> None:
        self.checks += [
            replace(
                check,
                is_idle=check.is_idle
                or place.is_idle
                or check.key in place.assumed
                or self.is_foregone(check),
                subject=sys.intern(check.subject),
                is_guarded=place.is_guarded,
                line=code.line,
                text=code.brief.removesuffix(" {"),
            )
            for check in checks
        ]

    def is_foregone(self, check: Check) -> bool:
        """Whether it only reads back a constant, as in `ok = True` and then `assert ok`."""
        known = self.constants.get(check.subject)
        if known is None or self.mentions[check.subject] != 2:
            return False
        if check.relation is Relation.EQUALS:
            return check.expected == (value(known),)
        return check.relation in (Relation.HOLDS, Relation.EXISTS) and bool(truth(known))

    def visit(self, code: Code, place: _Place) -> None:
        _VISITORS.get(code.kind, _Walk.parts)(self, code, place)

    def parts(self, code: Code, place: _Place) -> None:
        for part in code.parts:
            self.visit(part, place)

    def block(self, code: Code, place: _Place) -> None:
        statements = code.statements
        for statement in statements:
            self.visit(statement, place)
            if statement.kind == "return" and statement is not statements[-1]:
                self.returns(statement, place)
                place = place._replace(is_idle=True)

    def returns(self, code: Code, place: _Place) -> None:
        """Notes a return that comes before every assertion."""
        if not (self.checks or self.skips or place.is_nested):
            self.skips.append(Skip(code.line, code.brief, "by returning"))

    def assert_(self, code: Code, place: _Place) -> None:
        first = code.parts[0]
        is_tuple = first.kind == "list" and first.text.startswith("(") and len(first.parts) > 1
        self.add(condition(first), code, place._replace(is_idle=place.is_idle or is_tuple))
        self.visit(first, place)

    def call(self, code: Code, place: _Place) -> None:
        if code.kind == "call" and self.skips_or_fails(code, place):
            return
        if checks := assertion(code):
            self.add(checks, code, place)
            link: Code | None = code
            while link:
                for argument in link.parts[1:]:
                    self.visit(argument, place)
                link = link.receiver
            return
        if code.kind == "call" and not _is_log(code) and code.dotted not in _IDLE_CALLS:
            self.calls.append(sys.intern(code.name))
            if code.dotted in ("t.Run", "t.test", "t.step") and code.arguments[1:]:
                self.rows.append(code.arguments[0].row())
        if code.name == "catch" and code.arguments and not _can_fail(code.arguments[0]):
            place = place._replace(is_idle=True)
        self.parts(code, place)

    def skips_or_fails(self, code: Code, place: _Place) -> bool:
        name, grammar = code.dotted, self.file.grammar
        if re.fullmatch(grammar.skips_if, name):
            self.skips.append(Skip(code.line, code.brief, "sometimes"))
        elif re.fullmatch(grammar.skips, name):
            has_condition = any(a.kind not in ("literal", "template") for a in code.arguments[:1])
            is_certain = not (place.is_conditional or has_condition)
            self.skips.append(Skip(code.line, code.brief, "always" if is_certain else "sometimes"))
        elif name == "Assert.Pass":
            self.returns(code, place)
            self.add([Check(Relation.HOLDS, "true", is_idle=True)], code, place)
        elif _fails(code):
            self.add([Check(Relation.OTHER, "fails")], code, place._replace(is_guarded=False))
        else:
            return False
        return True

    def throw(self, code: Code, place: _Place) -> None:
        if _fails(code):
            self.parts(code, place)
        else:
            how: Literal["sometimes", "always"] = "sometimes" if place.is_conditional else "always"
            self.skips.append(Skip(code.line, code.brief, how))

    def if_(self, code: Code, place: _Place) -> None:
        test, then, *others = code.parts
        self.visit(test, place)
        header = replace(code, end=then.start)
        known, steps = truth(test), then.statements
        # What a callback throws is an input of the test, more often than its verdict.
        if any(_fails(step) and not (place.is_nested and step.kind == "throw") for step in steps):
            self.add(condition(test, False), header, place)
        else:
            done = [step for step in steps if not _is_log(step)]
            if not others and done and done[0].kind == "return" and _is_fixed(done[0]):
                self.returns(header, place)
            inner = place._replace(
                is_idle=place.is_idle or known is False,
                is_guarded=place.is_guarded or not any(map(_can_fail, others)),
                is_conditional=place.is_conditional or not known,
                assumed=() if others or len(steps) > 1 else tuple(c.key for c in condition(test)),
            )
            self.visit(then, inner)
        for other in others:
            self.visit(other, place._replace(is_conditional=True))

    def try_(self, code: Code, place: _Place) -> None:
        handlers = [part for part in code.parts if part.kind == "catch"]
        is_caught = any(map(self.swallows, handlers))
        for part in code.parts:
            if part.kind == "catch":
                self.visit(part, place._replace(is_conditional=True))
            else:
                is_tried = is_caught and part.start < handlers[0].start
                self.visit(part, place._replace(is_idle=place.is_idle or is_tried))

    def swallows(self, handler: Code) -> bool:
        """Whether a handler catches a failed assertion, and does no more than log it."""
        path, caught = self.file.path, handler.name
        if path.endswith(".java"):  # There, a failed assertion is an Error, and no Exception.
            caught = re.sub(r"\bException\b", "", caught)
        is_typed = path.endswith((".py", ".java", ".cs")) and handler.name
        if is_typed and not _CATCHES_FAILURE.search(caught):
            return False
        return all(
            _is_log(step)
            or step.kind in ("pass", "literal")
            or (step.kind == "return" and _is_fixed(step))
            or (step.kind == "call" and bool(checks := assertion(step)) and checks[0].is_idle)
            or (step.kind == "assert" and bool(truth(step.parts[0])))
            for step in handler.parts[0].statements
        )

    def with_(self, code: Code, place: _Place) -> None:
        is_caught = any(
            part.name == "suppress" and _CATCHES_FAILURE.search(part.text)
            for part in code.parts[0].walk()
        )
        self.parts(code, place._replace(is_idle=place.is_idle or is_caught))

    def branch(self, code: Code, place: _Place) -> None:
        self.parts(code, place._replace(is_conditional=True))

    def function(self, code: Code, place: _Place) -> None:
        self.parts(code, place._replace(is_nested=True))

    def assign(self, code: Code, place: _Place) -> None:
        if code.parts and code.parts[-1].kind == "literal":
            self.constants[code.name] = code.parts[-1]
        if _TABLE.fullmatch(code.name) and code.parts:
            self.table(code.parts[-1])
        self.parts(code, place)

    def loop(self, code: Code, place: _Place) -> None:
        for part in code.parts[:-1]:
            self.table(part.parts[-1] if part.kind == "other" and part.parts else part)
        self.parts(code, place)

    def table(self, code: Code) -> None:
        if code.kind == "list" or code.name == "vec":
            rows = code.arguments or code.parts
            self.rows += [row.row() for row in rows if row.kind not in ("name", "member")]


_VISITORS = {
    "block": _Walk.block,
    "assert": _Walk.assert_,
    "call": _Walk.call,
    "member": _Walk.call,
    "throw": _Walk.throw,
    "if": _Walk.if_,
    "try": _Walk.try_,
    "with": _Walk.with_,
    "branch": _Walk.branch,
    "function": _Walk.function,
    "assign": _Walk.assign,
    "loop": _Walk.loop,
}
