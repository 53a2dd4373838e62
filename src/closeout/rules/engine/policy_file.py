"""Reads `.closeout.toml`, with a key under `[rules]` for each rule in the registry."""

import re
import tomllib
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, ValidationError, create_model

from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.gate.policy import (
    ChecksPolicy,
    Level,
    OverriddenRules,
    Override,
    Policy,
    ProvePolicy,
    RfcPolicy,
    RuleLevels,
    Rules,
    RuleSetting,
)
from closeout.domain.limits import DEEPEST_DOCUMENT, LARGEST_POLICY, too_deep, too_large
from closeout.domain.model import Table, describe, nearest
from closeout.domain.result.errors import CloseoutError
from closeout.parsers.text import Warn, decode
from closeout.rules.engine.inspect_table import InspectTable
from closeout.rules.registry import EVERY_RULE

_MOST_FAULTS = 10
# tomllib's memory grows with the square of the number of parts in a dotted key.
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = f"(?:{_KEY_PART}){{{DEEPEST_DOCUMENT}}}"


def _expand(value: object) -> object:
    if isinstance(value, str):
        return {"level": value}
    if isinstance(value, dict | RuleLevels):
        return value
    raise ValueError('must be "fail", "warn", "off" or a table')


_Setting = Annotated[
    RuleSetting, BeforeValidator(_expand, json_schema_input_type=Level | RuleSetting)
]
_Levels = Annotated[RuleLevels, BeforeValidator(_expand, json_schema_input_type=Level | RuleLevels)]


def _rule_keys(value: Any) -> dict[str, Any]:
    return {rule.id.replace("-", "_"): (value | None, None) for rule in EVERY_RULE}


RulesTable = create_model("Rules", __base__=Rules, **_rule_keys(_Setting))
_Override: Any = create_model(
    "Override",
    __base__=Override,
    __doc__=Override.__doc__,
    rules=(create_model("OverriddenRules", __base__=OverriddenRules, **_rule_keys(_Levels)), ...),
)
PolicyFile = create_model(
    "Policy",
    __base__=Policy,
    __doc__=Policy.__doc__,
    overrides=(tuple[_Override, ...], ()),
    rules=(RulesTable, RulesTable.model_construct()),
    inspect=(InspectTable, InspectTable.model_construct()),
)

_TABLES: dict[str, type[Table]] = {
    "checks": ChecksPolicy,
    "rules": RulesTable,
    "inspect": InspectTable,
    "prove": ProvePolicy,
    "rfc": RfcPolicy,
    "cleanup": CleanupSettings,
}


def load_policy(raw: bytes, name: str, warn: Warn) -> Policy:
    if len(raw) > LARGEST_POLICY:
        raise too_large(name, LARGEST_POLICY)
    return parse_policy(decode(raw, name, warn), name)


def parse_policy(text: str, name: str) -> Policy:
    fix = "Correct it; `closeout schema policy` lists every key."
    if re.search(_LONG_KEY, text):
        raise too_deep(name)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        raise CloseoutError(f"{name} is not valid TOML: {error}.", fix) from None
    if unknown := list(islice(_unknown_keys(document, PolicyFile), _MOST_FAULTS)):
        raise CloseoutError(f"{name} has {'; '.join(unknown)}", fix)
    try:
        return PolicyFile.model_validate(document)
    except ValidationError as error:
        problem = describe(error).replace("a valid tuple", "a list")
        raise CloseoutError(f"{name} has a bad value: {problem}.", fix) from None


def _keys(table: type[Table]) -> list[str]:
    return [name.replace("_", "-") for name in table.model_fields]


def _unknown_keys(value: object, table: type[Table], at: str = "") -> Iterator[str]:
    if not isinstance(value, dict):
        return
    for key, inner in value.items():
        if key not in _keys(table):
            yield f"an unknown key `{at}{key}`: {_suggestion(key, table, at)}"
            continue
        for nested in _tables_in(table.model_fields[key.replace("-", "_")].annotation):
            yield from _unknown_keys(inner, nested, f"{at}{key}.")
            for index, item in enumerate(inner if isinstance(inner, list) else ()):
                yield from _unknown_keys(item, nested, f"{at}{key}[{index}].")


def _tables_in(annotation: object) -> Iterator[type[Table]]:
    if isinstance(annotation, type) and issubclass(annotation, Table):
        yield annotation
    for part in get_args(annotation):
        yield from _tables_in(part)


def _suggestion(key: str, table: type[Table], at: str) -> str:
    if typo := nearest(key, _keys(table), likeness=0.85):
        return f"did you mean `{at}{typo}`?"
    # A key under the wrong table header is as common a slip as a misspelt one.
    places: dict[str, type[Table]] = {"": Policy} | {f"{n}.": t for n, t in _TABLES.items()}
    for prefix, other in places.items():
        if key in _keys(other):
            return f"did you mean `{prefix}{key}`{'' if prefix else ', above the first table'}?"
    guess = nearest(key, _keys(table))
    return f"did you mean `{at}{guess}`?" if guess else f"use one of {', '.join(_keys(table))}."
