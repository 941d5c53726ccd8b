"""The journal as a queue of pending records, which every command and route reads.

`pending.json` repeats the latest one for scripts. One that dsh-auto-handoff left joins the queue.
"""

import re
import uuid
from datetime import datetime

import msgspec
from msgspec import UNSET, UnsetType

from aux_chat import Record
from handoff.briefing.pack import length
from handoff.state.folder import Folder
from handoff.state.journal import Handoff, Journal, Plan, timestamp

_FILE = "pending.json"
_SESSION_ID = re.compile(r"session-[0-9A-Za-z-]{1,120}")


class PendingRecord(Record):
    at: str
    mode: str
    seq: int | None
    source_session: str | None
    new_session_id: str | None
    handoff: str
    handoff_chars: int
    note: str
    handled_at: str | UnsetType = UNSET
    handled_by: str | UnsetType | None = UNSET

    @classmethod
    def of(cls, handoff: Handoff) -> "PendingRecord":
        pack = handoff.plan.pack if handoff.plan else ""
        return cls(
            at=handoff.at,
            mode="auto" if handoff.trigger == "switch" else "auto-live",
            seq=handoff.diary_number,
            source_session=handoff.source_id or handoff.source_label,
            new_session_id=handoff.successor_id if handoff.state == "done" else None,
            handoff=pack,
            handoff_chars=length(pack),
            note=" ".join(filter(None, [handoff.error, *handoff.warnings])),
            handled_at=handoff.handled_at or UNSET,
            handled_by=handoff.handled_by if handoff.handled_at else UNSET,
        )


class _Stored(Record):
    at: str
    handoff: str
    mode: str = "auto"
    seq: int | None = None
    source_session: str | None = None
    new_session_id: str | None = None
    note: str | None = None
    handled: bool = False
    handled_at: str | None = None
    journaled: bool = False
    """We wrote it, from a record of our own."""

    def __post_init__(self) -> None:
        if datetime.fromisoformat(self.at).tzinfo is None:
            raise ValueError("`at` has no time zone")
        if self.new_session_id and not _SESSION_ID.fullmatch(self.new_session_id):
            raise ValueError("`newSessionId` is no session id")


class Queue:
    def __init__(self, folder: Folder, journal: Journal) -> None:
        self._folder = folder
        self._journal = journal

    def records(self, session_id: str | None = None) -> list[Handoff]:
        """Oldest first. With an id, only those that the session is part of."""
        return [
            each
            for each in self._with_stored(self._journal.all())
            if each.state != "waiting" and session_id in (None, each.source_id, each.successor_id)
        ]

    def unhandled(self, session_id: str | None = None) -> list[Handoff]:
        return [each for each in self.records(session_id) if each.pending]

    def current(self) -> Handoff | None:
        """The latest that is pending or, failing that, the latest."""
        finished = [each for each in self.records() if each.state != "switching"]
        return max(finished, key=lambda each: (each.pending, each.at), default=None)

    def mark_handled(self, handoff: Handoff, by: str | None) -> None:
        if handoff.handled_at is None:
            handoff.handled_at, handoff.handled_by = timestamp(), by
        self.save(handoff)

    def save(self, handoff: Handoff) -> None:
        self._journal.save(handoff)
        if current := self.current():
            record = msgspec.to_builtins(PendingRecord.of(current))
            acked = {"handled": True, "note": "acked"} if current.handled_at else {}
            self._folder.write(_FILE, {**record, **acked, "journaled": True})

    def _with_stored(self, known: list[Handoff]) -> list[Handoff]:
        stored = self._folder.read_or_drop(_FILE, _Stored)
        if stored is None or stored.journaled or any(each.at == stored.at for each in known):
            return known
        adopted = Handoff(
            successor_id=stored.new_session_id or f"session-{uuid.uuid4()}",
            source_id=stored.source_session or None,
            trigger="person" if stored.mode == "auto-live" else "switch",
            state="done" if stored.new_session_id else "failed",
            at=stored.at,
            plan=Plan(pack=stored.handoff, title="", cwd=None, settings=None),
            warnings=[stored.note] if stored.note else [],
            diary_number=stored.seq,
            handled_at=stored.handled_at or (stored.at if stored.handled else None),
        )
        self._journal.save(adopted)
        return self._journal.all()
