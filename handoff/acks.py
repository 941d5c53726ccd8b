"""A client's word that it has seen a handoff, and the archiving of the source that may follow."""

from loguru import logger

from aux_chat import App, HostError
from handoff.state.fingerprints import fingerprint
from handoff.state.journal import Handoff, Journal
from handoff.state.queue import Queue
from handoff.switch import Switch


class Acks:
    def __init__(self, app: App, journal: Journal, queue: Queue, switch: Switch) -> None:
        self._app = app
        self._journal = journal
        self._queue = queue
        self._switch = switch
        self.to_archive: set[str] = set()
        """The successors whose source is yet to be archived."""

    async def acknowledge(self, seen: Handoff, by: str | None, *, archive: bool) -> None:
        # A page can be here before the switch has written its last.
        async with self._switch.locks[seen.source_id]:
            handoff = self._journal.get(seen.successor_id) or seen
            handoff.archive_source |= (
                archive and handoff.state == "done" and bool(handoff.source_id)
            )
            self._queue.mark_handled(handoff, by)
        if handoff.archive_source:
            await self.archive_source(handoff.successor_id)

    async def archive_source(self, successor_id: str) -> None:
        """If the source is busy, it stays in `to_archive` for another try."""
        self.to_archive.add(successor_id)
        handoff = self._journal.get(successor_id)
        if handoff and not await self._settle_source(handoff):
            return
        self.to_archive.discard(successor_id)
        if handoff:
            handoff.archive_source = False
            self._journal.save(handoff)

    async def _settle_source(self, handoff: Handoff) -> bool:
        host = self._app.host
        try:
            source = await host.describe(handoff.source_id or "")
            if source is None or await host.describe(handoff.successor_id) is None:
                return True
            if handoff.plan and handoff.plan.fingerprint not in ("", fingerprint(source)):
                return True  # It is in use again, and archiving would empty the user's view.
            if await self._app.side_chats(source.id):
                return False
            await host.archive(source.id)
        except HostError as error:
            if error.code == "WorkspaceActiveSessionError":
                return False
            logger.warning("{} was not archived: {}", handoff.source_id, error)
        return True
