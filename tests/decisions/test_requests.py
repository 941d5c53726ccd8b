"""A person's request for a handoff: when it runs, when it does not, and where its task ends up."""

import json
import shutil

import pytest
from support import FIXTURES, at_once, refused

from handoff.briefing.composer import Composer

DAY = 24 * 3600
GOAL = {"objective": "Ship", "phase": "active", "armed": True, "roundsLeft": 4}


def notices(host, session):
    return [
        (each["state"], each["reason"], each["task"]) for each in host.offer(session)["notices"]
    ]


def start(host, session, task=""):
    """As the page's Hand off button does."""
    return host.route("POST", "handoff/start", {"sessionId": session, "task": task})


def pack_of(host, source):
    (successor,) = host.successors(source)
    return host.said(successor)[0]


def test_a_request_in_mid_turn_waits_visibly_and_then_runs(host, parent):
    with host.mid_turn(parent):
        assert "when this turn ends" in host.execute(parent, "/handoff Add the tests.")
        host.skip(3600)
        assert notices(host, parent) == [("waiting", "turn", "Add the tests.")]
        assert host.successors(parent) == []
    assert "Add the tests." in pack_of(host, parent)
    assert notices(host, parent) == []


def test_cancel_gives_the_task_back_and_the_goal_goes_on(host, parent):
    host.dsh.all[parent].goal = GOAL
    with host.mid_turn(parent):
        host.execute(parent, "/handoff Add the tests.")
        assert not host.dsh.all[parent].goal["armed"]
        assert host.command(parent, "handoff-cancel")["task"] == "Add the tests."
    host.restart()
    assert (host.successors(parent), notices(host, parent)) == ([], [])
    assert host.dsh.all[parent].goal == GOAL
    with refused("not-registered"):
        host.command(parent, "handoff-cancel")


def test_after_stop_a_request_is_offered_and_not_run(host, parent):
    with host.mid_turn(parent):
        host.execute(parent, "/handoff Add the tests.")
        host.stop_turn(parent)
    host.skip(DAY)
    assert notices(host, parent) == [("held", "stop", "Add the tests.")]
    assert host.successors(parent) == []
    start(host, parent, "Add the tests.")
    assert pack_of(host, parent).count("Add the tests.") == 1
    assert notices(host, parent) == []


def test_a_held_task_is_not_ordered_after_other_work_but_stays_on_offer_for_a_week(host, parent):
    with host.mid_turn(parent):
        host.execute(parent, "/handoff Drop the database")
        host.stop_turn(parent)
    host.ask(parent, "Something else.")
    start(host, parent)
    assert "Drop the database" not in pack_of(host, parent)
    assert notices(host, parent) == [("held", "stop", "Drop the database")]
    host.skip(8 * DAY)
    assert notices(host, parent) == []


@pytest.mark.parametrize(
    ("minutes", "host_too", "runs"), [(9, True, True), (11, True, False), (11, False, True)]
)
def test_a_restart_runs_only_a_request_that_is_still_fresh(host, parent, minutes, host_too, runs):
    with host.mid_turn(parent):
        host.execute(parent, "/handoff Add the tests.")
        host.restart(after_seconds=minutes * 60, host_too=host_too)
    assert len(host.successors(parent)) == runs
    assert notices(host, parent) == ([] if runs else [("held", "restart", "Add the tests.")])


def test_two_tasks_in_mid_turn_both_reach_the_successor(host, parent):
    with host.mid_turn(parent):
        for task in ("Add the tests.", "Update the docs.", "Add the tests."):
            host.execute(parent, f"/handoff {task}")
    assert "«Add the tests. Update the docs.»" in " ".join(pack_of(host, parent).split())


def test_tasks_that_are_too_long_together_lose_nothing(host, parent):
    with host.mid_turn(parent):
        host.execute(parent, f"/handoff {'a' * 15_000}")
        with refused("bad-payload", "with the task that is waiting"):
            host.execute(parent, f"/handoff {'b' * 15_000}")
        assert notices(host, parent) == [("waiting", "turn", "a" * 15_000)]


def test_another_task_gets_a_successor_of_its_own_unless_a_program_asks(host, parent):
    host.dsh.all[parent].title = "Billing"
    at_once(2, lambda n: host.execute(parent, f"/handoff Task {n}."))
    made = host.successors(parent)
    assert [host.projections(each)["title"] for each in made] == ["Billing → 2", "Billing → 2b"]
    assert sorted("Task 0." in host.said(each)[0] for each in made) == [False, True]
    assert sorted("Task 1." in host.said(each)[0] for each in made) == [False, True]

    assert "already" in host.execute(parent, "/handoff Task 0.")
    assert host.command(parent, "handoff-start", task="Task 2.")["repeated"]
    assert host.successors(parent) == made


def test_a_second_click_that_lands_on_the_successor_hands_nothing_off(host, parent):
    successor = start(host, parent)["newSessionId"]
    host.skip(0.5)
    for clicked in (parent, successor):
        assert start(host, clicked)["newSessionId"] == successor
    assert host.sessions().keys() == {parent, successor}
    host.skip(10)
    assert start(host, successor)["newSessionId"] != successor


@pytest.mark.parametrize("fate", ["archived", "deleted"])
def test_a_repeat_gives_a_successor_that_works(host, parent, fate):
    first = host.hand_off(parent)
    host.dsh.all[first].archived = True
    if fate == "deleted":
        del host.dsh.all[first]
    again = start(host, parent)["newSessionId"]
    assert (again == first, host.successors(parent)) == (fate == "archived", [again])
    assert host.archived() == []


