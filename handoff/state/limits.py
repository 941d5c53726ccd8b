"""How often a handoff may happen. A place is reserved on disk before anything is done."""

from dataclasses import dataclass
from typing import Literal

from aux_chat import Record, Refusal
from handoff.config import Config
from handoff.state.folder import DamagedError, Folder, now_ms

Trigger = Literal["person", "threshold", "hand", "switch"]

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

    def free_at(self, uses: list[Use], source_id: str | None) -> int:
        """When there is room for one more."""
        times: list[int] = []
        for use in uses:
            same_source = source_id is not None and use.source_session == source_id
            if use.trigger == "unknown":
                times += [use.at] * self.most
            elif self.counts in (None, use.trigger) and (self.code == "budget" or same_source):
                times.append(use.at)
        return sorted(times)[-self.most] + self.window_ms if len(times) >= self.most else 0


class Limits:
    def __init__(self, folder: Folder, config: Config) -> None:
        self._folder = folder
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
        self._memory_ms = max(_DAY, config.cooldown_ms, config.global_window_ms)

    def check(self, trigger: Trigger, source_id: str | None) -> None:
        self._check(trigger, source_id, self._uses())

    def reserve(self, trigger: Trigger, source_id: str | None, successor_id: str) -> None:
        """Reserving again for the same successor moves its place to now."""
        with self._folder.locked():
            others = [use for use in self._uses() if use.new_session_id != successor_id]
            self._check(trigger, source_id, others)
            self._write([*others, Use(now_ms(), source_id, trigger, successor_id)])

    def release(self, successor_id: str) -> None:
        with self._folder.locked():
            self._write([use for use in self._uses() if use.new_session_id != successor_id])

    def _check(self, trigger: Trigger, source_id: str | None, uses: list[Use]) -> None:
        for limit in self._by_trigger[trigger]:
            if (wait_ms := limit.free_at(uses, source_id) - now_ms()) > 0:
                scope = "in all" if limit.code == "budget" else "from one session"
                reason = (
                    f"at most {limit.most} {scope} in {limit.window_ms / _MINUTE:g} minutes; "
                    f"there is room again in {wait_ms // 1000 + 1} s"
                )
                raise Refusal(limit.code, reason, status=429, reason=limit.code)

    def _uses(self) -> list[Use]:
        try:
            budget = self._folder.read(_FILE, _Budget)
        except DamagedError as damaged:
            uses = [Use(damaged.modified_ms, trigger="unknown")]
            self._write(uses)
            return uses
        return budget.records if budget else []

    def _write(self, uses: list[Use]) -> None:
        """However many follow it, a use stays for as long as a limit can count it."""
        counted = [use for use in uses[:-_KEPT] if use.at > now_ms() - self._memory_ms]
        self._folder.write(_FILE, _Budget([*counted, *uses[-_KEPT:]]), durable=True)
