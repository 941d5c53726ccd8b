"""`aux-chat ask`, `handoff` and `sessions`, and the client under them."""

import json
import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest
from support import AUX_CHAT, ROOT, cli, refused, validator

from aux_chat.client import Client, ClientError
from aux_chat.testing import Reply, wait_for


@pytest.fixture
def project(tmp_path):
    (tmp_path / "项目" / "src").mkdir(parents=True)
    return tmp_path / "项目"


@pytest.fixture
def parent(host, project):
    session = host.create_session(project)
    host.ask(session, "The staging port is 7413.")
    return session


@pytest.fixture
def run(host, project):
    return lambda *arguments, **more: cli(*arguments, home=host.home, cwd=project / "src", **more)


@contextmanager
def replying(host, *replies):
    """The next requests of new sessions get these replies. Yields those requests."""
    requests, script, before = [], host.model.script, host.sessions().keys()

    def reply(request):
        if request.session_id in before:
            return script(request)
        requests.append(request)
        return replies[len(requests) - 1]

    host.model.script = reply
    try:
        yield requests
    finally:
        host.model.script = script
        for each in replies:
            if each.hold_end:
                each.hold_end.set()


def is_gone(host, request):
    aux = request.session_id
    return aux not in host.sessions() and not host.marker(aux).exists()


def test_ask_answers_about_the_latest_session_here_and_leaves_nothing(host, parent, run):
    host.new_session("A later session, elsewhere.")
    events, answer = host.events(parent), "端口\u2028is 7413. " * 5000
    with replying(host, Reply(answer)) as requests:
        done = run("ask", "Which", "port?", stdin="\ufeffa log\r\n```\r\nsecret-4417\r\n")
    assert (done.stdout, done.stderr, done.returncode) == (f"{answer}\n", "", 0)
    (request,) = requests
    assert request.prompt.startswith(host.last_prompt(parent))
    assert json.dumps("Which port?\n\n````text\na log\n```\nsecret-4417\n````") in request.prompt
    assert is_gone(host, request)
    assert (host.events(parent), host.files_holding("secret-4417")) == (events, [])


def test_chinese_input_may_be_as_large_as_any(host, parent, run):
    log = "日志" * 150_000
    with replying(host, Reply("看完了。")) as requests:
        assert run("ask", stdin=log).stdout == "看完了。\n"
    assert log in requests[0].prompt


