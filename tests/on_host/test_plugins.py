import json

import pytest
from support import FIXTURES, Host, at_once, refused

from aux_chat.testing import Reply, wait_for


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    config, env = {"sample": {"greeting": "你好"}}, {"PYTHONPATH": str(FIXTURES / "plugins")}
    with Host(tmp_path_factory.mktemp("plugins"), config, env=env) as running:
        yield running


def test_a_plugin_adds_a_command_a_route_and_a_tool(host, parent):
    assert host.execute(parent, '/greet {"name": "Ada"}') == "你好, Ada"
    assert host.http.post("/api/sample/greet", json={"name": "Ada"}).json() == "你好, Ada"
    host.model.queue(parent, Reply(calls=[("greet", {"name": "Ada"}), ("greet", {"name": 1})]))
    host.ask(parent, "Greet her.")
    (_, good), (_, bad) = host.model.requests(parent)[-1].blocks[-2:]
    assert good["content"][0]["text"] == "你好, Ada"
    assert bad["is_error"]
    assert "$.name" in json.dumps(bad)


def test_a_route_checks_its_body_and_the_login(host):
    response = host.http.post("/api/sample/greet", json={"nom": "Ada"})
    assert (response.status_code, response.json()["ok"]) == (400, False)
    assert "nom" in response.json()["error"]
    stranger = host.http.post("/api/sample/greet", json={}, headers={"cookie": ""})
    assert stranger.status_code == 401


def test_any_command_gets_idempotency_and_the_generation_check(host, parent):
    with refused("asked-to"):
        host.command(parent, "increment", operationId="op", fail=True)
    first, *others = at_once(10, lambda _: host.command(parent, "increment", operationId="op"))
    assert others == [first] * 9
    with refused("stale-generation"):
        host.command(parent, "increment", hostGeneration="gen-old")
    assert host.command(parent, "increment")["count"] == first["count"] + 1


def test_a_plugin_hears_events_and_can_tell_a_side_chat(host, parent):
    def report(session):
        return json.loads(host.execute(session, "/report"))

    wait_for(lambda: report(parent) == {"aux": False, "heard": ["turn/end", "idle"]})
    aux = host.new_aux(parent, "Hello?")
    assert report(aux)["aux"]
    host.keep(aux)
    assert not report(aux)["aux"]


def test_a_handler_that_raises_gives_internal(host, parent):
    with refused("internal", "ZeroDivisionError"):
        host.execute(parent, "/report crash")


def test_a_listener_can_add_to_a_step_or_veto_it(host, parent):
    for session in (parent, host.new_aux(parent)):
        host.ask(session, "add")
        assert "Added by a plugin." in host.model.requests(session)[-1].blocks[-1][1]["text"]
        host.ask(session, "veto")
        assert host.events(session, "turn/end")[-1]["data"]["reason"] == {"kind": "blocked"}


def test_broken_plugins_are_named_and_the_others_go_on(host, parent):
    assert "plugin broken is off: No module named 'no_such_module'" in host.output
    assert "plugin squatter is off: the command aux-end belongs to plugin aux" in host.output
    with refused("unknown-command"):
        host.execute(parent, "/squat")
    assert host.end(host.new_aux(parent, "raise"))["ok"]


@pytest.mark.parametrize("fault", ["raise", "dawdle", "block"])
def test_a_faulty_listener_does_not_fail_an_ordinary_turn(host, parent, fault):
    host.ask(parent, fault)
    assert host.model.requests(parent)[-1].blocks[-1][1]["text"] == fault
    wait_for(host.answers)
