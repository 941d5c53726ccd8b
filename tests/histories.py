"""Makes histories for the tests of pure functions."""

from itertools import count

from handoff.history.chain import Chain, Part
from handoff.history.entries import Text, ToolUse
from handoff.history.log import Log


def user(text):
    return lambda seq: Text(seq, "message", text)


def reply(text):
    return lambda seq: Text(seq, "reply", text)


def other(kind, text, about=""):
    return lambda seq: Text(seq, kind, text, about)


def tool(name, subject, output="", arguments="", failed=False):
    return lambda seq: ToolUse.of(seq, name, subject, arguments, output, failed=failed)


def chain_of(*sessions, missing=None):
    """Each session is a list of the above. Their positions are 10, 20, 30 and so on."""
    parts = []
    for number, makers in enumerate(sessions, start=1):
        log = Log(f"session-{number}")
        for seq, make in zip(count(10, 10), makers, strict=False):
            log.add(make(seq), 0)
        parts.append(Part(number, log, 10 * len(makers)))
    return Chain(tuple(parts), missing)