@pytest.mark.parametrize("flags", [[], ["--write"]])
def test_it_writes_only_when_told_to_and_waits_for_nobody(host, parent, project, run, flags):
    write = {"file_path": "new.txt", "content": "x"}
    escalate = {**write, "file_path": "../out.txt", "sandbox_permissions": "danger-full-access"}
    question = {"questions": [{"id": "q", "question": "Sure?"}]}
    calls = [("write", write), ("write", {**escalate, "justification": "Needed."})]
    first = Reply("Let me see.", calls=[*calls, ("ask_user_question", question)])
    with replying(host, first, Reply("That is all.")) as requests:
        result = json.loads(run("ask", "--json", *flags, "Write it.").stdout)
    assert (result["answer"], result["sessionId"]) == ("Let me see.\n\nThat is all.", parent)
    assert result["shared"]["active"]
    assert (project / "new.txt").exists() == bool(flags)
    assert not (project.parent / "out.txt").exists()
    assert "nobody can reply" in requests[1].prompt


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_answer_streams_and_an_interrupted_ask_leaves_nothing(host, parent, number):
    command = [AUX_CHAT, "ask", "--url", host.url, "--session", parent, "Which port?"]
    with (
        replying(host, Reply("So far", hold_end=threading.Event())) as requests,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            # A test run in the background would pass on that Ctrl-C is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        try:
            assert process.stdout.read(6) == b"So far"
            listed = host.route("POST", "aux/list", {"sessionId": parent})["chats"]
        finally:
            process.send_signal(number)
        assert process.wait() != 0
        assert requests[0].session_id not in [chat["sessionId"] for chat in listed]
        wait_for(lambda: is_gone(host, requests[0]), 0 if number == signal.SIGINT else 10)


def test_a_sidecar_that_dies_in_mid_answer_deletes_the_chat_when_it_is_back(host, parent):
    with (
        replying(host, Reply("So far", hold_end=threading.Event())) as requests,
        refused("internal", "did not answer"),
    ):
        host.ask_aside(parent, "Which port?", on_text=lambda _: host.kill_sidecar())
    assert is_gone(host, requests[0])


def test_a_request_that_breaks_off_is_retracted_and_a_cut_answer_says_so(host, parent):
    body = {"sessionId": parent, "question": "Which port?"}
    with replying(host, Reply("Half", breaks_off=True), Reply("Whole", stop_reason="max_tokens")):
        response = host.http.post("/api/aux/ask", json=body)
    _, *lines, result = map(json.loads, response.text.splitlines())
    assert lines == [{"text": "Half"}, {"retracted": 4}, {"text": "Whole"}]
    validator("api-aux-ask.result").validate(result)
    assert result["answer"] == "Whole"
    assert "cut off" in result["warnings"][0]


def test_a_failure_of_the_model_is_an_error_and_leaves_nothing(host, parent, run):
    with replying(host, Reply(error="Your balance is empty.")) as requests:
        done = run("ask", "--json", "Which port?")
    assert (done.returncode, json.loads(done.stdout)["code"]) == (1, "answer-failed")
    assert "Your balance is empty." in done.stderr
    assert is_gone(host, requests[0])


@pytest.mark.parametrize(
    ("arguments", "stdin", "told"),
    [
        (["ask", "Why?"], "", "DSH has no session in"),
        (["ask"], " \n", "give a question"),
        (["ask", "Why?"], "x" * (2**20 + 1), "over the limit of 1 MiB"),
        (["ask", "--session", "session-nobody", "Why?"], "", "session-nobody cannot be read"),
    ],
    ids=["no session", "no question", "too long", "unknown session"],
)
def test_what_cannot_be_asked_is_named(host, run, arguments, stdin, told):
    before, done = host.sessions().keys(), run(*arguments, stdin=stdin)
    assert told in done.stderr
    assert (bool(done.returncode), host.sessions().keys() - before) == (True, set())


def test_dsh_is_found_by_a_private_file_and_only_while_it_runs(host, tmp_path):
    (file,) = (host.home / "aux-chat" / "running").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    # What a crash leaves, once another program has the pid.
    (stale := tmp_path / "aux-chat" / "running").mkdir(parents=True)
    (stale / file.name).write_text(json.dumps({**json.loads(file.read_text()), "pid": os.getpid()}))
    assert "no DSH with the plugin is running" in cli("sessions", home=tmp_path).stderr
    with pytest.raises(ClientError, match="with its token"):
        Client(str(host.http.base_url)).list_sessions()


def test_sessions_lists_what_the_sidebar_shows_here_the_latest_first(host, parent, project, run):
    host.new_aux(parent, "Aside.")
    host.create_session(project)
    host.ask(archived := host.create_session(project), "Old.")
    host.js("await ctx.get('workspaceRegistry').archiveSession(id)", id=archived)
    host.ask(later := host.create_session(project), "New.")
    assert [line.split()[0] for line in run("sessions").stdout.splitlines()] == [later, parent]
    elsewhere = host.new_session("Elsewhere.")
    assert json.loads(run("sessions", "--all", "--json").stdout)[0]["id"] == elsewhere


def test_closed_sessions_are_listed_and_so_is_one_that_another_dsh_makes(own_host, start_host):
    host = own_host()
    made = [host.new_session("Hello.") for _ in range(12)]
    for session in made:  # DSH does this just after a turn, but does not wait for it at a stop.
        host.js("await ctx.get('sessionProjectionCache').write(ctx.sessions.get(id))", id=session)
    host.restart()
    assert [each.id for each in host.list_sessions()] == made[::-1]
    other = start_host(home=host.home)
    made.append(other.new_session("Hello."))
    other.stop()
    host.js("await erase(id)", id=made.pop(0))
    assert [each.id for each in host.list_sessions()] == made[::-1]


def test_print_changes_nothing_and_no_text_ends_its_block(host, parent, run):
    host.ask(parent, "Look:\n````\n# Not a heading\n<img src=x>")
    events, sessions = host.events(parent), host.sessions().keys()
    printed = run("handoff", "--print", "Add the tests.").stdout
    assert (host.events(parent), host.sessions().keys() - sessions) == (events, set())
    assert all(each in printed for each in ("7413", "Add the tests.", "Not a heading"))
    outside = re.sub(r"(?ms)^(`{3,})text$.*?^\1`*$", "", printed)
    assert re.findall("(?m)^#.*|<img", outside) == ["# Handoff", "## In short", "## Briefing"]


def test_handoff_names_the_successor_which_is_then_the_latest(host, parent, run):
    with host.mid_turn(parent):
        aside = run("ask", "What is it doing?")
        waiting = run("handoff", "Add", "the", "tests.")
    successor = host.wait_for_successor(parent)
    assert (aside.stdout, aside.returncode) == ("Done.\n", 0)
    assert (waiting.stdout, "is at work" in waiting.stderr) == (f"{successor}\n", True)
    assert "Add the tests." in host.said(successor)[0]
    assert json.loads(run("ask", "--json", "Where are we?").stdout)["sessionId"] == successor


def test_the_manuals_example_runs(host, parent, project, monkeypatch, capsys):
    monkeypatch.setenv("DSH_HOME", str(host.home))
    monkeypatch.chdir(project)
    manual = (ROOT / "docs" / "SCRIPTS.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert "Done." in capsys.readouterr().out
    assert host.successors(parent)
