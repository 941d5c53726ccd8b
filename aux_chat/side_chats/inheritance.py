"""Reads the parent: once at init to freeze what is inherited, and again to log the mirror."""

from loguru import logger

from aux_chat import History, Host, HostError, Session
from aux_chat.side_chats import mirror, sharing
from aux_chat.side_chats.config import Config
from aux_chat.side_chats.contract import Inherited, Obstacle
from aux_chat.side_chats.markers import Inheritance, Marker

_NOT_CONVERSATION = (*sharing.STANDING_KINDS, "time-context", "tool-registry")


async def inherit(
    host: Host, config: Config, marker: Marker, parent: Session, kept_parent: Marker | None
) -> Inherited:
    """Fills in the marker's inheritance, and its forecast of whether the prefix is shared."""
    if not config.mirror_history:
        marker.obstacle = "off"
        return mirror.NOTHING
    frozen = marker.inheritance = Inheritance(max_chars=config.mirror_max_chars)
    base = kept_parent.inheritance if kept_parent and kept_parent.shared.active else Inheritance()
    pick = (*sharing.STANDING_KINDS, mirror.KIND) if base.prefix else sharing.STANDING_KINDS
    try:
        history = await _read(host, marker, frozen.max_chars, frozen.max_chars, pick)
    except HostError as error:
        logger.warning("cannot read the history of {}: {}", parent.id, error)
        marker.obstacle = "unreadable"
        frozen.digest, inherited = mirror.digest(History(0, 0, 0, [], [], []), frozen.max_chars)
        return inherited

    frozen.through_seq = history.through_seq
    frozen.prefix = sharing.freeze(parent, history, base.prefix, base.digest)
    if planned := mirror.transcript(history, frozen.max_chars):
        _, inherited = planned
    else:
        # One character more than is kept, so that the digest can mark the cut.
        starts = await _read(host, marker, mirror.DIGEST_CHARS, mirror.DIGEST_ENTRY_CHARS + 1)
        frozen.digest, inherited = mirror.digest(starts, frozen.max_chars)
    marker.obstacle = _forecast(config, frozen.prefix, parent, history, inherited, host.now_ms())
    return inherited


async def mirror_text(host: Host, marker: Marker) -> str | None:
    if marker.result is None or marker.result.downgrade != "full":
        return None
    limit = marker.inheritance.max_chars
    planned = mirror.transcript(await _read(host, marker, limit, limit), limit)
    return planned[0] if planned else None


def is_cold(config: Config, inherited: Inherited, idle_ms: int) -> bool:
    """Whether the cache has probably expired, and the history would cost more than the mirror."""
    return inherited.truncated and idle_ms > config.share_max_idle_ms


def _forecast(
    config: Config,
    prefix: sharing.Prefix | None,
    parent: Session,
    history: History,
    inherited: Inherited,
    now_ms: int,
) -> Obstacle | None:
    if not config.share_prefix:
        return "off"
    if prefix is None:
        return "empty"
    if is_cold(config, inherited, now_ms - prefix.last_request_at):
        return "cold"
    if sharing.nears_compaction(prefix.tokens, history.compacts_at):
        return "context-full"
    if sharing.selects_another_model(prefix, parent.settings.model):
        return "model"
    return None


async def _read(
    host: Host, marker: Marker, tail_chars: int, clip: int, pick: tuple[str, ...] = ()
) -> History:
    return await host.history(
        marker.parent_id,
        through_seq=marker.inheritance.through_seq,
        reader_id=marker.session_id,
        tail_chars=tail_chars,
        # The host counts UTF-16 units, so a clipped entry must be too long even if all are pairs.
        clip=2 * clip,
        skip=_NOT_CONVERSATION,
        pick=pick,
    )
