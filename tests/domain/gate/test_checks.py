from msgspec.structs import replace

from closeout.domain.forge.pipeline import OwnJob
from closeout.domain.gate.checks import Check, CommitChecks, Run
from closeout.domain.gate.own_checks import is_ambiguous
from closeout.domain.gate.tally import Tally, tally
from support.facts import ago, policy, table


def run(workflow="CI", order=1, result="success", event="pull_request"):
    return Run(f"{workflow}-{order}", order, f"{workflow}.yml", workflow, event, result)


def check(name, result="success", run=None, order=1, app="actions", url=None):
    return Check(f"{name}-{order}", app, name, result, order, url, run)


CI, RED, BUSY = run(), run(result="failure"), run(result="pending")
OWN_RUN = run("Merge", 9, "pending")
JOB = OwnJob(run_id=OWN_RUN.id, key="verify")
OWN = check("verify", "pending", OWN_RUN, 9)


def counted(*items, job=JOB, text=""):
    """Tallies checks, their runs and any other runs. Gives `label: group` for each that counts."""
    checks = tuple(item for item in items if isinstance(item, Check))
    runs = dict.fromkeys(item if isinstance(item, Run) else item.run for item in items)
    found = tally(CommitChecks(checks, tuple(filter(None, runs))), job, policy(text).checks)
    groups = {"passed": found.passed, "failed": found.failed, "pending": found.pending}
    groups["skipped"] = found.skipped
    lines = [f"{c.label}: {name}" for name, group in groups.items() for c in group]
    return sorted(lines + [f"{name}: missing" for name in found.missing])


EXPECTED = 'checks.expected = ["tests"]'


@table(
    ("result", "text", "group"),
    {
        "success": ("success", "", "passed"),
        "neutral": ("neutral", "", "passed"),
        "skipped": ("skipped", "", "skipped"),
        "pending": ("pending", "", "pending"),
        "failure": ("failure", "", "failed"),
        "cancelled": ("cancelled", "", "failed"),
        "a new word": ("postponed", "", "failed"),
        "expected": ("success", EXPECTED, "passed"),
        "expected, but neutral": ("neutral", EXPECTED, "failed"),
        "expected, but skipped": ("skipped", EXPECTED, "failed"),
        "skipped, which is not accepted": ("skipped", 'checks.accept = ["neutral"]', "failed"),
    },
)
def test_results(result, text, group):
    assert counted(check("tests", result), text=text) == [f"tests: {group}"]


@table(
    ("text", "expected"),
    {
        "ignored by name": ('checks.ignore = ["TEST*"]', []),
        "ignored with its workflow": ('checks.ignore = ["CI / *"]', []),
        "not by a part of its name": ('checks.ignore = ["test"]', ["CI / tests: failed"]),
        "another is expected": (
            'checks.expected = ["e2e"]',
            ["CI / tests: failed", "e2e: missing"],
        ),
        "the gate is expected": ('checks.expected = ["verify"]', ["CI / tests: failed"]),
    },
)
def test_names_in_the_policy(text, expected):
    assert counted(OWN, check("tests", "failure", RED), text=text) == expected


PUSH, AGAIN = run(order=2, event="push"), run(order=2)
FAILURE = check("tests", "failure", RED)


@table(
    ("items", "expected"),
    {
        "a re-run that passed": ([check("tests", "success", AGAIN, 2), FAILURE], ["passed"]),
        "a re-run that failed": (
            [check("tests", "failure", order=2), check("tests")],
            ["failed"],
        ),
        "one name in two apps": (
            [check("tests", "failure"), check("tests", order=2, app="other")],
            ["failed", "passed"],
        ),
        "one name in two workflows": (
            [FAILURE, check("tests", "success", run("Docs"), 2)],
            ["failed", "passed"],
        ),
        "a pass on another event": (
            [FAILURE, check("tests", "success", PUSH, 2)],
            ["failed", "passed"],
        ),
        "a skip on another event": ([FAILURE, check("tests", "skipped", PUSH, 2)], ["failed"]),
        "a skip on the same event": ([FAILURE, check("tests", "skipped", AGAIN, 2)], ["failed"]),
        "a skip by an app": (
            [check("tests", "failure"), check("tests", "skipped", order=2)],
            ["failed"],
        ),
        "a pass, while a later run is queued": (
            [run(order=2, result="pending"), check("tests", "success", CI)],
            ["pending"],
        ),
        "a pass, while its own run goes on": (
            [check("tests", "success", BUSY), check("lint", "pending", BUSY)],
            ["passed", "pending"],
        ),
        "a failure, while another event's run is queued": (
            [FAILURE, run(order=2, result="pending", event="push")],
            ["failed", "pending"],
        ),
        "a failure that a later run left out": ([FAILURE, AGAIN], ["failed"]),
        "cancelled, and a later run passed": ([check("tests", "cancelled", RED), AGAIN], []),
        "cancelled, in a run that passed": ([check("tests", "cancelled", CI)], ["failed"]),
        "cancelled, and a later run was skipped": (
            [check("tests", "cancelled", RED), run(order=2, result="skipped")],
            ["failed"],
        ),
    },
)
def test_the_newest_run_counts(items, expected):
    assert sorted(line.rpartition(" ")[2] for line in counted(*items)) == expected


