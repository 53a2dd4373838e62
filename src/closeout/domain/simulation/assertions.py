"""Compares what happened in a simulation with what its scenario expects."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from closeout.domain.model import squash
from closeout.domain.result.envelope import Envelope
from closeout.domain.simulation.calls import Call
from closeout.domain.simulation.scenario import Expectation, Scenario


class StepResult(Struct, frozen=True):
    envelope: Envelope
    exit_code: int

    @property
    def had_bad_input(self) -> bool:
        step = self.envelope.data.get("next_step")
        return step is not None and step["tool"] == "help"


class Assertion(Struct, frozen=True):
    name: str
    expected: object
    actual: object
    passed: bool


def assertions(
    scenario: Scenario,
    ran: Mapping[str, StepResult],
    calls: Sequence[Call],
    branches: Mapping[str, str],
) -> list[Assertion]:
    """Every check of a scenario, with its result. `branches` maps pull request ids to branches."""
    found = [
        assertion
        for step, wanted in scenario.expect.items()
        for assertion in _of_step(step, wanted, ran.get(step), branches)
    ]
    # A step that never got to its work makes no forbidden call either.
    found += [
        Assertion(f"{step}.input", "usable", each.envelope.next_action, passed=False)
        for step, each in ran.items()
        if step not in scenario.expect and each.had_bad_input
    ]
    counts = ((call, calls.count(call)) for call in dict.fromkeys(scenario.forbid))
    return found + [Assertion(f"forbid.{call}", 0, made, made == 0) for call, made in counts]


def _of_step(
    step: str, wanted: Expectation, ran: StepResult | None, branches: Mapping[str, str]
) -> Iterator[Assertion]:
    seen = _seen(ran, branches) if ran else {"ran": False}
    expected = wanted.model_dump(
        mode="json", by_alias=True, exclude_none=True, exclude={"rules", "actions", "says"}
    )
    expected |= {f"rules.{rule}": outcome.value for rule, outcome in wanted.rules.items()}
    expected |= {f"actions.{branch}": action for branch, action in wanted.actions.items()}
    for key, value in expected.items():
        same = key in seen and squash(str(value)) == squash(str(seen[key]))
        yield Assertion(f"{step}.{key}", value, seen.get(key), same)
    if wanted.says:
        said = _said(ran.envelope) if ran else ""
        yield Assertion(f"{step}.says", wanted.says, said, wanted.says in said)


def _said(envelope: Envelope) -> str:
    reason = envelope.data.get("terminal_reason", "")
    return " ".join([reason, envelope.next_action, *envelope.warnings]).strip()


def _seen(ran: StepResult, branches: Mapping[str, str]) -> dict[str, object]:
    data = ran.envelope.model_dump(mode="json")["data"]
    seen = {
        "ran": True,
        "status": ran.envelope.status.value,
        "exit-code": int(ran.exit_code),
        "terminal-state": data.get("terminal_state"),
        "verdict": data.get("verdict"),
        "change-request": (data.get("change_request") or {}).get("state"),
        "mutations-executed": data.get("mutations_executed"),
    }
    seen |= {f"rules.{row['rule']}": row["outcome"] for row in data.get("rules", ())}
    if "actions" in data:
        # One that is out of scope is in neither list, and is left alone all the same.
        seen |= {f"actions.{branch}": "kept" for branch in branches.values()}
        for row in data["actions"]:
            name = branches.get(row["change_request_id"], row["change_request_id"])
            seen[f"actions.{name}"] = row["action"]
    return {key: value for key, value in seen.items() if value is not None}
