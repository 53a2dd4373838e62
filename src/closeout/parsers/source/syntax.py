"""One small syntax tree for all languages, and what a language supplies to be read into it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from time import process_time

from msgspec import Struct, field
from tree_sitter import Language, Node, Parser

from closeout.domain.source.model import Row, Skip
from closeout.domain.text.words import shorten

MOST_SECONDS = 5
"""The processor time that parsing one file may take."""
_CHUNK, _MOST_FAULTS = 4096, 20
_LAYOUT = re.compile(rb"\s+|[,;](?=\s*[)\]}])")
_QUOTES = bytes.maketrans(b"'`", b'""')
_NAME = re.compile(r"\w+")


class TooSlowError(Exception):
    """Parsing took more than its share of time."""


def kinds(**types: str) -> dict[str, str]:
    """Maps each of a grammar's node types to the kind of `Code` under which it is listed."""
    return {name: kind.rstrip("_") for kind, names in types.items() for name in names.split()}


class Grammar(Struct, frozen=True, kw_only=True):
    """All that is particular to one language."""

    language: Language
    kinds: Mapping[str, str]
    """A node of the kind "wrapper" stands for its first child, as brackets do."""
    declarations: Callable[[File], Iterable[Declared]]
    skips: str
    """A pattern for the dotted name of a call that skips the running test."""
    skips_if: str
    """The same, for a call that takes the condition."""
    special: Mapping[str, Callable[[File, Node], Code]] = field(default_factory=dict)
    """Readers for the node types that fit no kind."""


class Code(Struct):
    """A statement or an expression. What `name` and `parts` hold depends on the kind.

    call: the last name of the callee; the callee, then the arguments.
    member, keyword: the name; the object, or the value.
    binary: the operator; both sides.
    assign: the target; the value.
    if: the condition, the consequence, then any alternatives.
    catch: all that precedes the handler; the handler.
    """

    kind: str
    name: str
    parts: list[Code]
    file: File
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file.raw[self.start : self.end].decode(errors="replace")

    @property
    def plain(self) -> str:
        return plain(self.file.raw[self.start : self.end]).decode(errors="replace")

    @property
    def brief(self) -> str:
        return shorten(self.text[:400], 100).rstrip(";")

    @property
    def line(self) -> int:
        return self.file.line_at(self.start)

    @property
    def dotted(self) -> str:
        """Such as `a.b.c` for `a.b(1).c()`."""
        if self.kind == "call":
            return self.parts[0].dotted
        return f"{self.parts[0].dotted}.{self.name}" if self.kind == "member" else self.name

    @property
    def arguments(self) -> list[Code]:
        """A call's arguments that have no name."""
        return [p for p in self.parts[1:] if p.kind != "keyword"] if self.kind == "call" else []

    @property
    def keywords(self) -> dict[str, Code]:
        return {part.name: part.parts[0] for part in self.parts if part.kind == "keyword"}

    @property
    def receiver(self) -> Code | None:
        """The object of a member, or of a method's call."""
        callee = self.parts[0] if self.kind == "call" else self
        return callee.parts[0] if callee.kind == "member" else None

    @property
    def statements(self) -> list[Code]:
        if self.kind != "block":
            return [self]
        return [statement for part in self.parts for statement in part.statements]

    def walk(self) -> Iterator[Code]:
        waiting = [self]
        while waiting:
            yield (code := waiting.pop())
            waiting.extend(reversed(code.parts))

    def row(self) -> Row:
        return Row(self.line, self.text, self.plain)


class Declared(Struct):
    """A function as its language's file finds it. The fields mean what they do in `Function`."""

    name: str
    scope: tuple[str, ...]
    node: Node
    body: Node | None
    is_test: bool = False
    is_for_tests: bool = False
    is_abstract: bool = False
    may_be_abstract: bool = False
    needs_body: bool = False
    is_setup: bool = False
    """Whether it runs before the tests of its scope, so that a skip in it skips them."""
    skips: Sequence[Skip] = ()
    rows: Sequence[Row] = ()
    raises: Code | None = None
    """An annotation that says that the test has to raise."""
    first: Node | None = None
    """Its first annotation, where that is not within `node`."""


def plain(raw: bytes) -> bytes:
    """Code without what a formatter may change."""
    return _LAYOUT.sub(b"", raw).translate(_QUOTES)


