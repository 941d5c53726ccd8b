"""Feeds events to the machine, saves what it returns, and has the effects performed.

Nothing else writes to the journal. Work on one source is done in turn, under that source's lock.
Only a cancellation does not wait for it, so that it can stop a handoff that is being planned.
"""

import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio
from loguru import logger

from aux_chat import App, HostError, Refusal, Session, hookimpl
from aux_chat.toolkit import Locks
from handoff import admission, machine
from handoff.admission import Request
from handoff.config import MAX_TASK_CHARS, Config
from handoff.effects import Effects
from handoff.journal import Journal
from handoff.machine import Effect, Event
from handoff.record import Handoff, Plan, State, Trigger, turn_of

_POLL_SECONDS = 2
"""Nothing announces that a draft has expired, a job has ended or a side chat has closed."""
_IDLE_SECONDS = 3600
_VITAL = (Effect.PAUSE_GOAL, Effect.CHECK, Effect.PLAN, Effect.DELIVER)
"""If one of these fails, so does the handoff. The failure of any other is a warning."""


@dataclass(frozen=True)
class Outcome:
    handoff: Handoff
    repeated: bool = False
    """Nothing was done, because the source has been handed off already."""


class Runner:
    def __init__(self, app: App, config: Config, journal: Journal, effects: Effects) -> None:
        self._app = app
        self._config = config
        self._journal = journal
        self._effects = effects
        self._source_locks = Locks()
        self._record_locks = Locks()
        self._recovered = anyio.Event()
        self._nudged = anyio.Event()
        self._is_polling = False
        self.observers: list[Callable[[Handoff], Awaitable[None]]] = []
        """Each is told of a handoff that has been saved with an outcome, or has lost one."""

    def new(self, source_id: str | None, trigger: Trigger) -> Handoff:
        successor_id, at = f"session-{uuid.uuid4()}", self._effects.stamp()
        return Handoff(successor_id=successor_id, source_id=source_id, trigger=trigger, at=at)

    async def request(self, source_id: str, request: Request) -> Outcome:
        """Hands off now if the source is at rest, and otherwise as soon as it is.

        It raises a `Refusal` if the request is refused, or if the handoff fails at once.
        """
        async with self._working_on(source_id):
            source = await self._effects.planner.source(source_id)
            await self._app.host.wake(source_id)
            own = await self._journal.of_source(source_id)
            handoff = admission.existing(request, source, own)
            if handoff and handoff.state is State.SWITCHING:
                handoff = await self._dispatch(handoff, self._restarted(handoff, source))
            if handoff and handoff.state is State.DONE:
                if request.trigger != "person" or await self._reopen(handoff.successor_id):
                    return Outcome(handoff, repeated=True)
                handoff = None
            handoff = handoff or self.new(source_id, request.trigger)
            return Outcome(_unless_failed(await self._ask(handoff, request, source, own)))

    async def switch(self, handoff: Handoff, plan: Plan, source: Session | None) -> None:
        """Carries out a caller's own plan, without waiting for the source's turn to end."""
        async with self._working_on(handoff.source_id):
            own = await self._journal.of_source(handoff.source_id)
            if source and admission.successors_since_last_turn(source, own):
                reason = "it has had no turn since it was handed off"
                raise Refusal("source-cooldown", reason, status=429, reason="source-cooldown")
            await self._admit(handoff, handoff.trigger, handoff.source_label)
            for earlier in own:
                turn = turn_of(source) if source else 0
                await self._dispatch(earlier, machine.Interrupted("switch", turn))
            planned = machine.Planned(plan, self._effects.stamp(), "")
            _unless_failed(await self._dispatch(handoff, planned))

    async def cancel(self, handoff: Handoff) -> Handoff:
        """Cancels a handoff unless it is too late, and returns it as it then is."""
        return await self._dispatch(handoff, machine.Cancelled())

    async def acknowledge(self, handoff: Handoff, by: str | None, *, archive_source: bool) -> None:
        # The lock lets a switch finish whose page has been quicker to follow.
        async with self._working_on(handoff.source_id):
            at = self._effects.stamp()
            await self._dispatch(handoff, machine.Acknowledged(at, by, archive_source))

    async def adopt(self, handoff: Handoff) -> None:
        """Stores a finished handoff that something else has made."""
        async with self._record_locks[handoff.successor_id]:
            if await self._journal.get(handoff.successor_id) is None:
                await self._journal.save(handoff)

    def nudge(self) -> None:
        """Has waiting handoffs looked at now, rather than at the next poll."""
        if self._is_polling:
            self._nudged.set()

    @hookimpl
    def session_idle(self) -> None:
        self.nudge()

    @hookimpl
    async def run(self) -> None:
        try:
            await self._logging_failure(self._recover)
        finally:
            self._recovered.set()
        async with anyio.create_task_group() as tasks:
            while True:
                self._nudged, self._is_polling = anyio.Event(), True
                due = await self._due()
                for handoff in due:
                    # One tick that waits behind the source's current work is enough.
                    if not self._source_locks[handoff.source_id].statistics().tasks_waiting:
                        tasks.start_soon(self._logging_failure, self._tick, handoff)
                self._is_polling = bool(due)
                with anyio.move_on_after(_POLL_SECONDS if due else _IDLE_SECONDS):
                    await self._nudged.wait()

    async def _ask(
        self, handoff: Handoff, request: Request, source: Session, own: list[Handoff]
    ) -> Handoff:
        if len(machine.joined(handoff.task, request.task)) > MAX_TASK_CHARS:
            reason = f"with the task that is waiting, this is over {MAX_TASK_CHARS:,} characters"
            raise Refusal("bad-payload", reason)
        marks = await self._effects.planner.marks.read(source.id)
        goal_armed = source.goal is not None and source.goal.armed
        event = machine.Requested(
            request.trigger, request.task, self._effects.stamp(), marks.last_seq, goal_armed
        )
        asked, _ = machine.transition(handoff, event)
        await self._admit(handoff, asked.trigger, source.id)
        try:
            asked = await self._dispatch(handoff, event)
        except BaseException as error:
            # The caller is told of an error, and so a handoff that it began must not follow later.
            if handoff not in own or handoff.state is not State.WAITING:
                with anyio.CancelScope(shield=True):
                    await self._abandon(handoff, error)
            raise
        for earlier in admission.superseded(asked, own):
            await self._dispatch(earlier, machine.Cancelled())
        return asked

    async def _admit(self, handoff: Handoff, trigger: Trigger, source_label: str | None) -> None:
        """Raises a `Refusal` if a plugin or a limit is against it."""
        await self._app.check_veto("before_handoff", session_id=handoff.source_id, trigger=trigger)
        await self._effects.limits.reserve(trigger, source_label, handoff.successor_id)

    async def _abandon(self, handoff: Handoff, error: BaseException) -> None:
        stored = await self._journal.get(handoff.successor_id)
        if stored and stored.state is State.WAITING:
            try:
                await self._dispatch(stored, _failure(error))
            except OSError:  # A full disk still lets a file be removed.
                await self._journal.remove(stored)

    async def _reopen(self, successor_id: str) -> bool:
        """Makes an earlier successor usable again. Returns False if it has been deleted."""
        successor = await self._app.host.describe(successor_id)
        if successor and successor.archived:
            if "unarchive" in self._app.host.missing:
                return False
            await self._app.host.unarchive(successor_id)
        return successor is not None

    async def _dispatch(self, handoff: Handoff, event: Event) -> Handoff:
        """Applies an event to the stored record, and then all that follows. Returns the result."""
        async with self._record_locks[handoff.successor_id]:
            before = await self._journal.get(handoff.successor_id)
            handoff, effects = machine.transition(before or handoff, event)
            if handoff != before:
                await self._journal.save(handoff)
        if handoff != before:
            await self._after_change(before, handoff)
        for effect in effects:
            handoff = await self._perform(effect, handoff)
            if effect in _VITAL and handoff.state is State.FAILED:
                break
        return handoff

    async def _perform(self, effect: Effect, handoff: Handoff) -> Handoff:
        if effect is Effect.WRITE_DIARY and handoff.diary_due:
            await self._write_earlier_diary_entries(handoff)
        try:
            try:
                event = await self._effects.perform(effect, handoff)
            except Exception as error:
                if not isinstance(error, Refusal):
                    logger.exception("{} failed for {}", effect.name, handoff.successor_id)
                warning = f"{effect.name.replace('_', ' ').capitalize()} failed: {error}"
                event = _failure(error) if effect in _VITAL else machine.Warned((warning,))
            return await self._dispatch(handoff, event) if event else handoff
        finally:
            if effect is Effect.PLAN and handoff.source_id:
                with anyio.CancelScope(shield=True):
                    await self._app.host.release(handoff.source_id)

    async def _write_earlier_diary_entries(self, latest: Handoff) -> None:
        """Writes the entries that could not be written in their time, to keep the diary's order."""
        for handoff in await self._journal.all():
            if handoff.successor_id == latest.successor_id:
                return
            is_due = handoff.state is State.DONE and handoff.diary_due
            if is_due and (event := await self._effects.perform(Effect.WRITE_DIARY, handoff)):
                await self._dispatch(handoff, event)

    async def _after_change(self, before: Handoff | None, handoff: Handoff) -> None:
        if handoff.reason or handoff.archive_source or handoff.state is State.SWITCHING:
            self._nudged.set()
        if handoff.has_outcome or (before and before.has_outcome):
            for observer in self.observers:
                await self._logging_failure(observer, handoff)

    async def _recover(self) -> None:
        for handoff in await self._journal.all():
            await self._logging_failure(self._restart, handoff)

    async def _restart(self, handoff: Handoff) -> None:
        source = None
        if handoff.state in (State.WAITING, State.SWITCHING) and handoff.source_id:
            if await self._is_elsewhere(handoff.source_id):
                logger.warning("no handoff from {}: another host has it", handoff.source_id)
                return
            source = await self._app.host.describe(handoff.source_id)
            # A page needs a moment to find us again, and to say that it has a draft.
            self._effects.readiness.presence.assume_draft(handoff.source_id)
        await self._dispatch(handoff, self._restarted(handoff, source))

    def _restarted(self, handoff: Handoff, source: Session | None) -> machine.Restarted:
        host = self._app.host
        was_down = handoff.source_id not in host.live_at_start
        turn = turn_of(source) if source else 0
        return machine.Restarted(host.now_ms(), was_down, self._config.dry_run, turn)

    async def _due(self) -> list[Handoff]:
        """Returns the handoffs that a tick would do something about, and prunes the rest."""
        try:
            handoffs = await self._journal.all()
            await self._journal.prune(handoffs)
        except OSError:
            logger.exception("the journal cannot be read")
            return []
        tick = machine.Tick(self._app.host.now_ms())
        return [
            each
            for each in handoffs
            if each.state is State.SWITCHING or machine.transition(each, tick) != (each, [])
        ]

    async def _tick(self, handoff: Handoff) -> None:
        async with self._working_on(handoff.source_id):
            is_active = handoff.state in (State.WAITING, State.SWITCHING) and handoff.source_id
            if is_active and await self._is_elsewhere(handoff.source_id or ""):
                return
            if stored := await self._journal.get(handoff.successor_id):
                await self._dispatch(stored, machine.Tick(self._app.host.now_ms()))

    async def _is_elsewhere(self, source_id: str) -> bool:
        """Whether another host has the source open, and with it its handoffs."""
        try:
            await self._app.host.wake(source_id)
        except HostError as error:
            # With any other error, the next effect fails too, and the handoff with it.
            return error.code == "session/writer-held"
        return False

    @asynccontextmanager
    async def _working_on(self, source_id: str | None) -> AsyncIterator[None]:
        await self._recovered.wait()
        async with self._source_locks[source_id]:
            yield

    async def _logging_failure(self, work: Callable[..., Awaitable[None]], *args: object) -> None:
        """Runs work that no caller is waiting to hear about."""
        try:
            await work(*args)
        except Exception:
            logger.exception("handoff's background work failed")


def _failure(error: BaseException) -> machine.Failed:
    if not isinstance(error, Refusal):
        error = Refusal("internal", f"{type(error).__name__}: {error}")
    # An error may quote half of a surrogate pair, which could not be stored.
    return machine.Failed(str(error).encode(errors="replace").decode())


def _unless_failed(handoff: Handoff) -> Handoff:
    if handoff.state is State.FAILED:
        code, _, reason = handoff.error.removeprefix("aux-chat/").partition(": ")
        raise Refusal(code, reason, status=400 if code == "invalid-request" else 500)
    return handoff
