"""Reads the parent: to take a snapshot of it, and to make the mirror from a snapshot."""

from contextlib import suppress

from aux_chat import History, Host, HostError, Pick, Record, Session
from aux_chat.side_chats import caching, mirror, sharing
from aux_chat.side_chats.config import Config
from aux_chat.side_chats.contract import Inherited, Obstacle
from aux_chat.side_chats.markers import Inheritance, Marker

_NOT_CONVERSATION = (*sharing.STANDING_KINDS, "time-context", "tool-registry")


class _Row(Record):
    seq: int


class _Found(Record):
    said: list[_Row]
    answered: list[_Row]
    returned: list[_Row]


class Reader:
    def __init__(self, host: Host, config: Config) -> None:
        self._host = host
        self._config = config

    async def present(self, marker: Marker) -> History:
        """Reads the parent as it is now, without the text of its conversation."""
        return await self._host.history(
            marker.parent_id,
            reader_id=marker.session_id,
            tail_chars=-1,
            clip=0,
            skip=_NOT_CONVERSATION,
            pick=sharing.STANDING_KINDS,
            sizes_chars=self._config.mirror_max_chars,
            after_id=marker.answered_id,
        )

    async def take_snapshot(self, marker: Marker, parent: Session, history: History) -> None:
        """Moves the marker to that history, and forecasts whether it will be shared."""
        before = marker.inheritance
        max_chars = before.max_chars or self._config.mirror_max_chars
        if history.compacts_at:  # The mirror may take half of a small window.
            max_chars = min(max_chars, history.compacts_at * sharing.CHARS_PER_TOKEN // 2)
        snapshot = marker.inheritance = Inheritance(
            through_seq=history.through_seq,
            max_chars=max_chars,
            digest=before.digest,
            prefix=sharing.freeze(parent, history),
            inherited=mirror.measure(history, max_chars),
            last_id=history.last_id,
            found_in=self._host.generation,
            steps=parent.steps,
            running=parent.running,
        )
        marker.asked = marker.mirror_is_logged = False
        marker.obstacle = self._forecast(marker, parent, history)
        if marker.obstacle or snapshot.inherited is None:
            text, snapshot.inherited = await self.mirror(marker)
            if snapshot.inherited.form == "summary" and marker.result is None:
                snapshot.digest = text

    async def position_of_snapshot(self, marker: Marker) -> int | None:
        """Looks for the snapshot's last message, which an upgrade of DSH may have renumbered."""
        last_id = marker.inheritance.last_id
        with suppress(HostError):  # The log ends before the stored position.
            if (await self._tail(marker, -1, 0)).last_id == last_id:
                return marker.inheritance.through_seq
        picks = {
            "said": Pick("user/message", where={"id": (last_id,)}),
            "answered": Pick("assistant/message", where={"message.id": (last_id,)}),
            "returned": Pick("tool/result", where={"message.id": (last_id,)}),
        }
        found = await self._host.read_log(marker.parent_id, _Found, picks)
        return next((row.seq for row in (*found.said, *found.answered, *found.returned)), None)

    async def mirror(self, marker: Marker) -> tuple[str, Inherited]:
        """Makes the transcript of the marker's snapshot or, if none fits, a digest."""
        limit = marker.inheritance.max_chars
        if made := mirror.transcript(await self._tail(marker, limit, limit), limit):
            return made
        # One character more than is kept, so that the digest can mark the cut.
        starts = await self._tail(marker, mirror.DIGEST_CHARS, mirror.DIGEST_ENTRY_CHARS + 1)
        return mirror.digest(starts, limit)

    def is_cold(self, marker: Marker, prefix: sharing.Prefix, last_request_at: int) -> bool:
        """Whether the cache has probably expired, and the history costs more than the mirror."""
        lifetime = self._config.share_max_idle_ms
        if lifetime is None:
            lifetime = caching.lifetime_ms(prefix.cache)
        inherited = marker.inheritance.inherited
        is_long = inherited is None or inherited.truncated
        return is_long and self._host.now_ms() - last_request_at > lifetime

    def _forecast(self, marker: Marker, parent: Session, history: History) -> Obstacle | None:
        prefix = marker.inheritance.prefix
        if not self._config.share_prefix:
            return "off"
        if prefix is None:
            return "empty"
        if self.is_cold(marker, prefix, prefix.last_request_at):
            return "cold"
        if sharing.nears_limit(prefix.tokens, history.compacts_at, marker.refused_tokens):
            return "context-full"
        if sharing.selects_another_model(prefix, marker.model or parent.settings.model):
            return "model"
        return None

    async def _tail(self, marker: Marker, tail_chars: int, clip: int) -> History:
        return await self._host.history(
            marker.parent_id,
            through_seq=marker.inheritance.through_seq,
            reader_id=marker.session_id,
            tail_chars=tail_chars,
            # The host counts UTF-16 units, so a clipped entry must be too long even in pairs.
            clip=2 * clip,
            skip=_NOT_CONVERSATION,
        )
