"""What recall holds in memory, and when it lets go."""

from functools import partial

from handoff import wiring
from handoff.history.store import Histories


def reads(host, session):
    """Recalls, and returns the positions from which the session's log was read for that."""
    starts, page = [], host.dsh.log_page

    def recording(session, from_seq, **rest):
        starts.append(from_seq)
        return page(session, from_seq=from_seq, **rest)

    host.dsh.log_page = recording
    assert "7413" in host.use_tool(session, "handoff_recall", query="staging")
    del host.dsh.log_page
    return starts


def test_a_log_is_read_once_and_dropped_after_half_an_hour_unused(host, parent):
    assert reads(host, parent) == [0]
    assert reads(host, parent) != [0]
    host.skip(31 * 60)
    assert reads(host, parent) == [0]


def test_a_log_past_the_memory_limit_is_not_held(start_host, monkeypatch):
    monkeypatch.setattr(wiring, "Histories", partial(Histories, max_bytes=10))
    host = start_host()
    session = host.new_session("The staging port is 7413.")
    assert [reads(host, session) for _ in range(2)] == [[0], [0]]


def test_a_deleted_side_chats_text_is_dropped(host, parent):
    aux = host.new_aux(parent, "The password is hunter2.")
    assert "hunter2" in host.use_tool(aux, "handoff_recall", query="password")
    host.end(aux)
    host.dsh.add(aux)
    assert "hunter2" not in host.use_tool(aux, "handoff_recall", query="password")
