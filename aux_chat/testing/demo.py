"""The model behind `--demo`. It prints its URL, and runs until its input ends."""

import signal
import sys

from aux_chat.testing.model import ModelRequest, Reply, ScriptedModel

_HOST_TEXT = ("<", "Current runtime context", "Time sampled while")
_SHOWN = 5


def echo_what_it_sees(request: ModelRequest) -> Reply:
    """Quotes the conversation back, which shows what a session has inherited."""
    said = [
        " ".join(block["text"].split())[:100].replace("`", "'")
        for role, block in request.blocks
        if role == "user" and block["type"] == "text" and not block["text"].startswith(_HOST_TEXT)
    ]
    quotes = "\n".join(f"- `{text}`" for text in said[-_SHOWN:])
    return Reply(
        f"**Scripted demo model, no AI.** This request has {len(request.prompt):,} characters. "
        f"The latest of your messages in it:\n\n{quotes}"
    )


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print(ScriptedModel(echo_what_it_sees, record=False).url, flush=True)
    sys.stdin.read()
