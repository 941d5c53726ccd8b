import json
import time

import pytest

from aux_chat.testing import Reply, wait_for

LIVE = {"dryRun": False, "minTurns": 2}


def status(host, session):
    return host.command(session, "handoff-status")


def stays(host, source, seconds=1):
    time.sleep(seconds)
    return host.successors(source) == []


def report_draft(host, session, *, has_draft):
    body = {"sessionId": session, "hasDraft": has_draft}
    host.http.post("/api/handoff/draft-report", json=body).raise_for_status()


def test_by_default_a_due_handoff_is_only_offered(start_host):
    host = start_host()
    source = host.new_session()
    assert status(host, source)["occupancy"] is None
    host.fill_up(source, 640_000)
    assert status(host, source)["reason"] == "below the threshold"
    host.fill_up(source)
    assert status(host, source)["reason"] == "only 2 of 3 turns"
    host.fill_up(source)
    log = host.events(source)
    offer = host.http.post("/api/handoff/offer", json={"sessionId": source}).json()
    assert "«More.»" in offer["preview"]
    assert stays(host, source)
    assert host.events(source) == log
    assert not host.state.exists()


def test_a_step_that_was_full_hands_off_when_the_turn_ends(start_host):
    host = start_host({"handoff": LIVE})
    source = host.new_session("One.")
    host.model.queue(source, Reply(calls=[("glob", {"pattern": "*"})], input_tokens=660_000))
    with host.holding(source):
        host.prompt(source, "Two.")
        wait_for(lambda: status(host, source)["waiting"])
        assert host.successors(source) == []
    host.wait_for_successor(source)
    assert status(host, source)["occupancy"]["tokens"] < 100_000


def test_the_hosts_own_compaction_is_due_and_a_persons_is_not(start_host):
    host = start_host({"handoff": {"triggerRatio": 0.99}})
    automatic, _ = host.filled_session(900_000, turns=10)
    manual, _ = host.filled_session(60_000, turns=5)
    host.fill_up(automatic, 690_000)
    assert not status(host, automatic)["due"]
    host.ask(automatic, "Again.")
    host.execute(manual, "/compact")
    host.restart()
    assert status(host, automatic)["reason"] == "the host has compacted it"
    assert not status(host, manual)["due"]


def test_it_waits_for_a_draft_and_for_queued_input(start_host):
    host = start_host({"handoff": LIVE})
    source = host.new_session("One.")
    report_draft(host, source, has_draft=True)
    with host.mid_turn(source, "Two."):
        host.model.queue(source, Reply("Full.", input_tokens=660_000))
        host.prompt(source, "Queued.")
    host.wait_until_idle(source)
    assert stays(host, source, 2.5)
    report_draft(host, source, has_draft=False)
    assert "«Queued.»" in host.said(host.wait_for_successor(source))[0]


def test_side_chats_never_hand_off(start_host):
    host = start_host({"handoff": {**LIVE, "minTurns": 0}})
    aux = host.new_aux(host.new_session("One."))
    host.fill_up(aux)
    assert stays(host, aux)


def test_handoffs_cannot_set_each_other_off_even_across_restarts(start_host):
    host = start_host({"handoff": {**LIVE, "minTurns": 0}})
    host.model.script = lambda _: Reply("Full at once.", input_tokens=660_000)
    host.new_session("One.")
    wait_for(lambda: len(host.sessions()) == 3)
    assert stays(host, "nobody")
    host.restart(crash=True)
    late = host.new_session("Two.")
    assert stays(host, late)
    assert "at most 2 in all in 10 minutes" in status(host, late)["reason"]
    assert len(host.sessions()) == 4
    assert host.route("POST", "handoff/offer", {"sessionId": late})["preview"]
    host.hand_off(late)


def test_a_pack_is_no_turn_and_a_used_source_hands_off_again_after_the_cooldown(start_host):
    host = start_host({"handoff": {**LIVE, "minTurns": 1, "cooldownMs": 4000}})
    host.model.script = lambda _: Reply("Full at once.", input_tokens=660_000)
    source = host.new_session("One.")
    successor = host.wait_for_successor(source)
    host.ask(source, "Too soon.")
    assert "from one session" in status(host, source)["reason"]
    time.sleep(4)
    assert status(host, successor)["reason"] == "only 0 of 1 turns"
    assert len(host.sessions()) == 2
    host.ask(source, "Later.")
    wait_for(lambda: len(host.successors(source)) == 2)


@pytest.fixture
def asking(start_host):
    return start_host({"handoff": {**LIVE, "minTurns": 1, "autoTrigger": True}})


def wrap_ups(host, session):
    return json.dumps(host.events(session, "user/message"), ensure_ascii=False).count(
        "【自动收尾提示】"
    )


def test_the_model_is_asked_once_and_raises_its_hand_by_the_tool(asking):
    source = asking.new_session("One.")
    assert "not been told" in asking.use_tool(source, "handoff_ready")
    asking.fill_up(source)
    wait_for(lambda: wrap_ups(asking, source))
    asking.wait_until_idle(source)
    asking.restart()
    asking.fill_up(source)
    assert stays(asking, source)
    assert wrap_ups(asking, source) == 1
    asking.use_tool(source, "handoff_ready")
    asking.wait_for_successor(source)


def test_fire_now_finds_its_session_and_has_two_an_hour(asking):
    named, asked, active = (asking.new_session("One.") for _ in range(3))
    asking.fill_up(asked)
    wait_for(lambda: wrap_ups(asking, asked))
    asking.ask(active, "Latest.")
    asking.state.mkdir(exist_ok=True)
    fire_now = asking.state / "fire-now"

    fire_now.write_text(f'"{named.upper()}"\r\n', encoding="utf-16")
    asking.wait_for_successor(named)
    fire_now.write_text("")
    asking.wait_for_successor(asked)
    time.sleep(0.5)
    asking.ask(active, "Latest again.")
    fire_now.write_text("now")
    wait_for(lambda: "at most 2 in all in 60 minutes" in asking.output)
    assert not fire_now.exists()
    assert asking.successors(active) == []


def test_fire_now_obeys_dry_run(start_host):
    host = start_host({"handoff": {"minTurns": 1}})
    source = host.new_session("One.")
    host.state.mkdir()
    (host.state / "fire-now").touch()
    wait_for(lambda: status(host, source)["due"])
    assert stays(host, source)
