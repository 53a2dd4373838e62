"""Finds a recipe and its scenarios, plays each, and reports the assertions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import asdict

from closeout.domain.limits import LARGEST_DOCUMENT
from closeout.domain.model import nearest
from closeout.domain.records import replace
from closeout.domain.result.data.simulation import AssertionRow, SimulationData
from closeout.domain.result.envelope import Result, Status
from closeout.domain.result.errors import CloseoutError
from closeout.domain.result.next_step import rerun
from closeout.domain.simulation.assertions import Assertion
from closeout.domain.simulation.recipe import Recipe, recipe_faults
from closeout.domain.simulation.scenario import Scenario, scenario_faults
from closeout.domain.text.words import count, listing
from closeout.operations.bundle import BUNDLE
from closeout.operations.context.context import Context
from closeout.operations.context.policy import local_policy_file, read_extended
from closeout.operations.simulation.play import Commands, ScenarioRun
from closeout.operations.simulation.stage import Sandbox
from closeout.parsers.policy_text import as_toml, settings_of
from closeout.parsers.simulation import read_document
from closeout.rules.registry import RULES

_FIX = "Correct the policy or the scenario."
_SUFFIXES = (".yml", ".yaml")


def simulate(
    context: Context, commands: Commands, recipe_name: str, wanted: Sequence[str]
) -> Result[SimulationData]:
    source = _named(recipe_name, _bundled(BUNDLE / "recipes"), "recipe")
    recipe = read_document(
        Recipe,
        context.read_text(source, LARGEST_DOCUMENT),
        source,
        lambda found: recipe_faults(found, commands.inputs(), commands.outputs()),
    )
    scenarios = {
        name: read_document(
            Scenario,
            context.read_text(file, LARGEST_DOCUMENT),
            file,
            lambda s: scenario_faults(s, recipe, [rule.id for rule in RULES]),
        )
        for name, file in _scenario_files(recipe_name, wanted).items()
    }
    policy_file = local_policy_file(context)
    policy = _as_one_file(context, policy_file) if policy_file else None
    found: list[Assertion] = []
    steps, causes = [], []
    for name, scenario in context.counting("Simulating", scenarios.items(), len(scenarios)):
        with TemporaryDirectory(prefix="closeout-", ignore_cleanup_errors=True) as folder:
            stage = Sandbox(
                Path(folder).resolve(), scenario, context.environment.variables, context.clock.now()
            )
            stage.build(policy)
            play = ScenarioRun(commands, stage, recipe, scenario)
            lead = f"{name}: " if len(scenarios) > 1 else ""
            played = play.run()
            found += [replace(each, name=lead + each.name) for each in played]
            causes += play.causes(played)
            steps += play.rows(name)
    data = SimulationData(
        recipe=recipe_name,
        scenario=", ".join(scenarios),
        policy=policy_file,
        assertions=[AssertionRow(**asdict(each)) for each in found],
        steps=steps,
    )
    if failed := [each.name for each in found if not each.passed]:
        action = f"{count(len(failed), 'assertion')} failed: {listing(failed)}."
        return Result(Status.FAILED, " ".join([action, *causes[:3], _FIX]), data)
    return Result(Status.SUCCEEDED, "Nothing is needed: every assertion passed.", data)


def _as_one_file(context: Context, name: str) -> bytes:
    """The policy with what it extends merged in, since the sandbox has none of those files."""
    return as_toml(settings_of(read_extended(context, name).policy)).encode()


def _bundled(folder: Path) -> dict[str, str]:
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return {file.stem: str(file) for file in files if file.suffix.lower() in _SUFFIXES}


def _named(name: str, known: Mapping[str, str], kind: str) -> str:
    if name.casefold() in known:
        return known[name.casefold()]
    if name == "-" or Path(name).exists():
        return name
    guess = nearest(name, known, likeness=0)
    hint = f"There is no such {kind}. The nearest name is {guess}."
    step = (
        rerun(hint, recipe=guess, scenario="all")
        if kind == "recipe"
        else rerun(hint, scenario=guess)
    )
    raise CloseoutError(
        f"The {kind} `{name}` is neither a file nor a bundled one.",
        f"Use one of {', '.join(known)}, or a file." if known else "Correct the path.",
        step if guess else None,
    )


def _scenario_files(recipe: str, wanted: Sequence[str]) -> dict[str, str]:
    """Finds the scenarios to play. A recipe named like a bundled one can use its scenarios."""
    stem = Path(recipe).stem.casefold()
    known = _bundled(BUNDLE / "scenarios" / stem) if stem in _bundled(BUNDLE / "recipes") else {}
    files: dict[str, str] = {}
    for name in wanted:
        if name.casefold() == "all" and known:
            files |= known
        elif name.casefold() not in known and Path(name).is_dir():
            if not (inside := _bundled(Path(name))):
                raise CloseoutError(f"{name} holds no YAML file.", "Pass a folder of scenarios.")
            files |= {file: file for file in inside.values()}
        else:
            files[name] = _named(name, known, "scenario")
    if not files:
        hint = "A simulation needs a scenario. This plays all the bundled ones."
        step = rerun(hint, scenario="all")
        fix = f"Pass --scenario with {listing([*known, 'a file'], len(known) + 1)}."
        raise CloseoutError("No scenario was named.", fix, step if known else None)
    return files
