import inspect
import json
import re

import pytest
from support import FIXTURES, ROOT, Host, at_once, cli, refused

import aux_chat
import handoff
from aux_chat import hookspecs, side_chats
from aux_chat.testing import Reply, wait_for

DOC = (ROOT / "docs" / "PLUGINS.md").read_text(encoding="utf-8")
DIFFSTAT = "\n".join(f" src/module_{n}.py | 12 ++++----" for n in range(20))
WITH_PLUGINS = {"PYTHONPATH": str(FIXTURES / "plugins")}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    config = {"sample": {"greeting": "你好"}}
    with Host(tmp_path_factory.mktemp("plugins"), config, env=WITH_PLUGINS) as running:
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
    def report(session, about=""):
        return json.loads(host.execute(session, f"/report {about}"))

    assert report(parent, "-")["heard"] == ["start", "run"]
    wait_for(lambda: set(report(parent)["heard"]) == {"turn/end", "turn 1 completed", "idle"})
    host.end(host.new_aux(parent))
    successor = host.hand_off(parent)
    assert report(parent)["heard"][3:] == ["aux opened", "aux ended", successor]
    assert not report(parent)["aux"]
    aux = host.new_aux(parent, "Hello?")
    assert report(aux)["aux"]
    host.keep(aux)
    assert not report(aux)["aux"]
    assert "log replaced" in report(aux)["heard"]


def test_a_handler_that_raises_gives_internal(host, parent):
    with refused("internal", "ZeroDivisionError"):
        host.execute(parent, "/report crash")


def test_a_listener_can_add_to_a_step_or_veto_it(host, parent):
    for session in (parent, host.new_aux(parent)):
        host.ask(session, "add")
        assert "Added by a plugin." in host.model.requests(session)[-1].blocks[-1][1]["text"]
        host.ask(session, "veto")
        assert host.events(session, "turn/end")[-1]["data"]["reason"] == {"kind": "blocked"}
        assert host.views(session)["blocked"]["text"] == "veto"


def test_a_listeners_edit_is_what_the_model_and_the_log_get(host, parent):
    for session in (parent, host.new_aux(parent)):
        host.ask(session, "password: hunter2")
        assert host.said(session)[-1] == "password: (redacted)"
        assert "password: (redacted)" in host.last_prompt(session)
        assert "hunter2" not in host.last_prompt(session)


def test_a_listener_that_forgets_to_return_loses_no_message(host, parent):
    assert "careless" in cli("doctor", home=host.home).stdout
    assert "The staging port is 7413." in host.last_prompt(parent)


def test_a_plugin_declares_a_hook_that_another_implements(host, parent):
    assert json.loads(host.execute(parent, "/leave Ada")) == ["Goodbye, Ada"]


def test_a_plugin_searches_a_log(host, parent):
    assert json.loads(host.execute(parent, "/count 7413")) == [[1]]


def test_a_plugin_takes_part_in_an_uninstall(tmp_path):
    (notes := tmp_path / "aux-chat" / "sample" / "notes.txt").parent.mkdir(parents=True)
    notes.touch()
    assert "sample's notes" in cli("uninstall", home=tmp_path, **WITH_PLUGINS).stdout
    assert not notes.exists()


def test_a_plain_json_schema_types_a_payload(host, parent):
    first = host.command(parent, "add", numbers=[1, 2], operationId="op")
    assert (first["sum"], host.command(parent, "add", numbers=[1, 2], operationId="op")) == (
        3,
        first,
    )
    with refused("bad-payload", r"numbers\[1\]"):
        host.command(parent, "add", numbers=[1, "2"])
    with refused("bad-payload", "operationId"):
        host.command(parent, "add", numbers=[], operationId=7)
    with refused("stale-generation"):
        host.command(parent, "add", numbers=[], hostGeneration="gen-old")
    assert json.loads(host.use_tool(parent, "add", numbers=[4]))["sum"] == 4


def test_a_plugin_contributes_to_side_chats_and_packs(host, parent):
    prompt = host.last_prompt(host.new_aux(parent, "So?"))
    assert "The build is green." in prompt.removeprefix(host.last_prompt(parent))
    assert prompt.startswith(host.last_prompt(parent))
    successor = host.hand_off(parent)
    assert DIFFSTAT in host.briefing(successor)
    assert "port is ####" in host.said(successor)[0]
    assert "port is ####" in host.use_tool(successor, "handoff_recall", query="staging")
    assert "7413" not in host.last_prompt(successor)


