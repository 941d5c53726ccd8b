"""`/aux-end` and `/aux-keep`: the two ways for a side chat to stop being one."""

from contextlib import suppress

from aux_chat import Call, HostError, Refusal
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.contract import ClosePayload, EndResult, KeepResult, check_id, check_target
from aux_chat.side_chats.markers import Marker


class Closing:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats

    async def end(self, payload: ClosePayload, call: Call) -> EndResult:
        async with self._chats.locks[payload.session_id]:
            marker = await self._owned(payload, call)
            if marker.state == "open":
                await self._chats.app.check_veto("before_aux_end", **marker.names)
            marker.state = "ending"
            with suppress(OSError):  # On a full disk, deleting is the cure.
                self._chats.markers.save(marker)
            try:
                erased = await self._chats.destroy(marker)
            except (HostError, OSError) as error:
                raise Refusal("dispose-failed", f"{error}; try again") from None
        return EndResult(
            ok=True,
            session_id=payload.session_id,
            log_removed=erased.log_removed,
            cache_removed=erased.cache_removed,
            marker_removed=True,
            workspace_detached=erased.workspace_detached,
            operation_id=payload.operation_id,
        )

    async def keep(self, payload: ClosePayload, call: Call) -> KeepResult:
        async with self._chats.locks[payload.session_id]:
            marker = await self._owned(payload, call)
            if marker.state != "open":
                raise _not_registered(payload)
            # DSH lists no blank session, and would hand this one out as the next new session.
            if not marker.turn:
                raise Refusal(
                    "invalid-request", "there is nothing to keep until a question is asked"
                )
            await self._chats.keep(marker)
        return KeepResult(True, payload.session_id, payload.operation_id)

    async def _owned(self, payload: ClosePayload, call: Call) -> Marker:
        check_id("sessionId", payload.session_id)
        marker = await self._chats.owned(payload.session_id)
        if marker is None:
            raise _not_registered(payload)
        check_target(payload.session_id, call.session_id)
        return marker


def _not_registered(payload: ClosePayload) -> Refusal:
    return Refusal("not-registered", f"{payload.session_id} is gone, or is not a side chat")
