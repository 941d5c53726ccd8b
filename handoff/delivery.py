"""Makes the successor from a plan. Each step can be repeated, so a restart just runs them again."""

from collections.abc import Iterator
from contextlib import contextmanager

from loguru import logger

from aux_chat import App, HostError, Message, Next, Refusal, Rule, Session, hookimpl
from handoff.history.link import BRIEFING_KIND, LINK_KEY, NOTES_EVENT, Link, Notes
from handoff.record import Handoff, Plan
from handoff.triggers.marks import SUCCESSOR_KEY

_MOVING_KINDS = (
    "user",
    "user-question-reply",
    "subagent-settled",
    "agent-message",
    "tool-jobs",
    "schedule",
)
"""The queued messages that are work. The rest is the host's talk about the old session itself."""

_FORWARD_MS = 60_000
"""How long a page may take to follow. What is typed into it meanwhile goes to the successor."""


class Delivery:
    def __init__(self, app: App) -> None:
        self._app = app
        self._host = app.host

    @hookimpl
    async def pre_step(self, next: Next) -> list[Message] | None:
        """Puts the pack first in the successor's first step, ahead of the briefing."""
        messages = await next()
        if not messages:
            return messages
        # A `/skill` that the pack quotes was run long ago. DSH would load it as a new order.
        wanted = [each for each in messages if each.kind != "skill-invocation"]
        return sorted(wanted, key=lambda each: each.kind != "user")

    async def deliver(self, handoff: Handoff, plan: Plan, *, page_follows: bool) -> list[str]:
        """Starts the successor and moves the work to it. Returns warnings.

        It raises a `Refusal` that names the step if the pack did not reach a fit successor.
        """
        try:
            with _step("create-failed", "DSH could not create the new session"):
                successor = await self._create(handoff.successor_id, plan)
            with _step("settings-failed", "the new session could not be given this one's settings"):
                warnings = await self._configure(successor, handoff, plan)
            with _step("deliver-failed", "the pack could not be sent to the new session"):
                await self._send(handoff.successor_id, plan)
        except Refusal:
            await self._remove_if_blank(handoff.successor_id)
            raise
        if handoff.source_id:
            warnings += await self._move(handoff, handoff.source_id, plan, page_follows)
        return warnings

    async def publish_link(self, handoff: Handoff, plan: Plan) -> None:
        """Records in the successor where it came from, for recall and for the page."""
        if handoff.source_id:
            link = Link(
                handoff.source_id,
                plan.through_seq,
                handoff.task,
                warnings=handoff.warnings,
                number=plan.number,
                trigger=handoff.trigger,
                title=plan.source_title,
                tokens=plan.source_tokens,
            )
            await self._host.publish(handoff.successor_id, LINK_KEY, link)

    async def _create(self, successor_id: str, plan: Plan) -> Session:
        successor = await self._host.describe(successor_id)
        if successor is None:
            workspace_id = plan.settings.workspace_id if plan.settings else None
            await self._host.create(successor_id, workspace_id=workspace_id, cwd=plan.cwd)
            successor = await self._host.describe(successor_id)
        if successor is None:
            raise HostError("it gave the session another id")
        return successor

    async def _configure(self, successor: Session, handoff: Handoff, plan: Plan) -> list[str]:
        if successor.last_step is not None:
            return []  # This was done before a restart.
        settings = plan.overrides.applied_to(plan.settings or successor.settings)
        warnings = await self._host.copy_settings(settings, successor, plan.title)
        if plan.notes:
            await self._host.append_to_log(successor.id, NOTES_EVENT, Notes(plan.notes))
        await self.publish_link(handoff, plan)
        return warnings

    async def _send(self, successor_id: str, plan: Plan) -> None:
        context = [Message(BRIEFING_KIND, plan.briefing)] if plan.briefing else []
        await self._app.claim(successor_id, Rule())
        try:
            key = f"handoff:{successor_id}"
            await self._host.prompt(successor_id, plan.pack, key=key, context=context)
        finally:
            await self._app.release(successor_id)

    async def _move(
        self, handoff: Handoff, source_id: str, plan: Plan, page_follows: bool
    ) -> list[str]:
        """Moves the work after the pack, as a turn empties the to-do list and a goal starts one."""
        host, successor_id, warnings = self._host, handoff.successor_id, list[str]()
        with _noting(warnings, "The to-dos were not moved"):
            if plan.todos:
                await host.seed_todos(successor_id, plan.todos)
        with _noting(warnings, "Queued messages, jobs and schedules were not all moved"):
            if page_follows:
                await host.forward(source_id, successor_id, for_ms=_FORWARD_MS)
            await host.move_work(source_id, successor_id, _MOVING_KINDS)
        with _noting(warnings, "The goal was not moved"):
            if plan.goal:
                await host.seed_goal(successor_id, plan.goal)
                await host.change_goal(source_id, "clear")
        with _noting(warnings, "The old session has no link to this one"):
            await host.release(source_id)
            # A page that shows the source follows when this changes.
            view = {"at": handoff.at, "sessionId": successor_id}
            await host.publish(source_id, SUCCESSOR_KEY, view)
        return warnings

    async def _remove_if_blank(self, successor_id: str) -> None:
        try:
            await self._host.erase(successor_id, spill_roots=(), only_if_blank=True)
        except HostError as error:
            logger.warning("{} stays, for a retry to use: {}", successor_id, error)


@contextmanager
def _step(code: str, what: str) -> Iterator[None]:
    try:
        yield
    except HostError as error:
        raise Refusal(code, f"{what}: {error}", status=500) from None


@contextmanager
def _noting(warnings: list[str], what: str) -> Iterator[None]:
    """Turns a failure into a warning: the successor is at work, so the handoff has happened."""
    try:
        yield
    except HostError as error:
        warnings.append(f"{what}: {error}")
