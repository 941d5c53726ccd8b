"""A side chat's steps: the archive-gate bridge, catching up, and what is logged for the model."""

from contextlib import suppress

import msgspec

from aux_chat import Event, HostError, Message, Model, Next, Step, hookimpl
from aux_chat.side_chats import guard, mirror, sharing
from aux_chat.side_chats.chats import Chats, title_about
from aux_chat.side_chats.markers import Marker
from aux_chat.side_chats.syncing import Syncing
from aux_chat.toolkit import shorten

MODEL_EVENT = "model/selection"

_ADDED = "aux-chat-added"
"""Apart from the mirror, which a shared prefix replaces."""
_QUESTION_CHARS = 60


class Turns:
    def __init__(self, chats: Chats, syncing: Syncing) -> None:
        self._chats = chats
        self._syncing = syncing

    @hookimpl(tryfirst=True)
    async def pre_step(self, step: Step, next: Next) -> list[Message] | None:
        """Unarchives a side chat for its step, which DSH would reject, and adds our messages."""
        chats = self._chats
        async with chats.locks[step.session_id]:
            if marker := chats.markers.get(step.session_id):
                await self._let_through(marker, step)
            else:
                await chats.reveal_if_damaged(step.session_id)
        messages = await next()
        if not messages or step.number > 1:
            return messages
        async with chats.locks[step.session_id]:
            marker = chats.markers.get(step.session_id)
            ours = await self._before_question(marker, step, messages) if marker else {}
        return [*(Message(kind, text) for kind, text in ours.items() if text), *messages]

    @hookimpl
    async def session_idle(self, session_id: str) -> None:
        async with self._chats.locks[session_id]:
            marker = self._chats.markers.get(session_id)
            if marker and marker.state == "open":
                await self._chats.hide(session_id)
            elif marker:
                self._chats.has_chores.set()

    @hookimpl
    async def session_event(self, session_id: str, event: Event) -> None:
        """Says what a change of model will cost, before anything is sent to it."""
        async with self._chats.locks[session_id]:
            marker = self._chats.markers.get(session_id)
            selected = msgspec.convert(event.data, Model)
            if marker is None or marker.state != "open" or marker.model == selected:
                return
            marker.model, prefix = selected, marker.inheritance.prefix
            if prefix and marker.obstacle in (None, "model"):
                marker.obstacle = (
                    "model" if sharing.selects_another_model(prefix, selected) else None
                )
            self._chats.markers.save(marker)
            await self._chats.publish(marker)

    async def _let_through(self, marker: Marker, step: Step) -> None:
        chats = self._chats
        await chats.realign(marker)
        if step.turn > marker.turn:
            if marker.follows:
                with suppress(HostError):  # The question is answered from the earlier snapshot.
                    await self._syncing.catch_up(marker)
            marker.turn = step.turn
            marker.spill_roots.update(filter(None, [chats.host.spill_root]))
            chats.markers.save(marker)
        await chats.unhide(step.session_id)

    async def _before_question(
        self, marker: Marker, step: Step, messages: list[Message]
    ) -> dict[str, str]:
        """Returns the texts to log ahead of a turn's messages, by their kinds."""
        ours = {}
        # Not at init: a message logged before the first system prompt corrupts the stored log.
        if step.opening:
            ours = {mirror.KIND: await self._mirror_to_log(marker), _ADDED: marker.added_text}
            await self._name(marker, messages)
        ours[guard.NEWS_KIND] = guard.news(marker.news, await self._parents_state(marker))
        marker.news, marker.answered_id = "", marker.inheritance.last_id
        self._chats.markers.save(marker)
        return ours

    async def _mirror_to_log(self, marker: Marker) -> str:
        if marker.inheritance.through_seq is None:
            return ""
        if marker.obstacle is None:
            return mirror.STUB
        with suppress(HostError):
            text, _ = await self._chats.parents.mirror(marker)
            marker.mirror_is_logged = True
            return "" if text == marker.inheritance.digest else text
        return ""

    async def _name(self, marker: Marker, messages: list[Message]) -> None:
        """Titles the chat after its first question, without any lines that it quotes."""
        lines = (line for each in messages if each.kind == "user" for line in each.text.split("\n"))
        asked = " ".join(" ".join(line for line in lines if not line.startswith(">")).split())
        marker.question = shorten(asked, _QUESTION_CHARS)
        if asked:
            await self._chats.host.rename(marker.session_id, title_about(marker.question))
            await self._chats.publish(marker)

    async def _parents_state(self, marker: Marker) -> str:
        snapshot = marker.inheritance
        if not marker.follows and snapshot.steps is not None:
            with suppress(HostError):
                parent = await self._chats.host.describe(marker.parent_id)
                if parent and (parent.steps, parent.running) != (snapshot.steps, snapshot.running):
                    return guard.BEHIND
        return guard.RUNNING if snapshot.running else ""
