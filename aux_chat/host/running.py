"""Finds the DSH processes that are running on a home. Each has left a file: see `running.js`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil

from aux_chat.host.home import Home


class Running(msgspec.Struct):
    pid: int
    program: str
    url: str | None = None
    """With the token that logs in. A profile without the web app has none."""

    def is_alive(self) -> bool:
        """A DSH that crashed leaves its file, and another program may have its pid and port now."""
        try:
            return Path(psutil.Process(self.pid).exe()).resolve() == Path(self.program).resolve()
        except psutil.Error:
            return False


def hosts(home: Path) -> list[Running]:
    """Lists them, the one that started last first."""
    return [each for _, each in _files(home) if each.is_alive()]


def remove_stale(home: Path) -> None:
    for path, each in _files(home):
        if not each.is_alive():
            with suppress(OSError):
                path.unlink()


def _files(home: Path) -> Iterator[tuple[Path, Running]]:
    found = []
    for path in Home(home).running_dir.glob("*.json"):
        with suppress(OSError, msgspec.DecodeError):
            each = msgspec.json.decode(path.read_bytes(), type=Running)
            found.append((path.stat().st_mtime, path, each))
    for _, path, each in sorted(found, reverse=True):
        yield path, each
