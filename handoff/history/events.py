"""The shapes of the log events that a history is read from. Only the fields in use are named."""

from typing import Any

from aux_chat import Record
from handoff.history.link import Link


class Block(Record):
    type: str
    text: str = ""
    attachment: dict[str, Any] | None = None


class Source(Record):
    kind: str = ""
    rpc_id: str = ""
    name: str = ""


class Content(Record):
    content: list[Block]

    def joined(self, block_type: str = "text") -> str:
        return "\n".join(block.text for block in self.content if block.type == block_type)


class UserMessage(Content):
    source: Source


class AssistantMessage(Record):
    message: Content


class ToolCall(Record):
    call_id: str
    name: str
    arguments: str


class ToolMessage(Content):
    tool_call_id: str = ""
    is_error: bool = False


class ToolResult(Record):
    message: ToolMessage
    meta: Any = None


class ScriptedCall(Content):
    """A call that a `run_code` script made, with its result."""

    name: str
    arguments: Any = None
    is_error: bool = False
    meta: Any = None


class Cause(Record):
    kind: str


class Failure(Record):
    message: str = ""


class EndReason(Record):
    kind: str
    reason: Cause | None = None
    error: Failure | None = None


class TurnEnd(Record):
    reason: EndReason


class Compaction(Record):
    summary: list[Block]


class View(Record):
    handoff_from: Link | None = None
    handoff_to: dict[str, Any] | None = None


class Option(Record):
    label: str
    description: str = ""


class Question(Record):
    id: str
    question: str
    options: tuple[Option, ...] = ()


class Answer(Record):
    id: str
    selected: tuple[str, ...] = ()
    custom: str = ""


class Dialog(Record):
    """The arguments of `ask_user_question`, its result, or a late reply, which has both."""

    questions: tuple[Question, ...] = ()
    answers: tuple[Answer, ...] = ()
