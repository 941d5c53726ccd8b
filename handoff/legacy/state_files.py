"""`pending.json` and `handoff-fingerprints.json`, which repeat the journal for scripts.

A pending record that dsh-auto-handoff left is read as one more handoff, and joins the journal
before the file is replaced.
"""

import re
import uuid
from datetime import datetime
from typing import Any

import anyio
import msgspec
from anyio import to_thread

from aux_chat import SESSION_ID, Host, Record
from handoff.contract import PendingRecord
from handoff.folder import Folder
from handoff.journal import Journal, oldest_first
from handoff.record import Handoff, Plan, State
from handoff.runner import Runner

_PENDING = "pending.json"
_FINGERPRINTS = "handoff-fingerprints.json"
_KEPT_FINGERPRINTS = 50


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
        if self.new_session_id and not SESSION_ID.fullmatch(self.new_session_id):
            raise ValueError("`newSessionId` is no session id")

    def as_handoff(self) -> Handoff:
        # The same id each time that it is read.
        stand_in = f"session-{uuid.uuid5(uuid.NAMESPACE_OID, self.at)}"
        return Handoff(
            successor_id=self.new_session_id or stand_in,
            source_id=self.source_session or None,
            trigger="person" if self.mode == "auto-live" else "switch",
            state=State.DONE if self.new_session_id else State.FAILED,
            at=self.at,
            plan=Plan(pack=self.handoff, title=""),
            warnings=(self.note,) if self.note else (),
            diary_number=self.seq,
            handled_at=self.handled_at or (self.at if self.handled else None),
        )


class StateFiles:
    def __init__(self, host: Host, folder: Folder, journal: Journal, runner: Runner) -> None:
        self._host = host
        self.folder = folder
        self.journal = journal
        self._runner = runner
        self._lock = anyio.Lock()

    async def handoffs(self) -> list[Handoff]:
        """Returns the journal's handoffs and any other in `pending.json`, oldest first."""
        known = await self.journal.all()
        return oldest_first([*known, *await self._foreign(known)], self._host.now_ms())

    def pending(self, handoffs: list[Handoff]) -> list[Handoff]:
        return [each for each in handoffs if each.is_pending(self._host.now_ms())]

    def current(self, handoffs: list[Handoff]) -> Handoff | None:
        """Returns the latest that is pending or, failing that, the latest with an outcome."""
        candidates = self.pending(handoffs) or [each for each in handoffs if each.has_outcome]
        return candidates[-1] if candidates else None

    async def export(self, changed: Handoff) -> None:
        async with self._lock:
            known = await self.journal.all()
            for foreign in await self._foreign(known):
                await self._runner.adopt(foreign)
                known = await self.journal.all()
            await to_thread.run_sync(self._write_pending, self.current(known))
            if changed.state is State.DONE and changed.plan and changed.plan.fingerprint:
                mark = changed.plan.fingerprint
                await to_thread.run_sync(self._add_fingerprint, mark, changed.successor_id)

    async def _foreign(self, known: list[Handoff]) -> list[Handoff]:
        stored = await to_thread.run_sync(self.folder.read_if_sound, _PENDING, _Stored)
        if stored is None or stored.journaled or any(each.at == stored.at for each in known):
            return []
        return [stored.as_handoff()]

    def _write_pending(self, current: Handoff | None) -> None:
        if current is None:
            self.folder.remove(_PENDING)
            return
        record = msgspec.to_builtins(PendingRecord.of(current))
        acked = {"handled": True, "note": "acked"} if current.handled_at else {}
        self.folder.write(_PENDING, {**record, **acked, "journaled": True})

    def _add_fingerprint(self, mark: str, successor_id: str) -> None:
        with self.folder.locked():
            known = self._read_fingerprints()
            if mark not in known:
                latest = [*known.items(), (mark, successor_id)][-_KEPT_FINGERPRINTS:]
                rows = [{"fingerprint": each, "newSessionId": made} for each, made in latest]
                self.folder.write(_FINGERPRINTS, {"fingerprints": rows})

    def _read_fingerprints(self) -> dict[str, str | None]:
        """Reads our own file, or any with fingerprints: dsh-auto-handoff's has no stated shape."""
        stored: Any = self.folder.read_if_sound(_FINGERPRINTS, object)
        try:
            return {row["fingerprint"]: row["newSessionId"] for row in stored["fingerprints"]}
        except (KeyError, TypeError):
            return dict.fromkeys(re.findall(r"\b[0-9a-f]{16}\b", str(stored)))
