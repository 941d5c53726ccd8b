"""Names the plugin behind two faults that raise nothing: printing, and blocking the process."""

import asyncio
import io
import sys
import threading
import time
import traceback
from collections.abc import Callable
from importlib.metadata import EntryPoint
from types import FrameType

from aux_chat.channel.loading import is_ours
from aux_chat.channel.problems import problems

_BEAT_SECONDS = 1
_BLOCKED_SECONDS = 2
"""Well before the adapter ends the process."""


class Watchdog:
    def __init__(self, plugins: list[EntryPoint]) -> None:
        self._by_package = {
            each.module.partition(".")[0]: each.name for each in plugins if not is_ours(each)
        }

    def start(self, mark_blocking: Callable[[str, bool], None]) -> None:
        """Starts watching. Another thread calls `mark_blocking` when a block begins and ends."""
        if self._by_package:
            sys.stdout = _Printed(self._on_print)
            loop = asyncio.get_running_loop()
            threading.Thread(target=self._watch, args=(loop, mark_blocking), daemon=True).start()

    def _culprit(self, frame: FrameType) -> str | None:
        modules = (each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame))
        return next(
            filter(None, (self._by_package.get(m.partition(".")[0]) for m in modules)), None
        )

    def _on_print(self) -> None:
        if plugin := self._culprit(sys._getframe()):
            problems.report(plugin, "prints to stdout", "Harmless, but it should use a logger.")

    def _watch(self, loop: asyncio.AbstractEventLoop, mark: Callable[[str, bool], None]) -> None:
        while not loop.is_closed():
            beat = threading.Event()
            loop.call_soon_threadsafe(beat.set)
            if not beat.wait(_BLOCKED_SECONDS):
                plugin = self._culprit(sys._current_frames()[threading.main_thread().ident or 0])
                if plugin:
                    mark(plugin, True)
                    problems.report(plugin, "blocks the process", "It must await, or use a thread.")
                    beat.wait()
                    mark(plugin, False)
            time.sleep(_BEAT_SECONDS)


class _Printed(io.TextIOWrapper):
    """Descriptor 1, which by now leads to stderr."""

    def __init__(self, on_write: Callable[[], None]) -> None:
        super().__init__(io.FileIO(1, "w", closefd=False), encoding="utf-8", write_through=True)
        self._on_write = on_write

    def write(self, text: str, /) -> int:
        self._on_write()
        return super().write(text)
