"""Makes the successor from a plan. Each step can be repeated, so a restart just runs them again."""

from contextlib import suppress

from aux_chat import App, Host, HostError, Message, Next, Refusal, Rule, hookimpl
from handoff.history.link import BRIEFING_KIND, LINK_KEY, NOTES_EVENT, Link, Notes
from handoff.state.journal import Handoff, Plan


class Delivery:
    """Listens while a pack is being delivered."""

    @hookimpl
    async def pre_step(self, next: Next) -> list[Message] | None:
        messages = await next()
        if not messages:
            return messages
        # A `/skill` that the pack quotes was run long ago. DSH would load it as a new order.
        wanted = [each for each in messages if each.kind != "skill-invocation"]
        return sorted(wanted, key=lambda each: each.kind != "user")


async def make(app: App, handoff: Handoff, plan: Plan) -> None:
    """Raises a `Refusal` that names the step, if the pack did not reach a fit successor."""
    host, successor_id = app.host, handoff.successor_id
    step = "create-failed", "DSH could not create the new session"
    try:
        successor = await host.describe(successor_id)
        if successor is None:
            workspace_id = plan.settings.workspace_id if plan.settings else None
            await host.create(successor_id, workspace_id=workspace_id, cwd=plan.cwd)
            successor = await host.describe(successor_id)
            if successor is None:
                raise HostError("it gave the session another id")

        step = "settings-failed", "the new session could not be given this one's settings"
        if successor.last_step is None:
            settings = plan.wishes.applied_to(plan.settings or successor.settings)
            failures = await host.copy_settings(settings, successor, plan.title)
            handoff.warnings = list(dict.fromkeys([*handoff.warnings, *failures]))
            if plan.summary:
                await host.append_to_log(successor_id, NOTES_EVENT, Notes(plan.summary))
            await link_back(host, handoff, plan)

        step = "deliver-failed", "the pack could not be sent to the new session"
        await app.claim(successor_id, Rule())
        context = [Message(BRIEFING_KIND, plan.briefing)] if plan.briefing else []
        await host.prompt(successor_id, plan.pack, key=f"handoff:{successor_id}", context=context)
    except HostError as error:
        with suppress(HostError):
            await host.erase(successor_id, spill_roots=(), only_if_blank=True)
        code, what = step
        raise Refusal(code, f"{what}: {error}", status=500) from None
    finally:
        await app.release(successor_id)
    await _move_work(host, handoff, plan)


async def link_back(host: Host, handoff: Handoff, plan: Plan) -> None:
    if handoff.source_id:
        warnings = tuple(handoff.warnings)
        link = Link(handoff.source_id, plan.through_seq, handoff.task, "", warnings, plan.number)
        await host.publish(handoff.successor_id, LINK_KEY, link)


async def _move_work(host: Host, handoff: Handoff, plan: Plan) -> None:
    """After the pack, because a new turn empties the to-do list and a goal would start one."""
    try:
        if plan.todos:
            await host.seed_todos(handoff.successor_id, plan.todos)
        if plan.goal and handoff.source_id:
            await host.seed_goal(handoff.successor_id, plan.goal)
            await host.change_goal(handoff.source_id, "clear")
    except HostError as error:
        handoff.warnings.append(f"The to-dos and goal were not all moved: {error}")
