"""The hooks that handoff offers to other plugins."""

from aux_chat import hookspec


@hookspec
def before_handoff(session_id: str | None, trigger: str) -> str | None:
    """Give a reason to refuse. `trigger` is `person`, `threshold`, `hand` or `switch`."""


@hookspec
def pack_section(session_id: str) -> str | None:
    """Give text for the briefing, such as a diffstat. With no briefing, the pack has its start."""


@hookspec
def handoff_text(text: str) -> str | None:
    """Rewrite a piece of chat text, before it goes into a briefing, a recall or the diary."""


@hookspec
def after_handoff(session_id: str | None, successor_id: str) -> None:
    """The successor has its pack."""
