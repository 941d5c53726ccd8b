"""The hooks that a plugin can implement. Each may be async, and may name only the arguments it
needs. Arguments get added, never renamed."""

from collections.abc import Awaitable, Callable

import pluggy

from aux_chat.channel.app import App, Origin
from aux_chat.host.records import Event, Layout, Message, Request, Step

hookspec = pluggy.HookspecMarker("aux_chat")
hookimpl = pluggy.HookimplMarker("aux_chat")

Next = Callable[[], Awaitable[list[Message] | None]]


@hookspec
def setup(app: App) -> None:
    """Read config; declare commands, routes, tools and further listeners. Do not call the host."""


@hookspec
def start() -> None:
    """Finish or undo what the last sidecar left. No command is served until this returns."""


@hookspec
def run() -> None:
    """Background work. It begins once commands and tools are there, and may go on for ever."""


@hookspec
def pre_step(step: Step, next: Next) -> list[Message] | None:
    """Return the messages that enter a step, or None to block it.

    `await next()` gives what the later listeners, and then the host's own, have decided.
    `tryfirst=True` prepends the listener.
    """


@hookspec
def lay_out_request(request: Request) -> Layout | None:
    """Choose the messages of a claimed session's model request. The first layout wins."""


@hookspec
def session_idle(session_id: str) -> None:
    """A session has run out of work."""


@hookspec
def session_event(session_id: str, event: Event) -> None:
    """An event was logged, of a type that this plugin has passed to `app.watch`."""


@hookspec
def turn_end(session_id: str, turn: int, reason: str) -> None:
    """A turn has ended: `completed`, `aborted`, `error`, `blocked` and so on."""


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


@hookspec
def before_handoff(session_id: str | None, trigger: str) -> str | None:
    """Give a reason to refuse. `trigger` is `person`, `threshold`, `hand` or `switch`."""


@hookspec
def pack_section(session_id: str) -> str | None:
    """Give a line of up to 200 characters for the pack, which has it if there is room."""


@hookspec
def handoff_text(text: str) -> str | None:
    """Rewrite a piece of chat text, before it is cut for a pack, a recall or the archive."""


@hookspec
def after_handoff(session_id: str | None, successor_id: str) -> None:
    """The successor has its pack."""


@hookspec
def aux_origin(session_id: str) -> Origin | None:
    """Answers `app.origin` and `app.is_aux`."""


@hookspec
def aux_children(parent_id: str) -> list[str] | None:
    """Answers `app.side_chats`."""
