"""The handoff commands: two for people, and six for programs."""

from dataclasses import dataclass

from msgspec import UNSET

from aux_chat import Call, Host, Refusal
from aux_chat.toolkit import is_chinese, translate
from handoff.admission import Request
from handoff.briefing.pack import length
from handoff.config import MAX_TASK_CHARS, Config
from handoff.contract import (
    AckPayload,
    AckResult,
    Addressed,
    CancelPayload,
    CancelResult,
    PendingRecord,
    PendingResult,
    PreviewPayload,
    PreviewResult,
    StartResult,
    StatusResult,
    TaskPayload,
)
from handoff.journal import Journal, dated
from handoff.memory.store import Memory
from handoff.planner import Planner
from handoff.record import Handoff, State
from handoff.runner import Runner
from handoff.triggers.threshold import Threshold, Verdict


@dataclass(frozen=True)
class Commands:
    host: Host
    config: Config
    runner: Runner
    journal: Journal
    planner: Planner
    threshold: Threshold
    memory: Memory

    async def hand_off(self, task: str, call: Call) -> str:
        request = Request("person", _within_limit(task), may_fork=True)
        outcome = await self.runner.request(call.session_id, request)
        handoff = outcome.handoff
        keys = {
            State.DONE: "repeated" if outcome.repeated else "done",
            State.WAITING: "waiting.turn",
            State.HELD: "held.stop",
        }
        told = await self._say(keys.get(handoff.state, "cancelled"), call)
        return "\n".join([told, *handoff.warnings])

    async def drill(self, task: str, call: Call) -> str:
        source = await self.planner.source(call.session_id)
        pack, outcome = await self.planner.drill(source, _within_limit(task))
        return "\n".join([*outcome, f"{await self._say('drill', call)}\n\n{pack}"])

    async def start(self, payload: TaskPayload, call: Call) -> StartResult:
        request = Request("person", payload.task.strip())
        outcome = await self.runner.request(_addressed(payload, call), request)
        return StartResult.of(outcome.handoff, outcome.repeated, payload.operation_id)

    async def cancel(self, payload: CancelPayload, call: Call) -> CancelResult:
        open_states = (State.WAITING, State.HELD, State.FAILED)
        wanted = [
            each
            for each in await self.journal.of_source(_addressed(payload, call))
            if each.state in open_states and payload.new_session_id in (UNSET, each.successor_id)
        ]
        if not wanted:
            raise Refusal("not-registered", "this session has no handoff that can be cancelled")
        handoff = await self.runner.cancel(wanted[-1])
        if handoff.state is not State.CANCELLED:
            raise Refusal("invalid-request", "it is too late: the handoff has begun")
        return CancelResult(True, handoff.task, payload.operation_id)

    async def preview(self, payload: PreviewPayload, call: Call) -> PreviewResult:
        source = await self.planner.source(_addressed(payload, call))
        shown = await self.planner.preview(source, payload.task.strip(), briefing=payload.briefing)
        return PreviewResult(True, shown.pack, length(shown.pack), shown.briefing)

    async def pending(self, payload: Addressed, call: Call) -> PendingResult:
        own = await self._involving(_addressed(payload, call))
        pending = [each for each in own if each.is_pending(self.host.now_ms())]
        return PendingResult(True, PendingRecord.of(pending[-1]) if pending else None)

    async def ack(self, payload: AckPayload, call: Call) -> AckResult:
        session_id = _addressed(payload, call)
        handoff = dated(await self._involving(session_id), payload.at)
        if handoff is None:
            raise Refusal("not-registered", "this session is part of no handoff with that `at`")
        await self.runner.acknowledge(
            handoff, session_id, archive_source=self.config.archive_source
        )
        return AckResult(True, handoff.at, payload.operation_id)

    async def status(self, payload: Addressed, call: Call) -> StatusResult:
        session = await self.host.describe(_addressed(payload, call))
        if session is None:
            raise Refusal("invalid-request", f"there is no session {call.session_id}")
        verdict, marks = await self.threshold.verdict(session)
        if objection := await self.planner.objection(session):
            verdict = Verdict(False, objection)
        own = await self.journal.of_source(session.id)
        return StatusResult(
            ok=True,
            host_generation=self.host.generation,
            dry_run=self.config.dry_run,
            trigger_ratio=self.config.trigger_ratio,
            occupancy=session.occupancy,
            turns=marks.turns,
            due=verdict.due,
            reason=verdict.reason,
            waiting=any(each.state is State.WAITING for each in own),
            archive=await self.memory.summary(session.settings.directory),
            warnings=await self.journal.warnings(),
        )

    async def _involving(self, session_id: str) -> list[Handoff]:
        everything = await self.journal.all()
        return [each for each in everything if session_id in (each.source_id, each.successor_id)]

    async def _say(self, key: str, call: Call) -> str:
        """Translates a reply. The host does not know the page's language, but the title tells."""
        session = await self.host.describe(call.session_id)
        chinese = session is not None and is_chinese(session.title or "")
        return translate(f"handoff.{key}", chinese=chinese)


def _within_limit(task: str) -> str:
    if len(task) > MAX_TASK_CHARS:
        raise Refusal("bad-payload", f"the task is over {MAX_TASK_CHARS:,} characters")
    return task


def _addressed(payload: Addressed, call: Call) -> str:
    if payload.session_id is not UNSET and payload.session_id != call.session_id:
        raise Refusal(
            "wrong-target", f"`sessionId` is not the addressed session, {call.session_id}"
        )
    return call.session_id
