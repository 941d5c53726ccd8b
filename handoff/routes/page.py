"""The two routes of our own page. Unlike a command, a route logs nothing in the session."""

from typing import Literal

from aux_chat import Call, Payload, Record
from handoff.parts import Parts


class OfferPayload(Payload):
    session_id: str


class OfferResult(Record):
    ok: Literal[True]
    preview: str | None
    """The pack, if the page should offer a handoff."""


class DraftReport(Record):
    has_draft: bool
    session_id: str = ""
    window_id: str = ""


class Empty(Record):
    pass


class Ok(Record):
    ok: Literal[True]


class Page:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def offer(self, payload: OfferPayload, _: Call) -> OfferResult:
        parts = self._parts
        if payload.session_id in parts.switch.waiting:
            return OfferResult(True, None)
        verdict = await parts.threshold.verdict(payload.session_id)
        if not (verdict.due or verdict.held_back):
            return OfferResult(True, None)
        material = await parts.planner.material(await parts.planner.source(payload.session_id))
        return OfferResult(True, material.pack(parts.config.handoff_max_chars))

    def draft_report(self, report: DraftReport, _: Call) -> Ok:
        self._parts.drafts.report(report.session_id, report.window_id, has_draft=report.has_draft)
        return Ok(True)
