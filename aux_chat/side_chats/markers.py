"""One small file for each side chat: the only proof that a session is ours to delete."""

from pathlib import Path
from typing import Literal

import msgspec
from anyio import to_thread

from aux_chat import SESSION_ID, Model, Record, Session, Settings
from aux_chat.side_chats import mirror
from aux_chat.side_chats.contract import Inherited, InitResult, Obstacle, Shared
from aux_chat.side_chats.sharing import Prefix
from aux_chat.toolkit import remove_file, remove_temporary_files, write_atomically

_FORMAT: Literal[2] = 2


class Inheritance(Record):
    """A snapshot of the parent: a position in its log, from which the mirror can be made."""

    through_seq: int | None = None
    max_chars: int = 0
    digest: str = ""
    """In the system prompt, and so as it was at init."""
    prefix: Prefix | None = None
    inherited: Inherited | None = None
    last_id: str = ""
    """Of the parent's latest message."""
    found_in: str = ""
    """The generation in which the position was last seen to lead to that message."""
    steps: int | None = None
    running: bool = False

    def move_to(self, through_seq: int) -> None:
        self.through_seq = through_seq
        for excerpt in [*self.prefix.excerpts, self.prefix.tools_of] if self.prefix else []:
            excerpt.through_seq = through_seq


class Marker(Record, kw_only=True):
    format: Literal[1, 2] = _FORMAT
    session_id: str
    parent_id: str
    state: Literal["claimed", "open", "ending", "keeping", "kept"]
    """Written before the act that it names, so that a restart can finish or undo that act.

    Only format 1 has `kept`: a kept chat whose log is yet to get what it inherited.
    """
    generation: str
    resumable: bool = False
    follows: bool = False
    unattended: bool = False
    """It serves one question from a program. Nobody can be asked anything in it."""
    read_only: bool = False
    """It began so, whatever its parent was allowed."""
    spill_roots: set[str] = msgspec.field(default_factory=set)
    turn: int = 0
    """The last turn that we let through."""
    question: str = ""
    """The start of the first one."""
    typed: bool = False
    """A page has said that something was typed in it."""
    closes_at: int | None = None
    """When it is to be deleted, unless the user undoes that."""
    continued_in: str | None = None
    """The session that has taken over its parent's work."""
    inheritance: Inheritance = msgspec.field(default_factory=Inheritance)
    mirror_is_logged: bool = True
    """Whether the log has the mirror as it would now be made."""
    answered_id: str = ""
    """The parent's latest message that the model has seen."""
    news: str = ""
    """What the model is yet to be told about the snapshot."""
    added_text: str = ""
    """From other plugins."""
    asked: bool = False
    """Whether a request has been made on this snapshot."""
    obstacle: Obstacle | None = None
    """Why the prefix was not shared in the latest request, or is not expected to be in the next."""
    model: Model | None = None
    """The one that is selected in it."""
    refused_tokens: int | None = None
    """The size at which the provider has called a request too long."""
    settings: Settings | None = None
    """Its own, noted before Keep rewrites its log."""
    result: InitResult | None = None

    @property
    def names(self) -> dict[str, str]:
        """The arguments of the hooks about a side chat."""
        return {"session_id": self.session_id, "parent_id": self.parent_id}

    @property
    def kept(self) -> bool:
        return self.state in ("keeping", "kept")

    @property
    def is_used(self) -> bool:
        return self.turn > 0 or self.typed

    @property
    def created_at(self) -> int:
        return self.result.info.created_at if self.result else 0

    @property
    def inherited(self) -> Inherited:
        at_init = self.result.inherited if self.result else mirror.NOTHING
        return self.inheritance.inherited or at_init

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
        """Returns the sound markers, oldest first."""
        found = [marker for each in self.ids() if (marker := self.get(each))]
        return sorted(found, key=lambda marker: marker.created_at)

    def ids(self) -> list[str]:
        return [path.stem for path in self._folder.glob("session-*.json")]

    def get(self, session_id: str) -> Marker | None:
        try:
            return self._read(session_id)
        except msgspec.DecodeError:
            return None

    def is_damaged(self, session_id: str) -> bool:
        try:
            self._read(session_id)
        except msgspec.DecodeError:
            return True
        return False

    def save(self, marker: Marker, *, durable: bool = False) -> None:
        marker.format = _FORMAT
        write_atomically(
            self._path(marker.session_id), msgspec.json.encode(marker), durable=durable
        )

    async def save_durably(self, marker: Marker) -> None:
        """Saves what a power cut must not undo, since the next sweep would delete the session."""
        await to_thread.run_sync(lambda: self.save(marker, durable=True))

    def remove(self, session_id: str) -> None:
        remove_temporary_files(self._folder, f"{session_id}.json.")
        remove_file(self._path(session_id))

    def _read(self, session_id: str) -> Marker | None:
        if not SESSION_ID.fullmatch(session_id):
            return None
        try:
            marker = msgspec.json.decode(self._path(session_id).read_bytes(), type=Marker)
        except FileNotFoundError:
            return None
        # A copied file, or a file system that ignores letter case, proves nothing.
        return marker if marker.session_id == session_id else None

    def _path(self, session_id: str) -> Path:
        return self._folder / f"{session_id}.json"
