import json

from support import ROOT

PATHS = sorted(
    path.name.removesuffix(".result.json").replace("-", "/", 2)
    for path in (ROOT / "schemas").glob("api-*.result.json")
)


def switch(host, status=200, **body):
    reply = host.route("POST", "session/switch", {"handoff": "Carry on.", **body}, status)
    return reply["pending"]["newSessionId"] if status == 200 else reply


def test_every_route_is_behind_the_login(host):
    assert "api/session/switch" in PATHS
    for path in PATHS:
        assert host.http.post(f"/{path}", headers={"cookie": ""}).status_code == 401
        assert host.http.delete(f"/{path}").status_code == 405


def test_a_wrong_method_is_told_the_right_one(host):
    response = host.http.get("/api/session/switch")
    assert (response.status_code, response.headers["allow"]) == (405, "POST")


def test_a_body_past_the_limit_is_refused(host):
    assert "4 MiB" in switch(host, 400, handoff="x" * 4 * 2**20)["error"]


def test_status_shows_the_log_which_holds_no_chat_text(host):
    host.hand_off(host.new_session("A secret message."))
    status = host.route("GET", "handoff/status")
    assert any("handed off" in line for line in status["logs"])
    assert "secret" not in json.dumps(status)


def test_switch_gives_the_sources_settings_and_history(host, parent):
    host.execute(parent, "/permission read-only")
    successor = switch(host, handoff="换会话", sourceSession=parent)
    assert host.said(successor) == ["换会话"]
    assert host.projections(successor)["permissions"]["currentValue"] == "read-only"
    host.wait_until_idle(successor)
    assert "7413" in host.use_tool(successor, "handoff_recall")


def test_switch_gives_the_settings_that_the_caller_names(host):
    assert "permissions" in switch(host, 500, permissionPreset="no-such")["error"]
    named = {"model": "deepseek-v4-pro", "agentPreset": "ptc", "permissionPreset": "read-only"}
    made = host.projections(switch(host, cwd=str(host.temp), sourceTitle="Shop", **named))
    assert (made["title"], made["agentPreset"]) == ("Shop → 2", "ptc")
    assert made["modelSelection"]["next"]["model"] == "deepseek-v4-pro"
    assert made["workingDirectory"] == str(host.temp)
