import json
import time

import pytest

from aux_chat import Refusal
from handoff.config import Config
from handoff.folder import Folder
from handoff.triggers.limits import Limits

pytestmark = pytest.mark.anyio

HOUR = 3_600_000
NOW = round(time.time() * 1000)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_SESSION_SWITCH_DIR", str(tmp_path))
    return Folder(tmp_path / "unused")


def limits_at(folder, now):
    return Limits(folder, Config(), lambda: now)


async def refusal(folder, trigger, now=NOW):
    try:
        return await limits_at(folder, now).check(trigger, "session-new")
    except Refusal as error:
        return error.code


async def test_the_raised_hand_has_eight_a_day(folder):
    for hours in range(9, 1, -1):
        await limits_at(folder, NOW - hours * HOUR).reserve("hand", "session-a", f"hand-{hours}")
    assert await refusal(folder, "hand", NOW + 15 * HOUR - 1) == "budget"
    assert await refusal(folder, "hand", NOW + 15 * HOUR) is None


async def test_a_flood_of_requests_by_people_is_not_limited_and_lifts_no_limit(folder):
    limits = limits_at(folder, NOW)
    for number in range(2):
        await limits.reserve("hand", "session-a", f"hand-{number}")
    for number in range(210):
        await limits.reserve("person", "session-a", f"person-{number}")
    assert await refusal(folder, "hand") == "budget"
    await limits.release("hand-0")
    assert await refusal(folder, "hand") is None


async def test_a_damaged_file_uses_up_every_limit_and_is_set_aside_by_the_next_write(folder):
    (budget := folder.path / "handoff-budget.json").write_text('{"records": [')
    now = round(time.time() * 1000)
    assert all([await refusal(folder, trigger, now) for trigger in ("threshold", "hand", "switch")])
    assert list(folder.path.iterdir()) == [budget], "a read writes nothing"
    assert "handoff-budget.json is damaged" in folder.warnings()[0]

    await limits_at(folder, now).reserve("person", "session-a", "session-b")
    (aside,) = folder.path.glob("*.corrupt-*")
    assert aside.name in folder.warnings()[0]
    assert aside.read_text() == '{"records": ['
    assert len(json.loads(budget.read_text())["records"]) == 2
    assert await refusal(folder, "switch", now)
