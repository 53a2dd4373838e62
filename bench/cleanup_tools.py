"""How to run closeout and its peer, actions/stale, with the same settings."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from cleanup_meter import Cost, measure
from cleanup_scene import COMMIT_AUTHOR, PREFIX, Scene

DAYS_BEFORE_STALE = "60"
DAYS_BEFORE_CLOSE = "7"
EVERY_REASON = ("--mark-when", "issue-closed,duplicate,failing,conflicting", "--orphan-branches")


@dataclass(frozen=True)
class Closeout:
    bytecode: str
    """A folder for compiled modules, so that no measured run compiles any."""
    paced: bool = False
    every_reason: bool = False
    """Whether git's proofs and every `--mark-when` reason are on, and not inactivity alone."""
    proofs: bool = False
    """Whether git's proofs are on, as they are by default."""
    source: Path | None = None
    """The `src` folder of another version, to run in place of the one that is installed."""

    @property
    def name(self) -> str:
        traits = (", paced" * self.paced, ", all" * self.every_reason, ", git" * self.proofs)
        return "".join(("earlier" if self.source else "closeout", *traits))

    def plan(self, scene: Scene) -> tuple[Cost, set[int]]:
        """Make a dry run. Return its cost, and the pull requests that it would change."""
        cost = self._run(scene, "--envelope", "plan.json")
        actions = json.loads((scene.folder / "plan.json").read_bytes())["data"]["actions"]
        return cost, {int(action["change_request_id"]) for action in actions}

    def prepare(self, scene: Scene) -> None:
        """Make the plan that `apply` needs, unmeasured and so with no delay."""
        delay, scene.forge.delay = scene.forge.delay, 0
        self.plan(scene)
        scene.forge.delay = delay

    def apply(self, scene: Scene) -> Cost:
        pacing = () if self.paced else ("--write-interval", "0")
        return self._run(
            scene, "--envelope", "applied.json", "--apply", "--plan", "plan.json", *pacing
        )

    def _run(self, scene: Scene, *more: str) -> Cost:
        reasons = (
            EVERY_REASON if self.every_reason else () if self.proofs else ("--inactivity-only",)
        )
        command = [
            *(sys.executable, "-m", "closeout", "cleanup-stale", *reasons),
            *("--repository", scene.forge.clone_url, "--author", scene.author),
            *("--branch-prefix", PREFIX, "--commit-identities", COMMIT_AUTHOR[1]),
            *("--days-before-stale", DAYS_BEFORE_STALE, "--days-before-close", DAYS_BEFORE_CLOSE),
            *("--max-changes", "100000", "--format", "json", *more),
        ]
        variables = {"PYTHONPYCACHEPREFIX": self.bytecode, "PYTHONPATH": str(self.source or "")}
        return measure(scene, command, variables)


@dataclass(frozen=True)
class Peer:
    entry: Path
    name = "actions/stale"

    def plan(self, scene: Scene) -> tuple[Cost, set[int]]:
        cost = self._run(scene, dry=True)
        lines = (scene.folder / "outputs").read_text().splitlines()
        start = next(n for n, line in enumerate(lines) if line.startswith("staled-issues-prs<<"))
        return cost, {issue["number"] for issue in json.loads(lines[start + 1])}

    def prepare(self, scene: Scene) -> None:
        """It takes no plan."""

    def apply(self, scene: Scene) -> Cost:
        return self._run(scene, dry=False)

    def _run(self, scene: Scene, dry: bool) -> Cost:
        inputs = {
            "repo-token": scene.forge.token,
            "debug-only": str(dry).lower(),
            "days-before-stale": DAYS_BEFORE_STALE,
            "days-before-close": DAYS_BEFORE_CLOSE,
            "operations-per-run": "1000000000",
            "stale-pr-message": "This pull request is stale.",
            "close-pr-message": "This pull request was closed as stale.",
            # A runner would take these defaults from its action.yml.
            "stale-issue-label": "Stale",
            "stale-pr-label": "Stale",
            "close-issue-reason": "not_planned",
            "enable-statistics": "true",
        }
        outputs = scene.folder / "outputs"
        outputs.write_text("")
        variables = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        variables |= {"GITHUB_REPOSITORY": scene.forge.full_name, "GITHUB_OUTPUT": str(outputs)}
        return measure(scene, ["node", str(self.entry)], variables)
