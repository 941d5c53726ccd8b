"""Reads chains from the host. Each log is read once, held in bounded memory, and extended."""

import os
from contextlib import suppress
from dataclasses import dataclass, field

import anyio
from loguru import logger

from aux_chat import App, HostError, hookimpl
from handoff.history.chain import Chain, Part
from handoff.history.entries import Text, ToolUse
from handoff.history.link import Link
from handoff.history.log import Log
from handoff.history.reader import Attachment, Call, Exit, Found, Reader

MAX_CHAIN = 100
MAX_BYTES = 256 * 2**20

_IDLE_SECONDS = 30 * 60


@dataclass
class _Held:
    log: Log
    reader: Reader = field(default_factory=Reader)
    lock: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))
    file: str = ""
    used_at: float = 0


class Histories:
    def __init__(self, app: App, max_bytes: int = MAX_BYTES) -> None:
        self._app = app
        self._max_bytes = max_bytes
        self._held: dict[str, _Held] = {}

    async def chain(self, session_id: str) -> Chain:
        """Returns a session with its predecessors. A side chat's predecessor is its parent."""
        log = await self._read(session_id, None)
        newest_first, missing = [(log, log.next_seq - 1)], None
        while earlier := await self._predecessor(log):
            earlier_id, through_seq = earlier
            try:
                if len(newest_first) == MAX_CHAIN:
                    raise HostError(f"a chain is read back for {MAX_CHAIN} sessions at most")
                log = await self._read(earlier_id, through_seq)
            except HostError as error:
                logger.info("the chain of {} ends at {}: {}", session_id, earlier_id, error)
                missing = earlier_id
                break
            newest_first.append((log, through_seq))
        self._trim()
        return Chain(_numbered(newest_first[::-1]), missing)

    async def mask(self, text: str) -> str:
        """Passes text through the `handoff_text` hook. All that a chain holds has been."""
        return await self._app.filter_text("handoff_text", text) if text else text

    @hookimpl(optionalhook=True)
    def after_aux_end(self, session_id: str) -> None:
        self._held.pop(session_id, None)

    @hookimpl
    def log_replaced(self, session_id: str) -> None:
        self._held.pop(session_id, None)
        for held in self._held.values():
            held.log.source_left_at = None

    @hookimpl
    async def run(self) -> None:
        while True:
            await anyio.sleep(_IDLE_SECONDS / 10)
            self._trim()

    async def _predecessor(self, log: Log) -> tuple[str, int] | None:
        if log.link:
            return log.link.session_id, await self._where_left(log, log.link)
        origin = await self._app.origin(log.session_id)
        if origin and origin.through_seq is not None:
            return origin.parent_id, origin.through_seq
        return None

    async def _where_left(self, log: Log, link: Link) -> int:
        """Finds the handoff's own record in the source's log.

        The position in the link serves only without one, since an upgrade of DSH renumbers logs.
        """
        if log.source_left_at is None:
            with suppress(HostError):  # The read that follows fails too, and the chain says so.
                source = await self._read(link.session_id, None)
                log.source_left_at = source.first_exit_since(log.linked_at)
        return link.through_seq if log.source_left_at is None else log.source_left_at

    async def _read(self, session_id: str, through_seq: int | None) -> Log:
        held = self._held.get(session_id)
        # What was read of a session must not outlast its deletion.
        if held is None or (held.file and not os.path.exists(held.file)):  # noqa: ASYNC240, PTH110
            held = self._held[session_id] = _Held(Log(session_id))
        held.used_at = anyio.current_time()
        async with held.lock:
            if through_seq is None or through_seq >= held.log.next_seq:
                await self._extend(held, through_seq)
        return held.log

    async def _extend(self, held: _Held, through_seq: int | None) -> None:
        log, reader = held.log, held.reader
        pages = self._app.host.log_pages(
            log.session_id, reader.event_types, log.next_seq, through_seq
        )
        async for page in pages:
            # Each event is added whole or not at all, so a read that fails can be taken up again.
            for event in page.events:
                found = [await self._finish(each) for each in reader.read(event)]
                for each in found:
                    _add(log, each, event.time)
                log.started_at = log.started_at or event.time
                log.next_seq = event.seq + 1
            log.next_seq, held.file = page.next_seq, page.file

    async def _finish(self, found: Found) -> Text | Call | Link | Exit:
        """Resolves an attachment's path, and masks every text."""
        if isinstance(found, Attachment):
            block = found.block
            path = await self._app.host.attachment_path(block.type, block.attachment)
            name = (block.attachment or {}).get("name") or block.type
            found = Text(found.seq, "attachment", f"{name}: {path}" if path else name)
        if isinstance(found, Text):
            about = await self.mask(found.about) if found.kind == "answer" else found.about
            return Text(found.seq, found.kind, await self.mask(found.text.strip()), about)
        if isinstance(found, Call):
            found.subject = await self.mask(found.subject)
            found.arguments = await self.mask(found.arguments)
            found.output = await self.mask(found.output)
        return found

    def _trim(self) -> None:
        """Drops the logs that are long unused, and the least recently used beyond the limit."""
        size, oldest = 0, anyio.current_time() - _IDLE_SECONDS
        for held in sorted(self._held.values(), key=lambda each: -each.used_at):
            size += held.log.size
            if size > self._max_bytes or held.used_at < oldest:
                del self._held[held.log.session_id]


def _add(log: Log, found: Text | Call | Link | Exit, time: int) -> None:
    if isinstance(found, Link):
        log.link, log.linked_at = found, time
    elif isinstance(found, Exit):
        log.exits.append((time, found.seq))
    elif isinstance(found, Call):
        texts = found.subject, found.arguments, found.output
        entry = ToolUse.of(found.seq, found.tool, *texts, failed=found.failed)
        log.add(entry, sum(map(len, texts)))
        if found.changed_path:
            log.changes.setdefault(found.changed_path, []).append(found.seq)
    elif found.text or found.kind == "ending":
        log.add(found, len(found.text))


def _numbered(logs: list[tuple[Log, int]]) -> tuple[Part, ...]:
    parts: list[Part] = []
    for log, through_seq in logs:
        # The oldest log that can be read may have had predecessors.
        first = (log.link.number or 2) if log.link else 1
        parts.append(Part(parts[-1].number + 1 if parts else first, log, through_seq))
    return tuple(parts)