def test_a_plugin_can_claim_a_session_and_lay_out_its_requests(host):
    session = host.new_session()
    assert json.loads(host.execute(session, "/claim")) == [session]
    host.ask(session, "Hello.")
    assert "Laid out by a plugin." in host.last_prompt(session)
    assert json.loads(host.execute(session, "/report"))["aux"]


@pytest.mark.parametrize(
    ("title", "told"), [("veto", "refused: it is titled"), ("raise", "failed")]
)
def test_a_veto_refuses_and_so_does_a_veto_hook_that_fails(host, parent, title, told):
    aux, blank = host.new_aux(parent), host.fork_blank(parent)
    host.rpc("session/rename", request={"sessionId": parent, "title": title})
    before = host.sessions().keys()
    for attempt in (
        lambda: host.init(blank, parent),
        lambda: host.end(aux),
        lambda: host.hand_off(parent),
    ):
        with refused("invalid-request", f"plugin sample {told}"):
            attempt()
    assert host.sessions().keys() == before


def test_a_text_filter_that_fails_lets_nothing_through(host):
    source = host.new_session("This is unmaskable.")
    with refused("invalid-request", "failed in handoff_text"):
        host.hand_off(source)
    assert host.successors(source) == []


def test_a_text_filter_that_fails_to_load_lets_nothing_through_either(start_host):
    host = start_host({"sample": {"greeting": 7}}, env=WITH_PLUGINS)
    source = host.new_session("The staging port is 7413.")
    with refused("invalid-request", "plugin sample is off, so its handoff_text cannot run"):
        host.hand_off(source)
    assert host.successors(source) == []
    assert "7413" not in host.recall(source, query="staging")


def is_named(host, problem):
    """In the log, and by the doctor."""
    logged = (host.home / "aux-chat" / "sidecar.log").read_text(encoding="utf-8")
    return problem in logged and f"PROBLEM: {problem}" in cli("doctor", home=host.home).stdout


def test_broken_plugins_are_named_and_the_others_go_on(host, parent):
    host.execute(parent, '/greet {"name": "Ada"}')
    for problem in (
        "plugin broken is off: No module named 'no_such_module'",
        "plugin squatter is off: the command aux-end belongs to plugin aux",
        "plugin sleeper is off: its setup did not finish in time",
        "plugin quitter is off: giving up",
        "plugin sample has no feedback",
        "plugin sample prints to stdout",
    ):
        assert is_named(host, problem), problem
    with refused("unknown-command"):
        host.execute(parent, "/squat")


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ("raise", "raised RuntimeError in pre_step"),
        ("dawdle", "did not finish in time in pre_step"),
    ],
)
def test_a_faulty_listener_is_named_and_fails_no_turn(host, parent, fault, problem):
    for session in (parent, host.new_aux(parent)):
        host.ask(session, fault)
        assert fault in host.last_prompt(session).split("7413")[-1]
        assert is_named(host, f"plugin sample {problem}")


def test_a_plugin_that_blocks_is_ended_and_left_out(start_host):
    host = start_host(env=WITH_PLUGINS)
    blocked, session = host.sidecar(), host.new_session("block")
    assert host.said(session) == ["block"]
    wait_for(lambda: host.sidecar() not in (blocked, None) and host.answers())
    assert is_named(host, "plugin sample is off: it blocked the process")
    assert host.end(host.new_aux(session, "block"))["ok"]


@pytest.mark.parametrize("specs", [hookspecs, side_chats.HOOKSPECS, handoff.HOOKSPECS])
def test_each_hook_has_a_doc_and_is_implemented_by_the_sample(specs):
    hooks = [name for name, each in vars(specs).items() if hasattr(each, "aux_chat_spec")]
    sample = (FIXTURES / "plugins" / "sample.py").read_text(encoding="utf-8")
    assert hooks
    for name in hooks:
        arguments = ", ".join(inspect.signature(getattr(specs, name)).parameters)
        assert f"`{name}({arguments})`" in DOC
        assert re.search(rf"@hookimpl\n *(async )?def {name}\(", sample), name


def test_each_public_name_has_a_doc():
    members = [name for each in (aux_chat.App, aux_chat.Host) for name in dir(each)]
    public = [name for name in (*aux_chat.__all__, *members) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"`[\w.@]*\b{name}\b", DOC)] == []


def test_the_tutorial_works(start_host, tmp_path):
    (tmp_path / "greeter.py").write_text(re.search(r"```python\n(.*?)```", DOC, re.DOTALL)[1])
    (info := tmp_path / "greeter-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: greeter\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[aux_chat]\ngreeter = greeter\n")
    host = start_host(env={"PYTHONPATH": str(tmp_path)})
    assert host.execute(host.new_session(), "/greet Ada") == "Hello, Ada!"
