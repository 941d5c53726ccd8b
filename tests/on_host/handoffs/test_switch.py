import json

import pytest
from support import PRO, at_once, refused

from aux_chat.testing import Reply, wait_for

TODOS = [
    {"content": "Parse the dates", "status": "completed"},
    {"content": "Export to CSV", "status": "in_progress"},
]


def test_the_successor_matches_the_source_and_starts_with_the_pack(host, parent):
    directory = host.workspace / "深 dir"
    directory.mkdir(exist_ok=True)
    host.use_tool(parent, "working_directory", cd=str(directory))
    host.use_tool(parent, "todo_write", todos=TODOS)
    host.execute(parent, "/permission read-only")
    host.execute(parent, "/plan")
    host.select_model(parent, PRO)
    host.rpc("session/rename", request={"sessionId": parent, "title": "账" * 26})
    requests = len(host.model.requests(parent))

    successor = host.hand_off(parent, task="Add the tests.")

    source, made = host.projections(parent), host.projections(successor)
    for key in ("permissions", "plan", "workingDirectory", "agentPreset"):
        assert made[key] == source[key]
    assert made["modelSelection"]["lastUsed"] == PRO
    assert made["todos"] == TODOS[1:]
    assert made["title"].endswith("账 → 2")
    assert source["auxChat"]["handoffTo"]["sessionId"] == successor
    assert made["auxChat"]["handoffFrom"]["sessionId"] == parent
    members = host.js("return ctx.get('workspaceRegistry').list().map((w) => w.sessionIds)")
    assert any({parent, successor} <= set(ids) for ids in members)
    (pack,) = host.said(successor)
    for part in ("task: «Add the tests.»", "Open: Export to CSV", "«The staging port is 7413.»"):
        assert part in pack
    assert "Done: Parse the dates" in host.briefing(successor)
    assert len(host.model.requests(successor)) == 1
    assert len(host.model.requests(parent)) == requests
    assert host.projections(host.hand_off(successor))["title"].endswith("账 → 3")


def test_the_agent_preset_is_carried_over(host):
    request = {"cwd": str(host.workspace), "agentPreset": "ptc"}
    source = host.rpc("session/create", request=request)["sessionId"]
    host.ask(source, "Hello.")
    successor = host.hand_off(source)
    assert host.projections(successor)["agentPreset"] == "ptc"


def test_what_the_pack_quotes_invokes_no_skill_and_pulls_in_no_session(host, tmp_path):
    skill = tmp_path / ".agents" / "skills" / "deploy"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: deploy\ndescription: Ships\n---\nShip-it-now.")
    source = host.create_session(tmp_path)
    host.model.queue(source, Reply("Shall I look at dsh-session:bm9wZQ too?"))
    host.ask(source, "Please /deploy the site.")
    successor = host.hand_off(source)
    assert "Ship-it-now." in host.last_prompt(source)
    assert "Please /deploy the site." in host.last_prompt(successor)
    assert "Ship-it-now." not in host.last_prompt(successor)


@pytest.mark.parametrize("way", ["command", "keyword"])
def test_a_person_can_ask_at_any_time_at_no_cost_to_the_old_session(host, way):
    def ask(source):
        host.execute(source, "/handoff") if way == "command" else host.prompt(source, " 换会话\n")

    idle, busy = host.new_session("One."), host.new_session()
    ask(idle)
    with host.mid_turn(busy, "Long job."):
        ask(busy)
        wait_for(lambda: host.command(busy, "handoff-status")["waiting"])
        assert host.successors(busy) == []
    for source in (idle, busy):
        assert "Assistant, last: " in host.said(host.wait_for_successor(source))[0]
        assert len(host.model.requests(source)) == 1


def test_a_keyword_within_a_message_is_just_a_message(host, parent):
    for text in ("先别换会话", "换会话\nand this must not be lost"):
        host.ask(parent, text)
        assert host.said(parent)[-1] == text
    assert host.successors(parent) == []


