"""After a handoff the work goes on in one place, and nothing wakes the old session."""

import json

from aux_chat.testing import wait_for


def turns(host, session):
    return len(host.events(session, "turn/start"))


def test_a_subagents_report_goes_to_the_successor(host, parent):
    with host.subagent(parent, "The leak is in the pool."):
        successor = host.hand_off(host.hand_off(parent))
        before = turns(host, parent)
        assert "Look" in host.briefing(successor)
    wait_for(lambda: "The leak is in the pool." in host.last_prompt(successor))
    assert turns(host, parent) == before


def test_the_successor_gets_a_jobs_notice_and_can_read_and_stop_jobs(host, parent):
    with host.job(parent, "npm run build") as build, host.job(parent, "npm run dev") as server:
        successor = host.hand_off(parent)
        assert "npm run dev" in host.briefing(successor)
        assert "job output" in host.use_tool(successor, "job_output", job_id=build)
        host.use_tool(successor, "job_kill", job_id=server)
        assert host.js("return ctx.get('jobs').get(job, id).status", job=server, id=successor) == (
            "killed"
        )
        seen = host.last_prompt(successor)
    wait_for(lambda: "npm run build" in host.last_prompt(successor).removeprefix(seen))
    assert turns(host, parent) == 1


def test_a_reminder_fires_in_the_successor(host, parent):
    host.use_tool(
        parent, "schedule_create", title="Oven", prompt="Check the oven.", after_seconds=2
    )
    successor, before = host.hand_off(parent), turns(host, parent)
    wait_for(lambda: turns(host, successor) == 2)
    assert "Check the oven." in json.dumps(host.events(successor, "user/message")[-3:])
    assert turns(host, parent) == before


def test_a_message_that_was_queued_before_stop_runs_once_in_the_successor(host, parent):
    with host.mid_turn(parent):
        host.prompt(parent, "Queued.")
        host.stop_turn(parent)
    successor = host.hand_off(parent)
    wait_for(lambda: host.said(successor)[1:] == ["Queued."])
    host.ask(parent, "Used again.")
    assert "Queued." not in host.said(parent)


def test_a_repeated_move_restores_a_message_that_a_crash_took_from_the_queue(host, parent):
    successor = host.hand_off(parent)
    message = {"id": "m", "role": "user", "source": {"kind": "user"}}
    message["content"] = [{"type": "text", "text": "Queued."}]
    for session in (parent, successor):
        host.js(
            "const { inbox } = ctx.get('agents').get(id);"
            "inbox.splice('next-turn', 0, 0, [message]); inbox.remove(message.id)",
            id=session,
            message=message,
        )
    record = host.state / "journal" / f"{successor}.json"
    for _ in range(2):
        record.write_text(json.dumps({**json.loads(record.read_text()), "state": "switching"}))
        host.kill_sidecar()
        wait_for(lambda: json.loads(record.read_text())["state"] == "done")
        host.wait_until_idle(successor)
        assert host.said(successor)[1:] == ["Queued."]


def test_stop_holds_a_waiting_request(host, parent):
    with host.mid_turn(parent):
        host.execute(parent, "/handoff Add the tests.")
        host.stop_turn(parent)
    wait_for(lambda: [each["state"] for each in host.offer(parent)["notices"]] == ["held"])
    assert host.successors(parent) == []
