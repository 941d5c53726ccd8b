"""Side chats that are still open at an uninstall. Nothing would ever show or delete them.

They are made visible, not deleted: only the user's own DSH can tell whether one has been used
since, and its logs may be of another version than ours.
"""

import json
from functools import partial
from pathlib import Path

import click
from filelock import FileLock, Timeout

from aux_chat.cli.profile import Change
from aux_chat.sessions.markers import Markers
from aux_chat.toolkit.files import write_atomically


def plan_reveal(home: Path) -> list[Change]:
    markers = Markers(home / "aux-chat" / "aux")
    found = filter(None, map(markers.get, markers.ids()))
    ids = [marker.session_id for marker in found if marker.state != "kept"]
    if any(_is_open(home, session_id) for session_id in ids):
        raise click.ClickException("a side chat is open in a running DSH; close it, or stop DSH")
    return [
        Change(
            f"make the side chat {each} an ordinary session", partial(_reveal, home, markers, each)
        )
        for each in ids
    ]


def _is_open(home: Path, session_id: str) -> bool:
    for lock in home.glob(f"sessions/*/{session_id}/session.lock"):
        try:
            with FileLock(lock, blocking=False):
                pass
        except Timeout:
            return True
    return False


def _reveal(home: Path, markers: Markers, session_id: str) -> None:
    path = home / "storages" / "workspace.json"
    stored = json.loads(path.read_bytes())
    if session_id in (archived := stored["global"]["archivedSessionIds"]):
        archived.remove(session_id)
        write_atomically(path, json.dumps(stored, indent=2, ensure_ascii=False).encode())
    markers.remove(session_id)
