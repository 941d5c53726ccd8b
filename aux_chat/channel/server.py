"""Answers the adapter: turns its requests into calls of plugins."""

import time
from collections.abc import Callable
from functools import partial

import msgspec
from msgspec.structs import replace

from aux_chat.channel import hooks, payloads, settings, startup
from aux_chat.channel.calls import Caller
from aux_chat.channel.edits import Originals
from aux_chat.channel.endpoints import Call, Route
from aux_chat.channel.errors import Refusal
from aux_chat.channel.ledger import Ledger
from aux_chat.channel.loading import Loader
from aux_chat.channel.problems import problems
from aux_chat.channel.registry import Registry
from aux_chat.host.link import Link, Method
from aux_chat.host.port import Host
from aux_chat.host.records import Boot, Event, Layout, Message, Record, Request, Step

_LEDGER = "ledger"


class _Declared(Record):
    refused: dict[str, str]


class _Invocation(Record):
    name: str
    session_id: str | None
    input: str
    method: str = ""
    stream: str = ""


class _SettingsChange(Record):
    input: str
    config: object = None


class _StepRun(Record):
    id: int
    required_by: str | None
    step: Step


class _Decision(Record):
    messages: list[Message] | None


class _RequestRun(Record):
    required_by: str | None
    request: Request


class _Idle(Record):
    session_id: str


class _Logged(Record):
    session_id: str
    event: Event


