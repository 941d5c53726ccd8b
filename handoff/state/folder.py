"""The state folder: JSON files that several hosts may share, and that people may edit."""

import os
import time
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock
from loguru import logger

from aux_chat import write_atomically

T = TypeVar("T")

_LOCK_SECONDS = 5


class DamagedError(Exception):
    """A state file cannot be read. `modified_ms` is when it was last written."""

    def __init__(self, modified_ms: int) -> None:
        self.modified_ms = modified_ms


def now_ms() -> int:
    return round(time.time() * 1000)


class Folder:
    def __init__(self, host_home: Path) -> None:
        chosen = os.environ.get("DSH_SESSION_SWITCH_DIR", "").strip()
        self.path = Path(chosen).expanduser() if chosen else host_home / "session-switch"
        self._lock = FileLock(self.path / ".lock", timeout=_LOCK_SECONDS)

    def locked(self) -> Any:
        """Hold it from a read to the write that depends on it, and await nothing meanwhile."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._lock

    def read(self, name: str, into: type[T]) -> T | None:
        path = self.path / name
        try:
            return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=into)
        except FileNotFoundError:
            return None
        except (ValueError, RecursionError) as error:
            aside = path.with_name(f"{path.name}.corrupt-{now_ms()}")
            modified_ms = min(round(path.stat().st_mtime * 1000), now_ms())
            write_atomically(aside, path.read_bytes())
            logger.warning("{} is damaged ({}), and was set aside as {}", path, error, aside.name)
            raise DamagedError(modified_ms) from None

    def read_or_drop(self, name: str, into: type[T]) -> T | None:
        try:
            return self.read(name, into)
        except DamagedError:
            self.remove(name)
            return None

    def write(self, name: str, value: object, *, durable: bool = False) -> None:
        data = msgspec.json.format(msgspec.json.encode(value), indent=2)
        write_atomically(self.path / name, data + b"\n", durable=durable)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def warnings(self) -> list[str]:
        names = sorted(path.name for path in self.path.rglob("*.corrupt-*"))
        return [f"A damaged state file was set aside as {name}." for name in names]
