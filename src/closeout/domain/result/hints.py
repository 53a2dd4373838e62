"""The next step for a result that did not succeed, where its operation named none.

closeout has ended by the time a hint is read, so no hint promises anything or asks a question.
"""

from closeout.domain.result.envelope import Data, Operation, ProviderName, Result, Status
from closeout.domain.result.next_step import HELP, NextStep, rerun, suggest
from closeout.domain.result.terminal import TerminalState

_SERVICES = {ProviderName.GITHUB: "GitHub", ProviderName.AZURE_DEVOPS: "Azure DevOps"}
_PUBLISHING = (
    *(Operation.GATE, Operation.FINALIZE, Operation.TERMINAL_STATE),
    *(Operation.PUBLISH_CHANGE_REQUEST, Operation.MARK_CHANGE_REQUEST_READY),
)
_HOLLOW = {
    Operation.GATE: "There is nothing to merge yet. Push the work, then run the gate again.",
    Operation.FINALIZE: "This run holds no work. Make the change, then finalize again.",
}
_REFUSED = {
    Operation.GATE: "Run the gate again once that is put right.",
    Operation.FINALIZE: "Finalize the run again once that is put right.",
    Operation.PUBLISH_CHANGE_REQUEST: "Publish again once that is put right.",
    Operation.MARK_CHANGE_REQUEST_READY: "Try to mark it ready again once that is put right.",
    Operation.CLEANUP_STALE: "The cleanup stopped short. It is safe to run again after the fix.",
    Operation.SIMULATE_RECIPE: "The scenario expects something else. Change the policy or the "
    "expectation, then run it again.",
    Operation.TERMINAL_STATE: "These records do not add up to a success. Redo the step that "
    "failed, then check them again.",
}


def default_step(
    operation: Operation, provider: ProviderName, result: Result[Data], *, refused: bool
) -> NextStep:
    """The step that fits how the run ended. Only sound input (`refused`) is worth a rerun."""
    state = result.data.conclusion
    if result.status is Status.BLOCKED:
        service = _SERVICES.get(provider, "the repository")
        return rerun(f"Run this again once closeout can get what it needs from {service}.")
    if result.status is Status.MANUAL_REQUIRED:
        return _by_hand(operation)
    if state == TerminalState.FAILED_FINALIZER_OUTPUT:
        text = "The agent's last answer breaks its contract. Ask it again with this prompt."
        return suggest("resolve-bundle-asset", text, name="finalization-prompt")
    if state == TerminalState.HOLLOW_SUCCESS:
        if operation in _HOLLOW:
            return rerun(_HOLLOW[operation])
        return suggest(
            "verify-work", "No work was reported. Make the change, then check it in git."
        )
    if not refused:
        return suggest(HELP, "The input could not be used. This shows what the command takes.")
    if state == TerminalState.FAILED_INVALID_EVIDENCE:
        return rerun("This result is out of date. Run the command again on the newest commit.")
    return rerun(_REFUSED.get(operation, "Run this again once that is put right."))


def _by_hand(operation: Operation) -> NextStep:
    if operation is Operation.CLEANUP_STALE:
        text = "closeout deletes no branch on plain git. This lists any that could go."
        return rerun(text)
    if operation in _PUBLISHING:
        text = "Follow those steps by hand, then check on the pull request."
        return suggest("change-request status", text)
    text = "closeout knows no API for this remote. This shows what it detects."
    return suggest("detect-provider", text)
