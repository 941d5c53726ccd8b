"""The keys under `handoff:`. Those of dsh-auto-handoff keep their names and defaults."""

from functools import partial
from typing import Annotated, ClassVar

from msgspec import Meta

from aux_chat import Choice, Payload, label

_Count = Annotated[int, Meta(ge=0)]

MAX_TASK_CHARS = 20_000
DEFAULT_TRIGGER_RATIO = 0.65

_WINDOW_MS = 600_000
_MAX_PER_WINDOW = 2

_advanced = partial(label, advanced=True)

_WHEN_FULL = Choice(
    label(
        "When the context fills",
        "上下文快满时",
        hint="While this is “Offer a handoff”, nothing is written to a memory archive either.",
        zh_hint="选择“提示我交接”时，也不会写入记忆档案。",
    ),
    [
        (label("Offer a handoff", "提示我交接"), {"dryRun": True}),
        (label("Hand off", "自动交接"), {"dryRun": False, "autoTrigger": False}),
        (
            label("Let the model wrap up", "让模型收尾后交接"),
            {"dryRun": False, "autoTrigger": True},
        ),
    ],
)


class Config(Payload):
    LABEL: ClassVar = label("Handoff", "交接")
    CHOICES: ClassVar = [_WHEN_FULL]

    dry_run: bool = True
    auto_trigger: bool = False
    trigger_ratio: Annotated[
        float,
        Meta(ge=0, le=1),
        label(
            "How full the context must be",
            "上下文达到多满时",
            hint="A share of the model's window, from 0 to 1.",
            zh_hint="占模型窗口的比例，0 到 1。",
        ),
    ] = DEFAULT_TRIGGER_RATIO
    brief_max_chars: Annotated[
        Annotated[int, Meta(ge=0, le=1_000_000)] | None,
        label(
            "Most characters in the briefing",
            "简报的最大字数",
            hint="Leave it empty for about 5% of the model's window. 0 sends no briefing.",
            zh_hint="留空则约为模型窗口的 5%。0 表示不发送简报。",
        ),
    ] = None
    summarize: Annotated[
        bool,
        label(
            "Add the model's own notes to the briefing",
            "在简报中加入模型自己的笔记",
            hint="This costs one model request for each handoff.",
            zh_hint="每次交接会多一次模型请求。",
        ),
    ] = False
    archive_source: Annotated[bool, label("Archive the old session", "交接后归档旧会话")] = False

    summary_model: Annotated[
        str, _advanced("Model for the notes, if not the session's", "写笔记的模型（留空则同会话）")
    ] = ""
    summary_timeout_ms: Annotated[
        int,
        Meta(ge=1, le=100_000),
        _advanced("Time allowed for the notes, in milliseconds", "等待笔记的时间（毫秒）"),
    ] = 60_000
    handoff_max_chars: Annotated[
        int, _advanced("Most characters in the first prompt", "第一条提示的最大字数")
    ] = 1200
    min_turns: Annotated[
        _Count, _advanced("Fewest turns before a handoff is due", "至少几轮之后才考虑交接")
    ] = 3
    cooldown_ms: Annotated[
        _Count,
        _advanced(
            "Pause between a session's handoffs, in milliseconds", "同一会话两次交接的间隔（毫秒）"
        ),
    ] = 180_000
    global_max_per_window: Annotated[
        int, _advanced("Most automatic handoffs in one period", "一个周期内最多自动交接几次")
    ] = _MAX_PER_WINDOW
    global_window_ms: Annotated[
        int, _advanced("Length of that period, in milliseconds", "该周期的长度（毫秒）")
    ] = _WINDOW_MS
    live_keyword: Annotated[str, _advanced("Message that hands off", "触发交接的消息")] = "换会话"
    drill_keyword: Annotated[
        str, _advanced("Message that shows what would be sent", "触发演练的消息")
    ] = "#交接演练"

    archive_on_handoff: Annotated[
        bool, _advanced("Write each handoff to a memory archive", "把每次交接写入记忆档案")
    ] = False
    root: Annotated[str, _advanced("Folder of the memory archive", "记忆档案的文件夹")] = ""
    sandbox_root: Annotated[
        str | None, _advanced("Folder of its copy for drills", "演练用副本的文件夹")
    ] = None
    device: Annotated[str, _advanced("This device's name in entries", "条目中的设备名")] = "【PC】"
    time_offset_hours: Annotated[
        float,
        Meta(ge=-24, le=24),
        _advanced("Hours added to the time in entries", "条目时间的偏移（小时）"),
    ] = 0
    legacy_device: Annotated[
        str, _advanced("Device of old entries that name none", "未标设备的旧条目算作哪台设备")
    ] = ""
    legacy_boundary: Annotated[
        str, _advanced("Date before which entries count as old", "此日期之前的条目算作旧条目")
    ] = ""

    def __post_init__(self) -> None:
        # No value turns the cap off: it is what stops handoffs from setting each other off.
        if self.global_window_ms <= 0:
            self.global_window_ms = _WINDOW_MS
        if self.global_max_per_window <= 0:
            self.global_max_per_window = _MAX_PER_WINDOW

    @property
    def asks_the_model(self) -> bool:
        return self.auto_trigger and not self.dry_run
