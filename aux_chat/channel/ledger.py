"""Remembers the results of operations, so that a retry gets the first one again."""

from collections.abc import Awaitable, Callable, Mapping

from aux_chat.toolkit.concurrency import Locks

CAPACITY = 1024


class Ledger:
    """Holds the latest successes. `back_up` hears of each change, with None for a removal."""

    def __init__(
        self,
        entries: Mapping[str, str],
        back_up: Callable[[str, str | None], None],
    ) -> None:
        self._results = dict(entries)
        self._back_up = back_up
        self._locks = Locks()

    async def once(self, key: str, run: Callable[[], Awaitable[str]]) -> str:
        """Runs an operation once. A call that overlaps another runs only if that one failed."""
        async with self._locks[key]:
            if key in self._results:
                return self._results[key]
            result = self._results[key] = await run()
            self._back_up(key, result)
            if len(self._results) > CAPACITY:
                oldest = next(iter(self._results))
                del self._results[oldest]
                self._back_up(oldest, None)
            return result
