"""The keys under `handoff:`. Those of dsh-auto-handoff keep their names and defaults."""

from typing import Annotated

from msgspec import Meta

from aux_chat import Payload

_Count = Annotated[int, Meta(ge=0)]

MAX_TASK_CHARS = 20_000
DEFAULT_TRIGGER_RATIO = 0.65

_WINDOW_MS = 600_000
_MAX_PER_WINDOW = 2


class Config(Payload):
    dry_run: bool = True
    auto_trigger: bool = False
    trigger_ratio: Annotated[float, Meta(ge=0, le=1)] = DEFAULT_TRIGGER_RATIO
    min_turns: _Count = 3
    cooldown_ms: _Count = 180_000
    global_window_ms: int = _WINDOW_MS
    global_max_per_window: int = _MAX_PER_WINDOW
    handoff_max_chars: int = 1200
    brief_max_chars: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None
    """None follows the successor's window."""
    live_keyword: str = "换会话"
    drill_keyword: str = "#交接演练"
    archive_source: bool = False
    summarize: bool = False
    summary_model: str = ""
    summary_timeout_ms: Annotated[int, Meta(ge=1, le=100_000)] = 60_000

    archive_on_handoff: bool = False
    root: str = ""
    sandbox_root: str | None = None
    device: str = "【PC】"
    time_offset_hours: Annotated[float, Meta(ge=-24, le=24)] = 0
    legacy_device: str = ""
    legacy_boundary: str = ""

    # Accepted, with nothing left to do.
    summarize_always: bool = False
    gateway_base: str = "http://127.0.0.1:3080"

    def __post_init__(self) -> None:
        # No value turns the cap off: it is what stops handoffs from setting each other off.
        if self.global_window_ms <= 0:
            self.global_window_ms = _WINDOW_MS
        if self.global_max_per_window <= 0:
            self.global_max_per_window = _MAX_PER_WINDOW

    @property
    def asks_the_model(self) -> bool:
        return self.auto_trigger and not self.dry_run
