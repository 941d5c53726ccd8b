import json
import time

import psutil
import pytest
from support import refused

from aux_chat.testing import CommandError, Reply, wait_for


@pytest.fixture
def host(own_host):
    return own_host()


def rewrite_marker(host, aux, **fields):
    path = host.marker(aux)
    path.write_text(json.dumps({**json.loads(path.read_text()), **fields}))


def test_chats_the_generation_and_the_ledger_survive_a_dead_sidecar(host, parent):
    aux, gone = host.fork_blank(parent), host.new_aux(parent)
    first, ended = host.init(aux, parent), host.end(gone, operationId="op")
    host.sidecar().kill()
    host.ask(aux, "Asked while it restarts.")
    assert host.last_prompt(aux).startswith(host.last_prompt(parent))
    assert "Asked while it restarts." in host.last_prompt(aux)
    assert host.reclaim(aux, parent) == {**first, "reclaimed": True}
    assert host.end(gone, operationId="op") == ended


def test_a_restarted_sidecar_finishes_what_was_begun(host, parent):
    ending, keeping = host.new_aux(parent, "One?"), host.new_aux(parent, "Two?")
    half_made, taken = host.new_aux(parent), host.new_aux(parent, "Three?")
    wait_for(lambda: taken in host.archived())
    for aux, state in {ending: "ending", keeping: "keeping", half_made: "claimed"}.items():
        rewrite_marker(host, aux, state=state)
    rewrite_marker(host, taken, state="claimed")
    host.kill_sidecar()
    assert host.sessions().keys() == {parent, keeping, taken}
    assert host.archived() == []


def test_a_hung_sidecar_holds_up_no_ordinary_turn_and_is_replaced(host, parent):
    host.keep(kept := host.new_aux(parent, "Keep me."))
    cached = host.last_prompt(parent)
    hung = host.sidecar()
    hung.suspend()
    for session in (parent, kept):
        host.ask(session, "Still working?")
        assert "Still working?" in host.last_prompt(session)
    assert host.last_prompt(kept).startswith(cached)
    assert hung.status() == psutil.STATUS_STOPPED, "the turns waited for a new sidecar"
    wait_for(lambda: host.answers() and host.sidecar() not in (hung, None))


def test_when_the_plugin_cannot_come_back_a_question_fails_visibly_and_is_kept(host, parent):
    aux = host.new_aux(parent)
    host.configure({"mirrorMaxChars": "lots"})
    wait_for(lambda: "mirrorMaxChars" in host.output)
    host.ask(aux, "Do not lose me.")
    reason = host.events(aux, "turn/end")[-1]["data"]["reason"]
    assert reason["kind"] == "error"
    assert "mirrorMaxChars" in reason["error"]["message"]
    host.reload()
    host.ask(aux, "And now?")
    assert "Do not lose me." in host.model.requests(aux)[0].prompt


@pytest.mark.parametrize("crash", [False, True])
def test_the_sidecar_exits_with_the_host(host, crash):
    sidecar = host.sidecar()
    host.stop(crash=crash)
    wait_for(lambda: not sidecar.is_running() or sidecar.status() == psutil.STATUS_ZOMBIE, 5)


def test_a_reload_changes_the_generation_and_keeps_chats_reclaimable(host, parent):
    aux = host.fork_blank(parent)
    first = host.init(aux, parent)
    host.ask(parent, "Said later.")
    host.reload()
    host.ask(aux, "Asked before any reclaim.")
    assert "7413" in host.last_prompt(aux)
    assert "Said later." not in host.last_prompt(aux)

    with refused("stale-generation"):
        host.end(aux, hostGeneration=first["info"]["hostGeneration"])
    again = host.reclaim(aux, parent)
    assert (again["reclaimed"], again["inherited"]) == (True, first["inherited"])
    assert host.end(aux, hostGeneration=again["info"]["hostGeneration"])["logRemoved"]


