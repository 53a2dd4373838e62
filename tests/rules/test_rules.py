from datetime import timedelta

from closeout.domain.agent.contracts import Finalization
from closeout.domain.agent.validation import Validation
from closeout.domain.gate.checks import Check
from closeout.domain.gate.description import Claims, Description
from closeout.domain.gate.tally import Tally
from closeout.domain.result.envelope import ProviderName
from closeout.domain.result.errors import RefusedError
from closeout.domain.work.change import Change
from closeout.domain.work.evidence import Evidence, Reading, Source, SourceResult
from closeout.operations.gate.readers import of_agent
from closeout.rules.engine import facts as fact
from closeout.rules.engine.evaluator import Grader, evaluate
from closeout.rules.engine.snapshot import NotApplicable, Snapshot
from closeout.rules.registry import RULES
from support.facts import OTHER_HEAD, facts, policy, table
from support.running import finalization

RFC = {"branch": "implement/7-cache", "files": ("7-cache.md",)}


def found(name, *values):
    """What a rule finds, given the values of the facts that it declares, in their order."""
    (rule,) = (each for each in RULES if each.id == name)
    unused = [NotApplicable("Not given.")] * len(rule.facts)
    snapshot = Snapshot(dict(zip(rule.facts, [*values, *unused], strict=False)))
    return evaluate([rule], snapshot, Grader(policy(), "gate"))[0].finding


def judged(finding, kind, said):
    """A finding that stands in the way must also say what to do."""
    assert (finding.kind.name, said in finding.detail) == (kind, True), finding
    assert bool(finding.fix) is (kind in ("BROKEN", "BLOCKED", "MALFORMED", "PENDING"))


@table(
    ("shows", "kind", "said"),
    {
        "verified": (SourceResult.WORK, "HOLDS", "Seen."),
        "insufficient": (SourceResult.UNAVAILABLE, "DOUBTFUL", "NOT verified"),
        "hollow": (SourceResult.NONE, "BROKEN", "no work"),
    },
)
def test_work_of_a_run(shows, kind, said):
    evidence = Evidence({Source.BRANCH_COMMITS: Reading(shows, "Seen.")})
    judged(found("work", evidence), kind, said)


@table(
    ("pull", "counted", "kind", "said"),
    {
        "a change": (facts(), ["a.py"], "HOLDS", "a.py"),
        "git cannot tell": (facts(changes_base=None), ["a.py"], "HOLDS", "a.py"),
        "an empty diff": (facts(files=()), [], "BROKEN", "empty"),
        "merged with an empty diff": (facts("Merged", files=()), [], "BROKEN", "empty"),
        "only ignored files": (facts(changed_files=1), [], "BROKEN", "ignored"),
        "already in the base": (facts(changes_base=False), ["a.py"], "BROKEN", "change nothing"),
        "a draft in the base": (facts("Draft", changes_base=False), ["a.py"], "BROKEN", "nothing"),
        "in the base by its merge": (
            facts("Merged", changes_base=False),
            ["a.py"],
            "HOLDS",
            "a.py",
        ),
        "only its RFC": (facts(**RFC), [], "BROKEN", "only its RFC"),
        "its RFC, and more unread": (facts(changed_files=2, **RFC), ["7-cache.md"], "HOLDS", "7-"),
        "a withheld diff": (facts(files=(), changed_files=1), [], "BLOCKED", "0 of the 1"),
        "the rest is unread": (facts(changed_files=2), [], "BLOCKED", "1 of the 2"),
        "what was read is enough": (facts(changed_files=2), ["a.py"], "HOLDS", "a.py"),
    },
)
def test_work_of_a_pull_request(pull, counted, kind, said):
    judged(found("work", fact.PullRequestWork(pull, counted)), kind, said)


