"""Handoff: a fresh session with a short pack, and nothing out of reach."""

from functools import partial

from aux_chat import App, hookimpl
from handoff import hand, successor, watch
from handoff.commands import Commands
from handoff.config import SWITCH_SECONDS
from handoff.history.reader import RECALL_TOOL
from handoff.parts import Parts
from handoff.recall.tool import DESCRIPTION, Recall
from handoff.routes import add_routes


@hookimpl
def setup(app: App) -> None:
    parts = Parts(app)
    config, commands, watcher = parts.config, Commands(parts), watch.Watch(parts)

    for_people = partial(app.command, hint="next task (optional)", timeout=SWITCH_SECONDS)
    for_people("handoff", commands.hand_off, "Carry on in a fresh session")
    for_people("handoff-drill", commands.drill, "Show what a handoff would send")
    for keyword, line in (
        (config.live_keyword, "/handoff"),
        (config.drill_keyword, "/handoff-drill"),
    ):
        if keyword.strip():
            app.keyword(keyword, line)

    for_programs = partial(app.command, internal=True, timeout=SWITCH_SECONDS)
    for_programs("handoff-start", commands.start, "hands this session off")
    for_programs("handoff-preview", commands.preview, "gives the pack that a handoff would send")
    for_programs("handoff-pending", commands.pending, "gives this session's unacknowledged handoff")
    for_programs("handoff-ack", commands.ack, "acknowledges a handoff")
    for_programs("handoff-status", commands.status, "says whether a handoff is due")

    add_routes(parts, watcher)

    recall = Recall(app.host, parts.histories, parts.composer)
    app.tool(RECALL_TOOL, recall.recall, DESCRIPTION, timeout=SWITCH_SECONDS)
    app.listen(parts.histories)
    if config.asks_the_model:
        app.tool(hand.TOOL, parts.hand.ready, hand.DESCRIPTION)

    app.watch(*watch.EVENTS)
    app.listen(watcher)
    app.listen(successor.Delivery(), claimed_only=True)
