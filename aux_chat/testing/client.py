"""Speaks to a running DSH as its web page does."""

import json
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import httpx

T = TypeVar("T")


class RpcError(Exception):
    """The host refused a request."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class CommandError(Exception):
    """A command answered with an error."""

    @property
    def code(self) -> str:
        return str(self).partition(":")[0].removeprefix("aux-chat/")


def wait_for(probe: Callable[[], T | None], timeout: float = 30, interval: float = 0.02) -> T:
    """Calls `probe` until it gives a true value, and returns that. A long wait polls less often."""
    began = time.monotonic()
    while not (value := probe()):
        waited = time.monotonic() - began
        if waited > timeout:
            raise TimeoutError(f"still {value!r} after {timeout} s")
        time.sleep(interval * min(1 + 5 * waited, 10))
    return value


class Client:
    def log_in(self, url: str) -> None:
        """Logs in by the URL that DSH prints, with its token."""
        self.url = url
        self.http = httpx.Client(base_url=url.partition("/?")[0], timeout=60, trust_env=False)
        self.http.get(url)

    def rpc(self, method: str, **args: object) -> Any:
        request = {
            "type": "client-request",
            "rpcId": "1",
            "method": method,
            "payload": {"args": args},
        }
        response = self.http.post(
            f"/api/{method}",
            content=json.dumps(request),
            headers={"content-type": "application/json"},
        )
        result = response.raise_for_status().json()["result"]
        if not result["ok"]:
            raise RpcError(result["error"]["code"], result["error"]["message"])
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

    def create_session(self, directory: Path) -> str:
        workspace = self.rpc("workspace/create", request={"path": str(directory)})["workspace"]
        created = self.rpc("session/create", request={"workspaceId": workspace["workspaceId"]})
        return str(created["sessionId"])

    def fork_blank(self, parent_id: str) -> str:
        forked = self.rpc("session/fork", request={"sessionId": parent_id, "atSeq": 0})
        return str(forked["sessionId"])

    def sessions(self) -> dict[str, Any]:
        """Returns the host's session list, by id."""
        return {each["sessionId"]: each for each in self.rpc("session/list", _request={})["items"]}

    def projections(self, session_id: str) -> dict[str, Any]:
        return dict(self.sessions()[session_id].get("projections", {}).get("values", {}))

    def prompt(self, session_id: str, text: str) -> None:
        """Sends a message, and returns at once."""
        request = {
            "requestId": str(uuid.uuid4()),
            "sessionId": session_id,
            "mode": "queue",
            "content": [{"type": "text", "text": text}],
        }
        self.rpc("session/prompt", request=request)

    def wait_until_idle(self, session_id: str) -> None:
        wait_for(lambda: not self.sessions()[session_id]["running"])

    def ask(self, session_id: str, text: str) -> None:
        """Sends a message, and waits for the end of its turn."""
        self.prompt(session_id, text)
        self.wait_until_idle(session_id)
