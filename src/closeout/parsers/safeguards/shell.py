"""Reads a shell script as the checks that it runs, and whether each can still fail it."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from closeout.domain.records import replace
from closeout.domain.safeguards.flags import (
    settings_in,
    settings_of_variable,
    skips_all,
    thresholds_in,
)
from closeout.domain.safeguards.model import Check, Line, Purpose, Safeguards, Setting, at
from closeout.domain.safeguards.programs import Program, programs_in

_MOST_LINES_IN_A_COMMAND = 60
_LONGEST_LINE = 4000
_EXPRESSION = re.compile(r"\$\{\{.{0,300}?\}\}")
_COMMENT = re.compile(r"^\s*#.*|\s#[^\"']*$")
_REDIRECTION = re.compile(r"\d?>&\d|&>")
_HERE_DOCUMENT = re.compile(r"<<-?\s*['\"]?([A-Za-z_]\w*)")
_OPERATORS = ("&&", "||", "|", ";", "&")
_OPENERS = ("if", "elif", "while", "until", "then", "else", "do", "{", "!")
_HARMLESS = ("true", ":", "echo", "printf", "/bin/true", "Write-Host")
_CHORES = re.compile(
    "awk|break|cat|cd|chmod|cp|curl|docker|done|echo|esac|exit|export|false|fi|find|for|gh|git|grep"
    "|head|jq|p?kill|ls|mkdir|mv|pip|printf|rm|sed|set|sleep|source|sudo|tail|tee|touch|true|wc"
)
_KEEPS_STATUS = re.compile(r"\$\?|PIPESTATUS|LASTEXITCODE")
_READS_STATUS = re.compile(
    rf"{_KEEPS_STATUS.pattern}|\b(?:exit|return) +[^0\s]|(?:^|[;|] *)false\b", re.MULTILINE
)


class _Command(NamedTuple):
    words: tuple[str, ...]
    opener: str
    """The keyword before it, such as `if`."""
    then: str
    """The operator after it. It is a line end for the last of a line."""
    line: int


def read_shell(
    script: str, first_line: int, *, pipes_fail: bool = True, named: Purpose = Purpose.UNKNOWN
) -> Safeguards:
    """`named` is what the script's name says that it is for, in case no command says so."""
    commands = list(_commands(script, first_line))
    pipes_fail = pipes_fail or bool(re.search("pipefail|PIPESTATUS", script))
    lapses = list(_lapses(commands, script, pipes_fail))
    checks: list[Check] = []
    settings: list[Setting] = []
    folder = ""
    for command, lapse in zip(commands, lapses, strict=True):
        line = at(command.line)
        if command.words[0] == "cd":
            folder = "".join(command.words[1:2]).strip("./")
        for name, _, value in (word.partition("=") for word in command.words[:3] if "=" in word):
            settings += settings_of_variable(name, value, line) if name.isupper() else ()
        shown = " ".join(command.words)
        checks += (
            replace(as_check(program, shown, line), folder=folder, lapse=lapse)
            for program in programs_in(command.words)
        )
    if not checks and named in (Purpose.TEST, Purpose.LINT):
        checks = [
            _unknown_check(*each)
            for each in zip(commands, lapses, strict=True)
            if _may_check(each[0])
        ][-1:]
    if len(checks) == 1 and checks[0].purpose is Purpose.UNKNOWN:
        checks = [replace(checks[0], purpose=named, guards_changes=False)]
    if "cov" in script.lower():
        for number, code in enumerate(script.split("\n"), first_line):
            settings += thresholds_in(_COMMENT.sub("", code[:_LONGEST_LINE]), at(number))
    return Safeguards(tuple(checks), tuple(settings))


def _may_check(command: _Command) -> bool:
    name = command.words[0]
    return bool(re.fullmatch(r"[a-z][\w-]*", name)) and not _CHORES.fullmatch(name)


def _unknown_check(command: _Command, lapse: str) -> Check:
    program = Program(command.words[0], Purpose.UNKNOWN, command.words[1:])
    return replace(as_check(program, " ".join(command.words), at(command.line)), lapse=lapse)


def as_check(program: Program, shown: str, line: Line) -> Check:
    tool, purpose, words = program
    skips = skips_all(words) if purpose in (Purpose.TEST, Purpose.ANY) else ""
    settings = tuple(settings_in(tool, purpose, words, line))
    check = Check(tool, purpose, words, shown, line, skips=skips, settings=settings)
    return replace(check, guards_changes=not re.search(r"\bfix\b", tool))


