"""Start-up: sweeps what a crash left, finishes what was begun, and takes back what is alive."""

from loguru import logger

from aux_chat import HostError, hookimpl
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.markers import Marker


class Recovery:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats

    @hookimpl
    async def start(self) -> None:
        found = self._chats.markers.all()
        # All rules first: there may not be time for all the rest.
        for marker in found:
            await self._chats.enforce(marker)
        for marker in found:
            try:
                if marker.state == "keeping":
                    await self._chats.keep(marker)
                elif not marker.kept:
                    await self._resume_or_sweep(marker)
            except (HostError, OSError) as error:
                logger.warning("{} is left for the next start: {}", marker.session_id, error)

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
        elif session and session.id in chats.host.live_at_start and marker.state == "open":
            await (chats.hide if chats.hides else chats.unhide)(marker.session_id)
            await chats.publish(marker)
        else:
            await self._sweep(marker)

    async def _sweep(self, marker: Marker) -> None:
        try:
            await self._chats.destroy(marker)
        except HostError as error:
            if error.code != "SessionAlreadyOwnedError":
                raise
            logger.info("{} is open in another host", marker.session_id)
