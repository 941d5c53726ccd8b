"""Turns log events into what was said and done. It does no I/O."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from aux_chat import FROM_PLUGIN, VIEW_EVENT, RawEvent
from aux_chat.toolkit import decode_json
from handoff.history import dialogs, events
from handoff.history.entries import Kind, Text
from handoff.history.link import BRIEFING_KIND, HANDOFF_SEQ, NOTES_EVENT, Link, Notes

RECALL_TOOL = "handoff_recall"
PACK_OPENINGS = ("[Handoff]", "【交接】")
WRITERS = frozenset({"write", "edit", "str_replace_editor"})

_DELEGATORS = frozenset({"subagent", "subagent_fork", "workflow"})
_SUBJECT_KEYS = ("file_path", "pattern", "path", "command", "url", "name", "description")

_KINDS: dict[str, Kind | None] = {
    "subagent-settled": "report",
    "agent-message": "report",
    "team-message": "report",
    "agent-instructions": "instructions",
    "session-reference": "instructions",
    "goal": "instructions",
    BRIEFING_KIND: "copy",
    "aux-chat-mirror": "copy",
    # Every session is told these afresh, and an old one would mislead.
    "aux-chat-wrap-up": None,
    "model-selection": None,
    "plan-mode": None,
    "runtime-context": None,
    "skill-catalog": None,
    "time-context": None,
    "tool-registry": None,
}
"""The kind of a user-role message, by its source. Any other source sends notices."""


@dataclass
class Call:
    """A finished tool call, before it is masked and compressed."""

    seq: int
    tool: str
    subject: str
    arguments: str
    output: str
    failed: bool
    changed_path: str | None


@dataclass
class Attachment:
    """A file or image whose path is yet to be asked of the host."""

    seq: int
    block: events.Block


@dataclass
class Exit:
    """The record that the session was handed off."""

    seq: int


Found = Text | Call | Attachment | Link | Exit


class Reader:
    """Reads one log's events in order. Reading the latest event again gives the same again."""

    def __init__(self) -> None:
        self._calls_of_step: dict[str, events.ToolCall] = {}
        self._first_seqs: dict[str, int] = {}
        self._handlers: dict[str, tuple[type[Any], Callable[[int, Any], Iterator[Found]]]] = {
            "user/message": (events.UserMessage, _user_message),
            "assistant/message": (events.AssistantMessage, self._assistant_message),
            "tool/call": (events.ToolCall, self._tool_call),
            "tool/result": (events.ToolResult, self._tool_result),
            "tool/ptc-dispatch": (events.ScriptedCall, _scripted_call),
            "turn/end": (events.TurnEnd, _turn_end),
            "compaction/summary": (events.Compaction, _compaction),
            VIEW_EVENT: (events.View, self._view),
            NOTES_EVENT: (Notes, self._notes),
        }
        self.event_types = tuple(self._handlers)

    def read(self, event: RawEvent) -> Iterator[Found]:
        # A pruned result, or a summary as the model sees it, repeats an event that was read.
        if not event.replaces:
            shape, handle = self._handlers[event.type]
            yield from handle(event.seq, msgspec.json.decode(event.data, type=shape))

    def _assistant_message(self, seq: int, data: events.AssistantMessage) -> Iterator[Found]:
        self._calls_of_step.clear()
        goes_on = any(block.type == "tool-call" for block in data.message.content)
        yield Text(seq, "reasoning", data.message.joined("reasoning"))
        yield Text(seq, "remark" if goes_on else "reply", data.message.joined())

    def _tool_call(self, _: int, call: events.ToolCall) -> Iterator[Found]:
        self._calls_of_step[call.call_id] = call
        yield from ()

    def _tool_result(self, seq: int, result: events.ToolResult) -> Iterator[Found]:
        message = result.message
        if call := self._calls_of_step.get(message.tool_call_id):
            yield from _finished(
                seq, call.name, call.arguments, message.joined(), result.meta, message.is_error
            )

    def _view(self, seq: int, view: events.View) -> Iterator[Found]:
        if view.handoff_to and "sessionId" in view.handoff_to:
            yield Exit(seq)
        if (link := view.handoff_from) and self._is_first("link", seq):
            yield link
            yield Text(HANDOFF_SEQ, "notes", link.summary)
            yield Text(HANDOFF_SEQ, "task", link.task)

    def _notes(self, seq: int, notes: Notes) -> Iterator[Found]:
        if self._is_first("notes", seq):
            yield Text(HANDOFF_SEQ, "notes", notes.text)

    def _is_first(self, record: str, seq: int) -> bool:
        """A handoff writes its records again after a crash, and when it has a warning to add."""
        return self._first_seqs.setdefault(record, seq) == seq


