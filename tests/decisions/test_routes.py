"""dsh-auto-handoff's routes and state files."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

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


@pytest.fixture
def own(start_host):
    return start_host({"handoff": EVERY_ORIGINAL_KEY})


def switch(host, status=200, **body):
    reply = host.route("POST", "session/switch", {"handoff": "Carry on.", **body}, status)
    return reply["pending"]["newSessionId"] if status == 200 else reply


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


def test_health_and_status_with_every_key_of_the_original(own):
    health = own.route("GET", "handoff/health")
    assert (health["triggerRatio"], health["drill"]) == (
        0.6,
        {"keyword": "", "sandboxRoot": "（已配）"},
    )
    assert own.route("GET", "session/health")["stateDir"] == str(own.state)
    source = own.new_session("A secret message.")
    successor = own.hand_off(source)
    status = own.route("GET", "handoff/status")
    assert status["pending"]["newSessionId"] == successor
    assert status["lastRatio"]["basis"] == "projection"
    assert "secret" not in json.dumps(status)


def test_one_durable_queue_is_behind_both_sets_of_routes(own):
    assert own.route("GET", "handoff/pending")["pending"] is None
    own.route("POST", "handoff/ack", {}, 409)
    sources = [own.new_session("One.") for _ in range(3)]
    first, second, third = (own.hand_off(source) for source in sources)
    own.restart()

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


def test_switch_sends_the_callers_text_within_its_limits(own):
    source = own.new_session("The staging port is 7413.")
    successor = switch(own, sourceSession=source, seq=4, unknown=True)
    assert own.said(successor) == ["Carry on."]
    assert own.route("GET", "session/pending")["pending"]["seq"] == 4
    own.ask(source, "More.")
    assert switch(own, 429, sourceSession=source)["reason"] == "source-cooldown"

    own.fail_next("session/configure")
    switch(own, 500)
    switch(own)
    switch(own, sourceSession="elsewhere")
    own.restart()
    before = own.sessions().keys()
    assert switch(own, 429)["reason"] == "budget"
    assert own.sessions().keys() == before
    own.skip(3600)
    switch(own, sourceSession=source)


def test_a_switch_leaves_a_persons_waiting_task_on_offer(own):
    source = own.new_session("One.")
    with own.mid_turn(source):
        own.execute(source, "/handoff Add the tests.")
        successor = switch(own, sourceSession=source)
    assert own.successors(source) == [successor]
    (notice,) = own.offer(source)["notices"]
    assert (notice["state"], notice["task"]) == ("held", "Add the tests.")


def test_a_source_is_not_archived_without_a_successor(own):
    source = own.new_session("One.")
    own.fail_next("session/create")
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


def test_the_originals_state_files_load(start_host, tmp_path, monkeypatch):
    state, now = tmp_path / "state", datetime.now(UTC)
    state.mkdir()
    monkeypatch.setenv("DSH_SESSION_SWITCH_DIR", str(state))
    host = start_host()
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
    own.state.mkdir(parents=True)
    for name in ("pending.json", "handoff-budget.json", "handoff-fingerprints.json"):
        (own.state / name).write_text("{oops")
    assert switch(own, 429)["reason"]
    own.hand_off(own.new_session("A person is never limited."))
    assert len(own.route("GET", "handoff/status")["warnings"]) == 3
    assert switch(own, 429)["reason"]
