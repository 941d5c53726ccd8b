"""One lock for each key, kept only while it is in use."""

from collections.abc import Hashable
from weakref import WeakValueDictionary

import anyio


class Locks:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, anyio.Lock] = WeakValueDictionary()

    def __getitem__(self, key: Hashable) -> anyio.Lock:
        return self._locks.setdefault(key, anyio.Lock(fast_acquire=True))
