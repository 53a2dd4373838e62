"""`cleanup-stale`: plan, apply, or both, over one repository or many."""

import json
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, field

from closeout.domain.agent.validation import AgentContext
from closeout.domain.cleanup.opinions import Opinions, read_opinions
from closeout.domain.cleanup.plan import Plan, read_plan
from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.result.data.cleanup import CleanupData
from closeout.domain.result.envelope import Operation, Result
from closeout.domain.result.errors import BlockedError, CloseoutError
from closeout.domain.result.next_step import NextStep, rerun
from closeout.domain.secrets.masking import redact
from closeout.domain.text.words import listing
from closeout.operations.cleanup.ledger import Ledger
from closeout.operations.cleanup.pacer import Pacer
from closeout.operations.cleanup.repository import RepositoryCleanup, settings_with
from closeout.operations.cleanup.targets import address_of, name_of, targets
from closeout.operations.context.context import Context
from closeout.operations.context.files import write_atomically
from closeout.operations.context.policy import Policies


class CleanupRequest(Struct, frozen=True):
    settings: Mapping[str, object] = field(default_factory=dict)
    """The flags that override `[cleanup]`, by their names."""
    dry_run: bool = False
    apply: bool = False
    mode: str | None = None
    plan: str | None = None
    decisions: str | None = None
    repository: tuple[str, ...] = ()
    owner: str | None = None
    shard: str | None = None
    base: str | None = None
    max_changes: int = 100
    write_interval: timedelta = timedelta(seconds=1)

    @property
    def chosen_mode(self) -> str:
        named = {self.mode, "dry-run" if self.dry_run else None, "apply" if self.apply else None}
        mode, *others = sorted(filter(None, named)) or ["dry-run"]
        if others:
            raise CloseoutError(f"Both {mode} and {others[0]} were asked for.", "Choose one.")
        if mode == "apply" and not self.plan:
            raise CloseoutError("Applying needs a plan.", "Pass --plan with a dry run's envelope.")
        if mode == "dry-run" and self.plan:
            raise CloseoutError(
                "A dry run reads no --plan.", "Add --apply, or save one with --envelope."
            )
        return mode

    def flags(self) -> list[str]:
        """The flags that decide the plan, as it records them. Applying it needs the same."""
        others = {"decisions": self.decisions, "repository": self.repository, "owner": self.owner}
        found = []
        for name, given in {**self.settings, **others, "shard": self.shard}.items():
            values = given if isinstance(given, tuple) else (given,)
            found += [
                f"--{name}" if v is True else f"--{name}={v}" for v in values if v is not None
            ]
        return found


def cleanup_stale(context: Context, request: CleanupRequest) -> Result[CleanupData]:
    mode = request.chosen_mode
    settings_with(CleanupSettings(), request.settings)
    policies = Policies(context)
    plan = (
        read_plan(context.read_text(request.plan), request.plan)
        if mode == "apply" and request.plan
        else None
    )
    covered = targets(context, request.repository, request.owner, request.shard)
    opinions = _opinions(context, covered, request.decisions)
    if plan is None:
        ledger = _run(context, covered, policies, request, opinions, None)
        planned = ledger.result(_apply_step(context))
        if mode == "dry-run" or ledger.cancelled or not ledger.actions or covered[0].repo.is_manual:
            return planned
        plan = _save(context, request, planned)
        ledger = _run(context, covered, policies, request, opinions, plan)
        ledger.leave(planned.data.remaining)
        return ledger.result(None)
    _require_fit(context, plan, covered, request)
    return _run(context, covered, policies, request, opinions, plan).result(None)


def _run(
    run: Context,
    covered: Sequence[Context],
    policies: Policies,
    request: CleanupRequest,
    opinions: Opinions | None,
    plan: Plan | None,
) -> Ledger:
    ledger = Ledger(plan is not None, request.flags(), request.max_changes, run.clock.now())
    pacer = Pacer(run.clock, request.write_interval)
    for context in covered:
        ledger.provider, name, error = context.repo.detection.provider, name_of(context), None
        try:
            with TemporaryDirectory(prefix="closeout-", ignore_cleanup_errors=True) as scratch:
                work = RepositoryCleanup(
                    context, policies, ledger, request.settings, opinions, Path(scratch)
                )
                if context.repo.is_manual:
                    work.list_branches(request.base)
                elif plan is None:
                    work.plan()
                else:
                    listed = plan.actions if plan.covers(address_of(context)) else []
                    work.apply(
                        [a for a in listed if a.repository.casefold() == name.casefold()], pacer
                    )
        except CloseoutError as problem:
            error = problem
        except KeyboardInterrupt:
            ledger.cancelled = True
            ledger.cover(
                name, address_of(context), BlockedError("The run was cancelled.", "Run it again.")
            )
            break
        ledger.cover(name, address_of(context), error)
    return ledger


def _opinions(context: Context, covered: Sequence[Context], name: str | None) -> Opinions | None:
    if name is None or not covered:
        return None
    if len(covered) > 1:
        raise CloseoutError("--decisions names pull requests by id alone.", "Pass one repository.")
    detection = covered[0].repo.detection
    setting = AgentContext(detection.provider, detection.capabilities, context.secrets)
    return read_opinions(context.read_text(name), name, setting)


def _apply_step(context: Context) -> NextStep:
    if saved := context.options.envelope:
        hint = "Nothing has changed yet. Review the plan, and apply it if you agree with it."
        return rerun(hint, apply=True, plan=saved, dry_run=False, mode=None)
    hint = "Nothing has changed yet. Save this as a plan, so that it can be applied."
    return rerun(hint, envelope="cleanup-plan.json")


def _save(context: Context, request: CleanupRequest, planned: Result[CleanupData]) -> Plan:
    envelope = Path(context.options.envelope or "cleanup.json")
    path = Path(request.plan) if request.plan else envelope.parent / f"{envelope.stem}.plan.json"
    document = planned.envelope(Operation.CLEANUP_STALE, planned.data.provider).model_dump()
    text = redact(json.dumps(document, indent=2), context.secrets)
    try:
        write_atomically(path, f"{text}\n".encode())
    except OSError as error:
        cause = f"The plan could not be saved to {path}: {error.strerror}."
        raise CloseoutError(cause, "Pass --plan with a file that can be written.") from None
    context.journal.attachments.append(path)
    return read_plan(text, str(path))


def _require_fit(
    context: Context, plan: Plan, covered: Sequence[Context], request: CleanupRequest
) -> None:
    if covered and not any(plan.covers(address_of(each)) for each in covered):
        theirs = listing(each.url for each in plan.repositories) or "no repository"
        raise CloseoutError(
            f"The plan is for {theirs}, not for {listing(map(address_of, covered))}.",
            "Apply it where it was made, or make a new one.",
        )
    names = {name_of(each).casefold() for each in covered}
    if strays := {a.repository for a in plan.actions if a.repository.casefold() not in names}:
        context.warn(f"The plan's actions for {listing(sorted(strays))} are outside this run.")
    if sorted(plan.flags) != sorted(request.flags()):
        # A plan could have been edited, so its flags are never adopted.
        made = " ".join(plan.flags) or "no flags"
        context.warn(
            f"The plan was made with {made}. Only what this run's flags also give is done."
        )
