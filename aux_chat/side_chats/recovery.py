"""Start-up: sweeps what a crash left, finishes what was begun, and takes back what is alive."""

from collections.abc import Iterator
from contextlib import contextmanager

from loguru import logger

from aux_chat import HostError, Refusal, hookimpl
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.keeping import Keeping
from aux_chat.side_chats.markers import Marker


class Recovery:
    def __init__(self, chats: Chats, keeping: Keeping) -> None:
        self._chats = chats
        self._keeping = keeping

    @hookimpl
    async def start(self) -> None:
        chats = self._chats
        found = chats.markers.all()
        # All rules first: there may not be time for all the rest.
        for marker in found:
            await chats.enforce(marker)
        # A Keep may have to wait for the chats that are swept.
        for marker in sorted(found, key=lambda each: each.kept):
            with _left_on_failure(marker.session_id):
                if marker.kept:
                    await self._keeping.finish(marker)
                else:
                    await self._resume_or_sweep(marker)
        for session_id in chats.markers.ids():
            with _left_on_failure(session_id):
                await chats.reveal_if_damaged(session_id)

    async def _resume_or_sweep(self, marker: Marker) -> None:
        chats = self._chats
        try:
            session = await chats.host.describe(marker.session_id)
        except HostError as error:
            if error.code != "SESSION_QUERY_CORRUPT_SESSION":
                raise
            session = None
        if session and marker.is_outgrown_by(session):
            await chats.disown(marker)
        elif marker.unattended:  # Its caller was cut off when the last sidecar ended.
            await self._sweep(marker)
        elif session and session.id in chats.host.live_at_start and marker.state == "open":
            await (chats.hide if chats.hides else chats.unhide)(marker.session_id)
            await chats.publish(marker)
        elif session and _outlasts_a_restart(marker):
            await (chats.hide if chats.hides else chats.unhide)(marker.session_id)
        else:
            await self._sweep(marker)

    async def _sweep(self, marker: Marker) -> None:
        try:
            await self._chats.destroy(marker)
        except HostError as error:
            if error.code != "SessionAlreadyOwnedError":
                raise
            logger.info("{} is open in another host", marker.session_id)


def _outlasts_a_restart(marker: Marker) -> bool:
    is_open = marker.state == "open" and marker.closes_at is None
    return is_open and marker.resumable and marker.is_used


@contextmanager
def _left_on_failure(session_id: str) -> Iterator[None]:
    try:
        yield
    except (HostError, Refusal, OSError) as error:
        logger.warning("{} is left for later: {}", session_id, error)