@table(
    ("items", "text", "expected"),
    {
        "queued": ([BUSY], "", ["CI / (workflow): pending"]),
        "queued, and ignored": ([BUSY], 'checks.ignore = ["CI / *"]', []),
        "queued, after one that is ignored": (
            [run("Docs", 0, "pending"), BUSY],
            'checks.ignore = ["Docs / *"]',
            ["CI / (workflow): pending"],
        ),
        "queued, beside another workflow's job": (
            [BUSY, check("spell", "pending", run("Docs", result="pending"))],
            "",
            ["CI / (workflow): pending", "Docs / spell: pending"],
        ),
        "between jobs": (
            [check("lint", run=BUSY)],
            "",
            ["CI / (workflow): pending", "CI / lint: passed"],
        ),
        "could not start": ([run(result="startup_failure")], "", ["CI / (workflow): failed"]),
        "could not start, beside a failed status": (
            [RED, check("scan", "failure")],
            "",
            ["CI / (workflow): failed", "scan: failed"],
        ),
        "could not start, and then ran": ([AGAIN, RED], "", []),
        "failed, though no job did": (
            [check("lint", run=RED)],
            "",
            ["CI / (workflow): failed", "CI / lint: passed"],
        ),
        "neutral": ([run(result="neutral")], "", []),
        "skipped, which is no passed check": ([run(result="skipped")], "", []),
        "a gate's run that was cancelled early": (
            [check("closeout", "success", CI), run(order=2, result="cancelled")],
            "",
            [],
        ),
        "the gate's own workflow": ([OWN, run("Merge", 10, "pending", "push")], "", []),
        "the gate's own, before its job shows": ([OWN_RUN], "", []),
    },
)
def test_a_run_stands_in_for_jobs_that_do_not_show(items, text, expected):
    assert counted(*items, text=text) == expected


SIBLING = check("tests", "pending", OWN_RUN)
RENAMED = check("May it merge?", "pending", OWN_RUN, 9)
GATE = check("PR gate (linux)", "pending", OWN_RUN, 9)


@table(
    ("items", "job", "expected"),
    {
        "by its key": ([OWN, SIBLING], JOB, ["Merge / tests: pending"]),
        "as the only one running": (
            [RENAMED, check("tests", "failure", OWN_RUN)],
            JOB,
            ["Merge / tests: failed"],
        ),
        "by its id": (
            [RENAMED, SIBLING],
            OwnJob(OWN_RUN.id, RENAMED.id),
            ["Merge / tests: pending"],
        ),
        "not by a guess": (
            [RENAMED, SIBLING],
            JOB,
            ["Merge / May it merge?: pending", "Merge / tests: pending"],
        ),
        "not outside CI": ([OWN], OwnJob(), ["Merge / verify: pending"]),
        "not in another run": ([check("verify", "pending", BUSY)], JOB, ["CI / verify: pending"]),
        "its earlier run": ([OWN, check("verify", "failure", run("Merge", 1, "failure"))], JOB, []),
        "its later run": (
            [OWN, check("verify", "pending", run("Merge", 10, "pending"), 10)],
            JOB,
            [],
        ),
        "a job named closeout": ([check("Call / Closeout-Gate (a)", "failure", RED)], JOB, []),
        "a job about closeout": (
            [check("closeout tests", "failure")],
            JOB,
            ["closeout tests: failed"],
        ),
        "a twin that is named as a gate": ([GATE, check("pr gate", "failure", RED)], JOB, []),
        "a twin with a common name": (
            [OWN, check("verify", "failure", RED)],
            JOB,
            ["CI / verify: failed"],
        ),
        "a twin from another app": ([GATE, check("PR gate", "failure")], JOB, ["PR gate: failed"]),
        "another kind of gate": (
            [GATE, check("Quality gate", "failure", RED)],
            JOB,
            ["CI / Quality gate: failed"],
        ),
    },
)
def test_the_gate_leaves_out_itself_and_nothing_else(items, job, expected):
    assert counted(*items, job=job) == expected


