"""The sidecar's end of the pipes to the adapter."""

import asyncio
import os
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress

_EXIT_GRACE_SECONDS = 2


class Stdio:
    """Takes stdin and stdout for frames, out of reach of a plugin's `print` or `input`."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def write(self, frame: bytes) -> None:
        with suppress(BrokenPipeError):  # The host is gone, and the input is about to end.
            self._output.write(frame)
            self._output.flush()

    async def lines(self) -> AsyncIterator[bytes]:
        loop = asyncio.get_running_loop()
        queue: asyncio.Queue[bytes] = asyncio.Queue()

        # A thread, because Windows cannot poll a pipe. It never waits for the event loop, so
        # the process ends with the host even if a plugin has blocked that loop.
        def read() -> None:
            for line in self._input:
                loop.call_soon_threadsafe(queue.put_nowait, line)
            loop.call_soon_threadsafe(queue.put_nowait, b"")
            time.sleep(_EXIT_GRACE_SECONDS)
            os._exit(1)

        threading.Thread(target=read, daemon=True).start()
        # A host that is killed while writing leaves half a line.
        while (line := await queue.get()).endswith(b"\n"):
            yield line