def test_start_up_sweeps_what_a_crash_left(host, parent):
    (host.workspace / "big.txt").write_text("spilled-secret\n" * 5000)
    aux, damaged = host.new_aux(parent), host.new_aux(parent, "A spilled-secret too.")
    host.model.queue(aux, Reply(calls=[("grep", {"pattern": "spilled-secret"})]))
    host.ask(aux, "Find it.")
    host.stop(crash=True)
    (log,) = host.home.rglob(f"{damaged}/session.v*")
    data = log.read_bytes()
    log.write_bytes(data[:400] + bytes(200) + data[600:])
    host.start()
    assert host.sessions().keys() == {parent}
    assert host.files_holding("spilled-secret") == []
    with refused("session-not-created"):
        host.reclaim(aux, parent)


def test_it_is_swept_even_if_a_page_has_woken_it_before_the_plugin_starts(host, parent):
    aux = host.new_aux(parent, "Hello?")
    host.flush(aux)
    host.stop(crash=True)
    host.start_with_woken(aux)
    assert host.sessions().keys() == {parent}


@pytest.mark.parametrize("found_by", ["a start", "a question", "an end"])
def test_a_damaged_marker_is_reported_and_its_session_made_visible(host, parent, found_by):
    aux = host.new_aux(parent, "Hello?")
    wait_for(lambda: aux in host.archived())
    host.marker(aux).write_text('{"format": 2, "sessionId": "sess')
    if found_by == "a start":
        host.kill_sidecar()
    elif found_by == "an end":
        with refused("invalid-request", "damaged"):
            host.end(aux)
    host.ask(aux, "Not swallowed?")
    assert "Not swallowed?" in host.last_prompt(aux)
    assert (host.archived(), host.views(aux)["aux"]) == ([], None)
    assert f"marker of {aux} unreadable" in host.output


def test_a_resumable_chat_outlasts_a_crash_unless_it_was_being_closed(host, parent):
    aux, closed = (host.new_aux(parent, "Which port?", resumable=True) for _ in range(2))
    host.route("POST", "aux/close", {"sessionId": closed})
    with host.mid_turn(aux, "Still thinking?"):
        host.flush(aux)
        host.restart(crash=True)
    assert (host.sessions().keys(), host.archived()) == ({parent, aux}, [aux])
    generation = host.reclaim(aux, parent)["info"]["hostGeneration"]
    host.ask(aux, "And now?")
    assert host.last_prompt(aux).startswith(host.last_prompt(parent))
    assert "Still thinking?" in host.last_prompt(aux)
    with pytest.raises(CommandError, match="cannot have a goal"):
        host.execute(aux, "/goal Ship it")
    host.end(aux, hostGeneration=generation)
    assert host.files_holding("Which port?") == []


def test_start_up_spares_a_chat_that_is_live_in_another_host(host, parent, start_host):
    aux = host.new_aux(parent, "One?")
    start_host(home=host.home)
    host.ask(aux, "Two?")
    assert "Two?" in host.last_prompt(aux)
    assert host.end(aux)["logRemoved"]


@pytest.mark.parametrize("restart", [False, True])
def test_a_chat_that_was_used_while_we_were_off_is_the_users(host, parent, restart):
    aux = host.new_aux(parent, "One?")
    wait_for(lambda: aux in host.archived())
    host.switch_off()
    host.js("await ctx.get('workspaceRegistry').unarchiveSession(id)", id=aux)
    host.ask(aux, "Mine now.")
    if restart:
        host.stop()
        host.configure()
        host.start()
    else:
        host.reload()
    with refused("not-registered"):
        host.end(aux)
    host.ask(aux, "Still mine.")
    assert "Mine now." in host.last_prompt(aux)
    assert "side-chat" not in host.last_prompt(aux)
    assert host.projections(aux)["auxChat"] == {"aux": None}
    time.sleep(0.1)
    assert host.archived() == []


def test_a_parent_on_disk_works_and_is_not_woken(host, parent):
    host.execute(parent, "/permission read-only")
    host.ask(parent, "Noted?")
    host.restart()
    aux = host.fork_blank(parent)
    assert host.init(aux, parent)["info"]["permissionPreset"] == "read-only"
    host.ask(aux, "Which port?")
    assert host.last_prompt(aux).startswith(host.last_prompt(parent))
    assert not host.sessions()[parent]["agentAvailable"]
