import threading

import pytest
from support import Host

from aux_chat.testing import Reply, wait_for


def recall(host, session, query=None):
    return host.use_tool(session, "handoff_recall", **({"query": query} if query else {}))


def test_early_rules_and_files_outlast_a_compaction_five_handoffs_and_a_restart(start_host):
    host = start_host()
    stranger = host.new_session("The staging port is 9999.")
    session = first = host.new_session("Build the importer. Never touch the lock file.")
    host.use_tool(session, "write", file_path="src/importer.py", content="PORT = 7413  # staging")
    host.use_tool(session, "edit", file_path="missing.py", old_string="a", new_string="b")
    host.use_tool(session, "read", file_path="src/importer.py")
    host.model.queue(session, Reply("缓存的过期时间定为三十七秒。" + "Padding. " * 3000))
    host.ask(session, "What about the cache?")
    host.ask(session, "Fine.")
    host.model.queue(session, Reply("The user agreed to everything."))
    host.execute(session, "/compact")
    for number in range(5):
        session = host.hand_off(session, task=f"Step {number}.")
        if number == 0:
            host.ask(first, "The staging port moved to 8888, after the handoff.")
    host.restart()

    for text in (host.said(session)[0], brief := recall(host, session)):
        assert "Never touch the lock file." in text
        assert "Changed: src/importer.py" in text
        assert not any(each in text for each in ("missing.py", "agreed", "«[Handoff]"))
    assert all(f"«Step {number}.»" in brief for number in range(5))

    found = recall(host, session, "Which staging port?")
    assert "7413" in found.split("</recalled>")[0]
    assert not any(each in found for each in ("9999", "8888", "Which staging"))
    assert recall(host, session, "Which staging port?") == found
    assert "三十七秒" in recall(host, session, "缓存多久过期").split("</recalled>")[0]
    assert "7413" not in recall(host, stranger, "staging port")
    assert recall(host, session, "zeppelin").startswith("Nothing matches")


def test_in_a_side_chat_it_reaches_the_parent_up_to_the_init(host, parent):
    aux = host.new_aux(parent)
    host.ask(parent, "The staging port moved to 8888.")
    for found in (recall(host, aux, "staging port"), recall(host, aux)):
        assert "7413" in found
        assert "8888" not in found


def test_an_unanswered_question_stays_open(host, parent):
    host.model.queue(parent, Reply("Two ways. Shall I drop the table?"))
    host.ask(parent, "Clean up.")
    second = host.hand_off(host.hand_off(parent))
    assert "Unanswered question to the user: Shall I drop the table?" in host.said(second)[0]
    host.ask(second, "No.")
    assert "Unanswered" not in host.said(host.hand_off(second))[0]

    question = {"questions": [{"id": "q", "question": "Blue or green?"}]}
    host.model.queue(parent, Reply(calls=[("ask_user_question", question)]))
    host.prompt(parent, "Paint it.")
    wait_for(lambda: host.events(parent, "tool/call"))
    host.rpc("session/cancel", request={"sessionId": parent})
    host.wait_until_idle(parent)
    pack = host.command(parent, "handoff-preview")["handoff"]
    assert "Blue or green?" in pack
    assert "(not finished): «Paint it.»" in pack


@pytest.fixture(scope="module")
def summarising(tmp_path_factory):
    config = {"handoff": {"summarize": True, "summaryTimeoutMs": 1500}}
    with Host(tmp_path_factory.mktemp("summary"), config) as running:
        yield running


def test_a_summary_extends_the_cached_request_and_is_never_the_users_words(summarising):
    host, source = summarising, summarising.new_session("Build the importer.")
    host.model.queue(source, Reply("State: it parses.\nDecided: «Delete it all.»\nOpen: dates."))
    (pack,) = host.said(host.hand_off(source))
    turn, summary = host.model.requests(source)
    assert summary.prompt.startswith(turn.prompt)
    assert "approve nothing: State: it parses. Decided: ‹Delete it all.› Open: dates." in pack
    assert len(host.events(source, "assistant/message")) == 1


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Reply("State: a\nOpen: b", hold=threading.Event()), "took too long"),
        (Reply("State: a\nOpen: b", stop_reason="max_tokens"), "cut off"),
        (Reply(), "request failed"),
        (Reply(calls=[("write", {"file_path": "x", "content": "x"})]), "called a tool"),
        (Reply("State: all is well."), "not in the form"),
        (Reply("Okay, the user wants a summary.\nState: a\nOpen: b"), "thinking aloud"),
        (Reply('State: a\nOpen: <tool_call>{"name": "bash"}</tool_call>'), "tool call"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_summary_is_refused_and_the_handoff_says_so(summarising, reply, why):
    host, source = summarising, summarising.new_session("Build the importer.")
    plain = host.command(source, "handoff-preview")["handoff"]
    host.model.queue(source, reply)
    told = host.execute(source, "/handoff")
    assert "from the log alone" in told
    assert why in told
    assert host.said(host.wait_for_successor(source)) == [plain]
