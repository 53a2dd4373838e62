"""Completes the finding of any rule that reads the change, so that no rule has to.

This is the one place where the policy's `[inspect]` table is applied.
"""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from closeout.domain.gate.diff import Diff, UnreadDiffError
from closeout.domain.gate.findings import Annotation, Defect, Finding, Kind, Unread
from closeout.domain.gate.policy import InspectPolicy
from closeout.domain.records import replace
from closeout.domain.result.errors import BlockedError
from closeout.domain.text.words import count, listing, sentence
from closeout.parsers.patterns import matcher
from closeout.rules.engine.rule import Rule

if TYPE_CHECKING:
    from closeout.rules.engine.excerpts import Excerpts

_MOST_EXCERPTS = 20
_MOST_NAMED = 3


def unread_behind(error: BlockedError, rule: Rule) -> tuple[Unread, ...]:
    """The files that a rule would have read, had the diff been there."""
    paths = error.paths if isinstance(error, UnreadDiffError) else ()
    return tuple(Unread(path, "git could not give it.") for path in paths if rule.reads(path))


def without_ignored(finding: Finding, policy: InspectPolicy) -> Finding:
    if not (finding.defects or finding.unread):
        return finding
    is_ignored = matcher(policy.ignore_paths, "inspect.ignore-paths")
    unread = tuple(each for each in finding.unread if not is_ignored(each.path))
    defects = tuple(
        each
        for each in finding.defects
        if each.kind not in policy.ignore_kinds and not (each.path and is_ignored(each.path))
    )
    if (defects, unread) == (finding.defects, finding.unread):
        return finding
    if finding.kind is Kind.BLOCKED:
        return replace(finding, unread=unread)
    ignored = len(finding.defects) - len(defects)
    said = [f"{each.path}: {each.message}" if each.path else each.message for each in defects]
    parts = [
        *map(sentence, said[:_MOST_NAMED]),
        f"There are {len(said)} findings in all." if len(said) > _MOST_NAMED else "",
        f"The policy ignores {count(ignored, 'finding')}." if ignored else "",
    ]
    detail = " ".join(filter(None, parts)) or "Nothing was found in the files that were read."
    if defects:
        return replace(finding, detail=detail, defects=defects, unread=unread)
    return Finding(Kind.HOLDS, detail, unread=unread)


def owning_up(finding: Finding, *, is_strict: bool) -> Finding:
    """A rule that holds names the files that it did not read, and at `fail` warns about them."""
    if finding.kind is not Kind.HOLDS or not finding.unread:
        return finding
    paths, detail = list(dict.fromkeys(each.path for each in finding.unread)), finding.detail
    if paths[0] not in detail:
        detail = f"{detail} Not read: {listing(paths)}."
    if not is_strict:
        return replace(finding, detail=detail)
    return replace(finding, kind=Kind.DOUBTFUL, detail=detail, fix="Look at those files yourself.")


def annotated(finding: Finding, diff: Diff | None) -> Finding:
    """Each defect that has a path becomes an annotation, the first few with their code."""
    if not finding.defects:
        return finding
    return replace(finding, annotations=_annotations(finding.defects, diff or Diff()))


def _annotations(defects: Sequence[Defect], diff: Diff) -> tuple[Annotation, ...]:
    files = {name: file for file in diff.files for name in (file.old_path, file.path)}

    @cache
    def excerpts(path: str) -> "Excerpts":
        from closeout.rules.engine.excerpts import Excerpts

        return Excerpts(files[path])

    found: list[Annotation] = []
    for defect in defects:
        if path := defect.path:
            has_code = path in files and len(found) < _MOST_EXCERPTS
            code = excerpts(path).around(defect) if has_code else None
            found.append(Annotation(path, defect.line or 1, defect.message, defect.kind, code))
    return tuple(found)