def test_an_expected_check_is_never_taken_for_a_copy_of_the_gate():
    text = 'checks.expected = ["closeout"]'
    assert counted(check("closeout", "failure"), text=text) == ["closeout: failed"]


@table(
    ("checks", "job", "ambiguous"),
    {
        "two running": ((RENAMED, SIBLING), JOB, True),
        "one has its key": ((OWN, SIBLING), JOB, False),
        "its id is known": ((RENAMED, SIBLING), OwnJob(OWN_RUN.id, RENAMED.id), False),
    },
)
def test_when_the_provider_must_say_which_job_this_is(checks, job, ambiguous):
    assert is_ambiguous(CommitChecks(checks), job) is ambiguous


BUILD = OwnJob(key="AB-12", name="Verify", build_id="5")


@table(
    ("name", "query", "job", "ours"),
    {
        "the build": ("CI", "buildId=5", BUILD, True),
        "another build": ("CI", "buildId=55", BUILD, False),
        "no link": ("CI", None, BUILD, False),
        "no link, and no build": ("CI", None, OwnJob(check_id="9"), False),
        "its job": ("CI (Verify)", "buildId=5", BUILD, True),
        "its job in a stage": ("CI (Last Verify)", "buildId=5", BUILD, True),
        "another job": ("CI (Tests)", "buildId=5", BUILD, False),
        "its job by id": ("CI (Renamed)", "buildId=5&jobId=Ab-12", BUILD, True),
        "its job, on a retry": ("CI (Verify)", "buildId=5&jobId=cd-34", BUILD, True),
        "another job by id": ("CI (First Verify)", "buildId=5&jobId=cd-34", BUILD, False),
        "a job, where ours has no id": (
            "CI (Tests)",
            "buildId=5&jobId=1",
            OwnJob(build_id="5"),
            False,
        ),
    },
)
def test_an_azure_build_that_reports_to_github(name, query, job, ours):
    found = check(name, "pending", url=query and f"https://example.com/results?{query}")
    assert counted(found, job=job) == ([] if ours else [f"{name}: pending"])


def test_any_kind_of_check_makes_a_tally_not_empty():
    some = [Tally(**{group: (OWN,)}) for group in ("passed", "failed", "pending", "skipped")]
    assert [found.empty for found in (Tally(), *some)] == [True, False, False, False, False]


def test_a_check_waits_for_the_later_run_of_its_workflow():
    queued = run(order=2, result="pending")
    assert counted(queued, FAILURE) == ["CI / tests: pending"]


def test_a_check_counts_though_its_run_is_not_listed():
    assert tally(CommitChecks((FAILURE,)), JOB, policy().checks).failed == (FAILURE,)


def on_push(result):
    return run(order=5, result=result, event="push")


CANCELLED = check("tests", "cancelled", on_push("cancelled"), 5)
PASS = check("tests", "success", CI)


@table(
    ("items", "text", "expected"),
    {
        "cancelled for a run that passed": ([CANCELLED, PASS], "", ["passed"]),
        "cancelled for a run that failed": ([CANCELLED, FAILURE], "", ["failed"]),
        "cancelled for a run that is queued": ([CANCELLED, BUSY], "", ["pending"]),
        "cancelled before it had a job": ([on_push("cancelled"), PASS], "", ["passed"]),
        "cancelled on both": ([CANCELLED, run(result="cancelled")], "", ["failed", "failed"]),
        "cancelled, and skipped on the other": ([CANCELLED, run(result="skipped")], "", ["failed"]),
        "cancelled, and another workflow passed": ([CANCELLED, run("Docs")], "", ["failed"]),
        "failed before it was cancelled": (
            [check("tests", "failure", on_push("cancelled")), PASS],
            "",
            ["failed", "passed"],
        ),
        "a cancelled re-run hides no failure": (
            [
                check("tests", "failure", run(order=3, result="failure", event="push")),
                CANCELLED,
                PASS,
            ],
            "",
            ["failed", "passed"],
        ),
        "unfinished on one": (
            [check("tests", "pending", on_push("pending")), PASS],
            "",
            ["passed", "pending"],
        ),
        "expected, and skipped on one": (
            [check("tests", "skipped", on_push("skipped"), 5), PASS],
            EXPECTED,
            ["passed"],
        ),
        "expected, skipped on one and queued on the other": (
            [check("tests", "skipped", on_push("skipped"), 5), BUSY],
            EXPECTED,
            ["missing", "pending"],
        ),
        "expected, and skipped after it passed": (
            [PASS, check("tests", "skipped", run(order=2, result="skipped"), 2)],
            EXPECTED,
            ["passed"],
        ),
        "could not start, and then was skipped": (
            [run(result="startup_failure"), run(order=2, result="skipped")],
            "",
            ["failed"],
        ),
        "announced by an app, and then skipped": (
            [check("tests", "pending"), check("tests", "skipped", order=2)],
            "",
            ["skipped"],
        ),
    },
)
def test_events_cancellations_and_skips(items, text, expected):
    assert sorted(line.rpartition(" ")[2] for line in counted(*items, text=text)) == expected


