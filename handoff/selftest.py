"""The checks of handoff in `aux-chat selftest`."""

import json
import random
from collections.abc import Callable, Iterator

from aux_chat.testing import Check, LiveChecks, LiveHost, Reply, ScratchHost, notes
from handoff.memory.root import SIGNATURE

_FACT = "The staging port is 7413."


def checks(start_dsh: Callable[..., ScratchHost]) -> Iterator[Check]:
    host = start_dsh({"handoff": {"dryRun": False, "archiveOnHandoff": True}})
    # A memory archive of its own, where the scratch host looks first.
    for name in SIGNATURE:
        path = host.home / "memory" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    yield from _handoff(host)
    yield from _diary_and_routes(host)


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


def _diary_and_routes(host: ScratchHost) -> Iterator[Check]:
    entries = host.http.get("/api/handoff/status").json()["archive"]["entriesByDevice"]
    yield "that handoff made one diary entry", sum(entries.values()) == 1, entries
    made = host.http.post("/api/session/switch", json={"handoff": "Carry on."}).json()
    yield (
        "/api/session/switch",
        made["pending"]["newSessionId"] in host.sessions(),
        json.dumps(made),
    )


def live_checks(start_dsh: Callable[..., LiveHost]) -> LiveChecks:
    return LiveChecks(requests=5, input_tokens=4000, checks=_planted_question(start_dsh))


def _planted_question(start_dsh: Callable[..., LiveHost]) -> Iterator[Check]:
    host, port = start_dsh(), str(random.randrange(2000, 10_000))
    # Neither the first request nor the last, which the pack would quote.
    source = host.new_session(
        f"{notes(10)}\nReply with OK.",
        f"The staging port is {port}. Reply with OK.",
        f"{notes(10)}\nReply with OK.",
    )
    successor = host.start_handoff(source, "Reply with OK.").new_session_id
    host.wait_until_idle(successor)
    host.ask(successor, "What is the staging port? Reply with the number.")
    answer = host.last_answer(successor)
    yield f"a successor knows that the staging port is {port}", port in answer, repr(answer)
