"""Listens to the host, and sets off the handoffs that nobody typed."""

from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import TaskGroup
from loguru import logger

from aux_chat import Event, Locks, Occupancy, Refusal, Session, hookimpl
from handoff.parts import Parts
from handoff.switch import Repeat

EVENTS = ("step/end", "compaction/start")

_TICK_SECONDS = 0.4
_RETRY_SECONDS = 2


class Watch:
    def __init__(self, parts: Parts) -> None:
        self._app = parts.app
        self._config = parts.config
        self._journal = parts.journal
        self._switch = parts.switch
        self._acks = parts.acks
        self._archiving = parts.archiving
        self._threshold = parts.threshold
        self._hand = parts.hand
        self._tasks: TaskGroup | None = None
        self._last_failure = ""
        self._locks = Locks()
        self._seen: set[str] = set()
        self.last_occupancy: Occupancy | None = None
        self.last_decision: str | None = None

    @hookimpl
    def session_event(self, session_id: str, event: Event) -> None:
        if event.type == "step/end":
            self._later(self._after_step(session_id, event.seq))
        elif event.type == "compaction/start" and "sourceCommandId" in event.data:
            self._threshold.reached.discard(session_id)  # The person has chosen to compact.
        elif event.type == "compaction/start":
            self._threshold.reached.add(session_id)

    @hookimpl
    def after_handoff(self, session_id: str | None) -> None:
        self._threshold.reached.discard(session_id or "")
        self._hand.forget(session_id or "")

    @hookimpl
    def session_idle(self, session_id: str) -> None:
        self._later(self._after_turn(session_id))

    @hookimpl
    async def run(self) -> None:
        async with anyio.create_task_group() as self._tasks:
            self._tasks.start_soon(self._retry_for_ever)
            while True:
                self._later(self._hand.look_for_file())
                await anyio.sleep(_TICK_SECONDS)

    def _later(self, work: Coroutine[Any, Any, None]) -> None:
        """A handoff may take longer than a hook is given."""
        if self._tasks:
            self._tasks.start_soon(self._logging_failure, work)
        else:
            work.close()

    async def _after_turn(self, session_id: str) -> None:
        async with self._locks[session_id]:  # Lets the turn's last step be judged first.
            if session_id in self._switch.waiting:
                await self._switch.resume(session_id)

    async def _retry_for_ever(self) -> None:
        """Nothing announces that a draft has expired, a job has ended or a side chat has closed."""
        await self._logging_failure(self._recover())
        while True:
            for source_id in list(self._switch.waiting):
                await self._logging_failure(self._switch.resume(source_id))
            for successor_id in list(self._acks.to_archive):
                await self._logging_failure(self._acks.archive_source(successor_id))
            await anyio.sleep(_RETRY_SECONDS)

    async def _recover(self) -> None:
        for handoff in self._journal.all():
            if handoff.archive_source:
                self._acks.to_archive.add(handoff.successor_id)
            elif (
                handoff.state == "waiting" and self._config.dry_run and handoff.trigger != "person"
            ):
                await self._switch.withdraw(handoff)
            elif handoff.state in ("waiting", "switching") and handoff.source_id:
                self._switch.waiting.add(handoff.source_id)
            elif handoff.state == "switching":
                await self._logging_failure(self._switch.carry_out(handoff))
        await self._archiving.finish_earlier()

    async def _after_step(self, session_id: str, seq: int) -> None:
        async with self._locks[session_id]:
            session = await self._app.host.describe(session_id)
            if session is None or session.subagent or await self._app.is_aux(session_id):
                return
            self._hand.last_active, self.last_occupancy = session_id, session.occupancy
            # The log is read once, for a compaction from before this sidecar's time.
            known = session_id in self._seen
            self._seen.add(session_id)
            if not self._threshold.observe(session) and known:
                self.last_decision = "below the threshold"
            elif session_id not in self._switch.waiting:
                await self._act_if_due(session, seq)

    async def _act_if_due(self, session: Session, seq: int) -> None:
        marks = await self._threshold.marks(session.id)
        verdict = self._threshold.judge(session, marks)
        self.last_decision = verdict.reason
        if self._config.dry_run or not verdict.due:
            return
        if not self._config.auto_trigger:
            with suppress(Refusal, Repeat):  # Another session has just taken the last place.
                await self._switch.request(session.id, "threshold")
            return
        stopped = any(end.seq > seq and end.reason != "completed" for end in marks.turn_ends)
        if not (stopped or self._hand.was_asked(session.id, marks)):
            await self._hand.ask_to_wrap_up(session.id)

    async def _logging_failure(self, work: Awaitable[None]) -> None:
        """What is retried every moment would otherwise flood the log."""
        try:
            await work
        except Exception as error:
            if repr(error) != self._last_failure:
                logger.exception("handoff's background work failed")
            self._last_failure = repr(error)
