"""Takes an agent's final answer out of what Claude Code, Codex or Gemini CLI wrapped it in.

Only the final answer counts. A transcript also holds prompts and tool output, where a look-alike
verdict can stand.
"""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import Any

from msgspec import Struct

from closeout.domain.agent.log import PrintedJson, printed_in, without_terminal_codes
from closeout.domain.text.json_text import JsonError, parse
from closeout.domain.text.lazy_pattern import lazy_pattern
from closeout.domain.text.words import shorten

Event = dict[str, Any]

_CODEX = {"thread.started", "turn.started", "turn.completed", "turn.failed", "item.completed"}
_GEMINI = {"init", "message", "tool_use", "tool_result"}
_CLAUDE = {"system", "assistant", "user", "result"}
_EVENT_TYPES = _CODEX | _GEMINI | _CLAUDE
_READ_TYPES = _EVENT_TYPES | {"error"}
_FRAMES = {"system", "init", "result", "assistant", *_CODEX}
_GEMINI_KEYS = {"session_id", "response", "stats", "error", "warnings"}
_ANSWER_KEYS = {"schema_version", "verdict"}
_WRAPPER_START = lazy_pattern(
    r'\[?\s*+\{\s*+"(?:session_id"|type"\s*:\s*"(?:'
    + "|".join(map(re.escape, sorted(_FRAMES | _CLAUDE)))
    + ')")'
)
# Stands among the events for JSON that could not be read, and that may have been any of them.
_BROKEN = "broken"
# Claude often ticks off its list after it has answered, and then has nothing to add.
_BOOKKEEPING = ("TodoWrite", "TaskUpdate")


class Answer(Struct, frozen=True):
    """An agent's final answer: text, a value that its CLI decoded, or why there is neither."""

    text: str = ""
    value: Any = None
    problem: str | None = None


_CUT_OFF = Answer(problem="the agent's transcript is cut off")


def final_answer(output: str) -> Answer:
    output = without_terminal_codes(output)
    try:
        whole = parse(output)
    except JsonError:
        return _among_noise(output)
    if _is_gemini_reply(whole):
        return _gemini_reply(whole)
    events = _events_of(whole)
    return _transcript(events) if any(map(_event, events)) else Answer(output)


def _among_noise(output: str) -> Answer:
    """Reads what is not one JSON value: a stream, a wrapper among log lines, or prose."""
    quotes = unfence(output) is None
    printed = [found for found in printed_in(output) if not (found.fenced and quotes)]
    events = [e for p in printed for e in (_events_of(p.value) if p.value else [{"type": _BROKEN}])]
    known = [event for event in events if _event(event)]
    # One log line that looks like an event does not make a transcript of the prose around it.
    if any(e["type"] in _FRAMES for e in known) or len(known) == output.strip().count("\n") + 1:
        last = next(p for p in reversed(printed) if _events_of(p.value))
        answer = _transcript(events)
    elif replies := _gemini_replies(printed, output):
        last = replies[-1]
        cut_off = any(p.value is None and p.start > last.start for p in printed)
        answer = _CUT_OFF if cut_off else _gemini_reply(last.value)
    elif any(p.value is None and _WRAPPER_START.match(output, p.start) for p in printed):
        return _CUT_OFF
    else:
        return Answer(output)
    later = (p.value for p in printed if p.start > last.start and isinstance(p.value, dict))
    if not answer.problem and any(_ANSWER_KEYS & value.keys() for value in later):
        return Answer(problem="another answer follows the agent's transcript")
    return answer


def _transcript(events: list[Event]) -> Answer:
    types = {event["type"] for event in events}
    if types & _CODEX:
        return _codex(events)
    known = [event for event in events if _event(event)]
    if not types & (_CLAUDE - {"result"}) and (types & _GEMINI or "status" in known[-1]):
        return _gemini_stream(events)
    return _claude(events)


def _events_of(value: Any) -> list[Event]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if _event(item, _READ_TYPES)]


def _event(value: Any, types: Collection[str] = _EVENT_TYPES) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("type"), str)
        and value["type"] in types
        and not _ANSWER_KEYS & value.keys()
    )


def _text(tool: str, value: Any) -> Answer:
    if isinstance(value, str) and value.strip():
        return Answer(value)
    return Answer(problem=f"{tool} gave no final answer")


def _failure(tool: str, cause: Any) -> Answer:
    if isinstance(cause, dict):
        cause = cause.get("message")
    detail = f": {shorten(str(cause), 200)}" if cause else ""
    return Answer(problem=f"{tool} reported an error{detail}")


def _last_turn(events: list[Event], *ends: str) -> list[Event]:
    """The events before the last one, newest first, as far back as any of these types."""
    return list(takewhile(lambda event: event["type"] not in ends, reversed(events[:-1])))


