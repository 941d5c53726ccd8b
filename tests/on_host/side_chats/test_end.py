import os
import time
import uuid

import psutil
import pytest
from support import at_once, refused

from aux_chat.testing import Reply, RpcError, wait_for


def test_end_leaves_no_text_agent_or_handle(own_host):
    host = own_host()
    parent, secret = host.new_session("Hello."), uuid.uuid4().hex
    (host.workspace / "big.txt").write_text(f"{secret} and more\n" * 5000)
    idle, busy, blank = (host.new_aux(parent) for _ in range(3))
    host.model.queue(idle, Reply(calls=[("grep", {"pattern": secret})]))
    host.ask(idle, f"Find {secret}")
    assert any(host.temp in path.parents for path in host.files_holding(secret)), "no spill file"

    with host.mid_turn(busy, f"Think about {secret}", secret):
        for aux in (idle, busy, blank):
            host.end(aux)
    assert host.sessions().keys() == {parent}
    assert host.js("return ctx.get('agents').list().map((agent) => agent.id)") == [parent]
    held = " ".join(file.path for file in psutil.Process(host.process.pid).open_files())
    assert not any(aux in held for aux in (idle, busy, blank))

    members = host.js("return ctx.get('workspaceRegistry').list().flatMap((w) => w.sessionIds)")
    assert {parent, idle, busy, blank} & {*members, *host.archived()} == {parent}

    time.sleep(7)  # Past the host's delayed cache write.
    assert host.files_holding(secret) == []
    host.stop()
    assert host.files_holding(secret) == []
    for aux in (idle, busy, blank):
        assert [path.name for path in host.files_holding(aux)] == ["sidecar.log"]
        assert list(host.home.rglob(f"*{aux}*")) == []


def test_end_deletes_its_own_long_shell_output_and_no_other(host, parent):
    (folder := host.temp / "dsh-subprocess-Ab3xYz").mkdir()
    own, parents = (folder / f"dsh-subprocess-7-{n}-0123456789ab-stdout.log" for n in (1, 2))
    parents.write_text("The parent's output.")
    os.utime(parents, (0, 0))
    aux = host.new_aux(parent)
    own.write_text("The side chat's output.")
    unrelated = host.workspace / "notes.log"
    unrelated.write_text("The user's.")
    notices = (f"[output truncated; full output: {path}]" for path in (own, parents, unrelated))
    host.record_results(aux, {"ok": True, "output": "\n".join(["tail", *notices])})
    host.use_tool(aux, "bash", command="make")
    host.end(aux)
    assert [path.exists() for path in (own, parents, unrelated)] == [False, True, True]


def test_an_end_at_any_moment_of_a_turn_leaves_nothing(host, parent):
    secret, ended = uuid.uuid4().hex, []
    for delay in range(0, 120, 6):
        ended.append(aux := host.new_aux(parent))
        host.prompt(aux, secret)
        time.sleep(delay / 1000)
        host.end(aux)
    time.sleep(0.5)
    assert host.files_holding(secret) == []
    assert not set(ended) & {*host.sessions(), *host.archived()}


def test_an_end_does_not_wait_for_a_step_that_is_waiting_for_it(host, parent):
    aux = host.new_aux(parent)
    host.js(
        "const stop = ctx.on('agent/pre-step', async ({ agent }, next) => {"
        "  if (agent.id !== id) return next();"
        "  stop();"
        "  globalThis.ending = ctx.commands.execute(agent, line, [], new AbortController().signal);"
        "  return next()"
        "}, { prepend: true })",
        id=aux,
        line=f'/aux-end {{"sessionId": "{aux}"}}',
    )
    host.prompt(aux, "Hello?")
    # The step's own deadline would end the wait only after twenty seconds.
    wait_for(lambda: aux not in host.sessions(), timeout=10)


def test_a_retry_gets_the_first_result_whether_it_overlaps_or_follows(host, parent):
    for _ in range(5):
        aux = host.new_aux(parent, "Hello?")
        results = at_once(20, lambda _, aux=aux: host.end(aux, operationId="op"))
        assert results == [host.end(aux, operationId="op")] * 20
        assert results[0]["operationId"] == "op"
        assert aux not in host.sessions()


def test_of_different_operations_one_deletes(host, parent):
    aux = host.new_aux(parent)
    outcomes = at_once(10, lambda index: host.end(aux, operationId=f"op-{index}"))
    assert outcomes.count("not-registered") == 9


def test_a_vanished_session_gets_the_contracts_codes(host, parent):
    aux = host.new_aux(parent)
    host.end(aux, operationId="first")
    with refused("not-registered"):
        host.end(aux, operationId="second")
    with refused("stale-generation"):
        host.end(aux, hostGeneration="gen-old")
    with refused("session-not-created"):
        host.reclaim(aux, parent)
    with refused("bad-payload"):
        host.execute(aux, "/aux-end")


def test_other_commands_to_a_vanished_session_get_the_hosts_answer(host):
    with pytest.raises(RpcError, match="session/not-found"):
        host.execute("session-nowhere", "/plan")


def test_a_failed_attempt_touches_nothing_and_can_be_retried(host, parent):
    aux = host.fork_blank(parent)
    generation = host.init(aux, parent)["info"]["hostGeneration"]
    with refused("stale-generation"):
        host.end(aux, operationId="op", hostGeneration="gen-old")
    with refused("wrong-target"):
        host.command(parent, "aux-end", sessionId=aux, operationId="op")
    assert {aux, parent} <= host.sessions().keys()
    host.end(aux, operationId="op", hostGeneration=generation)
    assert aux not in host.sessions()


def test_an_operation_id_belongs_to_its_session(host, parent):
    chats = [host.new_aux(parent) for _ in range(2)]
    assert [host.end(aux, operationId="same")["sessionId"] for aux in chats] == chats
    assert not set(chats) & host.sessions().keys()
