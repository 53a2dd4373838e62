"""Renders `finalize`: the report of a gate, followed by the evidence of work."""

from closeout.domain.records import replace
from closeout.domain.result.data.finalize import FinalizeData
from closeout.domain.result.envelope import ProviderName
from closeout.render import outcomes
from closeout.render.details import Details, renderer
from closeout.render.results.evidence import work_details
from closeout.render.results.gate import gate_details


@renderer.register
def _finalize(data: FinalizeData, provider: ProviderName) -> Details:
    gate, work = gate_details(data, provider), work_details(data, provider)
    return replace(
        gate,
        facts=[*gate.facts, *work.facts],
        tables=[*gate.tables, *work.tables],
        headline=outcomes.of_run(data.terminal_state, data.change_request),
    )
