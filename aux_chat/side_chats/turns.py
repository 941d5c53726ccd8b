"""A side chat at work: the archive-gate bridge, the logged mirror and each request's layout."""

from aux_chat import Layout, Message, Next, Request, Step, hookimpl
from aux_chat.side_chats import guard, mirror, sharing
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.contract import Obstacle
from aux_chat.side_chats.inheritance import is_cold, mirror_text
from aux_chat.side_chats.markers import Marker

_ADDED = "aux-chat-added"
"""Apart from the mirror, which a shared prefix replaces."""

_LASTING: tuple[Obstacle, ...] = ("cold", "context-full")
"""Sharing again after one of these would bill the whole history afresh."""


class Turns:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats

    @hookimpl(tryfirst=True)
    async def pre_step(self, step: Step, next: Next) -> list[Message] | None:
        """Unarchives a side chat for its step, which DSH would reject, and logs the mirror."""
        chats = self._chats
        async with chats.locks[step.session_id]:
            marker = chats.markers.get(step.session_id)
            if marker and not marker.kept:
                self._note_turn(marker, step.turn)
                await chats.unhide(step.session_id)
        messages = await next()
        # Not at init: a message logged before the first system prompt corrupts the stored log.
        if not (marker and messages and step.opening):
            return messages
        inherited = {mirror.KIND: await mirror_text(chats.host, marker), _ADDED: marker.added_text}
        return [*(Message(kind, text) for kind, text in inherited.items() if text), *messages]

    @hookimpl
    async def session_idle(self, session_id: str) -> None:
        async with self._chats.locks[session_id]:
            marker = self._chats.markers.get(session_id)
            if marker and marker.state == "open":
                await self._chats.hide(session_id)

    @hookimpl
    async def lay_out_request(self, request: Request) -> Layout | None:
        async with self._chats.locks[request.session_id]:
            marker = self._chats.markers.get(request.session_id)
            if marker is None:
                return None
            await self._decide(marker, request)
        note = [] if marker.kept else [guard.NOTE]
        if marker.inheritance.prefix and not marker.obstacle:
            frozen = marker.inheritance
            return sharing.lay_out(marker.inheritance.prefix, request, frozen.digest, note)
        own = request.messages
        inherited = sum(each.kind in (sharing.SYSTEM, mirror.KIND) for each in own[:2])
        return Layout([*own[:inherited], *note, *own[inherited:]]) if note else None

    def _note_turn(self, marker: Marker, turn: int) -> None:
        if turn > marker.turn:
            marker.turn = turn
            marker.spill_roots.update(filter(None, [self._chats.host.spill_root]))
            self._chats.markers.save(marker)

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
        if sharing.nears_compaction(tokens, request.compacts_at):
            return "context-full"
        # Like any ordinary session, a kept one keeps its history whatever that costs.
        return None if marker.kept else sharing.mismatch(prefix, request, digest)

    async def _went_cold(self, marker: Marker, prefix: sharing.Prefix) -> bool:
        assert marker.result
        host, config, inherited = self._chats.host, self._chats.config, marker.result.inherited
        if not is_cold(config, inherited, host.now_ms() - prefix.last_request_at):
            return False
        # Each later request of the parent has kept the same prefix warm.
        parent = await host.describe(marker.parent_id)
        if parent is None or parent.last_step is None:
            return True
        return is_cold(config, inherited, host.now_ms() - parent.last_step.time)
