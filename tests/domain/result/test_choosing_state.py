import pytest
from pydantic import ValidationError

from closeout.domain.gate.findings import Finding, Graded, Kind, Outcome
from closeout.domain.result.choosing_state import GradedRun, decide
from closeout.domain.result.envelope import (
    TERMINAL_GATES,
    CommandLine,
    Data,
    Envelope,
    Operation,
    ProviderName,
    Result,
    Status,
)
from closeout.domain.result.next_step import suggest
from closeout.domain.result.terminal import Ending, TerminalState
from support.facts import envelope, ref, table


def finding(kind="BROKEN", name="it", step=None):
    return Finding(Kind[kind], f"{name} is wrong.", f"Fix {name}.", step)


def rule(name, kind="BROKEN", outcome="fail"):
    return Graded(name, Outcome(outcome), finding(kind, name))


def ending(*rules, **changes):
    return decide(GradedRun(rules, **{"change_request": ref()} | changes))


ROWS = [
    ("FAILED_INVALID_EVIDENCE", [], {"stale": finding()}, "Failed", 3),
    ("FAILED_FINALIZER_OUTPUT", [rule("finalizer", "MALFORMED")], {}, "Failed", 1),
    ("NO_DIFF_SUCCESS", [], {"no_op_granted": True}, "Succeeded", 0),
    ("HOLLOW_SUCCESS", [rule("work")], {}, "Failed", 3),
    ("BLOCKED_MANUAL_PROVIDER", [rule("checks", "BLOCKED")], {}, "BlockedManualProvider", 3),
    ("FAILED", [rule("reviews")], {}, "Failed", 3),
    ("MANUAL_REQUIRED", [], {"manual_action": "Publish it."}, "ManualRequired", 3),
    ("FOLLOWUP_CREATED", [], {}, "Succeeded", 0),
]


@pytest.mark.parametrize("first", range(len(ROWS)), ids=[row[0] for row in ROWS])
def test_the_first_row_that_fits_decides(first):
    """Each row is tried with the causes of all the rows below it."""
    state, _, _, status, code = ROWS[first]
    rules = [graded for row in ROWS[first:] for graded in row[1]]
    changes = {name: value for row in ROWS[first:] for name, value in row[2].items()}
    result = ending(*rules, **changes).result(ProviderName.GITHUB, [])
    assert (result.data.terminal_state, result.status, result.exit_code) == (state, status, code)
    assert result.data.terminal_success is (code == 0)
    assert result.data.manual_action == ("Publish it." if "MANUAL_R" in state else None)


@table(
    ("rules", "changes", "state"),
    {
        "a warning": ([rule("work", outcome="warn")], {}, "FOLLOWUP_CREATED"),
        "an unread diff is not an empty one": (
            [rule("work", "BLOCKED")],
            {},
            "BLOCKED_MANUAL_PROVIDER",
        ),
        "edits left over": ([], {"obstacles": [finding()]}, "FAILED"),
        "a blocked publish": ([], {"obstacles": [finding("BLOCKED")]}, "BLOCKED_MANUAL_PROVIDER"),
        "a draft": ([], {"change_request": ref("Draft")}, "FOLLOWUP_CREATED"),
        "merged": ([], {"change_request": ref("Merged")}, "FOLLOWUP_CREATED"),
        "closed, whatever the policy": ([], {"change_request": ref("Closed")}, "FAILED"),
        "no pull request, whatever the policy": ([], {"change_request": None}, "FAILED"),
    },
)
def test_state(rules, changes, state):
    assert ending(*rules, **changes).state == state


def test_every_cause_is_given_once_with_the_first_step():
    step = suggest("finalize", "Run it.")
    obstacles = [finding(name="tasks"), finding(name="git", step=step)]
    found = ending(rule("tasks"), rule("claims", outcome="warn"), obstacles=obstacles)
    assert (found.reason, found.next_action, found.next_step) == (
        "tasks is wrong. git is wrong.",
        "Fix tasks. Fix git.",
        step,
    )


def test_the_envelope_holds_the_evidence_the_step_and_each_warning_once():
    step = CommandLine(tool="gate", args=[], hint="Run it.")
    found = Ending(state=TerminalState.FAILED, reason="No.", next_action="Fix it.")
    result = found.result(ProviderName.GITHUB, ["git.clean=true"])
    data = result.envelope(Operation.GATE, ProviderName.GITHUB, step).data
    assert data["evidence_used"] == ["provider=GitHub", "git.clean=true"]
    assert data["next_step"] == step.model_dump()
    helper = Result(Status.SUCCEEDED, "None.", Data(), warnings=("a", "b", "b", "c"))
    sent = helper.envelope(Operation.VERIFY_WORK, ProviderName.MANUAL)
    assert (sent.warnings, sent.data) == (["a", "b", "c"], {})


def test_exit_codes_of_helpers():
    assert {status: Result(status, "", {}).exit_code for status in Status} == {
        "Succeeded": 0,
        "ManualRequired": 0,
        "Failed": 1,
        "BlockedManualProvider": 2,
    }


def test_the_terminal_gates():
    assert sorted(TERMINAL_GATES) == ["Finalize", "Gate", "TerminalState"]


def test_an_envelope_has_seven_keys_only_and_its_errors_repeat_no_value():
    with pytest.raises(ValidationError, match="extra") as caught:
        Envelope.model_validate_json('{"extra": "hunter2", ' + envelope("Gate", {})[1:])
    assert "hunter2" not in str(caught.value)
