"""How often a handoff may happen. A place is reserved on disk before anything is done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from anyio import to_thread

from aux_chat import Record, Refusal
from handoff.config import Config
from handoff.folder import DamagedError, Folder
from handoff.record import CLOCK_SKEW_MS, Trigger

_FILE = "handoff-budget.json"
_KEPT = 200
_MINUTE = 60_000
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR


class Use(Record):
    at: int
    source_session: str | None = None
    trigger: Trigger | Literal["unknown"] = "switch"
    """`unknown` stands for a damaged file, and uses up every limit."""
    new_session_id: str | None = None
    seq: int | None = None
    handoff_chars: int | None = None


class _Budget(Record):
    records: list[Use]


@dataclass(frozen=True)
class Limit:
    code: Literal["source-cooldown", "budget"]
    most: int
    window_ms: int
    counts: Trigger | None = None
    """None counts every handoff, whatever set it off."""

    def free_at(self, uses: Sequence[Use], source_id: str | None) -> int:
        """Returns the time from which there is room for one more."""
        times: list[int] = []
        for use in uses:
            same_source = source_id is not None and use.source_session == source_id
            if use.trigger == "unknown":
                times += [use.at] * self.most
            elif self.counts in (None, use.trigger) and (self.code == "budget" or same_source):
                times.append(use.at)
        return sorted(times)[-self.most] + self.window_ms if len(times) >= self.most else 0

    def refusal(self, wait_ms: int) -> Refusal:
        scope = "in all" if self.code == "budget" else "from one session"
        reason = (
            f"at most {self.most} {scope} in {self.window_ms / _MINUTE:g} minutes; "
            f"there is room again in {wait_ms // 1000 + 1} s"
        )
        return Refusal(self.code, reason, status=429, reason=self.code)


class Limits:
    def __init__(self, folder: Folder, config: Config, now_ms: Callable[[], int]) -> None:
        self._folder = folder
        self._now_ms = now_ms
        self._by_trigger: dict[Trigger, list[Limit]] = {
            "person": [],
            "threshold": [
                Limit("source-cooldown", 1, config.cooldown_ms),
                Limit("budget", config.global_max_per_window, config.global_window_ms),
            ],
            "hand": [Limit("budget", 2, _HOUR, "hand"), Limit("budget", 8, _DAY, "hand")],
            "switch": [
                Limit("source-cooldown", 1, 30 * _MINUTE, "switch"),
                Limit("budget", 3, _HOUR, "switch"),
            ],
        }
        self._longest_window_ms = max(_DAY, config.cooldown_ms, config.global_window_ms)

    async def check(self, trigger: Trigger, source_id: str | None) -> None:
        """Raises a `Refusal` if a limit is used up."""
        self._check(trigger, source_id, await to_thread.run_sync(self._read))

    async def reserve(self, trigger: Trigger, source_id: str | None, successor_id: str) -> None:
        """Takes a place, or raises a `Refusal`. A repeat moves the place to now."""

        def reserve() -> None:
            with self._folder.locked():
                others = self._read(without=successor_id)
                self._check(trigger, source_id, others)
                self._write([*others, Use(self._now_ms(), source_id, trigger, successor_id)])

        await to_thread.run_sync(reserve)

    async def release(self, successor_id: str) -> None:
        def release() -> None:
            with self._folder.locked():
                self._write(self._read(without=successor_id))

        await to_thread.run_sync(release)

    def _check(self, trigger: Trigger, source_id: str | None, uses: list[Use]) -> None:
        for limit in self._by_trigger[trigger]:
            if (wait_ms := limit.free_at(uses, source_id) - self._now_ms()) > 0:
                raise limit.refusal(wait_ms)

    def _read(self, without: str = "") -> list[Use]:
        now = self._now_ms()
        try:
            budget = self._folder.read(_FILE, _Budget) or _Budget([])
        except DamagedError as damaged:
            budget = _Budget([Use(damaged.modified_ms, trigger="unknown")])
        return [
            use
            for use in budget.records
            if use.new_session_id != without and use.at < now + CLOCK_SKEW_MS
        ]

    def _write(self, uses: list[Use]) -> None:
        """Stores the latest uses, and every older one that a limit can still count."""
        since = self._now_ms() - self._longest_window_ms
        counted = [use for use in uses[:-_KEPT] if use.at > since]
        self._folder.write(_FILE, _Budget([*counted, *uses[-_KEPT:]]), durable=True)
