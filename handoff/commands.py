"""The handoff commands: two for people, and five for programs."""

from msgspec import UNSET

from aux_chat import Call, Refusal, is_chinese
from handoff.briefing.pack import length
from handoff.contract import (
    MAX_TASK_CHARS,
    AckPayload,
    AckResult,
    Addressed,
    PendingResult,
    PreviewPayload,
    PreviewResult,
    StartResult,
    StatusResult,
    TaskPayload,
)
from handoff.parts import Parts
from handoff.state.queue import PendingRecord
from handoff.switch import Repeat

_REPLIES = {
    "done": ("Handed off to a new session.", "已交接到新会话。"),
    "waiting": ("Handing off when this turn ends.", "本轮结束后交接。"),
    "repeated": ("Handed off already; nothing has happened since.", "已经交接过，之后没有新内容。"),
    "drill": ("A drill, with no handoff. The pack would be:", "演练，未交接。交接包如下："),
}


class Commands:
    def __init__(self, parts: Parts) -> None:
        self._app = parts.app
        self._config = parts.config
        self._parts = parts

    async def hand_off(self, task: str, call: Call) -> str:
        if len(task) > MAX_TASK_CHARS:
            raise Refusal("bad-payload", f"the task is over {MAX_TASK_CHARS:,} characters")
        result = await self.start(TaskPayload(task=task), call)
        if result.repeated and task:
            raise Refusal(
                "invalid-request", "this is handed off already; give the task to its successor"
            )
        outcome = "repeated" if result.repeated else result.state
        return " ".join([await self._say(outcome, call), *result.warnings])

    async def drill(self, task: str, call: Call) -> str:
        source = await self._parts.planner.source(call.session_id)
        task = await self._parts.histories.mask(task[:MAX_TASK_CHARS])
        material = await self._parts.planner.material(source)
        pack = material.pack(self._config.handoff_max_chars, task)
        outcome = await self._parts.archive.drill(source, material, task, pack)
        return " ".join([*outcome, f"{await self._say('drill', call)}\n\n{pack}"])

    async def _say(self, outcome: str, call: Call) -> str:
        """The host does not know the page's language, but titles a session in the user's."""
        session = await self._app.host.describe(call.session_id)
        return _REPLIES[outcome][bool(session and is_chinese(session.title or ""))]

    async def start(self, payload: TaskPayload, call: Call) -> StartResult:
        source_id = _addressed(payload, call)
        try:
            handoff = await self._parts.switch.request(source_id, "person", payload.task.strip())
        except Repeat as repeat:
            first = self._parts.journal.get(repeat.successor_id)
            return StartResult(
                ok=True,
                state="done",
                new_session_id=repeat.successor_id,
                repeated=True,
                warnings=first.warnings if first else [],
                at=first.at if first else UNSET,
                operation_id=payload.operation_id,
            )
        done = handoff.state == "done"
        return StartResult(
            ok=True,
            state="done" if done else "waiting",
            new_session_id=handoff.successor_id,
            repeated=False,
            warnings=handoff.warnings,
            at=handoff.at if done else UNSET,
            operation_id=payload.operation_id,
        )

    async def preview(self, payload: PreviewPayload, call: Call) -> PreviewResult:
        source = await self._parts.planner.source(_addressed(payload, call))
        task = await self._parts.histories.mask(payload.task.strip())
        material = await self._parts.planner.material(source)
        pack = material.pack(self._config.handoff_max_chars, task)
        briefing = await material.briefing(task) if payload.briefing else UNSET
        return PreviewResult(True, pack, length(pack), briefing)

    def pending(self, payload: Addressed, call: Call) -> PendingResult:
        records = self._parts.queue.unhandled(_addressed(payload, call))
        return PendingResult(True, PendingRecord.of(records[-1]) if records else None)

    async def ack(self, payload: AckPayload, call: Call) -> AckResult:
        session_id = _addressed(payload, call)
        for handoff in self._parts.queue.records(session_id):
            if handoff.at == payload.at:
                await self._parts.acks.acknowledge(
                    handoff, session_id, archive=self._config.archive_source
                )
                return AckResult(True, handoff.at, payload.operation_id)
        raise Refusal("not-registered", "this session is part of no handoff with that `at`")

    async def status(self, payload: Addressed, call: Call) -> StatusResult:
        parts, session_id = self._parts, _addressed(payload, call)
        session = await self._app.host.describe(session_id)
        verdict = await parts.threshold.verdict(session_id)
        return StatusResult(
            ok=True,
            host_generation=self._app.host.generation,
            dry_run=self._config.dry_run,
            trigger_ratio=self._config.trigger_ratio,
            occupancy=session.occupancy if session else None,
            turns=(await parts.threshold.marks(session_id)).turn_count,
            due=verdict.due,
            reason=verdict.reason,
            waiting=session_id in parts.switch.waiting,
            archive=await parts.archive.summary(session.settings.directory if session else None),
            warnings=parts.folder.warnings(),
        )


def _addressed(payload: Addressed, call: Call) -> str:
    if payload.session_id is not UNSET and payload.session_id != call.session_id:
        raise Refusal(
            "wrong-target", f"`sessionId` is not the addressed session, {call.session_id}"
        )
    return call.session_id
