"""`.closeout.toml`: which rules count, for whom, and how long to wait."""

import posixpath
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StrictBool

from closeout.domain.agent.known import agent_of
from closeout.domain.cleanup.settings import CleanupSettings
from closeout.domain.gate.extends import parse_address
from closeout.domain.model import Table, Text, Word
from closeout.domain.text.duration import Duration
from closeout.domain.text.name_lists import admits, excludes, inclusions, selects
from closeout.domain.text.words import is_account

POLICY_FILE = ".closeout.toml"


Job = Literal["gate", "finalize"]


class Level(Word):
    FAIL = "fail"
    WARN = "warn"
    OFF = "off"

    @property
    def strictness(self) -> int:
        return (Level.OFF, Level.WARN, Level.FAIL).index(self)


class Tolerable(Word):
    NEUTRAL = "neutral"
    SKIPPED = "skipped"


class RuleLevels(Table):
    """A rule's level, in both jobs or in one."""

    level: Level | None = None
    gate: Level | None = None
    finalize: Level | None = None

    def level_in(self, job: Job) -> Level | None:
        return (self.gate if job == "gate" else self.finalize) or self.level


class RuleSetting(RuleLevels):
    """A rule's level, in both jobs or in one, and the authors or branches that it is limited to."""

    authors: tuple[Text, ...] = ()
    branches: tuple[Text, ...] = ()

    def covers(self, author: str | None, branch: str | None) -> bool:
        """Whether the rule applies. An author or branch that is not known exempts nobody."""
        if (author and excludes(self.authors, author, match=is_account)) or (
            branch and excludes(self.branches, branch)
        ):
            return False
        by_author = not author or selects(self.authors, author, match=is_account)
        by_branch = not branch or selects(self.branches, branch)
        limits = ((self.authors, by_author), (self.branches, by_branch))
        answers = [is_selected for patterns, is_selected in limits if inclusions(patterns)]
        return not answers or any(answers)


class Rules(Table):
    """The `[rules]` table. Its keys come from the registry of rules, when a policy file is read."""

    def setting(self, rule: str) -> RuleSetting:
        return getattr(self, rule.replace("-", "_"), None) or RuleSetting()


class OverriddenRules(Table):
    """An override's `rules`, which has the same keys as `[rules]` but takes levels only."""

    def level(self, rule: str, job: Job) -> Level | None:
        levels: RuleLevels | None = getattr(self, rule.replace("-", "_"), None)
        return levels.level_in(job) if levels else None


def _wanted_labels(labels: tuple[str, ...]) -> tuple[str, ...]:
    if labels and not inclusions(labels):
        raise ValueError("must name a label to match, since adding one may never loosen a rule")
    return labels


class Override(Table):
    """Other levels, for the work that all of its selectors match."""

    agents: StrictBool | None = None
    authors: tuple[Text, ...] = ()
    branches: tuple[Text, ...] = ()
    labels: Annotated[tuple[Text, ...], AfterValidator(_wanted_labels)] = ()
    rules: OverriddenRules

    def applies_to(self, author: str | None, branch: str | None, labels: Sequence[str]) -> bool:
        """An author or a branch that is not known matches no selector."""
        is_agent = agent_of(author, branch) is not None
        return all(
            (
                self.agents is None or (is_agent if self.agents else author and not is_agent),
                not self.authors or (author and admits(self.authors, author, match=is_account)),
                not self.branches or (branch and admits(self.branches, branch)),
                not self.labels or any(selects(self.labels, label) for label in labels),
            )
        )

    def adjusted(self, level: Level, rule: str, job: Job) -> Level:
        """A rule's level under this override. Many people can add a label, so none loosens it."""
        wanted = self.rules.level(rule, job) or level
        return level if self.labels and wanted.strictness < level.strictness else wanted


class ChecksForPaths(Table):
    """Checks that are expected only when the change touches one of the paths."""

    paths: Annotated[tuple[Text, ...], Field(min_length=1)]
    expected: Annotated[tuple[Text, ...], Field(min_length=1)]


class ChecksPolicy(Table):
    expected: tuple[Text, ...] = ()
    when: tuple[ChecksForPaths, ...] = ()
    exempt_paths: tuple[Text, ...] = ()
    ignore: tuple[Text, ...] = ()
    accept: tuple[Tolerable, ...] = (Tolerable.NEUTRAL, Tolerable.SKIPPED)
    allow_none: StrictBool = False
    settle: Duration = timedelta(seconds=60)
    timeout: Duration = timedelta(minutes=30)

    @property
    def settling_time(self) -> timedelta:
        return min(self.settle, self.timeout)


def _folder(text: str) -> str:
    path = posixpath.normpath(text.strip().replace("\\", "/").strip("/") or ".")
    if path.split("/")[0] == "..":
        raise ValueError("must be inside the repository")
    return path


class RfcPolicy(Table):
    folder: Annotated[Text, AfterValidator(_folder)] | None = None


class InspectPolicy(Table):
    """The findings that no rule reports."""

    ignore_paths: tuple[Text, ...] = ()
    ignore_kinds: tuple[Text, ...] = ()


class ProvePolicy(Table):
    """The test command of `prove`, how long one run may take, and code that looks like tests'."""

    run: Text | None = None
    code: tuple[Text, ...] = ()
    timeout: Duration = timedelta(minutes=10)


def _address(text: str) -> str:
    return str(parse_address(text))


class Policy(Table):
    """The contents of .closeout.toml."""

    extends: Annotated[Text, AfterValidator(_address)] | None = None
    ignore_paths: tuple[Text, ...] = ()
    allow_secrets: tuple[Text, ...] = ()
    window: Duration = timedelta(hours=6)
    waiver_label: str = "closeout-waiver"
    waiver_authors: tuple[Text, ...] = ()
    rules: Rules = Rules.model_construct()
    overrides: tuple[Override, ...] = ()
    checks: ChecksPolicy = ChecksPolicy.model_construct()
    inspect: InspectPolicy = InspectPolicy.model_construct()
    prove: ProvePolicy = ProvePolicy.model_construct()
    rfc: RfcPolicy = RfcPolicy.model_construct()
    cleanup: CleanupSettings = CleanupSettings.model_construct()


DEFAULT_POLICY = Policy.model_construct()
"""The policy of a repository with no file. It skips validation, which is slow to set up."""
