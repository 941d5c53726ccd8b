"""Does what each of the machine's effects stands for. The runner says when."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from loguru import logger

from aux_chat import App, HostError, Refusal
from handoff import machine
from handoff.delivery import Delivery
from handoff.machine import Effect, Event
from handoff.memory.store import Memory
from handoff.planner import Planner
from handoff.record import Handoff, fingerprint, turn_of
from handoff.triggers.limits import Limits
from handoff.triggers.readiness import Readiness
from handoff.triggers.threshold import Threshold

STATE_KEY = "handoffState"
"""The view whose change tells a page to ask again what its banner should show."""


@dataclass(frozen=True)
class Effects:
    """Each effect returns the event that came of it, if any."""

    app: App
    planner: Planner
    delivery: Delivery
    readiness: Readiness
    threshold: Threshold
    limits: Limits
    memory: Memory
    stamp: Callable[[], str]

    async def perform(self, effect: Effect, handoff: Handoff) -> Event | None:
        performers: dict[Effect, Callable[[Handoff, str], Awaitable[Event | None]]] = {
            Effect.CHECK: self._check,
            Effect.PLAN: self._plan,
            Effect.DELIVER: self._deliver,
            Effect.PAUSE_GOAL: lambda _, source: self.app.host.change_goal(source, "disarm"),
            Effect.RESUME_GOAL: lambda _, source: self.app.host.change_goal(source, "arm"),
            Effect.FREE_PLACE: lambda each, _: self.limits.release(each.successor_id),
            Effect.DECLINE_OFFER: lambda _, source: self.threshold.decline(source),
            Effect.SHOW: self._show,
            Effect.WRITE_DIARY: self._write_diary,
            Effect.SHOW_WARNINGS: self._show_warnings,
            Effect.ANNOUNCE: self._announce,
            Effect.STOP_FORWARDING: self._stop_forwarding,
            Effect.ARCHIVE_SOURCE: self._archive_source,
        }
        return await performers[effect](handoff, handoff.source_id or "")

    async def _check(self, handoff: Handoff, source_id: str) -> Event:
        return await self.readiness.assess(handoff, await self.planner.source(source_id))

    async def _plan(self, handoff: Handoff, source_id: str) -> Event:
        """Makes the plan. If it returns `Planned`, the source is on hold for the delivery."""
        source = await self.planner.source(source_id)
        planned = await self.planner.plan(source, handoff)
        # Planning takes a while, and the user may have gone on meanwhile.
        if not await self.app.host.hold(source_id):
            return machine.Blocked("turn", turn_of(source))
        now = await self.planner.source(source_id)
        verdict = await self.readiness.assess(handoff, now)
        if not isinstance(verdict, machine.Ready):
            return verdict
        if now.last_step != source.last_step:
            return machine.Blocked("turn", turn_of(now))
        if handoff.trigger != "person":
            try:
                await self.limits.reserve(handoff.trigger, source_id, handoff.successor_id)
            except Refusal:
                return machine.Obsolete()
        return replace(planned, at=self.stamp())

    async def _deliver(self, handoff: Handoff, source_id: str) -> Event:
        assert handoff.plan
        shown = self.readiness.presence.is_shown(source_id)
        warnings = await self.delivery.deliver(handoff, handoff.plan, page_follows=shown)
        return machine.Delivered(tuple(warnings))

    async def _show(self, handoff: Handoff, source_id: str) -> None:
        if source_id:
            view = {"at": handoff.at, "state": handoff.state, "reason": handoff.reason}
            await self.app.host.publish(source_id, STATE_KEY, view)

    async def _write_diary(self, handoff: Handoff, _: str) -> Event | None:
        if handoff.diary_due is None or not self.memory.is_writable:
            return None
        number, warnings = await self.memory.write(handoff.diary_due)
        if number is None:
            logger.warning("{}", *warnings)
            return machine.Warned(tuple(warnings))
        return machine.DiaryWritten(number, tuple(warnings))

    async def _show_warnings(self, handoff: Handoff, _: str) -> None:
        if handoff.warnings and handoff.plan:
            await self.delivery.publish_link(handoff, handoff.plan)

    async def _announce(self, handoff: Handoff, _: str) -> None:
        source_id, successor_id = handoff.source_id, handoff.successor_id
        logger.info("{} handed off to {} ({})", source_id, successor_id, handoff.trigger)
        await self.app.announce("after_handoff", session_id=source_id, successor_id=successor_id)

    async def _stop_forwarding(self, handoff: Handoff, source_id: str) -> None:
        await self.app.host.forward(source_id, handoff.successor_id, for_ms=0)

    async def _archive_source(self, handoff: Handoff, source_id: str) -> Event | None:
        """Archives the source if it is at rest. Until it is, each tick tries again."""
        host = self.app.host
        try:
            source = await host.describe(source_id)
            if source is None or await host.describe(handoff.successor_id) is None:
                return machine.SourceSettled()
            if handoff.plan and handoff.plan.fingerprint not in ("", fingerprint(source)):
                return machine.SourceSettled()  # It is in use again.
            if await self.app.side_chats(source_id):
                return None
            await host.archive(source_id)
        except HostError as error:
            if error.code == host.BUSY:
                return None
            logger.warning("{} was not archived: {}", source_id, error)
        return machine.SourceSettled()
