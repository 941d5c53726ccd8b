"""Finds the files of a session's long shell output.

DSH keeps those of all sessions in one temporary folder. Only a tool's result says whose each is.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from aux_chat.host.records import RawEvent
from aux_chat.toolkit import decode_json

EVENT_TYPES = ("tool/result", "tool/ptc-dispatch")

_NOTICE = re.compile(
    r"^\[(?:output truncated|some output was dropped.*?); full output: (.+)]$", re.M
)
_FILE = re.compile(r"dsh-subprocess-\w+/dsh-subprocess-[0-9]+-[0-9]+-[0-9a-f]{12}-\w+\.log")


def remove_files(events: Iterable[RawEvent], since_ms: int) -> None:
    """Spares a file from before `since_ms`, since a result can quote another session's notice."""
    for event in events:
        if b"dsh-subprocess-" in bytes(event.data):
            for path in _named_in(event):
                # It is gone or, on Windows, a command that is still running has it open.
                with suppress(FileNotFoundError, PermissionError):
                    if path.stat().st_mtime * 1000 >= since_ms:
                        path.unlink()


def _named_in(event: RawEvent) -> list[Path]:
    data = decode_json(bytes(event.data), dict[str, Any])
    text = "\n".join(block.get("text", "") for block in data.get("message", data)["content"])
    paths = (Path(name) for names in _NOTICE.findall(text) for name in names.split(", "))
    return [path for path in paths if _FILE.fullmatch(f"{path.parent.name}/{path.name}")]
