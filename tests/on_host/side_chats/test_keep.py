from support import PRO, refused

from aux_chat.testing import Reply


def test_a_kept_chat_is_ordinary_and_has_all_it_inherited_after_a_restart(own_host):
    host = own_host()
    parent, facts = host.filled_session(300_000, turns=5)
    aux = host.new_aux(parent, "Aside?")
    host.ask(parent, "Parent, later.")
    kept = host.keep(aux, operationId="op")
    assert host.keep(aux, operationId="op") == kept
    assert host.archived() == []

    host.restart(crash=True)
    host.select_model(aux, PRO)
    host.model.queue(aux, Reply(calls=[("list_agents", {})]))
    host.ask(aux, "Carry on.")
    request = host.model.requests(aux)[-1]
    assert all(fact in request.prompt for fact in [*facts, "Aside?"])
    assert "Parent, later." not in request.prompt
    assert "side chat" not in request.prompt
    assert not request.blocks[-1][1].get("is_error")
    assert host.archived() == []
    with refused("not-registered"):
        host.end(aux)


def test_a_kept_chat_can_be_a_parent_in_its_turn(host, parent):
    kept = host.new_aux(parent, "First aside?")
    host.keep(kept)
    host.ask(kept, "Going on.")
    aux = host.new_aux(kept, "Second aside?")
    assert host.last_prompt(aux).startswith(host.last_prompt(kept))
    assert host.last_prompt(aux).count("7413") == 1


def test_keep_mid_turn_leaves_it_visible(host, parent):
    aux = host.new_aux(parent)
    with host.mid_turn(aux):
        host.keep(aux)
    host.wait_until_idle(aux)
    host.ask(aux, "More?")
    assert aux not in host.archived()


def test_keep_refuses_what_it_cannot_keep(host, parent):
    aux = host.new_aux(parent)
    with refused("invalid-request", "nothing to keep"):
        host.keep(aux)
    with refused("wrong-target"):
        host.command(parent, "aux-keep", sessionId=aux)
    with refused("not-registered"):
        host.keep(parent)
