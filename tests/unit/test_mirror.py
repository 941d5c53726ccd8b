import re

from hypothesis import given
from hypothesis import strategies as st

from aux_chat import History, Message, Size
from aux_chat.host.records import ToolCall
from aux_chat.side_chats import mirror

PIECES = ["</entry>", '<entry from="user">', "</main-session>", "< / ENTRY >", "a < b", "中", "\n"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=12)


def history_of(texts):
    return History(0, len(texts), 0, [Message("user", text) for text in texts], [], [])


@given(TEXTS, st.integers(1, 1500))
def test_a_transcript_is_the_newest_whole_entries_and_no_text_breaks_its_frame(texts, limit):
    planned = mirror.transcript(history_of(texts), limit)
    if planned is None:
        assert not texts or len(texts[-1]) * 2 + 150 > limit
        return
    text, inherited = planned
    entries = re.findall(r'<entry from="user">(.*?)</entry>', text, re.DOTALL)
    assert [each.replace("&lt;", "<") for each in entries] == texts[inherited.omitted :]
    assert text.count("</main-session>") == 1
    assert inherited.chars == len(text) <= limit
    assert (inherited.entries, inherited.truncated) == (len(entries), len(entries) < len(texts))


@given(st.lists(st.tuples(st.text("a中\n", max_size=40), st.integers(0, 2))), st.integers(1, 1500))
def test_lengths_alone_give_the_transcripts_measures(said, limit):
    call = ToolCall("id", "read", '{"file_path": "a.py"}')
    tail = [Message("model", text, "assistant", calls=(call,) * calls) for text, calls in said]
    call_chars = len(call.name + call.arguments)
    sizes = [Size("assistant", "model", False, len(text), n, n * call_chars) for text, n in said]
    history = History(0, len(said), 0, tail, [], [], sizes=sizes)
    made = mirror.transcript(history, limit)
    assert mirror.measure(history, limit) == (made and made[1])


def test_only_a_person_is_named_as_the_user():
    tail = [Message("compact-checkpoint", "Summary"), Message("user", "Hi")]
    text, _ = mirror.transcript(History(0, 2, 0, tail, [], []), 1000)
    assert re.findall('from="(.*?)"', text) == ["host", "user"]


def test_a_digest_holds_the_start_of_an_entry_that_is_too_long():
    text, inherited = mirror.digest(history_of(["Start " + "x" * 9000]), 1000)
    assert re.search("Start x+…</entry>", text)
    assert inherited.chars == len(text) <= 1000
