"""The routes of our own page. What is open, replaced or deleted is decided here, not there."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from aux_chat import Call, HostError, Ok, Record, Refusal, SessionPayload, hookimpl
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.chores import UNDO_MS
from aux_chat.side_chats.closing import Closing
from aux_chat.side_chats.contract import check_id, not_registered
from aux_chat.side_chats.markers import Marker
from aux_chat.side_chats.opening import Opening, Options


class OpenPayload(SessionPayload):
    typed: bool = False
    """It is opened with a question or a quote."""


class ListPayload(SessionPayload):
    known: Annotated[tuple[str, ...], Meta(max_length=1000)] = ()
    """The side chats for which the browser may hold a draft."""


class UpdatePayload(SessionPayload):
    typed: bool = False
    follow: bool | None = None


class OpenChat(Record):
    session_id: str
    parent_id: str
    question: str


class OpenResult(Record):
    ok: Literal[True]
    session_id: str
    parent_id: str
    replaced: list[str]


class ListResult(Record):
    ok: Literal[True]
    chats: list[OpenChat]
    gone: list[str]


class CloseResult(Record):
    ok: Literal[True]
    undo_ms: int


@dataclass(eq=False)
class Page:
    chats: Chats
    opening: Opening
    closing: Closing

    async def open(self, payload: OpenPayload, _: Call) -> OpenResult:
        """Opens a side chat. Asked from within one, it opens another on the same parent."""
        check_id("sessionId", payload.session_id)
        within = self.chats.markers.get(payload.session_id)
        parent_id = within.parent_id if within else payload.session_id
        async with self.chats.locks["opening", parent_id]:
            earlier = [each for each in self._open_chats() if each.parent_id == parent_id]
            session_id = await self.opening.fork(parent_id, Options(resumable=True, follow=True))
            if payload.typed:
                await self.update(UpdatePayload(session_id, typed=True), Call(session_id))
            replaced = [each.session_id for each in earlier if await self._replace(each.session_id)]
        return OpenResult(True, session_id, parent_id, replaced)

    async def list_chats(self, payload: ListPayload, _: Call) -> ListResult:
        """Lists a session's side chats, and those whose own parent the user cannot go to."""
        markers = self._open_chats()
        places = await self.chats.host.locate({*payload.known, *(m.parent_id for m in markers)})
        chats = [
            OpenChat(each.session_id, each.parent_id, each.question)
            for each in markers
            if payload.session_id in (each.parent_id, each.continued_in)
            or places[each.parent_id] != "present"
            or await self._has_blank_parent(each)
        ]
        return ListResult(True, chats, [each for each in payload.known if places[each] == "gone"])

    async def close(self, payload: SessionPayload, _: Call) -> CloseResult:
        async with self._changing(payload.session_id) as marker:
            await self.closing.delete_later(marker, UNDO_MS)
        return CloseResult(True, UNDO_MS)

    async def reopen(self, payload: SessionPayload, _: Call) -> Ok:
        async with self._changing(payload.session_id) as marker:
            await self.closing.undo(marker)
        return Ok(True)

    async def update(self, payload: UpdatePayload, _: Call) -> Ok:
        async with self._changing(payload.session_id) as marker:
            marker.typed |= payload.typed
            marker.follows = marker.follows if payload.follow is None else payload.follow
            self.chats.markers.save(marker)
            if payload.follow is not None:
                await self.chats.publish(marker)
        return Ok(True)

    @hookimpl(optionalhook=True)
    async def after_handoff(self, session_id: str | None, successor_id: str) -> None:
        for each in self._open_chats():
            if session_id and session_id in (each.parent_id, each.continued_in):
                with suppress(Refusal):
                    async with self._changing(each.session_id) as marker:
                        marker.continued_in = successor_id
                        self.chats.markers.save(marker)

    async def _replace(self, session_id: str) -> bool:
        """Deletes a chat of the panel's in which nothing has been asked or typed."""
        with suppress(Refusal):
            async with self._changing(session_id) as marker:
                if marker.resumable and not marker.is_used:
                    await self.closing.delete_later(marker, 0)
                    return True
        return False

    def _open_chats(self) -> list[Marker]:
        markers = (each for each in self.chats.markers.all() if not each.unattended)
        return [m for m in markers if m.state in ("open", "keeping") and m.closes_at is None]

    async def _has_blank_parent(self, marker: Marker) -> bool:
        if marker.inheritance.last_id:
            return False
        with suppress(HostError):
            parent = await self.chats.host.describe(marker.parent_id)
            return parent is None or parent.blank
        return True

    @asynccontextmanager
    async def _changing(self, session_id: str) -> AsyncIterator[Marker]:
        async with self.chats.locks[session_id]:
            marker = await self.chats.owned(session_id)
            if marker is None or marker.state != "open":
                raise not_registered(session_id)
            yield marker
