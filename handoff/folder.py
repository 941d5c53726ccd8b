"""The state folder: JSON files that several hosts may share, and that people may edit.

All of it blocks, so call it in a thread.
"""

import os
import time
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import BaseFileLock, FileLock
from loguru import logger

from aux_chat.toolkit import remove_file, write_atomically

T = TypeVar("T")

_LOCK_SECONDS = 5


class DamagedError(Exception):
    """A state file cannot be read. `modified_ms` is when it was last written."""

    def __init__(self, modified_ms: int) -> None:
        self.modified_ms = modified_ms


class Folder:
    def __init__(self, host_home: Path) -> None:
        chosen = os.environ.get("DSH_SESSION_SWITCH_DIR", "").strip()
        self.path = Path(chosen).expanduser() if chosen else host_home / "session-switch"
        self._lock = FileLock(self.path / ".lock", timeout=_LOCK_SECONDS)
        self.damaged: dict[str, str] = {}
        """What was wrong with each file that could not be read the last time, by its name."""

    def locked(self) -> BaseFileLock:
        """Returns the lock to hold from a read to the write that depends on it."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._lock

    def read(self, name: str, into: type[T]) -> T | None:
        """Returns None if there is no such file, and raises `DamagedError` if it makes no sense."""
        path = self.path / name
        self.damaged.pop(name, None)
        try:
            return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=into)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, RecursionError) as error:
            self.damaged[name] = str(error)
            raise DamagedError(round(path.stat().st_mtime * 1000)) from None

    def read_if_sound(self, name: str, into: type[T]) -> T | None:
        try:
            return self.read(name, into)
        except DamagedError:
            return None  # `warnings` reports it.

    def write(self, name: str, value: object, *, durable: bool = False) -> None:
        """Replaces a file. One that was found damaged is first copied aside."""
        self._copy_aside(name)
        data = msgspec.json.format(msgspec.json.encode(value), indent=2)
        write_atomically(self.path / name, data + b"\n", durable=durable)

    def remove(self, name: str) -> None:
        self._copy_aside(name)
        remove_file(self.path / name)

    def warnings(self) -> list[str]:
        aside = sorted(path.name for path in self.path.rglob("*.corrupt-*"))
        return [
            *(
                f"The state file {name} is damaged: {why}."
                for name, why in self.damaged.copy().items()
            ),
            *(f"A damaged state file was set aside as {name}." for name in aside),
        ]

    def _copy_aside(self, name: str) -> None:
        path = self.path / name
        if (why := self.damaged.get(name)) and path.exists():
            aside = path.with_name(f"{path.name}.corrupt-{time.time_ns() // 10**6}")
            write_atomically(aside, path.read_bytes())
            logger.warning("{} is damaged ({}), and was set aside as {}", path, why, aside.name)
        self.damaged.pop(name, None)
