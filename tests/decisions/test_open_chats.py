"""Which side chats are open, where each is listed, and when one is deleted."""

import json

import pytest
from support import refused


def open_chat(host, session, *questions):
    aux = host.route("POST", "aux/open", {"sessionId": session})["sessionId"]
    for question in questions:
        host.ask(aux, question)
    return aux


def change(host, route, aux, status=200, **fields):
    return host.route("POST", f"aux/{route}", {"sessionId": aux, **fields}, status)


def listed(host, session):
    return [each["sessionId"] for each in change(host, "list", session)["chats"]]


def test_a_new_chat_replaces_only_the_panels_unused_ones(host, parent):
    asked, typed = open_chat(host, parent, "> A quote.\n\nWhich port?"), open_chat(host, parent)
    change(host, "update", typed, typed=True)
    programs, unused = host.new_aux(parent), open_chat(host, parent)
    opened = change(host, "open", asked)
    assert (opened["parentId"], opened["replaced"]) == (parent, [unused])
    assert host.sessions().keys() == {parent, asked, typed, programs, opened["sessionId"]}
    assert change(host, "list", parent)["chats"][0]["question"] == "Which port?"
    assert host.projections(asked)["title"] == "Side chat · Which port?"


@pytest.mark.parametrize("fate", ["blank", "archived", "deleted", "handed off", "none"])
def test_a_chat_can_be_reached_whatever_becomes_of_its_parent(host, fate):
    parent = host.new_session() if fate == "blank" else host.new_session("One.")
    aux, other = open_chat(host, parent, "Aside."), host.new_session("Another matter.")
    host.dsh.all[parent].archived = fate == "archived"
    if fate == "deleted":
        del host.dsh.all[parent]
    if fate == "handed off":
        assert listed(host, host.hand_off(host.hand_off(parent))) == [aux]
    assert listed(host, parent) == [aux]
    assert listed(host, other) == ([] if fate in ("handed off", "none") else [aux])


def test_closing_deletes_after_ten_seconds_unless_it_is_undone(host, parent):
    aux = open_chat(host, parent, "Aside.")
    change(host, "close", aux)
    host.skip(9)
    assert listed(host, parent) == []
    change(host, "reopen", aux)
    host.skip(60)
    assert listed(host, parent) == [aux]

    change(host, "close", aux)
    host.restart(after_seconds=5, host_too=False)
    assert aux in host.sessions()
    host.skip(5)
    assert change(host, "list", parent, known=[aux, parent])["gone"] == [aux]
    change(host, "reopen", aux, 400)


def test_a_deletion_that_fails_is_tried_again(host, parent):
    change(host, "close", aux := open_chat(host, parent, "Aside."))
    host.fail_next("session/erase")
    host.skip(10)
    assert aux in host.sessions()
    host.skip(30)
    assert aux not in host.sessions()


def test_a_restart_spares_only_the_resumable_chats_that_were_used_and_not_closed(host, parent):
    asked, closed = open_chat(host, parent, "One?"), open_chat(host, parent, "Two?")
    typed = change(host, "open", parent, typed=True)["sessionId"]
    open_chat(host, parent)
    host.new_aux(parent, "A program's.")
    change(host, "close", closed)
    host.restart()
    assert host.sessions().keys() == {parent, asked, typed}
    assert host.reclaim(asked, parent)["reclaimed"]


@pytest.mark.parametrize("method", ["session/describe", "session/configure"])
def test_an_open_that_fails_leaves_no_session(host, parent, method):
    host.fail_next(method)
    change(host, "open", parent, 500)
    assert host.sessions().keys() == {parent}


def test_an_init_that_times_out_is_cleaned_up(host, parent):
    aux = host.fork_blank(parent)
    host.hang_on_next("history/read")
    with refused("internal", "Timeout"):
        host.init(aux, parent)
    assert (host.sessions().keys(), host.marker(aux).exists()) == ({parent}, False)


def test_ending_a_chat_whose_init_never_finished_deletes_no_conversation(host, parent):
    aux = host.new_aux(parent, "Mine.")
    marker = json.loads(host.marker(aux).read_text())
    host.marker(aux).write_text(json.dumps({**marker, "state": "claimed"}))
    with refused("not-registered"):
        host.end(aux)
    assert (aux in host.sessions(), host.archived()) == (True, [])


def test_a_config_key_makes_new_chats_read_only(start_host):
    host = start_host({"readOnly": True})
    parent = host.new_session("One.")
    aux = host.fork_blank(parent)
    assert host.init(aux, parent)["info"]["permissionPreset"] == "read-only"
    presets = [host.dsh.all[each].settings["permissions"]["preset"] for each in (aux, parent)]
    assert presets == ["read-only", "workspace-write"]
