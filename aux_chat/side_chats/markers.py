"""One small file for each side chat: the only proof that a session is ours to delete."""

from pathlib import Path
from typing import Literal

import msgspec
from loguru import logger

from aux_chat import SESSION_ID, Record, Session
from aux_chat.side_chats.contract import InitResult, Obstacle, Shared
from aux_chat.side_chats.sharing import Prefix
from aux_chat.toolkit import remove_temporary_files, write_atomically


class Inheritance(Record):
    """What was frozen at init. The mirror is made again from these when it is logged."""

    through_seq: int | None = None
    max_chars: int = 0
    digest: str = ""
    prefix: Prefix | None = None


class Marker(Record, kw_only=True):
    format: Literal[1] = 1
    session_id: str
    parent_id: str
    state: Literal["claimed", "open", "ending", "keeping", "kept"]
    """Written before the act that it names, so that a restart can finish or undo that act."""
    generation: str
    spill_roots: set[str] = msgspec.field(default_factory=set)
    turn: int = 0
    """The last turn that we let through."""
    inheritance: Inheritance = msgspec.field(default_factory=Inheritance)
    added_text: str = ""
    """From other plugins."""
    asked: bool = False
    obstacle: Obstacle | None = None
    """Why the prefix was not shared in the latest request or, until `asked`, will not be."""
    result: InitResult | None = None

    @property
    def names(self) -> dict[str, str]:
        """The arguments of the hooks about a side chat."""
        return {"session_id": self.session_id, "parent_id": self.parent_id}

    @property
    def kept(self) -> bool:
        return self.state in ("keeping", "kept")

    @property
    def shared(self) -> Shared:
        prefix = self.inheritance.prefix
        if prefix and not self.obstacle:
            return Shared(active=True, messages=prefix.messages, chars=prefix.chars)
        return Shared(active=False, messages=0, chars=0, reason=self.obstacle or "empty")

    def is_outgrown_by(self, session: Session) -> bool:
        """Whether a person has used the session without us, which makes it theirs."""
        if self.state == "claimed":
            return not session.blank
        return session.last_step is not None and session.last_step.turn > self.turn


class Markers:
    """Stores markers. They are read afresh each time, because another host may share them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def all(self) -> list[Marker]:
        paths = sorted(self._folder.glob("session-*.json"))
        return [marker for path in paths if (marker := self.get(path.stem))]

    def get(self, session_id: str) -> Marker | None:
        if not SESSION_ID.fullmatch(session_id):
            return None
        try:
            marker = msgspec.json.decode(self._path(session_id).read_bytes(), type=Marker)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError as error:
            logger.warning("leaving {} alone, as its marker is unreadable: {}", session_id, error)
            return None
        # A copied file, or a file system that ignores letter case, proves nothing.
        return marker if marker.session_id == session_id else None

    def save(self, marker: Marker) -> None:
        # If a power cut undid a Keep, the next sweep would delete the session.
        data = msgspec.json.encode(marker)
        write_atomically(self._path(marker.session_id), data, durable=marker.kept)

    def remove(self, session_id: str) -> None:
        remove_temporary_files(self._folder, f"{session_id}.json.")
        self._path(session_id).unlink(missing_ok=True)

    def _path(self, session_id: str) -> Path:
        return self._folder / f"{session_id}.json"
