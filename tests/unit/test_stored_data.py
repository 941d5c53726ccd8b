"""Files as each format wrote them must keep opening, whole. Never regenerate these fixtures."""

import msgspec
import pytest
from support import FIXTURES

from aux_chat.side_chats.markers import Marker
from handoff.record import Handoff


def holds(now, then):
    """Later releases may add fields, but not lose any."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    return now == then


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("name", "struct"), [("marker", Marker), ("journal", Handoff)])
def test_a_stored_file_opens_whole(name, struct, version):
    data = (FIXTURES / "stored" / f"{name}-{version}.json").read_bytes()
    reopened = msgspec.json.encode(msgspec.json.decode(data, type=struct))
    assert holds(msgspec.json.decode(reopened), msgspec.json.decode(data))
