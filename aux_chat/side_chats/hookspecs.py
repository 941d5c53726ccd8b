"""The hooks that side chats offer to other plugins."""

from aux_chat import hookspec


@hookspec
def before_aux_init(session_id: str, parent_id: str) -> str | None:
    """Give a reason to refuse the side chat."""


@hookspec
def mirror_text(session_id: str, parent_id: str) -> str | None:
    """Give text for the side chat's model to read after what it inherits."""


@hookspec
def after_aux_init(session_id: str, parent_id: str) -> None:
    """A side chat has been opened. A reclaim does not count."""


@hookspec
def before_aux_end(session_id: str, parent_id: str) -> str | None:
    """Give a reason to refuse `/aux-end`. The sweep at start-up does not ask."""


@hookspec
def after_aux_end(session_id: str, parent_id: str) -> None:
    """A side chat has been deleted, by `/aux-end` or by the sweep."""
