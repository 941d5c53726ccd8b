"""Judges each session after each step, and sets off the handoffs that nobody has typed."""

import math

import anyio
from loguru import logger

from aux_chat import App, Event, Occupancy, Refusal, hookimpl
from aux_chat.toolkit import Locks
from handoff.admission import Request
from handoff.config import Config
from handoff.triggers.threshold import Threshold
from handoff.triggers.wrap_up import RequestHandoff, WrapUp

EVENT = "step/end"


class Monitor:
    def __init__(
        self,
        app: App,
        config: Config,
        threshold: Threshold,
        wrap_up: WrapUp,
        request: RequestHandoff,
    ) -> None:
        self._app = app
        self._config = config
        self._threshold = threshold
        self._wrap_up = wrap_up
        self._request = request
        self._locks = Locks()
        self._send, self._steps = anyio.create_memory_object_stream[tuple[str, int]](math.inf)
        self.last_active: str | None = None
        self.last_occupancy: Occupancy | None = None
        self.last_decision: str | None = None

    @hookimpl
    def session_event(self, session_id: str, event: Event) -> None:
        # A handoff may take longer than a hook is given.
        self._send.send_nowait((session_id, event.seq))

    @hookimpl
    async def run(self) -> None:
        with self._send, self._steps:
            async with anyio.create_task_group() as tasks:
                async for session_id, seq in self._steps:
                    tasks.start_soon(self._after_step, session_id, seq)

    async def _after_step(self, session_id: str, seq: int) -> None:
        try:
            async with self._locks[session_id]:
                await self._judge(session_id, seq)
        except Refusal as refusal:
            logger.warning("no automatic handoff from {}: {}", session_id, refusal.code)
        except Exception:
            logger.exception("{} could not be judged", session_id)

    async def _judge(self, session_id: str, seq: int) -> None:
        if await self._app.origin(session_id):
            return
        session = await self._app.host.describe(session_id)
        if session is None or session.subagent:
            return
        self._threshold.observe(session, seq)
        self.last_active, self.last_occupancy = session_id, session.occupancy
        verdict, marks = await self._threshold.verdict(session)
        self.last_decision = verdict.reason
        # After a turn that was stopped or has failed, the user decides what comes next.
        if self._config.dry_run or not verdict.automatic or marks.unfinished_seq > seq:
            return
        if self._config.auto_trigger:
            await self._wrap_up.ask(session_id, marks)
        else:
            await self._request(session_id, Request("threshold"))
