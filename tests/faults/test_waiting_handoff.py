import json
from datetime import UTC, datetime, timedelta

from aux_chat.testing import wait_for


def test_a_request_and_a_queued_message_outlast_a_crash(own_host):
    host = own_host()
    source = host.new_session()
    with host.mid_turn(source, "Long job."):
        host.execute(source, "/handoff Add the tests.")
        host.prompt(source, "Queued.")
        host.flush(source)
        host.restart(crash=True)
    successor = host.wait_for_successor(source)
    wait_for(lambda: host.said(successor)[1:] == ["Queued."])
    assert host.said(source) == ["Long job."]
    pack = host.said(successor)[0]
    assert "«Long job.»" in pack
    assert "Add the tests." in pack


def test_an_old_request_is_only_offered_even_if_a_page_has_woken_its_source(own_host):
    host = own_host()
    source = host.new_session()
    with host.mid_turn(source):
        host.execute(source, "/handoff Drop the database.")
        host.flush(source)
        host.stop(crash=True)
    (record,) = (host.state / "journal").glob("*.json")
    asked_at = (datetime.now(UTC) - timedelta(minutes=11)).isoformat()
    record.write_text(json.dumps({**json.loads(record.read_text()), "at": asked_at}))
    host.start_with_woken(source)
    wait_for(lambda: json.loads(record.read_text())["state"] != "waiting")
    handoff = json.loads(record.read_text())
    assert (handoff["state"], handoff["reason"]) == ("held", "restart")
    assert host.successors(source) == []


def test_a_second_host_leaves_a_waiting_handoff_to_the_first(own_host, start_host):
    host = own_host()
    source = host.new_session()
    with host.mid_turn(source):
        host.execute(source, "/handoff")
        second = start_host(home=host.home)
        wait_for(lambda: "no handoff from" in second.output)
        assert host.successors(source) == []
    assert "Assistant, last: Finished." in host.said(host.wait_for_successor(source))[0]
