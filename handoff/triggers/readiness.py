"""Decides whether a waiting handoff can go ahead, must wait, or is no longer wanted."""

from dataclasses import dataclass

from aux_chat import App, Session
from handoff.machine import Blocked, Event, Interrupted, Obsolete, Ready
from handoff.record import Handoff, turn_of
from handoff.triggers.marks import MarkReader
from handoff.triggers.presence import Presence


@dataclass(frozen=True)
class Readiness:
    app: App
    marks: MarkReader
    presence: Presence

    async def assess(self, handoff: Handoff, source: Session) -> Event:
        marks, turn = await self.marks.read(source.id), turn_of(source)
        # A record of format 1 does not say when it was asked for.
        asked_at = marks.turn_seq if handoff.asked_at_seq is None else handoff.asked_at_seq
        if marks.stop_seq > asked_at:
            return Interrupted("stop", turn)
        if handoff.trigger != "person" and marks.manual_compaction_seq > asked_at:
            return Obsolete()
        if source.running:
            return Blocked("turn", turn)
        reason = None if handoff.trigger == "person" else await self._disturbs(source)
        return Blocked(reason, turn) if reason else Ready(turn)

    async def _disturbs(self, source: Session) -> str | None:
        """Returns what a handoff that nobody asked for would break into."""
        if source.queued:
            return "queue"
        if self.presence.has_draft([source.id, *await self.app.side_chats(source.id)]):
            return "draft"
        work = await self.app.host.background_work(source.id)
        return "subagents" if any(each.kind == "subagent" for each in work) else None
