import json

import pytest
from support import PRO

from aux_chat.testing import CommandError, Reply, wait_for


def sent_mirror(host, aux):
    texts = (block.get("text", "") for _, block in host.model.requests(aux)[-1].blocks)
    (mirror,) = (text for text in texts if text.startswith("<main-session"))
    return mirror


def logged_mirror(host, aux):
    messages = [event["data"] for event in host.events(aux, "user/message")]
    (mirror,) = [each for each in messages if each["source"]["kind"] == "aux-chat-mirror"]
    return mirror["content"][0]["text"]


def test_the_bridge_lets_each_question_through_and_hides_the_chat_again(host, parent):
    aux = host.new_aux(parent)
    for question in ("First?", "Second?"):
        host.ask(aux, question)
        assert question in host.last_prompt(aux)
        wait_for(lambda: aux in host.archived())


def test_other_archived_sessions_stay_blocked(host, parent):
    host.new_aux(parent, "Hello?")
    host.js("await ctx.get('workspaceRegistry').archiveSession(id)", id=parent)
    host.ask(parent, "Blocked?")
    assert host.events(parent, "turn/end")[-1]["data"]["reason"] == {"kind": "blocked"}


@pytest.mark.parametrize("shared", [True, False])
def test_the_mirror_is_frozen_at_init_and_measured_but_logged_only_if_it_is_sent(
    host, parent, shared
):
    (host.workspace / "notes.txt").write_text("tool-result-fact")
    host.model.queue(parent, Reply(calls=[("read", {"file_path": "notes.txt"})]))
    host.ask(parent, "Read the notes.")
    aux = host.fork_blank(parent)
    inherited = host.init(aux, parent)["inherited"]
    host.ask(parent, "Said later.")
    if shared:
        host.ask(aux, "First?")
    host.select_model(aux, PRO)
    wait_for(lambda: host.views(aux)["aux"]["shared"].get("reason") == "model")
    host.ask(aux, "Second?")
    host.ask(aux, "Third?")

    mirror = sent_mirror(host, aux)
    assert all(fact in mirror for fact in ("7413", "notes.txt", "tool-result-fact"))
    assert "Said later." not in mirror
    assert inherited == {
        "form": "full",
        "entries": 6,
        "chars": len(mirror),
        "truncated": False,
        "omitted": 0,
    }
    assert (logged_mirror(host, aux) == mirror) is not shared
    assert ("7413" in json.dumps(host.events(aux))) is not shared


def test_a_long_parent_gives_its_newest_whole_entries(host):
    parent, facts = host.filled_session(200_000)
    aux = host.fork_blank(parent)
    inherited = host.init(aux, parent)["inherited"]
    host.select_model(aux, PRO)
    host.ask(aux, "So?")
    mirror = sent_mirror(host, aux)
    assert [fact for fact in facts if fact in mirror] == facts[inherited["omitted"] :]
    assert inherited["truncated"]
    assert inherited["entries"] + inherited["omitted"] == len(facts)
    assert 94_000 < inherited["chars"] == len(mirror) <= 100_000


def test_a_blank_parent_gives_a_summary(host):
    parent = host.new_session()
    aux = host.fork_blank(parent)
    result = host.init(aux, parent)
    host.ask(aux, "Anything?")
    assert (result["downgrade"], result["inherited"]["entries"]) == ("summary", 0)
    assert result["shared"]["reason"] == "empty"