class Server:
    _host: Host
    _caller: Caller

    def __init__(
        self,
        link: Link,
        registry: Registry,
        loader: Loader,
        on_boot: Callable[[Boot], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._link = link
        self._registry = registry
        self._loader = loader
        self._on_boot = on_boot
        self._clock = clock
        self.methods: dict[str, Method] = {
            "initialize": (Boot, self._initialize),
            "run": (_Declared, self._run_in_background),
            "ping": (object, self._ping),
            "command/run": (_Invocation, partial(self._run_for_text, "command")),
            "tool/run": (_Invocation, partial(self._run_for_text, "tool")),
            "route/run": (_Invocation, self._run_route),
            "settings/form": (object, self._settings_form),
            "settings/change": (_SettingsChange, self._change_settings),
            "step/run": (_StepRun, self._run_step),
            "request/lay-out": (_RequestRun, self._lay_out),
            "session/idle": (_Idle, self._idle),
            "session/event": (_Logged, self._logged),
        }

    async def _initialize(self, boot: Boot) -> dict[str, object]:
        self._on_boot(boot)
        host = self._host = Host(self._link, boot, self._clock)
        ledger = Ledger(boot.stash.get(_LEDGER, {}), partial(host.stash, _LEDGER))
        self._caller = Caller(boot.generation, ledger)
        await startup.start(self._loader, self._registry, host, boot)
        return startup.manifest(self._registry)

    async def _run_in_background(self, declared: _Declared) -> None:
        for endpoint in self._registry.endpoints.values():
            if reason := declared.refused.get(endpoint.name):
                problems.report(endpoint.plugin, f"has no {endpoint.name}: {reason}", "Rename it.")
        await hooks.broadcast(self._registry.listeners("run"), None)

    async def _ping(self, _: object) -> None:
        """Shows, by answering at all, that the event loop is turning."""

    async def _run(self, kind: str, invocation: _Invocation) -> str | Refusal:
        endpoint = self._registry.endpoints.get((kind, invocation.name))
        if endpoint is None:  # The adapter holds on to the names of our own commands.
            reasons = self._host.lacks("web-app") or self._registry.describe_failures()
            return Refusal("internal", next(iter(reasons), "it is not installed"), status=503)

        def send(item: object) -> None:
            line = msgspec.json.encode(item).decode()
            self._link.notify("route/line", stream=invocation.stream, line=line)

        call = Call(invocation.session_id or "", send)
        return await self._caller.run(endpoint, invocation.input, call)

    async def _run_for_text(self, kind: str, invocation: _Invocation) -> dict[str, str]:
        outcome = await self._run(kind, invocation)
        return {
            "kind": "error" if isinstance(outcome, Refusal) else "success",
            "text": str(outcome),
        }

    async def _run_route(self, invocation: _Invocation) -> dict[str, object]:
        route = self._registry.endpoints["route", invocation.name]
        assert isinstance(route, Route)
        allowed = ", ".join(route.methods)
        if invocation.method in route.methods:
            outcome = await self._run("route", invocation)
        else:
            outcome = Refusal("invalid-request", f"the method must be {allowed}", status=405)
        if isinstance(outcome, str):
            return {"status": 200, "body": outcome}
        body = msgspec.json.encode({"ok": False, "error": str(outcome), **outcome.details})
        return {"status": outcome.status, "body": body.decode(), "headers": {"allow": allowed}}

    async def _settings_form(self, _: object) -> settings.Form:
        return settings.form(self._registry.sections)

    async def _change_settings(self, change: _SettingsChange) -> dict[str, object]:
        try:
            edit = payloads.parse(payloads.check_size(change.input), settings.Edit)
            return {"config": settings.edited(self._registry.sections, change.config, edit)}
        except Refusal as refusal:
            return {"error": str(refusal)}

    async def _run_step(self, run: _StepRun) -> dict[str, object]:
        self._require(run.required_by)

        step = run.step
        originals, host_blocked = Originals(step.messages), False
        typed = "\n\n".join(each.text for each in step.messages if each.kind == "user")

        async def ask_host() -> list[Message] | None:
            nonlocal host_blocked
            decision: _Decision = await self._link.call("step/next", _Decision, id=run.id)
            host_blocked = decision.messages is None
            return decision.messages and originals.add(decision.messages)

        listeners = self._registry.listeners_about(step.session_id, "pre_step")
        messages = await hooks.waterfall(listeners, ask_host, run.required_by, step=step)
        if messages is None and typed and not host_blocked:
            # DSH drops the messages of a blocked step. The page offers them back.
            await self._host.publish(step.session_id, "blocked", {"turn": step.turn, "text": typed})
        return {"messages": messages and [originals.encode(each) for each in messages]}

    async def _lay_out(self, run: _RequestRun) -> dict[str, object] | None:
        self._require(run.required_by)
        listeners = self._registry.listeners_about(run.request.session_id, "lay_out_request")
        originals = Originals(run.request.messages)
        layouts: list[Layout] = await hooks.gather(listeners, run.required_by, request=run.request)
        if not layouts:
            return None
        parts = [originals.encode(part) for part in layouts[0].parts]
        return {**msgspec.to_builtins(replace(layouts[0], parts=[])), "parts": parts}

    async def _idle(self, idle: _Idle) -> None:
        await _tell(
            self._registry.listeners_about(idle.session_id, "session_idle"), idle.session_id
        )

    async def _logged(self, logged: _Logged) -> None:
        session_id, event, registry = logged.session_id, logged.event, self._registry
        listeners = registry.listeners_about(session_id, "session_event")
        watching = [
            each for each in listeners if (hooks.owner(each), event.type) in registry.watches
        ]
        await _tell(watching, session_id, event=event)
        if event.type == "turn/end":
            listeners = registry.listeners_about(session_id, "turn_end")
            await _tell(
                listeners, session_id, turn=event.data["turn"], reason=event.data["reason"]["kind"]
            )

    def _require(self, plugin: str | None) -> None:
        """Fails if the plugin is off, since its rule outlives a reload that it did not survive."""
        if plugin in self._registry.failures:
            raise RuntimeError(f"plugin {plugin} is off: {self._registry.failures[plugin]}")


async def _tell(listeners: hooks.Listeners, session_id: str, **args: object) -> None:
    await hooks.broadcast(listeners, hooks.TIMEOUT_SECONDS, session_id=session_id, **args)
