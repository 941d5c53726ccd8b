"""Frees the side chats that are still open at an uninstall. Nothing else would ever show them.

They are made visible, not deleted: only the user's own DSH can tell whether one has been used
since, and its logs may be of another version than ours.
"""

from functools import partial

from aux_chat import Change, Home, HomeError
from aux_chat.side_chats.markers import Markers

_PLUGIN = "aux"


def plan(home: Home) -> list[Change]:
    markers = Markers(home.state_dir(_PLUGIN))
    ids = [marker.session_id for marker in markers.all() if marker.state != "kept"]
    if any(map(home.is_open, ids)):
        raise HomeError("a side chat is open in a running DSH; close it, or stop DSH")

    def reveal(session_id: str) -> None:
        home.unarchive(session_id)
        markers.remove(session_id)

    return [
        Change(f"make the side chat {each} an ordinary session", partial(reveal, each))
        for each in ids
    ]
