from aux_chat.testing import wait_for


def test_a_request_made_mid_turn_outlasts_a_crash(start_host):
    host = start_host()
    source = host.new_session()
    with host.mid_turn(source, "Long job."):
        host.execute(source, "/handoff Add the tests.")
        host.restart(crash=True)
    pack = host.said(host.wait_for_successor(source))[0]
    assert "«Long job.»" in pack
    assert "Add the tests." in pack


def test_a_second_host_leaves_a_waiting_handoff_to_the_first(start_host):
    host = start_host()
    source = host.new_session()
    with host.mid_turn(source):
        host.execute(source, "/handoff")
        second = start_host(home=host.home)
        wait_for(lambda: "no handoff from" in second.output)
        assert host.successors(source) == []
    assert "Assistant, last: Finished." in host.said(host.wait_for_successor(source))[0]