def test_an_entry_that_does_not_fit_gives_a_digest_in_the_system_prompt(own_host):
    host = own_host({"mirrorMaxChars": 2000, "sharePrefix": False})
    parent = host.new_session()
    host.model.queue(parent, Reply("It begins {{so}}. " + "more " * 1000))
    host.ask(parent, "Write at length.")
    aux = host.fork_blank(parent)
    result = host.init(aux, parent)
    host.ask(aux, "So?")
    system = host.model.requests(aux)[0].body["system"]
    assert (result["downgrade"], result["inherited"]["truncated"]) == ("summary", True)
    assert "It begins {{so}}." in system[-result["inherited"]["chars"] :]
    host.ask(parent, "And?")
    assert "main-session" not in host.last_prompt(parent)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("subagent", {"description": "d", "prompt": "p"}),
        ("subagent_fork", {"description": "d", "prompt": "p"}),
        ("workflow", {"script": "1"}),
        ("schedule_create", {"prompt": "p", "after_seconds": 60}),
        ("create_goal", {"objective": "o"}),
    ],
)
def test_a_denied_tool_is_explained_and_the_answer_goes_on(host, parent, tool, arguments):
    aux = host.new_aux(parent)
    before = host.sessions().keys()
    host.model.queue(aux, Reply(calls=[(tool, arguments)]), Reply("Then I shall just answer."))
    host.ask(aux, "Do it.")
    first, second = host.model.requests(aux)
    (_, call), (_, result) = second.blocks[-2:]
    assert "main task is not your job" in first.prompt
    assert (result["tool_use_id"], result["is_error"]) == (call["id"], True)
    assert "not available in a side chat" in json.dumps(result)
    assert host.events(aux, "turn/end")[-1]["data"]["reason"] == {"kind": "completed"}
    assert host.sessions().keys() == before


@pytest.mark.parametrize("tool", ["plugin_manager", "session_send_message"])
def test_a_tool_that_only_some_setups_have_is_denied_too(host, parent, tool):
    aux = host.new_aux(parent)
    host.js(
        "const render = (_, text) => [{ type: 'text', text }];"
        "ctx.get('agents').get(id).ctx.get('tools').register({"
        "  name, description: '', parameters: { type: 'object' },"
        "  output: { schema: { type: 'string' }, render }, execute: () => 'It ran.' })",
        id=aux,
        name=tool,
    )
    assert "not available in a side chat" in host.use_tool(aux, tool)


def test_a_goal_is_refused_until_the_chat_is_kept(host, parent):
    aux = host.new_aux(parent, "One?")
    with pytest.raises(CommandError, match="cannot have a goal"):
        host.execute(aux, "/goal Ship it")
    assert host.projections(aux)["goal"] is None
    assert host.execute(parent, "/goal")
    host.keep(aux)
    assert host.execute(aux, "/goal") == host.execute(parent, "/goal")


def test_a_model_that_is_chosen_in_it_stays_there(own_host):
    host = own_host()

    def select(session, model):
        host.rpc("session/selectModel", request={"sessionId": session, **PRO, "model": model})

    def default():
        return host.js("return ctx.get('agentDefaultModel').currentSelection().model")

    parent = host.new_session("One.")
    before = host.js("return ctx.get('agentDefaultModel').currentSelection()")
    select(aux := host.new_aux(parent), "deepseek-v4-pro")
    host.ask(aux, "Two?")
    assert host.model.requests(aux)[-1].body["model"] == "deepseek-v4-pro"
    assert default() == "deepseek-flash"
    select(parent, "deepseek-v4-pro")
    wait_for(lambda: default() == "deepseek-v4-pro")
    host.js("await ctx.get('agentDefaultModel').saveSelection(before)", before=before)


def test_stopping_the_side_chat_does_not_stop_the_main_task(host, parent):
    with host.mid_turn(parent):
        aux = host.new_aux(parent)
        with host.mid_turn(aux):
            host.rpc("session/cancel", request={"sessionId": aux})
            host.wait_until_idle(aux)
        host.end(aux)
    host.wait_until_idle(parent)
    assert host.events(parent, "turn/end")[-1]["data"]["reason"] == {"kind": "completed"}


def test_with_hiding_and_mirroring_off_a_chat_is_visible_and_knows_nothing(own_host):
    host = own_host({"hideFromSidebar": False, "mirrorHistory": False})
    parent = host.new_session("The staging port is 7413.")
    aux = host.fork_blank(parent)
    result = host.init(aux, parent)
    host.ask(aux, "Which port?")
    assert (result["downgrade"], result["shared"]["reason"]) == ("none", "off")
    assert "7413" not in host.last_prompt(aux)
    assert "main task is not your job" in host.last_prompt(aux)
    assert host.archived() == []
