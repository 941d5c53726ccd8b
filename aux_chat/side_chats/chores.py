"""Does what has been left for later: deletions that are due, and Keeps that had to wait."""

import math

import anyio
from loguru import logger

from aux_chat import HostError, Refusal, hookimpl
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.closing import Closing
from aux_chat.side_chats.keeping import Keeping

UNDO_MS = 10_000

_LOOK_AGAIN_SECONDS = 2
_RETRY_SECONDS = 30


class Chores:
    def __init__(self, chats: Chats, closing: Closing, keeping: Keeping) -> None:
        self._chats = chats
        self._closing = closing
        self._keeping = keeping

    @hookimpl
    async def run(self) -> None:
        chats = self._chats
        while True:
            chats.has_chores = anyio.Event()
            waits = [await self._attempt(marker.session_id) for marker in chats.markers.all()]
            with anyio.move_on_after(min(waits, default=math.inf)):
                await chats.has_chores.wait()

    async def _attempt(self, session_id: str) -> float:
        """Does a chat's chore, if it has one. Returns the seconds until it needs another look."""
        try:
            async with self._chats.locks[session_id]:
                return await self._do(session_id)
        except (HostError, Refusal, OSError) as error:
            logger.warning("{} is left for another try: {}", session_id, error)
            return _RETRY_SECONDS

    async def _do(self, session_id: str) -> float:
        marker = self._chats.markers.get(session_id)
        if marker and marker.kept:
            return math.inf if await self._keeping.finish(marker) else _LOOK_AGAIN_SECONDS
        if marker and marker.closes_at is not None:
            wait_ms = marker.closes_at - self._chats.host.now_ms()
            # A longer wait means that the clock has been set back.
            if 0 < wait_ms <= UNDO_MS:
                return wait_ms / 1000
            await self._closing.delete(marker)
        return math.inf
