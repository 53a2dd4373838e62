"""What the runs so far show about a change, and which run is needed next."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from closeout.domain.proof import loading
from closeout.domain.proof.plan import Plan, Test
from closeout.domain.proof.results import FAILING, Outcome, Run, State
from closeout.domain.proof.sides import NEW_ON_NEW, NEW_ON_OLD, OLD_ON_NEW, OLD_ON_OLD, Side, Trial


class Proof(Struct, frozen=True, dict=True):
    plan: Plan
    runs: Sequence[Run] = ()

    def next_trial(self) -> Trial | None:
        """The next run that the result depends on. A repeat follows its first run at once."""
        code_differs = self.plan.changed(Side.CODE)
        may_prove = any(self._passes(test) for test in self.tests if test.is_watched("new"))
        old_forms = [
            t for t in self.tests if t.old and (t.lapse or t.is_trimmed or t.change == "edited")
        ]
        wanted = (
            (NEW_ON_NEW, 1, self.plan.files("new")),
            (NEW_ON_NEW, 2, self.failing),
            (NEW_ON_OLD, 1, code_differs and may_prove),
            (OLD_ON_OLD, 1, self._hinges_on_nearby),
            (NEW_ON_OLD, 2, self.passes_without_change),
            (OLD_ON_NEW, 1, old_forms and (code_differs or self.plan.changed(Side.MANIFEST))),
            (OLD_ON_NEW, 2, any(map(self._may_hide_failure, old_forms))),
            (OLD_ON_OLD, 1, any(map(self._old_form_fails, old_forms))),
        )
        return next((t for t, times, why in wanted if why and len(self._of(t)) < times), None)

    def outcome(self, test: Test, trial: Trial) -> Outcome | None:
        """None if that trial was not needed, or the test has no form of that age."""
        outcomes = [run.outcome(test) for run in self._of(trial) if test.form(trial.tests)]
        if len({outcome.state for outcome in outcomes}) > 1:
            return Outcome("flaky")
        return outcomes[0] if outcomes else None

    def state(self, test: Test, trial: Trial) -> State | None:
        outcome = self.outcome(test, trial)
        return outcome.state if outcome else None

    @cached_property
    def tests(self) -> list[Test]:
        """The tests that may bear on the proof, with those that only a report showed."""
        reported = (test for run in self.runs for test in run.outcomes)
        every = dict.fromkeys((*self.plan.tests, *reported))
        return [test for test in every if test.is_watched("new") or test.is_watched("old")]

    @cached_property
    def written(self) -> list[Test]:
        """The tests that the change adds or edits."""
        return [
            test
            for test in self.tests
            if test.change in ("added", "edited")
            or (test.change == "nearby" and self._is_edited_from_outside(test))
        ]

    @cached_property
    def proving(self) -> list[Test]:
        return [test for test in self.written if self._tells_codes_apart(test)]

    @cached_property
    def failing(self) -> list[Test]:
        return [test for test in self.written if self.state(test, NEW_ON_NEW) in FAILING]

    @cached_property
    def passes_without_change(self) -> list[Test]:
        """All the added and edited tests, if each of them is known to pass on the old code."""
        # A test whose edit is a skip is not offered as proof of anything.
        offered = [t for t in self.written if not t.lapse or self._passes(t)]
        nearby = (test for test in self.tests if test.change == "nearby")
        is_known = (
            self.plan.source
            and not self.plan.unread
            and all(self.state(test, NEW_ON_OLD) == "passed" for test in offered)
            and not any(map(self.is_flaky, offered))
            and not any(map(self._tells_codes_apart, nearby))
        )
        return offered if is_known else []

    @cached_property
    def shunned_source(self) -> bool:
        """Whether the new tests, on the old code, opened none of the changed source."""
        return any(run.shunned_source for run in self._of(NEW_ON_OLD)[:1])

    @cached_property
    def hidden_failures(self) -> list[Test]:
        """The removed, skipped and weakened tests that passed, and that the new code fails."""
        return [test for test in self._broken if self._may_hide_failure(test)]

    @cached_property
    def changed_behaviour(self) -> list[Test]:
        """The other edited tests whose old form passed, and now fails."""
        written = set(self.written)
        return [t for t in self._broken if not t.lapse and (t in written or t.is_trimmed)]

    @cached_property
    def collateral(self) -> list[Test]:
        """The tests that it leaves as they were, and that the runs happen to show it breaks."""
        written = set(self.written)
        return [
            test
            for test in self.plan.tests
            if test not in written
            and self.state(test, NEW_ON_NEW) == "failed"
            and self.state(test, NEW_ON_OLD) == "passed"
        ]

    @cached_property
    def unsettled(self) -> list[Test]:
        """The tests that were to be run, and of which the runs say nothing."""
        lost = [test for test in self.written if self.state(test, NEW_ON_NEW) == "not-run"]
        return lost + self.unchecked

    @cached_property
    def unchecked(self) -> list[Test]:
        """The dropped tests whose old form gave no result, and so may yet hide a failure."""
        lapsed = (test for test in self.tests if test.lapse and not self._may_hide_failure(test))
        return [t for t in lapsed if self.state(t, OLD_ON_NEW) in ("not-run", "not-loaded")]

    def is_flaky(self, test: Test) -> bool:
        return any(self.state(test, run.trial) == "flaky" for run in self.runs)

    def _of(self, trial: Trial) -> list[Run]:
        return [run for run in self.runs if run.trial == trial]

    def _passes(self, test: Test) -> bool:
        return self.state(test, NEW_ON_NEW) == "passed"

    def _tells_codes_apart(self, test: Test) -> bool:
        return self._passes(test) and self.state(test, NEW_ON_OLD) in FAILING

    @cached_property
    def _broken(self) -> list[Test]:
        return [
            test
            for test in self.tests
            if self._old_form_fails(test) and self.state(test, OLD_ON_OLD) == "passed"
        ]

    def _old_form_fails(self, test: Test) -> bool:
        """That its file no longer loads says nothing of a test that was only trimmed."""
        state = self.state(test, OLD_ON_NEW)
        is_meant = test.lapse or test.change == "edited"
        return state == "failed" or (state == "not-loaded" and bool(is_meant))

    def _may_hide_failure(self, test: Test) -> bool:
        now = self.outcome(test, OLD_ON_NEW)
        if not (test.lapse and test.old and now) or self.state(test, OLD_ON_OLD) in FAILING:
            return False
        if now.state != "not-loaded":
            return now.state == "failed"
        # One name that was honestly changed stops every test of a file, or of a Go package.
        if missing := loading.missing_names(now.message):
            return not missing.isdisjoint(test.old.words)
        return all(t.lapse for t in self.plan.tests if t.old and t.old.path == test.old.path)

    @cached_property
    def _hinges_on_nearby(self) -> bool:
        """Whether it matters which tests an edit outside their bodies has added or altered."""
        nearby = [test for test in self.tests if test.change == "nearby"]
        if any(self.state(test, NEW_ON_NEW) in FAILING for test in nearby):
            return True
        if self.proving or not self._of(NEW_ON_OLD):
            return False
        has_written = any(map(self._passes, self.written))
        return any(map(self._tells_codes_apart if has_written else self._passes, nearby))

    def _is_edited_from_outside(self, test: Test) -> bool:
        """Whether it has gained a case, or now demands something else of the same code."""
        before, now = self.outcome(test, OLD_ON_OLD), self.outcome(test, NEW_ON_NEW)
        if not (before and now) or before.state == "not-loaded":
            return False
        if before.state == "not-run":
            is_listed = test.latest.line is not None  # Then its old form should have run too.
            return bool(now.cases) and not is_listed
        is_stricter = "failed" in (self.state(test, NEW_ON_OLD), now.state)
        is_broken = is_stricter or now.state == "not-loaded"
        return bool(now.cases - before.cases) or (is_broken and before.state == "passed")
