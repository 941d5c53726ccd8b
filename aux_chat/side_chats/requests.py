"""Lays out each request of a side chat: with the parent's own history, or with the mirror."""

from contextlib import suppress

from aux_chat import HostError, Layout, Message, Request, hookimpl
from aux_chat.side_chats import guard, mirror, sharing
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.contract import Obstacle
from aux_chat.side_chats.markers import Marker

_LASTING: tuple[Obstacle, ...] = ("cold", "context-full")
"""Sharing the same snapshot again after one of these would bill the whole history afresh."""
_LEAST_MIRROR_CHARS = 2000


class Requests:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats

    @hookimpl
    async def lay_out_request(self, request: Request) -> Layout | None:
        async with self._chats.locks[request.session_id]:
            marker = self._chats.markers.get(request.session_id)
            if marker is None:
                return None
            if request.too_long:
                await self._shrink(marker, request)
            await self._decide(marker, request)
        snapshot = marker.inheritance
        if snapshot.prefix and not marker.obstacle:
            return sharing.lay_out(snapshot.prefix, request, snapshot.digest, [guard.NOTE])
        own = await self._with_current_mirror(marker, request.messages)
        inherited = sum(each.kind in (sharing.SYSTEM, mirror.KIND) for each in own[:2])
        can_shrink = marker.inherited.chars > 2 * _LEAST_MIRROR_CHARS
        return Layout([*own[:inherited], guard.NOTE, *own[inherited:]], can_shrink=can_shrink)

    async def _with_current_mirror(self, marker: Marker, own: list[Message]) -> list[Message]:
        if marker.mirror_is_logged or marker.inheritance.through_seq is None:
            return own
        try:
            text, _ = await self._chats.parents.mirror(marker)
        except HostError:
            text = "The main session's history cannot be read."
        first, *rest = (each for each in own if each.kind != mirror.KIND)
        # The system prompt has the digest already.
        current = [] if text == marker.inheritance.digest else [Message(mirror.KIND, text)]
        return [first, *current, *rest] if first.role == "system" else [*current, first, *rest]

    async def _shrink(self, marker: Marker, request: Request) -> None:
        """Stops sharing or, if that has stopped, halves the mirror."""
        snapshot = marker.inheritance
        if snapshot.prefix and not marker.obstacle:
            tokens = sharing.tokens_if_shared(snapshot.prefix, request, snapshot.digest)
            marker.refused_tokens, marker.obstacle = tokens, "context-full"
        else:
            snapshot.max_chars, marker.mirror_is_logged = marker.inherited.chars // 2, False
            snapshot.inherited = mirror.NOTHING
            with suppress(HostError):
                _, snapshot.inherited = await self._chats.parents.mirror(marker)
        self._chats.markers.save(marker)
        await self._chats.publish(marker)

    async def _decide(self, marker: Marker, request: Request) -> None:
        before, obstacle = marker.obstacle, await self._obstacle(marker, request)
        if obstacle != before or not marker.asked:
            marker.obstacle, marker.asked = obstacle, True
            self._chats.markers.save(marker)
        if obstacle != before:
            await self._chats.publish(marker)

    async def _obstacle(self, marker: Marker, request: Request) -> Obstacle | None:
        config = self._chats.config
        prefix, digest = marker.inheritance.prefix, marker.inheritance.digest
        if prefix is None or (marker.asked and marker.obstacle in _LASTING):
            return marker.obstacle
        if not (config.share_prefix and config.mirror_history):
            return "off"
        if not request.excerpts_readable:
            return "unreadable"
        if not marker.asked and await self._went_cold(marker, prefix):
            return "cold"
        tokens = sharing.tokens_if_shared(prefix, request, digest)
        if sharing.nears_limit(tokens, request.compacts_at, marker.refused_tokens):
            return "context-full"
        return sharing.mismatch(prefix, request, digest)

    async def _went_cold(self, marker: Marker, prefix: sharing.Prefix) -> bool:
        parents = self._chats.parents
        if not parents.is_cold(marker, prefix, prefix.last_request_at):
            return False
        # Each later request of the parent has kept the same prefix warm.
        parent = await self._chats.host.describe(marker.parent_id)
        if parent is None or parent.last_step is None:
            return True
        return parents.is_cold(marker, prefix, parent.last_step.time)