def dynamic(workflow, job, result="failure"):
    return check(job, result, run(workflow, result=result, event="dynamic"))


def unapproved(event):
    return run(order=2, result="action_required", event=event)


@table(
    ("items", "expected"),
    {
        "Copilot's review": ([dynamic("Copilot code review", "Agent")], []),
        "Copilot's work, which is no evidence": ([dynamic("Session", "copilot", "success")], []),
        "Copilot's queued run": ([run("Copilot", result="pending", event="dynamic")], []),
        "CodeQL's default set-up": ([dynamic("CodeQL", "Analyze")], ["failed"]),
        "the team's workflow about Copilot": ([run("Copilot setup", result="failure")], ["failed"]),
        "CI that was started by hand": (
            [run(result="failure", event="workflow_dispatch")],
            ["failed"],
        ),
        "a review's unapproved run": ([unapproved("pull_request_review")], []),
        "a review comment's": ([unapproved("pull_request_review_comment")], []),
        "which hides no earlier one": (
            [run(result="failure", event="pull_request_review"), unapproved("pull_request_review")],
            ["failed"],
        ),
        "CI's unapproved run": ([unapproved("pull_request")], ["failed"]),
        "CI's, though it passed on push": (
            [unapproved("pull_request"), check("tests", run=on_push("success"))],
            ["failed", "passed"],
        ),
    },
)
def test_which_runs_are_ci(items, expected):
    assert sorted(line.rpartition(" ")[2] for line in counted(*items)) == expected


@table(
    ("items", "expected"),
    {
        "a report under its earlier run": (
            [OWN, check("report", run=run("Merge", 1))],
            ["Merge / report: passed"],
        ),
        "a failed one": (
            [OWN, check("report", "failure", run("Merge", 1, "failure"))],
            ["Merge / report: failed"],
        ),
        "one under another gate's earlier run": (
            [
                OWN,
                check("report", run=CI),
                check("closeout", "pending", run(order=2, result="pending")),
            ],
            ["CI / report: passed"],
        ),
        "a sibling that was cancelled for this run": (
            [
                OWN,
                check("tests", run=OWN_RUN),
                check("tests", "cancelled", run("Merge", 1, "cancelled", "push")),
            ],
            ["Merge / tests: passed"],
        ),
    },
)
def test_a_finished_check_never_waits_for_a_gate(items, expected):
    assert counted(*items) == expected


def test_an_advisory_check_counts_only_where_it_is_expected():
    advice = replace(check("tests", "failure"), is_advisory=True)
    assert (counted(advice), counted(advice, text=EXPECTED)) == ([], ["tests: failed"])


def test_settling_starts_with_the_first_check_that_counts_though_it_was_replaced():
    days = {"closeout": 4, "noise": 3, "tests": 2}
    checks = [replace(check(name), appeared_at=ago(age)) for name, age in days.items()]
    checks.append(replace(check("tests", order=2), appeared_at=ago(1)))
    found = tally(CommitChecks(tuple(checks)), JOB, policy('checks.ignore = ["noise"]').checks)
    assert found.first_appeared_at == ago(2)


def test_a_leading_exclamation_mark_excludes_a_check():
    checks = check("lint-a", "failure"), check("lint-b", "failure"), check("unit-b", "neutral")
    text = 'checks = { ignore = ["lint-*", "!lint-b"], expected = ["unit-*", "unit-b", "!unit-b"] }'
    assert counted(*checks, text=text) == ["lint-b: failed", "unit-*: missing", "unit-b: passed"]
