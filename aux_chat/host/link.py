"""JSON-RPC 2.0 in both directions, one frame a line."""

import itertools
import re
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
_HEAD = re.compile(rb'\{"jsonrpc":"2\.0","id":(\d{1,18}),("method")?')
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
        """Sends a request that gets no answer. It may be called from any thread."""
        self._send(method=method, params=params)

    async def serve(self, lines: AsyncIterable[bytes], methods: Mapping[str, Method]) -> None:
        """Answers requests concurrently. When the input ends, what still runs is cancelled."""
        known: dict[str, Method] = {**methods, "$/cancel": (_Frame, self._cancel)}
        async with anyio.create_task_group() as tasks:
            async for line in lines:
                frame = self._decode(line)
                if frame.method is None:
                    if reply := self._awaited.get(frame.id):
                        reply.frame = frame
                        reply.arrived.set()
                else:
                    scope = anyio.CancelScope()
                    if frame.id is not None:
                        self._running[frame.id] = scope
                    tasks.start_soon(self._answer, frame, known, scope)
            tasks.cancel_scope.cancel()

    def _decode(self, line: bytes) -> _Frame:
        """Decodes a frame. One that cannot be read fails its own call alone."""
        try:
            return msgspec.json.decode(line, type=_Frame)
        except (ValueError, RecursionError) as error:
            logger.error("a frame of {} bytes is unreadable: {}", len(line), type(error).__name__)
        if head := _HEAD.match(line):
            failure = _Failure("the sidecar could not read the frame")
            if not head[2]:
                return _Frame(int(head[1]), error=failure)
            self._send(id=int(head[1]), error={"code": _METHOD_FAILED, "message": failure.message})
        return _Frame()

    async def _cancel(self, target: _Frame) -> None:
        if scope := self._running.get(target.id):
            scope.cancel()

    async def _answer(
        self, request: _Frame, methods: Mapping[str, Method], scope: anyio.CancelScope
    ) -> None:
        try:
            params_type, handler = methods[request.method or ""]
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
