"""Finds the memory's root folder, and keeps drills out of it."""

import os
from collections.abc import Iterator
from pathlib import Path

from handoff.memory import diary, status
from handoff.memory.document import DocumentError
from handoff.memory.writing import BACKUPS, NAMES

SIGNATURE = ("身份.md", diary.NAME, status.NAME)
NEEDS = f"a folder with {', '.join(SIGNATURE)}"


def is_root(folder: Path) -> bool:
    return all((folder / name).is_file() for name in SIGNATURE)


def expand(path: str) -> Path:
    return Path(path.strip()).expanduser().absolute()


def find_root(configured: str, host_home: Path, session_directory: str | None) -> Path | None:
    return next(filter(is_root, _candidates(configured, host_home, session_directory)), None)


def _candidates(configured: str, host_home: Path, session_directory: str | None) -> Iterator[Path]:
    yield from (expand(each) for each in (configured, os.environ.get("DSH_MEMORY_ROOT")) if each)
    yield from (Path.home() / ".dsh" / "memory", host_home / "memory")
    for start in (Path.cwd(), *([Path(session_directory)] if session_directory else [])):
        yield from (start, *start.parents)


def check_sandbox(sandbox: Path, root: Path | None) -> None:
    """Refuses a sandbox in which any path that a drill would write leads into the real root."""
    if root:
        real = [(root / name).resolve() for name in ("", BACKUPS, *NAMES)]
        for name in ("", BACKUPS, *NAMES):
            if any((sandbox / name).resolve().is_relative_to(each) for each in real):
                raise DocumentError(f"{sandbox / name} leads into the real archive")
    if not is_root(sandbox):
        raise DocumentError(f"sandboxRoot is not {NEEDS}")
