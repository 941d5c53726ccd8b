"""Puts the plugin's parts together, and declares its commands, routes, tools and listeners."""

from functools import partial

from aux_chat import App
from aux_chat.toolkit import translate
from handoff.briefing.composer import Composer
from handoff.commands import Commands
from handoff.config import Config
from handoff.delivery import Delivery
from handoff.effects import Effects
from handoff.folder import Folder
from handoff.history.reader import RECALL_TOOL
from handoff.history.store import Histories
from handoff.journal import Journal
from handoff.legacy import fire_file
from handoff.legacy.handoff_routes import HandoffRoutes
from handoff.legacy.session_routes import MAX_BODY_BYTES, SessionRoutes
from handoff.legacy.state_files import StateFiles
from handoff.memory.store import Memory
from handoff.page import Page
from handoff.planner import Planner
from handoff.recall import tool as recall
from handoff.record import Stamper
from handoff.runner import Runner
from handoff.triggers import monitor, wrap_up
from handoff.triggers.limits import Limits
from handoff.triggers.marks import MarkReader
from handoff.triggers.presence import Presence
from handoff.triggers.readiness import Readiness
from handoff.triggers.threshold import Threshold

_SLOW_SECONDS = 150
"""For a call that may read a whole chain, and wait for the slowest notes that can be configured."""
_GET = ("GET",)


def set_up(app: App) -> None:
    host, config = app.host, app.config(Config)
    histories = Histories(app)
    composer = Composer(app, config, histories)
    recalling = recall.Recall(host, histories, composer)
    app.tool(RECALL_TOOL, recalling.recall, recall.DESCRIPTION, timeout=_SLOW_SECONDS)
    app.listen(histories)
    if not host.lacks("web-app"):
        _set_up_handoffs(app, config, histories, composer)


def _set_up_handoffs(app: App, config: Config, histories: Histories, composer: Composer) -> None:
    host = app.host
    folder = Folder(host.home)
    journal = Journal(folder, host.now_ms)
    limits = Limits(folder, config, host.now_ms)
    memory = Memory(config, folder.path, host.home)
    marks, presence = MarkReader(host), Presence(host.now_ms)
    threshold = Threshold(host, config, marks, limits)
    planner = Planner(app, config, histories, composer, marks, memory)
    delivery, readiness = Delivery(app), Readiness(app, marks, presence)
    stamp = Stamper(host.now_ms)
    effects = Effects(app, planner, delivery, readiness, threshold, limits, memory, stamp)
    runner = Runner(app, config, journal, effects)
    signal_file = folder.path / fire_file.NAME
    wrapping_up = wrap_up.WrapUp(host, config, marks, threshold, runner.request, signal_file)
    monitoring = monitor.Monitor(app, config, threshold, wrapping_up, runner.request)
    files = StateFiles(host, folder, journal, runner)
    runner.observers.append(files.export)

    _add_commands(app, Commands(host, config, runner, journal, planner, threshold, memory))
    _add_page_routes(app, Page(host, runner, journal, planner, threshold, presence))
    _add_legacy_routes(
        app,
        HandoffRoutes(host, config, runner, files, planner, presence, wrapping_up, monitoring),
        SessionRoutes(host, runner, files, planner),
    )
    if config.asks_the_model:
        app.tool(wrap_up.TOOL, wrapping_up.ready, wrap_up.DESCRIPTION)

    app.watch(monitor.EVENT)
    for listeners in (runner, monitoring, wrapping_up, marks):
        app.listen(listeners)
    app.listen(fire_file.FireFile(signal_file, wrapping_up, monitoring))
    app.listen(delivery, claimed_only=True)


def _add_commands(app: App, commands: Commands) -> None:
    for_people = partial(app.command, hint=translate("handoff.taskHint"), timeout=_SLOW_SECONDS)
    for_people("handoff", commands.hand_off, translate("handOffHint"))
    for_people("handoff-drill", commands.drill, translate("drillHint"))
    config = commands.config
    for keyword, line in (
        (config.live_keyword, "/handoff"),
        (config.drill_keyword, "/handoff-drill"),
    ):
        if keyword.strip():
            app.keyword(keyword, line)

    for_programs = partial(app.command, internal=True, timeout=_SLOW_SECONDS)
    for_programs("handoff-start", commands.start, "hands this session off")
    for_programs(
        "handoff-cancel",
        commands.cancel,
        "cancels a handoff that has not begun",
        route="/api/handoff/cancel",
    )
    for_programs("handoff-preview", commands.preview, "gives what a handoff would send")
    for_programs("handoff-pending", commands.pending, "gives this session's unacknowledged handoff")
    for_programs(
        "handoff-ack", commands.ack, "acknowledges a handoff", route="/api/handoff/acknowledge"
    )
    for_programs("handoff-status", commands.status, "says whether a handoff is due")


def _add_page_routes(app: App, page: Page) -> None:
    route = partial(app.route, timeout=_SLOW_SECONDS)
    route("/api/handoff/offer", page.offer)
    route("/api/handoff/preview", page.preview)
    route("/api/handoff/start", page.start)
    route("/api/handoff/decline", page.decline)
    route("/api/handoff/presence", page.report)


def _add_legacy_routes(app: App, handoff: HandoffRoutes, session: SessionRoutes) -> None:
    route = partial(app.route, timeout=_SLOW_SECONDS)
    route("/api/handoff/pending", handoff.pending, _GET)
    route("/api/handoff/take", handoff.take, ("GET", "POST"))
    route("/api/handoff/ack", handoff.ack)
    route("/api/handoff/health", handoff.health, _GET)
    route("/api/handoff/status", handoff.status, _GET)
    route("/api/handoff/fire", handoff.fire)
    route("/api/handoff/fire-ack", handoff.fire_ack)
    route("/api/handoff/draft-report", handoff.draft_report)
    route("/api/session/switch", session.switch, max_bytes=MAX_BODY_BYTES)
    route("/api/session/pending", session.pending, _GET)
    route("/api/session/ack", session.ack, max_bytes=MAX_BODY_BYTES)
    route("/api/session/health", session.health, _GET)
