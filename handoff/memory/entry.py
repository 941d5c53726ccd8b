"""What one handoff adds to the memory, and how chat text is made safe to put there."""

import re

from aux_chat import Record

_MARKDOWN = re.compile(r"[\\`*\[\]~]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=^\d)[.)]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", "|": "&#124;", "｜": "&#65372;"})

UNLABELLED = "【未标设备】"


class Entry(Record):
    fingerprint: str
    date: str
    time: str
    device: str
    cause: str
    outline: str
    pack: str
    open_items: list[str]
    done_items: list[str]
    files: list[str]
    lesson: str
    """Empty, except in entries of format 1 that are still due: a handoff infers no lesson."""

    @property
    def marker(self) -> str:
        """The comment that goes into each file, so that each tells whether it has been written."""
        return f"<!-- dsh-auto-handoff {self.fingerprint} -->"


class Due(Record):
    """An entry that is not yet in every file."""

    root: str
    entry: Entry


def as_text(text: str) -> str:
    """Returns one line that Markdown shows as written, and that is no heading, row or marker."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split())).translate(_ENTITIES)
