"""Our own parsers, fed anything, within a cap on time and memory for each input."""

import json
import time
import tracemalloc
from contextlib import contextmanager, suppress

import anyio
import pytest
from histories import chain_of, reply, tool, user
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES

from aux_chat import Refusal
from aux_chat.channel.payloads import MAX_BYTES, check_size, parse_line
from aux_chat.cli.schemas import structs
from aux_chat.host.link import HostError, Link
from handoff.briefing.pack import pack
from handoff.briefing.render import briefing
from handoff.briefing.situation import Situation
from handoff.memory import writing
from handoff.memory.document import DocumentError
from handoff.memory.entry import Entry
from handoff.recall.search import Searcher

pytestmark = pytest.mark.timeout(3600)

PAYLOADS = [struct for name, struct in structs().items() if name.endswith("payload")]
JSON_BITS = [
    "[",
    "]",
    "{",
    "}",
    '"',
    "\\",
    ":",
    ",",
    '"a":',
    "1e999",
    "9",
    "\\ud83d",
    "\\ude00",
    " ",
    "null",
]
TEXT_BITS = [
    "#",
    "### #1",
    "|",
    "｜",
    " ",
    "\t",
    "*",
    "`",
    "\n",
    "\r",
    "- ",
    "9",
    "total_count",
    "last_updated:",
    "unfinished:",
    "no ",
    "ok ",
    ".",
]


@contextmanager
def capped():
    """Generous, so that only runaway growth trips it: these inputs take milliseconds."""
    tracemalloc.start()
    began = time.process_time()
    try:
        yield
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert time.process_time() - began < 5
    assert peak < 200 * 2**20


def runs_of(bits):
    """Long runs of one piece are what make a pattern backtrack, or a parser recurse."""
    run = st.builds(
        str.__mul__,
        st.sampled_from(bits) | st.text(max_size=2),
        st.sampled_from([1, 1, 2, 50, 20_000]),
    )
    return st.lists(run, max_size=8).map("".join)


@given(runs_of(JSON_BITS), st.sampled_from(PAYLOADS))
def test_a_command_line_is_read_or_refused_as_a_bad_payload(text, struct):
    with capped():
        try:
            outcome = parse_line(check_size(text), struct)
        except Refusal as refusal:
            outcome = str(refusal)
    assert isinstance(outcome, struct) or outcome.startswith("aux-chat/bad-payload: ")


def test_the_worst_line_within_the_limits_is_quick():
    with capped(), pytest.raises(Refusal):
        parse_line("[]" * (MAX_BYTES // 2), PAYLOADS[0])


@given(runs_of(JSON_BITS).map(str.encode) | st.binary())
def test_no_frame_stops_the_link_or_leaves_a_call_unanswered(value):
    sent = []
    link = Link(lambda frame: sent.append(json.loads(frame)))

    async def echo(_):
        return "served"

    async def call():
        with suppress(HostError, ValueError, RecursionError):
            await link.call("ask", object)
        sent.append("returned")

    async def frames():
        await anyio.wait_all_tasks_blocked()
        yield value
        yield b'{"jsonrpc":"2.0","id":1,"result":%b}' % value
        yield b'{"jsonrpc":"2.0","id":7,"method":"echo","params":%b}' % value
        yield b'{"jsonrpc":"2.0","id":8,"method":"echo","params":{}}'
        await anyio.wait_all_tasks_blocked()

    async def exchange():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(call)
            await link.serve(frames(), {"echo": (object, echo)})
            tasks.cancel_scope.cancel()

    with capped():
        anyio.run(exchange)
    assert "returned" in sent
    assert {7, 8} <= {frame["id"] for frame in sent if frame != "returned"}


@given(st.sampled_from(writing.NAMES), runs_of(TEXT_BITS), st.integers(0, 300))
def test_an_archive_file_is_edited_or_refused_with_its_line(name, text, at):
    files = {each: (FIXTURES / "memory" / each).read_bytes() for each in writing.NAMES}
    files[name] = files[name][:at] + text.encode() + files[name][at:]
    entry = Entry("0" * 16, "2027-01-02", "14:30", "", "", text, text, [text], [], [], text)
    with capped():
        try:
            outcome = all(each.changed for each in writing.edit(files, entry)[1])
        except DocumentError as error:
            outcome = str(error).startswith(f"{name}:")
    assert outcome


@given(runs_of(TEXT_BITS))
def test_any_text_is_briefed_and_searched_quickly(text):
    chain = chain_of([reply(text), user(text), tool("bash", text, text), reply(text)])
    with capped():
        assert len(briefing(chain, Situation(), 12_000)) <= 12_000
        assert len(pack(chain, Situation(), 1200)) <= 1200
        assert all(hit.start < hit.end for hit in Searcher().search(chain, text[:1000]))
