"""Takes a handoff from its request to its successor, exactly once.

waiting ──▶ switching ──▶ done
   ▲            └───────▶ failed
   └────── asked again ─────┘
"""

import uuid
from contextlib import suppress

from loguru import logger

from aux_chat import App, HostError, Locks, Refusal, Session
from handoff import successor
from handoff.archiving import Archiving
from handoff.drafts import Drafts
from handoff.planning import Planner
from handoff.state.fingerprints import Fingerprints, fingerprint
from handoff.state.journal import Handoff, Journal, Plan
from handoff.state.limits import Limits, Trigger
from handoff.state.queue import Queue

VIEW_KEY = "handoffTo"


class Repeat(Exception):  # noqa: N818
    """The session has had no turn since it was handed off to this successor."""

    def __init__(self, successor_id: str) -> None:
        self.successor_id = successor_id


def new_handoff(source_id: str | None, trigger: Trigger) -> Handoff:
    return Handoff(successor_id=f"session-{uuid.uuid4()}", source_id=source_id, trigger=trigger)


class Switch:
    def __init__(
        self,
        app: App,
        planner: Planner,
        journal: Journal,
        limits: Limits,
        fingerprints: Fingerprints,
        drafts: Drafts,
        queue: Queue,
        archiving: Archiving,
    ) -> None:
        self._app = app
        self._host = app.host
        self._planner = planner
        self._journal = journal
        self._limits = limits
        self._fingerprints = fingerprints
        self._drafts = drafts
        self._queue = queue
        self._archiving = archiving
        self.locks = Locks()
        self.waiting: set[str] = set()
        """The sources whose handoff waits for their turn to end, or for a draft to go."""

    async def request(self, source_id: str, trigger: Trigger, task: str = "") -> Handoff:
        """Hands off now if it can, and otherwise as soon as it can."""
        async with self.locks[source_id]:
            source = await self._planner.source(source_id)
            await self._host.wake(source_id)
            handoff = self._journal.unfinished(source_id)
            if handoff is None or handoff.state != "switching":
                if not source.running and (earlier := self.successor_of(source)):
                    raise Repeat(earlier)
                handoff = await self._enqueue(source, handoff, trigger, task)
            await self._advance(handoff)
            return handoff

    async def resume(self, source_id: str) -> None:
        """Goes on with a handoff that nobody is waiting to hear about."""
        async with self.locks[source_id]:
            self.waiting.discard(source_id)
            handoff = self._journal.unfinished(source_id)
            if handoff and handoff.state != "failed":
                try:
                    # This fails if another host has the source, and with it the handoff.
                    await self._host.wake(source_id)
                    await self._advance(handoff)
                except (Refusal, Repeat, HostError) as error:
                    logger.warning("no handoff from {}: {!r}", source_id, error)

    async def switch_now(self, handoff: Handoff, plan: Plan) -> None:
        """With a caller's own plan, and without waiting for the source's turn to end."""
        async with self.locks[handoff.source_id]:
            if self._fingerprints.successor(plan.fingerprint):
                reason = "it has had no turn since it was handed off"
                raise Refusal("source-cooldown", reason, status=429, reason="source-cooldown")
            await self._app.ask_leave(
                "before_handoff", session_id=handoff.source_id, trigger=handoff.trigger
            )
            self._limits.reserve(handoff.trigger, handoff.source_label, handoff.successor_id)
            if earlier := handoff.source_id and self._journal.unfinished(handoff.source_id):
                await self.withdraw(earlier)
            handoff.state, handoff.plan = "switching", plan
            self._journal.stamp_and_save(handoff)
            try:
                await self.carry_out(handoff)
            except Refusal:
                self._limits.release(handoff.successor_id)
                raise

    def successor_of(self, source: Session) -> str | None:
        return self._fingerprints.successor(fingerprint(source))

    async def carry_out(self, handoff: Handoff) -> None:
        """From a record that holds its plan."""
        assert handoff.plan
        try:
            await successor.make(self._app, handoff, handoff.plan)
        except Refusal as refusal:
            handoff.state, handoff.error = "failed", str(refusal)
            self._queue.save(handoff)
            await self._rearm(handoff)
            await self._publish(handoff)
            raise
        if handoff.plan.fingerprint:
            self._fingerprints.add(handoff.plan.fingerprint, handoff.successor_id)
        await self._archiving.write(handoff)
        if handoff.warnings:
            await successor.link_back(self._host, handoff, handoff.plan)
        handoff.state, handoff.error = "done", ""
        await self._publish(handoff)
        self._queue.save(handoff)
        await self._app.announce(
            "after_handoff", session_id=handoff.source_id, successor_id=handoff.successor_id
        )
        logger.info(
            "{} handed off to {} ({})", handoff.source_id, handoff.successor_id, handoff.trigger
        )

    async def _enqueue(
        self, source: Session, earlier: Handoff | None, trigger: Trigger, task: str
    ) -> Handoff:
        handoff = earlier or new_handoff(source.id, trigger)
        if trigger == "person" or handoff.state == "failed":
            handoff.trigger = trigger
        await self._app.ask_leave("before_handoff", session_id=source.id, trigger=handoff.trigger)
        self._limits.reserve(handoff.trigger, source.id, handoff.successor_id)
        armed = source.goal is not None and source.goal.armed
        handoff.goal_was_armed = armed or (handoff.goal_was_armed and handoff.state == "waiting")
        handoff.state, handoff.task = "waiting", task or handoff.task
        self._journal.stamp_and_save(handoff)
        if armed:  # Or the session would never be idle for long enough.
            await self._host.change_goal(source.id, "disarm")
        return handoff

    async def _advance(self, handoff: Handoff) -> None:
        if handoff.state == "waiting":
            try:
                planned = await self._plan(handoff)
            except (Refusal, Repeat, HostError):
                await self.withdraw(handoff)
                raise
            if not planned:
                return
        await self.carry_out(handoff)

    async def _plan(self, handoff: Handoff) -> bool:
        """False if it must wait."""
        source_id = handoff.source_id or ""
        self.waiting.add(source_id)
        source = await self._planner.source(source_id)
        if not self._is_free(source, handoff):
            return False
        if earlier := self.successor_of(source):
            raise Repeat(earlier)
        plan = await self._planner.plan(source, handoff)
        # A summary takes a while, and the person may have gone on meanwhile.
        now = await self._planner.source(source_id)
        if not self._is_free(now, handoff) or now.last_step != source.last_step:
            return False
        if handoff.trigger != "person":
            self._limits.reserve(handoff.trigger, source_id, handoff.successor_id)
        handoff.state, handoff.plan = "switching", plan
        self._journal.stamp_and_save(handoff)
        self.waiting.discard(source_id)
        return True

    def _is_free(self, source: Session, handoff: Handoff) -> bool:
        if handoff.trigger == "person":
            return not source.running
        return not (source.running or source.queued or self._drafts.exists_in(source.id))

    async def withdraw(self, handoff: Handoff) -> None:
        self.waiting.discard(handoff.source_id or "")
        self._journal.remove(handoff)
        self._limits.release(handoff.successor_id)
        await self._rearm(handoff)

    async def _rearm(self, handoff: Handoff) -> None:
        if handoff.goal_was_armed and handoff.source_id:
            with suppress(HostError):  # The goal has ended meanwhile.
                await self._host.change_goal(handoff.source_id, "arm")

    async def _publish(self, handoff: Handoff) -> None:
        """A page that shows the source follows when this changes."""
        assert handoff.plan
        if handoff.source_id is None:
            return
        view = (
            {"at": handoff.at, "sessionId": handoff.successor_id}
            if handoff.state == "done"
            else {"at": handoff.at, "error": handoff.error, "pack": handoff.plan.pack}
        )
        await self._host.publish(handoff.source_id, VIEW_KEY, view)
