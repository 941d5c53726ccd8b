"""What the open pages show, and where they hold unsent text, as they have reported it."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass

EVERY_SESSION = "*"
BRIEFLY_MS = 15_000
"""Three times the interval at which a page that is in front repeats its report."""


@dataclass(frozen=True)
class _Report:
    drafts: frozenset[str]
    shown: str | None
    since_ms: int
    lasts_ms: int


class Presence:
    def __init__(self, now_ms: Callable[[], int]) -> None:
        self._now_ms = now_ms
        self._reports: dict[Hashable, _Report] = {}

    def report(
        self, window: Hashable, drafts: Collection[str], lasts_ms: int, shown: str | None = None
    ) -> None:
        """Replaces what a window said before. A window that has closed stops counting in time."""
        self._reports = self._current()
        self._reports[window] = _Report(frozenset(drafts), shown, self._now_ms(), lasts_ms)

    def assume_draft(self, session_id: str) -> None:
        self.report(("assumed", session_id), [session_id], BRIEFLY_MS)

    def has_draft(self, session_ids: Collection[str]) -> bool:
        wanted = {EVERY_SESSION, *session_ids}
        return any(report.drafts & wanted for report in self._current().values())

    def is_shown(self, session_id: str) -> bool:
        return any(report.shown == session_id for report in self._current().values())

    def _current(self) -> dict[Hashable, _Report]:
        now = self._now_ms()
        return {
            window: report
            for window, report in self._reports.items()
            if 0 <= now - report.since_ms < report.lasts_ms
        }