def test_the_drill_keyword_shows_the_pack_and_changes_nothing(host, parent):
    host.use_tool(parent, "todo_write", todos=TODOS)
    sessions, turns = host.sessions().keys(), host.events(parent, "turn/start")
    host.prompt(parent, "#交接演练")
    (done,) = wait_for(lambda: host.events(parent, "command/done"))
    assert host.command(parent, "handoff-preview")["handoff"] in done["data"]["text"]
    assert (host.sessions().keys(), host.events(parent, "turn/start")) == (sessions, turns)
    assert host.projections(parent)["todos"] == TODOS


def test_twenty_requests_and_a_later_repeat_give_one_successor(host, parent):
    results = at_once(
        20, lambda index: host.command(parent, "handoff-start", operationId=f"{index}")
    )
    (successor,) = host.successors(parent)
    assert {each["newSessionId"] for each in results} == {successor}
    assert sum(not each["repeated"] for each in results) == 1
    host.prompt(parent, "换会话")
    wait_for(lambda: "Handed off already" in json.dumps(host.events(parent, "command/done")))
    assert len(host.said(successor)) == 1

    host.ask(parent, "Used again.")
    assert host.hand_off(parent) != successor


def test_what_cannot_hand_off_is_refused_and_nothing_changes(host, parent):
    aux, blank = host.new_aux(parent, "Aside."), host.new_session()
    before = host.sessions().keys()
    with refused("invalid-request", "side chats"):
        host.execute(aux, "/handoff")
    with refused("invalid-request", "nothing to hand off"):
        host.execute(blank, "/handoff")
    with refused("stale-generation"):
        host.command(parent, "handoff-start", hostGeneration="gen-old")
    with refused("wrong-target"):
        host.command(parent, "handoff-start", sessionId=blank)
    with refused("bad-payload", "task"):
        host.execute(parent, f"/handoff {'x' * 20_001}")
    assert host.sessions().keys() == before


def test_input_at_the_moment_of_the_switch_runs_once_in_one_session(host):
    for _ in range(8):
        source = host.new_session("One.")
        at_once(
            2, lambda n, s=source: host.prompt(s, "Racing.") if n else host.execute(s, "/handoff")
        )
        successor = host.wait_for_successor(source)
        host.wait_until_idle(source)
        assert (host.said(source) + host.said(successor)).count("Racing.") == 1


def test_a_live_goal_moves_with_its_remaining_rounds(host):
    source = host.new_session()
    host.model.queue(
        source, Reply(calls=[("create_goal", {"objective": "Ship", "max_goal_rounds": 4})])
    )
    host.model.queue(source, Reply("Set."))
    with host.holding(source):
        host.prompt(source, "Make it a goal.")
        wait_for(lambda: len(host.model.requests(source)) == 3)
        host.execute(source, "/handoff")
    successor = host.wait_for_successor(source)
    wait_for(lambda: host.projections(successor)["goal"]["roundsStarted"] == 3)
    assert host.projections(successor)["goal"]["goal"]["maxGoalRounds"] == 3
    assert "Goal: Ship" in host.said(successor)[0]
    assert host.projections(source)["goal"] is None
    assert len(host.model.requests(source)) == 3


@pytest.mark.parametrize(
    ("service", "member", "code"),
    [
        ("sessionController", "create", "create-failed"),
        ("permissionPresets", "set", "settings-failed"),
        ("sessionController", "prompt", "deliver-failed"),
    ],
)
def test_each_failure_has_its_own_message_and_a_retry_makes_one_successor(
    host, parent, service, member, code
):
    host.execute(parent, "/permission read-only")
    before = host.sessions().keys()
    host.fail_once(service, member)
    with refused(code, "out of order"):
        host.command(parent, "handoff-start", task="Add the tests.", operationId="op")
    pending = host.command(parent, "handoff-pending")["pending"]
    assert pending["newSessionId"] is None
    assert "Add the tests." in pending["handoff"]
    assert host.sessions().keys() == before

    successor = host.hand_off(parent, operationId="op")
    assert host.sessions().keys() - before == {successor}
    assert host.said(successor) == [pending["handoff"]]
