"""Stores handoffs, one file each. Anyone may read it; only the runner writes."""

from collections.abc import Callable, Sequence

from anyio import to_thread
from msgspec.structs import replace

from handoff.folder import Folder
from handoff.record import FORMAT, Handoff, State

_KEPT = 50


class Journal:
    def __init__(self, folder: Folder, now_ms: Callable[[], int]) -> None:
        self._folder = folder
        self._now_ms = now_ms

    async def all(self) -> list[Handoff]:
        """Returns every handoff, oldest first."""
        return oldest_first(await to_thread.run_sync(self._read_all), self._now_ms())

    async def of_source(self, source_id: str | None) -> list[Handoff]:
        return [each for each in await self.all() if source_id and each.source_id == source_id]

    async def get(self, successor_id: str) -> Handoff | None:
        return await to_thread.run_sync(self._folder.read_if_sound, _name(successor_id), Handoff)

    async def save(self, handoff: Handoff) -> None:
        # If a power cut undid this one, a second successor could be made.
        durable = handoff.state is State.SWITCHING
        current = replace(handoff, format=FORMAT)
        name = _name(handoff.successor_id)
        await to_thread.run_sync(lambda: self._folder.write(name, current, durable=durable))

    async def remove(self, handoff: Handoff) -> None:
        await to_thread.run_sync(self._folder.remove, _name(handoff.successor_id))

    async def prune(self, handoffs: Sequence[Handoff]) -> None:
        """Removes the oldest of these that have nothing left to do, and sets damaged ones aside."""
        for handoff in handoffs[:-_KEPT]:
            is_over = handoff.state in (State.DONE, State.CANCELLED, State.EXPIRED)
            has_work = handoff.archive_source or handoff.diary_due
            if is_over and not has_work and not handoff.is_pending(self._now_ms()):
                await self.remove(handoff)
        for name in self._folder.damaged.copy():
            if name.startswith("journal/"):
                await to_thread.run_sync(self._folder.remove, name)

    async def warnings(self) -> list[str]:
        """Names the damaged files in the state folder."""
        return await to_thread.run_sync(self._folder.warnings)

    def _read_all(self) -> list[Handoff]:
        names = (_name(path.stem) for path in (self._folder.path / "journal").glob("*.json"))
        return [found for name in names if (found := self._folder.read_if_sound(name, Handoff))]


def oldest_first(handoffs: Sequence[Handoff], now_ms: int) -> list[Handoff]:
    return sorted(handoffs, key=lambda each: (-each.age_ms(now_ms), each.at))


def dated(handoffs: Sequence[Handoff], at: str) -> Handoff | None:
    """Finds the handoff that a caller knows by its `at`, and may acknowledge."""
    known = (each for each in handoffs if each.has_outcome or each.state is State.SWITCHING)
    return next((each for each in known if each.at == at), None)


def _name(successor_id: str) -> str:
    return f"journal/{successor_id}.json"
