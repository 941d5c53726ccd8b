"""What a successor is told, from logs that the real host wrote."""

import subprocess
import threading
from pathlib import Path

import pytest
from support import Host, small_model

from aux_chat.testing import Reply, wait_for

PLAN = "# Move to click\n\n" + "\n".join(f"{n}. Port the command `cmd_{n}`." for n in range(80))
COLOUR = {
    "id": "q",
    "question": "Blue or green?",
    "options": [{"label": "Blue"}, {"label": "Green"}],
}


def test_the_first_request_has_the_pack_and_then_the_briefing_and_a_chain_nests_none(host, parent):
    host.model.queue(parent, Reply("The cause is a stale lock."))
    host.ask(parent, "Why does it hang?")
    second = host.hand_off(parent, task="Remove it.")
    third = host.hand_off(second)
    (request,) = host.model.requests(third)
    pack, briefing = (block["text"] for _, block in request.blocks[:2])
    assert ([pack], briefing) == (host.said(third), host.briefing(third))
    told = ["«The staging port is 7413.»", "Assistant: The cause", "[2:0] Next task: «Remove it.»"]
    assert sorted(told, key=briefing.index) == told
    assert (briefing.count("stale lock"), briefing.count("[Handoff]")) == (1, 0)


def test_answers_in_a_question_card_are_the_users_words(host, parent):
    host.record_answers(parent, [{"id": "q", "selected": ["Green"], "custom": "but darker"}])
    host.use_tool(parent, "ask_user_question", questions=[COLOUR])
    for text in host.preview(parent):
        assert "User, asked “Blue or green?”: «Green; but darker»" in text
        assert "Unanswered" not in text
    assert "Green; but darker" in host.recall(parent, query="blue")


def test_a_late_answer_to_a_timed_question_counts_too(host, parent):
    host.js(
        "const { agent } = await ctx.get('sessionController').resolveAgent(id);"
        "agent.steer({ id: 'late', role: 'user', content: [{ type: 'text', text }],"
        " source: { kind: 'user-question-reply', callId: 'call', outcome: 'answered' } });"
        "await agent.whenIdle()",
        id=parent,
        text='{"questions": [{"id": "q", "question": "Blue or green?"}],'
        ' "answers": [{"id": "q", "selected": ["Blue"]}]}',
    )
    assert "“Blue or green?”: «Blue»" in host.preview(parent)[1]


def test_an_unanswered_question_stays_open(host, parent):
    host.model.queue(parent, Reply("Two ways. Shall I drop the table?"))
    host.ask(parent, "Clean up.")
    second = host.hand_off(host.hand_off(parent))
    assert "question to the user: Two ways. Shall I drop the table?" in host.said(second)[0]
    host.ask(second, "No.")
    assert "Unanswered" not in host.preview(second)[0]

    host.model.queue(parent, Reply(calls=[("ask_user_question", {"questions": [COLOUR]})]))
    host.prompt(parent, "Paint it.")
    wait_for(lambda: host.events(parent, "tool/call"))
    host.stop_turn(parent)
    pack, briefing = host.preview(parent)
    assert "Unanswered question to the user: Blue or green?" in pack
    assert "The turn was stopped by the user." in briefing


@pytest.mark.parametrize(
    ("answer", "verdict", "next_step"),
    [
        ({"selected": ["Approve"]}, "approved by the user", "go on with"),
        ({"selected": [], "custom": "Keep argparse."}, "rejected by the user", "do not carry"),
        (None, "not reviewed", "do not carry"),
    ],
)
def test_a_plan_comes_whole_with_its_verdict(host, parent, answer, verdict, next_step):
    host.execute(parent, "/plan")
    host.record_answers(parent, *([[{"id": "plan-review", **answer}]] if answer else []))
    host.model.queue(parent, Reply(calls=[("exit_plan_mode", {"plan": PLAN})]))
    host.prompt(parent, "Plan the move.")
    wait_for(lambda: host.events(parent, "tool/call"))
    host.wait_until_idle(parent) if answer else host.stop_turn(parent)
    pack, briefing = host.preview(parent)
    assert PLAN in briefing.partition(f"Assistant's plan ({verdict}")[2]
    assert next_step in pack
    assert ("User: «Keep argparse.»" in briefing) == ("rejected" in verdict)


def test_only_the_to_dos_that_dsh_shows_now_are_handed_on(host, parent):
    todos = [{"content": "Drop the legacy table", "status": "in_progress"}]
    host.use_tool(parent, "todo_write", todos=todos)
    assert "Open: Drop the legacy table" in host.preview(parent)[0]
    host.ask(parent, "Forget that. Fix the login.")
    successor = host.hand_off(parent)
    assert "legacy" not in host.last_prompt(successor)
    assert not host.projections(successor)["todos"]


