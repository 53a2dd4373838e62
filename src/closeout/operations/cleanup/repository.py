"""The cleanup of one repository: survey it, then record the plan or carry it out."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from pydantic import ValidationError

from closeout.domain.cleanup.actions import Decision, Kept
from closeout.domain.cleanup.decider import Decider
from closeout.domain.cleanup.opinions import Opinions
from closeout.domain.cleanup.plan import PlannedAction
from closeout.domain.cleanup.scope import owners_of
from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.forge.remote import parse_remote
from closeout.domain.gate.policy import POLICY_FILE
from closeout.domain.model import describe
from closeout.domain.result.errors import CloseoutError
from closeout.git.proofs.prover import Prover
from closeout.operations.cleanup.applying import Application
from closeout.operations.cleanup.branches import Branches, owner_of_branches
from closeout.operations.cleanup.executor import Executor
from closeout.operations.cleanup.ledger import Ledger
from closeout.operations.cleanup.orphans import Orphans
from closeout.operations.cleanup.pacer import Pacer
from closeout.operations.cleanup.survey import Survey
from closeout.operations.cleanup.targets import name_of
from closeout.operations.context.context import Context
from closeout.operations.context.policy import Policies
from closeout.operations.evidence.run import find_base


def settings_with(policy: CleanupSettings, flags: Mapping[str, object]) -> CleanupSettings:
    try:
        given = CleanupSettings.model_validate(flags)
    except ValidationError as error:
        raise CloseoutError(
            f"--{describe(error)}.", "See `closeout cleanup-stale --help`."
        ) from None
    return policy.model_copy(update={name: getattr(given, name) for name in given.model_fields_set})


class RepositoryCleanup:
    def __init__(
        self,
        context: Context,
        policies: Policies,
        ledger: Ledger,
        flags: Mapping[str, object],
        opinions: Opinions | None,
        scratch: Path,
    ) -> None:
        self._context, self._policies, self._ledger = context, policies, ledger
        self._flags, self._opinions, self._scratch = flags, opinions, scratch
        self._name = name_of(context)

    def plan(self) -> None:
        survey, orphans, _ = self._survey_of_provider()
        self._record(survey.decide())
        self._record(orphans.decide(survey.open_pulls))
        survey.require_complete()

    def list_branches(self, base_name: str | None) -> None:
        context = self._context
        base = find_base(context, base_name, None)
        policy = self._policies.of(context, partial(context.repo.checkout.file_at, base.sha))
        settings = settings_with(policy.cleanup, self._flags)
        decider = Decider(
            settings,
            [owner_of_branches(settings)],
            context.clock.now(),
            self._opinions,
            can_mark=False,
        )
        branches = Branches(context, base)

        def tips(prover: Prover, _: set[str], heads: set[str]) -> dict[str, str]:
            prover.fetch([], [base.sha, *heads])
            return {base.name: base.sha}

        decisions = Survey(context, self._policies, branches, decider, self._prover, tips).decide()
        aside = branches.set_aside
        self._record(
            [Kept(d.pull, aside[d.pull.id]) if d.pull.id in aside else d for d in decisions]
        )

    def apply(self, planned: Sequence[PlannedAction], pacer: Pacer) -> None:
        context, ledger = self._context, self._ledger
        # Until it has been looked at, all that was planned remains to be done.
        first = len(ledger.remaining)
        wanted = {entry.subject: entry for entry in planned}
        ledger.remaining += wanted.values()
        survey, orphans, default = self._survey_of_provider()
        decisions = [*survey.decide(), *orphans.decide(survey.open_pulls)]
        executor = Executor(context, context.repo.provider.cleanup(), survey, pacer, default)
        Application(context, ledger, executor, orphans).carry_out(wanted, decisions, first)
        survey.require_complete()

    def _record(self, decisions: Sequence[Decision]) -> None:
        ledger = self._ledger
        for decision in decisions:
            if isinstance(decision, Kept):
                ledger.keep(self._name, decision.pull, decision.reason)
            else:
                rows = ledger.remaining if ledger.is_full else ledger.actions
                rows.append(ledger.row(self._name, decision))

    def _survey_of_provider(self) -> tuple[Survey, Orphans, str | None]:
        context = self._context
        provider = context.repo.provider.cleanup()
        overview = provider.overview(POLICY_FILE)

        def read(path: str) -> bytes | None:
            if path == POLICY_FILE:
                return overview.policy_file
            return context.repo.provider.file_in(None, None, path)

        policy, default = self._policies.of(context, read), overview.default_branch
        settings = settings_with(policy.cleanup, self._flags)
        decider = Decider(settings, owners_of(settings), context.clock.now(), self._opinions)
        prover, ignored = cache(self._prover), policy.checks.ignore
        survey = Survey(context, self._policies, provider, decider, prover, ignored_checks=ignored)
        return survey, Orphans(context, provider, decider, prover, default), default

    def _prover(self) -> Prover:
        """Makes the prover, which borrows the checkout's objects if that is of this repository."""
        context = self._context
        checkout = None if context.options.repository else context.repo.optional_checkout
        urls = (
            checkout.remote_urls()
            if checkout
            else [context.repo.detection.repository.remote_url or ""]
        )
        complete = checkout is not None and not checkout.cuts()
        url = (
            parse_remote(urls[-1]).url
            if urls and not (context.repo.is_manual and complete)
            else None
        )
        settings = context.repo.detection.git_settings()
        return Prover(
            self._scratch,
            context.environment.variables,
            url=url,
            settings=settings,
            checkout=checkout,
        )
