import json

import pytest

from aux_chat.testing import Reply, wait_for


def mirror_of(host, aux):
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


def test_the_mirror_is_frozen_at_init_logged_once_and_measured(host, parent):
    (host.workspace / "notes.txt").write_text("tool-result-fact")
    host.model.queue(parent, Reply(calls=[("read", {"file_path": "notes.txt"})]))
    host.ask(parent, "Read the notes.")
    aux = host.fork_blank(parent)
    inherited = host.init(aux, parent)["inherited"]
    host.ask(parent, "Said later.")
    host.ask(aux, "First?")
    host.ask(aux, "Second?")

    mirror = mirror_of(host, aux)
    assert all(fact in mirror for fact in ("7413", "notes.txt", "tool-result-fact"))
    assert "Said later." not in mirror
    assert inherited == {
        "form": "full",
        "entries": 6,
        "chars": len(mirror),
        "truncated": False,
        "omitted": 0,
    }


def test_a_long_parent_gives_its_newest_whole_entries(host):
    parent, facts = host.filled_session(200_000)
    aux = host.fork_blank(parent)
    inherited = host.init(aux, parent)["inherited"]
    host.ask(aux, "So?")
    mirror = mirror_of(host, aux)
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
