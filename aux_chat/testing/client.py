"""The client, with what a test needs to set a scene."""

import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from aux_chat.client import Client as BaseClient

T = TypeVar("T")


def wait_for(probe: Callable[[], T | None], timeout: float = 30, interval: float = 0.02) -> T:
    """Calls `probe` until it gives a true value, and returns that. A long wait polls less often."""
    began = time.monotonic()
    while not (value := probe()):
        waited = time.monotonic() - began
        if waited > timeout:
            raise TimeoutError(f"still {value!r} after {timeout} s")
        time.sleep(interval * min(1 + 5 * waited, 10))
    return value


class Client(BaseClient):
    turn_timeout: float = 30

    def create_session(self, directory: Path, **options: object) -> str:
        workspace = self.rpc("workspace/create", request={"path": str(directory)})["workspace"]
        request = {"workspaceId": workspace["workspaceId"], **options}
        return str(self.rpc("session/create", request=request)["sessionId"])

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
        wait_for(lambda: not self.sessions()[session_id]["running"], self.turn_timeout)

    def ask(self, session_id: str, text: str) -> None:
        """Sends a message, and waits for the end of its turn."""
        self.prompt(session_id, text)
        self.wait_until_idle(session_id)
