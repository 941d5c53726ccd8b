from support import PRO, refused

from aux_chat.testing import Reply, wait_for


def added(host, aux, parent):
    """What the side chat's last request has beyond its parent's."""
    prompt, cached = host.last_prompt(aux), host.last_prompt(parent)
    assert prompt.startswith(cached)
    return prompt.removeprefix(cached)


def test_a_programs_chat_is_frozen_until_it_syncs_and_is_told_so(host, parent):
    aux = host.new_aux(parent, "First?")
    assert not host.sync(aux)["moved"]
    host.ask(parent, "Now the firewall.")
    host.ask(aux, "What did it just do?")
    assert "firewall" not in host.last_prompt(aux)
    assert "has gone on since" in host.model.requests(aux)[-1].blocks[-2][1]["text"]

    log = host.events(parent)
    synced = host.sync(aux, operationId="op")
    assert (synced["moved"], synced["shared"]["messages"]) == (True, 4)
    host.ask(aux, "And now?")
    fresh = added(host, aux, parent)
    assert fresh.index("First?") < fresh.index("last 2 messages") < fresh.index("And now?")
    assert "begins “Now the firewall.”" in fresh
    assert len(fresh) < 2000
    assert host.events(parent) == log


def test_a_following_chat_sees_the_running_turn(host, parent):
    aux = host.new_aux(parent, "First?", follow=True)
    question = {"questions": [{"id": "q", "question": "Blue or green?"}]}
    host.model.queue(parent, Reply("I must ask.", [("ask_user_question", question)]))
    host.prompt(parent, "Paint it.")
    wait_for(lambda: host.events(parent, "tool/call"))
    host.ask(aux, "What is it doing?")
    assert all(each in added(host, aux, parent) for each in ("Blue or green?", "middle of a turn"))
    host.stop_turn(parent)


def test_the_mirror_catches_up_too_and_so_does_a_chat_on_a_blank_parent(host):
    parent = host.new_session()
    aux = host.new_aux(parent, "Anything?", follow=True)
    host.ask(parent, "The staging port is 7413.")
    host.ask(aux, "And now?")
    assert "And now?" in added(host, aux, parent)

    host.select_model(aux, PRO)
    host.ask(parent, "Now the firewall.")
    host.ask(aux, "What next?")
    prompt = host.last_prompt(aux)
    assert (prompt.count("7413"), prompt.count("Now the firewall.</entry>")) == (1, 1)


def test_after_the_parents_compaction_the_model_is_told_that_its_answers_may_be_old(host):
    parent, _ = host.filled_session(60_000, turns=5)
    aux = host.new_aux(parent, "First?", follow=True)
    host.ask(parent, "lorem ipsum " * 2000)
    host.execute(parent, "/compact")
    host.ask(parent, "Go on.")
    host.ask(aux, "And now?")
    assert "may be out of date" in added(host, aux, parent)


def test_sync_has_the_contracts_checks(host, parent):
    aux = host.new_aux(parent)
    with refused("not-registered"):
        host.sync(parent)
    with refused("wrong-target"):
        host.command(parent, "aux-sync", sessionId=aux)
    with refused("stale-generation"):
        host.sync(aux, hostGeneration="gen-old")
    host.js("await erase(id)", id=parent)
    with refused("mirror-missing"):
        host.sync(aux)
    host.end(aux)
