"""What a successor's log records about the handoff that made it."""

from aux_chat import Record
from aux_chat.toolkit import CONSTANTS

LINK_KEY = "handoffFrom"
NOTES_EVENT = "plugin:aux-chat/handoff-notes"
"""Apart from the link, which every page is sent along with its list of sessions."""

BRIEFING_KIND = CONSTANTS["briefingKind"]
"""The source kind of the message that holds the briefing."""

HANDOFF_SEQ = 0
"""The position that a next task and a model's notes are given, ahead of all that is logged."""


class Link(Record):
    session_id: str
    through_seq: int
    task: str = ""
    summary: str = ""
    """A model's notes, in logs of format 1."""
    warnings: tuple[str, ...] = ()
    number: int | None = None
    """The successor's place in its chain, so that handles stay true if an earlier log is lost."""
    trigger: str | None = None
    title: str | None = None
    """The source's. With the trigger, it lets the page say why the session exists."""
    tokens: int | None = None
    """The size of the source's context."""


class Notes(Record):
    text: str
