import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from support import ROOT

from aux_chat.testing import wait_for

EVERY_ORIGINAL_KEY = {
    "root": "",
    "triggerRatio": 0.6,
    "minTurns": 2,
    "cooldownMs": 1000,
    "globalWindowMs": 0,
    "globalMaxPerWindow": -1,
    "handoffMaxChars": 0,
    "dryRun": False,
    "autoTrigger": True,
    "archiveOnHandoff": False,
    "device": "【Desk】",
    "drillKeyword": "",
    "liveKeyword": "next",
    "sandboxRoot": "/nowhere",
    "summarize": False,
    "summarizeAlways": True,
    "summaryModel": "deepseek-official/deepseek-flash",
    "timeOffsetHours": 5.5,
    "gatewayBase": "http://127.0.0.1:3080",
    "legacyDevice": "",
    "legacyBoundary": "",
}
PATHS = sorted(
    path.name.removesuffix(".result.json").replace("-", "/", 2)
    for path in (ROOT / "schemas").glob("api-*.result.json")
)


@pytest.fixture
def own(start_host):
    return start_host({"handoff": EVERY_ORIGINAL_KEY})


def switch(host, status=200, **body):
    reply = host.route("POST", "session/switch", {"handoff": "Carry on.", **body}, status)
    return reply["pending"]["newSessionId"] if status == 200 else reply


