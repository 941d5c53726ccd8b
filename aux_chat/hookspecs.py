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
    """An event was logged, of a type that some plugin has passed to `app.watch`."""


@hookspec
def aux_origin(session_id: str) -> Origin | None:
    """Answers `app.origin` and `app.is_aux`."""


@hookspec
def aux_children(parent_id: str) -> list[str] | None:
    """Answers `app.side_chats`."""
