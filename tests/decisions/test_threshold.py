"""Handoffs that nobody typed: the offer, the threshold and the model's wrap-up."""

import os

import pytest
from support import refused

LIVE = {"dryRun": False, "minTurns": 1}
SUBAGENT = {"kind": "subagent", "id": "a1"}


@pytest.fixture
def live(start_host):
    return start_host({"handoff": LIVE})


@pytest.fixture
def asking(start_host):
    return start_host({"handoff": {**LIVE, "autoTrigger": True}})


def report(host, *drafts):
    host.route("POST", "handoff/presence", {"windowId": "w", "drafts": drafts})


def waits_for(host, session):
    assert host.successors(session) == []
    return [each["reason"] for each in host.offer(session)["notices"]]


def is_offered(host, session):
    return host.offer(session)["preview"] is not None


def wrap_ups(host, session):
    messages = host.events(session, "user/message")
    return sum("【自动收尾提示】" in each["data"]["content"][0]["text"] for each in messages)


def fire_now(host, data):
    host.state.mkdir(parents=True, exist_ok=True)
    (written := host.state / "written").write_bytes(data)
    os.utime(written, (0, 0))
    written.rename(host.state / "fire-now")
    host.skip(1)
    assert not (host.state / "fire-now").exists()


def test_by_default_a_due_handoff_is_only_offered(host):
    source = host.new_session()
    assert host.status(source)["occupancy"] is None
    host.fill_up(source, 640_000)
    assert host.status(source)["reason"] == "below the threshold"
    host.fill_up(source)
    assert host.status(source)["reason"] == "only 2 of 3 turns"
    host.fill_up(source)
    log = host.events(source)
    assert "«More.»" in host.offer(source)["preview"]
    host.skip(3600)
    assert (host.sessions().keys(), host.events(source)) == ({source}, log)
    assert not host.state.exists()


def test_after_not_now_it_is_offered_again_once_much_fuller(host):
    source = host.new_session("One.", "Two.")
    host.fill_up(source)
    host.route("POST", "handoff/decline", {"sessionId": source})
    host.restart()
    host.fill_up(source, 700_000)
    assert not is_offered(host, source)
    host.fill_up(source, 800_000)
    assert is_offered(host, source)


@pytest.mark.parametrize("by_command", [False, True])
def test_only_the_users_own_compaction_withdraws_the_offer(host, by_command):
    source = host.new_session("One.", "Two.")
    host.fill_up(source)
    host.dsh.all[source].compact(by_command=by_command)
    assert is_offered(host, source) is not by_command
    host.restart()
    assert is_offered(host, source) is not by_command


def test_on_a_small_window_the_offer_comes_before_dsh_compacts(host):
    source = host.new_session("One.", "Two.")
    session = host.dsh.all[source]
    session.window, session.compacts_at = 128_000, 128_000 - 8192 - 65_536
    host.fill_up(source, 40_000)
    assert not is_offered(host, source)
    host.fill_up(source, 48_000)
    assert is_offered(host, source)


def test_a_step_that_was_full_hands_off_when_the_turn_ends(live):
    source = live.new_session("One.")
    live.dsh.all[source].tokens = 660_000
    with live.mid_turn(source):
        live.dsh.all[source].tokens = 5000  # DSH has pruned it since.
        assert waits_for(live, source) == ["turn"]
    (successor,) = live.successors(source)
    assert live.views(successor)["handoffFrom"]["trigger"] == "threshold"


@pytest.mark.parametrize("way", ["stop", "cancel", "compact", "dry run"])
def test_one_that_is_no_longer_wanted_does_not_happen(live, way):
    source = live.new_session("One.")
    live.dsh.all[source].tokens = 660_000
    with live.mid_turn(source):
        assert waits_for(live, source) == ["turn"]
        if way == "stop":
            live.stop_turn(source)
        elif way == "cancel":
            live.command(source, "handoff-cancel")
        elif way == "compact":
            live.dsh.all[source].compact(by_command=True)
        else:
            live.config = {}
            live.restart()
    live.skip(3600)
    assert waits_for(live, source) == []


