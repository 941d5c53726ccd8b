"""A kill at any step gives one successor and one first message."""

import threading
from contextlib import suppress

import pytest

from aux_chat.testing import wait_for

TODOS = [{"content": "Export to CSV", "status": "pending"}]

# Stops the host for good at a chosen call, before or after it has taken effect.
TRAP = """
const owner = ctx.get(service)[Symbol.for('cordis.original')], real = owner[member]
globalThis.trapped = false
owner[member] = function (...args) {
  delete owner[member]
  const stop = () => { globalThis.trapped = true; return new Promise(() => {}) }
  return after ? Promise.resolve(real.apply(this, args)).then(stop) : stop()
}
"""
STEPS = [
    ("sessionController", "create", False),
    ("sessionController", "create", True),
    ("sessionTitle", "rename", True),
    ("sessionController", "prompt", False),
    ("sessionController", "prompt", True),
]


@pytest.mark.parametrize("victim", ["sidecar", "host"])
def test_a_kill_at_each_step(start_host, victim):
    host = start_host()
    for service, member, after in STEPS:
        source = host.new_session("The staging port is 7413.")
        host.use_tool(source, "todo_write", todos=TODOS)
        before = host.sessions().keys()
        host.js(TRAP, service=service, member=member, after=after)

        def request(source=source):
            with suppress(Exception):
                host.command(source, "handoff-start")

        threading.Thread(target=request, daemon=True).start()
        wait_for(lambda: host.js("return globalThis.trapped"))
        host.kill_sidecar() if victim == "sidecar" else host.restart(crash=True)

        successor = host.wait_for_successor(source)
        host.wait_until_idle(successor)
        assert host.command(source, "handoff-start")["newSessionId"] == successor
        assert host.sessions().keys() - before == {successor}, (member, after)
        assert len(host.said(successor)) == 1
        assert [each["data"]["todos"] for each in host.events(successor, "todo/write")] == [TODOS]

    host.restart()
    host.ask(successor, "Does the log still open?")
    assert "7413" in host.last_prompt(successor)


def test_a_request_made_mid_turn_outlasts_a_crash(start_host):
    host = start_host()
    source = host.new_session()
    with host.mid_turn(source, "Long job."):
        host.execute(source, "/handoff Add the tests.")
        host.restart(crash=True)
    pack = host.said(host.wait_for_successor(source))[0]
    assert "(not finished): «Long job.»" in pack
    assert "Add the tests." in pack


def test_a_second_host_leaves_a_waiting_handoff_to_the_first(start_host):
    host = start_host()
    source = host.new_session()
    with host.mid_turn(source):
        host.execute(source, "/handoff")
        second = start_host(home=host.home)
        wait_for(lambda: "no handoff from" in second.output)
        assert host.successors(source) == []
    assert "(answered)" in host.said(host.wait_for_successor(source))[0]
