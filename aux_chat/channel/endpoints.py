"""Commands, routes and tools: a typed handler under a name."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, get_type_hints

import msgspec

from aux_chat.channel import payloads
from aux_chat.channel.errors import SetupError
from aux_chat.channel.payloads import Operation
from aux_chat.channel.plain_schema import PlainSchema
from aux_chat.host.records import Record

DEFAULT_TIMEOUT_SECONDS = 30

Handler = Callable[[Any, "Call"], Any]


class Call(Record):
    """Who is calling."""

    session_id: str
    """The session that the command was addressed to, or whose model called. Empty for a route."""
    send: Callable[[object], None] = lambda _: None
    """Sends the caller of a route that streams one line of JSON."""


async def resolve(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    kind: ClassVar[str]
    name: str
    plugin: str
    handler: Handler
    max_bytes: int = payloads.MAX_BYTES
    timeout: float = DEFAULT_TIMEOUT_SECONDS
    schema: PlainSchema | None = None
    """In place of the payload's annotation."""
    addressed: bool = False
    """Its payload's `session_id` stands for the session that a command is sent to."""

    @cached_property
    def payload_type(self) -> Any:
        if self.schema:
            return Any
        first = next(iter(inspect.signature(self.handler).parameters), "")
        try:
            return get_type_hints(self.handler)[first]
        except KeyError:
            raise SetupError(
                f"the payload of {self.name} needs an annotation or a schema"
            ) from None

    @cached_property
    def result_type(self) -> Any:
        return get_type_hints(self.handler).get("return", Any)

    def parse(self, text: str) -> Any:
        payload = self._decode(payloads.check_size(text, self.max_bytes).strip())
        if self.schema:
            self.schema.check(payload)
        return payload

    def operation_of(self, payload: object) -> Operation:
        if isinstance(payload, Operation):
            return payload
        return self.schema.operation_of(payload) if self.schema else Operation()

    def _decode(self, text: str) -> Any:
        return payloads.parse(text or "{}", self.payload_type)

    def render(self, result: object) -> str:
        return result if isinstance(result, str) else msgspec.json.encode(result).decode()

    def declaration(self) -> dict[str, object]:
        """Returns its entry in the manifest."""
        # The adapter passes on just enough to show that an input is too long.
        return {"name": self.name, "maxInput": self.max_bytes + 2}


@dataclass(frozen=True, kw_only=True)
class Command(Endpoint):
    kind = "command"
    description: str
    hint: str | None
    internal: bool
    outlives_session: bool

    def _decode(self, text: str) -> Any:
        return text if self.payload_type is str else payloads.parse_line(text, self.payload_type)

    def declaration(self) -> dict[str, object]:
        return {
            **super().declaration(),
            "description": f"Internal: {self.description}" if self.internal else self.description,
            "hint": self.hint,
            "internal": self.internal,
            "outlivesSession": self.outlives_session,
        }


@dataclass(frozen=True, kw_only=True)
class Route(Endpoint):
    kind = "route"
    methods: tuple[str, ...] = ("POST",)
    streams: bool = False

    def declaration(self) -> dict[str, object]:
        return {**super().declaration(), "streams": self.streams}

    def render(self, result: object) -> str:
        return msgspec.json.encode(result).decode()


@dataclass(frozen=True, kw_only=True)
class Tool(Endpoint):
    kind = "tool"
    description: str

    def declaration(self) -> dict[str, object]:
        parameters = self.schema.document if self.schema else self._parameters()
        return {"name": self.name, "description": self.description, "parameters": parameters}

    def _parameters(self) -> dict[str, Any]:
        # Providers want an object at the top, not a reference; and each word here is billed.
        (top,), definitions = msgspec.json.schema_components([self.payload_type])
        if "$ref" not in top:
            raise SetupError(f"the payload of the tool {self.name} must be a Struct")
        parameters: dict[str, Any] = definitions.pop(top["$ref"].rpartition("/")[2])
        parameters.pop("title")
        if definitions:
            parameters["$defs"] = definitions
        return parameters
