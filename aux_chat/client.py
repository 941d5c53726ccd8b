"""A client for a running DSH that has the plugin. docs/SCRIPTS.md shows how to use it."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

import httpx
import msgspec

from aux_chat.host import running
from aux_chat.host.home import Home

_TIMEOUT = httpx.Timeout(180, connect=5)
"""Longer than the slowest handoff that can be configured."""
_JSON = {"content-type": "application/json"}


class ClientError(Exception):
    """A call failed. `code` is for programs, and `reason` for people."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        code, _, self.reason = text.partition(": ")
        self.code = code.removeprefix("aux-chat/")


class RpcError(ClientError):
    """DSH itself refused a request."""


class CommandError(ClientError):
    """A command or a route answered with an error."""


class _Result(msgspec.Struct, rename="camel"):
    """Like the plugin's own records, which would take too long to import."""


class Session(_Result):
    id: str
    title: str
    directory: str
    updated_at: int
    """In epoch milliseconds."""
    running: bool


class Usage(_Result):
    """Tokens, as the provider has counted them."""

    cached: int
    fresh: int
    output: int


class Answer(_Result):
    session_id: str
    """The session that the question was about."""
    answer: str
    shared: dict[str, Any]
    usage: Usage
    warnings: list[str]


class Handoff(_Result):
    state: Literal["done", "waiting"]
    new_session_id: str
    repeated: bool
    warnings: list[str]


class Preview(_Result):
    pack: str
    briefing: str


class Client:
    """Give it the URL that DSH prints, with its token, or let `connect` find that.

    Its methods raise a `ClientError` for a refusal, and httpx's errors if the connection fails.
    """

    def __init__(self, url: str | None = None) -> None:
        if url:
            self.log_in(url)

    @classmethod
    def connect(cls, home: Path | None = None) -> Self:
        """Logs in to the DSH that is running on that home, or on $DSH_HOME, or on a usual one."""
        homes = [home] if home else [each.path for each in Home.candidates()]
        for url in (host.url for each in homes for host in running.hosts(each) if host.url):
            return cls(url)
        raise ClientError(
            f"not-running: no DSH with the plugin is running on {' or '.join(map(str, homes))}. "
            "Start one, or give its URL"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def log_in(self, url: str) -> None:
        self.url = url
        self.http = httpx.Client(
            base_url=url.partition("?")[0].rstrip("/"),
            timeout=_TIMEOUT,
            trust_env=False,
            # Plain HTTP needs no certificates, and loading them takes a while.
            verify=not url.startswith("http://"),
        )
        self.http.get(url)

    def list_sessions(self, directory: Path | None = None) -> list[Session]:
        """Lists the sessions, the latest first.

        With a directory, they are those in it or else in the nearest of its parents that has any.
        """
        sessions = msgspec.convert(self.post("aux/sessions")["sessions"], list[Session])
        if directory is None:
            return sessions
        # A session may have no directory, and an empty path would resolve to the current one.
        names = {each.directory for each in sessions if each.directory}
        places = {name: Path(name).resolve() for name in names}
        for place in (directory.resolve(), *directory.resolve().parents):
            if found := [each for each in sessions if places.get(each.directory) == place]:
                return found
        return []

    def ask_aside(
        self,
        session_id: str,
        question: str,
        *,
        write: bool = False,
        on_text: Callable[[str], object] = lambda _: None,
        on_retry: Callable[[], object] = lambda: None,
    ) -> Answer:
        """Asks in a side chat of the session, which is deleted however this ends.

        `on_text` gets the answer as it is written. `on_retry` means that the model's request has
        broken off, and that the paragraph which it had begun is no part of the answer.
        """
        payload = {"sessionId": session_id, "question": question, "write": write}
        # Escaped, Chinese would take twice its size of the limit.
        body = json.dumps(payload, ensure_ascii=False).encode(errors="replace")
        chat_id = None
        try:
            with self.http.stream(
                "POST", "/api/aux/ask", content=body, headers=_JSON, timeout=None
            ) as response:
                self._check(response)
                for line in _lines(response):
                    if "ok" in line:
                        chat_id = None
                        return msgspec.convert(_unless_refused(line), Answer)
                    chat_id = line.get("sideChatId", chat_id)
                    if "text" in line:
                        on_text(line["text"])
                    elif "retracted" in line:
                        on_retry()
            raise ClientError("unreachable: DSH stopped before the answer was whole")
        finally:
            if chat_id:  # Hanging up deletes the chat too. This waits until it is gone.
                with suppress(ClientError, httpx.HTTPError):
                    self.command(chat_id, "aux-end", sessionId=chat_id)

    def start_handoff(self, session_id: str, task: str = "") -> Handoff:
        """Hands a session off. One that is at work is handed off when its turn ends."""
        return msgspec.convert(self.post("handoff/start", sessionId=session_id, task=task), Handoff)

    def preview_handoff(self, session_id: str, task: str = "") -> Preview:
        """Returns what a successor would be told, and changes nothing."""
        shown = self.post("handoff/preview", sessionId=session_id, task=task)
        return msgspec.convert(shown, Preview)

    def check_plugin(self) -> None:
        """Raises the cause if the plugin's Python process cannot start."""
        if (status := self._status()).get("isDown"):
            raise CommandError(status["cause"])

    def post(self, route: str, /, **body: object) -> Any:
        """Calls a route under `/api/`."""
        response = self.http.post(f"/api/{route}", content=json.dumps(body), headers=_JSON)
        self._check(response)
        return response.json()

    def rpc(self, method: str, **args: object) -> Any:
        """Calls one of DSH's own methods, as its page does."""
        request = {"type": "client-request", "rpcId": "1", "method": method}
        result = self.post(method, **request, payload={"args": args})["result"]
        if not result["ok"]:
            raise RpcError(f"{result['error']['code']}: {result['error']['message']}")
        return result.get("value")

    def execute(self, session_id: str, line: str) -> str:
        """Runs a command line, and returns its text."""
        reply = self.rpc("commands/execute", agentId=session_id, line=line, submittedAttachments=[])
        if reply is None:
            raise CommandError("unknown-command: the host has no such command")
        text: str = reply["result"].get("text", "")
        if reply["result"]["kind"] == "error":
            raise CommandError(text)
        return text

    def command(self, session_id: str, name: str, /, **payload: object) -> Any:
        """Runs a command that takes and gives JSON."""
        return json.loads(self.execute(session_id, f"/{name} {json.dumps(payload)}"))

    def _check(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        if "json" in response.headers.get("content-type", ""):
            _unless_refused(json.loads(response.read()))
        if response.status_code in (401, 403):
            raise ClientError("unauthorized: give the whole URL that DSH prints, with its token")
        if response.status_code == 404:
            absent = "no-plugin: this DSH lacks the plugin; run `aux-chat install`, and restart it"
            raise CommandError(self._status().get("cause") or absent)
        response.raise_for_status()

    def _status(self) -> dict[str, Any]:
        response = self.http.get("/api/aux-chat/client/status.json")
        return dict(response.json()) if response.is_success else {}


def _lines(response: httpx.Response) -> Iterator[Any]:
    """httpx's own lines also end at characters that JSON leaves as they are, such as U+2028."""
    partial = b""
    for chunk in response.iter_bytes():
        *whole, partial = (partial + chunk).split(b"\n")
        yield from map(json.loads, whole)


def _unless_refused(reply: Any) -> Any:
    if "error" in reply:
        raise CommandError(reply["error"])
    return reply
