"""Frames recalled text, so that the model knows who said it and no text can claim otherwise."""

from aux_chat.toolkit import defuse
from handoff.briefing.quoting import FRAME, one_line
from handoff.history.chain import Placed
from handoff.history.entries import Entry, Text

_PLAIN_KINDS = ("message", "reply", "remark", "report")


def framed(placed: Placed[Entry], text: str, **more: str) -> str:
    entry = placed.entry
    attributes = {"from": entry.speaker, "id": str(placed.handle)}
    if isinstance(entry, Text) and entry.kind not in _PLAIN_KINDS:
        attributes["kind"] = f"{entry.kind}: {entry.about}".removesuffix(": ")
    written = " ".join(f'{name}="{_value(value)}"' for name, value in (attributes | more).items())
    return f"<recalled {written}>{defuse(text, 'recalled', FRAME, 'system-reminder')}</recalled>"


def _value(text: str) -> str:
    return one_line(text, 200).replace('"', "'").replace("<", "‹").replace(">", "›")
