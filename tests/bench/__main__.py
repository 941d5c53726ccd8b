"""All the timings, on the real host: `python -m bench [PART ...]`, from `tests/`."""

import os
import sys
import tempfile
from pathlib import Path

from bench import (
    calls,
    choices,
    footprint,
    history,
    inference,
    interfaces,
    scripts,
    side_chats,
    tokens,
)

PARTS = {
    "choices": choices,
    "tokens": tokens,
    "side_chats": side_chats,
    "calls": calls,
    "history": history,
    "footprint": footprint,
    "interfaces": interfaces,
    "scripts": scripts,
    "inference": inference,
}

for name in sys.argv[1:] or (
    each for each in PARTS if each != "inference" or "LLAMA" in os.environ
):
    with tempfile.TemporaryDirectory() as folder:
        PARTS[name].measure(Path(folder))