@table(
    ("pull", "other_head", "kind", "said"),
    {
        "open": (facts(), None, "HOLDS", "is open at aaaaaaa,"),
        "a draft": (facts("Draft"), None, "HOLDS", "a draft"),
        "merged": (facts("Merged", conflicts=True), None, "HOLDS", "merged"),
        "closed": (facts("Closed"), None, "BROKEN", "closed"),
        "at another head": (facts(), OTHER_HEAD, "BROKEN", "not at bbbbbbb"),
        "merged at another head": (facts("Merged"), OTHER_HEAD, "BROKEN", "not at"),
        "a conflict": (facts(conflicts=True), None, "BROKEN", "conflicts"),
        "a draft's conflict": (facts("Draft", conflicts=True), None, "BROKEN", "conflicts"),
        "perhaps a conflict": (facts(conflicts=None), None, "DOUBTFUL", "not known"),
    },
)
def test_change_request(pull, other_head, kind, said):
    judged(found("change-request", fact.Found(pull, other_head)), kind, said)


def test_work_with_no_pull_request_breaks_the_change_request_rule():
    judged(found("change-request", RefusedError("There is none.", "Open one.")), "BROKEN", "none")


@table(
    ("change", "kind", "said"),
    {
        "a change": (Change(("a.py",)), "HOLDS", "a.py"),
        "none": (Change(), "BROKEN", "nothing in main"),
        "only its RFC": (Change(has_paperwork=True), "BROKEN", "but the RFC"),
    },
)
def test_work_of_a_branch(change, kind, said):
    judged(found("work", fact.BranchWork(change, "main")), kind, said)


def reports(state):
    return Validation(Finalization.model_validate_json(finalization(terminal_state=state)))


@table(
    ("checked", "provider", "kind", "said"),
    {
        "none given": (None, "GitHub", "SKIPPED", "No agent output"),
        "invalid": (Validation(None), "GitHub", "MALFORMED", "contract"),
        "success": (reports("FOLLOWUP_CREATED"), "GitHub", "HOLDS", "FOLLOWUP_CREATED"),
        "nothing to do": (reports("NO_DIFF_SUCCESS"), "GitHub", "HOLDS", "NO_DIFF_SUCCESS"),
        "hollow": (reports("HOLLOW_SUCCESS"), "GitHub", "BROKEN", "HOLLOW_SUCCESS"),
        "manual, at a provider": (reports("MANUAL_REQUIRED"), "GitHub", "BROKEN", "MANUAL"),
        "manual, with none": (reports("MANUAL_REQUIRED"), "Manual", "HOLDS", "MANUAL"),
        "failed, with no provider": (reports("FAILED"), "Manual", "BROKEN", "FAILED"),
    },
)
def test_finalizer(checked, provider, kind, said):
    (read,) = of_agent(checked, ProviderName(provider)).values()
    judged(found("finalizer", read()), kind, said)


PASSED = (Check("1", "ci", "lint", "success"),)
FAILED = (Check("2", "ci", "tests", "failure", url="https://example.com/2"),)
PENDING = (Check("3", "ci", "build", "pending"),)
SKIPPED = (Check("4", "ci", "docs", "skipped"),)
ALLOW_NONE = "checks.allow-none = true"


def checks(tally, seconds, text="", is_exempt=False):
    """The first check, if there is one, appeared just as the wait began."""
    waited, settings = timedelta(seconds=seconds), policy(text).checks
    left = max(settings.settling_time - waited, timedelta())
    return found("checks", fact.CheckResults(tally, waited, settings, left, is_exempt))


@table(
    ("tally", "seconds", "text", "kind", "said"),
    {
        "all passed": (Tally(PASSED), 60, "", "HOLDS", "lint"),
        "a skip is not counted": (Tally(PASSED, skipped=SKIPPED), 60, "", "HOLDS", "1 check"),
        "all were skipped": (Tally(skipped=SKIPPED), 60, "", "DOUBTFUL", "none ran"),
        "all were filtered out": (Tally(filtered_out=SKIPPED), 60, "", "HOLDS", "these paths"),
        "a copy is named": (Tally(PASSED, copies=FAILED), 60, "", "HOLDS", "of the gate: tests"),
        "one failed": (Tally(PASSED, FAILED), 0, "", "BROKEN", "tests (failure)"),
        "a failure ends the wait": (Tally((), FAILED, PENDING), 0, "", "BROKEN", "pending: build"),
        "out of time": (Tally(PASSED, (), PENDING), 1800, "", "BROKEN", "after 30m: build"),
        "one never ran": (Tally(PASSED, missing=("e2e",)), 1800, "", "BROKEN", "e2e (not started)"),
        "none appeared": (Tally(), 60, "", "BROKEN", "within 1m"),
        "none, by a shorter timeout": (Tally(), 10, "checks.timeout = 10", "BROKEN", "within 10s"),
        "none is allowed": (Tally(), 60, ALLOW_NONE, "HOLDS", "allow-none"),
        "pending is not none": (Tally(pending=PENDING), 1800, ALLOW_NONE, "BROKEN", "build"),
        "missing is not none": (Tally(missing=("e2e",)), 1800, ALLOW_NONE, "BROKEN", "e2e"),
    },
)
def test_checks(tally, seconds, text, kind, said):
    judged(checks(tally, seconds, text), kind, said)


