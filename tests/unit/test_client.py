from pathlib import Path

from aux_chat.client import Client


def test_a_session_with_no_directory_is_not_in_the_current_one(monkeypatch):
    rows = [
        {"id": name, "title": "", "directory": directory, "updatedAt": 0, "running": False}
        for name, directory in [("nowhere", ""), ("above", str(Path.cwd().parent))]
    ]
    client = Client()
    monkeypatch.setattr(client, "post", lambda _: {"sessions": rows})
    assert [each.id for each in client.list_sessions(Path.cwd())] == ["above"]
    assert len(client.list_sessions()) == 2
