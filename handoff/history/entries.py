"""The two things that a history is made of: texts, and tool calls."""

from typing import Literal

import zstandard
from msgspec import Struct

Speaker = Literal["user", "assistant", "subagent", "tool", "host"]

Kind = Literal[
    "message",  # The user typed it.
    "task",  # The user gave it with a handoff.
    "answer",  # The user gave it in a dialog. `about` is the question.
    "attachment",  # The text names a file, and where it is kept.
    "reply",  # The assistant ended a turn with it.
    "remark",  # The assistant said it between tool calls.
    "reasoning",
    "question",  # The assistant asked it in a dialog.
    "plan",  # `about` is the verdict: approved, rejected or unreviewed.
    "summary",  # A model wrote it when DSH compacted the session.
    "notes",  # A model wrote them for a handoff.
    "report",  # A subagent sent it.
    "notice",  # A job, a schedule or a program sent it. `about` says which.
    "skill",  # The instructions of the skill named in `about`.
    "instructions",  # Standing text from the host, such as AGENTS.md.
    "ending",  # A turn did not complete. `about` is stopped, failed or interrupted.
    "copy",  # A pack, briefing or mirror, which repeats an earlier log.
]

_SPEAKERS: dict[Kind, Speaker] = {
    "message": "user",
    "task": "user",
    "answer": "user",
    "attachment": "user",
    "reply": "assistant",
    "remark": "assistant",
    "reasoning": "assistant",
    "question": "assistant",
    "plan": "assistant",
    "summary": "assistant",
    "notes": "assistant",
    "report": "subagent",
}

USER_WORDS: frozenset[Kind] = frozenset({"message", "task", "answer"})
"""Only these may be quoted as the user's own words."""

BACKGROUND: frozenset[Kind] = frozenset({"reasoning", "instructions", "copy"})
"""Recall reaches these, but they are no part of the conversation."""


class Text(Struct, frozen=True, gc=False):
    seq: int
    kind: Kind
    text: str
    about: str = ""

    @property
    def speaker(self) -> Speaker:
        return _SPEAKERS.get(self.kind, "host")

    @property
    def is_approved_plan(self) -> bool:
        return (self.kind, self.about) == ("plan", "approved")


class ToolUse(Struct, frozen=True, gc=False):
    """A tool call with its result. These are most of a log, so they are held compressed."""

    seq: int
    tool: str
    subject: str
    """The command, path, pattern or address that the call was about."""
    failed: bool
    compressed: bytes

    @classmethod
    def of(
        cls, seq: int, tool: str, subject: str, arguments: str, output: str, *, failed: bool
    ) -> "ToolUse":
        both = f"{arguments.replace(_SEPARATOR, '')}{_SEPARATOR}{output}"
        return cls(seq, tool, subject, failed, zstandard.compress(both.encode(), 1))

    def contents(self) -> tuple[str, str]:
        """Returns the arguments besides the subject, and the output."""
        both = zstandard.decompress(self.compressed).decode()
        arguments, _, output = both.partition(_SEPARATOR)
        return arguments, output

    @property
    def speaker(self) -> Speaker:
        return "tool"

    @property
    def text(self) -> str:
        arguments, output = self.contents()
        return "\n".join(filter(None, [f"{self.tool} {self.subject}", arguments, f"→ {output}"]))


_SEPARATOR = "\0"

Entry = Text | ToolUse
