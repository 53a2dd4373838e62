"""Finds where prose plainly says what this change did: edited a file, added tests, fixed code.

Only a clause that opens with its verb counts, since a verb further in is often about the program.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from closeout.domain.gate.description import Claims
from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.domain.text.mentions import paths_in
from closeout.domain.text.words import shorten

_LONGEST_SENTENCE = 1000
_FILE = "\0"
"""Stands for a path, so that the words inside one are not read as prose."""

_ADDS = r"add(?:s|ed)?|creat(?:es|ed|e)|introduc(?:es|ed|e)|wr(?:ites|ote|itten|ite)"
_REMOVES = r"remov(?:es|ed|e)|delet(?:es|ed|e)"
_MOVES = r"mov(?:es|ed|e)|renam(?:es|ed|e)"
_FIXES = r"fix(?:es|ed)?|implement(?:s|ed)?"
_EDITS = (
    r"chang(?:es|ed|e)|edit(?:s|ed)?|extend(?:s|ed)?|modif(?:ies|ied|y)|refactor(?:s|ed)?"
    r"|rewr(?:ites|ote|itten|ite)|touch(?:es|ed)|updat(?:es|ed|e)"
)
_VERB = f"(?:{_ADDS}|{_REMOVES}|{_MOVES}|{_FIXES}|{_EDITS})"
_OPENING = lazy_pattern(
    r"[^\w\0]*(?:\w+(?:\([^)]{0,40}\))?!?: )?"
    r"(?:(?:i|we|this(?: pr| pull request| change| commit| patch)?|have|has|also|and|then)"
    rf"(?:['\u2019]ve)? )*(?P<verb>{_VERB}) (?P<rest>.*)"
)
_NEXT_CLAUSE = lazy_pattern(rf"(?:,? and|,) (?=(?:also )?{_VERB} )")
_SUBORDINATE = lazy_pattern(
    r"\b(?:that|which|when(?:ever)?|where|if|unless|so|because|since|while|after|before|until"
    r"|instead|rather|like|as|per|via|by|using|based|e\.g|i\.e|see|now|can|to (?!\0|the \0))\b"
)
_UNSURE = lazy_pattern(
    r"\b(?:not|no|never|nothing|unchanged|will|would|should|could|might|may|must|todo|later"
    r"|follow-?up|previous(?:ly)?|already|upstream|separate(?:ly)?|locally|temporar\w+|manually"
    r"|if (?:applicable|necessary|needed|appropriate|any|relevant|required))\b|n['\u2019]t\b|\?"
)
_ARTICLE = r"(?:(?:the|a|an|new|both|unused|obsolete|missing|existing|old|files?:?) )*"
_FILES = rf"{_ARTICLE}\0(?:(?:,|,? and| &) {_ARTICLE}\0)*(?: files?)?"
# A path before another noun only describes that noun, as in "Fix setup.cfg parsing".
_END = r"(?=$|[.,:;!]| ?[(\u2013\u2014-]| (?:and|for|with|to|so|that|which|by|accordingly)\b)"
_OBJECT = lazy_pattern(_FILES + _END)
_PLACE = lazy_pattern(rf"[^\0,:;(]{{1,60}}? (?:in|to|from) {_FILES}{_END}")
_AS_CONTENT = lazy_pattern(r" (?:to|from|in|into|as)\b")
_DESTINATION = lazy_pattern(rf"{_FILES} (?:to|into|->|\u2192) {_ARTICLE}\0")
_PASSIVE = lazy_pattern(
    rf"[^\w\0]*{_FILES} (?:was|were|has been|have been) (?:also )?(?:updated|modified|edited"
    r"|changed)"
    r"(?=$|[.,]| (?:to|with)\b)"
)
_ENTRY = lazy_pattern(r"[^\w\0]*\0(?:, \0)*(?=$|:| ?[(\u2013\u2014]| -+ )")
_ABOUT_THE_PROGRAM = lazy_pattern(
    r"\b(?:support|pars\w+|load\w*|read\w*|writ\w+|generat\w+|detect\w*|handl\w+|output|option|flag"
    r"|command|ability|way|paths?|references?|links?|defined|found|used|missing|errors?"
    r"|warnings?)\b"
)

_TESTS = lazy_pattern(
    r"(?:(?:a|an|the|some|new|more|missing|\d+|two|three|several|comprehensive|additional|focused"
    r"|corresponding|unit|regression|integration|e2e|end-to-end|and) )*"
    r"(?:tests?(?: cases?| coverage)?)"
    r"(?=$|[.,:;!]| ?\(| (?:for|that|which|to (?:cover|verify|ensure|check)|covering"
    r"|verifying|in|and)\b)"
)
_TESTS_ADDED = lazy_pattern(
    r"[^\w\0]*(?:(?:new|unit|regression|integration) )*tests? (?:(?:was|were|ha(?:s"
    r"|ve) been) )?added\b"
)
_OF_DOCS = lazy_pattern(
    r"(?i)\b(?:\w*docs?|document\w*|docstrings?|comments?|typos?|spelling|misspel\w+|grammar"
    r"|wording"
    r"|readme|links?|urls?|examples?|changelog|format\w*|lint\w*|style|whitespace|licen[cs]e"
    r"|copyright"
    r"|headers?|descriptions?|annotations?|nits?)\b"
)
_OF_NO_BEHAVIOUR = lazy_pattern(
    r"(?:(?:issue|bug) )?(?:[\w./-]*#\d|https?:|\w+-\d|\0)|.*\b(?:plans?|notes?|todos?"
    r"|summary|spec)\b"
)


def claims_in(passages: Iterable[tuple[str, bool]]) -> Claims:
    """With each passage goes whether it is an entry in a list of changed files."""
    files: list[str] = []
    added, undone = set[str](), set[str]()
    tests = behaviour = ""
    is_about_docs = False
    for passage, is_entry in passages:
        is_about_docs = is_about_docs or _OF_DOCS.search(passage) is not None
        for index, sentence in enumerate(re.split(r"(?<=[.!?;])\s+|\n|,? but ", passage)):
            for clause in _clauses(sentence[:_LONGEST_SENTENCE]):
                named = clause.files(is_entry and not index)
                files += named
                added.update(named if clause.does(_ADDS) else ())
                undone.update(clause.paths if clause.does(f"{_REMOVES}|{_MOVES}") else ())
                tests = tests or (clause.said if clause.adds_tests else "")
                behaviour = behaviour or (clause.said if clause.changes_behaviour else "")
            if re.search(r"(?i)\b(?:revert|restor|undo|undid)", sentence):
                added.update(paths_in(sentence))
                undone.update(paths_in(sentence))
    kept = (name for name in dict.fromkeys(files) if name not in added or name not in undone)
    return Claims(tuple(kept), tests, "" if is_about_docs else behaviour)


class _Clause(Struct, frozen=True):
    text: str
    """In lower case, with `_FILE` in place of each path."""
    paths: list[str]
    verb: str
    rest: str
    """What follows the verb."""
    said: str

    def does(self, verbs: str) -> bool:
        return re.fullmatch(verbs, self.verb) is not None

    def files(self, is_entry: bool) -> list[str]:
        if self.does(_MOVES):
            found = _DESTINATION.match(self.rest)
            return self._named(found)[-1:]
        if not self.verb:
            found = _PASSIVE.match(self.text) or (_ENTRY.match(self.text) if is_entry else None)
            return self._named(found)
        if found := _OBJECT.match(self.rest):
            is_content = _AS_CONTENT.match(self.rest, found.end())
            return [] if is_content and self.does(f"{_ADDS}|{_REMOVES}") else self._named(found)
        found = _PLACE.match(self.rest)
        if not found or _SUBORDINATE.search(found[0]) or _ABOUT_THE_PROGRAM.search(found[0]):
            return []
        return [name for name in self._named(found) if not name.endswith("/")]

    def _named(self, found: re.Match[str] | None) -> list[str]:
        return self.paths[: found[0].count(_FILE)] if found else []

    @property
    def adds_tests(self) -> bool:
        return bool(_TESTS.match(self.rest) if self.does(_ADDS) else _TESTS_ADDED.match(self.text))

    @property
    def changes_behaviour(self) -> bool:
        is_new = self.does(_ADDS) and self.rest.startswith("support for ")
        return (is_new or self.does(_FIXES)) and not _OF_NO_BEHAVIOUR.match(self.rest)


def _clauses(sentence: str) -> Iterator[_Clause]:
    """Those up to the first that is unsure, or that may be about something else than the change."""
    paths: list[str] = []

    def stand_in(word: re.Match[str]) -> str:
        named = paths_in(word[0])
        paths.extend(named[:1])
        return _FILE + "." * word[0].endswith(".") if named else word[0]

    plain = " ".join(re.sub(r"[`*\0]", "", sentence).split())
    text = re.sub(r"[a-z]+://\S+|[\w.@+/\\-]+", stand_in, plain).lower()
    for clause, said in zip(_NEXT_CLAUSE.split(text), _said(plain), strict=False):
        if _UNSURE.search(_SUBORDINATE.split(clause)[0]) or re.search(r"\bif \w+\)?\.?$", clause):
            return
        opening, count = _OPENING.match(clause), clause.count(_FILE)
        verb, rest = (opening["verb"], opening["rest"]) if opening else ("", "")
        yield _Clause(clause, paths[:count], verb, rest, said)
        if not opening or _SUBORDINATE.search(clause):
            return
        del paths[:count]


def _said(sentence: str) -> list[str]:
    parts = re.split(_NEXT_CLAUSE.pattern, sentence, flags=re.IGNORECASE)
    return [shorten(part, 80).rstrip(".") for part in parts]
