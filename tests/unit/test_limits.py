import json

import pytest
from handoff.state.folder import Folder, now_ms
from handoff.state.limits import Limits

from aux_chat import Refusal
from handoff.config import Config

HOUR = 3_600_000


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_SESSION_SWITCH_DIR", str(tmp_path))
    return Folder(tmp_path / "unused")


def refusal(folder, trigger, source="session-new"):
    try:
        return Limits(folder, Config()).check(trigger, source)
    except Refusal as error:
        return error.code


def write_budget(folder, records):
    (folder.path / "handoff-budget.json").write_text(json.dumps({"records": records}))


def test_the_raised_hand_has_eight_a_day(folder):
    uses = [{"at": now_ms() - hours * HOUR, "trigger": "hand"} for hours in range(2, 10)]
    write_budget(folder, uses)
    assert refusal(folder, "hand") == "budget"
    write_budget(folder, [*uses[1:], {"at": now_ms() - 25 * HOUR, "trigger": "hand"}])
    assert refusal(folder, "hand") is None


def test_a_flood_of_requests_by_people_is_not_limited_and_lifts_no_limit(folder):
    limits = Limits(folder, Config())
    for number in range(2):
        limits.reserve("hand", "session-a", f"hand-{number}")
    for number in range(210):
        limits.reserve("person", "session-a", f"person-{number}")
    assert refusal(folder, "hand") == "budget"


def test_a_damaged_file_is_set_aside_and_uses_up_every_limit(folder):
    (folder.path / "handoff-budget.json").write_text('{"records": [')
    assert all(refusal(folder, trigger) for trigger in ("threshold", "hand", "switch"))
    assert refusal(folder, "person") is None
    (aside,) = folder.path.glob("*.corrupt-*")
    assert aside.name in folder.warnings()[0]
    assert aside.read_text() == '{"records": ['
