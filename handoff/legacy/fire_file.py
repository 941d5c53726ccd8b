"""`fire-now`: a file that a model or a script makes to say that a session has wrapped up."""

import time
from dataclasses import dataclass
from pathlib import Path

import anyio
from loguru import logger

from aux_chat import SESSION_ID, Refusal, hookimpl
from handoff.triggers.monitor import Monitor
from handoff.triggers.wrap_up import WrapUp

NAME = "fire-now"

_POLL_SECONDS = 0.4
_WRITTEN_AFTER_SECONDS = 0.1


@dataclass(frozen=True)
class FireFile:
    path: Path
    wrap_up: WrapUp
    monitor: Monitor

    @hookimpl
    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            reported = None
            while True:
                try:
                    if (text := self._take()) is not None:
                        tasks.start_soon(self._fire, text)
                except OSError as error:
                    if error.errno != reported:  # It would fail again at every poll.
                        logger.warning("{} cannot be taken: {}", NAME, error)
                    reported = error.errno
                await anyio.sleep(_POLL_SECONDS)

    def _take(self) -> str | None:
        """Removes the file and returns its text, if it is there."""
        try:
            # A shell creates the file first, and writes the id a moment later.
            if 0 <= time.time() - self.path.stat().st_mtime < _WRITTEN_AFTER_SECONDS:
                return None
            with self.path.open("rb") as file:
                start = file.read(4096)
            self.path.unlink()
        except (FileNotFoundError, NotADirectoryError):
            return None
        # Without its zero bytes, PowerShell's UTF-16 reads as ASCII.
        return start.replace(b"\0", b"").decode("ascii", errors="replace")

    async def _fire(self, text: str) -> None:
        named = SESSION_ID.search(text.lower())
        session_id = named[0] if named else self.wrap_up.last_asked or self.monitor.last_active
        try:
            if session_id is None:
                raise Refusal("invalid-request", "it names no session, and none has been active")
            await self.wrap_up.finish(session_id)
        except Exception as error:
            logger.warning("{} was not acted on: {!r}", NAME, error)
