"""The routes of our own page. Unlike a command, a route logs nothing in the session."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from aux_chat import SESSION_ID, Call, Host, Ok, Payload, Record, SessionPayload
from handoff.admission import Request
from handoff.contract import StartResult, Task
from handoff.journal import Journal
from handoff.planner import Planner
from handoff.record import Handoff, State
from handoff.runner import Runner
from handoff.triggers.presence import Presence
from handoff.triggers.threshold import Threshold

_REPORT_MS = 90_000
"""A browser lets a tab that is in the background repeat its report only once a minute."""
_DOUBLE_CLICK_MS = 3000

_Id = Annotated[str, Meta(max_length=100)]
_SessionIds = Annotated[tuple[str, ...], Meta(max_length=10_000)]


class SessionTaskPayload(SessionPayload):
    task: Task = ""


class PresencePayload(Payload):
    window_id: _Id
    shown: str | None = None
    drafts: _SessionIds = ()
    """Those on screen in this window."""
    browser_id: _Id = ""
    stored_drafts: _SessionIds = ()
    """Those in the browser's storage, which outlast a window and which any window can end."""


class Notice(Record):
    """A handoff that the user can still cancel, or take up again."""

    new_session_id: str
    state: Literal["waiting", "held", "failed"]
    reason: str
    task: str
    error: str
    pack: str | None


class OfferResult(Record):
    ok: Literal[True]
    preview: str | None
    """The pack, if the page should offer a handoff."""
    notices: list[Notice]


class PreviewResult(Record):
    ok: Literal[True]
    pack: str
    briefing: str


@dataclass(frozen=True)
class Page:
    host: Host
    runner: Runner
    journal: Journal
    planner: Planner
    threshold: Threshold
    presence: Presence

    async def offer(self, payload: SessionPayload, _: Call) -> OfferResult:
        """Says what the banner above a session's composer should show."""
        own = await self.journal.of_source(payload.session_id)
        notices = [notice for each in own if (notice := _notice(each))]
        is_switching = any(each.state is State.SWITCHING for each in own)
        session = await self.host.describe(payload.session_id)
        if notices or is_switching or session is None or session.running:
            return OfferResult(True, None, notices)
        verdict, _marks = await self.threshold.verdict(session)
        if not verdict.offered or await self.planner.objection(session):
            return OfferResult(True, None, notices)
        return OfferResult(True, (await self.planner.preview(session)).pack, notices)

    async def preview(self, payload: SessionTaskPayload, _: Call) -> PreviewResult:
        source = await self.planner.source(payload.session_id)
        shown = await self.planner.preview(source, payload.task.strip(), briefing=True)
        return PreviewResult(True, shown.pack, shown.briefing or "")

    async def start(self, payload: SessionTaskPayload, _: Call) -> StartResult:
        task = payload.task.strip()
        if not task and (just_made := await self._just_made(payload.session_id)):
            return StartResult.of(just_made, repeated=True)
        request = Request("person", task, may_fork=True)
        outcome = await self.runner.request(payload.session_id, request)
        return StartResult.of(outcome.handoff, outcome.repeated)

    async def decline(self, payload: SessionPayload, _: Call) -> Ok:
        await self.threshold.decline((await self.planner.source(payload.session_id)).id)
        return Ok(True)

    def report(self, payload: PresencePayload, _: Call) -> Ok:
        self.presence.report(payload.window_id, payload.drafts, _REPORT_MS, payload.shown)
        self.presence.report(payload.browser_id, payload.stored_drafts, _REPORT_MS)
        self.runner.nudge()
        return Ok(True)

    async def _just_made(self, session_id: str) -> Handoff | None:
        """Returns the handoff that has just made this session, if the user has not used it yet.

        The page has moved by the time of a second click, which lands on the successor's button.
        """
        handoff = await self.journal.get(session_id) if SESSION_ID.fullmatch(session_id) else None
        if handoff is None or handoff.age_ms(self.host.now_ms()) > _DOUBLE_CLICK_MS:
            return None
        return handoff if (await self.planner.marks.read(session_id)).turns == 0 else None


def _notice(handoff: Handoff) -> Notice | None:
    state: Literal["waiting", "held", "failed"]
    match handoff.state:
        case State.WAITING if handoff.reason:  # With no reason, it is about to happen.
            state = "waiting"
        case State.HELD:
            state = "held"
        case State.FAILED:
            state = "failed"
        case _:
            return None
    pack = handoff.plan.pack if handoff.plan else None
    return Notice(handoff.successor_id, state, handoff.reason, handoff.task, handoff.error, pack)