def _user_message(seq: int, message: events.UserMessage) -> Iterator[Found]:
    source, text = message.source, message.joined()
    if source.kind == "user" and not source.rpc_id.startswith(FROM_PLUGIN):
        yield Text(seq, "message", text)
        yield from (Attachment(seq, block) for block in message.content if block.attachment)
    elif source.kind == "user":
        is_pack = text.startswith(PACK_OPENINGS)
        yield Text(seq, "copy", text) if is_pack else Text(seq, "notice", text, about="program")
    elif source.kind == "user-question-reply":
        reply = dialogs.parse(text)
        yield from dialogs.answers(seq, reply, reply)
    elif source.kind == "skill-invocation":
        yield Text(seq, "skill", text, about=source.name)
    elif kind := _KINDS.get(source.kind, "notice"):
        yield Text(seq, kind, text, about=source.kind if kind == "notice" else "")


def _scripted_call(seq: int, call: events.ScriptedCall) -> Iterator[Found]:
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    yield from _finished(seq, call.name, arguments, call.joined(), call.meta, call.is_error)


def _turn_end(seq: int, end: events.TurnEnd) -> Iterator[Found]:
    reason = end.reason
    if reason.kind == "aborted" and reason.reason and reason.reason.kind == "user":
        yield Text(seq, "ending", "", about="stopped")
    elif reason.error:
        yield Text(seq, "ending", reason.error.message, about="failed")
    elif reason.kind not in ("completed", "blocked"):
        yield Text(seq, "ending", "", about="interrupted")


def _compaction(seq: int, compaction: events.Compaction) -> Iterator[Found]:
    yield Text(seq, "summary", events.Content(compaction.summary).joined())


def _finished(
    seq: int, tool: str, arguments_json: str, output: str, meta: Any, failed: bool
) -> Iterator[Found]:
    """Yields what a call and its result amount to."""
    arguments = _parse_arguments(arguments_json)
    if tool == RECALL_TOOL:
        return  # A query would match itself best, and then the answers to earlier ones.
    if tool == "ask_user_question" and (asked := dialogs.parse(arguments_json)).questions:
        yield from dialogs.questions(seq, asked)
        yield from dialogs.answers(seq, asked, events.Dialog() if failed else dialogs.parse(output))
    elif tool == "exit_plan_mode":
        yield from dialogs.plan_review(seq, arguments.get("plan", ""), output, failed=failed)
    elif tool == "skill" and not failed:
        yield Text(seq, "skill", output, about=arguments.get("name", ""))
    elif tool in _DELEGATORS and not failed and not output.startswith("started "):
        yield _call(seq, tool, arguments, "", meta, failed)
        yield Text(seq, "report", output)
    else:
        yield _call(seq, tool, arguments, output, meta, failed)


def _call(
    seq: int, tool: str, arguments: dict[str, str], output: str, meta: Any, failed: bool
) -> Call:
    key = next((key for key in _SUBJECT_KEYS if key in arguments), "")
    subject = arguments.get(key, "")
    rest = "\n".join(f"{name}: {value}" for name, value in arguments.items() if name != key)
    changed_path = None
    if tool in WRITERS and not failed and arguments.get("command") != "view":
        # The result has the absolute path, which stays true if the session changes its directory.
        changed_path = (isinstance(meta, dict) and meta.get("path")) or subject
    return Call(seq, tool, subject, rest, output, failed, changed_path)


def _parse_arguments(text: str) -> dict[str, str]:
    """Returns each argument as plain text. A model's arguments need not be valid JSON."""
    try:
        given = decode_json(text, dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {"arguments": text}
    return {
        name: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for name, value in given.items()
    }