@table(
    ("tally", "seconds", "text"),
    {
        "one is pending": (Tally(PASSED, (), PENDING), 1799, ""),
        "an expected one is missing": (Tally(PASSED, missing=("e2e",)), 1799, ""),
        "others may still start": (Tally(PASSED), 59, ""),
        "only a skip so far": (Tally(skipped=SKIPPED), 59, ""),
        "none yet": (Tally(), 59, ""),
        "none yet, though that is allowed": (Tally(), 59, ALLOW_NONE),
    },
)
def test_checks_are_waited_for_and_never_passed_early(tally, seconds, text):
    judged(checks(tally, seconds, text), "PENDING", "Not waited for")


def test_a_failed_check_is_linked():
    assert "tests (https://example.com/2)" in checks(Tally(failed=FAILED), 0).fix
    assert "checks.ignore" in checks(Tally(failed=FAILED), 0).fix


@table(
    ("pull", "kind", "said"),
    {
        "nothing stands": (facts(), "HOLDS", "No request"),
        "changes are requested": (facts(changes_requested_by=("lead",)), "BROKEN", "lead"),
        "a thread is open": (facts(unresolved_threads=("a.py:1",)), "BROKEN", "a.py:1"),
        "an optional reviewer's thread is open": (
            facts(
                changes_requested_by=("guest",),
                required_reviewers=("lead",),
                unresolved_threads=("a.py:1",),
            ),
            "BROKEN",
            "guest (optional)",
        ),
    },
)
def test_reviews(pull, kind, said):
    judged(found("reviews", pull), kind, said)


@table(
    ("description", "kind", "said"),
    {
        "none": (Description(), "HOLDS", "no checkboxes"),
        "all ticked": (Description(("One",)), "HOLDS", "1 of 1"),
        "one is not": (Description(("One",), ("Two",)), "BROKEN", "1 of 2 tasks not ticked"),
    },
)
def test_tasks(description, kind, said):
    judged(found("tasks", description), kind, said)


@table(
    ("claimed", "complete", "kind", "said"),
    {
        "none": ([], False, "HOLDS", "No file"),
        "true": (["a.py"], True, "HOLDS", "1 claimed file"),
        "true, in part of the diff": (["a.py"], False, "HOLDS", "1 claimed file"),
        "one is false": (["a.py", "b.py"], True, "BROKEN", "diff: b.py."),
        "one may be in the unread part": (["b.py"], False, "BLOCKED", "b.py"),
    },
)
def test_claims(claimed, complete, kind, said):
    changed = fact.ChangedPaths(("src/a.py",), complete)
    judged(found("claims", changed, Description(claims=Claims(tuple(claimed)))), kind, said)


def test_an_exempt_change_needs_no_check_but_one_that_ran_must_pass():
    tallies = (Tally(), Tally(skipped=SKIPPED), Tally(failed=FAILED))
    kinds = [checks(tally, 60, is_exempt=True).kind.name for tally in tallies]
    assert kinds == ["HOLDS", "HOLDS", "BROKEN"]


def test_work_that_is_only_blanks_is_a_warning():
    judged(found("work", fact.PullRequestWork(facts(), ("a.py",), True)), "DOUBTFUL", "a.py")
    judged(found("work", fact.BranchWork(Change(blank=("a.py",)), "main")), "DOUBTFUL", "blank")
    judged(found("work", fact.BranchWork(Change(("b.py",), ("a.py",)), "main")), "HOLDS", "2 files")
