"""Reads the log file of a session that is not open.

DSH would decode the whole file on its only thread, and so hold up every other session. The adapter
names a file only if it has the format that is read here: see `storedLogFile` in `internals.js`.
"""

import io
from collections.abc import Collection, Generator
from pathlib import Path

import msgspec
import zstandard

from aux_chat.host.link import HostError
from aux_chat.host.records import LogPage, RawEvent
from aux_chat.toolkit import decode_json

_PAGE_BYTES = 2**19


def read_pages(
    file: str, types: Collection[str], from_seq: int, through_seq: int | None
) -> Generator[LogPage, None, None]:
    """Yields the events of those types. Raises `HostError` if the file is gone or damaged."""
    try:
        # Not read bit by bit, since Windows could not delete the session meanwhile.
        compressed = io.BytesIO(Path(file).read_bytes())
        with zstandard.open(compressed, "rb") as frames, io.BufferedReader(frames) as lines:
            lines.readline()  # The first line is the session's header.
            while batch := lines.readlines(_PAGE_BYTES):
                # A host that was killed while writing leaves half a line.
                events = [decode_json(line, RawEvent) for line in batch if line.endswith(b"\n")]
                in_range = [
                    event
                    for event in events
                    if event.seq >= from_seq and (through_seq is None or event.seq <= through_seq)
                ]
                if in_range:
                    wanted = [event for event in in_range if event.type in types]
                    yield LogPage(wanted, next_seq=in_range[-1].seq + 1, file=file)
    except (OSError, zstandard.ZstdError, msgspec.DecodeError) as error:
        raise HostError(f"the log cannot be read: {type(error).__name__}") from None
