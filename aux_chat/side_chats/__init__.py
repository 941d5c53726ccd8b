"""Side chats: temporary sessions that know what their parent knows, and vanish when closed."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from aux_chat import App, Change, Home, hookimpl
from aux_chat.side_chats import hookspecs, uninstall
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.closing import Closing
from aux_chat.side_chats.config import Config
from aux_chat.side_chats.opening import Opening
from aux_chat.side_chats.recovery import Recovery
from aux_chat.side_chats.turns import Turns

if TYPE_CHECKING:
    from aux_chat.testing import Check, ScratchHost

HOOKSPECS = hookspecs
TOP_LEVEL_CONFIG = True
"""The frozen contract has its keys at the top of the row."""


@hookimpl
def setup(app: App) -> None:
    chats = Chats(app, app.config(Config))
    opening, closing = Opening(chats), Closing(chats)
    command = partial(app.command, internal=True, outlives_session=True)
    command("aux-init", opening.init, "makes this blank session a side chat")
    command("aux-end", closing.end, "deletes this side chat")
    command("aux-keep", closing.keep, "makes this side chat an ordinary session")
    app.listen(chats)
    app.listen(Recovery(chats))
    app.listen(Turns(chats), claimed_only=True)


@hookimpl
def plan_uninstall(home: Home) -> list[Change]:
    return uninstall.plan(home)


@hookimpl(specname="selftest")
def run_selftest(start_dsh: "Callable[..., ScratchHost]") -> "Iterable[Check]":
    from aux_chat.side_chats.selftest import checks  # The sidecar has no use for the test kit.

    return checks(start_dsh)
