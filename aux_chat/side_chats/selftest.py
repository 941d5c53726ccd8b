"""The checks of side chats in `aux-chat selftest`."""

import json
import time
from collections.abc import Callable, Iterator

from aux_chat.client import Usage
from aux_chat.testing import Check, LiveChecks, LiveHost, Reply, ScratchHost, notes

_FACT = "The staging port is 7413."
_CACHE_SECONDS = 3
"""A provider takes a moment before it serves a request from its cache."""


def checks(start_dsh: Callable[..., ScratchHost]) -> Iterator[Check]:
    host = start_dsh()
    yield from _side_chat(host)
    yield from _kept_chat(host)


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


def live_checks(start_dsh: Callable[..., LiveHost]) -> LiveChecks:
    return LiveChecks(requests=3, input_tokens=7000, checks=_caching(start_dsh))


def timed_question(host: LiveHost, parent: str) -> tuple[Usage, float]:
    """Asks aside, and returns what that used and the seconds until the answer began."""
    began, arrivals = time.perf_counter(), list[float]()
    answer = host.ask_aside(
        parent,
        "Which port is staging on?",
        on_text=lambda _: arrivals.append(time.perf_counter()),
    )
    return answer.usage, min(arrivals, default=time.perf_counter()) - began


def _caching(start_dsh: Callable[..., LiveHost]) -> Iterator[Check]:
    host = start_dsh()
    parent = host.new_session(f"{notes(120)}\n{_FACT}\nReply with OK.")
    time.sleep(_CACHE_SECONDS)
    shared, shared_seconds = timed_question(host, parent)
    yield (
        "a side question is read mostly from the provider's cache",
        shared.cached > shared.fresh,
        _figures(shared, shared_seconds),
    )
    host.configure({"sharePrefix": False})
    host.restart()
    mirrored, mirrored_seconds = timed_question(host, parent)
    yield (
        "with a text copy of the history instead, more tokens are fresh",
        mirrored.fresh > shared.fresh,
        _figures(mirrored, mirrored_seconds),
    )


def _figures(usage: Usage, seconds: float) -> str:
    return (
        f"{usage.cached:,} tokens cached, {usage.fresh:,} fresh, first word after {seconds:.2f} s"
    )