def test_every_route_is_behind_the_login(host):
    assert len(PATHS) == 13
    for path in PATHS:
        assert host.http.post(f"/{path}", headers={"cookie": ""}).status_code == 401


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "truncated"),
        (b"[]", "Expected `object`"),
        (b"", "`handoff`"),
        (b'{"handoff": " "}', "blank"),
        (b'{"handoff": "x", "seq": "1"}', "seq"),
        (b'{"handoff": "x", "cwd": "relative"}', "cwd"),
        (b'{"handoff": "x", "more": ' + b"[" * 9999 + b"]" * 9999 + b"}", "levels deep"),
        (b'{"handoff": "' + b"x" * 4 * 2**20 + b'"}', "4 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_gets_a_400_that_names_the_cause(host, body, cause):
    response = host.http.post("/api/session/switch", content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_a_wrong_method_gets_a_405(host):
    response = host.http.get("/api/session/switch")
    assert (response.status_code, response.headers["allow"]) == (405, "POST")


def test_health_and_status_with_every_key_of_the_original(own):
    health = own.route("GET", "handoff/health")
    assert (health["triggerRatio"], health["drill"]) == (
        0.6,
        {"keyword": "", "sandboxRoot": "（已配）"},
    )
    assert own.route("GET", "session/health")["stateDir"] == str(own.state)
    source = own.new_session("A secret message.")
    own.prompt(source, "next")
    successor = own.wait_for_successor(source)
    status = own.route("GET", "handoff/status")
    assert status["pending"]["newSessionId"] == successor
    assert status["lastRatio"]["basis"] == "projection"
    assert any("handed off" in line for line in status["logs"])
    assert "secret" not in json.dumps(status)


def test_one_durable_queue_is_behind_both_sets_of_routes(own):
    assert own.route("GET", "handoff/pending")["pending"] is None
    own.route("POST", "handoff/ack", {}, 409)
    sources = [own.new_session("One.") for _ in range(3)]
    first, second, third = (own.hand_off(source) for source in sources)
    own.restart(crash=True)

    record = own.route("GET", "handoff/pending")["pending"]
    assert record == own.route("GET", "session/pending")["pending"]
    assert record.items() <= json.loads((own.state / "pending.json").read_text()).items()
    assert own.route("POST", "handoff/ack", {"at": "other"}, 409)["current"] == record["at"]
    assert "several" in own.route("POST", "handoff/ack", {}, 409)["error"]
    assert own.route("POST", "session/ack", {"at": "other"})["acked"] is False
    assert own.route("POST", "session/ack", {"at": record["at"]}) == {"ok": True, "acked": True}
    assert own.route("POST", "session/ack", {"at": record["at"]})["duplicate"]
    assert (record["newSessionId"], own.archived()) == (third, sources[2:])

    assert own.route("POST", "handoff/take")["pending"]["newSessionId"] == second
    own.route("POST", "handoff/ack", {"sessionId": first})
    assert own.route("GET", "handoff/take")["pending"] is None
    assert own.route("GET", "session/pending")["empty"]
    assert own.route("GET", "handoff/pending")["pending"]["handledAt"]
    assert own.archived() == sources[2:]


def test_switch_sends_the_callers_text_with_the_sources_settings_within_its_limits(own):
    source = own.new_session("The staging port is 7413.")
    own.execute(source, "/permission read-only")
    successor = switch(own, handoff="next", sourceSession=source, seq=4, unknown=True)
    assert own.said(successor) == ["next"]
    assert own.projections(successor)["permissions"]["currentValue"] == "read-only"
    assert own.route("GET", "session/pending")["pending"]["seq"] == 4
    own.wait_until_idle(successor)
    assert "7413" in own.use_tool(successor, "handoff_recall")
    own.ask(source, "More.")
    assert switch(own, 429, sourceSession=source)["reason"] == "source-cooldown"

    assert "permissions" in switch(own, 500, permissionPreset="no-such")["error"]
    wishes = {"model": "deepseek-v4-pro", "agentPreset": "ptc", "permissionPreset": "read-only"}
    made = own.projections(switch(own, cwd=str(own.temp), sourceTitle="Shop", **wishes))
    assert (made["title"], made["agentPreset"]) == ("Shop → 2", "ptc")
    assert made["modelSelection"]["next"]["model"] == "deepseek-v4-pro"
    assert made["workingDirectory"] == str(own.temp)

    switch(own, sourceSession="elsewhere")
    own.restart(crash=True)
    before = own.sessions().keys()
    assert switch(own, 429)["reason"] == "budget"
    assert own.sessions().keys() == before


def test_a_source_is_not_archived_without_a_successor(own):
    source = own.new_session("One.")
    own.fail_once("sessionController", "create")
    switch(own, 500, sourceSession=source)
    record = own.route("GET", "session/pending")["pending"]
    assert (record["newSessionId"], record["handoff"]) == (None, "Carry on.")
    own.route("POST", "session/ack", {"at": record["at"]})
    assert own.archived() == []


def test_fire_needs_the_word_and_quota(own):
    source = own.new_session("收尾", "One more thing.")
    assert "收尾" in own.route("POST", "handoff/fire", {}, 409)["error"]
    own.ask(source, " 收尾 ")
    assert own.route("POST", "handoff/fire")["sessionId"] == source
    assert own.route("GET", "handoff/pending")["fire"]
    own.route("POST", "handoff/fire-ack")
    assert "fire" not in own.route("GET", "handoff/pending")
    assert len(own.successors(source)) == 1
    own.route("POST", "handoff/fire", {"sessionId": own.new_session("收尾")})
    own.route("POST", "handoff/fire", {"sessionId": own.new_session("收尾")}, 429)


def test_a_draft_report_expires(start_host):
    host = start_host({"handoff": {"dryRun": False, "minTurns": 1}})
    source = host.new_session()
    host.route("POST", "handoff/draft-report", {"hasDraft": True})
    host.fill_up(source)
    time.sleep(5)
    assert host.successors(source) == []
    wait_for(lambda: host.successors(source))


def test_the_originals_state_files_load(start_host, tmp_path):
    state, now = tmp_path / "state", datetime.now(UTC)
    state.mkdir()
    host = start_host(env={"DSH_SESSION_SWITCH_DIR": str(state)})
    source, successor = host.new_session("One."), host.new_session("Two.")

    def put(name, value):
        (state / name).write_text(json.dumps(value, indent=2), encoding="utf-8-sig", newline="\r\n")

    def record(age):
        return {
            "at": (now - age).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "mode": "auto-live",
            "seq": 43,
            "sourceSession": source,
            "newSessionId": successor,
            "handoff": "【上一段对话到阈值了",
            "handoffChars": 10,
            "note": "switched",
        }

    put("pending.json", record(timedelta(hours=3)))
    assert host.route("GET", "session/pending")["stale"]
    put("pending.json", fresh := record(timedelta(minutes=1)))
    put(
        "handoff-budget.json",
        {
            "records": [
                {
                    "at": round(time.time() * 1000),
                    "sourceSession": source,
                    "seq": 43,
                    "handoffChars": 10,
                }
            ]
        },
    )
    put("handoff-fingerprints.json", ["0123456789abcdef"])
    put("boot-tasks.json", {"at": 1, "tasks": ["Another plugin's"]})
    tasks = (state / "boot-tasks.json").read_bytes()

    assert host.route("GET", "session/pending")["pending"] == fresh
    assert switch(host, 429, sourceSession=source)["reason"] == "source-cooldown"
    host.hand_off(successor)
    assert "0123456789abcdef" in (state / "handoff-fingerprints.json").read_text()
    assert host.route("POST", "session/ack", {"at": fresh["at"]})["acked"]
    assert (state / "boot-tasks.json").read_bytes() == tasks


def test_corrupt_state_is_set_aside_and_reported_and_lifts_no_limit(own):
    own.state.mkdir()
    for name in ("pending.json", "handoff-budget.json", "handoff-fingerprints.json"):
        (own.state / name).write_text("{oops")
    assert switch(own, 429)["reason"]
    own.hand_off(own.new_session("A person is never limited."))
    assert len(own.route("GET", "handoff/status")["warnings"]) == 3
    assert switch(own, 429)["reason"]
