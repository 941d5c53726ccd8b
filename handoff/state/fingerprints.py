"""Which states of which sessions have been handed off already."""

import re
from hashlib import sha256
from typing import Any

from aux_chat import Session
from handoff.state.folder import Folder

_FILE = "handoff-fingerprints.json"
_KEPT = 50


def fingerprint(source: Session, mode: str = "live") -> str:
    """The same until the session has had another turn."""
    turn = source.last_step.turn if source.last_step else 0
    return sha256(f"{source.id}\0{mode}\0{turn}".encode()).hexdigest()[:16]


class Fingerprints:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def successor(self, mark: str) -> str | None:
        return self._read().get(mark)

    def add(self, mark: str, successor_id: str) -> None:
        with self._folder.locked():
            entries = [*{**self._read(), mark: successor_id}.items()][-_KEPT:]
            rows = [{"fingerprint": each, "newSessionId": successor} for each, successor in entries]
            self._folder.write(_FILE, {"fingerprints": rows})

    def _read(self) -> dict[str, str | None]:
        """dsh-auto-handoff's file has no documented shape: any with fingerprints will do."""
        stored: Any = self._folder.read_or_drop(_FILE, object)
        try:
            return {row["fingerprint"]: row["newSessionId"] for row in stored["fingerprints"]}
        except (KeyError, TypeError):
            return dict.fromkeys(re.findall(r"\b[0-9a-f]{16}\b", str(stored)))
