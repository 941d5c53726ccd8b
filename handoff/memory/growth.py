"""生长/生长记录.md: one line for each event, only ever added to."""

from aux_chat.toolkit import shorten
from handoff.memory.document import Document
from handoff.memory.entry import UNLABELLED, Entry, as_text

NAME = "生长/生长记录.md"

_TEXT_CHARS = 400


def add_line(growth: Document, entry: Entry) -> None:
    if growth.find(entry.marker) is None:
        texts = [entry.device or UNLABELLED, entry.outline, "是", entry.lesson or "无"]
        cells = [
            f"{entry.date} {entry.time}",
            *(as_text(shorten(each, _TEXT_CHARS)) for each in texts),
        ]
        growth.insert(len(growth.lines), " | ".join(cells), entry.marker)
