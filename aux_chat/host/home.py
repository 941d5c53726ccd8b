"""A DSH home on disk, for the commands that work on it from outside a running DSH."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import platformdirs

from aux_chat.toolkit.files import write_atomically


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

    @classmethod
    def bundled(cls, *, demo: bool = False) -> "Home":
        """Returns the home that `aux-chat web` uses when the user names none."""
        return cls(platformdirs.user_data_path("dsh-aux-chat") / ("demo" if demo else "home"))

    @classmethod
    def candidates(cls) -> list["Home"]:
        """Lists the homes that a command may be about: $DSH_HOME, or else all the usual ones."""
        if os.environ.get("DSH_HOME", "").strip():
            return [cls.of_user()]
        return [cls.of_user(), cls.bundled(), cls.bundled(demo=True)]

    @property
    def own_dir(self) -> Path:
        return self.path / "aux-chat"

    @property
    def running_dir(self) -> Path:
        return self.own_dir / "running"

    def state_dir(self, plugin: str) -> Path:
        """Returns the folder that has a plugin's files, or that is to have them."""
        folder, earlier = self._state_dirs(plugin)
        return earlier if earlier and not folder.exists() else folder

    def migrate_state(self, plugin: str) -> None:
        """Moves a plugin's files out of the folder that 0.1.0 gave it."""
        folder, earlier = self._state_dirs(plugin)
        if earlier is None:
            return
        if not folder.exists():
            earlier.rename(folder)
            return
        # Both exist if an older version has run since the last move.
        for path in earlier.iterdir():
            if not (folder / path.name).exists():
                path.rename(folder / path.name)
        if not any(earlier.iterdir()):
            earlier.rmdir()

    def _state_dirs(self, plugin: str) -> tuple[Path, Path | None]:
        # Windows reserves some names, `aux` among them, and forbids some characters.
        folder = self.own_dir / f"plugin-{quote(plugin, safe='')}"
        others = set(self.own_dir.glob("*")) - {self.running_dir}
        earlier = (each for each in others if each.name == plugin and each.is_dir())
        return folder, next(earlier, None)

    def profile_names(self) -> list[str]:
        return sorted(each.parent.name for each in self.path.glob("profiles/*/package.json"))

    def is_open(self, session_id: str) -> bool:
        """Whether a running DSH has the session open. On Windows, DSH's lock does not show."""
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
