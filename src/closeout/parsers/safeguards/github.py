"""Reads a GitHub workflow or a composite action."""

import re
from collections.abc import Iterator
from typing import Any

from closeout.domain.records import replace
from closeout.domain.safeguards.flags import number
from closeout.domain.safeguards.model import THRESHOLD, Purpose, Safeguards, Setting, at
from closeout.domain.safeguards.programs import Program, programs_in, purpose_of
from closeout.parsers.safeguards.shell import as_check
from closeout.parsers.safeguards.steps import (
    Path,
    Pipeline,
    is_true,
    joined,
    mapping,
    placed,
    sequence,
)

_LINTS = re.compile(
    r"lint|clippy|ruff|mypy|pyright|psf/black|staticcheck|shellcheck|codeql-action/analyze"
    r"|cargo-deny|audit-check|govulncheck|gosec|semgrep|dependency-review"
)
_CHECKS_NOTHING = re.compile(
    r"^actions/|^docker/|setup|install|cache|upload|download|toolchain|comment|codecov|coveralls"
    r"|release|publish|deploy|label|report|login|harden"
)
_NEVER = re.compile(r"(?:false|0)(?:&&.*)?|[^|]*&&false")
_NOT_ON_CHANGES = re.compile(
    r"github\.event_name(?:=='(?:workflow_dispatch|schedule)'|!='pull_request')"
)
_ON_CHANGES = (
    "pull_request",
    "pull_request_target",
    "merge_group",
    "workflow_call",
    "workflow_run",
)


def read_workflow(text: str) -> Safeguards:
    file = Pipeline(text)
    jobs: dict[Path, Any] = {
        ("jobs", name): job for name, job in mapping(file.root.get("jobs")).items()
    }
    jobs[("runs",)] = file.root.get("runs")
    heeded = set(re.findall(r"steps\.([\w-]+)\.outcome", text))
    found = joined(
        part for path, job in jobs.items() for part in _job(file, path, mapping(job), heeded)
    )
    found += Safeguards(settings=tuple(file.variables(file.root.get("env"), ("env",))))
    if "on" not in file.root:
        return found
    triggers = list(_triggers(file))
    if not triggers[0].strictness:
        found = replace(found, checks=tuple(replace(c, guards_changes=False) for c in found.checks))
    has_checks = any(not c.lapse and c.purpose is not Purpose.UNKNOWN for c in found.checks)
    is_a_bot = "comment" in triggers[0].shown
    return found + Safeguards(settings=tuple(triggers) if has_checks and not is_a_bot else ())


def _triggers(file: Pipeline) -> Iterator[Setting]:
    """Whether it runs on changes at all, then on pull requests, then on those into main."""
    on = file.root["on"]
    events = on if isinstance(on, dict) else dict.fromkeys(map(str, sequence(on)))
    events = {
        e: f for e, f in events.items() if "**" not in sequence(mapping(f).get("paths-ignore"))
    }
    push = mapping(events.get("push"))
    on_branches = "push" in events and ("branches" in push or "tags" not in push)
    on_pulls = any(e in events for e in _ON_CHANGES) or (on_branches and "branches" not in push)
    shown, line = f"on: {', '.join(events) or 'no path'}", at(file.line_of(("on",)))
    yield Setting("triggers", "changes", on_pulls or on_branches, None, shown, line)
    yield Setting("triggers", "pull requests", on_pulls, None, shown, line)
    if branches := sequence(mapping(events.get("pull_request")).get("branches")):
        into_main = any(re.fullmatch(r"main|master|trunk|dev\w*|\*+", str(b)) for b in branches)
        line = at(file.line_of(("on", "pull_request", "branches")))
        shown = f"branches: {', '.join(map(str, branches))}"
        yield Setting("triggers", "branches", into_main, None, shown, line)


def _job(file: Pipeline, path: Path, job: dict[str, Any], heeded: set[str]) -> Iterator[Safeguards]:
    place = str(path[1]) if path[1:] else ""
    defaults = {
        **mapping(mapping(file.root.get("defaults")).get("run")),
        **mapping(mapping(job.get("defaults")).get("run")),
    }
    yield Safeguards(settings=tuple(file.variables(job.get("env"), (*path, "env"))))
    if "uses" in job:
        yield placed(_action(file, path, job), place, lapse=_lapse(job, "its job"))
    for index, step in enumerate(map(mapping, sequence(job.get("steps")))):
        here, options = (*path, "steps", index), defaults | step
        label = str(step.get("name", ""))
        if "run" in step:
            # With no `shell`, Linux and macOS run `bash -e`, which has no `pipefail`.
            pipes_fail = "shell" in options or "windows" in str(job.get("runs-on"))
            found = file.script(step["run"], (*here, "run"), label, pipes_fail=pipes_fail)
        else:
            found = _action(file, here, step)
        if str(step.get("id")) in heeded:
            step = step | {"continue-on-error": False}
        lapse = _lapse(step, "its step") or _lapse(job, "its job")
        yield placed(found, place, label, str(options.get("working-directory", "")), lapse)
        yield Safeguards(settings=tuple(file.variables(step.get("env"), (*here, "env"))))


def _lapse(holder: dict[str, Any], name: str) -> str:
    condition = re.sub(r"[${}\s]", "", str(holder.get("if", ""))).lower()
    if _NEVER.fullmatch(condition):
        return f"no longer runs, because the `if` of {name} is never true"
    if _NOT_ON_CHANGES.fullmatch(condition):
        return f"no longer runs on pull requests, because of the `if` of {name}"
    if is_true(holder.get("continue-on-error")):
        return f"may now fail, because {name} has `continue-on-error`"
    return ""


def _action(file: Pipeline, path: Path, step: dict[str, Any]) -> Safeguards:
    name, inputs = str(step.get("uses", "")).partition("@")[0], mapping(step.get("with"))
    if not name:
        return Safeguards()
    line, words = at(file.line_of((*path, "uses"))), str(inputs.get("args", "")).split()
    floors = tuple(
        Setting(
            THRESHOLD, key, amount, None, f"{key}: {value}", at(file.line_of((*path, "with", key)))
        )
        for key, value in inputs.items()
        if "cov" in f"{name} {key}".lower()
        and re.search("(?i)min|threshold|under", key)
        and (amount := number(value)) is not None
    )
    if name == "actions-rs/cargo":
        programs = programs_in(["cargo", str(inputs.get("command")), *words])
    elif command := next((key for key in ("command", "run") if key in inputs), None):
        return file.script(inputs[command], (*path, "with", command), "", pipes_fail=True)
    elif name.startswith("./") or "/.github/workflows/" in name:
        said = purpose_of(re.sub(r"\.ya?ml$", "", name.rpartition("/")[2]))
        programs = [Program(name, Purpose.UNKNOWN if said is Purpose.BUILD else said, ())]
    elif re.search("pre-commit/action|prek-action", name):
        programs = [Program(name, Purpose.ANY, ())]
    elif _LINTS.search(name) and not re.search("setup|install|commit|title", name):
        programs = [Program(name, Purpose.LINT, tuple(words))]
    else:
        runs_tests = re.match(
            r"(?i)(?:run .*|e2e |unit |integration )tests$", str(step.get("name"))
        )
        said = Purpose.TEST if runs_tests else Purpose.UNKNOWN
        programs = [] if _CHECKS_NOTHING.search(name) else [Program(name, said, ())]
    return Safeguards(tuple(as_check(program, name, line) for program in programs), floors)