def words_of(text: str) -> list[str]:
    """Raises ValueError if a quotation is left open."""
    lexer = shlex.shlex(text, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split, lexer.commenters = True, ""
    return list(lexer)


def _lines(script: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """The words of each line, joined with the lines that continue it."""
    pending: list[str] = []
    end_of_document = None
    for number, raw in enumerate([*script.split("\n"), ""], first_line):
        if end_of_document:
            end_of_document = None if raw.strip() == end_of_document else end_of_document
            continue
        code = _EXPRESSION.sub("$EXPRESSION", _COMMENT.sub("", raw[:_LONGEST_LINE])).rstrip()
        pending.append(_REDIRECTION.sub(">", code).removesuffix("\\"))
        has_room = len(pending) < _MOST_LINES_IN_A_COMMAND
        if has_room and code.endswith(("\\", "&&", "|")):
            continue
        try:
            yield number - len(pending) + 1, words_of(" ".join(pending))
        except ValueError:
            if has_room and sum(map(len, pending)) < _LONGEST_LINE:
                continue
        end_of_document = (found := _HERE_DOCUMENT.search(code)) and found[1]
        pending = []


def _commands(script: str, first_line: int) -> Iterator[_Command]:
    for number, tokens in _lines(script, first_line):
        words: list[str] = []
        opener, is_redirected = "", False
        for token in [*tokens, "\n"]:
            if token in _OPERATORS or token == "\n":
                if words or opener == "{":
                    yield _Command(tuple(words or ["{"]), opener, token, number)
                words, opener, is_redirected = [], "", False
            elif not words and token in _OPENERS:
                opener = opener if token == "!" else token
            elif re.match(r"\d?[<>]", token):
                is_redirected = True
            elif not is_redirected and (word := _without_subshell(token)):
                words.append(word)


def _without_subshell(word: str) -> str:
    return word if "$(" in word else word.strip("()")


def _lapses(commands: list[_Command], script: str, pipes_fail: bool) -> Iterator[str]:
    """For each command, why its failure would not fail the script."""
    reads_status = _READS_STATUS.search(script) is not None
    keeps_status = _KEEPS_STATUS.search(script) is not None
    ends_well = bool(commands) and commands[-1].words in (("exit", "0"), ("true",))
    ends_well = ends_well and [c.then for c in commands[-2:-1]] in ([";"], ["\n"])
    stops_on_error, has_left, depth = True, False, 0
    for index, command in enumerate(commands):
        if has_left:
            yield "is never reached, because of an `exit 0` before it"
        elif fallback := _fallback(commands[index : index + _MOST_LINES_IN_A_COMMAND]):
            yield f"may now fail, because of `|| {fallback}`"
        elif not pipes_fail and command.then == "|" and _is_only_logged(commands[index + 1 :][:1]):
            yield "may now fail, because a pipe without `pipefail` hides its status"
        elif not (stops_on_error or keeps_status or command.opener or command.then == "||"):
            yield "may now fail, because of `set +e`"
        elif reads_status:
            yield ""
        elif command.opener == "if":
            yield "may now fail, because only an `if` looks at its status"
        elif ends_well and (command.then == ";" or "set -e" not in script):
            yield f"is now followed by `{' '.join(commands[-1].words)}`, to hide its status"
        else:
            yield ""
        first = command.words[0]
        if first == "set" and (switch := re.match(r"([-+])[a-z]*e", "".join(command.words[1:2]))):
            stops_on_error = switch[1] == "-"
        depth += (command.opener in ("if", "do", "{") or first == "case") + (
            command.words[-1] == "{"
        )
        depth -= first in ("fi", "done", "esac", "}")
        starts_a_line = not index or commands[index - 1].then in ("\n", ";")
        has_left = has_left or (command.words == ("exit", "0") and depth == 0 and starts_a_line)


def _is_only_logged(following: list[_Command]) -> bool:
    return any(command.words[0] in ("tee", "tail", "head", "cat") for command in following)


def _fallback(commands: list[_Command]) -> str:
    """What runs if the first command fails, provided that it always succeeds."""
    for index, command in enumerate(commands[:-1]):
        if command.then == "||":
            rest = commands[index + 1 :]
            is_block = rest[0].opener == "{"
            ends = (
                n for n, c in enumerate(rest) if (c.words == ("}",) if is_block else c.then == "\n")
            )
            handler = [c.words for c in rest[: next(ends, len(rest)) + 1] if c.words[0] not in "{}"]
            text = "\n".join(map(" ".join, handler))
            if not handler or _READS_STATUS.search(text) or "GITHUB_" in text:
                return ""
            if handler[0][0] in _HARMLESS or handler[0] == ("exit", "0"):
                return "exit 0" if handler[0][0] == "exit" else handler[0][0]
        elif command.then not in ("&&", "|"):
            break
    return ""