def children(node: Node | None) -> list[Node]:
    """The named children, less comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


class File:
    """A parsed file."""

    def __init__(self, path: str, raw: bytes, grammar: Grammar, first_line: int = 1) -> None:
        self.path, self.raw, self.grammar, self._first_line = path, raw, grammar, first_line
        self.focuses: list[Skip] = []
        deadline = process_time() + MOST_SECONDS

        def read(at: int, _: object) -> bytes:
            return raw[at : at + _CHUNK] if process_time() < deadline else b""

        self.root = Parser(grammar.language).parse(read).root_node
        if process_time() >= deadline:
            raise TooSlowError

    @cached_property
    def _line_starts(self) -> list[int]:
        return [match.end() for match in re.finditer(b"\n", self.raw)]

    def line_at(self, offset: int) -> int:
        return self._first_line + bisect_right(self._line_starts, offset)

    def text(self, node: Node | None) -> str:
        return self.raw[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def faults(self) -> set[bytes]:
        """The whole lines of each stretch that the grammar could not parse."""
        found, waiting = set[bytes](), [self.root] if self.root.has_error else []
        while waiting and len(found) < _MOST_FAULTS:
            node = waiting.pop()
            faulty = [] if node.is_error else [n for n in node.children if n.has_error]
            waiting += faulty
            if not faulty:
                start, end = self.raw.rfind(b"\n", 0, node.start_byte), node.end_byte
                found.add(self.raw[start + 1 : end] + self.raw[end : end + 200].partition(b"\n")[0])
        return found | ({self.raw} if waiting else set())

    def kind_at(self, offset: int) -> str:
        """Whether a byte is in a "string", a "comment" or "code"."""
        node = self.root.descendant_for_byte_range(offset, offset + 1)
        for _ in range(2):
            if node and "comment" in node.type:
                return "comment"
            if node and re.search("string|text_block|jsx_text", node.type):
                return "string"
            node = node.parent if node else None
        return "code"

    def make(self, kind: str, node: Node, name: str = "", parts: Iterable[Code] = ()) -> Code:
        return Code(kind, name, list(parts), self, node.start_byte, node.end_byte)

    def code(self, node: Node) -> Code:
        if special := self.grammar.special.get(node.type):
            return special(self, node)
        kind = self.grammar.kinds.get(node.type, "other")
        if kind == "string" and not node.named_child_count:
            return self.make("literal", node)
        if kind == "name" or not node.child_count:
            return self.make(kind, node, self.text(node) if kind == "name" else "")
        inner = children(node)
        if inner and (reader := _READERS.get(kind)):
            return reader(self, node, inner)
        return self.make("other" if kind in _READERS else kind, node, "", map(self.code, inner))

    def call(self, node: Node, callee: Code, arguments: Node | None) -> Code:
        is_list = arguments is not None and "argument" in arguments.type
        given = children(arguments) if is_list else [arguments] if arguments else []
        return self.make("call", node, callee.name, [callee, *map(self.code, given)])

    def last_name(self, node: Node) -> str:
        """The name in a member or a keyword, less type arguments and quotes."""
        name = _NAME.search(self.text(node))
        return name[0] if name else ""


def _call(file: File, node: Node, inner: list[Node]) -> Code:
    return file.call(node, file.code(inner[0]), node.child_by_field_name("arguments"))


def _member(file: File, node: Node, inner: list[Node]) -> Code:
    return file.make("member", node, file.last_name(inner[-1]), [file.code(inner[0])])


def _keyword(file: File, node: Node, inner: list[Node]) -> Code:
    if len(inner) == 1:
        return file.code(inner[0])
    return file.make("keyword", node, file.last_name(inner[0]), [file.code(inner[-1])])


def _binary(file: File, node: Node, inner: list[Node]) -> Code:
    signs = " ".join(child.type for child in node.children if not child.is_named)
    kind = "binary" if len(inner) == 2 else "other"
    return file.make(kind, node, signs, map(file.code, inner))


def _unary(file: File, node: Node, inner: list[Node]) -> Code:
    sign, operand = node.children[0].type, file.code(inner[-1])
    if sign in ("!", "not"):
        return file.make("not", node, "", [operand])
    return file.make("literal" if operand.kind == "literal" else "other", node, "", [operand])


def _string(file: File, node: Node, inner: list[Node]) -> Code:
    holes = [file.code(n) for n in inner if n.type in ("interpolation", "template_substitution")]
    return file.make("template" if holes else "literal", node, "", holes)


def _assign(file: File, node: Node, inner: list[Node]) -> Code:
    target = next(part for part in inner if part.type != "mutable_specifier")
    return file.make("assign", node, file.text(target), map(file.code, inner[1:]))


def _if(file: File, node: Node, inner: list[Node]) -> Code:
    if first := node.child_by_field_name("initializer"):
        rest = file.make("if", node, "", map(file.code, inner[1:]))
        return file.make("block", node, "", [file.code(first), rest])
    return file.make("if", node, "", map(file.code, inner))


def _catch(file: File, node: Node, inner: list[Node]) -> Code:
    header = " ".join(map(file.text, inner[:-1]))
    return file.make("catch", node, header, [file.code(inner[-1])])


def _wrapper(file: File, node: Node, inner: list[Node]) -> Code:
    if len(inner) > 1 and node.type.endswith(("list", "statement")):
        return file.make("list", node, "", map(file.code, inner))
    return file.code(inner[0])


_READERS: dict[str, Callable[[File, Node, list[Node]], Code]] = {
    "call": _call,
    "member": _member,
    "keyword": _keyword,
    "binary": _binary,
    "unary": _unary,
    "string": _string,
    "assign": _assign,
    "if": _if,
    "catch": _catch,
    "wrapper": _wrapper,
}
