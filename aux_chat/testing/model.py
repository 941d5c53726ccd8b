"""A local stand-in for the model: it speaks Anthropic Messages, and answers from a script."""

import json
import threading
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

_CHARS_PER_TOKEN = 4


@dataclass
class Reply:
    text: str = ""
    calls: Sequence[tuple[str, Mapping[str, object]]] = ()
    """Tool calls, each a name and its arguments."""
    input_tokens: int | None = None
    """The usage to report, which drives the host's context pressure. By default an estimate."""
    hold: threading.Event | None = None
    """The reply waits until this is set."""
    stop_reason: str | None = None
    error: str | None = None
    """The provider refuses the request, with this message."""
    breaks_off: bool = False
    """After the text, the provider says that it is overloaded. DSH then asks again."""
    hold_end: threading.Event | None = None
    """The text is sent, and the end of the reply waits until this is set."""


@dataclass
class ModelRequest:
    session_id: str
    body: dict[str, Any]
    received: float = field(default_factory=time.perf_counter)

    @property
    def blocks(self) -> list[tuple[str, dict[str, Any]]]:
        """Each content block, after its role."""
        return [
            (each["role"], block) for each in self.body["messages"] for block in each["content"]
        ]

    @property
    def prompt(self) -> str:
        """All that a provider would cache, in order, one JSON value a line."""
        setup = [self.body.get(key) for key in ("model", "output_config", "system", "tools")]
        return "".join(f"{json.dumps(part, ensure_ascii=False)}\n" for part in setup + self.blocks)


Script = Callable[[ModelRequest], Reply]


class ScriptedModel:
    """Gives each session the replies queued for it, and then whatever `script` says."""

    def __init__(self, script: Script = lambda _: Reply("Done."), *, record: bool = True) -> None:
        self.script = script
        self._record = record
        self._requests: defaultdict[str, list[ModelRequest]] = defaultdict(list)
        self._queued: defaultdict[str, deque[Reply]] = defaultdict(deque)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.socket.listen(256)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def queue(self, session_id: str, *replies: Reply) -> None:
        self._queued[session_id].extend(replies)

    def requests(self, session_id: str) -> list[ModelRequest]:
        """Returns the session's requests so far, without those for its title."""
        return list(self._requests[session_id])

    def forget(self) -> None:
        """Frees the recorded requests."""
        self._requests.clear()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request: ModelRequest) -> Reply:
        if "tools" not in request.body:
            return Reply("Scripted session")
        if self._record:
            self._requests[request.session_id].append(request)
        queued = self._queued[request.session_id]
        return queued.popleft() if queued else self.script(request)

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                data = self.rfile.read(int(self.headers["content-length"]))
                if self.path.endswith("/files"):
                    self.send_error(404)  # DSH then puts the image in its request.
                    return
                body = json.loads(data)
                body.pop("dsh_session_log", None)  # A copy of the log, which no model reads.
                request = ModelRequest(self.headers.get("x-deepseek-harness-session-id", ""), body)
                reply = answer(request)
                if reply.hold:
                    reply.hold.wait()
                with suppress(ConnectionError):  # The turn was stopped.
                    self.send_response(400 if reply.error else 200)
                    content_type = "application/json" if reply.error else "text/event-stream"
                    self.send_header("content-type", content_type)
                    self.end_headers()
                    for part in _body(request, reply):
                        self.wfile.write(part.encode())

            def log_message(self, format: str, *args: object) -> None:
                """Keeps the console quiet."""

        return Handler


def _body(request: ModelRequest, reply: Reply) -> Iterator[str]:
    if reply.error:
        error = {"type": "invalid_request_error", "message": reply.error}
        yield json.dumps({"type": "error", "error": error})
        return
    *content, usage, stop = map(_as_sse, _events(request, reply))
    yield "".join(content)
    if reply.hold_end:
        reply.hold_end.wait()
    overloaded = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    yield _as_sse(overloaded) if reply.breaks_off else usage + stop


def _as_sse(event: Mapping[str, object]) -> str:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def _events(request: ModelRequest, reply: Reply) -> Iterator[dict[str, Any]]:
    tokens = reply.input_tokens or len(request.prompt) // _CHARS_PER_TOKEN
    yield {"type": "message_start", "message": {"usage": {"input_tokens": tokens}}}
    blocks: list[dict[str, object]] = [{"type": "text", "text": reply.text}] if reply.text else []
    blocks += [
        {"type": "tool_use", "id": f"call_{uuid.uuid4().hex[:24]}", "name": name, "input": given}
        for name, given in reply.calls
    ]
    for index, block in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": reply.stop_reason or ("tool_use" if reply.calls else "end_turn")},
        "usage": {"output_tokens": len(reply.text) // _CHARS_PER_TOKEN + 1},
    }
    yield {"type": "message_stop"}
