"""A plugin's handle on the channel."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from aux_chat.channel import hooks
from aux_chat.channel.endpoints import DEFAULT_TIMEOUT_SECONDS, Command, Handler, Route, Tool
from aux_chat.channel.errors import Refusal
from aux_chat.channel.payloads import MAX_BYTES
from aux_chat.channel.plain_schema import PlainSchema
from aux_chat.channel.problems import problems
from aux_chat.channel.registry import Registry
from aux_chat.host.home import Home
from aux_chat.host.port import Host
from aux_chat.host.records import Rule

T = TypeVar("T")


class BaseApp:
    """Declares a plugin's commands, routes, tools and listeners, and calls hooks for it.

    Handlers take `(payload, call)` and may be async. The payload's annotation is its schema.
    """

    def __init__(self, name: str, host: Host, registry: Registry) -> None:
        self.name = name
        self.host = host
        self._registry = registry

    @property
    def state_dir(self) -> Path:
        """A folder for this plugin alone, which may not exist yet."""
        return Home(self.host.home).state_dir(self.name)

    def config(self, into: type[T]) -> T:
        """Reads this plugin's config. A wrong type turns it off; an unknown key is reported.

        If `into` is a Struct, its fields appear in DSH's settings.
        """
        return self._registry.sections[self.name].read(into)

    def command(
        self,
        name: str,
        handler: Handler,
        description: str,
        *,
        hint: str | None = None,
        internal: bool = False,
        outlives_session: bool = False,
        schema: Mapping[str, Any] | None = None,
        operation: bool = False,
        route: str | None = None,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
    ) -> None:
        """Adds `/name`. A `str` payload is free text; any other is one line of JSON.

        An `internal` command is for programs: its input is not logged, and the browser hides it.
        One that `outlives_session` also runs when the addressed session has been deleted.
        With a `schema`, `operation` does what deriving from `Operation` does for a Struct.
        With a `route`, a POST there runs it in the payload's session and logs nothing in that.
        """
        if route:
            self._registry.add_endpoint(
                Route(
                    name=route, plugin=self.name, handler=handler, timeout=timeout, addressed=True
                )
            )
        self._registry.add_endpoint(
            Command(
                name=name,
                plugin=self.name,
                handler=handler,
                description=description,
                hint=hint,
                internal=internal,
                outlives_session=outlives_session,
                schema=None if schema is None else PlainSchema(schema, operation=operation),
                timeout=timeout,
            )
        )

    def route(
        self,
        path: str,
        handler: Handler,
        methods: Sequence[str] = ("POST",),
        *,
        schema: Mapping[str, Any] | None = None,
        max_bytes: int = MAX_BYTES,
        streams: bool = False,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
    ) -> None:
        """Adds a JSON route under `/api/`, behind DSH's login. No body reads as `{}`.

        One that `streams` answers with a line for each `call.send`, and then with its result. Its
        handler is cancelled if the caller hangs up.
        """
        self._registry.add_endpoint(
            Route(
                name=path,
                plugin=self.name,
                handler=handler,
                methods=tuple(methods),
                schema=None if schema is None else PlainSchema(schema),
                max_bytes=max_bytes,
                streams=streams,
                timeout=timeout,
            )
        )

    def tool(
        self,
        name: str,
        handler: Handler,
        description: str,
        *,
        schema: Mapping[str, Any] | None = None,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
    ) -> None:
        """Offers a tool to the model of every session."""
        self._registry.add_endpoint(
            Tool(
                name=name,
                plugin=self.name,
                handler=handler,
                description=description,
                schema=None if schema is None else PlainSchema(schema),
                timeout=timeout,
            )
        )

    def keyword(self, message: str, command_line: str) -> None:
        """Runs a command, and no model turn, when a person's message is just this."""
        self._registry.add_keyword(self.name, message.strip(), command_line)

    def listen(self, listeners: object, *, claimed_only: bool = False) -> None:
        """Registers an object's `hookimpl` methods.

        With `claimed_only` they hear only of sessions that this plugin has claimed, and cost the
        steps of other sessions nothing.
        """
        self._registry.add_listeners(self.name, listeners, claimed_only=claimed_only)

    def watch(self, *event_types: str) -> None:
        """Asks for these log events to be sent to the `session_event` hook."""
        self._registry.watches.update((self.name, each) for each in event_types)

    def report_problem(self, what: str, fix: str) -> None:
        """Tells the log and `aux-chat doctor` that this plugin `what`. Give no chat text."""
        problems.report(self.name, what, fix)

    async def announce(self, hook: str, /, **args: object) -> None:
        """Calls a hook's listeners side by side. Their failures are theirs alone."""
        await hooks.broadcast(self._registry.listeners(hook), hooks.TIMEOUT_SECONDS, **args)

    async def collect(self, hook: str, /, **args: object) -> list[Any]:
        """Calls a hook's listeners in turn, and returns their results that are not None."""
        return await hooks.gather(self._registry.listeners(hook), **args)

    async def check_veto(self, hook: str, /, **args: object) -> None:
        """Calls a hook's listeners, and raises a `Refusal` if one returns a reason or fails."""
        await hooks.veto(self._registry.listeners(hook), **args)

    async def filter_text(self, hook: str, text: str) -> str:
        """Passes a text through a hook's listeners, each of which takes `text`.

        It raises a `Refusal` if one fails, or if a plugin that has one is off: a filter that is
        skipped may let a secret through.
        """
        for plugin, functions in self._registry.lost_functions.items():
            if hook in functions:
                reason = f"plugin {plugin} is off, so its {hook} cannot run; repair or uninstall it"
                raise Refusal("invalid-request", reason)
        return await hooks.filter_text(self._registry.listeners(hook), text)

    async def claim(self, session_id: str, rule: Rule, *, only_if_blank: bool = False) -> None:
        """Puts a session under a rule. Claims are not stored: renew them in `start`."""
        claims = self._registry.claims
        if claims.setdefault(session_id, self.name) != self.name:
            raise ValueError(f"{session_id} is claimed by plugin {claims[session_id]}")
        await self.host.set_rule(session_id, self.name, rule, only_if_blank=only_if_blank)

    async def release(self, session_id: str) -> None:
        if self._registry.claims.get(session_id, self.name) == self.name:
            await self.host.set_rule(session_id, self.name, None)
            self._registry.claims.pop(session_id, None)
