"""Side chats: temporary sessions that know what their parent knows, and vanish when closed."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from aux_chat import App, Change, Home, hookimpl
from aux_chat.side_chats import hookspecs, uninstall
from aux_chat.side_chats.asking import Asking
from aux_chat.side_chats.chats import Chats
from aux_chat.side_chats.chores import Chores
from aux_chat.side_chats.closing import Closing
from aux_chat.side_chats.config import Config
from aux_chat.side_chats.keeping import Keeping
from aux_chat.side_chats.opening import Opening
from aux_chat.side_chats.page import Page
from aux_chat.side_chats.recovery import Recovery
from aux_chat.side_chats.requests import Requests
from aux_chat.side_chats.syncing import Syncing
from aux_chat.side_chats.turns import MODEL_EVENT, Turns

if TYPE_CHECKING:
    from aux_chat.testing import Check, LiveChecks, LiveHost, ScratchHost

HOOKSPECS = hookspecs
TOP_LEVEL_CONFIG = True
"""The frozen contract has its keys at the top of the row."""


@hookimpl
def setup(app: App) -> None:
    config = app.config(Config)
    if app.host.lacks("web-app"):
        return
    chats = Chats(app, config)
    opening, closing = Opening(chats), Closing(chats)
    syncing, keeping = Syncing(chats), Keeping(chats)
    command = partial(app.command, internal=True, outlives_session=True)
    command("aux-init", opening.init, "makes this blank session a side chat", route="/api/aux/init")
    command("aux-sync", syncing.sync, "brings this side chat up to date with its parent")
    command("aux-end", closing.end, "deletes this side chat")
    command(
        "aux-keep", keeping.keep, "makes this side chat an ordinary session", route="/api/aux/keep"
    )

    page = Page(chats, opening, closing)
    app.route("/api/aux/open", page.open)
    app.route("/api/aux/list", page.list_chats)
    app.route("/api/aux/update", page.update)
    app.route("/api/aux/close", page.close)
    app.route("/api/aux/reopen", page.reopen)

    asking = Asking(chats, opening, closing)
    app.route("/api/aux/ask", asking.ask, streams=True, timeout=math.inf)
    app.route("/api/aux/sessions", asking.list_sessions)

    app.watch(MODEL_EVENT)
    for listeners in (chats, page, Recovery(chats, keeping), Chores(chats, closing, keeping)):
        app.listen(listeners)
    for listeners_of_ours in (Turns(chats, syncing), Requests(chats)):
        app.listen(listeners_of_ours, claimed_only=True)


@hookimpl
def plan_uninstall(home: Home) -> list[Change]:
    return uninstall.plan(home)


@hookimpl(specname="selftest")
def run_selftest(start_dsh: "Callable[..., ScratchHost]") -> "Iterable[Check]":
    from aux_chat.side_chats.selftest import checks  # The sidecar has no use for the test kit.

    return checks(start_dsh)


@hookimpl
def live_selftest(start_dsh: "Callable[..., LiveHost]") -> "LiveChecks":
    from aux_chat.side_chats.selftest import live_checks

    return live_checks(start_dsh)
