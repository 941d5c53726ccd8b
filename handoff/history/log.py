"""What has been read of one session's log. Logs only grow, and so does this."""

from dataclasses import dataclass, field

from handoff.history.entries import BACKGROUND, Entry, Text
from handoff.history.link import Link

_CHARS_PER_ENTRY = 200
"""Stands for the memory that an entry takes besides its text."""


@dataclass(eq=False)
class Log:
    session_id: str
    conversation: list[Text] = field(default_factory=list)
    background: list[Entry] = field(default_factory=list)
    """Tool calls, and texts that are no part of the conversation. They far outnumber the rest."""
    landmarks: list[Text] = field(default_factory=list)
    """The plans, summaries and skills in the conversation, which matter however old they are."""
    changes: dict[str, list[int]] = field(default_factory=dict)
    """The positions of the successful writes and edits, by path."""
    link: Link | None = None
    linked_at: int = 0
    """The time at which the link was logged."""
    source_left_at: int | None = None
    """The position in the source's log that the link leads to, once that has been looked up."""
    exits: list[tuple[int, int]] = field(default_factory=list)
    """The time and position of each handoff from this session."""
    started_at: int | None = None
    """The time of the first event that was read, in epoch milliseconds."""
    next_seq: int = 0
    size: int = 0
    """About the bytes that it takes, with a search index."""

    def add(self, entry: Entry, chars: int) -> None:
        if isinstance(entry, Text) and entry.kind not in BACKGROUND:
            self.conversation.append(entry)
            if entry.kind in ("plan", "summary", "skill"):
                self.landmarks.append(entry)
        else:
            self.background.append(entry)
        self.size += chars + _CHARS_PER_ENTRY

    def first_exit_since(self, time: int) -> int | None:
        """Returns the position of the handoff that ended soonest after that time."""
        later = [each for each in self.exits if each[0] >= time]
        return min(later)[1] if later else None
