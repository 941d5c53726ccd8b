"""`/aux-sync`: moves a side chat's snapshot to its parent's present."""

from aux_chat import Call, HostError, Refusal
from aux_chat.side_chats import guard
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.contract import ChatPayload, SyncResult, not_registered
from aux_chat.side_chats.markers import Marker
from aux_chat.toolkit import together


class Syncing:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats

    async def sync(self, payload: ChatPayload, call: Call) -> SyncResult:
        async with self._chats.locks[payload.session_id]:
            marker = await self._chats.addressed(payload, call)
            if marker.state != "open":
                raise not_registered(marker.session_id)
            try:
                moved = await self.catch_up(marker)
            except HostError as error:
                reason = f"{marker.parent_id} cannot be read ({error.code})"
                raise Refusal("mirror-missing", reason) from None
        return SyncResult(
            True, marker.session_id, moved, marker.inherited, marker.shared, payload.operation_id
        )

    async def catch_up(self, marker: Marker) -> bool:
        """Returns whether the snapshot has moved. Raises `HostError` if it cannot."""
        chats, before = self._chats, marker.inheritance
        if not chats.config.mirror_history:
            return False
        parent, history = await together(
            chats.host.describe(marker.parent_id), chats.parents.present(marker)
        )
        if parent is None:
            raise HostError("it is gone", "SESSION_QUERY_SESSION_NOT_FOUND")
        # A step that is stopped or fails ends without a message.
        moved: bool = history.last_id != before.last_id
        if moved:
            await chats.parents.take_snapshot(marker, parent, history)
            marker.news = guard.what_is_newer(history) if marker.turn else ""
        elif (before.steps, before.running) == (parent.steps, parent.running):
            return False
        marker.inheritance.steps, marker.inheritance.running = parent.steps, parent.running
        chats.markers.save(marker)
        await together(chats.enforce(marker), chats.publish(marker))
        return moved