def _claude(events: list[Event]) -> Answer:
    own = [
        event
        for event in events
        if not (event.get("parent_tool_use_id") or event.get("isSidechain"))
        and (event["type"] in ("result", "assistant", "user", _BROKEN) or _is_init(event))
    ]
    if not own or (result := own[-1])["type"] != "result":
        return Answer(problem="Claude Code's transcript ends with no result")
    subtype = result.get("subtype", "success")
    if result.get("is_error") or result.get("errors") or subtype != "success":
        return _failure("Claude Code", result.get("errors") or result.get("result") or subtype)
    if result.get("structured_output") is not None:
        return Answer(value=result["structured_output"])
    text = result.get("result")
    if text is None or (isinstance(text, str) and not text.strip()):
        text = "".join(reversed(list(_last_words(_last_turn(own, "result", "system")))))
    return _text("Claude Code", text)


def _is_init(event: Event) -> bool:
    return (event["type"], event.get("subtype")) == ("system", "init")


def _last_words(turn: list[Event]) -> Iterator[str]:
    """The text of Claude's last message, from its end, unless work or a prompt came after it."""
    speaking: Event | None = None
    for event in turn:
        message = event.get("message")
        if not isinstance(message, dict) or event.get("error"):
            return
        # A stream has an event for each block of a message, under the one id.
        if speaking and (not message.get("id") or message["id"] != speaking.get("id")):
            return
        if message.get("stop_reason") in ("max_tokens", "refusal"):
            return
        content = message.get("content")
        blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        for block in reversed([block for block in blocks if isinstance(block, dict)]):
            kind, text = block.get("type"), block.get("text")
            if event["type"] == "user":
                if kind != "tool_result":
                    return
            elif kind == "text" and isinstance(text, str) and (speaking or text.strip()):
                speaking = message
                yield text
            elif "name" in block and (speaking or block["name"] not in _BOOKKEEPING):
                return


def _codex(events: list[Event]) -> Answer:
    own = [event for event in events if event["type"] in (*_CODEX, "error", _BROKEN)]
    if (end := own[-1])["type"] in ("turn.failed", "error"):
        return _failure("Codex", end.get("error") or end.get("message"))
    if end["type"] != "turn.completed":
        return Answer(problem="Codex's transcript ends before its turn completed")
    for event in _last_turn(own, *_CODEX - {"item.completed"}, _BROKEN):
        item = event.get("item")
        if isinstance(item, dict) and (
            item.get("type") == "agent_message" or item.get("item_type") == "assistant_message"
        ):
            return _text("Codex", item.get("text"))
    return _text("Codex", None)


def _is_gemini_reply(value: Any) -> bool:
    if not isinstance(value, dict) or {*_ANSWER_KEYS, "type"} & value.keys():
        return False
    return "response" in value or (bool(value) and value.keys() <= _GEMINI_KEYS)


def is_wrapper(value: Any) -> bool:
    return _event(value) or (_is_gemini_reply(value) and "error" in value)


def _gemini_replies(printed: list[PrintedJson], output: str) -> list[PrintedJson]:
    """Gemini CLI's replies, without the log lines and prose that only look like one."""
    prose = re.search(r'(?i)"verdict"\s*:', output) is not None

    def counts(reply: Event) -> bool:
        error = reply.get("error")
        typed = isinstance(error, dict) and {"type", "message"} <= error.keys()
        marked = typed or {"session_id", "stats"} & reply.keys()
        plain = reply.keys() <= _GEMINI_KEYS and not prose
        return bool({"response", "error"} & reply.keys() and (marked or plain))

    return [found for found in printed if _is_gemini_reply(found.value) and counts(found.value)]


def _gemini_reply(reply: Event) -> Answer:
    if reply.get("error"):
        return _failure("Gemini CLI", reply["error"])
    return _text("Gemini CLI", reply.get("response"))


def _gemini_stream(events: list[Event]) -> Answer:
    own = [event for event in events if event["type"] != "error"]
    if (result := own[-1])["type"] != "result":
        return Answer(problem="Gemini CLI's transcript ends with no result")
    if result.get("status") != "success":
        return _failure("Gemini CLI", result.get("error"))
    turn = _last_turn(own, "init", "result", "tool_use", "tool_result")
    said = list(takewhile(lambda event: event.get("role") != "user", turn))
    if any(event["type"] == _BROKEN for event in said):
        return _CUT_OFF
    chunks = (str(e.get("content", "")) for e in reversed(said) if e.get("role") == "assistant")
    return _text("Gemini CLI", "".join(chunks))


def unfence(text: str) -> str | None:
    """What one code fence around all of `text` holds, or None if there is no such fence."""
    first, _, rest = text.strip().partition("\n")
    body, _, last = rest.rpartition("\n")
    opening = re.fullmatch(r"(`{3,}|~{3,})[ \t]*[\w-]*\s*", first)
    return body if opening and last.strip() == opening[1] else None
