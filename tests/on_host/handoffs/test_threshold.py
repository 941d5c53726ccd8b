"""What the threshold takes from DSH itself. Its decisions are tested against the fake host."""

import pytest
from support import Host, small_model

from aux_chat.testing import Reply, wait_for

LIVE = {"dryRun": False, "minTurns": 1, "globalMaxPerWindow": 100}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("live"), {"handoff": LIVE}) as running:
        yield running


def waits_for(host, session):
    return [each["reason"] for each in host.offer(session)["notices"]]


def test_a_step_that_was_full_hands_off_once_the_turn_and_the_queue_have_ended(host, parent):
    host.model.queue(parent, Reply(calls=[("glob", {"pattern": "*"})], input_tokens=660_000))
    with host.holding(parent):
        host.prompt(parent, "Two.")
        wait_for(lambda: waits_for(host, parent) == ["turn"])
        host.prompt(parent, "Queued.")
    successor = host.wait_for_successor(parent)
    assert host.said(parent)[-1] == "Queued."
    assert "«Queued.»" in host.said(successor)[0]
    assert host.status(parent)["occupancy"]["tokens"] < 100_000


def test_it_waits_for_a_subagent_and_briefs_the_successor_on_its_report(host, parent):
    with host.subagent(parent, "The leak is in the pool."):
        host.fill_up(parent)
        wait_for(lambda: waits_for(host, parent) == ["subagents"])
    assert "The leak is in the pool." in host.briefing(host.wait_for_successor(parent))


def test_the_hosts_own_compaction_is_due_and_a_persons_is_not(own_host):
    host = own_host({"handoff": {"triggerRatio": 0.99}})
    automatic, _ = host.filled_session(900_000, turns=10)
    manual, _ = host.filled_session(60_000, turns=5)
    host.fill_up(automatic, 690_000)
    assert not host.status(automatic)["due"]
    host.ask(automatic, "Again.")
    host.execute(manual, "/compact")
    assert host.status(automatic)["reason"] == "the host has compacted it"
    assert not host.status(manual)["due"]


def test_on_a_128k_model_the_offer_comes_before_dsh_compacts(start_host):
    host = start_host(rows=[small_model(128_000, 8192)])
    source, _ = host.filled_session(150_000, turns=5)
    host.fill_up(source, 49_000)
    assert host.offer(source)["preview"]
    assert host.events(source, "compaction/summary") == []
    host.fill_up(source, 56_000)
    host.ask(source, "Again.")
    assert host.events(source, "compaction/summary")


def test_the_model_is_asked_to_wrap_up_and_raises_its_hand_by_the_tool(own_host):
    host = own_host({"handoff": {**LIVE, "autoTrigger": True, "liveKeyword": "next"}})
    source, by_keyword = host.new_session("One."), host.new_session("One.")
    host.fill_up(source)
    wait_for(lambda: "【自动收尾提示】" in host.last_prompt(source))
    host.wait_until_idle(source)
    host.use_tool(source, "handoff_ready")
    host.wait_for_successor(source)
    assert host.last_prompt(source).count("【自动收尾提示】") == 1

    host.prompt(by_keyword, "next")
    host.wait_for_successor(by_keyword)
