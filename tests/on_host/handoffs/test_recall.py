import re
import shutil

from aux_chat.testing import Reply

DESIGN = "The design. " + "".join(f"Part {n} has a queue of its own. " for n in range(500))


def first_hit(found):
    return found.split("</recalled>")[0]


def test_early_words_and_files_outlast_a_compaction_five_handoffs_and_a_restart(own_host):
    host = own_host()
    stranger = host.new_session("The staging port is 9999.")
    session = first = host.new_session("Build the importer. Never touch the lock file.")
    host.use_tool(session, "write", file_path="src/importer.py", content="PORT = 7413  # staging")
    host.model.queue(session, Reply("缓存的过期时间定为三十七秒。" + "Padding. " * 3000))
    host.ask(session, "What about the cache?")
    host.ask(session, "Fine.")
    host.model.queue(session, Reply("The user agreed to everything."))
    host.execute(session, "/compact")
    for number in range(5):
        session = host.hand_off(session, task=f"Step {number}.")
        if number == 0:
            host.ask(first, "The staging port moved to 8888, after the handoff.")
    live = host.recall(session, query="Which staging port?")
    host.restart()

    for text in (host.briefing(session), host.use_tool(session, "handoff_recall")):
        assert "«Build the importer. Never touch the lock file.»" in text
        assert "Changed: src/importer.py" in text
        assert "approves nothing: The user agreed" in text
        assert all(f"«Step {number}.»" in text for number in range(5))
    found = host.use_tool(session, "handoff_recall", query="Which staging port?")
    assert found == live
    assert "7413" in first_hit(found)
    assert not any(each in found for each in ("9999", "8888", "Which staging"))
    assert "三十七秒" in host.recall(session, query="缓存多久过期")
    assert "7413" not in host.recall(stranger, query="staging port")
    assert host.recall(session, query="zeppelin").startswith("Nothing matches")


def test_a_handle_from_the_briefing_gives_the_whole_in_one_call(host, parent):
    host.record_results(parent, {"ok": True, "output": "first\n" + "noise\n" * 900 + "line 902"})
    host.model.queue(parent, Reply(calls=[("bash", {"command": "make"})]), Reply(DESIGN))
    host.ask(parent, "Design it.")
    successor = host.hand_off(parent)
    briefing = host.briefing(successor)
    starts = ("bash", "Assistant: The design")
    call, design = (re.search(rf"\[(\S+)] {start}", briefing)[1] for start in starts)
    assert DESIGN.strip() in host.use_tool(successor, "handoff_recall", id=design)
    assert host.recall(successor, id=call).count("noise") == 900
    around = host.recall(successor, id=call, around=1)
    assert re.findall('from="(user|tool)"', around)[:3] == ["user", "user", "tool"]
    assert "Design it." not in host.recall(successor, last=1)
    assert "The design" not in host.recall(successor, **{"from": "user"})


def test_a_wrong_call_is_told_what_is_wrong(host, parent):
    for arguments, cause in (
        ({"id": "the design"}, "`id` must be like 1:40"),
        ({"id": "7:1"}, "Ids run from 1:0 to"),
        ({"query": "port", "last": 1}, "only one of"),
        ({"around": 1}, "needs an `id`"),
        ({"from": "me"}, "$.from"),
    ):
        assert cause in host.recall(parent, **arguments)


def test_in_a_side_chat_it_reaches_the_parent_up_to_the_init(host, parent):
    aux = host.new_aux(parent)
    host.ask(parent, "The staging port moved to 8888.")
    assert "8888" in host.recall(parent, query="staging port")
    for found in (
        host.recall(aux, query="staging port"),
        host.recall(aux),
        host.recall(aux, last=9),
    ):
        assert "7413" in found
        assert "8888" not in found


def test_a_lost_or_damaged_log_is_named_and_handles_stay_true(own_host):
    host = own_host()
    first, damaged = (host.new_session("The staging port is 7413.") for _ in range(2))
    second, other = host.hand_off(first), host.hand_off(damaged)
    host.ask(second, "Use zstd.")
    third = host.hand_off(second)
    handle = re.search(r"\[(\S+)] User: «Use zstd", host.briefing(third))[1]
    host.restart()
    assert 'from="user"' in host.recall(third, query="staging")
    shutil.rmtree(next(host.home.glob(f"sessions/*/{first}")))
    next(host.home.glob(f"sessions/*/{damaged}/*.zstd")).write_bytes(b"not a log")

    for arguments in ({}, {"query": "zeppelin"}, {"last": 1}):
        assert f"{first} cannot be read" in host.recall(third, **arguments)
    assert f"{damaged} cannot be read" in host.recall(other)
    assert "Use zstd." in host.recall(third, id=handle)
    assert "7413" in host.recall(third, query="staging")  # From the briefing that is left.


def test_no_copy_is_kept_on_disk(host, parent):
    host.ask(parent, secret := f"Only {parent} has this.")
    assert secret in host.recall(parent, query=secret)
    ours = [path for path in host.files_holding(secret) if parent not in str(path)]
    assert not any("aux-chat" in str(path) or "session-switch" in str(path) for path in ours)
