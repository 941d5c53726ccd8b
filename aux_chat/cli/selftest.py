"""`aux-chat selftest`: every feature, on the real host, with a scripted model."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from aux_chat.testing import Reply, ScratchHost

Check = tuple[str, bool, object]
"""What should hold, whether it does, and what was seen."""

_FACT = "The staging port is 7413."


def run() -> bool:
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        try:
            with _scratch_host(Path(folder)) as host:
                try:
                    for walk in (_side_chat, _kept_chat, _handoff, _archive_and_routes):
                        for claim, holds, seen in walk(host):
                            click.echo(f"{'ok  ' if holds else 'FAIL'} {claim}: {seen}")
                            passed &= holds
                except Exception:
                    click.echo(f"The host printed:\n{host.output}")
                    raise
        except Exception as error:
            click.echo(f"FAIL {type(error).__name__}: {error}")
            passed = False
    click.echo("selftest passed" if passed else "selftest failed")
    return passed


def _scratch_host(folder: Path) -> ScratchHost:
    """With a memory archive of its own."""
    for name in ("身份.md", "日记.md", "生长/状态.md"):
        path = folder / "memory" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    config = {"dryRun": False, "archiveOnHandoff": True, "root": str(folder / "memory")}
    return ScratchHost(folder, {"handoff": config})


def _side_chat(host: ScratchHost) -> Iterator[Check]:
    parent = host.new_session(_FACT)
    asked = host.model.requests(parent)
    yield "the main session reaches the model", len(asked) == 1, f"{len(asked)} request"

    aux = host.fork_blank(parent)
    opened = host.command(aux, "aux-init", sessionId=aux, mirrorOf=parent)
    yield "/aux-init", opened["downgrade"] == "full", json.dumps(opened["inherited"])

    host.model.queue(aux, Reply(calls=[("create_goal", {"objective": "Carry on"})]))
    host.ask(aux, "Which port was that?")
    first, second = host.model.requests(aux)
    shared = asked[-1].prompt
    yield (
        "the side question extends the main session's last request",
        first.prompt.startswith(shared),
        f"{len(shared):,} characters shared, {len(first.prompt) - len(shared):,} new",
    )
    denial = second.blocks[-1][1]["content"][0]["text"]
    yield "the guard denies lasting work", "side chat" in denial, denial

    ended = host.command(aux, "aux-end", sessionId=aux, operationId="selftest")
    left = list(host.home.rglob(f"*{aux}*"))
    yield "/aux-end", ended["logRemoved"], json.dumps(ended)
    yield "nothing is left", aux not in host.sessions() and not left, f"{len(left)} files"
    again = host.command(aux, "aux-end", sessionId=aux, operationId="selftest")
    yield "a retry gets the same result", again == ended, json.dumps(again)


def _kept_chat(host: ScratchHost) -> Iterator[Check]:
    parent = host.new_session(_FACT)
    aux = host.fork_blank(parent)
    host.command(aux, "aux-init", sessionId=aux, mirrorOf=parent)
    host.ask(aux, "Which port was that?")
    kept = host.command(aux, "aux-keep", sessionId=aux)
    host.restart()
    host.ask(aux, "And now?")
    knows = _FACT in host.model.requests(aux)[-1].prompt
    yield "/aux-keep outlasts a restart, with what it inherited", knows, json.dumps(kept)


def _handoff(host: ScratchHost) -> Iterator[Check]:
    source = host.new_session()
    host.model.queue(source, Reply(calls=[("write", {"file_path": "ports.md", "content": _FACT})]))
    host.ask(source, "Note the ports. Never use port 80.")
    started = host.command(source, "handoff-start", task="Open the firewall.")
    successor = started["newSessionId"]
    host.wait_until_idle(successor)
    yield "/handoff-start", started["state"] == "done", json.dumps(started)
    pack, briefing = (block["text"] for _, block in host.model.requests(successor)[0].blocks[:2])
    yield "the pack has the next task", "Open the firewall." in pack, f"\n{pack}"
    told = all(part in briefing for part in ("Never use port 80.", "Changed: ports.md"))
    yield "the briefing has what was said and changed", told, f"\n{briefing}"

    host.model.queue(successor, Reply(calls=[("handoff_recall", {"query": "staging port"})]))
    host.ask(successor, "Look it up.")
    recalled = host.model.requests(successor)[-1].blocks[-1][1]["content"][0]["text"]
    yield "handoff_recall reaches the old session", _FACT in recalled, repr(recalled[:160])
    again = host.command(source, "handoff-start")
    yield (
        "a repeat makes no second successor",
        again["newSessionId"] == successor,
        json.dumps(again),
    )


def _archive_and_routes(host: ScratchHost) -> Iterator[Check]:
    archive = host.http.get("/api/handoff/status").json()["archive"]
    entries = archive["entriesByDevice"]
    yield "that handoff made one diary entry", sum(entries.values()) == 1, entries
    made = host.http.post("/api/session/switch", json={"handoff": "Carry on."}).json()
    yield (
        "/api/session/switch",
        made["pending"]["newSessionId"] in host.sessions(),
        json.dumps(made),
    )
