"""The generic hooks. A plugin can declare more, by naming their module or class `HOOKSPECS`.

A listener may be async, and may name only the arguments that it needs. Arguments get added, never
renamed.
"""

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING

import pluggy

from aux_chat.app import App, Origin
from aux_chat.host.home import Change, Home
from aux_chat.host.records import Event, Layout, Message, Request, Step

if TYPE_CHECKING:
    from aux_chat.testing import Check, LiveChecks, LiveHost, ScratchHost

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
def log_replaced(session_id: str) -> None:
    """A session's log has been rewritten. Forget what you have read of it, and its positions."""


@hookspec
def aux_origin(session_id: str) -> Origin | None:
    """Say where a temporary session of yours came from. This answers `app.origin`."""


@hookspec
def aux_children(parent_id: str) -> list[str] | None:
    """List your temporary sessions on a parent. This answers `app.side_chats`."""


@hookspec
def selftest(start_dsh: "Callable[..., ScratchHost]") -> "Iterable[Check] | None":
    """Yield checks for `aux-chat selftest`. It is not async, and runs in the command's process."""


@hookspec
def live_selftest(start_dsh: "Callable[..., LiveHost]") -> "LiveChecks | None":
    """Give checks for `aux-chat selftest --live`, with what they will cost. It is not async."""


@hookspec
def plan_uninstall(home: Home) -> list[Change] | None:
    """List what `aux-chat uninstall` must undo. It is not async, and must change nothing itself."""
