"""Keeps work apart, or runs it side by side."""

from collections.abc import Awaitable, Hashable
from typing import Any
from weakref import WeakValueDictionary

import anyio


class Locks:
    """One lock for each key, kept only while it is in use."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, anyio.Lock] = WeakValueDictionary()

    def __getitem__(self, key: Hashable) -> anyio.Lock:
        return self._locks.setdefault(key, anyio.Lock(fast_acquire=True))


async def together(*work: Awaitable[Any]) -> list[Any]:
    """Runs the work side by side, and returns the results in order.

    An error is raised only once all are done, since the host would carry on with a cancelled call
    while the caller cleans up after it.
    """
    results: list[Any] = [None] * len(work)
    errors: list[Exception] = []

    async def run(index: int) -> None:
        try:
            results[index] = await work[index]
        except Exception as error:
            errors.append(error)

    async with anyio.create_task_group() as tasks:
        for index in range(len(work)):
            tasks.start_soon(run, index)
    if errors:
        raise errors[0]
    return results
