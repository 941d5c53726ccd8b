"""SIGKILL at each effect of each operation. `--long` tries them all; otherwise a seeded few."""

import json
import random
import time
from contextlib import suppress

import httpx
import pytest
from support import FIXTURES, Host, copy_archive

from aux_chat.testing import CommandError, RpcError, wait_for

FEW = 4
QUEUED = {
    "role": "user",
    "content": [{"type": "text", "text": "Queued."}],
    "source": {"kind": "user"},
}
TODOS = [{"content": "Export to CSV", "status": "pending"}]


class Init:
    def __init__(self, host, parent):
        self.host, self.parent, self.aux = host, parent, host.fork_blank(parent)

    def act(self):
        self.host.init(self.aux, self.parent)

    def check(self, victim):
        """It is gone, a working side chat, or the blank fork that it was."""
        host, aux = self.host, self.aux
        if host.marker(aux).exists():
            host.ask(aux, "Not swallowed?")
            assert "Not swallowed?" in host.last_prompt(aux)
            host.end(aux)
        elif aux in host.sessions():
            assert host.sessions()[aux]["blank"]
        assert aux not in host.archived()


class End:
    def __init__(self, host, parent):
        self.host, self.aux = host, host.new_aux(parent)
        host.ask(self.aux, f"Secret of {self.aux}.")
        wait_for(lambda: self.aux in host.archived())

    def act(self):
        self.host.end(self.aux, operationId="op")

    def check(self, victim):
        with suppress(CommandError):
            self.act()
        assert self.aux not in {*self.host.sessions(), *self.host.archived()}
        assert self.host.files_holding(f"Secret of {self.aux}.") == []
        assert not self.host.marker(self.aux).exists()


class Keep(End):
    answered = False

    def act(self):
        self.host.keep(self.aux)
        self.answered = True

    def check(self, victim):
        """Only a host that died before it noted the wish may sweep the chat."""
        host, aux = self.host, self.aux
        with suppress(CommandError):
            self.act()
        if aux not in host.sessions():
            assert (victim, self.answered, self.at <= 2) == ("host", False, True)
            return
        assert not host.marker(aux).exists()
        host.ask(aux, "Still there?")
        assert host.last_prompt(aux).count("7413") == 1
        assert f"Secret of {aux}." in host.last_prompt(aux)
        assert "<side-chat>" not in host.last_prompt(aux)
        assert aux not in host.archived()


class Handoff:
    """With a task, a queued message and a diary entry."""

    def __init__(self, host, parent):
        self.host, self.source = host, host.new_session("Add CSV export.")
        host.use_tool(self.source, "todo_write", todos=TODOS)
        host.js(
            "ctx.get('agents').get(id).inbox.splice('next-turn', 0, 0, [message])",
            id=self.source,
            message={**QUEUED, "id": f"queued-in-{self.source}"},
        )
        host.flush(self.source)
        self.sessions, self.files = host.sessions().keys(), self.read_archive()

    def read_archive(self):
        names = ("日记.md", "生长/状态.md", "生长/生长记录.md")
        return [(self.host.archive / name).read_text(encoding="utf-8") for name in names]

    def act(self):
        return self.host.hand_off(self.source, task="Add the tests.")

    def check(self, victim):
        host, successor = self.host, self.act()
        assert host.sessions().keys() - self.sessions == {successor}
        pack, *later = host.said(successor)
        assert pack.count("Add the tests.") == 1
        if later != ["Queued."]:
            # DSH died after the switch, with a message in its queue. It does not run that itself.
            queued = json.dumps(host.events(successor, "agent/inbox/spliced"))
            assert (later, successor in self.done_at_crash, "Queued." in queued) == ([], True, True)
        assert "Queued." not in host.said(self.source)
        assert host.projections(self.source)["inbox"]["next-turn"] == []
        assert [each["data"]["todos"] for each in host.events(successor, "todo/write")] == [TODOS]
        assert host.command(self.source, "handoff-pending")["pending"]["newSessionId"] == successor
        for old, new in zip(self.files, self.read_archive(), strict=True):
            assert new.count("<!-- dsh-auto") == old.count("<!-- dsh-auto") + 1
            remaining, counters = (
                iter(new.splitlines()),
                ("| diary_", "| last_", "| total_", "last_", "diary_"),
            )
            assert all(
                line in remaining for line in old.splitlines() if not line.startswith(counters)
            )
        assert list(host.archive.rglob("*.tmp")) == []


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kills")
    archive = copy_archive(folder / "memory")
    config = {"handoff": {"dryRun": False, "archiveOnHandoff": True, "root": str(archive)}}
    with Host(folder, config, env={"PYTHONPATH": str(FIXTURES / "saboteur")}) as running:
        running.archive = archive
        yield running


@pytest.mark.timeout(3600)
@pytest.mark.parametrize("victim", ["sidecar", "host"])
@pytest.mark.parametrize("operation", [Init, End, Keep, Handoff])
def test_a_kill_at_any_step_loses_nothing_and_doubles_nothing(
    host, parent, long_run, operation, victim
):
    def arm(**plan):
        time.sleep(0.1)  # What the set-up began must not count.
        return host.http.post("/api/saboteur/arm", json=plan).json()

    rehearsal = operation(host, parent)
    arm()
    rehearsal.act()
    effects = range(arm())
    assert len(effects) > FEW
    killed = 0
    for at in effects if long_run else random.Random(0).sample(effects, FEW):
        attempt, sidecar = operation(host, parent), host.sidecar()
        attempt.at, attempt.done_at_crash = at, []
        arm(at=at, victim=victim)
        with suppress(CommandError, RpcError, httpx.HTTPError):
            attempt.act()
        with suppress(httpx.HTTPError):
            arm()
        if victim == "host" and host.process.poll() is not None:
            records = (json.loads(each.read_bytes()) for each in host.state.glob("journal/*.json"))
            attempt.done_at_crash = [r["successorId"] for r in records if r["state"] == "done"]
            host.restart()
        wait_for(host.answers)
        killed += host.sidecar() != sidecar
        attempt.check(victim)
        assert host.said(parent) == ["The staging port is 7413."]
    assert killed >= FEW - 1
