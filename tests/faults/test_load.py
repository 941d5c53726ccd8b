import threading

import psutil
import pytest
from support import at_once, refused

from aux_chat.testing import Reply, wait_for


@pytest.fixture
def host(own_host):
    return own_host()


def test_fifty_side_chats_have_turns_at_once(host, parent):
    everyone_is_thinking = threading.Event()
    host.model.script = lambda _: Reply("Done.", hold=everyone_is_thinking)
    chats = at_once(50, lambda _: host.new_aux(parent))
    at_once(50, lambda index: host.prompt(chats[index], f"Question {index}?"))
    wait_for(lambda: all(map(host.model.requests, chats)), timeout=60)
    everyone_is_thinking.set()
    wait_for(lambda: set(host.archived()) == set(chats))
    for index, aux in enumerate(chats):
        assert host.last_prompt(aux).startswith(host.last_prompt(parent))
        assert host.last_prompt(aux).count("Question ") == 1
        assert f"Question {index}?" in host.last_prompt(aux)
    assert all(each["logRemoved"] for each in at_once(50, lambda index: host.end(chats[index])))
    assert (host.sessions().keys(), host.archived()) == ({parent}, [])


def test_two_hosts_on_one_home_share_the_limits(host, start_host):
    hosts = [host, start_host(home=host.home)]
    replies = at_once(
        8, lambda n: hosts[n % 2].http.post("/api/session/switch", json={"handoff": "Go."})
    )
    assert sorted(reply.status_code for reply in replies) == [200] * 3 + [429] * 5


def test_on_a_full_disk_nothing_starts_and_a_chat_can_still_be_deleted(host, parent):
    aux, blank, sidecar = host.new_aux(parent, "One?"), host.fork_blank(parent), host.sidecar()
    room = sidecar.rlimit(psutil.RLIMIT_FSIZE)
    sidecar.rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))  # Every write of the sidecar now fails.
    for attempt in (
        lambda: host.init(blank, parent),
        lambda: host.keep(aux),
        lambda: host.hand_off(parent),
    ):
        with refused("internal", "File too large"):
            attempt()
    host.ask(parent, "Ordinary work goes on.")
    assert host.end(aux)["logRemoved"]
    assert host.sessions().keys() == {parent}

    sidecar.rlimit(psutil.RLIMIT_FSIZE, room)
    assert "Ordinary work goes on." in host.said(host.hand_off(parent))[0]
    assert list(host.home.rglob("*.tmp")) == []


def test_with_an_unwritable_state_folder_a_handoff_is_refused_and_the_rest_works(host, parent):
    printed = host.output
    host.state.write_text("A file, where the folder should be.")
    with refused("internal", "session-switch"):
        host.hand_off(parent)
    assert host.sessions().keys() == {parent}
    assert host.end(host.new_aux(parent, "Still working?"))["ok"]
    assert "7413" in host.use_tool(parent, "handoff_recall")
    assert "background work failed" not in host.output.removeprefix(printed)
    host.state.unlink()
