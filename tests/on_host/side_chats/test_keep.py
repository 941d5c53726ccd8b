import json
import shutil

import pytest
from support import FIXTURES, PRO, at_once, refused

from aux_chat.testing import Reply, wait_for


def knows(host, session, facts):
    host.ask(session, "Carry on.")
    assert host.events(session, "turn/end")[-1]["data"]["reason"] == {"kind": "completed"}
    return [fact for fact in facts if fact in host.last_prompt(session)]


def test_a_kept_chat_has_all_it_inherited_without_the_plugin_and_in_a_branch(own_host):
    host = own_host()
    parent, facts = host.filled_session(400_000, turns=10)
    aux = host.new_aux(parent, "Aside?")
    cached = host.last_prompt(parent)
    host.ask(parent, "Parent, later.")
    kept = host.keep(aux, operationId="op")
    assert host.keep(aux, operationId="op") == kept
    assert (host.archived(), host.marker(aux).exists()) == ([], False)
    assert host.projections(aux)["title"] == "Aside?"
    with refused("not-registered"):
        host.end(aux)

    host.stop(crash=True)
    host.configure(on=False)
    host.start()
    host.model.queue(aux, Reply(calls=[("list_agents", {})]))
    assert knows(host, aux, [*facts, "Aside?", "Parent, later.", "side chat"]) == [*facts, "Aside?"]
    assert not host.model.requests(aux)[-1].blocks[-1][1].get("is_error")
    # The tool list is now without ours, but the messages are still the parent's own.
    assert host.last_prompt(aux).split("\n", 4)[4].startswith(cached.split("\n", 4)[4])
    branch = host.rpc("session/fork", request={"sessionId": aux})["sessionId"]
    assert knows(host, branch, facts) == facts
    host.stop()


def test_a_kept_chat_goes_on_from_the_parents_cache_and_compacts_like_any_session(host):
    parent, facts = host.filled_session(100_000, turns=5)
    host.keep(aux := host.new_aux(parent, "Aside?"))
    host.ask(aux, "Go on.")
    before = host.last_prompt(aux)
    assert before.startswith(host.last_prompt(parent))
    assert before.count("You are") == host.last_prompt(parent).count("You are")

    host.model.queue(aux, Reply("The gist."))
    host.execute(aux, "/compact")
    assert all(fact in host.last_prompt(aux) for fact in facts), "the summariser saw it all"
    assert knows(host, aux, ["The gist.", *facts]) == ["The gist."]
    assert len(host.last_prompt(aux)) < len(before) - 90_000
    assert facts[0] in host.recall(aux, query=facts[0])


def test_a_chat_with_its_own_tools_compaction_and_settings_is_kept_whole(host, parent):
    aux = host.new_aux(parent, "lorem ipsum " * 3000, "Second?", follow=True)
    host.model.queue(aux, Reply("The aside's gist."))
    host.execute(aux, "/compact")
    host.use_tool(aux, "glob", pattern="*.md")
    host.select_model(aux, PRO)
    host.execute(parent, "/permission danger-full-access")
    host.execute(parent, "/plan")
    with host.mid_turn(parent, "Refactor the parser."):
        host.prompt(parent, "Queued in the parent.")
        host.ask(aux, "What is it doing?")
        assert "7413" in host.recall(aux, query="staging")
        host.keep(aux)

    facts = ["7413", "Refactor the parser.", "The aside's gist.", "*.md", "What is it doing?"]
    assert knows(host, aux, [*facts, "Queued in the parent.", "lorem ipsum"]) == facts
    settings = host.projections(aux)
    assert settings["permissions"]["currentValue"] == "workspace-write"
    assert settings["modelSelection"]["lastUsed"] == PRO
    assert "You are in plan mode" not in host.last_prompt(aux)
    assert host.recall(aux, query="staging").count("7413") == 1


def test_a_kept_chat_can_be_a_parent_and_can_hand_off(host, parent):
    host.keep(kept := host.new_aux(parent, "First aside?"))
    host.ask(kept, "Going on.")
    aux = host.new_aux(kept, "Second aside?")
    assert host.last_prompt(aux).startswith(host.last_prompt(kept))
    host.keep(aux)
    facts = ["7413", "First aside?", "Second aside?"]
    assert knows(host, aux, facts) == facts
    briefing = host.briefing(host.hand_off(aux))
    assert [briefing.count(fact) for fact in facts] == [1, 1, 1]


@pytest.mark.parametrize("work", ["turn", "job"])
def test_a_chat_that_is_at_work_is_kept_once_that_has_ended(host, parent, work):
    aux = host.new_aux(parent, "Aside?")
    with host.mid_turn(aux) if work == "turn" else host.job(aux, "make"):
        assert at_once(2, lambda _: host.keep(aux)["waiting"]) == [True, True]
        assert host.views(aux)["aux"]["keeping"]
        with refused("not-registered"):
            host.end(aux)
    wait_for(lambda: not host.marker(aux).exists())
    facts = ["7413", "Aside?", "Finished." if work == "turn" else "make"]
    assert knows(host, aux, facts) == facts
    assert aux not in host.archived()


def test_a_keep_that_fails_leaves_a_working_side_chat(host, parent):
    aux = host.new_aux(parent, "Aside?")
    host.fail_once("sessionPersistence", "decodeStoredLog", when="unsaved")
    with refused("internal", "could not be kept: out of order"):
        host.keep(aux)
    facts = ["7413", "Aside?", "<side-chat>"]
    assert knows(host, aux, facts) == facts
    host.keep(aux)
    assert knows(host, aux, facts) == facts[:2]


def test_a_chat_that_inherited_nothing_is_kept_as_it_is(host):
    host.keep(aux := host.new_aux(host.new_session(), "Aside?"))
    assert knows(host, aux, ["Aside?", "side chat"]) == ["Aside?"]


def test_keep_refuses_what_it_cannot_keep(host, parent):
    aux = host.new_aux(parent)
    with refused("invalid-request", "nothing to keep"):
        host.keep(aux)
    with refused("wrong-target"):
        host.command(parent, "aux-keep", sessionId=aux)
    with refused("not-registered"):
        host.keep(parent)


def test_chats_that_format_1_kept_are_migrated_whole(start_host, tmp_path):
    """The home has a kept chat, a chat that was kept on that one, and the first one's successor."""
    stored = FIXTURES / "stored" / "home-1"
    ids = json.loads((stored / "ids.json").read_text())
    home = shutil.copytree(stored, tmp_path / "主机 0" / "home")
    # Git on Windows could not check out a folder of that name.
    (home / "aux-chat" / "markers").rename(home / "aux-chat" / "aux")
    host = start_host()
    wait_for(lambda: not any(host.marker(ids[each]).exists() for each in ("kept", "nested")))

    early = [f"fact-{number}." for number in range(4)]
    own, later = ["First aside?", "Kept, and going on."], ["Parent, later.", "After the handoff."]
    assert knows(host, ids["kept"], [*early, *own, *later]) == [*early, *own, later[1]]
    nested = [*early, *own, "Second aside?"]
    assert knows(host, ids["nested"], [*nested, *later]) == nested
    assert host.last_prompt(ids["nested"]).count("fact-3.") == 1
    outline = host.recall(ids["successor"])
    assert [each for each in (*early, *own, *later) if each in outline] == [*early, *own]
