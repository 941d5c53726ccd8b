"""The HTTP routes: dsh-auto-handoff's, in its shapes, and those of our own page."""

from handoff.config import SWITCH_SECONDS
from handoff.parts import Parts
from handoff.routes.handoff import HandoffRoutes
from handoff.routes.page import Page
from handoff.routes.session import MAX_BODY_BYTES, SessionRoutes
from handoff.watch import Watch

_GET = ("GET",)


def add_routes(parts: Parts, watch: Watch) -> None:
    route = parts.app.route
    page, handoff, session = Page(parts), HandoffRoutes(parts, watch), SessionRoutes(parts)
    route("/api/handoff/offer", page.offer)
    route("/api/handoff/draft-report", page.draft_report)

    route("/api/handoff/pending", handoff.pending, _GET)
    route("/api/handoff/take", handoff.take, ("GET", "POST"))
    route("/api/handoff/ack", handoff.ack)
    route("/api/handoff/health", handoff.health, _GET)
    route("/api/handoff/status", handoff.status, _GET)
    route("/api/handoff/fire", handoff.fire, timeout=SWITCH_SECONDS)
    route("/api/handoff/fire-ack", handoff.fire_ack)

    route("/api/session/switch", session.switch, max_bytes=MAX_BODY_BYTES)
    route("/api/session/pending", session.pending, _GET)
    route("/api/session/ack", session.ack, max_bytes=MAX_BODY_BYTES)
    route("/api/session/health", session.health, _GET)