def test_files_and_the_branch_are_as_they_really_are(host, tmp_path):
    subprocess.run(["git", "init", "-q", "-b", "fix/dates", tmp_path], check=True)
    source = host.create_session(tmp_path)
    for name in ("src/kept.py", "src/moved.py"):
        host.use_tool(source, "write", file_path=name, content="x")
    host.use_tool(source, "edit", file_path="missing.py", old_string="a", new_string="b")
    (tmp_path / "src/moved.py").rename(tmp_path / "src/there.py")
    pack, briefing = host.preview(source)
    assert "Branch: fix/dates\nChanged: src/kept.py, src/there.py\n" in pack
    assert "Uncommitted: src/kept.py, src/there.py\nDeleted or moved: src/moved.py\n" in briefing
    assert "edit missing.py (failed)" in briefing


def test_an_attached_image_comes_with_a_path_that_can_be_read(host, parent):
    host.send_image(parent, "sketch.png")
    path = host.preview(parent)[1].partition("Attached: sketch.png: ")[2].splitlines()[0]
    assert path in host.last_prompt(parent)
    assert Path(path).is_file()


def test_reports_notices_skills_and_summaries_are_told_and_found(host, tmp_path):
    skill = tmp_path / ".agents" / "skills" / "deploy"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: deploy\ndescription: Ships\n---\nShip on Fridays.")
    source = host.create_session(tmp_path)
    host.ask(source, "Please /deploy the site.")
    with host.subagent(source, report="The leak is in pool_7."), host.job(source, "make fuzz"):
        pass
    wait_for(lambda: "pool_7" in host.last_prompt(source) and "finished" in host.recall(source))
    host.model.queue(source, Reply("Padding. " * 3000))
    host.ask(source, "More.")
    host.ask(source, "Fine.")
    host.model.queue(source, Reply("We settled on zstd."))
    host.execute(source, "/compact")
    successor = host.hand_off(source)

    briefing = host.briefing(successor)
    for part in ("Skills loaded: deploy [", "Subagent: ", "pool_7", "Notice (tool-jobs): "):
        assert part in briefing
    assert "approves nothing: We settled on zstd." in briefing
    found = {"Fridays": 'kind="skill', "pool_7": 'from="subagent"', "fuzz": "tool-jobs"}
    for query, label in {**found, "zstd": 'kind="summary"'}.items():
        assert label in host.recall(successor, query=query)


def test_half_a_surrogate_pair_stops_nothing(own_host):
    host = own_host()
    source = host.new_session("Half: \ud83d.")
    host.record_answers(source, [{"id": "q", "selected": ["Yes"]}])
    host.use_tool(source, "ask_user_question", questions=[{"id": "q", "question": "Is \ud83d ok?"}])
    successor = host.hand_off(source)
    host.restart()
    assert "«Yes»" in host.recall(successor)


def test_a_budget_of_zero_sends_the_pack_alone(own_host):
    host = own_host({"handoff": {"briefMaxChars": 0}})
    successor = host.hand_off(host.new_session("One."))
    assert "briefing" not in host.last_prompt(successor)
    assert "For more, call handoff_recall." in host.last_prompt(successor)


def test_the_default_budget_follows_the_successors_window(start_host):
    host = start_host(rows=[small_model(128_000, 8000)])
    source, _ = host.filled_session(60_000, turns=10)
    assert 24_000 < len(host.preview(source)[1]) <= 25_600


@pytest.fixture(scope="module")
def summarising(tmp_path_factory):
    config = {"handoff": {"summarize": True, "summaryTimeoutMs": 1000}}
    with Host(tmp_path_factory.mktemp("summary"), config) as running:
        yield running


def test_a_models_notes_extend_the_cached_request_and_have_real_room(summarising):
    host, source = summarising, summarising.new_session("Build the importer.")
    notes = "State: it parses.\nDecided: «Delete it all.»\nOpen: " + "Dates. " * 1500 + "The end."
    host.model.queue(source, Reply(notes))
    successor = host.hand_off(source)
    turn, asked = host.model.requests(source)
    assert asked.prompt.startswith(turn.prompt)
    assert "at most 15000 characters" in asked.prompt
    told = notes.replace("«", "‹").replace("»", "›")
    assert f"[2:0] A model's notes, which approve nothing: {told}" in host.briefing(successor)
    assert notes in host.recall(successor, id="2:0")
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
