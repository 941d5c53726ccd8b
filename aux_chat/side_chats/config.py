"""The keys at the top level of the `aux-chat` row."""

from typing import Annotated, ClassVar

from msgspec import Meta

from aux_chat import Payload, label


class Config(Payload):
    LABEL: ClassVar = label("Side chats", "侧聊")

    read_only: Annotated[
        bool,
        label(
            "Start side chats read-only",
            "侧聊以只读权限开始",
            hint="Otherwise they have the main chat's permissions.",
            zh_hint="否则沿用主对话的权限。",
        ),
    ] = False
    hide_from_sidebar: Annotated[
        bool, label("Keep side chats out of the session list", "不在会话列表中显示侧聊")
    ] = True
    mirror_history: Annotated[
        bool, label("Let side chats see the main chat", "让侧聊看到主对话的内容")
    ] = True
    share_prefix: Annotated[
        bool,
        label(
            "Share the main chat's whole history",
            "共享主对话的完整历史",
            hint="The provider can then answer from its cache. Otherwise a text copy is sent.",
            zh_hint="这样服务商可以使用缓存。否则发送一份文字副本。",
            advanced=True,
        ),
    ] = True
    mirror_max_chars: Annotated[
        int,
        Meta(ge=1),
        label("Most characters in the text copy", "文字副本的最大字数", advanced=True),
    ] = 100_000
    share_max_idle_ms: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        label(
            "How long the provider's cache lasts, in milliseconds",
            "服务商缓存的有效时间（毫秒）",
            hint="Leave it empty to follow the provider.",
            zh_hint="留空则按服务商而定。",
            advanced=True,
        ),
    ] = None