def test_after_cancel_the_next_turn_does_not_set_it_off_again(live):
    source = live.new_session("One.")
    report(live, source)
    live.fill_up(source)
    live.command(source, "handoff-cancel")
    report(live)
    live.fill_up(source, 670_000)
    assert waits_for(live, source) == []


def test_it_waits_for_queued_input_for_drafts_and_for_subagents(live):
    source = live.new_session("One.")
    session, aux = live.dsh.all[source], live.new_aux(source)
    session.queue, session.work = ["Queued."], [SUBAGENT, {"kind": "job", "id": "j1"}]
    report(live, aux)
    live.fill_up(source)
    assert waits_for(live, source) == ["queue"]
    session.queue = []
    live.skip(2)
    assert waits_for(live, source) == ["draft"]
    report(live, live.new_session("Another matter."))
    assert waits_for(live, source) == ["subagents"]
    session.work.remove(SUBAGENT)
    live.skip(2)
    assert len(live.successors(source)) == 1


def test_a_draft_counts_across_a_restart_and_until_its_window_is_gone(live):
    source = live.new_session("One.")
    report(live, source)
    live.fill_up(source)
    live.restart()
    live.skip(10)
    report(live, source)
    live.skip(80)
    assert waits_for(live, source) == ["draft"]
    live.skip(15)
    assert len(live.successors(source)) == 1


def test_the_originals_draft_report_counts_for_fifteen_seconds(live):
    source = live.new_session()
    live.route("POST", "handoff/draft-report", {"hasDraft": True})
    live.fill_up(source)
    live.skip(10)
    assert waits_for(live, source) == ["draft"]
    live.skip(6)
    assert len(live.successors(source)) == 1


def test_a_session_is_handed_off_automatically_once(live):
    source = live.new_session()
    live.fill_up(source)
    (successor,) = live.successors(source)
    assert live.status(successor)["turns"] == 0, "a pack is no turn"
    live.ask(source, "Too soon.")
    assert "from one session" in live.status(source)["reason"]
    live.skip(3600)
    live.ask(source, "One more question.")
    assert live.successors(source) == [successor]
    assert is_offered(live, source)


def test_side_chats_never_hand_off(live):
    aux = live.new_aux(live.new_session("One."))
    live.fill_up(aux)
    assert waits_for(live, aux) == []
    assert not is_offered(live, aux)


def test_handoffs_cannot_set_each_other_off_even_across_restarts(live):
    session = live.new_session()
    for _ in range(2):
        live.fill_up(session)
        (session,) = live.successors(session)
    live.restart()
    live.fill_up(session)
    assert waits_for(live, session) == []
    assert "at most 2 in all in 10 minutes" in live.status(session)["reason"]
    assert is_offered(live, session)
    live.skip(601)
    live.fill_up(session)
    assert len(live.successors(session)) == 1


def test_the_model_is_asked_once_and_raises_its_hand_by_the_tool(asking):
    source = asking.new_session("One.")
    assert "not been told" in asking.use_tool(source, "handoff_ready")
    asking.fill_up(source)
    asking.restart()
    asking.fill_up(source)
    assert (wrap_ups(asking, source), waits_for(asking, source)) == (1, [])
    asking.use_tool(source, "handoff_ready")
    assert len(asking.successors(source)) == 1


def test_fire_now_finds_its_session_and_has_two_an_hour(asking):
    named, asked, active = (asking.new_session("One.") for _ in range(3))
    asking.fill_up(asked)
    asking.ask(active, "Latest.")
    fire_now(asking, f'"{named.upper()}"\r\n'.encode("utf-16"))
    assert (len(asking.successors(named)), asking.successors(asked)) == (1, [])
    fire_now(asking, b"")
    assert len(asking.successors(asked)) == 1
    fire_now(asking, b"now")
    assert "at most 2 in all in 60 minutes" in asking.output
    assert asking.successors(active) == []
    with refused("not-registered"):
        asking.command(active, "handoff-cancel")


def test_fire_now_obeys_dry_run(start_host):
    host = start_host({"handoff": {"minTurns": 1}})
    source = host.new_session("One.")
    fire_now(host, b"")
    assert (is_offered(host, source), waits_for(host, source)) == (True, [])
