"""The demo's model. It prints its URL, and runs until its input ends.

It knows nothing by itself: each answer is cut from the request, and so shows what was sent.
"""

import json
import re
import signal
import sys

from aux_chat.testing.model import ModelRequest, Reply, ScriptedModel

_HOST_TEXT = ("<", "Current runtime context", "Time sampled while")
_SIGNATURE = "*Scripted demo model, no AI.*"
_DISPUTE = re.compile(r"(2026-[0-9-]+) account (A-[0-9]+) disputed")


def answer(request: ModelRequest) -> Reply:
    blocks = [block for _, block in request.blocks]
    if blocks[-1]["type"] == "tool_result":
        return _list_disputes(json.dumps(blocks[-1]))
    question = next(
        (each for each in reversed(_texts(request, "user")) if not each.startswith(_HOST_TEXT)), ""
    )
    if not _texts(request, "assistant") and "handoff_recall" in question:
        return Reply(
            "I have the briefing, but not the billing logs that were read. I will look there.",
            calls=[("handoff_recall", {"query": "disputed an invoice"})],
        )
    return _quote_best_match(request, question)


def _list_disputes(recalled: str) -> Reply:
    rows = [f"- {account}, on {day}" for day, account in sorted(set(_DISPUTE.findall(recalled)))]
    found = "These accounts disputed an invoice:\n\n" + "\n".join(rows) if rows else "None found."
    return Reply(f"{found}\n\nThat came from the previous session, by recall. {_SIGNATURE}")


def _quote_best_match(request: ModelRequest, question: str) -> Reply:
    wanted = _words(question)
    texts = [
        text.partition("\n\n")[0]
        for role in ("assistant", "user")
        for text in _texts(request, role)
    ]
    earlier = [each for each in texts if each not in question and not each.startswith(_HOST_TEXT)]
    best = max(earlier, key=lambda each: len(wanted & _words(each)), default="")
    quote = "I find nothing on that in what I was sent."
    if wanted & _words(best):
        quote = f"From the history that I was sent:\n\n> {' '.join(best.split())[:400]}"
    return Reply(f"{quote}\n\n{_SIGNATURE} This request had {len(request.prompt):,} characters.")


def _texts(request: ModelRequest, role: str) -> list[str]:
    return [each["text"] for by, each in request.blocks if by == role and each["type"] == "text"]


def _words(text: str) -> set[str]:
    """Returns the first letters of each word, so that `fail` finds `failed`."""
    return {word[:4] for word in re.findall(r"\w{3,}", text.lower())} - {"the", "did", "why"}


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print(ScriptedModel(answer, record=False).url, flush=True)
    sys.stdin.read()
