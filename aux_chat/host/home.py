"""A DSH home on disk, for the commands that work on it from outside a running DSH."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aux_chat.toolkit import write_atomically


class HomeError(Exception):
    """A change cannot be planned. The message says why, and what to do."""


@dataclass
class Change:
    """Something that a command will do, unless it is a dry run."""

    description: str
    make: Callable[[], object]


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def of_user(cls) -> "Home":
        """Returns the home of the DSH that the user runs."""
        return cls(Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute())

    def state_dir(self, plugin: str) -> Path:
        return self.path / "aux-chat" / plugin

    def profile_names(self) -> list[str]:
        return sorted(each.parent.name for each in self.path.glob("profiles/*/package.json"))

    def is_open(self, session_id: str) -> bool:
        """Whether a running DSH has the session open."""
        from filelock import FileLock, Timeout  # The sidecar never needs it here.

        for lock in self.path.glob(f"sessions/*/{session_id}/session.lock"):
            try:
                with FileLock(lock, blocking=False):
                    pass
            except Timeout:
                return True
        return False

    def unarchive(self, session_id: str) -> None:
        path = self.path / "storages" / "workspace.json"
        stored = json.loads(path.read_bytes())
        if session_id in (archived := stored["global"]["archivedSessionIds"]):
            archived.remove(session_id)
            write_atomically(path, json.dumps(stored, indent=2, ensure_ascii=False).encode())
