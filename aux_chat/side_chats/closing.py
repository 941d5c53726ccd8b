"""Deletes side chats: at once for `/aux-end`, and after the time for Undo when a tab is closed."""

from contextlib import suppress

from aux_chat import Call, Erased, HostError, Refusal
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.contract import ChatPayload, EndResult, not_registered
from aux_chat.side_chats.markers import Marker


class Closing:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats

    async def end(self, payload: ChatPayload, call: Call) -> EndResult:
        async with self._chats.locks[payload.session_id]:
            marker = await self._chats.addressed(payload, call)
            if marker.state == "open" and marker.closes_at is None:
                await self._chats.app.check_veto("before_aux_end", **marker.names)
            erased = await self.delete(marker)
        return EndResult(
            ok=True,
            session_id=payload.session_id,
            log_removed=erased.log_removed,
            cache_removed=erased.cache_removed,
            marker_removed=True,
            workspace_detached=erased.workspace_detached,
            operation_id=payload.operation_id,
        )

    async def delete_later(self, marker: Marker, delay_ms: int) -> None:
        """Queues a deletion, which happens whatever becomes of the page or of DSH."""
        chats = self._chats
        await chats.app.check_veto("before_aux_end", **marker.names)
        marker.closes_at = chats.host.now_ms() + delay_ms
        chats.markers.save(marker)
        chats.has_chores.set()
        await chats.publish(marker)

    async def undo(self, marker: Marker) -> None:
        marker.closes_at = None
        await self._chats.markers.save_durably(marker)
        await self._chats.publish(marker)

    async def delete(self, marker: Marker) -> Erased:
        chats = self._chats
        # A claimed session stays so, or a restart would delete it without seeing that it is blank.
        if marker.state == "open":
            marker.state = "ending"
            with suppress(OSError):  # On a full disk, deleting is the cure.
                chats.markers.save(marker)
        try:
            return await chats.destroy(marker)
        except (HostError, OSError) as error:
            if isinstance(error, HostError) and error.code == "not-blank":
                await chats.disown(marker)
                raise not_registered(marker.session_id) from None
            raise Refusal("dispose-failed", f"{error}; try again") from None
