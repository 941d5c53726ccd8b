"""JSON-RPC 2.0 in both directions, one frame a line."""

import itertools
from collections.abc import AsyncIterable, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import anyio
import msgspec
from loguru import logger

T = TypeVar("T")
Method = tuple[type[Any], Callable[[Any], Awaitable[object]]]
"""The type of a method's params, and its handler."""

_METHOD_FAILED = -32000
_NULL = msgspec.Raw(b"null")


class HostError(Exception):
    """A call to the host failed. `code` is the host's own name for the failure."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class _Failure(msgspec.Struct):
    message: str
    data: str | None = None


class _Frame(msgspec.Struct):
    id: int | None = None
    method: str | None = None
    params: msgspec.Raw = _NULL
    result: msgspec.Raw = _NULL
    error: _Failure | None = None


@dataclass
class _Reply:
    arrived: anyio.Event = field(default_factory=anyio.Event)
    frame: _Frame = field(default_factory=_Frame)


class Link:
    def __init__(self, write: Callable[[bytes], None]) -> None:
        self._write = write
        self._ids = itertools.count(1)
        self._awaited: dict[int | None, _Reply] = {}
        self._running: dict[int | None, anyio.CancelScope] = {}

    async def call(self, method: str, returns: type[T] | Any, /, **params: object) -> T:
        call_id = next(self._ids)
        reply = self._awaited[call_id] = _Reply()
        try:
            self._send(id=call_id, method=method, params=params)
            await reply.arrived.wait()
        finally:
            del self._awaited[call_id]
        if failure := reply.frame.error:
            raise HostError(failure.message, failure.data)
        result: T = msgspec.json.decode(reply.frame.result, type=returns)
        return result

    def notify(self, method: str, /, **params: object) -> None:
        """Expects no answer, and so may be called from any thread."""
        self._send(method=method, params=params)

    async def serve(self, lines: AsyncIterable[bytes], methods: Mapping[str, Method]) -> None:
        """Answers requests concurrently. When the input ends, what still runs is cancelled."""
        async with anyio.create_task_group() as tasks:
            async for line in lines:
                frame = msgspec.json.decode(line, type=_Frame)
                if frame.method is None:
                    if reply := self._awaited.get(frame.id):
                        reply.frame = frame
                        reply.arrived.set()
                elif frame.method == "$/cancel":
                    if scope := self._running.get(msgspec.json.decode(frame.params)["id"]):
                        scope.cancel()
                else:
                    scope = anyio.CancelScope()
                    if frame.id is not None:
                        self._running[frame.id] = scope
                    tasks.start_soon(self._answer, frame, methods[frame.method], scope)
            tasks.cancel_scope.cancel()

    async def _answer(self, request: _Frame, method: Method, scope: anyio.CancelScope) -> None:
        params_type, handler = method
        try:
            with scope:
                result = await handler(msgspec.json.decode(request.params, type=params_type))
                if request.id is not None:
                    self._send(id=request.id, result=result)
        except Exception as error:
            logger.exception("{} failed", request.method)
            if request.id is not None:
                self._send(id=request.id, error={"code": _METHOD_FAILED, "message": str(error)})
        finally:
            self._running.pop(request.id, None)

    def _send(self, **frame: object) -> None:
        self._write(msgspec.json.encode({"jsonrpc": "2.0", **frame}) + b"\n")
