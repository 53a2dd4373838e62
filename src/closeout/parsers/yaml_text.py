"""Reads YAML into plain values, and finds the line that each came from."""

import re
from typing import Any

import yaml
from msgspec import Struct
from yaml.composer import Composer

from closeout.domain.limits import DEEPEST_DOCUMENT, LARGEST_DOCUMENT, too_deep
from closeout.domain.result.errors import CloseoutError
from closeout.domain.text.words import shorten

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_BaseLoader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlDocument(Struct, frozen=True):
    """A YAML document's value, with the line of each key and item."""

    value: object
    _root: yaml.Node | None

    def line_of(self, path: tuple[str | int, ...]) -> int:
        """The line of the key or item at a path, or of the nearest one around it that exists."""
        found = node = self._root
        for part in path:
            children: dict[str | int, tuple[yaml.Node, yaml.Node]] = {}
            if isinstance(node, yaml.MappingNode):
                children = {key.value: (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {index: (item, item) for index, item in enumerate(node.value)}
            if part not in children:
                break
            found, node = children[part]
        return found.start_mark.line + 1 if found else 1


def read_yaml(text: str, name: str, fix: str, *, aliases: bool = False) -> YamlDocument:
    """The one document in a text. `fix` is the advice that goes with an error.

    `aliases` is for the files of other programs, which may use them.
    """
    try:
        loader = _Loader(text, aliases)
        root = loader.get_node() if loader.check_node() else None
        if loader.check_node():
            raise _RefusedError(loader.peek_event(), "a second document begins.")
        return YamlDocument(root and loader.construct_document(root), root)
    except _RefusedError as error:
        raise CloseoutError(f"{name}, {error}", fix) from None
    except yaml.YAMLError as error:
        if "nesting depth" in str(error):  # The scanner reads ahead, and may notice first.
            raise too_deep(name) from None
        raise CloseoutError(f"{name} is not valid YAML: {_cause(error)}.", fix) from None


class _RefusedError(Exception):
    """Valid YAML that closeout does not accept."""

    def __init__(self, place: Any, problem: str) -> None:
        super().__init__(f"line {place.start_mark.line + 1}: {problem}")


class _BoundedComposer(Composer):
    """Limits aliases and nesting, with which a small file could exhaust the process."""

    _depth = _size = 0

    def compose_node(self: Any, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            return self._follow(self.get_event())
        if self._depth > DEEPEST_DOCUMENT:
            raise _RefusedError(event, f"it is nested more than {DEEPEST_DOCUMENT} levels deep.")
        self.anchors.clear()  # PyYAML would refuse a name that is used twice.
        start = self._size
        self._size += 1 + len(getattr(event, "value", ""))
        self._depth += 1
        node = Composer.compose_node(self, parent, index)
        self._depth -= 1
        if event.anchor:
            self._named[event.anchor] = node, self._size - start
        return node

    def _follow(self: Any, alias: Any) -> Any:
        if not self._reads_aliases:
            raise _RefusedError(alias, "aliases are not read. Write the value out.")
        if alias.anchor not in self._named:
            raise _RefusedError(alias, "an alias names no value that ends before it.")
        node, size = self._named[alias.anchor]
        self._size += size
        if self._size > LARGEST_DOCUMENT:
            raise _RefusedError(alias, "its aliases make it too large.")
        return node


class _Loader(_BoundedComposer, _BaseLoader):  # type: ignore[misc]
    """Reads only null, true, false and whole numbers as such: `off`, `010` and dates stay text."""

    def __init__(self, text: str, reads_aliases: bool) -> None:
        _BaseLoader.__init__(self, text)
        Composer.__init__(self)
        self._reads_aliases = reads_aliases
        self._named: dict[str, tuple[yaml.Node, int]] = {}

    def construct_scalar(self, node: yaml.ScalarNode) -> object:
        if node.style:
            return node.value
        if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", node.value):
            return int(node.value)
        return _WORDS.get(node.value.lower(), node.value)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _RefusedError(key, "a key has to be text.")
            if key.value in mapping:
                raise _RefusedError(key, f"`{key.value}` appears twice.")
            mapping[key.value] = self.construct_object(value, deep)
        return mapping


def _cause(error: yaml.YAMLError) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{error.problem} at line {error.problem_mark.line + 1}"
    return shorten(str(error), 200)