def test_a_failure_is_final_until_it_is_retried(host, parent):
    host.fail_next("session/create")
    with refused("create-failed"):
        host.execute(parent, "/handoff Drop the database")
    host.restart()
    host.ask(parent, "Never mind that.")
    assert host.successors(parent) == []
    assert notices(host, parent) == [("failed", "", "Drop the database")]

    successor = host.hand_off(parent)
    assert "Drop the database" not in host.said(successor)[0] + host.briefing(successor)
    start(host, parent, "Drop the database")
    assert "Drop the database" in host.said(host.successors(parent)[-1])[0]
    assert notices(host, parent) == []


@pytest.mark.parametrize("mid_turn", [False, True])
def test_an_unexpected_error_in_planning_is_final_too(host, parent, monkeypatch, mid_turn):
    async def gather(*_):
        raise UnicodeError("\ud83d is half a pair")

    host.dsh.all[parent].goal = GOAL
    with monkeypatch.context() as patched:
        patched.setattr(Composer, "gather", gather)
        if mid_turn:
            with host.mid_turn(parent):
                host.execute(parent, "/handoff Add the tests.")
        else:
            with refused("internal", "half a pair"):
                host.execute(parent, "/handoff Add the tests.")
    assert host.dsh.all[parent].goal == GOAL
    host.ask(parent, "The next message.")
    host.restart()
    assert host.successors(parent) == []
    assert "half a pair" in host.offer(parent)["notices"][0]["error"]


def test_a_turn_that_begins_during_planning_is_in_the_pack(host, parent):
    session = host.dsh.all[parent]

    def slip_in():
        session.begin_turn()
        session.begin_step([{"kind": "user", "text": "One last thing."}])
        session.end_turn({"kind": "completed"})

    host.before_next("work/hold", slip_in)
    host.execute(parent, "/handoff")
    host.skip(2)
    assert "One last thing." in pack_of(host, parent)


def test_a_wrong_clock_binds_nothing_and_orders_nothing(host):
    host.clock_offset += 20 * DAY
    for _ in range(2):
        host.hand_off(host.new_session("Dated in the future."))
    host.clock_offset -= 20 * DAY
    full = host.new_session("One.", "Two.")
    host.fill_up(full)
    assert host.status(full)["due"]
    latest = host.hand_off(full)
    assert host.route("GET", "handoff/pending")["pending"]["newSessionId"] == latest


def test_pending_and_ack_speak_only_of_the_addressed_session(host, parent):
    stranger, successor = host.new_session("Unrelated."), host.hand_off(parent)
    pending = host.command(parent, "handoff-pending")["pending"]
    assert (pending["newSessionId"], pending["handoff"]) == (successor, host.said(successor)[0])
    assert host.command(stranger, "handoff-pending")["pending"] is None
    with refused("not-registered"):
        host.command(stranger, "handoff-ack", at=pending["at"])
    host.command(successor, "handoff-ack", at=pending["at"])
    assert host.command(parent, "handoff-pending")["pending"] is None
    assert parent not in host.archived()
    assert (host.state / "journal" / f"{successor}.json").stat().st_mode & 0o077 == 0


def test_the_source_is_archived_after_the_ack_once_its_side_chat_has_closed(start_host):
    host = start_host({"handoff": {"archiveSource": True}})
    plain, with_chat, reused = (host.new_session("One.") for _ in range(3))
    aux = host.new_aux(with_chat)
    records = {each: host.command(each, "handoff-start") for each in (plain, with_chat, reused)}
    assert host.archived() == [aux]
    with host.mid_turn(reused):
        for source, record in records.items():
            host.command(source, "handoff-ack", at=record["at"])
        assert set(host.archived()) == {aux, plain}
    host.end(aux)
    host.skip(2)
    assert set(host.archived()) == {plain, with_chat}


def test_a_drill_and_a_preview_have_no_live_effect(start_host):
    host = start_host({"handoff": {"dryRun": False}})
    source = host.new_session("The staging port is 7413.")
    log = host.events(source)
    shown = host.route("POST", "handoff/preview", {"sessionId": source, "task": "Open it."})
    assert (shown["pack"], shown["briefing"]) == host.preview(source, task="Open it.")
    assert shown["pack"] in host.execute(source, "/handoff-drill Open it.")
    assert (host.sessions().keys(), host.events(source)) == ({source}, log)
    assert not host.state.exists()


@pytest.mark.parametrize("state", ["waiting", "switching", "failed", "done"])
def test_a_record_of_format_1_is_taken_up_where_it_was_left(host, state):
    stored = json.loads((FIXTURES / "stored" / "journal-1.json").read_text(encoding="utf-8"))
    source, successor = host.dsh.add(stored["sourceId"]).id, stored["successorId"]
    host.ask(source, "The staging port is 7413.")
    stored |= {"state": state, "at": host.command(source, "handoff-start")["at"]}
    del host.dsh.all[host.successors(source)[0]]
    host.stop()
    shutil.rmtree(host.state)
    (host.state / "journal").mkdir(parents=True)
    stored["plan"] = None if state == "waiting" else stored["plan"]
    (host.state / "journal" / f"{successor}.json").write_text(json.dumps(stored))
    host.start()

    assert (successor in host.sessions()) is (state in ("waiting", "switching"))
    assert "«Open it.»" in host.command(source, "handoff-pending")["pending"]["handoff"]
    assert notices(host, source) == ([("failed", "", "Open it.")] if state == "failed" else [])
