"""The seven rules that an agent's output must meet. Every violation is reported at once."""

from collections.abc import Collection, Iterator
from typing import Any, Generic, TypeVar

from msgspec import Struct
from pydantic import ValidationError

from closeout.domain.agent.contracts import PROVIDER_ACTIONS, Confidence, Contract, Finalization
from closeout.domain.agent.output import Answer, final_answer, unfence
from closeout.domain.forge.repository import Capabilities, Capability
from closeout.domain.limits import LONGEST_ANSWER
from closeout.domain.model import Model, Word, location, problems, squash
from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.terminal import TerminalState
from closeout.domain.secrets import masking
from closeout.domain.text import json_text
from closeout.domain.text.words import listing

C = TypeVar("C", bound=Contract)
W = TypeVar("W", bound=Word)

_RULE_OF_FIELD = {
    "schema_version": "schema-version",
    "reason": "non-empty",
    "required_next_action": "non-empty",
    "evidence_used": "non-empty",
    "change_request_id": "non-empty",
    "provider_action": "capability",
}
# An action belongs to the first capability that one of its words names.
_ACTION_WORDS = {
    "tracking_items": ("trackingitem", "workitem", "issue"),
    "stale_cleanup": ("stale", "cleanup", "supersede", "close", "abandon"),
    "change_requests": ("changerequest", "pullrequest", "publish", "ready"),
}


class Violation(Model):
    rule: str
    path: str
    message: str


class AgentContext(Struct, frozen=True):
    """The facts about an agent's run that its output is checked against."""

    provider: ProviderName
    capabilities: Capabilities
    tokens: Collection[str] = ()


class Validation(Struct, Generic[C], frozen=True):
    contract: C | None
    violations: tuple[Violation, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return listing(
            (
                f"{v.path.removeprefix('$').removeprefix('.')} {v.message} ({v.rule})".strip()
                for v in self.violations
            ),
            10,
        )


def _violation(rule: str, path: str, message: str) -> Violation:
    return Violation(rule=rule, path=f"$.{path}" if path else "$", message=message)


def validate(kind: type[C], output: str, setting: AgentContext) -> Validation[C]:
    answer = final_answer(output)
    fenced = unfence(answer.text)
    warnings = () if fenced is None else ("The output is in a code fence. Ask for bare JSON.",)
    try:
        document = _single_object(answer, answer.text if fenced is None else fenced)
    except json_text.JsonError as error:
        found = [_violation("single-object", "", f"the answer is not one JSON object: {error}")]
        found += _secrets(answer.text[:LONGEST_ANSWER], setting)
        return Validation(None, tuple(found), warnings)

    found = [_violation("single-object", location(p), m) for p, m in json_text.flaws(document)]
    contract = None
    try:
        contract = kind.model_validate(document)
    except ValidationError as error:
        found += [_field_violation(path, message) for path, message in problems(error)]
    found += _confidence(kind, document)
    if issubclass(kind, Finalization):
        found += _agreement(document)
    found += _capability(document, setting)
    found += _secrets(document, setting)
    return Validation(None if found else contract, tuple(found), warnings)


def _single_object(answer: Answer, text: str) -> dict[str, Any]:
    if answer.problem:
        raise json_text.JsonError(answer.problem)
    if answer.value is None:
        size = len(text)
    else:
        size = sum(len(v) if isinstance(v, str) else 1 for _, v in json_text.walk(answer.value))
    if size > LONGEST_ANSWER:
        raise json_text.JsonError(f"it is longer than {LONGEST_ANSWER} characters")
    value = json_text.parse(text) if answer.value is None else answer.value
    if not isinstance(value, dict):
        raise json_text.JsonError("it is another kind of JSON value")
    return value


def _field_violation(path: str, message: str) -> Violation:
    rule = _RULE_OF_FIELD.get(path.partition("[")[0], "known-enum")
    if message == "Field required":
        message = "is missing"
    elif message.startswith("List should have"):
        message = "must not be empty"
    return _violation(rule, path, message.replace("Input should", "must"))


def _word(kind: type[W], value: object) -> W | None:
    return kind._missing_(value)


def _confidence(kind: type[Contract], document: dict[str, Any]) -> Iterator[Violation]:
    decision = squash(str(document.get(kind.deciding_field)))
    strong = next((word for word in kind.needs_high_confidence if squash(word) == decision), None)
    if strong and _word(Confidence, document.get("confidence")) not in (Confidence.HIGH, None):
        yield _violation("confidence", "confidence", f"must be high to report {strong}")


def _agreement(document: dict[str, Any]) -> Iterator[Violation]:
    state = _word(TerminalState, document.get("terminal_state"))
    if state is None:
        return
    conflict = f"disagrees with the state {state}"
    if document.get("terminal_success") is (not state.is_success):
        yield _violation("known-enum", "terminal_success", conflict)
    if document.get("hollow_success_detected") is (state is not TerminalState.HOLLOW_SUCCESS):
        yield _violation("known-enum", "hollow_success_detected", conflict)
    listed = document.get("capabilities")
    if not isinstance(listed, dict):
        return
    claimed = {name: _word(Capability, listed.get(name)) for name in Capabilities.model_fields}
    publishing = claimed["change_requests"]
    if state is TerminalState.FOLLOWUP_CREATED and publishing not in (Capability.AUTOMATED, None):
        yield _violation("capability", "capabilities.change_requests", conflict)
    if state is TerminalState.MANUAL_REQUIRED and {*claimed.values(), None} == {
        Capability.AUTOMATED,
        None,
    }:
        yield _violation("capability", "capabilities", conflict)


def _capability(document: dict[str, Any], setting: AgentContext) -> Iterator[Violation]:
    named = _word(ProviderName, document.get("provider"))
    if named and named is not setting.provider:
        yield _violation("capability", "provider", f"is {named}, but this is {setting.provider}")
    action = document.get("provider_action")
    if not isinstance(action, str) or squash(action) in ("", "none"):
        return
    needs = next(
        (name for name, words in _ACTION_WORDS.items() if any(w in squash(action) for w in words)),
        None,
    )
    if needs is None:
        known = f"{', '.join(PROVIDER_ACTIONS[:-1])} or {PROVIDER_ACTIONS[-1]}"
        yield _violation("capability", "provider_action", f"must be an action such as {known}")
    elif (actual := getattr(setting.capabilities, needs)) is not Capability.AUTOMATED:
        yield _violation(
            "capability", "provider_action", f"needs {needs} to be Automated, but it is {actual}"
        )


def _secrets(document: Any, setting: AgentContext) -> Iterator[Violation]:
    for path, value in json_text.walk(document):
        kind, names = None, []
        if isinstance(value, str):
            key = f"{path[-1]}=" if path and isinstance(path[-1], str) else ""
            kind = masking.kind_of_secret(key + value, setting.tokens)
            names = masking.variable_names(value)
        elif isinstance(value, dict):
            kind = masking.kind_of_secret("\n".join(value), setting.tokens)
            names = list(value)
        elif isinstance(value, list):
            names = [n for v in value if isinstance(v, str) for n in masking.variable_names(v)[:1]]
        if kind is None and masking.is_environment(names):
            kind = "a dump of the environment"
        if kind:
            where = masking.redact(location(path), setting.tokens)
            yield _violation("no-secrets", where, f"{'' if where else 'the answer '}holds {kind}")
