"""Writes the archive entries that the journal holds, also those that an earlier run left."""

import anyio
from loguru import logger

from handoff.config import Config
from handoff.memory.archive import Archive
from handoff.state.journal import Handoff, Journal


class Archiving:
    def __init__(self, config: Config, journal: Journal, archive: Archive) -> None:
        self._allowed = config.archive_on_handoff and not config.dry_run
        self._journal = journal
        self._archive = archive
        self._lock = anyio.Lock()

    async def finish_earlier(self) -> None:
        async with self._lock:
            for seen in self._journal.all():
                if seen.state == "done" and seen.archive_due and self._allowed:
                    number, warnings = await self._archive.write(seen.archive_due)
                    if number is None:
                        logger.warning("{}", *warnings)
                    elif handoff := self._journal.get(seen.successor_id):
                        handoff.diary_number, handoff.archive_due = number, None
                        self._journal.save(handoff)

    async def write(self, handoff: Handoff) -> None:
        """Notes the outcome in `handoff`. An entry that could not be written stays due."""
        if handoff.archive_due and self._allowed:
            await self.finish_earlier()
            handoff.diary_number, warnings = await self._archive.write(handoff.archive_due)
            handoff.warnings += warnings
            if handoff.diary_number is not None:
                handoff.archive_due = None
